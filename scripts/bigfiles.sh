#!/usr/bin/env bash
# Save, pipe, load and map a filter of over 4 GiB; takes 5 GB of disk and 7 GB of memory
source scripts/lib/common.sh

need_test_tools
cmake --preset release -B "$build/release" --log-level=WARNING >/dev/null
cmake --build "$build/release" -j "$jobs" --target test_file_sizes
BLOOMKIT_BIG_FILES=1 run_tests release -R '^file_sizes$' --verbose
