import time
import uuid
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parquet_checks import check_against_a_scan

from bloomkit import BloomError
from bloomkit.parquet import row_groups

STEPS = np.arange(-60, 60)
TEXTS = [f"é{n:04}" for n in STEPS]


def counted(arrow_type, scale=1, start=0):
    width = "i4" if arrow_type.bit_width == 32 else "i8"
    return pa.array((STEPS * scale + start).astype(width)).view(arrow_type)


def decimals(precision):
    unit = Decimal(10) ** (min(precision, 25) - 5) + Decimal("0.01")
    return pa.array([int(n) * unit for n in STEPS], pa.decimal256(precision, 2))


ARROW_COLUMNS = {
    **{f"int{n}": pa.array(STEPS * 2 ** (n - 7), f"int{n}") for n in (8, 16, 32, 64)},
    **{f"uint{n}": pa.array(STEPS.astype(f"uint{n}")) for n in (8, 16, 32, 64)},
    **{f"float{n}": pa.array((STEPS / 10).astype(f"float{n}")) for n in (16, 32, 64)},
    **{f"decimal{n}": decimals(n) for n in (6, 15, 30, 50)},
    **{f"time_{unit}": counted(pa.time32(unit), 7, 500) for unit in ("s", "ms")},
    **{f"time_{unit}": counted(pa.time64(unit), 1001, 10**9) for unit in ("us", "ns")},
    **{f"stamp_{unit}": counted(pa.timestamp(unit), 10**7 + 1) for unit in ("s", "ms", "us", "ns")},
    **{f"duration_{unit}": counted(pa.duration(unit), 10**7 + 1) for unit in ("s", "ns")},
    "zoned": counted(pa.timestamp("ns", "+05:30"), 10**15 + 1),
    "date32": counted(pa.date32(), 999),
    "date64": counted(pa.date64(), 86_400_000),
    "string": pa.array(TEXTS),
    "large_binary": pa.array(TEXTS, pa.large_binary()),
    "fixed": pa.array(TEXTS, pa.binary(6)),
    "dictionary": pa.array(TEXTS).dictionary_encode(),
    "uuid": pa.array([uuid.uuid5(uuid.NAMESPACE_URL, text).bytes for text in TEXTS], pa.uuid()),
}


def write(folder, column, rows_a_group=1, name="key", **options):
    path = folder / "table.parquet"
    filters = {name: {"ndv": 100, "fpp": 1e-4}}
    table = pa.table({"key": column})
    pq.write_table(table, path, rows_a_group, bloom_filter_options=filters, **options)
    return path


@pytest.mark.parametrize("name", ARROW_COLUMNS)
def test_pyarrow(name, tmp_path):
    options = [{}]
    if name.startswith("decimal"):
        options.append({"store_decimal_as_integer": True})
    if name in ("stamp_ns", "zoned"):
        options.append({"use_deprecated_int96_timestamps": True})
    for each in options:
        assert check_against_a_scan(write(tmp_path, ARROW_COLUMNS[name], 30, **each), "key")


