"""A small ctypes binding of bloomkit's filters, with batches from NumPy and Arrow. Copy it."""

from __future__ import annotations

import ctypes
import functools
import operator
import os
import warnings
from collections.abc import Sequence
from ctypes import c_char_p, c_double, c_int, c_int32, c_size_t, c_uint64, c_void_p
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Key = str | bytes | int
Keys: TypeAlias = NDArray[Any] | pa.Array | pa.ChunkedArray | Sequence[Key | None]

OK, OVERFULL, IO_ERROR = 0, 1, 17
HANDLE = ctypes.POINTER(c_void_p)  # a BloomFilter is a struct of one pointer
BATCH_FORMS = {
    "U64": [c_void_p],
    "Slices": [c_void_p],
    "Bytes": [c_void_p, c_void_p],
    "Bytes32": [c_void_p, c_void_p],
}
# Result type, then the arguments after the handle.
FILTER_CALLS: dict[str, list[Any]] = {
    "InitSized": [c_int32, c_uint64, c_double],
    "Destroy": [None],
    "Merge": [c_int32, HANDLE],
    "Load": [c_int32, c_char_p],
    "Save": [c_int32, c_char_p],
    "LoadBuffer": [c_int32, c_char_p, c_size_t, c_void_p],
    "SaveBuffer": [c_int32, c_void_p, c_size_t],
    "SavedSize": [c_uint64],
    "IsExistBytes": [c_int, c_char_p, c_size_t],
    "IsExistU64": [c_int, c_uint64],
}
for _form, _keys in BATCH_FORMS.items():
    FILTER_CALLS["InsertMany" + _form] = [c_int32, *_keys, c_size_t]
    FILTER_CALLS["IsExistMany" + _form] = [c_int32, *_keys, c_size_t, c_void_p]

STRING_FORMS = {
    pa.string(): ("Bytes32", np.uint32),
    pa.binary(): ("Bytes32", np.uint32),
    pa.large_string(): ("Bytes", np.uint64),
    pa.large_binary(): ("Bytes", np.uint64),
}


class BloomError(Exception):
    """A call failed, and changed nothing."""


class OverfullWarning(RuntimeWarning):
    """The keys were stored, but the filter has lost its promised rate."""


@functools.cache
def library() -> ctypes.CDLL:
    lib = ctypes.CDLL(os.environ.get("BLOOMKIT_LIBRARY", "libbloomkit.so.1"), use_errno=True)
    lib.BloomStatusMessage.restype = c_char_p
    for name, (result, *arguments) in FILTER_CALLS.items():
        call = getattr(lib, "BloomFilter" + name)
        call.restype, call.argtypes = result, [HANDLE, *arguments]
    return lib


def _check(status: int, path: str | os.PathLike[str] | None = None) -> None:
    if status == OK:
        return
    if status == IO_ERROR and os.name == "posix":
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), path)
    message = library().BloomStatusMessage(status).decode()
    if status != OVERFULL:
        raise BloomError(f"{path}: {message}" if path else message)
    warnings.warn(message, OverfullWarning, stacklevel=3)


def _c_path(path: str | os.PathLike[str]) -> bytes:
    if b"\0" in (encoded := os.fsencode(path)):
        raise ValueError("a path cannot hold a NUL")
    return encoded


def _chunks(keys: Keys) -> list[pa.Array]:
    if isinstance(keys, (str, bytes)):
        raise TypeError("a batch is an array or a list of keys, not one key")
    if isinstance(keys, np.ndarray) and keys.dtype.kind in "SU":
        keys = keys.tolist()  # Arrow would cut fixed-width strings at their first NUL
    if not isinstance(keys, (pa.Array, pa.ChunkedArray)):
        keys = pa.array(keys)  # shares the memory of a contiguous NumPy integer array
    return list(keys.chunks) if isinstance(keys, pa.ChunkedArray) else [keys]


