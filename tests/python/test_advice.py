"""Where a message or the manual says what to do instead, that works.

test_key_types.py has the advice on merging, and test_columns.py that on Polars' structs.
"""

import hmac
import struct
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyroaring
import pytest

from bloomkit import Bitmap, BloomError, BloomFilter, OverfullWarning
from bloomkit.parquet import row_groups

TENTH = np.array([0.1], "f4")
FIXED = np.array([b"a\0", b"bc"], "S2")
BIG = 2**53 + 1
SECONDS = pa.array([timedelta(seconds=5)], pa.duration("s"))

# A refused batch, the advice, the batch that follows it, and the keys that this must give.
BATCHES = [
    ("abc", r"\[key\]", ["abc"], ["abc"]),
    (FIXED, r"view\('V2'\)", FIXED.view("V2"), [b"a\0", b"bc"]),
    (FIXED, r"for text, array.tolist\(\)", FIXED.tolist(), ["a", "bc"]),
    (pd.Series([BIG, None]), "'Int64'", pd.Series([BIG, None], dtype="Int64"), [BIG]),
    (TENTH, "cast it to float64", TENTH.astype("f8"), [0.10000000149011612]),
    (TENTH, "through text", TENTH.astype(str).astype("f8"), [0.1]),
    (pa.array(TENTH), "through text", pa.array(TENTH).cast("string").cast("float64"), [0.1]),
    (SECONDS, "cast them first", SECONDS.cast("int64"), [5]),
    (np.array([1.5], "f2"), "cast them", np.array([1.5], "f2").astype("f8"), [1.5]),
    ([Path("a")], "convert it", [str(Path("a"))], ["a"]),
]


@pytest.mark.parametrize("refused, advice, mended, keys", BATCHES)
def test_a_refused_batch(refused, advice, mended, keys):
    bloom, expected = BloomFilter(10, 1e-9), BloomFilter(10, 1e-9)
    pytest.raises((TypeError, ValueError), bloom.insert, refused).match(advice)
    bloom.insert(mended)
    for key in keys:
        expected.add(key)
    assert bytes(bloom) == bytes(expected)


def test_a_huge_integer_goes_in_a_text_filter():
    pytest.raises(OverflowError, BloomFilter().add, 2**64).match("unless key_type is 'text'")
    bloom = BloomFilter(key_type="text")
    assert bloom.add(2**64) and 2**64 in bloom and 0 not in bloom


def test_keys_in_place_of_their_number():
    pytest.raises(TypeError, BloomFilter, ["a", "b"]).match(r"make the filter, then update\(\)")
    bloom = BloomFilter(2)
    bloom.update(["a", "b"])
    assert bloom.contains(["a", "b"]).all()


def test_a_larger_max_capacity():
    data = pyroaring.BitMap64([2**33]).serialize()
    pytest.raises(BloomError, Bitmap.from_roaring, data, bits=64).match(r"up to 2\*\*40")
    assert list(Bitmap.from_roaring(data, bits=64, max_capacity=2**40)) == [2**33]


def test_ranks_of_a_shared_bitmaps_copy(tmp_path):
    bits = Bitmap.shared(tmp_path / "live", 100)
    bits.update([3, 50])
    pytest.raises(BloomError, bits.rank, 50).match(r"of its copy\(\)")
    assert (bits.copy().rank(50), bits.copy().select(1)) == (1, 50)


def test_roaring_holds_what_a_bitmap_cannot():
    pytest.raises(BloomError, Bitmap, 2**63)
    sparse = pyroaring.BitMap64.deserialize(Bitmap(10, [7]).to_roaring(bits=64))
    sparse.add(2**63)
    assert list(sparse) == [7, 2**63] and len(sparse.serialize()) < 100


@pytest.mark.parametrize(
    "value, refused, advice",
    [
        (Decimal("1.5"), 1.5, "use decimal.Decimal"),
        (datetime(2024, 1, 1), datetime(2024, 1, 1, tzinfo=timezone.utc), "give it no time zone"),
        (datetime(2024, 1, 1, tzinfo=timezone.utc), datetime(2024, 1, 1), "give it a time zone"),
    ],
)
def test_a_value_that_does_not_suit_a_parquet_column(value, refused, advice, tmp_path):
    other = value + (1 if isinstance(value, Decimal) else timedelta(1))
    path, options = tmp_path / "table.parquet", {"key": {"ndv": 10}}
    pq.write_table(pa.table({"key": [other, value]}), path, 1, bloom_filter_options=options)
    pytest.raises(TypeError, row_groups, path, "key", [refused]).match(advice)
    assert row_groups(path, "key", [value]) == [1]


def test_values_for_a_parquet_filter_alone(tmp_path):
    path, options = tmp_path / "table.parquet", {"key": {"ndv": 10}}
    pq.write_table(pa.table({"key": [1.5]}), path, bloom_filter_options=options)
    offset = pq.read_metadata(path).row_group(0).column(0).bloom_filter_offset
    bloom = BloomFilter.from_parquet(path.read_bytes()[offset:])
    pytest.raises(TypeError, bloom.__contains__, 1.5).match("plain encoding, or use .*row_groups")
    assert struct.pack("<d", 1.5) in bloom and row_groups(path, "key", [1.5]) == [0]

    numbers = np.array([-5, 7])
    pytest.raises(TypeError, bloom.insert, numbers).match(r"astype\('<i4'\).view\('V4'\)")
    bloom.insert(numbers.astype("<i4").view("V4"))
    assert bloom.contains(numbers).all()


def test_set_rate_after_merges_that_broke_the_promise():
    total = BloomFilter()
    with pytest.warns(OverfullWarning):
        for keys in np.arange(200_000).reshape(10, -1):
            part = BloomFilter(len(keys), grow=True)
            part.insert(keys)
            total |= part
    total.set_rate(0.1)
    total.insert(np.arange(200_000, 300_000))
    assert total.contains(np.arange(300_000)).all()
    assert total.contains(np.arange(300_000, 400_000)).mean() < 0.1


def test_a_published_filter_answers_only_those_with_the_secret():
    numbers = [b"555-%04d" % n for n in range(10_000)]

    def found(published, secret):
        digests = [hmac.digest(secret, number, "sha256") for number in numbers]
        return np.flatnonzero(BloomFilter.from_bytes(published).contains(digests)).tolist()

    assert BloomFilter.static(numbers[:3], 1e-9).contains(numbers).sum() == 3
    bloom = BloomFilter.static([hmac.digest(b"secret", n, "sha256") for n in numbers[:3]], 1e-9)
    assert found(bytes(bloom), b"secret") == [0, 1, 2]
    assert found(bytes(bloom), b"guess") == [] and not bloom.contains(numbers).any()
