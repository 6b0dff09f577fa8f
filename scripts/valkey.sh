#!/usr/bin/env bash
# Test the server module on Valkey and Redis, on loopback; `valkey quick` leaves out Redis 8 and the slow tests
source scripts/lib/valkey.sh

prepare_valkey
need redis-tools=/usr/bin/redis-check-rdb nodejs=node npm=npm

# Debian's redis-server is a link to this program, and its package would also start a service.
mkdir -p "$build/valkey/debian"
ln -sf /usr/bin/redis-check-rdb "$build/valkey/debian/redis-server"
BLOOMKIT_SERVERS+=:$build/valkey/debian/redis-server

export NODE_PATH=$build/valkey/node_modules
if [[ ! -d $NODE_PATH/redis ]]; then
  npm install --prefix "$build/valkey" --silent --no-audit --no-fund --ignore-scripts redis@5
fi

if [[ ${1:-} == quick ]]; then
  set -- -m "not slow" "${@:2}"
else
  need_conda redis redis-server
  (source scripts/lib/python.sh && install_package)
  export PYTHONPATH=$build/python/site
  BLOOMKIT_SERVERS+=:$build/conda/redis/bin/redis-server
fi
"$python" -m pytest -q -c tests/valkey/pytest.ini tests/valkey "$@"
