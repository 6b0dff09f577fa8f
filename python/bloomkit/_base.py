"""What filters and bitmaps have in common: batches, copies, files and pickles."""

from __future__ import annotations

import copy
import functools
import operator
import os
import warnings
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._batches import Keys, given_mask, new_mask, source_of, sources_of
from ._support import OverfullWarning

if TYPE_CHECKING:
    from typing_extensions import Self

    from ._batches import Mask
    from ._native import _Common
else:
    _Common = object

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Bytes: TypeAlias = bytes | bytearray | memoryview


def whole_number(name: str, value: float) -> int:
    """Takes floats such as 2e7 too."""
    number = int(value) if isinstance(value, float) and value.is_integer() else value
    if isinstance(number, float) or not 0 <= operator.index(number) < 2**64:
        raise ValueError(f"{name} must be a whole number from 0 to 2**64 - 1, not {value}")
    return operator.index(number)


def warn_if(overfull: bool, calls_deep: int = 1) -> None:
    """Comes last in a call, so that a warning that is raised as an error loses no key."""
    if overfull:
        warnings.warn(_native.OVERFULL, OverfullWarning, stacklevel=calls_deep + 2)


class Base(_Common):
    _shared_path: Path | None = None

    @classmethod
    def _empty(cls) -> Self:
        return cls.__new__(cls)

    def update(self, *batches: Keys | Self) -> None:
        """Inserts the keys of any iterables or columns, apart from their nulls.

        Keys are used as they come, so a generator or an Arrow stream may be larger than memory.
        After a bad key, some of the earlier ones have been inserted.
        """
        overfull = False
        for keys in batches:
            if self._is_same_type(keys):
                overfull |= self._update_from(keys)
            else:
                for source in sources_of(keys):  # type: ignore[arg-type]
                    overfull |= self._update(source)[1]
        warn_if(overfull)

    def _is_same_type(self, other: object) -> bool:
        raise NotImplementedError

    def _update_from(self, other: Any) -> bool:
        """Adds the keys of one of the same type, and says whether this one is now overfull."""
        raise NotImplementedError

    def insert(self, keys: Keys) -> None:
        """Inserts a batch, apart from its nulls. If a key is bad, it inserts none."""
        warn_if(self._insert(source_of(keys))[1])

    def insert_new(self, keys: Keys) -> Mask:
        """Inserts a batch, and gives True for each key that tested absent just before its turn.

        So a key that repeats is new at most once. A null gives False.
        """
        is_new, overfull = self._insert_new(source_of(keys), new_mask)
        warn_if(overfull)
        return is_new

    def contains(self, keys: Keys, out: Mask | None = None) -> Mask:
        """One answer for each key of a batch, and False for a null; in `out` if that is given."""
        answers = new_mask if out is None else functools.partial(given_mask, out)
        return self._contains(source_of(keys), answers)[0]

    def clear(self) -> None:
        """Forgets every key."""
        self._clear()

    def copy(self) -> Self:
        """A private copy in memory, of a mapped or shared one too."""
        twin = self._empty()._copy_from(self)
        vars(twin).update(vars(self))  # a subclass's attributes
        vars(twin).pop("_shared_path", None)
        return twin

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = self.copy()
        vars(twin).update(copy.deepcopy(vars(twin), memo))
        return twin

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
        if self._shared_path is not None:  # so that a worker's keys reach the other processes
            return self.shared, (self._shared_path,)  # type: ignore[attr-defined]
        return self.from_bytes, (bytes(self),), vars(self) or None
