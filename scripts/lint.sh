#!/usr/bin/env bash
# Run clang-format and clang-tidy on all code, and GCC with warnings as errors; `lint fix` formats
source scripts/lib/peers.sh

need clang-format=clang-format clang-tidy=clang-tidy
mapfile -t files < <(find include src tests docs -name '*.[ch]' -o -name '*.[ch]pp' | sort)
if [[ ${1:-} == fix ]]; then exec clang-format -i "${files[@]}"; fi
clang-format --dry-run --Werror "${files[@]}"

need_test_tools
build_preset release >/dev/null
configure_bench

# tidy FILE: with the flags of the build that compiles it.
tidy() {
  local flags=(-p "$build/release")
  case $1 in
    tests/bench/*) flags=(-p "$build/bench") ;;
    *windows*) flags=(-p "$build/release" --extra-arg=--target=x86_64-w64-mingw32) ;;
  esac
  clang-tidy --quiet "${flags[@]}" "$1" 2>&1 | grep -v ' generated\.$'
  return "${PIPESTATUS[0]}"
}
export build && export -f tidy
printf '%s\n' "${files[@]}" | grep -E '\.c(pp)?$' | xargs -P "$jobs" -n 1 bash -c 'tidy "$1"; s=$?; echo "T $SECONDS $1" >&2; exit $s' _
