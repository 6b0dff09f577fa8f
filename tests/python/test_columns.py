"""One value is one key, in whichever container it comes."""

import contextlib
import ctypes
import hashlib
import random
import subprocess
import sys
import tracemalloc
import types
from datetime import datetime

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from bloomkit import BloomFilter

ROWS = 9000  # more than two of the runs in which keys are gathered
RNG = random.Random(1)
WORDS = ["", "café", "nul\0inside", "twelve bytes", "thirteen byte", "x" * 300]
WORDS += [f"{n}" * RNG.randrange(1, 9) for n in range(3000)]
HASHES = [hashlib.sha1(b"%d" % n).digest() for n in range(3000)]
INTEGER_TYPES = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]


def integers(name):
    limits = np.iinfo(name)
    return [limits.min, limits.max, 0] + [RNG.randint(limits.min, limits.max) for _ in range(3000)]


def draw(pool, nulls=False):
    return pool[:6] + [
        None if nulls and RNG.random() < 0.2 else RNG.choice(pool) for _ in range(ROWS)
    ]


def empty():
    return BloomFilter(5000, 1e-12)


def check(batch, keys):
    """The batch does what its keys do one at a time."""
    singly, inserted, updated, deduplicated = empty(), empty(), empty(), empty()
    is_new = [key is None or singly.add(key) for key in keys]
    inserted.insert(batch)
    updated.update(batch)
    assert deduplicated.insert_new(batch).tolist() == is_new
    assert bytes(singly) == bytes(inserted) == bytes(updated) == bytes(deduplicated)

    held = {"", 0, *keys[::7]} - {None}  # the first two are what a null's slot usually holds
    some = empty()
    some.update(held)
    out = np.ones(len(keys), bool)
    assert some.contains(batch, out) is out
    assert out.tolist() == some.contains(batch).tolist() == [key in held for key in keys]


ARROW_TYPES = [(pa.type_for_alias(name), integers(name)) for name in INTEGER_TYPES]
ARROW_TYPES += [(t, WORDS) for t in (pa.string(), pa.large_string(), pa.string_view())]
ARROW_TYPES += [
    (t, HASHES) for t in (pa.binary(), pa.large_binary(), pa.binary_view(), pa.binary(20))
]


@pytest.mark.parametrize("nulls", [False, True])
@pytest.mark.parametrize("arrow_type, pool", ARROW_TYPES, ids=[str(t) for t, _ in ARROW_TYPES])
def test_arrow(arrow_type, pool, nulls):
    keys = draw(pool, nulls)
    array = pa.array(keys, arrow_type)
    check(array, keys)
    check(array[13:200], keys[13:200])
    check(array[:0], [])
    check(pa.chunked_array([array[:3], array[:0], array[5:5000]]), keys[:3] + keys[5:5000])
    check(pa.table({"key": array}).slice(11, 99), keys[11:110])
    check(pa.StructArray.from_arrays([array[2:]], ["key"])[7:50], keys[9:52])

    indexes = draw(list(range(100)), nulls)
    coded = pa.DictionaryArray.from_arrays(pa.array(indexes, pa.int8()), array[3:])
    check(coded[5:], [None if index is None else keys[3 + index] for index in indexes[5:]])


def test_arrow_oddities():
    check(pa.nulls(3), [None] * 3)
    check(pa.scalar(["a", "b"]), ["a", "b"])
    check(pa.nulls(3, pa.float64()), [None] * 3)
    check(pa.array(["", ""]), ["", ""])
    check(pa.array([b"", b""], pa.binary(0)), ["", ""])
    check(pa.chunked_array([], pa.string()), [])
    check(list(pa.array(["a", None])) + list(pa.array([1, None])), ["a", None, 1, None])
    filled = pa.array(["a", "hidden", "c"])
    validity = pa.py_buffer(bytes([0b101]))
    check(
        pa.Array.from_buffers(filled.type, 3, [validity, *filled.buffers()[1:]]), ["a", None, "c"]
    )
    unaligned = pa.py_buffer(b"\0" + np.arange(100).tobytes())[1:]
    check(pa.Array.from_buffers(pa.int64(), 100, [None, unaligned]), list(range(100)))


