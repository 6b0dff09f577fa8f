import bisect
import operator
import pickle
import random

import numpy as np
import pyarrow as pa
import pyroaring
import pytest

from bloomkit import Bitmap, BloomError


def some_values(seed, capacity):
    rng = random.Random(seed)
    return set(rng.sample(range(capacity), rng.choice([0, 1, capacity // 50, capacity // 2])))


def test_single_values():
    bits = Bitmap(100, [3])
    assert [bits.add(5), bits.add(5), bits.discard(3), bits.discard(3)] == [
        True,
        False,
        True,
        False,
    ]
    assert [value in bits for value in (5, 3, -1, 100, None)] == [True] + [False] * 4
    assert not bits.discard(-1) and repr(bits) == "<Bitmap: {5}, capacity 100>"
    for error, call, argument in [
        (IndexError, bits.add, 100),
        (IndexError, bits.add, -1),
        (KeyError, bits.remove, 6),
        (TypeError, bits.add, "5"),
        (TypeError, bits.__contains__, "5"),
        (TypeError, bits.contains, pa.array(["5"])),
        (TypeError, hash, bits),
        (BloomError, Bitmap, 2**40 + 1),
    ]:
        pytest.raises(error, call, argument)
    bits.clear()
    assert not bits and len(bits) == 0


def test_batches():
    bits = Bitmap(10_000)
    assert bits.insert_new(pa.array([4, None, 4, 9], pa.int8())).tolist() == [1, 1, 0, 1]
    assert bits.contains([9, -1, 8, 10**6]).tolist() == [True, False, False, False]
    too_many = np.arange(10_001)
    for values in too_many, too_many.astype("i4"), too_many.tolist(), [1, "a"]:
        pytest.raises((IndexError, TypeError), bits.insert, values)
    pytest.raises(IndexError, bits.update, Bitmap(20_000, [10_000]))
    bits.update(Bitmap(20_000, [1]))
    assert list(bits) == [1, 4, 9] and bits.capacity == 10_000


@pytest.mark.parametrize("seed", range(12))
def test_against_a_set(seed):
    a, b = some_values(seed, 20_000), some_values(seed + 100, 20_000 + (seed % 3 - 1) * 777)
    left, right = Bitmap(20_000, a), Bitmap(20_000 + (seed % 3 - 1) * 777, b)
    assert list(left) == left.to_array().tolist() == sorted(a) and len(left) == len(a)
    for name in "or", "and", "xor", "sub":
        expected = getattr(operator, f"__{name}__")(a, b)
        assert set(getattr(operator, f"__{name}__")(left, right)) == expected
        twin = left.copy()
        assert getattr(operator, f"i{name}")(twin, right) is twin and set(twin) == expected
    for compare in operator.eq, operator.ne, operator.le, operator.lt, operator.ge, operator.gt:
        assert compare(left, right) == compare(a, b)
        assert compare(left, left | right) == compare(a, a | b)
    assert set(~left) == set(range(20_000)) - a
    assert (left.intersection_count(right), left.isdisjoint(right)) == (len(a & b), not a & b)
    assert (left.next_set(), left.previous_set()) == (min(a, default=None), max(a, default=None))
    assert (left.next_clear(), left.previous_clear()) == (min(~left), max(~left))

    ordered, probes = sorted(a), list(range(0, 20_100, 37))
    ranks = [bisect.bisect_left(ordered, probe) for probe in probes]
    assert [left.rank(probe) for probe in probes] == left.rank_many(probes).tolist() == ranks
    assert left.select_many(np.arange(len(a), dtype="i4")).tolist() == ordered
    assert [left.select(rank) for rank in range(len(a))] == ordered


def test_ranks_follow_every_change():
    bits = Bitmap(1000, [500])
    for change in [
        lambda: bits.add(1),
        lambda: bits.update(np.array([2, 3])),
        lambda: bits.insert_new([4]),
        lambda: bits.discard(1),
        lambda: bits.add_range(10, 20),
        lambda: bits.discard_range(15, 30),
        lambda: bits.__ixor__(Bitmap(2000, [7, 1999])),
        lambda: bits.resize(12),
        lambda: bits.clear(),
    ]:
        before = bits.rank(5000)
        change()
        assert before != bits.rank(5000) == len(bits) == bits.count_range(0, bits.capacity)


def test_a_range_of_numpy_integers_does_not_wrap_around():
    bits = Bitmap(2**32, [5, 20, 1000])
    for backwards in (np.uint32(10), np.uint32(0)), (np.uint8(10), 0), (2**50, 0):
        bits.discard_range(*backwards)
        bits.add_range(*backwards)
        assert bits.count_range(*backwards) == 0 and len(bits) == 3
    assert bits.count_range(np.int8(6), 2000) == 2


def test_a_pickle_is_in_proportion_to_the_values(tmp_path):
    for capacity, values in (2**32, [7]), (2**34, [0, 2**34 - 1]), (100, []), (0, []), (9, [1, 2]):
        bits = Bitmap(capacity, values)
        bits.label = "ids"
        twin = pickle.loads(pickled := pickle.dumps(bits))
        assert len(pickled) < 400
        assert (list(twin), twin.capacity, twin.label) == (values, capacity, "ids")
    Bitmap.shared(tmp_path / "live", 100).add(3)
    assert list(pickle.loads(pickle.dumps(Bitmap.map(tmp_path / "live")))) == [3]


def test_bad_ranks():
    bits = Bitmap(10, [3])
    pytest.raises(IndexError, bits.select, 1)
    pytest.raises(IndexError, bits.select_many, [0, 1])
    pytest.raises(OverflowError, bits.rank, -1)
    pytest.raises(IndexError, bits.rank_many, [-1])
    pytest.raises(TypeError, bits.rank_many, [1, None])


def test_files(tmp_path):
    bits = Bitmap(1e5, range(0, 100_000, 7))
    bits.save(tmp_path / "bits")
    mapped = Bitmap.map(tmp_path / "bits")
    assert Bitmap.load(tmp_path / "bits") == mapped == pickle.loads(pickle.dumps(bits)) == bits
    assert mapped.select(3) == 21 and repr(mapped).endswith(
        "49, and 14,278 more}, capacity 100,000>"
    )
    pytest.raises(BloomError, mapped.add, 1)


@pytest.mark.parametrize("seed", range(6))
def test_roaring_against_croaring(seed):
    values = sorted(some_values(seed, 200_000) | set(range(300_000, 300_000 + 30_000 * seed)))
    for bits, theirs in (32, pyroaring.BitMap(values)), (64, pyroaring.BitMap64([*values, 2**32])):
        ours = Bitmap.from_roaring(theirs.serialize(), bits=bits, max_capacity=2**33)
        assert ours.to_array().tolist() == list(theirs)
        assert type(theirs).deserialize(ours.to_roaring(bits=bits)) == theirs


def test_bad_roaring():
    data = Bitmap(100, [99]).to_roaring()
    pytest.raises(BloomError, Bitmap.from_roaring, data[:-1])
    pytest.raises(BloomError, Bitmap.from_roaring, data, max_capacity=99).match("max_capacity")
    wide = Bitmap(2**32 + 1, [2**32]).to_roaring(bits=64)
    pytest.raises(BloomError, Bitmap.from_roaring, wide, bits=64).match("max_capacity")
    pytest.raises(ValueError, Bitmap.from_roaring, data, bits=16)
    pytest.raises(BloomError, Bitmap(2**32 + 1, [2**32]).to_roaring)
