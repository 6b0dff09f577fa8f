#!/usr/bin/env bash
# Time bloomkit beside its peers (16 GB); or: [--kernel K] SECTION... | python | command | valkey [PEER_MODULE] | chart REPORT CPU
source scripts/lib/peers.sh

# Each kernel has a build of its own, as the peers are compiled for it.
kernel=
if [[ ${1:-} == --kernel ]]; then
  kernel=${2:?name a kernel}
  bench+=-$kernel
  shift 2
fi

library() {
  size "$build/release/lib/libbloomkit.so" |
    awk 'NR == 2 { printf "The shared library has %d kB of text.\n", $1 / 1000 }'
  (cd "$bench" && ./bench "$@")
}

python_calls() { bash scripts/python.sh bench "$@"; }

command_line() {
  need golang-github-dcso-bloom-cli=bloom gawk=gawk time=/usr/bin/time miller=mlr jq=jq \
    bzip2=bzip2 xz-utils=xz unzip=unzip 7zip=7zz
  need_conda runiq runiq
  PATH=$PATH:$build/conda/runiq/bin \
    python3 tests/bench/command.py "$build/release/bin/bloomkit" "$build/bench/lists" "$@"
}

server_module() {
  source scripts/lib/valkey.sh
  prepare_valkey
  PYTHONPATH=tests/valkey "$python" tests/bench/valkey.py "$@"
}

need_test_tools
if [[ ${1:-} == valkey ]]; then server_module "${@:2}"; exit; fi
if [[ ${1:-} == chart ]]; then exec python3 tests/bench/chart.py "${@:2}"; fi
if [[ ${1:-} == python ]]; then python_calls "${@:2}"; exit; fi
build_preset release >/dev/null
if [[ ${1:-} == command ]]; then command_line "${@:2}"; exit; fi
configure_bench -DKERNEL="$kernel"
cmake --build "$bench" -j "$jobs" >/dev/null

case ${1:-} in
  "")
    library
    echo && python_calls
    echo && command_line
    ;;
  *) library "$@" ;;
esac
