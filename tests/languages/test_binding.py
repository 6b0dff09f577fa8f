"""The Python example's binding: every form of batch gives the bits that the plain keys give."""

import ctypes
import pickle
import tempfile
import tracemalloc
import unittest
import warnings
from pathlib import Path

import numpy as np
import pyarrow as pa

from bloomkit import BloomError, BloomFilter, OverfullWarning, library

WORDS = ["a", "", "café", "nul\0inside", "x" * 300, "last"]
NUMBERS = [0, 1, -1, 100, -128, 7]


def empty():
    return BloomFilter(100, 1e-9)


def from_single_c_calls(keys):
    bloom = empty()
    for key in keys:
        if key is not None:
            data = key.encode() if isinstance(key, str) else (key % 2**64).to_bytes(8, "little")
            size = ctypes.c_size_t(len(data))
            assert library().BloomFilterInsertBytes(ctypes.byref(bloom.handle), data, size) == 0
    return bloom


def hide_second(array):
    """Makes a value null, and leaves it in its slot."""
    validity = pa.py_buffer(bytes([0b11111101]))
    return pa.Array.from_buffers(array.type, len(array), [validity, *array.buffers()[1:]])


def batches():
    """(a batch, the keys that it stands for)"""
    strings = [pa.string(), pa.large_string(), pa.binary(), pa.large_binary()]
    typed = [(WORDS, t) for t in strings] + [(NUMBERS, t) for t in [pa.int64(), pa.int8()]]
    for keys, arrow_type in typed:
        array = pa.array(keys, arrow_type)
        gapped = [keys[-1], None, *keys[2:], None]
        yield array, keys
        yield array[2:5], keys[2:5]
        yield array[6:], []
        yield pa.array(gapped, arrow_type), gapped
        yield pa.array(gapped, arrow_type)[1:4], gapped[1:4]
        yield hide_second(pa.array(keys[2:5], arrow_type)), [keys[2], None, keys[4]]
        yield pa.nulls(2, arrow_type), [None, None]
        chunks = [array[:2], array[:0], pa.array(gapped, arrow_type), array[3:]]
        yield pa.chunked_array(chunks), keys[:2] + gapped + keys[3:]
    for keys in [WORDS, NUMBERS, ["", ""], [None, ""], []]:
        yield keys, keys
    yield np.array(WORDS), WORDS
    yield np.array(NUMBERS, np.int32), NUMBERS
    yield np.array(NUMBERS)[::2], NUMBERS[::2]
    yield np.array([2**32 - 1], np.uint32), [2**32 - 1]
    yield np.array([2**64 - 1, 2**63], np.uint64), [2**64 - 1, 2**63]
    yield np.ma.array([1, 2], mask=[True, False]), [None, 2]


class Binding(unittest.TestCase):
    def test_inserts_set_the_bits_that_c_does(self):
        for batch, keys in batches():
            with self.subTest(batch=batch):
                bloom = empty()
                bloom.insert(batch)
                self.assertEqual(bytes(bloom), bytes(from_single_c_calls(keys)))

    def test_look_ups_answer_row_by_row(self):
        # "" and 0 are what the slot of a null usually holds.
        held = ["", "nul\0inside", "last", 0, -1, 100, 2**64 - 1]
        bloom = from_single_c_calls(held)
        for batch, keys in batches():
            with self.subTest(batch=batch):
                expected = [key in held for key in keys]
                self.assertEqual(bloom.contains(batch).tolist(), expected)
                out = np.ones(len(keys), bool)
                bloom.contains(batch, out)
                self.assertEqual(out.tolist(), expected)
                self.assertEqual([key is not None and key in bloom for key in keys], expected)

    def test_batches_are_not_copied(self):
        ids = np.arange(100_000, dtype=np.uint64)
        strings = pa.array(ids).cast(pa.string())
        bloom = BloomFilter(1_000_000)
        pool, default_pool = (
            pa.proxy_memory_pool(pa.default_memory_pool()),
            pa.default_memory_pool(),
        )
        for batch in [ids, pa.array(ids)[9:], strings, strings.cast(pa.large_string())[9:]]:
            pa.set_memory_pool(pool)
            tracemalloc.start()
            bloom.insert(batch)
            bloom.contains(batch)
            peak = tracemalloc.get_traced_memory()[1] + pool.max_memory()
            tracemalloc.stop()
            pa.set_memory_pool(default_pool)
            self.assertLess(peak, 2 * len(batch))  # the answers take a byte each

    def test_files_pickles_and_merges_keep_the_keys(self):
        merged = from_single_c_calls(WORDS).merge(from_single_c_calls(NUMBERS))
        expected = bytes(from_single_c_calls(WORDS + NUMBERS))
        self.assertEqual(bytes(pickle.loads(pickle.dumps(merged))), expected)
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "café.bloom")
            merged.save(path)
            self.assertEqual(path.read_bytes(), expected)
            self.assertEqual(bytes(BloomFilter.load(path)), expected)

    def test_overfull_warns_once_all_is_stored(self):
        bloom, keys = empty(), pa.chunked_array([range(1000), range(1000, 1100)])
        with warnings.catch_warnings(), self.assertRaises(OverfullWarning):
            warnings.simplefilter("error")
            bloom.insert(keys)
        self.assertTrue(bloom.contains(keys).all())

    def test_bad_input_raises(self):
        for error, call, *arguments in [
            (BloomError, BloomFilter, 10, 2.0),
            (ValueError, BloomFilter, 2**64 + 1),
            (BloomError, BloomFilter.from_bytes, bytes(empty())[:-1]),
            (BloomError, empty().merge, BloomFilter(10_000)),
            (FileNotFoundError, BloomFilter.load, "absent.bloom"),
            (ValueError, BloomFilter.load, "a\0b"),
            (TypeError, empty().insert, "one key"),
            (TypeError, empty().insert, np.array([1.5])),
            (TypeError, empty().contains, pa.array(["a"]).dictionary_encode()),
            (ValueError, empty().contains, [1, 2], np.ones(1, bool)),
            (ValueError, empty().contains, [1, 2], np.ones(4, bool)[::2]),
            (ValueError, empty().contains, [1, 2], np.ones(2, int)),
            (ValueError, empty().insert, np.zeros((2, 2), np.int64)),
            (NotImplementedError, empty().insert, np.ones(2, np.dtype(np.int64).newbyteorder())),
        ]:
            with self.subTest(call=call, arguments=arguments):
                self.assertRaises(error, call, *arguments)


if __name__ == "__main__":
    unittest.main()
