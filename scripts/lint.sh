#!/usr/bin/env bash
# Run clang-format and clang-tidy on all code, and GCC with warnings as errors; `lint fix` formats
source scripts/lib/peers.sh

need clang-format=clang-format clang-tidy=clang-tidy
mapfile -t files < <(find include src tests docs -name '*.[ch]' -o -name '*.[ch]pp' | sort)
if [[ ${1:-} == fix ]]; then exec clang-format -i "${files[@]}"; fi
clang-format --dry-run --Werror "${files[@]}"

need_test_tools
need g++-mingw-w64-x86-64-win32=x86_64-w64-mingw32-g++
build_preset release -DBLOOMKIT_WERROR=ON
configure_bench -DBLOOMKIT_WERROR=ON
cmake --build "$build/bench" -j "$jobs" >/dev/null

# tidy FILE: with the flags of the build that compiles it. xxHash's assertions tell the analyzer
# that a null key is empty.
tidy() {
  local folder=$build/release flags=(-UNDEBUG -DXXH_DEBUGLEVEL=1 -Wno-unknown-warning-option) mingw
  case $1 in
    tests/bench/*) folder=$build/bench ;;
    *windows*)
      mingw=$(x86_64-w64-mingw32-g++ -print-file-name=include/c++)
      flags+=(--target=x86_64-w64-mingw32 "-isystem$mingw"{,/x86_64-w64-mingw32}
        -idirafter/usr/include "-I$PWD/tests")
      ;;
  esac
  clang-tidy --quiet -p "$folder" "${flags[@]/#/--extra-arg=}" "$1" 2>&1 | grep -v ' generated\.$'
  return "${PIPESTATUS[0]}"
}
export build && export -f tidy
printf '%s\n' "${files[@]}" | grep -E '\.c(pp)?$' | sort -r |
  xargs -P "$jobs" -n 1 bash -c 'tidy "$1"' tidy
echo "lint: ${#files[@]} files are clean"
