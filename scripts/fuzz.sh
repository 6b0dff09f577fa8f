#!/usr/bin/env bash
# Fuzz the parsers under ASan and UBSan: a short seeded run, or SECONDS [format|parquet|roaring]
source scripts/lib/common.sh

declare -A seeds=([format]=tests/files/golden [parquet]=tests/fuzz/parquet_seeds
  [roaring]=tests/fuzz/roaring_seeds)
seconds=${1:-}
targets=${2:-format parquet roaring}
[[ $seconds =~ ^([1-9][0-9]*)?$ && ${2:-format} =~ ^(format|parquet|roaring)$ ]] ||
  fail "usage: ./dev fuzz [SECONDS [format|parquet|roaring]]"

need_test_tools
need clang=clang++ 'libclang-rt-dev=/usr/lib/llvm-*/lib/clang/*/lib/linux/libclang_rt.fuzzer-*.a'
folder=$build/fuzz
cmake --preset asan -B "$folder" --log-level=WARNING -DBLOOMKIT_FUZZ=ON >/dev/null
cmake --build "$folder" -j "$jobs" --target fuzz_format fuzz_parquet fuzz_roaring

for target in $targets; do
  # A timed run adds to a corpus that is kept. The short one starts afresh, so that it repeats.
  corpus=$folder/corpus/$target
  limit=(-max_total_time="$seconds")
  if [[ -z $seconds ]]; then
    corpus+=-short
    limit=(-seed=1 -runs=30000 -reload=0)
    rm -rf "$corpus"
  fi
  mkdir -p "$corpus"
  log=$folder/$target.log
  if ! "$folder/bin/fuzz_$target" "${limit[@]}" -timeout=10 -malloc_limit_mb=64 \
    -artifact_prefix="$folder/$target-" "$corpus" "${seeds[$target]}" 2>"$log"; then
    tail -n 60 "$log" >&2
    fail "fuzzing $target found a fault; the whole log is $log"
  fi
  echo "$target: $(grep DONE "$log")"
done
