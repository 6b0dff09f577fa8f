#!/usr/bin/env bash
# Measure rates against asked ones, up to 1e9 keys (slow; 12 GB); [FEWEST_KEYS [MOST_KEYS [KIND]]]
source scripts/lib/common.sh

need_test_tools
cmake --preset release -B "$build/release" --log-level=WARNING >/dev/null
cmake --build "$build/release" -j "$jobs" --target accuracy_sweep >/dev/null
"$build/release/bin/accuracy_sweep" "$@"
