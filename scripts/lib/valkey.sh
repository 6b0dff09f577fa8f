# Builds the server module, and installs the servers and clients that it is tried with.
source scripts/lib/common.sh

python=$build/conda/valkey-tests/bin/python

prepare_valkey() {
  need_test_tools
  need_conda valkey valkey-server
  need_conda valkey-tests python=3.11 redis-py hiredis pytest
  cmake --preset release -B "$build/release" --log-level=WARNING >/dev/null
  cmake --build "$build/release" -j "$jobs" --target bloomkit_valkey bloomkit_command >/dev/null
  export BLOOMKIT_MODULE=$build/release/lib/bloomkit-valkey.so
  export BLOOMKIT_PROGRAM=$build/release/bin/bloomkit
  export BLOOMKIT_SERVERS=$build/conda/valkey/bin/valkey-server
  export PYTHONDONTWRITEBYTECODE=1
}