@pytest.mark.parametrize("name", INTEGER_TYPES)
def test_numpy_integers(name):
    keys = draw(integers(name))
    array = np.array(keys, name)
    check(array, keys)
    check(array[::-3], keys[::-3])
    check(array.astype(array.dtype.newbyteorder()), keys)
    check(list(array[:50]), keys[:50])


def test_numpy_others():
    hashes = np.frombuffer(b"".join(HASHES), "V20")
    check(hashes, HASHES)
    check(hashes[::2], HASHES[::2])
    check(list(hashes[:9]), HASHES[:9])
    for dtype in str, object, np.dtypes.StringDType():
        check(np.array(WORDS, dtype), WORDS)
    check(np.ma.array([1, 2], mask=[True, False]), [None, 2])
    check(np.ma.array([0.5, 0.1], mask=[True, False]), [None, 0.1])
    pytest.raises(ValueError, empty().insert, np.ma.array([0.1], "f4")).match("widens")
    check(np.ma.array(hashes[:2], mask=[True, False]), [None, HASHES[1]])
    records = np.array([(b"a\0", 1), (b"b\0", 2)], "V2,i4")
    check(np.ma.array(records, mask=[(True, False), (False, False)]), [(None, 1), (b"b\0", 2)])
    check(np.broadcast_to(np.int64(4), 50), [4] * 50)
    check(np.array([]), [])


def test_fixed_width_strings_are_refused_with_the_way_out():
    assert any(key.endswith(b"\0") for key in HASHES)
    array = np.array(HASHES, "S20")
    for batch in array, pd.Series(array), pd.Series(array).to_frame():
        if pd.DataFrame(batch).dtypes.iloc[0].kind == "S" or batch is array:
            pytest.raises(TypeError, empty().insert, batch).match(r"view\('V20'\).*tolist\(\)")
    check(array.view("V20"), HASHES)


def test_pandas():
    numbers, words = draw(integers("int64"), nulls=True), draw(WORDS[3:], nulls=True)
    check(pd.Series(numbers, dtype="Int64"), numbers)
    check(pd.array(numbers, dtype="Int64"), numbers)
    check(pd.Series(range(100))[::3], list(range(0, 100, 3)))
    check(pd.Series([2**63 + 1, "a", None, np.nan, pd.NA]), [2**63 + 1, "a", None, None, None])
    for dtype in object, "str", "string[python]", "category", pd.ArrowDtype(pa.string()):
        check(pd.Series(words, dtype=dtype), words)
        check(pd.Index(words, dtype=dtype)[:99], words[:99])
    check(pd.DataFrame({"key": words}, index=words), words)
    check(pd.Series(words).unique(), list(dict.fromkeys(words)))
    objects = [2**63 + 1, -1, None, datetime(2024, 2, 29)]
    for batch in pd.array(objects, object), pd.array(objects[2:], object), pd.array([7], "int8"):
        check(batch, list(batch))
    stamps = pd.date_range("2024-02-29", periods=3, freq="ns", tz="Asia/Kolkata")
    for batch in stamps, stamps.array, pd.CategoricalIndex(stamps):
        check(batch, list(stamps))
    coded = pd.Series([*stamps, None], dtype="category")  # pyarrow before 25 drops the zone
    check(coded, [*stamps, None])
    check(pd.DataFrame({"at": coded, "n": 1}), [(stamp, 1) for stamp in [*stamps, None]])
    check(pd.Series([None, None], dtype="category"), [None, None])


def test_pandas_without_pyarrow():
    program = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd, bloomkit
