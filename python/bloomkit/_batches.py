"""From whatever holds a batch to a source that the extension reads, and arrays for its answers."""

from __future__ import annotations

import array
import functools
import sys
from collections.abc import Iterable, Iterator, Sized
from datetime import date, time
from decimal import Decimal
from itertools import islice
from typing import TYPE_CHECKING, Any, Protocol, SupportsIndex, TypeAlias
from uuid import UUID

from ._native import as_field, immutable, read_array, read_schema
from ._support import holds_raw_bytes, is_instance
from ._values import buffer_chunk, numpy_chunk

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Mask: TypeAlias = NDArray[np.bool_]
    Numbers: TypeAlias = NDArray[np.uint64]


class ArrowArray(Protocol):
    def __arrow_c_array__(self, requested_schema: Any = None) -> Any: ...


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


Value: TypeAlias = (
    str | bytes | bytearray | memoryview | SupportsIndex | float | Decimal | date | time | UUID
)
Key: TypeAlias = Value | tuple[Value | None, ...]
Keys: TypeAlias = Iterable[Key | None] | ArrowArray | ArrowStream

_KEYS_AT_ONCE = 4096
_EAGER_MODULES = "array", "builtins", "collections", "numpy", "pandas", "polars", "pyarrow"
_ONE_KEY = "a batch is an array or a list of keys, not one key: use add(key) or [key]"
_FIXED_STRINGS = (
    "NumPy's 'S' type drops a key's trailing zero bytes: for keys of exactly {0} bytes, such as "
    "hashes, pass array.view('V{0}'), and for text, array.tolist()"
)


def column_of(keys: Any) -> Any:
    """A batch without the quirks of its container.

    It is a list, a NumPy array, a memoryview, an object with Arrow's interface, or an iterator.
    """
    if type(keys) is list:
        return keys
    if type(keys) is tuple:
        return list(keys)
    if is_instance(keys, "numpy", "ndarray"):
        return _from_numpy(keys)
    if isinstance(keys, str | bytes | bytearray) or _is_one_arrow_value(keys):
        raise TypeError(_ONE_KEY)
    # pandas would convert these through pyarrow, which may be missing, and cuts 'S' keys short.
    if hasattr(keys, "to_numpy") and is_instance(getattr(keys, "dtype", None), "numpy", "dtype"):
        return _from_numpy(keys.to_numpy())
    if is_instance(keys, "pandas", "DataFrame"):
        return _from_pandas_frame(keys)
    values = getattr(keys, "array", keys)  # of a pandas Series or Index
    if is_instance(values, "pandas.api.extensions", "ExtensionArray"):
        return _from_pandas_array(values)
    if is_instance(keys, "polars", "DataFrame"):
        return _from_polars_frame(keys)
    if is_instance(keys, "polars", "Series") and is_instance(keys.dtype, "polars", "Object"):
        return keys.to_list()  # Polars would hand over the objects' addresses
    if is_arrow(keys):
        return keys
    try:
        view = memoryview(keys)
    except TypeError:
        return iter(keys)
    if holds_raw_bytes(view) and not isinstance(keys, array.array):
        raise TypeError(_ONE_KEY)
    _require_one_dimension(view.ndim)
    return view


def is_arrow(keys: object) -> bool:
    return hasattr(keys, "__arrow_c_array__") or hasattr(keys, "__arrow_c_stream__")


def is_in_memory(keys: object) -> bool:
    """False for a generator or a query, which may wait for another thread, or never end."""
    return isinstance(keys, Sized) and type(keys).__module__.partition(".")[0] in _EAGER_MODULES


def _is_one_arrow_value(keys: object) -> bool:
    is_one = is_instance(keys, "pyarrow", "Scalar") or is_instance(keys, "pyarrow", "Buffer")
    return is_one and not is_instance(keys, "pyarrow", "ListScalar")


