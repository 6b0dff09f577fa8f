"""What needs nothing but Python. `./dev python installs` runs this on several versions of it."""

import array
import copy
import ctypes
import datetime
import importlib.metadata
import pickle
import random
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

import bloomkit
from bloomkit import Bitmap, BloomError, BloomFilter, OverfullWarning

WORDS = ["a", "", "café", "布🌸", "nul\0inside", "x" * 300]


def exact(keys=()):
    bloom = BloomFilter(20_000, 1e-12)
    bloom.update(keys)
    return bloom


def test_it_works_like_a_set():
    seen = BloomFilter()
    assert (seen.add("apple"), seen.add("apple"), seen.add(b"apple")) == (True, False, False)
    assert "apple" in seen and "pear" not in seen and None not in seen
    seen.update(range(100_000), {"pear"}, (word for word in WORDS), {"plum": 1})
    assert all(key in seen for key in [*range(100_000), "pear", "plum", *WORDS])
    assert sum(seen.contains(range(100_000, 200_000))) < 1100
    seen.clear()
    assert "apple" not in seen


def test_an_integer_is_its_eight_bytes():
    rng = random.Random(1)
    edges = [sign * 2**bits + step for bits in range(65) for sign in (1, -1) for step in (-1, 0, 1)]
    numbers = [n for n in edges if -(2**63) <= n < 2**64]
    numbers += [rng.randrange(-(2**63), 2**64) >> rng.randrange(64) for _ in range(5000)]
    expected = bytes(exact((n % 2**64).to_bytes(8, "little") for n in numbers))
    assert bytes(exact(numbers)) == expected
    singly = exact()
    for number in numbers:
        singly.add(number)
    assert bytes(singly) == expected


@pytest.mark.parametrize("number", [2**64, 2**64 + 5, -(2**63) - 1, -(2**64), 2**90, 10**400])
def test_an_integer_past_64_bits_is_refused(number):
    bloom = exact([5])
    for call, argument in [(bloom.add, number), (bloom.__contains__, number)]:
        pytest.raises(OverflowError, call, argument)
    for call in bloom.insert, bloom.contains, bloom.insert_new, bloom.update:
        pytest.raises(OverflowError, call, [5, number])


def test_subclasses_and_buffers_are_the_same_keys():
    class Text(str):
        pass

    class Index:
        def __index__(self):
            return 7

    keys = [Text("é"), Index(), bytearray(b"ab"), memoryview(b"cde")[::2]]
    assert bytes(exact(keys)) == bytes(exact(["é".encode(), 7, "ab", "ce"]))
    assert all(key in exact(keys) for key in keys)


@pytest.mark.parametrize("key", [1j, [1], datetime.timedelta(1), memoryview(array.array("i", [1]))])
def test_other_objects_are_refused(key):
    for call, argument in [(exact().add, key), (exact().__contains__, key), (exact, [key])]:
        pytest.raises(TypeError, call, argument).match("cannot be keys|cannot be a key")


@pytest.mark.parametrize("key", ["ab", b"ab", bytearray(b"ab"), memoryview(b"ab")])
def test_one_key_is_no_batch(key):
    bloom = exact()
    for call in bloom.insert, bloom.update, bloom.contains, bloom.insert_new:
        pytest.raises(TypeError, call, key).match("not one key")


def test_a_text_filter_spells_integers_and_other_values():
    numbers = [0, 1, -1, 2**30, -(2**30), 2**63, -(2**63), 2**64 - 1, 2**64, -(2**63) - 1]
    bloom = BloomFilter(100, 1e-12, key_type="text")
    bloom.update(numbers, [0.1, datetime.date(2024, 2, 29), (1, "a")])
    texts = [*map(str, numbers), "0.1", "2024-02-29", b"1\xffa"]
    assert list(bloom.insert_new(texts)) == [False] * len(texts)


def test_buffers_of_every_integer_type():
    for code in "bBhHiIlLqQ":
        bits = 8 * array.array(code).itemsize
        numbers = [-(2 ** (bits - 1)), -1, 3] if code.islower() else [2**bits - 1, 0, 3]
        assert bytes(exact(array.array(code, numbers))) == bytes(exact(numbers))
    assert bytes(exact((ctypes.c_int32 * 2)(-1, 2))) == bytes(exact([-1, 2]))
    assert bytes(exact(array.array("d", [1, 1.5]))) == bytes(exact([1, "1.5"]))
    pytest.raises(TypeError, exact, (ctypes.c_int32.__ctype_be__ * 2)(1, 2))


