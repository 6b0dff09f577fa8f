"""usage: python tour.py

The manual's examples. It writes three files to the current folder.
"""

import multiprocessing
from datetime import date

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
    visits = pl.DataFrame({"user": [7, 7, 8], "day": [date(2024, 2, 29)] * 3})
    seen = BloomFilter(rate=1e-12, key_type="text")
    first_of_the_day = visits.filter(seen.insert_new(visits["user", "day"]))
    assert (7, date(2024, 2, 29)) in seen and ("7", "2024-02-29") in seen
    assert first_of_the_day["user"].to_list() == [7, 8]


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
