#!/usr/bin/env bash
# Check Parquet filters, byte for byte, against those that DuckDB and pyarrow write
source scripts/lib/common.sh
source scripts/lib/installed.sh

need_conda parquet python python-duckdb 'pyarrow>=25'
install_library
"$build/conda/parquet/bin/python" tests/files/parquet_peers.py "$LD_LIBRARY_PATH/libbloomkit.so"
