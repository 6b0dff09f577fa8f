"""Compares our Parquet filters with those that DuckDB and pyarrow write.

Usage: parquet_peers.py LIBRARY
"""

import ctypes
import random
import struct
import sys
import tempfile
from ctypes import byref, c_size_t, c_uint64, c_void_p
from itertools import accumulate
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

bloom = ctypes.CDLL(sys.argv[1])
bloom.BloomFilterParquetSize.restype = c_uint64

COLUMNS = {
    "text": (pa.string(), str.encode),
    "int16": (pa.int16(), struct.Struct("<i").pack),
    "int32": (pa.int32(), struct.Struct("<i").pack),
    "int64": (pa.int64(), struct.Struct("<q").pack),
}
ROW_GROUP_SIZE = 20480


def call(name, *arguments):
    status = getattr(bloom, f"BloomFilter{name}")(*arguments)
    if status != 0:
        sys.exit(f"BloomFilter{name} gave status {status}")


def make_table(distinct):
    rng = random.Random(distinct)

    def integers(bits):
        limit = 1 << bits - 1
        return [-limit, limit - 1, 0] + [rng.randrange(-limit, limit) for _ in range(distinct)]

    texts = ("".join(rng.choices("abc é布🌸", k=rng.randrange(60))) for _ in range(distinct))
    pools = {"text": ["", *texts], **{f"int{bits}": integers(bits) for bits in (16, 32, 64)}}
    rows = 4 * distinct + 50
    return pa.table(
        {name: pa.array(rng.choices([None, *pools[name]], k=rows), COLUMNS[name][0]) for name in pools}
    )


def write_with_duckdb(table, path):
    # It writes filters only for columns that it gives a dictionary.
    options = f"ROW_GROUP_SIZE {ROW_GROUP_SIZE}, DICTIONARY_SIZE_LIMIT {ROW_GROUP_SIZE}"
    duckdb.from_arrow(table).query("source", f"COPY source TO '{path}' ({options})")


def write_with_pyarrow(table, path):
    filters = {name: {"ndv": min(len(table), ROW_GROUP_SIZE), "fpp": 0.01} for name in COLUMNS}
    pq.write_table(table, path, row_group_size=ROW_GROUP_SIZE, bloom_filter_options=filters)


def rebuild(theirs, name, values):
    """Checks that their filter finds every value, and returns ours of the same size."""
    keys = [COLUMNS[name][1](value) for value in values]
    offsets = (c_uint64 * (len(keys) + 1))(0, *accumulate(map(len, keys)))
    batch = (b"".join(keys), offsets, c_size_t(len(keys)))
    bf = byref(c_void_p())
    call("FromParquet", bf, theirs, c_size_t(len(theirs)))
    found = ctypes.create_string_buffer(len(keys))
    call("IsExistManyBytes", bf, *batch, found)
    if not all(found.raw):
        sys.exit(f"a value of {name} is missing from their filter")

    call("Clear", bf)
    if name == "int64":
        call("InsertManyU64", bf, (c_uint64 * len(values))(*values), c_size_t(len(values)))
    else:
        call("InsertManyBytes", bf, *batch)
    ours = ctypes.create_string_buffer(bloom.BloomFilterParquetSize(bf))
    call("ToParquet", bf, ours, c_size_t(len(ours)))
    bloom.BloomFilterDestroy(bf)
    return ours.raw


def compare(path):
    """Returns the size of each filter in the file, having found it equal to ours."""
    chunks = duckdb.execute(
        "SELECT row_group_id, path_in_schema, bloom_filter_offset, bloom_filter_length"
        " FROM parquet_metadata(?)",
        [str(path)],
    ).fetchall()
    contents = path.read_bytes()
    for group, name, offset, length in chunks:
        if offset is None:
            sys.exit(f"{path.name} has no filter for {name} in row group {group}")
        theirs = contents[offset : offset + length]
        values = pq.ParquetFile(path).read_row_group(group)[name].drop_null().to_pylist()
        if rebuild(theirs, name, values) != theirs:
            sys.exit(f"{path.name}: the filters for {name} in row group {group} differ")
    return [length for *_, length in chunks]


def main():
    with tempfile.TemporaryDirectory() as folder:
        for peer, write in ((duckdb, write_with_duckdb), (pa, write_with_pyarrow)):
            sizes = []
            for distinct in (1, 100, 2000, 15000):
                path = Path(folder, f"{peer.__name__}-{distinct}.parquet")
                write(make_table(distinct), path)
                sizes += compare(path)
            print(
                f"{peer.__name__} {peer.__version__}: {len(sizes)} filters of {min(sizes)} to"
                f" {max(sizes)} bytes are the same as ours"
            )


main()