def _c_keys(chunk: pa.Array) -> tuple[str, list[Any]]:
    """A batch call's suffix and key arguments, for the keys that are not null."""
    count = len(chunk) - chunk.null_count
    if count == 0:
        return "U64", [None, 0]
    if pa.types.is_integer(chunk.type):
        values = (chunk.drop_null() if chunk.null_count else chunk).to_numpy()
        values = np.require(values, None if values.itemsize == 8 else np.int64, "A")
        return "U64", [values.ctypes, count]  # unlike an address, .ctypes keeps the array alive
    if chunk.type not in STRING_FORMS:
        raise TypeError(f"keys must be integers, strings or bytes, not {chunk.type}")

    form, offset_type = STRING_FORMS[chunk.type]
    _, offset_buffer, data = chunk.buffers()
    address = 0 if data is None else data.address
    # A sliced array starts further into the offsets, which still count from the start of the data.
    offsets = np.frombuffer(offset_buffer, offset_type, chunk.offset + len(chunk) + 1)
    offsets = offsets[chunk.offset :]
    if not chunk.null_count:
        return form, [address, offsets.ctypes, count]
    # The slot of a null may hold anything, so point at the other keys where they lie.
    valid, bounds = np.flatnonzero(chunk.is_valid()), offsets.astype(np.uintp)
    slices = np.column_stack([bounds[valid] + np.uintp(address), np.diff(bounds)[valid]])
    return "Slices", [slices.ctypes, count]


class BloomFilter:
    """A filter for up to `keys` distinct keys. It pickles as the bytes of its file.

    Calls release the GIL: one filter takes many readers or one writer at a time.
    """

    handle: c_void_p
    _lib: ctypes.CDLL

    def __new__(cls, *_args: object, **_kwargs: object) -> BloomFilter:
        self = super().__new__(cls)
        self.handle, self._lib = c_void_p(), library()
        return self

    def __init__(self, keys: int, rate: float = 0.01) -> None:
        if not 0 <= keys < 2**64:  # ctypes would wrap it
            raise ValueError(f"not a number of keys: {keys}")
        _check(self._lib.BloomFilterInitSized(self.handle, keys, rate))

    def __del__(self) -> None:
        if hasattr(self, "_lib"):
            self._lib.BloomFilterDestroy(self.handle)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> BloomFilter:
        self = cls.__new__(cls)
        _check(self._lib.BloomFilterLoad(self.handle, _c_path(path)), path)
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        _check(self._lib.BloomFilterSave(self.handle, _c_path(path)), path)

    @classmethod
    def from_bytes(cls, saved: bytes) -> BloomFilter:
        self = cls.__new__(cls)
        _check(self._lib.BloomFilterLoadBuffer(self.handle, saved, len(saved), None))
        return self

    def __bytes__(self) -> bytes:
        saved = ctypes.create_string_buffer(self._lib.BloomFilterSavedSize(self.handle))
        _check(self._lib.BloomFilterSaveBuffer(self.handle, saved, len(saved)))
        return saved.raw

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_bytes, (bytes(self),)

    def merge(self, other: BloomFilter) -> BloomFilter:
        """Adds the keys of a filter that was made with the same size, and returns this one."""
        _check(self._lib.BloomFilterMerge(self.handle, other.handle))
        return self

    def __contains__(self, key: Key) -> bool:
        if isinstance(key, str):
            key = key.encode()
        if isinstance(key, bytes):
            return bool(self._lib.BloomFilterIsExistBytes(self.handle, key, len(key)))
        return bool(self._lib.BloomFilterIsExistU64(self.handle, operator.index(key)))

    def insert(self, keys: Keys) -> None:
        """Inserts a batch, apart from its nulls."""
        worst = OK
        for chunk in _chunks(keys):
            form, arguments = _c_keys(chunk)
            call = getattr(self._lib, "BloomFilterInsertMany" + form)
            worst = max(worst, call(self.handle, *arguments))
        _check(worst)  # at the end, so that a warning raised as an error loses no key

    def contains(self, keys: Keys, out: NDArray[np.bool_] | None = None) -> NDArray[np.bool_]:
        """One answer for each key of a batch, and False for a null; in `out` if that is given."""
        found = np.empty(len(keys), np.bool_) if out is None else out
        if found.dtype != np.bool_ or found.shape != (len(keys),) or not found.flags.carray:
            raise ValueError("out must be a writable, contiguous array of one bool for each key")
        rest = found
        for chunk in _chunks(keys):
            answers, rest = rest[: len(chunk)], rest[len(chunk) :]
            form, arguments = _c_keys(chunk)
            call = getattr(self._lib, "BloomFilterIsExistMany" + form)
            _check(call(self.handle, *arguments, answers.ctypes))
            if chunk.null_count:  # spread the answers out over their rows
                packed = answers[: len(chunk) - chunk.null_count].copy()
                answers[:] = False
                answers[np.flatnonzero(chunk.is_valid())] = packed
        return found
