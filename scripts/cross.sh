#!/usr/bin/env bash
# Check other platforms: windows aarch64 s390x i686 powerpc nehalem haswell avx512 libcxx musl macos
source scripts/lib/common.sh
source scripts/lib/bochs.sh

cross=$build/cross

# Debian has no CMocka for MinGW, and its foreign packages can clash with the host's libc, so every
# target builds Debian's source. It comes through a private apt state, which leaves the host's alone.
fetch_cmocka() (
  [[ -f $cross/cmocka/CMakeLists.txt ]] && return
  present apt-get || fail "please unpack the source of CMocka 1.1 in $cross/cmocka"
  need xz-utils=xz
  mkdir -p "$cross/apt/lists/partial" "$cross/cmocka"
  cd "$cross/apt"
  # shellcheck disable=SC2016 # these are apt's variables
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' |
    grep -m1 " $(. /etc/os-release && echo "$VERSION_CODENAME") main$" >sources.list || true
  [[ -s sources.list ]] || fail "apt has no source for Debian's main component"
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$PWD/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD")
  "${apt[@]}" update
  "${apt[@]}" source --download-only cmocka
  tar -xf cmocka_*.orig.tar.xz -C "$cross/cmocka" --strip-components=1
)

# build_for NAME [CMAKE ARGUMENTS]
build_for() {
  cmake -S . -B "$cross/$1" --log-level=WARNING -DBLOOMKIT_COMMAND=OFF -DBLOOMKIT_WERROR=ON \
    -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF "${@:2}" >/dev/null
  cmake --build "$cross/$1" -j "$jobs"
}

# cross_build TARGET: with cmake/toolchains/TARGET.cmake.
cross_build() {
  local toolchain=$PWD/cmake/toolchains/$1.cmake cmocka=$cross/cmocka-$1
  fetch_cmocka
  if [[ ! -f $cmocka/src/libcmocka-static.a ]]; then
    cmake -S "$cross/cmocka" -B "$cmocka" --toolchain "$toolchain" -Wno-dev --log-level=ERROR \
      -DWITH_STATIC_LIB=ON -DWITH_EXAMPLES=OFF -DCMAKE_C_FLAGS='-O1 -w' >/dev/null
    cmake --build "$cmocka" --target cmocka-static >/dev/null
  fi
  build_for "$1" --toolchain "$toolchain" -DCMOCKA_INCLUDE_DIR="$cross/cmocka/include" \
    -DCMOCKA_LIBRARY="$cmocka/src/libcmocka-static.a"
}

# check_kernels LOG KERNELS: the tests must have run on just these kernels, best first.
check_kernels() {
  local kernels
  kernels=$(tr -d '\r' <"$1" | awk '$1 == "kernel:" && !seen[$2]++ { print $2 }' | xargs)
  # shellcheck disable=SC2053 # KERNELS is a pattern
  [[ $kernels == $2 ]] || fail "the tests ran on the kernels '$kernels', not '$2'"
  echo "kernels: $kernels"
}

# run_suite NAME KERNELS
run_suite() {
  run_tests "cross/$1" -L suite
  check_kernels "$cross/$1/Testing/Temporary/LastTest.log" "$2"
}

# check_exports LIBRARY: standard input lists the names that it exports.
check_exports() {
  sort | diff <(sed -n 's/^  \(\w*\);$/\1/p' src/bloomkit.map | sort) - ||
    fail "$1 (>) does not export what src/bloomkit.map (<) lists"
}

# on_linux TARGET KERNELS
on_linux() {
  need "g++-$1-linux-gnu=$1-linux-gnu-g++" qemu-user=qemu-x86_64
  cross_build "$1"
  run_suite "$1" "$2"
}

# on_cpu MODEL KERNELS: one baseline build serves every model.
on_cpu() {
  need qemu-user=qemu-x86_64 libcmocka-dev=cmocka.h
  # Naming the system is what makes CMake run the tests through the emulator.
  build_for x86_64 -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_CROSSCOMPILING_EMULATOR=qemu-x86_64
  QEMU_CPU=$1 run_suite x86_64 "$2"
}

check_dll() {
  local headers imports
  [[ -f $cross/windows/lib/libbloomkit.dll.a ]] || fail "the import library is missing"
  headers=$(x86_64-w64-mingw32-objdump -p "$cross/windows/bin/bloomkit.dll")
  imports=$(awk '/DLL Name:/ { print tolower($3) }' <<<"$headers" | sort | xargs)
  [[ $imports == 'advapi32.dll kernel32.dll msvcrt.dll' ]] || fail "bloomkit.dll imports $imports"
  sed -n 's/^\t\[ *[0-9]*\] \(\w*\)$/\1/p' <<<"$headers" | check_exports bloomkit.dll
  echo "bloomkit.dll imports $imports"
}