DUCKDB_COLUMNS = {
    **{name: f"n::{name}" for name in ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT")},
    "UTINYINT": "(n + 190)::UTINYINT",
    "USMALLINT": "(n + 65000)::USMALLINT",
    "UINTEGER": "(n + 4294967000)::UINTEGER",
    "UBIGINT": "(n + 18446744073709551000)::UBIGINT",
    **{name: f"(n / 10)::{name}" for name in ("FLOAT", "DOUBLE")},
    **{f"DECIMAL{n}": f"(n / 10)::DECIMAL({n}, 2)" for n in (4, 9, 18, 38)},
    "DATE": "DATE '1970-01-01' + 999 * n::INTEGER",
    "TIME": "TIME '12:00:00.000001' + to_seconds(n)",
    **{
        name: f"(TIMESTAMP '1970-01-01 00:00:00.001001' + to_days(n::INTEGER))::{name}"
        for name in ("TIMESTAMP", "TIMESTAMP_S", "TIMESTAMP_MS", "TIMESTAMP_NS", "TIMESTAMPTZ")
    },
    "VARCHAR": "'é' || n",
    "BLOB": "encode('é' || n)",
    "UUID": "md5(n::VARCHAR)::UUID",
}


@pytest.mark.parametrize("name", DUCKDB_COLUMNS)
def test_duckdb(name, tmp_path):
    path = tmp_path / "table.parquet"
    rows = (
        f"SELECT {DUCKDB_COLUMNS[name]} AS key FROM (SELECT range // 64 - 64 AS n FROM range(8192))"
    )
    duckdb.execute(f"COPY ({rows}) TO '{path}' (ROW_GROUP_SIZE 2048)")
    has_filters = check_against_a_scan(path, "key")
    assert has_filters or name == "DECIMAL38"


def test_values_are_compared_as_values(tmp_path):
    path = write(tmp_path, pa.array([5, -1, None], pa.int32()))
    for five in [5], [5.0], [Decimal(5)], np.array([5], "u1"), pl.Series([5]), pd.Series([5]), {5}:
        assert row_groups(path, "key", five) == [0]
    assert row_groups(path, "key", [2**32 + 5, 2**32 - 1, 5.5, float("inf")]) == []
    assert row_groups(path, "key", []) == []
    for null in [None], pl.Series([None], dtype=pl.Int8), pd.Series([None], dtype="Int64"):
        assert row_groups(path, "key", null) == [2]

    path = write(tmp_path, [0.0, -0.0, 1.0, -float("nan")])
    assert row_groups(path, "key", [0]) == row_groups(path, "key", [-0.0]) == [0, 1]
    for nan in [float("nan")], pd.Series([np.nan]), pl.Series([np.nan]), np.array([np.nan], "f4"):
        assert 3 in row_groups(path, "key", nan)

    noon = datetime(2020, 1, 1, 12, tzinfo=timezone.utc)
    path = write(tmp_path, [noon, noon + timedelta(hours=1)])
    assert row_groups(path, "key", [noon.astimezone(timezone(timedelta(hours=1)))]) == [0]
    for value in noon.replace(tzinfo=None), noon.date(), 5:
        pytest.raises(TypeError, row_groups, path, "key", [value])

    path = write(tmp_path, np.array([1, 2], "M8[ns]"))
    for two in np.array([2], "M8[ns]"), pd.Series(np.array([2], "M8[ns]")), [pd.Timestamp(2)]:
        assert row_groups(path, "key", two) == [1]
    path = write(tmp_path, [date(2020, 1, 1), date(2020, 1, 2)])
    assert row_groups(path, "key", np.array(["2020-01-02"], "M8[D]")) == [1]
    assert row_groups(write(tmp_path, [True, False], name="other"), "key", [True]) == [0, 1]


def test_it_takes_the_batches_that_a_filter_takes(tmp_path):
    class Five:
        def __index__(self):
            return 5

    path = write(tmp_path, pa.array([4, 5, None]))
    frame = pd.DataFrame({"key": [4, 9, 5, 5]})
    for five in [
        frame[frame.key == 5],
        frame.iloc[[2, 3, 1]],
        pl.DataFrame({"key": [5]}),
        pl.Series([5], dtype=pl.Object),
        pa.table({"key": [5]}),
        pa.record_batch({"key": [5]}),
        duckdb.sql("SELECT 5"),
        np.array([5], ">i4"),
        iter([Five()]),
    ]:
        assert row_groups(path, "key", five) == [1]
    assert row_groups(path, "key", np.ma.array([4, 5], mask=[True, False])) == [1, 2]

    stamps = np.array([1, 2, "NaT"], "M8[ns]")
    path = write(tmp_path, stamps)
    for values in stamps[1:], pd.Series(stamps[1:]), [pd.Timestamp(2), pd.NaT]:
        assert row_groups(path, "key", values) == [1, 2]
    assert row_groups(path, "key", np.ma.array(stamps[:2], mask=[True, False])) == [1, 2]


@pytest.mark.parametrize("arrow_type", [pa.uuid(), pa.binary(16), pa.binary(), pa.string()])
def test_a_uuid_in_any_form(arrow_type, tmp_path):
    ids = [uuid.UUID(int=4), uuid.UUID(int=5)]
    stored = [str(each) if arrow_type == pa.string() else each.bytes for each in ids]
    path = write(tmp_path, pa.array(stored, arrow_type))
    for five in ids[1:], [str(ids[1])], pl.Series(ids[1:]):
        assert row_groups(path, "key", five) == [1]


def test_a_naive_time_in_an_int96_column_may_be_local(tmp_path, monkeypatch):
    # New York's clocks showed 1:30 twice on that day.
    hours = [datetime(2020, 11, 1, hour, 30, tzinfo=timezone.utc) for hour in (1, 3, 5, 6)]
    path = write(tmp_path, hours, use_deprecated_int96_timestamps=True)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        found = [row_groups(path, "key", [v]) for v in (datetime(2020, 11, 1, 1, 30), hours[0])]
    time.tzset()
    assert found == [[0, 2, 3], [0]]


def test_a_time_past_the_year_9999(tmp_path):
    stamps = np.array(["1970-01-01", "12000-01-01"], "M8[ms]")
    path = write(tmp_path, stamps)
    for values in stamps[1:], pd.Series(stamps[1:]), [pd.Timestamp(stamps[1])]:
        assert row_groups(path, "key", values) == [1]


def test_a_float_that_may_be_a_rounded_integer(tmp_path):
    ids = pd.Series([2**53 + 1, None]).dropna()
    assert row_groups(write(tmp_path, [2**53 + 1]), "key", ids) == [0]


def test_nested_durations(tmp_path):
    spans = [timedelta(seconds=1), timedelta(seconds=2)]
    path = write(tmp_path, [{"n": 1, "span": span} for span in spans], name="key.span")
    assert row_groups(path, "key.span", spans[1:]) == [1]
    path = write(tmp_path, [[span] for span in spans], name="key.list.element")
    assert row_groups(path, "key.list.element", [pd.Timedelta(spans[1])]) == [1]


def test_nested_columns(tmp_path):
    path = write(tmp_path, [{"city": "Oslo"}, {"city": "Lima"}], name="key.city")
    assert row_groups(path, "key.city", ["Lima"]) == [1]
    pytest.raises(ValueError, row_groups, path, "key", ["Lima"]).match("it has .'key.city'.")


def test_bad_input(tmp_path):
    path = write(tmp_path, ["a", "b"])
    for values in "a", [1], np.array([b"a"]), pa.scalar("a"):
        pytest.raises(TypeError, row_groups, path, "key", values)
    pytest.raises(FileNotFoundError, row_groups, tmp_path / "absent", "key", ["a"])
    offset = pq.read_metadata(path).row_group(0).column(0).bloom_filter_offset
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(bytes(8))
    pytest.raises(BloomError, row_groups, path, "key", ["a"])
