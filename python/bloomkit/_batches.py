"""From whatever holds a batch to a source that the extension reads, and arrays for its answers."""

from __future__ import annotations

import array
import functools
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol, SupportsIndex, TypeAlias

from ._native import plain_key
from ._support import holds_raw_bytes, is_instance

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Mask: TypeAlias = NDArray[np.bool_]
    Numbers: TypeAlias = NDArray[np.uint64]


class ArrowArray(Protocol):
    def __arrow_c_array__(self, requested_schema: Any = None) -> Any: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Key: TypeAlias = str | bytes | bytearray | memoryview | SupportsIndex
Keys: TypeAlias = Iterable[Key | None] | ArrowArray | ArrowStream

_KEYS_AT_ONCE = 4096
_NATIVE_ORDER = "@=<" if sys.byteorder == "little" else "@=>!"
_ONE_KEY = "a batch is an array or a list of keys, not one key: use add(key) or [key]"
_FIXED_STRINGS = (
    "NumPy's 'S' type drops a key's trailing zero bytes: for keys of exactly {0} bytes, such as "
    "hashes, pass array.view('V{0}'), and for text, array.tolist()"
)


def source_of(keys: Keys) -> object:
    """All the keys, in a form that the extension reads."""
    source = _in_place(keys)
    return list(_plain_keys(keys)) if source is None else source


def sources_of(keys: Keys) -> Iterator[object]:
    """The same in pieces, so that an iterator's keys need not fit in memory."""
    if (source := _in_place(keys)) is not None:
        yield source
        return
    rest = _plain_keys(keys)
    while True:
        piece: list[object] = []
        try:
            piece.extend(islice(rest, _KEYS_AT_ONCE))
        except BaseException:
            yield piece  # as a set does, keep the keys that came before the error
            raise
        yield piece
        if len(piece) < _KEYS_AT_ONCE:
            return


def _plain_keys(keys: Any) -> Iterator[object]:
    # Each is converted as it comes, as a generator may fill one bytearray again and again.
    return map(plain_key, keys)


def _in_place(keys: Any) -> object:
    """A list, a memoryview or Arrow's capsules; None if the keys can only be iterated over."""
    if type(keys) is list:
        return keys
    if type(keys) is tuple:
        return list(keys)
    if is_instance(keys, "numpy", "ndarray"):
        return _from_numpy(keys)
    if isinstance(keys, str | bytes | bytearray):
        raise TypeError(_ONE_KEY)
    # pandas would convert these through pyarrow, which may be missing, and cuts 'S' keys short.
    if hasattr(keys, "to_numpy") and is_instance(getattr(keys, "dtype", None), "numpy", "dtype"):
        return _from_numpy(keys.to_numpy())
    if is_instance(keys, "pandas", "DataFrame") and keys.shape[1] == 1:
        return _in_place(keys.iloc[:, 0])
    if is_instance(keys, "pandas", "Series") and not sys.modules.get("pyarrow"):
        return keys.tolist()  # pandas loads pyarrow if it is installed
    if is_instance(keys, "polars", "DataFrame") and keys.width == 1:
        return _in_place(keys.to_series())
    if is_instance(keys, "polars", "Series") and is_instance(keys.dtype, "polars", "Object"):
        return keys.to_list()  # Polars would hand over the objects' addresses
    if hasattr(keys, "__arrow_c_array__"):
        return keys.__arrow_c_array__()
    if hasattr(keys, "__arrow_c_stream__"):
        return keys.__arrow_c_stream__()
    try:
        view = memoryview(keys)
    except TypeError:
        return None
    if holds_raw_bytes(view) and not isinstance(keys, array.array):
        raise TypeError(_ONE_KEY)
    return _from_buffer(view)


def _from_numpy(keys: NDArray[Any]) -> object:
    _require_one_dimension(keys.ndim)
    dtype = keys.dtype
    if dtype.kind == "S":
        raise TypeError(_FIXED_STRINGS.format(dtype.itemsize))
    if dtype.kind in "OUT" or keys.size == 0:
        return keys.tolist()
    if dtype.kind not in "iuV" or dtype.names is not None:
        way_out = "cast them first; in pandas, integers with gaps need the dtype 'Int64'"
        raise TypeError(f"keys must be integers, strings or bytes, not {dtype}: {way_out}")
    if is_instance(keys, "numpy.ma", "MaskedArray"):
        return keys.tolist()
    return (keys if dtype.isnative else keys.astype(dtype.newbyteorder())).data


def _from_buffer(view: memoryview) -> memoryview:
    _require_one_dimension(view.ndim)
    code = view.format.lstrip(_NATIVE_ORDER)
    if code not in (*"bhilqnBHILQN", f"{view.itemsize}x"):
        raise TypeError(f"a buffer of keys must hold native integers, not {view.format!r}")
    return view


def _require_one_dimension(dimensions: int) -> None:
    if dimensions != 1:
        raise ValueError(f"a batch has one dimension, not {dimensions}")


@functools.cache
def _numpy() -> Any:
    try:
        import numpy
    except ImportError:
        return None
    return numpy


def new_mask(size: int) -> Any:
    """An array of bools: NumPy's if that is installed, or else a memoryview."""
    numpy = _numpy()
    return numpy.empty(size, bool) if numpy else memoryview(bytearray(size)).cast("?")


def new_numbers(size: int) -> Any:
    """Likewise, of uint64."""
    numpy = _numpy()
    return numpy.empty(size, "u8") if numpy else memoryview(bytearray(8 * size)).cast("Q")


def given_mask(out: Any, size: int) -> Any:
    view = memoryview(out)
    if view.format != "?" or view.shape != (size,) or view.readonly or not view.c_contiguous:
        raise ValueError("out must be a writable, contiguous array of one bool for each key")
    return out
