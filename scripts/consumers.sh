#!/usr/bin/env bash
# Use the library from outside the checkout: pkg-config, find_package and FetchContent
source scripts/lib/common.sh

need_library_tools
need git=git

outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
cp -r tests/abi/consumer "$outside/project"
unset PKG_CONFIG_PATH LD_LIBRARY_PATH

quietly() {
  "$@" >"$outside/log" 2>&1 || fail "$* failed: $(cat "$outside/log")"
}

# The plain build, as the manual gives it. Only the folders vary, so it compiles once.
build_library() {
  quietly cmake -S . -B "$build/plain" -DBUILD_TESTING=OFF -DBLOOMKIT_COMMAND=OFF \
    -DCMAKE_INSTALL_PREFIX=/usr/local -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_INSTALL_INCLUDEDIR=include "$@"
  quietly cmake --build "$build/plain" -j "$jobs"
}

# try_programs FOLDER LABEL: both run, and only the one uses the shared library.
try_programs() {
  "$1/with_shared" && "$1/with_static" || fail "$2: a program failed"
  [[ $(objdump -p "$1/with_shared") == *libbloomkit.so.1* ]] || fail "$2: not linked shared"
  [[ $(objdump -p "$1/with_static") != *libbloomkit.so* ]] || fail "$2: not linked static"
  echo "ok  $2, shared and static"
}

# try_pkg_config LIBDIR LABEL
try_pkg_config() {
  local compile="cc $outside/project/main.c -o $outside"
  local -x PKG_CONFIG_LIBDIR=$1/pkgconfig
  # Through a shell, as make does it, since pkg-config escapes spaces.
  quietly sh -c "$compile/with_shared $(pkg-config --cflags --libs bloom)"
  quietly sh -c "$compile/with_static -static $(pkg-config --static --cflags --libs bloom)"
  LD_LIBRARY_PATH=$1 try_programs "$outside" "pkg-config, $2"
}

# try_cmake LABEL CMAKE_ARGUMENT
try_cmake() {
  rm -rf "$outside/build"
  quietly cmake -S "$outside/project" -B "$outside/build" "$2"
  quietly cmake --build "$outside/build" -j "$jobs"
  try_programs "$outside/build" "$1"
}

# try_installed PREFIX LIBDIR LABEL: then removes it, so that the next cannot lean on it.
try_installed() {
  try_pkg_config "$1/$2" "$3"
  try_cmake "find_package, $3" -DCMAKE_PREFIX_PATH="$1"
  grep -qxF "bloomkit_DIR:PATH=$1/$2/cmake/bloomkit" "$outside/build/CMakeCache.txt" ||
    fail "$3: find_package found another bloomkit"
  rm -r "$1"
}

build_library
quietly cmake --install "$build/plain" --prefix "$outside/a prefix"
try_installed "$outside/a prefix" lib "--prefix"

# As a package is made and then unpacked.
multiarch=lib/$(cc -print-multiarch)
multiarch=${multiarch%/}
build_library -DCMAKE_INSTALL_PREFIX="$outside/usr" -DCMAKE_INSTALL_LIBDIR="$multiarch"
DESTDIR=$outside/stage quietly cmake --install "$build/plain"
[[ ! -e $outside/usr ]] || fail "the install went past DESTDIR"
mv "$outside/stage$outside/usr" "$outside/usr"
try_installed "$outside/usr" "$multiarch" "DESTDIR and multiarch"

build_library -DCMAKE_INSTALL_PREFIX="$outside/unused" -DCMAKE_INSTALL_LIBDIR="$outside/opt/lib" \
  -DCMAKE_INSTALL_INCLUDEDIR="$outside/opt/headers"
quietly cmake --install "$build/plain"
try_installed "$outside/opt" lib "absolute folders"

# A repository of the files as they are now, committed or not.
mkdir "$outside/repository"
cp -r CMakeLists.txt cmake include src "$outside/repository"
git=(git -C "$outside/repository" -c user.name=bloomkit -c user.email=bloomkit@example.org)
quietly "${git[@]}" init --initial-branch=main
quietly "${git[@]}" add .
quietly "${git[@]}" commit --no-gpg-sign --message=Snapshot
try_cmake FetchContent -DREPOSITORY="file://$outside/repository"
