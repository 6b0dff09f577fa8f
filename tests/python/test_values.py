"""Dates, floats, tuples and the rest: each has one key, in whichever container it comes."""

import random
import subprocess
import sys
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from values import EAST, OTHERS, WHOLE

from bloomkit import Bitmap, BloomFilter

RNG = random.Random(1)


def saved(keys, key_type=None):
    bloom = BloomFilter(10_000, 1e-12, key_type=key_type)
    bloom.insert(keys)
    return bytes(bloom)


def check(batch, keys, key_type=None):
    """The batch has just these keys, row by row. They are None, ints, strs or bytes."""
    assert saved(batch, key_type) == saved(keys, key_type)
    some = BloomFilter(10_000, 1e-12, key_type=key_type)
    some.insert(keys[::2])
    assert some.contains(batch).tolist() == some.contains(keys).tolist()


def containers(values):
    """Each has the values, and then a null."""
    column = [*values, None]
    array = pa.array(column)
    yield from (column, np.array(column, object), pd.Series(column), pl.Series(column))
    yield from (array, pa.chunked_array([array[:1], array[1:]]), list(array))
    yield from (pd.Series(column).to_numpy(), duckdb.from_arrow(pa.table({"key": array})))
    if not isinstance(values[0], UUID):  # which these turn into plain bytes
        yield from (array.to_pandas(), pl.from_arrow(array), array.dictionary_encode())


@pytest.mark.parametrize("key_type", [None, "text", "casefold"])
@pytest.mark.parametrize("kind", [*WHOLE, *OTHERS])
def test_each_value_has_one_key(kind, key_type):
    texts = (WHOLE | OTHERS)[kind]
    values = [value for value in texts if value != 2**63 - 1]  # pandas would round it
    keys = [int(texts[v]) if kind in WHOLE and not key_type else texts[v] for v in values]
    for batch in containers(values):
        check(batch, [*keys, None], key_type)
    singly = BloomFilter(10_000, 1e-12, key_type=key_type)
    assert all(singly.add(value) and value in singly for value in values)
    assert bytes(singly) == saved(iter(values), key_type) == saved(keys, key_type)


def test_floats_against_repr():
    numbers = [RNG.choice([-1, 1]) * 10 ** RNG.uniform(-30, 15.9) for _ in range(5000)]
    numbers += [round(number, RNG.randrange(3)) for number in numbers[:3000]]
    RNG.shuffle(numbers)
    keys = [int(number) if number.is_integer() else repr(number) for number in numbers]
    for key_type in None, "text":
        for batch in numbers, np.array(numbers), [Decimal(repr(number)) for number in numbers]:
            check(batch, keys, key_type)


def test_a_float_that_may_have_lost_digits_is_refused():
    bloom = BloomFilter()
    for bad in 2.0**53, -1e300, float("inf"), np.float32(2**24):
        pytest.raises(ValueError, bloom.add, bad).match("lost digits")
        pytest.raises(ValueError, bloom.insert, np.array([1] * 5000 + [bad], type(bad)))
    assert 1 not in bloom


def test_a_float32_is_a_key_only_if_it_widens_to_what_it_prints_as():
    exact = np.array([1.5, -0.25, 3, np.nan], "f4")
    for batch in exact, list(exact), exact.tolist(), pl.Series(exact), list(pa.array(exact)):
        check(batch, ["1.5", "-0.25", 3, None])
    for tenth in np.array([0.1], "f4"), [np.float32(0.1)], [pa.scalar(0.1, pa.float32())]:
        pytest.raises(ValueError, saved, tenth).match("widens")
    numbers = [RNG.randrange(1, 4096) / 2 ** RNG.randrange(24) for _ in range(2000)]
    for number in np.array(numbers, "f4"):
        if float(str(number)) == float(number):
            assert saved([number]) == saved([float(number)])
        else:
            pytest.raises(ValueError, saved, [number]).match("widens")