def test_a_mixed_list_is_answered_row_by_row():
    rng = random.Random(2)
    pool = [None, float("nan"), *WORDS, *range(3000), *map(str, range(3000))]
    keys = rng.choices(pool, k=10_000) + [None] * 5000 + list(range(9000))
    seen = set()
    expected = [key in pool[:2] or (key not in seen and not seen.add(key)) for key in keys]
    bloom = exact()
    assert bloom.insert_new(keys).tolist() == expected
    assert bloom.contains(keys).tolist() == [key not in pool[:2] for key in keys]
    assert bloom.contains([]).tolist() == []


def test_batches_leave_reference_counts_alone():
    key, bloom = "".join(["k", "ey"]), exact()
    before = sys.getrefcount(key)
    bloom.insert_new([key, 1, key] * 3000)
    pytest.raises(TypeError, bloom.update, [key, (key, 1), key, 1j])
    assert sys.getrefcount(key) == before


@pytest.mark.parametrize("bad, error", [(1j, TypeError), ("\ud800", UnicodeEncodeError)])
def test_after_a_bad_key_only_update_has_inserted(bad, error):
    keys, bloom = [*range(10_000), bad], exact()
    for call in bloom.insert, bloom.insert_new:
        pytest.raises(error, call, keys)
        pytest.raises(error, call, iter(keys))
    assert bytes(bloom) == bytes(exact())
    for source in keys, iter(keys):
        bloom = exact()
        pytest.raises(error, bloom.update, source)
        assert bytes(bloom) == bytes(exact(keys[:-1]))


def test_a_generator_may_reuse_its_buffer_and_use_the_filter():
    def keys(bloom):
        key = bytearray(1)
        for key[0] in range(200):
            assert "other" not in bloom
            yield key

    for method in "update", "insert":
        bloom = exact()
        getattr(bloom, method)(keys(bloom))
        assert bytes(bloom) == bytes(exact(bytes([n]) for n in range(200)))
    pairs = exact((key, 1) for key in keys(bloom))
    assert bytes(pairs) == bytes(exact((bytes([n]), 1) for n in range(200)))


def test_a_list_that_shrinks_is_an_error():
    class Empties:
        def __index__(self):
            keys.clear()
            return 1

    keys = [*map(str, range(100)), Empties(), *map(str, range(100))]
    pytest.raises(RuntimeError, exact().contains, keys)


def test_operators_and_copies():
    left, right = exact(range(100)), exact(range(50, 150))
    assert bytes(left | right) == bytes(exact(range(150)))
    assert (left & right).contains(range(150)).tolist() == [50 <= n < 100 for n in range(150)]
    assert left.estimate_union(right) == pytest.approx(150, rel=0.05)
    assert left.estimate_intersection(right) == pytest.approx(50, rel=0.1)
    for twin in left.copy(), copy.copy(left), copy.deepcopy(left), pickle.loads(pickle.dumps(left)):
        assert bytes(twin) == bytes(left)
        same = twin
        twin |= right
        assert twin is same and 149 in twin and 149 not in left
        twin &= left
        assert 149 not in twin
    assert left.merge(left) is left and bytes(left) == bytes(exact(range(100)))
    left.update(right)
    assert 149 in left


