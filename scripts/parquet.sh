#!/usr/bin/env bash
# Check Parquet filters against those that DuckDB and pyarrow write, and row groups against a scan
source scripts/lib/installed.sh
source scripts/lib/python.sh

install_package
install_library
"$python" tests/files/parquet_peers.py "$LD_LIBRARY_PATH/libbloomkit.so"
"$python" -m pytest -q tests/python/test_parquet.py