def test_decimals_of_every_width():
    for arrow_type in pa.decimal32(9, 3), pa.decimal64(18, 3), pa.decimal128(38, 3):
        array = pa.array([Decimal("-123456.5"), Decimal("0.001"), Decimal(-2)], arrow_type)
        check(array[1:], ["0.001", -2])
        check(array, ["-123456.5", "0.001", -2])
    longest = "-" + "1234567890" * 7 + ".123456"
    check(pa.array([Decimal(longest)], pa.decimal256(76, 6)), [longest])
    check([Decimal(longest), Decimal("NaN"), Decimal(-(2**63))], [longest, None, -(2**63)])
    huge = [Decimal(2**64), Decimal(-(2**63) - 1), Decimal("1E+30")]
    check(pa.array(huge), [str(int(number)) for number in huge], "text")
    pytest.raises(OverflowError, saved, huge[:1])
    pytest.raises(OverflowError, saved, huge[1:2])
    for bad in "Infinity", "1" * 77, "1E+999999":
        pytest.raises((TypeError, ValueError), saved, [Decimal(bad)], "text")


def test_timestamps_against_isoformat():
    stamps = [datetime.min + timedelta(microseconds=RNG.randrange(3 * 10**17)) for _ in range(5000)]
    keys = [stamp.isoformat(timespec="microseconds").rstrip("0").rstrip(".") for stamp in stamps]
    for batch in stamps, np.array(stamps, "M8[us]"), pl.Series(stamps):
        check(batch, keys)
    check([stamp.date() for stamp in stamps], [key[:10] for key in keys])
    in_utc = [stamp.replace(tzinfo=timezone.utc) for stamp in stamps[:100]]
    for batch in in_utc, [stamp.astimezone(EAST) for stamp in in_utc]:
        check(batch, [f"{key}Z" for key in keys[:100]])


@pytest.mark.parametrize("unit", ["h", "m", "10s", "s", "ms", "us", "ns", "ps"])
def test_a_timestamp_is_the_same_in_any_unit(unit):
    stamps = np.array(["1970-01-02T03", "1969-12-31T23", "NaT"], "M8[h]").astype(f"M8[{unit}]")
    batches = [stamps, list(stamps), stamps.astype(stamps.dtype.newbyteorder())]
    batches.append(np.ma.array(stamps[[0, 1, 0]], mask=[False, False, True]))
    if unit in ("s", "ms", "us", "ns"):
        batches += [pd.Series(stamps), list(pd.Series(stamps)), pa.array(stamps)]
    for batch in batches:
        check(batch, ["1970-01-02T03:00:00", "1969-12-31T23:00:00", None])


def test_rarer_times():
    nanos = pd.Series([pd.Timestamp(1_000_000_010, tz="Asia/Kolkata")])
    for batch in nanos, list(nanos), pl.from_pandas(nanos), list(pa.array(nanos)):
        check(batch, ["1970-01-01T00:00:01.00000001Z"])
    far = np.array(["12000-01-01", "-0001-12-31", "0000-02-29"], "M8[s]")
    for batch in far, [pd.Timestamp(stamp) for stamp in far]:
        check(batch, ["+12000-01-01T00:00:00", "-0001-12-31T00:00:00", "0000-02-29T00:00:00"])
    for unit in "YMWD":
        check(np.array(["1970-01-01"], f"M8[{unit}]"), ["1970-01-01"])
    check(pa.array([date(1969, 12, 31)], pa.date64()), ["1969-12-31"])
    for arrow_type in pa.time32("s"), pa.time32("ms"), pa.time64("ns"):
        check(pa.array([time(1), time(1, 2, 3)], arrow_type)[1:], ["01:02:03"])
    check([time(1, 0, tzinfo=EAST)], ["20:00:00Z"])


