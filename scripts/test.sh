#!/usr/bin/env bash
# Build everything and run the tests; arguments go to ctest
source scripts/lib/common.sh

need_test_tools
build_preset release
run_tests release "$@"
