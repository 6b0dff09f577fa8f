#!/usr/bin/env bash
# Run the suite on other platforms: windows aarch64 s390x i686 nehalem haswell (default: all)
source scripts/lib/common.sh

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

# run_suite NAME KERNELS: the suite must pass, having run on just these kernels, best first.
run_suite() {
  run_tests "cross/$1" -L suite
  local kernels
  kernels=$(tr -d '\r' <"$cross/$1/Testing/Temporary/LastTest.log" |
    awk '$1 == "kernel:" && !seen[$2]++ { print $2 }' | xargs)
  # shellcheck disable=SC2053 # KERNELS is a pattern
  [[ $kernels == $2 ]] || fail "the suite ran on the kernels '$kernels', not '$2'"
  echo "kernels: $kernels"
}

# on_linux TARGET KERNELS
on_linux() {
  need "g++-$1-linux-gnu=$1-linux-gnu-g++" qemu-user=qemu-x86_64
  cross_build "$1"
  run_suite "$1" "$2"
}

# on_cpu MODEL KERNELS: one baseline build serves every model.
on_cpu() {
  [[ $(uname -m) == x86_64 ]] || fail "the $1 run needs an x86-64 host"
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
  diff <(sed -n 's/^  \(\w*\);$/\1/p' src/bloomkit.map | sort) \
    <(sed -n 's/^\t\[ *[0-9]*\] \(\w*\)$/\1/p' <<<"$headers" | sort) ||
    fail "bloomkit.dll (>) does not export what src/bloomkit.map (<) lists"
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

need_library_tools
(($#)) || set -- windows aarch64 s390x i686 nehalem haswell
for target; do
  echo "== $target"
  case $target in
    windows) on_windows ;;
    aarch64) on_linux aarch64 'neon portable' ;;
    s390x | i686) on_linux "$target" portable ;;
    nehalem) on_cpu Nehalem portable ;;
    haswell) on_cpu Haswell 'avx2 portable' ;;
    *) fail "unknown target '$target': see ./dev help" ;;
  esac
done