def test_booleans_are_not_integers():
    bits = [RNG.random() < 0.5 for _ in range(100)]
    words = [str(bit).lower() for bit in bits]
    for batch in pa.array(bits)[3:], np.array(bits)[3:], list(np.array(bits)[3:]):
        check(batch, words[3:])


def test_integers_with_gaps_in_pandas():
    check(pd.Series([1, None, -3]), [1, None, -3])
    assert list(Bitmap(10, pd.Series([1, None, 3]))) == [1, 3]
    for bad in [1.5], np.array([1.5]), np.array([True]), [date.min]:
        pytest.raises(TypeError, Bitmap, 10, bad)


@pytest.mark.parametrize("dtype", ["category", "Sparse[object]"])
@pytest.mark.parametrize(
    "values",
    [
        [date(2024, 2, 29), datetime(2024, 2, 29, 5), datetime(2024, 2, 29, 6), None],
        [time(1, tzinfo=EAST), time(1), None],
        [1, "a", b"b", None],
        [2**63 + 1, -1],
        [Decimal("1.5"), 2, UUID(int=1)],
        ["a", "b", None],
    ],
)
def test_objects_are_the_same_keys_in_any_pandas_column(values, dtype):
    column = pd.Series(values, dtype=object).astype(dtype)
    for batch in column, column.array, column.to_frame(), pd.Index(column):
        check(batch, values)
    check(pd.DataFrame({"a": column, "b": 1}), [(value, 1) for value in values])


@pytest.mark.parametrize(
    "dtype, values",
    [
        ("Sparse[int]", [0, 2**60 + 1]),
        ("Sparse[float]", [None, 1.5]),
        ("Sparse[bool]", [False, True]),
        ("Sparse[datetime64[ns]]", [pd.Timestamp(5), None]),
    ],
)
def test_sparse_pandas_columns(dtype, values):
    column = pd.Series(values, dtype=dtype)
    check(column, values)
    check(pd.DataFrame({"a": column, "b": 1}), [(value, 1) for value in values])


def joined(row):
    """As docs/format.md has it."""
    if all(field is None for field in row):
        return None
    texts = (b"" if f is None else f if isinstance(f, bytes) else str(f).encode() for f in row)
    escaped = (text.replace(b"\xfe", b"\xfe\xfe").replace(b"\xff", b"\xfe\xff") for text in texts)
    return b"\xff".join(escaped)


@pytest.mark.parametrize("key_type", [None, "casefold"])
def test_several_columns_are_compound_keys(key_type):
    pools = {
        "user": [None, 0, -5, 2**40, *range(40)],
        "name": [None, "", "Ann", "é" * 40],
        "hash": [None, b"\xff", b"\xfe", b"a\xfe\xff"],
        "day": [None, date(2024, 2, 29)],
    }
    rows = [tuple(map(RNG.choice, pools.values())) for _ in range(5000)] + [(None,) * 4]
    keys = list(map(joined, rows))
    table = pa.table(dict(zip(pools, zip(*rows))))
    frame = pl.from_arrow(table)
    for batch in [
        rows,
        table,
        pa.concat_tables([table[:7], table[7:]]),
        table.to_struct_array(),
        frame,
        frame.with_columns(pl.col("name").cast(pl.Categorical)),
        frame.with_columns(pl.Series("day", frame["day"].to_list(), pl.Object)),
        table.to_pandas().set_axis(["same"] * 4, axis=1).set_index(np.arange(len(rows))[::-1]),
        duckdb.from_arrow(table),
    ]:
        check(batch, keys, key_type)
    check(list(table.to_struct_array()[:50]), keys[:50], key_type)
    assert saved(iter(rows), key_type) == saved(keys, key_type)