for keys, dtype in ([1, None, 1], "Int64"), (["a", None, "a"], "string"):
    assert bloomkit.BloomFilter(9).insert_new(pd.Series(keys, dtype=dtype)).tolist() == [1, 1, 0]
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_polars():
    numbers, words = draw(integers("int16"), nulls=True), draw(WORDS, nulls=True)
    check(pl.Series(numbers, dtype=pl.Int16), numbers)
    for dtype in pl.String, pl.Categorical, pl.Enum(sorted(set(WORDS))):
        column = pl.Series(words, dtype=dtype)
        check(pl.concat([column[9:], column[:9]], rechunk=False), words[9:] + words[:9])
    check(pl.Series([None, None]), [None, None])
    frame = pl.DataFrame({"key": words}).drop_nulls()
    firsts = frame.filter(empty().insert_new(frame))
    assert firsts.equals(frame.unique(maintain_order=True))


def test_duckdb():
    for key in "range::INTEGER", "'key ' || range", "if(range % 3 = 0, NULL, range::UBIGINT)":
        relation = duckdb.sql(f"SELECT {key} FROM range(4000)")
        check(relation, [row[0] for row in relation.fetchall()])


NOT_KEYS = {
    "half floats": np.array([1.5], "f2"),
    "complex numbers": np.array([1j]),
    "durations": np.array([1], "m8[s]"),
    "duration objects": [np.timedelta64(1, "ns")],
    "arrow half floats": pa.array(np.array([1.5], "f2")),
    "arrow durations": pa.array([1], pa.duration("s")),
    "arrow lists": pa.array([[1]]),
    "coded durations": pa.array([1], pa.duration("s")).dictionary_encode(),
    "a list in a table": pa.table({"a": [1], "b": [[2]]}),
    "pandas intervals": pd.Series(pd.interval_range(0, 2)),
    "pandas periods": pd.Series(pd.period_range("2020", periods=2, freq="D")),
    "polars objects": pl.Series([object()], dtype=pl.Object),
    "polars 128 bits": pl.Series([1], dtype=pl.Int128),
}


@pytest.mark.parametrize("name", NOT_KEYS)
def test_other_columns_are_refused(name):
    bloom = empty()
    for call in bloom.insert, bloom.update, bloom.contains:
        pytest.raises(TypeError, call, NOT_KEYS[name])
    assert bytes(bloom) == bytes(empty())


def test_bad_shapes():
    pytest.raises(ValueError, empty().insert, np.zeros((2, 2), np.int64))
    read_only = np.broadcast_to(np.ones(2, bool), 2)
    for out in np.ones(1, bool), np.ones(4, bool)[::2], np.ones(2, int), read_only:
        pytest.raises(ValueError, empty().contains, [1, 2], out)


class ArrowArray(ctypes.Structure):
    _fields_ = [
        *[(n, ctypes.c_int64) for n in ("length", "nulls", "offset", "n_buffers", "n_children")],
        *[(name, ctypes.c_void_p) for name in ("buffers", "children", "dictionary")],
    ]


@contextlib.contextmanager
def exported(array, **changes):
    """The array as a producer with a bug would hand it over."""
    capsules = array.__arrow_c_array__()
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    address = pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsules[1], b"arrow_array")
    struct = ArrowArray.from_address(address)
    sound = bytes(struct)
    for name, value in changes.items():
        setattr(struct, name, value)
    try:
        yield types.SimpleNamespace(__arrow_c_array__=lambda: capsules)
    finally:
        ctypes.memmove(address, sound, len(sound))  # for the producer to free it


def string_view(size, heap, offset):
    view = pa.py_buffer(np.array([size, 0, heap, offset], "u4").tobytes())
    return pa.Array.from_buffers(pa.string_view(), 1, [None, view, pa.py_buffer(bytes(20))])


