import multiprocessing
import pickle
import time
from concurrent.futures import ProcessPoolExecutor
from decimal import Decimal

import numpy as np
import pytest

import bloomkit
from bloomkit import Bitmap, BloomError, BloomFilter, OverfullWarning

KEYS, OTHERS = np.arange(20_000), np.arange(20_000, 220_000)


def filled(bloom):
    bloom.update(KEYS)
    return bloom


MAKERS = {
    "blocked": lambda: filled(BloomFilter(2e4, 0.001)),
    "growing": lambda: filled(BloomFilter(rate=0.001)),
    "counting": lambda: filled(BloomFilter.counting(2e4, 0.001)),
    "cuckoo": lambda: filled(BloomFilter.cuckoo(2e4, 0.001)),
    "window": lambda: filled(BloomFilter.window(60, 0.001)),
    "static": lambda: BloomFilter.static(KEYS, 0.001),
}


@pytest.mark.parametrize("kind", MAKERS)
def test_each_kind_keeps_its_keys_and_its_rate(kind):
    bloom = pickle.loads(pickle.dumps(MAKERS[kind]())).copy()
    assert bloom.stats().kind == kind and f": {kind}, about " in repr(bloom)
    assert bloom.contains(KEYS).all() and 7 in bloom
    assert bloom.contains(OTHERS).mean() < 0.0013
    assert bloomkit.plan(2e4, 0.001, kind=kind).rate <= 0.001


@pytest.mark.parametrize("make", [BloomFilter.counting, BloomFilter.cuckoo])
def test_removing(make):
    bloom = make(1000, 1e-6)
    bloom.update(["a", "a", 1, 2, 3])
    assert (bloom.count("a"), bloom.count(1), bloom.count(9)) == (2, 1, 0)
    assert [bloom.discard("a") for _ in range(3)] == [True, True, False]
    bloom.remove(1)
    pytest.raises(KeyError, bloom.remove, 1)
    pytest.raises(TypeError, bloom.remove_many, [2, 1j])
    assert bloom.remove_many([2, None, 2, "b"]).tolist() == [True, False, False, False]
    assert bloom.contains([1, 2, 3]).tolist() == [False, False, True]


def test_a_window_forgets():
    bloom = BloomFilter.window(100)
    bloom.advance(0)
    bloom.add("old")
    bloom.advance(100)
    assert "old" in bloom and bloom.add("new")
    bloom.advance(126)
    assert "old" not in bloom and "new" in bloom
    assert (bloom.stats().window, bloom.stats().time) == (100, 126)
    pytest.raises(BloomError, bloom.advance, 125)
    pytest.raises(ValueError, bloom.advance, float("nan"))
    pytest.raises(BloomError, BloomFilter.window, 0)


@pytest.mark.parametrize("number", [float, np.float32, Decimal])
def test_a_clock_with_fractions_keeps_a_key_for_the_whole_window(number):
    bloom = BloomFilter.window(4)
    for start in range(0, 100, 9):
        bloom.advance(number(start + 0.75))
        assert bloom.add(start)
        bloom.advance(number(start + 4.75))
        assert start in bloom and bloom.stats().time == start + 4
    bloom.advance(time.time())
    assert 99 not in bloom
    bloom.advance(np.int64(2**62 + 1))
    assert bloom.stats().time == 2**62 + 1


def test_keys_before_a_windows_first_advance_count_as_inserted_at_it():
    bloom = BloomFilter.window(100)
    bloom.add("early")
    bloom.advance(1_700_000_000)
    assert "early" in bloom


def test_a_static_filter_is_read_only():
    bloom = BloomFilter.static(str(n) for n in range(5000))
    assert "4999" in bloom and "read-only" in repr(bloom)
    pytest.raises(BloomError, bloom.add, "more").match("read-only")


def test_preferring_speed():
    usual, fast = (bloomkit.plan(1e6, 1e-4, prefer_speed=flag) for flag in (False, True))
    assert usual.byte_size < fast.byte_size <= 1.25 * usual.byte_size
    assert BloomFilter(1e6, 1e-4, prefer_speed=True).byte_size == fast.byte_size
    with pytest.raises(ValueError, match="growing"):
        BloomFilter(prefer_speed=True)


def test_sizing():
    assert bloomkit.plan(max_bytes=2**20).keys == BloomFilter(max_bytes=2**20).stats().capacity
    bloom = filled(BloomFilter(1e6, threads=2))
    before = bloom.byte_size
    bloom.shrink(0.01)
    assert bloom.byte_size < before / 20 and bloom.contains(KEYS).all()


def test_growing_filters_merge_at_any_size():
    merged = filled(BloomFilter(100, grow=True))
    merged.set_rate(0.05)
    small = BloomFilter()
    small.add("word")
    merged |= small
    assert merged.contains(KEYS).all() and "word" in merged
    assert merged.stats().promised_rate == 0.05


def test_a_parquet_filter_finds_integers_of_either_width(tmp_path):
    numbers = np.array([-5, 0, 7, 2**31 - 1], np.int32)
    for stored in numbers.astype("<i4").view("V4"), numbers.astype("<i8").view("V8"):
        made = BloomFilter.parquet(100, 1e-4)
        made.insert(stored)
        made.save(tmp_path / "column.bloom")
        for bloom in (
            BloomFilter.from_parquet(made.to_parquet()),
            BloomFilter.load(tmp_path / "column.bloom"),
        ):
            assert bloom.contains(numbers).all() and -5 in bloom
            assert not bloom.contains([1, 2**32 + 7]).any()
    pytest.raises(TypeError, made.insert, numbers).match("4 or 8 bytes")
    pytest.raises(TypeError, made.add, 1).match("4 or 8 bytes")
    pytest.raises(TypeError, made.insert, ["first", 1]).match("4 or 8 bytes")
    assert "first" not in made
    pytest.raises(BloomError, BloomFilter(10).to_parquet)


def fill_a_quarter(shared, quarter):
    shared.update(KEYS[quarter:10_000:4])
    for key in KEYS[10_000 + quarter :: 4]:
        shared.add(key)


@pytest.mark.parametrize("kind", [BloomFilter, Bitmap])
def test_workers_share_a_live_file(kind, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pytest.raises(FileNotFoundError, kind.shared, "live")
    shared = kind.shared("live", 2e4)
    private = shared.copy()
    monkeypatch.chdir("/")
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        list(pool.map(fill_a_quarter, [shared] * 4, range(4)))
    shared.sync()
    assert shared.contains(KEYS).all() and kind.shared(tmp_path / "live").contains(KEYS).all()
    assert not pickle.loads(pickle.dumps(private)).contains(KEYS).any()
    pytest.raises(BloomError, private.save, tmp_path / "live").match("onto a live file")
    if kind is Bitmap:
        pytest.raises(BloomError, shared.rank, 5).match("copy")
        assert Bitmap.from_roaring(shared.to_roaring()) == shared


def test_a_merge_past_the_capacity_warns():
    other = BloomFilter(2e4)
    other.update(OTHERS[:20_000])
    with pytest.warns(OverfullWarning):
        merged = filled(BloomFilter(2e4)) | other
    assert merged.stats().overfull and "overfull" in repr(merged)