def test_compound_keys_are_told_apart():
    rows = [
        ("a", "bc"),
        ("ab", "c"),
        ("abc", None),
        (None, "abc"),
        ("abc", "", ""),
        ("", ""),
        "abc",
    ]
    bloom = BloomFilter(100, 1e-9)
    assert all(map(bloom.add, rows)) and not bloom.add(("abc", "")) and not bloom.add(("abc",))
    assert (None, None) not in bloom and ("", None) in bloom
    check([(5,), (2**70, 1.5), (True, 7.0)], [5, joined((2**70, 1.5)), b"true\xff7"])
    for bad in (), ((1, 2), 3), ([1], 2):
        pytest.raises(TypeError, bloom.add, bad)


def test_a_byte_that_needs_an_escape_is_found_anywhere_in_a_field():
    fields = [b"\xfd" * size for size in range(30)]
    fields += [
        each[:at] + byte + each[at:]
        for each in fields
        for at in range(len(each) + 1)
        for byte in (b"\xfe", b"\xff")
    ]
    rows = [(b"", field) for field in fields]
    for batch in rows, pa.table(list(zip(*rows)), names=["a", "b"]):
        check(batch, list(map(joined, rows)))


def test_other_shapes_of_several_columns():
    records = np.array([(1, 5), (2, 10**9)], "i4,M8[ns]")
    keys = [b"1\xff1970-01-01T00:00:00.000000005", b"2\xff1970-01-01T00:00:01"]
    frame = pd.DataFrame(records)
    for batch in records, list(records), frame, pd.MultiIndex.from_frame(frame):
        check(batch, keys)
    structs = pa.StructArray.from_arrays([[1, 2], [3, 4]], "ab", mask=pa.array([True, False]))
    check(structs, [None, b"2\xff4"])
    check(pa.array([{"a": -1}, None]), [-1, None])
    check(pa.table({str(n): [n] * 30 for n in range(300)}), [joined(range(300))] * 30)
    check(pd.DataFrame({"a": [1, "b"], "b": [0.5, None]}), [b"1\xff0.5", b"b\xff"])
    pytest.raises(ValueError, saved, pd.DataFrame())


def test_pandas_without_pyarrow():
    program = """
import sys
sys.modules["pyarrow"] = None
import pandas as pd, bloomkit
frame = pd.DataFrame({"n": pd.array([1, None], "Int64"), "at": pd.to_datetime([1, 2], utc=True)})
bloom = bloomkit.BloomFilter(9, 1e-9)
bloom.insert(frame)
assert ("1", "1970-01-01T00:00:00.000000001Z") in bloom
assert ("", "1970-01-01T00:00:00.000000002Z") in bloom
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_dedupe_on_two_columns_against_polars():
    rng = np.random.default_rng(1)
    frame = pl.DataFrame(
        {"user": rng.integers(100, size=20_000), "day": rng.integers(100, size=20_000)}
    )
    frame = frame.with_columns(pl.col("day").cast(pl.Date))
    exact = frame.select(pl.struct(pl.all()).is_first_distinct()).to_series()
    assert BloomFilter(rate=1e-12).insert_new(frame).tolist() == exact.to_list()


@pytest.mark.parametrize("make", [BloomFilter, lambda: Bitmap(10)])
def test_no_row_is_lost_for_lack_of_a_key(make):
    keys = [1, None, 1, None, 2]
    for batch in keys, pa.array(keys), pd.Series(keys), pl.DataFrame({"key": keys}):
        assert make().insert_new(batch).tolist() == [True, True, False, True, True]
        assert make().insert_new(batch, keep_nulls=False).tolist() == [1, 0, 0, 0, 1]


def test_a_parquet_filter_refuses_values_that_it_would_miss():
    bloom = BloomFilter.parquet(10)
    for value in 1.5, 5.0, True, Decimal(5), date.min, UUID(int=1), (1, 2):
        pytest.raises(TypeError, bloom.__contains__, value).match("row_groups")
        pytest.raises(TypeError, bloom.contains, iter([value])).match("row_groups")
    pytest.raises(TypeError, bloom.contains, np.array([5.0])).match("row_groups")