on_windows() (
  need g++-mingw-w64-x86-64-win32=x86_64-w64-mingw32-g++ wine=wine wine64=/usr/lib/wine/wine64
  cross_build windows
  check_dll
  export WINEPREFIX=$cross/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' LC_ALL=C.UTF-8
  # Started here, Wine's services do not hold a test's output open. The trap ends this prefix's.
  mkdir -p "$WINEPREFIX"
  trap 'wineserver -k' EXIT
  wineserver -p
  wineboot >"$cross/wineboot.log" 2>&1
  run_suite windows '*portable'
)

# The release build's own library, on an emulated Ice Lake.
on_avx512() {
  need_test_tools
  cmake --preset release -B "$build/release" --log-level=WARNING >/dev/null
  cmake --build "$build/release" -j "$jobs" --target test_kernels_agree
  run_in_bochs "$cross/avx512" corei7_icelake_u "$build/release/bin/test_kernels_agree"
  check_kernels "$cross/avx512/output.txt" 'avx512 avx2 portable'
}

# compile_command COMPILER...: it is not linked, as Debian's builds of its libraries would not suit.
compile_command() {
  local headers=$cross/command/include header
  need_command_libraries
  # Alone in a folder, so that the host's other headers stay out.
  mkdir -p "$headers"
  for header in CLI archive.h archive_entry.h bzlib.h lz4frame.h lzma lzma.h simdjson.h zconf.h \
    zlib.h zstd.h zstd_errors.h; do
    ln -sfn "/usr/include/$header" "$headers/$header"
  done
  find src/cli -name '*.cpp' | xargs -P "$jobs" -I SOURCE "$@" -std=c++20 -Wall -Wextra -Werror \
    -Iinclude -Isrc/cli -isystem "$headers" -c SOURCE -o /dev/null
  echo "the command compiles"
}

with_libcxx() {
  need clang=clang++ 'libc++-dev=/usr/include/c++/v1/span' \
    'libc++abi-dev=/usr/lib/llvm-*/lib/libc++abi.so' libcmocka-dev=cmocka.h
  build_for libcxx -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_CXX_FLAGS=-stdlib=libc++
  run_suite libcxx '*portable'
  compile_command clang++ -stdlib=libc++
  need python3-dev='/usr/include/python3*/Python.h'
  # shellcheck disable=SC2046 # each flag is a word
  clang++ -stdlib=libc++ -std=c++20 -Wall -Wextra -Werror -fsyntax-only -Iinclude \
    $(pkg-config --cflags python3) python/native/*.cpp
  echo "the Python package compiles"
}

# Changes the environment, so it belongs in a subshell.
use_zig() {
  need_conda zig zig=0.15
  export PATH=$PATH:$build/conda/zig/bin ZIG_GLOBAL_CACHE_DIR=$cross/zig ZIG_LOCAL_CACHE_DIR=$cross/zig
}

# Stands in for clang-cl, which leaves __GNUC__ undefined and needs Microsoft's headers.
check_without_gnuc() {
  zig c++ -target x86_64-linux-musl -fgnuc-version=0 -std=c++20 -Iinclude -Isrc \
    -isystem "$cross/musl/xxhash" -c src/kernels/avx2.cpp -o "$cross/without_gnuc.o"
  [[ $(nm --defined-only "$cross/without_gnuc.o") == *kAvx2Kernel* ]] ||
    fail "without __GNUC__, the AVX2 kernel is left out"
}

on_musl() (
  use_zig
  need musl=/lib/ld-musl-x86_64.so.1
  cross_build musl
  run_suite musl '*portable'
  check_without_gnuc
  compile_command zig c++ -target x86_64-linux-musl
)

# for_macos NAME ZIG_TARGET
for_macos() (
  use_zig
  need llvm=llvm-nm
  build_for "$1" --toolchain "$PWD/cmake/toolchains/$1.cmake" -DBUILD_TESTING=OFF
  llvm-nm --extern-only --defined-only --just-symbol-name "$cross/$1/lib/libbloomkit.dylib" |
    sed 's/^_//' | grep -v '^_' | check_exports libbloomkit.dylib
  echo "$1: the library links"
  compile_command zig c++ -target "$2"
)

need_library_tools
(($#)) || set -- windows aarch64 s390x i686 powerpc nehalem haswell avx512 libcxx musl macos
for target; do
  echo "== $target"
  [[ $(uname -m) == x86_64 || ! $target =~ ^(nehalem|haswell|avx512|musl)$ ]] ||
    fail "the $target run needs an x86-64 host"
  case $target in
    windows) on_windows ;;
    aarch64) on_linux aarch64 'neon portable' ;;
    s390x | i686 | powerpc) on_linux "$target" portable ;;
    nehalem) on_cpu Nehalem portable ;;
    haswell) on_cpu Haswell 'avx2 portable' ;;
    avx512) on_avx512 ;;
    libcxx) with_libcxx ;;
    musl) on_musl ;;
    macos)
      for_macos macos-arm64 aarch64-macos.11.0
      for_macos macos-x86_64 x86_64-macos.11.0
      ;;
    *) fail "unknown target '$target': see ./dev help" ;;
  esac
done