def _from_pandas_array(values: Any) -> Any:
    labels = getattr(values, "categories", None)
    # pyarrow forces categories that are objects into one type, and before 25 drops their time zone.
    if labels is not None and labels.dtype.kind in "OM" and labels.inferred_type != "string":
        return column_of(values.astype(labels.dtype))
    pa = sys.modules.get("pyarrow")  # pandas loads it if it is installed
    pa_reads_it = any(hasattr(values, name) for name in ("__arrow_array__", "categories", "tz"))
    return pa.array(values) if pa and pa_reads_it else list(values)


def _from_numpy(keys: NDArray[Any]) -> Any:
    _require_one_dimension(keys.ndim)
    dtype = keys.dtype
    if dtype.kind == "S":
        raise TypeError(_FIXED_STRINGS.format(dtype.itemsize))
    if dtype.names is not None:
        return _rows([keys[name] for name in dtype.names])
    if dtype.kind in "OUT" or keys.size == 0:
        return keys.tolist()
    if is_instance(keys, "numpy.ma", "MaskedArray"):
        # tolist() would drop the unit of a time, and widen a float32.
        return list(keys) if dtype.kind in "Mmf" and dtype != "f8" else keys.tolist()
    return keys


def _rows(columns: list[Any]) -> Any:
    """The rows of NumPy's or pandas' columns, as tuples of scalars that keep type and unit."""
    if not columns:
        raise ValueError("a batch has at least one column")
    return column_of(columns[0]) if len(columns) == 1 else zip(*map(column_of, columns))


def _from_pandas_frame(frame: Any) -> Any:
    columns = [column for _, column in frame.items()]
    if len(columns) < 2 or not (pa := sys.modules.get("pyarrow")):
        return _rows(columns)

    def to_arrow(column: Any) -> Any:
        # pyarrow would refuse objects of mixed types, or change them.
        if type(plain := column_of(column)) is list:
            return pa.array(list(map(as_field, plain)), pa.large_binary())
        return plain if is_arrow(plain) else pa.array(column)

    return pa.table(list(map(to_arrow, columns)), names=[""] * len(columns))


def _from_polars_frame(frame: Any) -> Any:
    if frame.width == 1:
        return column_of(frame.to_series())
    pl = sys.modules["polars"]
    objects = [column for column in frame if column.dtype == pl.Object]
    fields = [pl.Series(each.name, list(map(as_field, each)), pl.Binary) for each in objects]
    return frame.with_columns(fields) if fields else frame


def _require_one_dimension(dimensions: int) -> None:
    if dimensions != 1:
        raise ValueError(f"a batch has one dimension, not {dimensions}")


def source_of(keys: Keys) -> object:
    """All the keys, as the extension reads them: a list of objects, or a tuple of chunks."""
    source = keys if type(keys) is list else _source(column_of(keys))
    if type(source) is list:
        return source
    return list(source) if type(source) is map else tuple(source)


def sources_of(keys: Keys) -> Iterator[object]:
    """The same in pieces, so that the keys of an iterator or a stream need not fit in memory."""
    source = _source(column_of(keys))
    if type(source) is not map:
        yield from [source] if type(source) is list else ((chunk,) for chunk in source)
        return
    while True:
        piece: list[object] = []
        try:
            piece.extend(islice(source, _KEYS_AT_ONCE))
        except BaseException:
            yield piece  # as a set does, keep the keys that came before the error
            raise
        yield piece
        if len(piece) < _KEYS_AT_ONCE:
            return


def _source(column: Any) -> Any:
    """A list or a map of keys, or else an iterable of chunks."""
    if type(column) is list:
        return column
    if is_instance(column, "numpy", "ndarray"):
        return (numpy_chunk(column),)
    if hasattr(column, "__arrow_c_array__"):
        return (column.__arrow_c_array__(),)
    if hasattr(column, "__arrow_c_stream__"):
        stream = column.__arrow_c_stream__()
        schema = read_schema(stream)
        return ((schema, each) for each in iter(lambda: read_array(stream), None))
    if isinstance(column, memoryview):
        return (buffer_chunk(column),)
    # Each is converted as it comes, as a generator may fill one bytearray again and again.
    return map(immutable, column)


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
