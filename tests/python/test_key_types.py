import contextlib
import operator
import pickle
import random
from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from bloomkit import BloomError, BloomFilter, in_each

# For each type: spellings of one key, and the bytes that an untyped filter would be given for it.
SPELLINGS = [
    ("text", [12, "12", b"12", 12.0, np.int8(12)], b"12"),
    ("text", [-12, "-12", np.int64(-12)], b"-12"),
    ("text", [2**64 - 1, np.uint64(2**64 - 1)], b"18446744073709551615"),
    ("text", [10**30], b"1" + b"0" * 30),
    ("casefold", ["Straße", "STRASSE", b"Strasse"], b"strasse"),
    ("casefold", [-7, "-7"], b"-7"),
    ("hex", ["AB12cd", "0xab12cd", b"\xab\x12\xcd"], b"\xab\x12\xcd"),
    ("u64", [258, "258", " 258", 258.0], (258).to_bytes(8, "little")),
    ("u64", [-1, "-1", 2**64 - 1], b"\xff" * 8),
    ("ipv4", ["0.0.1.2", 258], (258).to_bytes(8, "little")),
]


@pytest.mark.parametrize("key_type, spellings, stored", SPELLINGS)
def test_each_spelling_is_the_same_key(key_type, spellings, stored):
    reference = BloomFilter.counting(100, 1e-9)
    reference.add(stored)
    reference.label = f"keys={key_type}"
    assert reference.key_type == key_type
    for key in spellings:
        assert key in reference and reference.count(key) == 1
        batches = [[key], [key, None], pd.Series([key], dtype=object)]
        if key != 10**30:
            array = pa.array([key, None], pa.uint64() if key == 2**64 - 1 else None)
            batches += [array, array[:1], pl.from_arrow(array), array.dictionary_encode()]
        for batch in batches:
            bloom = BloomFilter.counting(100, 1e-9, key_type=key_type)
            bloom.insert(batch)
            assert bytes(bloom) == bytes(reference) and reference.contains(batch)[0]
            assert bloom.remove_many(batch)[0] and bloom.insert_new(batch)[0]
            assert bloom.discard(key) and bloom.add(key) and bytes(bloom) == bytes(reference)


@pytest.mark.parametrize("key_type", ["text", "casefold"])
def test_signed_and_unsigned_integers_keep_their_digits_in_one_batch(key_type):
    def saved(batch):
        bloom = BloomFilter(1000, 1e-9, key_type=key_type)
        bloom.insert(batch)
        return bytes(bloom)

    rng, edges = random.Random(1), [0, 5, -5, 2**63 - 1, 2**63, -(2**63), 2**64 - 5, 2**64]
    for _ in range(200):
        numbers = rng.choices(edges, k=4)
        expected = saved(list(map(str, numbers)))
        assert saved(numbers) == saved(pa.array(map(Decimal, numbers))) == expected
    signed = np.arange(-50, 50)
    for batch in signed, signed[::-1], signed.astype("i1"), signed / 1, pa.array([*signed, None]):
        assert saved(batch) == saved(list(map(str, signed)))


def test_every_way_to_make_a_filter_takes_a_type(tmp_path):
    typed = {"key_type": "casefold"}
    filters = [
        BloomFilter(**typed),
        BloomFilter(100, **typed),
        BloomFilter.counting(100, **typed),
        BloomFilter.cuckoo(100, **typed),
        BloomFilter.window(100, **typed),
        BloomFilter.parquet(100, **typed),
        BloomFilter.shared(tmp_path / "live", 100, **typed),
    ]
    for bloom in filters:
        bloom.add("Ann")
    for bloom in [*filters, BloomFilter.static(["Ann"], **typed)]:
        bloom.save(path := tmp_path / "saved")
        opened = BloomFilter.load(path), BloomFilter.map(path), pickle.loads(pickle.dumps(bloom))
        for twin in bloom, bloom.copy(), *opened:
            assert twin.key_type == "casefold" and "ANN" in twin and "casefold keys" in repr(twin)
    assert BloomFilter().key_type is None
    pytest.raises(ValueError, BloomFilter, key_type="words").match("casefold")
    pytest.raises(BloomError, BloomFilter.shared, tmp_path / "live", key_type="hex")


def test_a_label_keeps_the_type():
    bloom = BloomFilter.static(["1.2.3.4"], key_type="ipv4")
    bloom.label = "blocked"
    assert bloom.label == "keys=ipv4 blocked" and "1.2.3.4" in bloom


def filled(keys, key_type=None):
    bloom = BloomFilter(100, 1e-9, key_type=key_type)
    bloom.update(keys)
    return bloom


def updated(bloom, other):
    bloom.update(other)
    return bloom


