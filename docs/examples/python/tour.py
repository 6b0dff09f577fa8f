"""usage: python tour.py

The manual's examples. It writes three files to the current folder.
"""

import multiprocessing

import polars as pl
import pyarrow.parquet as pq

from bloomkit import Bitmap, BloomFilter
from bloomkit.parquet import row_groups


def like_a_set():
    seen = BloomFilter()  # grows, and holds 1%
    assert seen.add("apple")  # True: it was new
    seen.update(["pear", "plum"], range(1000))
    assert "pear" in seen and "fig" not in seen
    seen.save("seen.bloom")


def columns():
    visits = pl.DataFrame({"url": ["a", "b", "a", "c"]})
    seen = BloomFilter(2e7, 0.001)  # sized for 20 million keys at 0.1%
    first_visits = visits.filter(seen.insert_new(visits["url"]))
    assert first_visits["url"].to_list() == ["a", "b", "c"]


def processes():
    seen = BloomFilter.shared("seen.live", 1e6)
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        pool.map(seen.insert, [range(0, 500), range(500, 1000)])
    assert 999 in seen


def bitmaps():
    ids = Bitmap(2**32, [7, 11, 4_000_000_000])
    assert ids.rank(100) == 2 and ids.select(2) == 4_000_000_000
    assert Bitmap.from_roaring(ids.to_roaring()) == ids


def parquet():
    table = pl.DataFrame({"customer": [17, 42, 99]}).to_arrow()
    pq.write_table(table, "orders.parquet", 1, bloom_filter_options={"customer": {"ndv": 10}})

    groups = row_groups("orders.parquet", "customer", [42, 1000])
    rows = pq.ParquetFile("orders.parquet").read_row_groups(groups)
    assert rows["customer"].to_pylist() == [42]


if __name__ == "__main__":
    for example in like_a_set, columns, processes, bitmaps, parquet:
        example()
