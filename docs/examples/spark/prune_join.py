"""Prunes the large side of a Spark join with a Bloom filter of the small side's keys.

Executors need libbloomkit, and this file and python/bloomkit.py (spark-submit --py-files).
"""

from collections.abc import Iterable

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql.types import BinaryType, IntegralType, StringType

from bloomkit import BloomFilter

Batches = Iterable[pa.RecordBatch]


def build_filter(rows: DataFrame, column: str, rate: float = 0.01) -> BloomFilter:
    """One filter for each partition, merged into exactly the filter of all the keys."""
    keys = rows.select(column).dropna()
    count = keys.count()  # every partition must use the same size
    if count == 0:
        return BloomFilter(1, rate)

    def fill(batches: Batches) -> Batches:
        bloom = BloomFilter(count, rate)
        for batch in batches:
            bloom.insert(batch.column(0))
        yield pa.record_batch({"saved": [bytes(bloom)]})

    saved = keys.mapInArrow(fill, "saved binary").rdd
    filters = saved.map(lambda row: BloomFilter.from_bytes(bytes(row.saved)))
    return filters.treeReduce(BloomFilter.merge)


def prune(rows: DataFrame, column: str, bloom: BloomFilter) -> DataFrame:
    """The rows whose key may be in the filter."""
    shared = rows.sparkSession.sparkContext.broadcast(bloom)

    def keep(batches: Batches) -> Batches:
        for batch in batches:
            yield batch.filter(shared.value.contains(batch.column(column)))

    return rows.mapInArrow(keep, rows.schema)


def pruned_join(large: DataFrame, small: DataFrame, column: str, rate: float = 0.01) -> DataFrame:
    """large.join(small, column), without shuffling most of the rows that have no match.

    `small` is read three times, and must give the same rows each time.
    """
    # Spark also joins keys whose bytes differ ("7" and 7, or under a collation); a filter does not.
    left, right = large.schema[column].dataType, small.schema[column].dataType
    integers = isinstance(left, IntegralType) and isinstance(right, IntegralType)
    if not integers and not (left == right and left in (StringType(), BinaryType())):
        raise TypeError(f"cannot prune a join of {left} with {right}: cast the keys first")
    return prune(large, column, build_filter(small, column, rate)).join(small, column)