@pytest.mark.parametrize("combine", [operator.or_, operator.ior, operator.iand, updated])
@pytest.mark.parametrize(
    "key_type, typed_keys, untyped_keys, takes_a_label",
    [
        ("text", [7, "both"], ["Bob", b"\xff", "both"], True),
        ("u64", ["7", "9"], [-5, 9], True),
        ("ipv4", ["1.2.3.4", "0.0.0.9"], [258, 9], True),
        ("text", ["Alice", 9], [-5, 9], False),
        ("casefold", ["Alice", "both"], ["Bob", "Both"], False),
        ("hex", ["AB12", "cd"], ["EF", "CD"], False),
    ],
)
def test_a_typed_and_an_untyped_filter_combine_as_the_refusal_advises(
    combine, key_type, typed_keys, untyped_keys, takes_a_label
):
    typed, untyped = filled(typed_keys, key_type), filled(untyped_keys)
    before = bytes(typed), bytes(untyped)
    for pair in (typed, untyped), (untyped, typed):
        refusal = pytest.raises(BloomError, combine, *pair)
        refusal.match("build the other with it")
    assert (bytes(typed), bytes(untyped)) == before

    mended = [filled(untyped_keys, key_type)]
    if takes_a_label:
        refusal.match(f"'keys={key_type}'")
        untyped.label = f"keys={key_type}"
        mended.append(untyped)
    kept = (
        [typed_keys[-1], untyped_keys[-1]]
        if combine is operator.iand
        else typed_keys + untyped_keys
    )
    for other in mended:
        assert combine(other, typed).contains(kept).all()


def test_an_empty_untyped_filter_takes_the_others_type(tmp_path):
    typed = filled(["Alice", -5], "casefold")
    for merged in filled([]) | typed, typed | filled([]):
        assert merged.key_type == "casefold" and merged.contains(["ALICE", "-5", -5]).all()
    live = BloomFilter.shared(tmp_path / "live", 100, 1e-9)
    pytest.raises(BloomError, live.merge, typed).match("only one has a key_type")
    pytest.raises(BloomError, typed.merge, filled([], "hex")).match("key type")


@pytest.mark.parametrize("bad", ["1.2.3", "", "1.2.3.4\0", "é"])
def test_text_that_does_not_parse(bad):
    bloom = BloomFilter.counting(10_000, key_type="ipv4")
    before, texts = bytes(bloom), ["1.2.3.4"] * 5000 + [bad]
    message = f"{bad!r} is not a key of type 'ipv4'"
    assert str(pytest.raises(ValueError, bloom.add, bad).value) == message
    for batch in texts, pa.array(texts), pl.Series(texts):
        for call in bloom.insert, bloom.insert_new:
            assert str(pytest.raises(ValueError, call, batch).value) == message
    assert bytes(bloom) == before
    bloom.add("1.2.3.4")
    assert bad not in bloom and bloom.count(bad) == 0 and not bloom.discard(bad)
    for batch in texts[-2:], pa.array(texts[-2:]):
        assert bloom.contains(batch).tolist() == [True, False]
    assert bloom.remove_many(texts[-2:]).tolist() == [True, False]


def test_a_type_that_parses_takes_no_other_values():
    bloom = BloomFilter(key_type="u64")
    for batch in [1.5], np.array([1, 1.5]), [date.min], [(1, 2)], pa.table({"a": [1], "b": [2]}):
        for call in bloom.insert, bloom.contains:
            pytest.raises(TypeError, call, batch).match("takes no fractions")
    assert 1 not in bloom


def test_one_key_in_each_of_many_filters():
    keys = [7, -7, "7", "A7", "a7", "a\0", "", b"7", "1.2.3.4", 1.5, (1, "a"), None, 10**30]
    filters = []
    for n, key_type in enumerate([None, "text", "casefold", "hex", "u64", "ipv4"] * 3):
        make = [BloomFilter, BloomFilter.cuckoo, BloomFilter.counting][n // 6]
        filters.append(make(10 + 1000 * n, 1e-12, seed=n % 2, key_type=key_type))
        for key in keys[n // 6 :: 2]:
            with contextlib.suppress(TypeError, ValueError, OverflowError):
                filters[-1].add(key)
    filters += [BloomFilter.parquet(10), BloomFilter.static([7]), BloomFilter.window(5)]
    filters[-3].add((7).to_bytes(4, "little"))

    for key in keys:
        takers, expected = [], []
        for bloom in filters:
            try:
                expected.append(key in bloom)
                takers.append(bloom)
            except (TypeError, OverflowError) as error:
                pytest.raises(type(error), in_each, key, [bloom])
        assert in_each(key, iter(takers)).tolist() == expected
        assert any(expected) == (key is not None)
    assert in_each(1, []).tolist() == []
    pytest.raises(TypeError, in_each, 1, [filters[0], {1}])
