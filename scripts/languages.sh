#!/usr/bin/env bash
# Run the C++, Python, Rust, Java, Go, Node and LuaJIT examples on files of every key type
source scripts/lib/installed.sh
source scripts/lib/python.sh

need rustc-web=rustc golang-go=go nodejs=node npm=npm luajit=luajit
need_conda jdk 'openjdk>=22'
install_package
install_library

examples=docs/examples
out=$build/languages
jdk=$build/conda/jdk/bin
mkdir -p "$out"
export LC_ALL=C.UTF-8 NODE_PATH=$out/node_modules GOCACHE=$out/go
[[ -d $NODE_PATH/koffi ]] || npm install --silent --ignore-scripts --prefix "$out" koffi@3

read -ra flags <<<"$(pkg-config --cflags --libs bloom)"
cc -o "$out/keys" tests/languages/keys.c "${flags[@]}"
c++ -std=c++20 -o "$out/query_cpp" $examples/cpp/query.cpp "${flags[@]}"
rustc --edition 2024 -D warnings -o "$out/query_rust" $examples/rust/query.rs -L "$LD_LIBRARY_PATH"
"$jdk/javac" --release 22 -Werror -Xlint:all,-restricted -d "$out" $examples/java/Query.java
go build -o "$out/query_go" $examples/go/query.go

# store TYPE KEY...: C saves the keys, and five integers that each example must find.
store() {
  "$out/keys" write "$out/keys-$1.bloom" "$1" "${@:2}" '#-5000' '#-1' '#0' '#7' '#4999'
}
store "" apple café ""
store text apple café ""
store casefold Straße
store hex ab12cd
store u64 18446744073709000000
store ipv4 192.0.2.1
head -c -1 "$out/keys-text.bloom" >"$out/cut.bloom"

# ask TYPE ABSENT_KEY PRESENT_KEY...
ask() {
  "${query[@]}" "$out/keys-$1.bloom" "${@:2}" |
    diff <(echo "$2: absent" && printf '%s: present\n' "${@:3}" && echo "IDs present: 5") - ||
    fail "$language gave other answers than C stored, with the key type '$1'"
}

# refuse FILE REASON
refuse() {
  if "${query[@]}" "$out/$1" apple &>"$out/error.txt" || ! grep -qi "$2" "$out/error.txt"; then
    fail "$language did not say '$2' of $1: $(cat "$out/error.txt")"
  fi
}

# check LANGUAGE COMMAND...
check() {
  local language=$1 query=("${@:2}")
  ask "" 7 apple café ""
  ask text cafe apple café "" -1
  ask casefold strase STRASSE straße -1
  ask hex ab12 AB12CD 0xab12cd
  ask u64 8 18446744073709000000 -1 18446744073709551615
  ask ipv4 "not an address" 192.0.2.1 0.0.0.7
  refuse cut.bloom damaged
  refuse missing.bloom "no such file"
  echo "$language: ok"
}

check C++ "$out/query_cpp"
check Python "$python" $examples/python/query.py
check Rust "$out/query_rust"
check Java "$jdk/java" --enable-native-access=ALL-UNNAMED -cp "$out" Query
check Go "$out/query_go"
check Node node $examples/node/query.js
check LuaJIT luajit $examples/lua/query.lua