def test_files(tmp_path):
    bloom, path = exact(WORDS), tmp_path / "café.bloom"
    bloom.label = "words"
    bloom.save(path)
    assert path.read_bytes() == bytes(bloom)
    mapped = BloomFilter.map(path)
    for twin in BloomFilter.load(str(path)), BloomFilter.from_bytes(bytes(bloom)), mapped:
        assert bytes(twin) == bytes(bloom) and twin.label == "words"
    pytest.raises(BloomError, mapped.add, "new").match("read-only")
    assert mapped.copy().add("new")

    damaged = bytearray(bytes(bloom))
    damaged[len(damaged) // 2] ^= 1
    (path := tmp_path / "damaged.bloom").write_bytes(damaged)
    pytest.raises(BloomError, BloomFilter.map, path).match("damaged.bloom: .*damaged")
    assert BloomFilter.map(path, verify=False).label == "words"


def test_files_of_every_released_kind_open():
    golden = Path(__file__).parents[1] / "files/golden"
    for kind in "blocked", "growing", "counting", "parquet":
        assert BloomFilter.load(golden / f"{kind}.bloom").stats().kind == kind
    assert len(Bitmap.load(golden / "bitmap.bloom")) > 0


def test_overfull_warns_once_all_is_stored():
    for method in "update", "insert", "insert_new":
        bloom = BloomFilter(1000, 1e-9)
        with warnings.catch_warnings(), pytest.raises(OverfullWarning):
            warnings.simplefilter("error")
            getattr(bloom, method)(iter(range(10_000)))
        assert all(bloom.contains(range(10_000)))
    with pytest.warns(OverfullWarning) as caught:
        bloom.add(-1)
        bloom.insert([-2])
        bloom |= bloom.copy()
    assert [warning.filename for warning in caught] == [__file__] * 3


def test_repr_and_stats():
    bloom = BloomFilter(2e4, 0.001, seed=7)
    assert repr(bloom) == (
        "<BloomFilter: blocked, about 0 keys of 20,000, rate 0 (promised 0.001), "
        f"{bloom.byte_size:,} bytes>"
    )
    bloom.update(range(10_000))
    stats = bloom.stats()
    assert (stats.kind, stats.capacity, stats.promised_rate) == ("blocked", 20_000, 0.001)
    assert (stats.seed, stats.overfull, stats.read_only, stats.shared) == (7, False, False, False)
    assert stats.estimated_keys == pytest.approx(10_000, rel=0.03)
    assert 0 < stats.present_rate < 0.001 < stats.fill < 0.5
    assert stats.byte_size == bloomkit.plan(2e4, 0.001).byte_size
    assert "empty handle" in repr(BloomFilter.__new__(BloomFilter))


def test_a_subclass_keeps_its_type_and_attributes(tmp_path):
    bloom, shared = Named("urls"), Named.shared(tmp_path / "live", 100)
    shared.name, shared.source = bloom.name, bloom.source
    for original in bloom, shared:
        original.add(1)
        pickled, deep = pickle.loads(pickle.dumps(original)), copy.deepcopy(original)
        for twin in pickled, deep, copy.copy(original), original | original:
            assert type(twin) is Named and 1 in twin and not hasattr(twin, "unset")
            assert (twin.name, twin.source) == ("urls", ["log"])
        assert deep.source is not original.source


class Named(BloomFilter):
    __slots__ = "source", "unset"

    def __init__(self, name):
        super().__init__(100)
        self.name, self.source = name, ["log"]


def test_bad_arguments():
    for error, call, *arguments in [
        (BloomError, BloomFilter, 10, 2.0),
        (BloomError, BloomFilter, 10, 0),
        (BloomError, BloomFilter, 10, float("nan")),
        (BloomError, BloomFilter, 0),
        (BloomError, BloomFilter, 1e15),
        (ValueError, BloomFilter, 2**64 + 1),
        (ValueError, BloomFilter, -1),
        (ValueError, BloomFilter, 0.01),
        (TypeError, BloomFilter, ["a", "b"]),
        (ValueError, lambda: BloomFilter(10, threads=0)),
        (ValueError, lambda: BloomFilter(10, max_bytes=0)),
        (ValueError, lambda: bloomkit.plan(10, kind="other")),
        (BloomError, BloomFilter.from_bytes, bytes(exact())[:-1]),
        (BloomError, BloomFilter.from_bytes, bytes(Bitmap(10))),
        (BloomError, exact().merge, BloomFilter(10)),
        (TypeError, exact().merge, Bitmap(10)),
        (TypeError, lambda: exact() | {1}),
        (TypeError, exact().add, None),
        (TypeError, exact().update, 5),
        (BloomError, exact().discard, 1),
        (BloomError, setattr, exact(), "label", "é"),
        (FileNotFoundError, BloomFilter.load, "absent.bloom"),
        (FileNotFoundError, exact().save, "absent/a.bloom"),
        (ValueError, BloomFilter.load, "a\0b"),
    ]:
        pytest.raises(error, call, *arguments)


def test_numpy_is_optional():
    program = """
import sys
sys.modules.update(numpy=None, pyarrow=None, pandas=None)
from bloomkit import Bitmap, BloomFilter
bloom, bits = BloomFilter(100), Bitmap(10, [3, 5])
print(list(bloom.insert_new([1, None, 1])), list(bloom.contains([])), list(bits.to_array()))
print(list(bits.rank_many([4, 9])), list(bits.rank_many([])), list(Bitmap(3).to_array()))
"""
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert printed == "[True, True, False] [] [3, 5]\n[1, 2] [] []\n"


def test_the_wheel_is_whole():
    files = {file.name for file in importlib.metadata.files("bloomkit")}
    assert {"py.typed", "_native.pyi", "LICENSE", "NOTICE"} <= files
    assert "Unicode" in importlib.metadata.metadata("bloomkit")["License-Expression"]
    assert importlib.metadata.version("bloomkit") == bloomkit.__version__
    if sys.platform == "linux":
        needed = subprocess.check_output(["ldd", bloomkit._native.__file__], text=True)
        assert "libc.so" in needed and "libbloomkit" not in needed and "libstdc++" not in needed
