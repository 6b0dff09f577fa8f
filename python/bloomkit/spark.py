"""Prunes the large side of a Spark join with a Bloom filter of the small side's keys.

It needs PySpark 4 without Spark Connect, and this package on the executors.
"""

import math
from collections.abc import Iterable

import pandas as pd
import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as sql
from pyspark.sql.types import BinaryType, CharType, DataType, IntegralType, StringType, VarcharType

from ._filter import BloomFilter, KeyType

__all__ = ["build_filter", "prune", "pruned_join"]

_FILTERS_A_MERGE = 8
_SAVED = "saved binary"

Batches = Iterable[pa.RecordBatch]


def pruned_join(large: DataFrame, small: DataFrame, column: str, rate: float = 0.01) -> DataFrame:
    """large.join(small, column), without shuffling most of the rows that have no match.

    `small` is computed once, at this call, and kept on the executors.
    """
    large_type, small_type = _type_of(large, column), _type_of(small, column)
    family = _family(large_type)
    # Spark also joins keys whose bytes differ ("7" and 7, or under a collation); a filter does not.
    if family is None or family != _family(small_type):
        raise TypeError(
            f"cannot prune a join of {large_type} with {small_type}: cast the keys first"
        )

    # Read twice, a sample, a limit or a changing table could give keys that the filter lacks.
    small = small.localCheckpoint()
    bloom = _build(small.select(_hashed(small, column, family)), rate)
    return _keep(large, _hashed(large, column, family), bloom).join(small, column)


def build_filter(
    rows: DataFrame, column: str, rate: float = 0.01, *, key_type: KeyType | None = None
) -> BloomFilter:
    """Exactly the filter that one process would build of an integer, string or binary column."""
    _require_keys(rows, column)
    return _build(rows.select(_key(rows, column)), rate, key_type)


def prune(rows: DataFrame, column: str, bloom: BloomFilter) -> DataFrame:
    """The rows whose key may be in the filter."""
    key = _key(rows, column)
    # One null would make pandas turn a batch's integers into floats, and round them.
    any_value = {"integer": 0, "string": "", "binary": b""}[_require_keys(rows, column)]
    return _keep(rows.filter(key.isNotNull()), sql.coalesce(key, sql.lit(any_value)), bloom)


def _key(rows: DataFrame, column: str) -> Column:
    """As in a join, a column's own name may hold dots."""
    is_a_name = column.lower() in (name.lower() for name in rows.columns)
    return sql.col("`" + column.replace("`", "``") + "`" if is_a_name else column)


def _type_of(rows: DataFrame, column: str) -> DataType:
    return rows.select(_key(rows, column)).schema[0].dataType


def _family(key_type: DataType) -> str | None:
    if isinstance(key_type, IntegralType):
        return "integer"
    if key_type == StringType() or isinstance(key_type, CharType | VarcharType):
        return "string"
    return "binary" if key_type == BinaryType() else None


def _require_keys(rows: DataFrame, column: str) -> str:
    key_type = _type_of(rows, column)
    if (family := _family(key_type)) is None:
        raise TypeError(f"keys must be integers, strings or bytes, not {key_type}: cast them first")
    return family


def _hashed(rows: DataFrame, column: str, family: str) -> Column:
    """Equal for any keys that the join matches, never null, and cheap to pass to Python."""
    key = _key(rows, column)
    if family == "integer":
        key = key.cast("long")
    elif family == "string":
        key = sql.rtrim(key)  # Spark pads char(3) with spaces to compare it with char(5)
    return sql.xxhash64(key)


def _build(keys: DataFrame, rate: float, key_type: KeyType | None = None) -> BloomFilter:
    keys = keys.toDF("key").dropna()
    count = keys.count()  # filters merge only if they have the same size
    if count == 0:
        return BloomFilter(1, rate, key_type=key_type)

    def fill(batches: Batches) -> Batches:
        bloom = BloomFilter(count, rate, key_type=key_type)
        for batch in batches:
            bloom.insert(batch)
        yield _saved(bloom)

    def merge(batches: Batches) -> Batches:
        bloom = BloomFilter(count, rate, key_type=key_type)
        for batch in batches:
            for saved in batch.column(0):
                bloom.merge(BloomFilter.from_bytes(saved.as_buffer()))
        yield _saved(bloom)

    # Each task makes a filter of the full size, so there is one a core. The executors merge them,
    # and send the driver only the last.
    tasks = keys.sparkSession.sparkContext.defaultParallelism
    filters = keys.coalesce(tasks).mapInArrow(fill, _SAVED)
    while tasks > 1:
        tasks = math.ceil(tasks / _FILTERS_A_MERGE)
        filters = filters.repartition(tasks).mapInArrow(merge, _SAVED)
    (row,) = filters.collect()
    return BloomFilter.from_bytes(row.saved)


def _saved(bloom: BloomFilter) -> pa.RecordBatch:
    return pa.record_batch({"saved": [bytes(bloom)]})


def _keep(rows: DataFrame, key: Column, bloom: BloomFilter) -> DataFrame:
    """Only the keys go to Python, so the rows keep their names, types and metadata."""
    shared = rows.sparkSession.sparkContext.broadcast(bloom.copy())

    def may_hold(keys: pd.Series) -> pd.Series:
        return pd.Series(shared.value.contains(keys))

    return rows.filter(sql.pandas_udf(may_hold, "boolean")(key))
