#!/usr/bin/env bash
# Check the ABI against its promises and the baseline; `abi update` renews the baseline
source scripts/lib/common.sh

case $* in
  '') update=() ;;
  update) update=(--update) ;;
  *) fail "usage: ./dev abi [update]" ;;
esac

need_library_tools
need abigail-tools=abidiff clang=clang libx11-dev=X11/Xlib.h python3=python3

# Always GCC, whose type names the baseline has. Folding identical functions would drop their types.
# -O1 gives the same ABI as a release build, in less time.
cmake -S . -B "$build/abi" --log-level=WARNING -DBUILD_TESTING=OFF -DBLOOMKIT_COMMAND=OFF \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER=g++ \
  -DCMAKE_CXX_FLAGS_RELEASE='-O1 -DNDEBUG' -DCMAKE_CXX_FLAGS='-g -fno-var-tracking -fno-ipa-icf' >/dev/null
cmake --build "$build/abi" -j "$jobs" --target bloomkit >/dev/null

python3 -B tests/abi/guard.py . "$build/abi/lib/libbloomkit.so" "${update[@]}"
python3 -B tests/abi/test_guard.py
