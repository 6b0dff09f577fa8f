"""Finds the row groups of a Parquet file that may hold some values. It needs pyarrow 25."""

from __future__ import annotations

import mmap
import os
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ._batches import column_of, is_arrow
from ._filter import BloomFilter
from ._parquet_values import UNKNOWN, Encoder
from ._support import BloomError, is_null

__all__ = ["row_groups"]


def row_groups(path: str | os.PathLike[str], column: str, values: Iterable[Any]) -> list[int]:
    """The numbers of the row groups that may hold one of the values; the others hold none.

    A nested column is named by its path, such as "address.city". None stands for a null. A row
    group that has no Bloom filter for the column is always listed.
    """
    wanted = _values_of(values)
    # One descriptor for the footer and the filters, in case the file is replaced meanwhile.
    with open(path, "rb") as file:
        metadata = pq.read_metadata(file)
        index = _find_column(metadata.schema, column)
        encoder = Encoder(metadata, index)
        wants_null = False
        encodings = []
        for value in wanted:
            if is_null(value):
                wants_null = True
            else:
                encodings += encoder.encode(value)
        if UNKNOWN in encodings:
            return list(range(metadata.num_row_groups))
        keys = pa.array(encodings, pa.large_binary())

        groups = []
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as contents:
            for group in range(metadata.num_row_groups):
                chunk = metadata.row_group(group).column(index)
                if (wants_null and _may_hold_null(chunk)) or _may_hold(contents, chunk, keys):
                    groups.append(group)
        return groups


def _find_column(schema: Any, column: str) -> int:
    paths = [schema.column(index).path for index in range(len(schema))]
    if paths.count(column) != 1:
        problem = "several columns" if column in paths else "no column"
        raise ValueError(f"the file has {problem} named {column!r}; it has {paths}")
    return paths.index(column)


def _values_of(batch: Any) -> Any:
    """Columns give their own scalars, which keep the nanoseconds that Python's would drop."""
    column = column_of(batch)
    if not is_arrow(column):
        return column
    is_array = hasattr(column, "__arrow_c_array__")
    column = pa.chunked_array([pa.array(column)] if is_array else column)
    is_table = pa.types.is_struct(column.type) and column.type.num_fields == 1
    return column.flatten()[0] if is_table else column


def _may_hold_null(chunk: Any) -> bool:
    statistics = chunk.statistics
    return statistics is None or not statistics.has_null_count or statistics.null_count > 0


def _may_hold(contents: mmap.mmap, chunk: Any, keys: pa.Array) -> bool:
    offset = chunk.bloom_filter_offset
    if len(keys) == 0 or offset is None or chunk.file_path:  # the last: it is in another file
        return len(keys) > 0
    if not 0 < offset < len(contents):
        raise BloomError(f"the footer puts a Bloom filter outside the file, at {offset}")
    with memoryview(contents)[offset:] as rest:  # older writers do not record a filter's length
        return b"\1" in BloomFilter.from_parquet(rest).contains(keys).tobytes()
