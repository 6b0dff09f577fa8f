# For the verbs that compile the benchmark, which alone needs the peers.
source scripts/lib/common.sh

bench=$build/bench

# configure_bench [CMAKE ARGUMENTS]: in $bench, against the library in $build/release.
configure_bench() {
  need libbloom-dev=bloom.h libbenchmark-dev=benchmark/benchmark.h libsdsl-dev=sdsl/bits.hpp \
    libleveldb-dev=leveldb/c.h
  need_conda peers "libboost-headers>=1.90" croaring
  cmake -S tests/bench -B "$bench" --log-level=WARNING \
    -DPEERS="$build/conda/peers" -DBLOOMKIT_BUILD="$build/release" "$@" >/dev/null
}
