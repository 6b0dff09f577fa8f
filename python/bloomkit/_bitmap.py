"""Bitmap."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from . import _native
from ._base import Base, Bytes, Path, as_operator, whole_number
from ._batches import Keys, new_numbers, source_of
from ._support import BloomError

if TYPE_CHECKING:
    from typing_extensions import Self

    from ._batches import Numbers

_Answer = TypeVar("_Answer")

_NONE = 2**64 - 1  # from a search that finds nothing
_VALUES_AT_ONCE = 4096
_VALUES_IN_REPR = 8


def _found(value: int) -> int | None:
    return None if value == _NONE else value


def _is_64(bits: int) -> bool:
    if bits not in (32, 64):
        raise ValueError(f"bits must be 32 or 64, not {bits}")
    return bits == 64


def _range(start: int, stop: int) -> tuple[int, int]:
    """Its first value and its length. NumPy's integers would wrap around, so they become ints."""
    first, end = operator.index(start), operator.index(stop)
    return (first, end - first) if first < end else (0, 0)


def _any_capacity(operation: Callable[[Bitmap, Bitmap], bool]) -> Callable[[Bitmap, Bitmap], bool]:
    """The library combines only bitmaps of one capacity."""

    def combine(into: Bitmap, other: Bitmap) -> bool:
        if operation in (Bitmap._or, Bitmap._xor) and other.capacity > into.capacity:
            into._resize(other.capacity)
        return operation(into, other._resized(into.capacity))

    return combine


