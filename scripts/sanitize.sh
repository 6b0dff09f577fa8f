#!/usr/bin/env bash
# Run the tests under ASan and UBSan, and the threaded ones under TSan
source scripts/lib/common.sh

need_test_tools
need clang=clang++ 'libclang-rt-dev=/usr/lib/llvm-*/lib/clang/*/lib/linux/libclang_rt.tsan-*.a'
build_preset asan
run_tests asan -L 'suite|command'
build_preset tsan
run_tests tsan -L threads
