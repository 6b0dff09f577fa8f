"""What filters and bitmaps have in common: batches, copies, files and pickles."""

from __future__ import annotations

import copy
import functools
import operator
import os
import warnings
from collections.abc import Callable
from types import MemberDescriptorType
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from . import _native
from ._batches import Keys, given_mask, is_in_memory, new_mask, source_of, sources_of
from ._support import OverfullWarning

if TYPE_CHECKING:
    from typing_extensions import Self

    from ._batches import Mask
    from ._native import _Common
else:
    _Common = object

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Bytes: TypeAlias = bytes | bytearray | memoryview
_Subject = TypeVar("_Subject", bound="Base")
_Other = TypeVar("_Other")


def whole_number(name: str, value: float) -> int:
    """Takes floats such as 2e7 too."""
    number = int(value) if isinstance(value, float) and value.is_integer() else value
    if isinstance(number, float) or not 0 <= operator.index(number) < 2**64:
        raise ValueError(f"{name} must be a whole number from 0 to 2**64 - 1, not {value}")
    return operator.index(number)


def warn_if(overfull: bool) -> None:
    """Call it last, so that no key is lost if warnings are turned into errors."""
    if overfull:
        warnings.warn(_native.OVERFULL, OverfullWarning, stacklevel=3)


def as_operator(
    combine: Callable[[Any, _Other], bool], *, in_place: bool = False
) -> Callable[[_Subject, _Other], _Subject]:
    """An operator such as | or |=, from a call that changes the left side and may overfill it."""

    def method(self: _Subject, other: _Other) -> _Subject:
        if not self._is_alike(other):
            return NotImplemented  # type: ignore[no-any-return]

        def in_one_step() -> tuple[_Subject, bool]:
            result = self if in_place else self.copy()
            return result, combine(result, other)

        result, overfull = _native.in_turn(in_one_step, self, in_place, (other,))
        warn_if(overfull)
        return result

    return method


class Base(_Common):
    _shared_path: Path | None = None

    @classmethod
    def _empty(cls) -> Self:
        return cls.__new__(cls)

    def _is_alike(self, other: object) -> bool:
        return isinstance(other, _native.Bits if isinstance(self, _native.Bits) else _native.Filter)

    @property
    def label(self) -> str:
        """A note that is saved with it: up to 31 characters of printable ASCII."""
        return self._label()

    @label.setter
    def label(self, text: str) -> None:
        self._set_label(text)

    def update(self, *batches: Keys | Self) -> None:
        """Inserts the keys of any iterables or columns, apart from their nulls.

        Keys are used as they come, so a generator or an Arrow stream may be larger than memory.
        After a bad key, some of the earlier ones have been inserted.
        """
        if len(batches) == 1 and type(batches[0]) is list:  # four times as fast for ten keys
            return warn_if(self._update(batches[0])[1])

        def insert_all() -> bool:
            overfull = False
            for keys in batches:
                if self._is_alike(keys):
                    overfull |= self._merge(keys)
                else:
                    for source in sources_of(keys):  # type: ignore[arg-type]
                        overfull |= self._update(source)[1]
            return overfull

        is_one_step = all(isinstance(keys, Base) or is_in_memory(keys) for keys in batches)
        warn_if(_native.in_turn(insert_all, self, True, batches) if is_one_step else insert_all())

    def insert(self, keys: Keys) -> None:
        """Inserts a batch, apart from its nulls. If a key is bad, it inserts none."""
        warn_if(self._insert(source_of(keys))[1])

    def insert_new(self, keys: Keys, *, keep_nulls: bool = True) -> Mask:
        """Inserts a batch, and gives True for each key that tested absent just before it went in.

        So a key that repeats is new at most once. A null gives `keep_nulls`, so that the mask
        loses no row for lack of a key.
        """
        is_new, overfull = self._insert_new(source_of(keys), new_mask, bool(keep_nulls))
        warn_if(overfull)
        return is_new

    def contains(self, keys: Keys, out: Mask | None = None) -> Mask:
        """One answer for each key of a batch, and False for a null; in `out` if that is given."""
        answers = new_mask if out is None else functools.partial(given_mask, out)
        return self._contains(source_of(keys), answers)[0]

    def clear(self) -> None:
        """Forgets every key."""
        self._clear()

    def _attributes(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """The attributes that a subclass or a user has added: those in the dict, and in slots."""
        in_dict, in_slots = vars(self).copy(), {}
        in_dict.pop("_shared_path", None)
        for cls in type(self).__mro__ if hasattr(self, "__slots__") else ():
            for name, member in vars(cls).items():
                if isinstance(member, MemberDescriptorType) and hasattr(self, name):
                    in_slots[name] = getattr(self, name)
        return in_dict, in_slots

    def _with_attributes(self, in_dict: dict[str, Any], in_slots: dict[str, Any]) -> Self:
        for name, value in (in_dict | in_slots).items():
            object.__setattr__(self, name, value)
        return self

    def copy(self) -> Self:
        """A private copy in memory, of a mapped or shared one too."""
        return self._empty()._copy_from(self)._with_attributes(*self._attributes())

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = self.copy()
        return twin._with_attributes(*copy.deepcopy(self._attributes(), memo))

    def save(self, path: Path) -> None:
        """Replaces the file atomically, and returns once it is on disk."""
        self._save(path)

    def sync(self) -> None:
        """Returns once a shared file's contents are on disk."""
        self._sync()

    @classmethod
    def from_bytes(cls, saved: Bytes) -> Self:
        """The reverse of bytes(), which gives what save() writes."""
        return cls._empty()._from_bytes(saved)

    def __bytes__(self) -> bytes:
        return self._to_bytes()

    @classmethod
    def _open_live_file(cls, path: Path, size: Any) -> Self:
        self = cls._empty()._open_shared(path, size)
        self._shared_path = os.path.realpath(path)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        in_dict, in_slots = self._attributes()
        state = (in_dict, in_slots) if in_slots else in_dict or None
        if self._shared_path is not None:  # so that a worker's keys reach the other processes
            return self.shared, (self._shared_path,), state  # type: ignore[attr-defined]
        return *self._reduce_contents(), state

    def _reduce_contents(self) -> tuple[Any, tuple[Any, ...]]:
        return self.from_bytes, (bytes(self),)
