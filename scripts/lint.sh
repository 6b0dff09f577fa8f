#!/usr/bin/env bash
# Run clang-format and clang-tidy on all code, and GCC with warnings as errors; `lint fix` formats
source scripts/lib/peers.sh

need clang-format=clang-format clang-tidy=clang-tidy git=git
mapfile -t sources < <(git ls-files -co --exclude-standard '*.c' '*.cpp' '*.h' '*.hpp')
if [[ ${1:-} == fix ]]; then exec clang-format -i "${sources[@]}"; fi
clang-format --dry-run --Werror "${sources[@]}"

need_test_tools
build_preset release -DBLOOMKIT_WERROR=ON
configure_bench -DBLOOMKIT_WERROR=ON
cmake --build "$build/bench" -j "$jobs" >/dev/null

# tidy BUILD FILE...
tidy() {
  printf '%s\n' "${@:2}" | xargs -P "$jobs" -n 1 clang-tidy --quiet -p "$1" 2> >(grep -v ' generated\.$' >&2)
}
