#!/usr/bin/env bash
# Use the library from outside the checkout: pkg-config, CMake, and beside PostgreSQL and LevelDB
source scripts/lib/common.sh

need_library_tools
need git=git libleveldb-dev=leveldb/c.h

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
    -UBUILD_SHARED_LIBS -DCMAKE_INSTALL_PREFIX=/usr/local -DCMAKE_INSTALL_LIBDIR=lib \
    -DCMAKE_INSTALL_INCLUDEDIR=include "$@"
  quietly cmake --build "$build/plain" -j "$jobs"
}

# try_program PROGRAM LABEL shared|static: it runs, and is linked that way.
try_program() {
  local linked=static
  "$1" || fail "$2: $1 failed"
  [[ $(objdump -p "$1") != *libbloomkit.so.1* ]] || linked=shared
  [[ $linked == "$3" ]] || fail "$2: $1 is linked $linked"
}

# try_programs FOLDER LABEL: with $only set, both must be linked that way.
try_programs() {
  try_program "$1/with_shared" "$2" "${only:-shared}"
  try_program "$1/with_static" "$2" "${only:-static}"
  echo "ok  $2, ${only:-shared and static}"
}

# try_pkg_config LIBDIR LABEL
try_pkg_config() {
  local compile="cc $outside/project/main.c -o $outside" static=-static
  [[ ${only:-} != shared ]] || static=
  local -x PKG_CONFIG_LIBDIR=$1/pkgconfig
  # Through a shell, as make does it, since pkg-config escapes spaces.
  quietly sh -c "$compile/with_shared $(pkg-config --cflags --libs bloom)"
  quietly sh -c "$compile/with_static $static $(pkg-config --static --cflags --libs bloom)"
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

# Unpacks PostgreSQL's server headers. Installing their package would also start a server.
fetch_postgresql() (
  [[ -d $build/postgresql ]] && return
  present apt-cache || fail "please unpack Debian's postgresql-server-dev in $build/postgresql"
  cd "$outside"
  as_root apt-get update -qq
  quietly apt-get download "$(apt-cache pkgnames postgresql-server-dev- | grep '[0-9]$' | sort -V | tail -n 1)"
  mkdir -p "$build"
  dpkg-deb --extract postgresql-server-dev-*.deb "$build/postgresql"
)

# PostgreSQL's own headers, before and after the example's.
try_postgresql() {
  local theirs=(-include postgres.h -include funcapi.h) ours=(-include docs/examples/postgres_bloom.h)
  local compile=(cc -Wall -Werror -Iinclude -c tests/abi/consumer/main.c -o /dev/null
    -isystem "$build"/postgresql/usr/include/postgresql/*/server)
  quietly "${compile[@]}" "${theirs[@]}" "${ours[@]}"
  quietly "${compile[@]}" "${ours[@]}" "${theirs[@]}"
  echo "ok  beside PostgreSQL's headers"
}

# try_leveldb LIBDIR: by the command in the example's comment. Distributions add type information
# to LevelDB, so a link that succeeds proves too little.
try_leveldb() (
  local example=$PWD/docs/examples/cpp/leveldb_policy.hpp
  cd "$outside"
  echo "#include \"$example\"
    int main() { return BarePolicy(0.01).Name() == nullptr; }" >program.cpp
  PKG_CONFIG_LIBDIR=$1/pkgconfig quietly sh -c "$(sed -n 's|^// *\(c++ .*\)|\1|p' "$example")"
  [[ $(nm --demangle a.out) != *'typeinfo for leveldb::'* ]] ||
    fail "the LevelDB example needs type information, which LevelDB's own build lacks"
  echo "ok  as LevelDB's filter policy"
)

# With the options that conda-build passes.
try_root_path() {
  mkdir -p "$outside/root/include"
  echo '/* only looked for */' >"$outside/root/include/xxhash.h"
  quietly cmake -S . -B "$outside/rooted" -DBUILD_TESTING=OFF -DBLOOMKIT_COMMAND=OFF \
    -DCMAKE_FIND_ROOT_PATH="$outside/root" -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY
  cmp -s "$outside/root/include/xxhash.h" "$outside/rooted/xxhash/xxhash.h" ||
    fail "the host's xxhash.h was taken over the one in CMAKE_FIND_ROOT_PATH"
  echo "ok  xxhash.h from CMAKE_FIND_ROOT_PATH"
}

fetch_postgresql
try_postgresql
try_root_path

build_library
quietly cmake --install "$build/plain" --prefix "$outside/leveldb"
try_leveldb "$outside/leveldb/lib"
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

# try_only shared|static BUILD_SHARED_LIBS OTHER_FILE
try_only() {
  build_library -DBUILD_SHARED_LIBS="$2"
  quietly cmake --install "$build/plain" --prefix "$outside/$1"
  [[ ! -e $outside/$1/lib/$3 ]] || fail "BUILD_SHARED_LIBS=$2 installed $3"
  only=$1 try_installed "$outside/$1" lib "BUILD_SHARED_LIBS=$2"
}
try_only shared ON libbloomkit.a
try_only static OFF libbloomkit.so.1

# A repository of the files as they are now, committed or not.
mkdir "$outside/repository"
cp -r CMakeLists.txt cmake include src "$outside/repository"
git=(git -C "$outside/repository" -c user.name=bloomkit -c user.email=bloomkit@example.org)
quietly "${git[@]}" init --initial-branch=main
quietly "${git[@]}" add .
quietly "${git[@]}" commit --no-gpg-sign --message=Snapshot
try_cmake FetchContent -DREPOSITORY="file://$outside/repository"
