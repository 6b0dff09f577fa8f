#!/usr/bin/env bash
# Build, lint and test the Python package; or: test [PYTEST ARGUMENTS] | installs | bench [SECTION]
source scripts/lib/python.sh

lint() {
  "$python" -m ruff check
  "$python" -m ruff format --check
  "$python" -m mypy
  clang-format --dry-run --Werror python/native/*
  printf '%s\n' python/native/*.cpp |
    xargs -P "$jobs" -n 1 clang-tidy --quiet -p "$build/python/cmake" \
      --header-filter='/python/native/' 2>&1 | { grep -v ' generated\.$' || true; }
}

# install_and_test PYTHON SOURCE: in an environment that has no NumPy, pyarrow or pandas.
install_and_test() {
  local environment=$build/conda/python-$1 site=$build/python/installs/site
  need_conda "python-$1" "python=$1" pip scikit-build-core ninja pytest
  rm -rf "$site"
  PATH=$PATH:$environment/bin pip_offline "$environment/bin/python" install --target "$site" "$2"
  PYTHONPATH=$site "$environment/bin/python" -m pytest -q tests/python/test_alone.py
  echo "Python $1, from $2: ok"
}

# The oldest Python, the first with another layout of int, and the newest.
installs() {
  need git=git
  local folder=$build/python/installs
  rm -rf "$folder"
  "$python" -c 'import sys, scikit_build_core.build as b; b.build_sdist(sys.argv[1])' "$folder"
  install_and_test "$python_version" "$build"/python/wheel/*.whl
  install_and_test 3.10 "$folder"/*.tar.gz
  install_and_test 3.12 "git+file://$PWD@$(git rev-parse HEAD)"
  install_and_test 3.14 "$PWD"
}

# The same library code that is in the package, with a timer around it.
bench() {
  cc -O2 -shared -fPIC -Iinclude -o "$build/python/timed_calls.so" tests/languages/timed_calls.c \
    "$BLOOMKIT_ARCHIVE" -lm -pthread
  "$python" tests/bench/python.py "$build/python/timed_calls.so" "$@"
}

install_package
case ${1:-} in
  "")
    need clang-format=clang-format clang-tidy=clang-tidy
    build_command
    lint >"$build/python/lint.txt" 2>&1 & # beside the tests, which use one core
    passed=true
    "$python" -m pytest -q || passed=false
    wait $! || passed=false
    cat "$build/python/lint.txt"
    $passed
    ;;
  test)
    build_command
    "$python" -m pytest -q "${@:2}"
    ;;
  installs) installs ;;
  bench) bench "${@:2}" ;;
  *) fail "usage: ./dev python [test [PYTEST ARGUMENTS] | installs | bench [SECTION]]" ;;
esac
