#!/usr/bin/env bash
# Time bloomkit beside its peers (45 minutes, 16 GB); or: SECTION... | python | command | chart
source scripts/lib/peers.sh

library() { (cd "$build/bench" && ./bench "$@"); }

python_calls() { bash scripts/python.sh bench "$@"; }

command_line() {
  need golang-github-dcso-bloom-cli=bloom gawk=gawk time=/usr/bin/time miller=mlr jq=jq \
    bzip2=bzip2 xz-utils=xz unzip=unzip 7zip=7zz
  need_conda runiq runiq
  PATH=$PATH:$build/conda/runiq/bin \
    python3 tests/bench/command.py "$build/release/bin/bloomkit" "$build/bench/lists" "$@"
}

need_test_tools
if [[ ${1:-} == chart ]]; then exec python3 tests/bench/chart.py; fi
if [[ ${1:-} == python ]]; then python_calls "${@:2}"; exit; fi
build_preset release >/dev/null
configure_bench
cmake --build "$build/bench" -j "$jobs" >/dev/null

case ${1:-} in
  "")
    library
    echo && python_calls
    echo && command_line
    ;;
  command) command_line "${@:2}" ;;
  *) library "$@" ;;
esac
