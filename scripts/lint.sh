#!/usr/bin/env bash
# Run clang-format and clang-tidy on all code, and GCC with warnings as errors; `lint fix` formats
source scripts/lib/peers.sh
source scripts/lib/tidy.sh

need clang-format=clang-format clang-tidy=clang-tidy
mapfile -t files < <(find include src tests docs -name '*.[ch]' -o -name '*.[ch]pp' | sort)
if [[ ${1:-} == fix ]]; then exec clang-format -i "${files[@]}"; fi
clang-format --dry-run --Werror "${files[@]}"

need_test_tools
need g++-mingw-w64-x86-64-win32=x86_64-w64-mingw32-g++
build_preset release -DBLOOMKIT_WERROR=ON
configure_bench -DBLOOMKIT_WERROR=ON
cmake --build "$build/bench" -j "$jobs" >/dev/null

tidy "${files[@]}"
echo "lint: ${#files[@]} files are clean"