class Bitmap(Base, _native.Bits):
    """An exact set of the integers from 0 to capacity - 1, at one bit each.

    Adding any other integer raises IndexError. Any threads may share a bitmap.
    """

    __module__ = "bloomkit"

    def __init__(self, capacity: float, values: Keys = ()) -> None:
        self._init(whole_number("capacity", capacity))
        self.update(values)

    # ---- Files ----

    @classmethod
    def load(cls, path: Path) -> Self:
        """Reads a bitmap into memory."""
        return cls._empty()._load(path, (True, 0))

    @classmethod
    def map(cls, path: Path, *, verify: bool = True) -> Self:
        """Uses a file in place, as BloomFilter.map() does."""
        return cls._empty()._map(path, (verify, 0))

    @classmethod
    def shared(cls, path: Path, capacity: float = 0) -> Self:
        """Like BloomFilter.shared(). Given a capacity, it makes a missing file."""
        return cls._open_live_file(path, whole_number("capacity", capacity))

    @classmethod
    def from_roaring(
        cls, data: Bytes, *, bits: Literal[32, 64] = 32, max_capacity: float = 2**32
    ) -> Self:
        """Reads Roaring's portable format. The capacity is the largest value + 1.

        A few bytes can name a huge set, so a value of `max_capacity` or more is refused.
        """
        self = cls._empty()
        read = self._from_roaring64 if _is_64(bits) else self._from_roaring
        return read(data, whole_number("max_capacity", max_capacity))

    def to_roaring(self, *, bits: Literal[32, 64] = 32) -> bytes:
        """The set in Roaring's portable format. Values from 2**32 on need bits=64."""
        write = Bitmap._to_roaring64 if _is_64(bits) else Bitmap._to_roaring
        try:
            return write(self)
        except BloomError:  # the library refuses a shared bitmap, which may change meanwhile
            return write(self.copy())

    def _reduce_contents(self) -> tuple[Any, tuple[Any, ...]]:
        if 16 * len(self) > self.capacity:
            return super()._reduce_contents()
        # A file's bytes follow the capacity, and Roaring's the number of values.
        contents = self._read(lambda: (self.to_roaring(bits=64), self.capacity, self.label))
        return self._unpickle, contents

    @classmethod
    def _unpickle(cls, roaring: bytes, capacity: int, label: str) -> Self:
        self = cls._empty()._from_roaring64(roaring, capacity)
        self._resize(capacity)
        self.label = label
        return self

    # ---- Values ----

    @property
    def capacity(self) -> int:
        return self._capacity()

    def resize(self, capacity: float) -> None:
        """Keeps the values below the new capacity."""
        self._resize(whole_number("capacity", capacity))

    def remove(self, value: int) -> None:
        """Like discard(), but raises KeyError if the value is absent."""
        if not self.discard(value):
            raise KeyError(value)

    def add_range(self, start: int, stop: int) -> None:
        """Adds the values of range(start, stop)."""
        self._set_range(*_range(start, stop))

    def discard_range(self, start: int, stop: int) -> None:
        """Removes the values of range(start, stop)."""
        self._unset_range(*_range(start, stop))

    def count_range(self, start: int, stop: int) -> int:
        """How many values are in range(start, stop)."""
        return self._count_range(*_range(start, stop))

    def __len__(self) -> int:
        return self._count()

    def __bool__(self) -> bool:
        return self._next_set(0) != _NONE

    def __iter__(self) -> Iterator[int]:
        values = memoryview(bytearray(8 * _VALUES_AT_ONCE)).cast("Q")
        start = 0
        while count := self._decode(start, values):
            yield from values[:count].tolist()
            start = values[count - 1] + 1

    def to_array(self) -> Numbers:
        """The values, ascending."""
        values: Numbers = new_numbers(len(self) + 1)
        count = self._decode(0, values)
        # If the spare place is used, another thread or process has added values meanwhile.
        return values[:count] if count < len(values) else self.copy().to_array()

    def next_set(self, start: int = 0) -> int | None:
        """The least value from `start` on, if there is one."""
        return _found(self._next_set(start))

    def next_clear(self, start: int = 0) -> int | None:
        """The least absent integer from `start` on, if there is one below the capacity."""
        return _found(self._next_clear(start))

    def previous_set(self, start: int = _NONE) -> int | None:
        """The greatest value up to and including `start`, if there is one."""
        return _found(self._previous_set(start))

    def previous_clear(self, start: int = _NONE) -> int | None:
        """The greatest absent integer up to and including `start`, if there is one."""
        return _found(self._previous_clear(start))

    def rank_many(self, values: Keys) -> Numbers:
        """rank() of each value of a batch."""
        return self._rank_many(source_of(values), new_numbers)[0]

    def select_many(self, ranks: Keys) -> Numbers:
        """select() of each rank of a batch."""
        return self._select_many(source_of(ranks), new_numbers)[0]

    # ---- Two bitmaps, of any capacities. After | and ^, the result has the larger one. ----

    def _read(self, read: Callable[[], _Answer], *others: Bitmap) -> _Answer:
        """Keeps other threads from changing these bitmaps during `read`."""
        return _native.in_turn(read, self, False, others)

    def _resized(self, capacity: int) -> Bitmap:
        if self.capacity == capacity:
            return self
        resized = self.copy()
        resized.resize(capacity)
        return resized

    def _merge(self, other: Any) -> bool:
        def merge() -> bool:
            if other.next_set(self.capacity) is not None:  # as from any other iterable
                raise IndexError("a value is past the capacity")
            return self._or(other._resized(self.capacity))

        return _native.in_turn(merge, self, True, (other,))

    __or__ = as_operator(_any_capacity(_native.Bits._or))
    __ior__ = as_operator(_any_capacity(_native.Bits._or), in_place=True)
    __and__ = as_operator(_any_capacity(_native.Bits._and))
    __iand__ = as_operator(_any_capacity(_native.Bits._and), in_place=True)
    __xor__ = as_operator(_any_capacity(_native.Bits._xor))
    __ixor__ = as_operator(_any_capacity(_native.Bits._xor), in_place=True)
    __sub__ = as_operator(_any_capacity(_native.Bits._and_not))
    __isub__ = as_operator(_any_capacity(_native.Bits._and_not), in_place=True)

    def __invert__(self) -> Self:
        result = self.copy()
        result._not()
        return result

    def intersection_count(self, other: Bitmap) -> int:
        """len(self & other), without building that."""
        return self._read(lambda: self._and_count(other._resized(self.capacity)), other)

    def isdisjoint(self, other: Bitmap) -> bool:
        return not self._intersects(other)

    def __le__(self, other: Bitmap) -> bool:
        return self._is_subset(other) if isinstance(other, Bitmap) else NotImplemented

    def __lt__(self, other: Bitmap) -> bool:
        if not isinstance(other, Bitmap):
            return NotImplemented
        return self._read(lambda: self <= other and not other <= self, other)

    def __eq__(self, other: object) -> bool:
        """The same values, whatever the capacities."""
        if not isinstance(other, Bitmap):
            return NotImplemented
        return self._read(lambda: self <= other <= self, other)

    def __repr__(self) -> str:
        try:
            first, size, capacity = self._read(
                lambda: (list(islice(self, _VALUES_IN_REPR)), len(self), self.capacity)
            )
        except BloomError as error:
            return f"<{type(self).__name__}: {error}>"
        more = f", and {size - len(first):,} more" if size > len(first) else ""
        shown = ", ".join(map(str, first))
        return f"<{type(self).__name__}: {{{shown}{more}}}, capacity {capacity:,}>"


Bitmap.add = _native.redefine(Bitmap, Bitmap.add)  # type: ignore[method-assign]