STRUCTS = pa.array([{"a": 1, "b": 1}, {"a": 2, "b": 2}])
MALFORMED = [
    (STRUCTS, {"offset": 1}),  # as Polars 1.40 exports a slice
    (STRUCTS, {"length": 3}),
    (STRUCTS, {"n_children": 1}),
    (STRUCTS, {"n_buffers": 0}),
    (pa.array([1]), {"length": -1}),
    (pa.array([1]), {"offset": -1}),
    (pa.array([1]), {"n_buffers": 1}),
    (pa.array(["a"]), {"n_buffers": 2}),
    (pa.array(["a"]).dictionary_encode(), {"dictionary": None}),
    (pa.DictionaryArray.from_arrays([0, 2], ["a", "b"], safe=False), {}),
    (string_view(20, heap=1, offset=0), {}),
    (string_view(20, heap=0, offset=1), {}),
]


@pytest.mark.parametrize("case", range(len(MALFORMED)))
def test_a_malformed_arrow_array_is_refused(case):
    bloom, (array, changes) = empty(), MALFORMED[case]
    for call in bloom.insert, bloom.update, bloom.contains:
        with exported(array, **changes) as batch:
            pytest.raises(ValueError, call, batch).match("malformed")
    assert bytes(bloom) == bytes(empty())


def test_a_view_may_end_where_its_buffer_does():
    check(string_view(19, heap=0, offset=1), [bytes(19)])


def test_a_slice_of_a_polars_struct_is_right_or_refused_with_the_way_out():
    series = pl.Series([{"a": 1, "b": 1}, {"a": 2, "b": 2}, {"a": 3, "b": 3}, None])[1:]
    try:
        check(series, [(2, 2), (3, 3), None])
    except ValueError as error:
        assert "series.struct.unnest()" in str(error)
    check(series.struct.unnest(), [(2, 2), (3, 3), None])


def test_a_stream_that_fails():
    def reader():
        def batches():
            yield pa.record_batch({"key": [1]})
            raise RuntimeError("the source broke")

        return pa.RecordBatchReader.from_batches(pa.schema({"key": pa.int64()}), batches())

    bloom = empty()
    pytest.raises(OSError, bloom.insert_new, reader()).match("the source broke")
    assert 1 not in bloom
    pytest.raises(OSError, bloom.update, reader()).match("the source broke")
    assert 1 in bloom


def test_update_holds_one_chunk_of_a_stream_and_frees_it():
    before, held = pa.total_allocated_bytes(), []

    def batches():
        for _ in range(20):
            held.append(pa.total_allocated_bytes() - before)
            yield pa.record_batch({"key": pa.repeat(1, 100_000)})

    bloom = empty()
    bloom.update(pa.RecordBatchReader.from_batches(pa.schema({"key": pa.int64()}), batches()))
    bloom.contains(pa.repeat(1, 100_000))
    assert len(held) == 20 and max(held) < 1_000_000 and pa.total_allocated_bytes() <= before


def test_columns_are_not_copied():
    ids = np.arange(100_000, dtype=np.uint64)
    strings = pa.array(ids).cast(pa.string())
    bloom, index = BloomFilter(1_000_000), pd.Index(pd.arrays.ArrowExtensionArray(strings))
    for batch in (
        ids,
        ids.astype("i4"),
        pd.Series(ids),
        index,
        strings,
        pl.Series(strings),
    ):
        tracemalloc.start()
        bloom.insert(batch)
        bloom.contains(batch)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 2 * len(batch)  # the answers take a byte each


@pytest.mark.parametrize(
    "key", [pa.array(["abc"])[0], pa.scalar(b"abc"), pa.scalar({"a": 1}), pa.py_buffer(b"abc")]
)
def test_one_arrow_value_is_no_batch(key):
    for call in empty().insert, empty().update, empty().contains:
        pytest.raises(TypeError, call, key).match("not one key")


def test_a_ctypes_array_of_bytes_is_one_key():
    pytest.raises(TypeError, empty().insert, ctypes.create_string_buffer(b"ab"))
