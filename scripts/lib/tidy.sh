# Runs clang-tidy. Most checks spend their time in the standard library's headers, so they read a
# folder of C++ as one unit. The checks that ignore included files still get each file alone.
source scripts/lib/common.sh

main_file_checks='clang-analyzer-.*|misc-unused-.*|bugprone-suspicious-include'
main_file_checks+='|readability-duplicate-include|readability-redundant-preprocessor'

# run_tidy FILE [OPTION...]: with the flags of the build that compiles it. xxHash's assertions tell
# the analyzer that a null key is empty.
run_tidy() {
  local folder=$build/release flags=(-UNDEBUG -DXXH_DEBUGLEVEL=1 -Wno-unknown-warning-option) mingw
  case $1 in
    tests/bench/*) folder=$build/bench ;;
    *windows*)
      mingw=$(x86_64-w64-mingw32-g++ -print-file-name=include/c++)
      flags+=(--target=x86_64-w64-mingw32 "-isystem$mingw"{,/x86_64-w64-mingw32}
        -idirafter/usr/include "-I$PWD/tests")
      ;;
  esac
  clang-tidy --quiet -p "$folder" "${flags[@]/#/--extra-arg=}" "$@" 2>&1 | grep -v ' generated\.$'
  return "${PIPESTATUS[0]}"
}

# checks_of FILE [-v]: those of its checks that are main-file checks, or with -v the others.
checks_of() {
  clang-tidy --list-checks "$1" -- | sed -n 's/^    //p' | grep -Ex "${@:2}" "$main_file_checks" |
    paste -sd,
}

tidy_alone() {
  run_tidy "$1" "--checks=-*,clang-diagnostic-*,$(checks_of "$1")"
}

# tidy_together FILE...: the first includes the others. The compiler's warnings are left to
# tidy_alone, since here one file's names can shadow another's.
tidy_together() {
  local others=("${@:2}")
  run_tidy "$1" "--checks=-*,$(checks_of "$1" -v)" --extra-arg=-w \
    "${others[@]/#/--extra-arg=-include$PWD/}"
}

# tidy_jobs FILE...: prints one call a line, the long ones first so that no core idles at the end.
tidy_jobs() {
  local -A units
  local file single=()
  for file; do
    case $file in
      src/kernels/*.cpp | src/calls/*.cpp | *windows*.cpp) echo "run_tidy $file" ;; # each has a target of its own
      src/*.cpp | tests/bench/*.cpp)
        units[$(cut -d/ -f1,2 <<<"$file")]+=" $file"
        single+=("tidy_alone $file")
        ;;
      *.c | *.cpp) single+=("run_tidy $file") ;;
    esac
  done
  printf '%s\n' "${units[@]/#/tidy_together}" "${single[@]}"
}

# tidy FILE...: headers among them are checked through the files that include them.
tidy() {
  export build main_file_checks
  export -f run_tidy checks_of tidy_alone tidy_together
  tidy_jobs "$@" | xargs -P "$jobs" -L 1 bash -c '"$@"' tidy
}
