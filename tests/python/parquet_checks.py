"""Holds bloomkit.parquet to a full scan. The Spark tests use this too."""

import pyarrow.parquet as pq

from bloomkit.parquet import row_groups


def check_against_a_scan(path, column, samples=4):
    """Says whether the column has filters. Its row groups must share few values."""
    file = pq.ParquetFile(path)
    groups = [file.read_row_group(n, [column])[0].drop_null() for n in range(file.num_row_groups)]
    assert len(groups) >= 3
    contents = [set(group.to_pylist()) for group in groups]
    listed = needed = 0
    for number, group in enumerate(groups):
        for row in range(0, len(group), -(-len(group) // samples)):
            value = group[row].as_py()
            holders = {n for n, values in enumerate(contents) if value in values}
            found = row_groups(path, column, group[row : row + 1])
            assert number in found and holders <= set(found), (column, value)
            if str(group.type) != "time64[ns]":  # which datetime.time cannot hold
                assert row_groups(path, column, [value]) == found, (column, value)
            listed, needed = listed + len(found), needed + len(holders)

    index = [file.schema.column(n).path for n in range(len(file.schema))].index(column)
    has_filters = file.metadata.row_group(0).column(index).bloom_filter_offset is not None
    if has_filters:
        assert listed <= 1.5 * needed, f"{column}: {listed} groups listed for {needed}"
    else:
        assert row_groups(path, column, [value]) == list(range(len(groups)))
    return has_filters
