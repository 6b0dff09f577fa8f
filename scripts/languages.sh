#!/usr/bin/env bash
# Run the C++, Python, Rust, Java and LuaJIT examples against the installed library
source scripts/lib/installed.sh
source scripts/lib/python.sh

jna=/usr/share/java/jna.jar
need rustc-web=rustc default-jdk-headless=javac libjna-java=$jna luajit=luajit
install_package
install_library

examples=docs/examples
out=$build/languages
mkdir -p "$out"
export LC_ALL=C.UTF-8

read -ra flags <<<"$(pkg-config --cflags --libs bloom)"
cc -o "$out/write_filter" tests/languages/write_filter.c "${flags[@]}"
c++ -std=c++20 -o "$out/query_cpp" $examples/cpp/query.cpp "${flags[@]}"
rustc --edition 2024 -D warnings -o "$out/query_rust" $examples/rust/query.rs -L "$LD_LIBRARY_PATH"
javac -Werror -Xlint:all,-path -cp $jna -d "$out" $examples/java/Query.java

"$out/write_filter" "$out/shared.bloom"
head -c -1 "$out/shared.bloom" >"$out/cut.bloom"

# check LANGUAGE COMMAND...
check() {
  "${@:2}" "$out/shared.bloom" apple pear café cafe "" | diff tests/languages/expected.txt - ||
    fail "$1 gave other answers than C stored"
  if "${@:2}" "$out/cut.bloom" apple &>"$out/error.txt" || ! grep -q damaged "$out/error.txt"; then
    fail "$1 did not report a damaged file"
  fi
  echo "$1: ok"
}

check C++ "$out/query_cpp"
check Python "$python" $examples/python/query.py
check Rust "$out/query_rust"
check Java java -cp "$jna:$out" Query
check LuaJIT luajit $examples/lua/query.lua

build_command
BLOOMKIT_JAVA=$jna:$out "$python" -m pytest -q tests/python/test_matrix.py
