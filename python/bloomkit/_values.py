"""From an object that the extension does not read itself to a key that it does.

A number or a time goes to the extension as a column of one row, so it gets the key that it would
in any column.
"""

from __future__ import annotations

import array
import sys
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any
from uuid import UUID

from . import _native
from ._support import (
    BloomError,
    Made,
    OverfullWarning,
    holds_raw_bytes,
    is_instance,
    is_null,
    pause,
)

EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_DECIMAL_DIGITS = 76  # as many as Arrow's widest decimal has
_NUMPY_UNITS = {"Y": "D", "M": "D", "W": "D", "h": "s", "m": "s", "generic": "s"}
_BUFFER_FORMATS = {"?": "b", "f": "f", "d": "g"}
_BUFFER_FORMATS |= dict.fromkeys("bhilqn", "l") | dict.fromkeys("BHILQN", "L")
_NATIVE_ORDER = "@=<" if sys.byteorder == "little" else "@=>!"


def convert_key(value: Any) -> object:
    if isinstance(value, UUID):
        return Made((str(value).encode(),))
    if isinstance(value, Decimal):
        return _decimal_key(value)
    if is_null(value):
        return None
    if isinstance(value, bytearray) or (isinstance(value, memoryview) and holds_raw_bytes(value)):
        return bytes(value)
    if moment := moment_of(value):
        return _native.first_key((memoryview(array.array("q", [moment[1]])), moment[0]))
    if is_instance(value, "numpy", "void"):
        return bytes(value) if value.dtype.names is None else tuple(value)
    if is_instance(value, "numpy", "generic"):
        return _native.first_key(numpy_chunk(value.reshape(1)))
    if is_instance(value, "pyarrow", "StructScalar"):
        return tuple(value[index] for index in range(len(value)))
    if is_instance(value, "pyarrow", "Scalar"):
        return _native.first_key(sys.modules["pyarrow"].repeat(value, 1).__arrow_c_array__())
    raise TypeError(f"a {type(value).__name__} cannot be a key: convert it, always in the same way")


def _decimal_key(value: Decimal) -> object:
    sign, digits, exponent = value.as_tuple()
    if value.is_nan():
        return None
    if isinstance(exponent, str) or len(digits) > _DECIMAL_DIGITS or abs(exponent) >= 2**31:
        raise ValueError(f"a decimal key is finite, with up to {_DECIMAL_DIGITS} digits: {value}")
    unscaled = int(Decimal((sign, digits, 0))).to_bytes(32, sys.byteorder, signed=True)
    one_row = memoryview(unscaled).cast("B", (1, 32))
    return _native.first_key((one_row, f"d:{_DECIMAL_DIGITS},{-exponent},256"))


def moment_of(value: Any) -> tuple[str, int] | None:
    """A time's or a duration's Arrow format, and its count of that format's unit."""
    if is_instance(value, "numpy", "generic") and value.dtype.kind in "Mm":
        arrow_format, ticks = _numpy_moments(value)
        return arrow_format, int(ticks)
    if not isinstance(value, date | time | timedelta):
        return None
    offset = value.utcoffset() if isinstance(value, datetime | time) else None
    zone = "" if offset is None else "UTC"
    if hasattr(value, "asm8"):  # pandas' types, which have nanoseconds and years past 9999
        arrow_format, ticks = _numpy_moments(value.asm8)
        return arrow_format + zone, int(ticks)
    if isinstance(value, datetime):
        epoch = EPOCH.replace(tzinfo=timezone.utc) if zone else EPOCH
        return f"tsu:{zone}", datetime.__sub__(value, epoch) // _MICROSECOND
    if isinstance(value, date):
        return "tdD", value.toordinal() - EPOCH.toordinal()
    if isinstance(value, time):
        since_midnight = datetime.combine(EPOCH, value, None) - EPOCH - (offset or timedelta())
        return f"ttu:{zone}", since_midnight // _MICROSECOND
    return "tDu", value // _MICROSECOND


def _numpy_moments(values: Any) -> tuple[str, Any]:
    unit, _ = sys.modules["numpy"].datetime_data(values.dtype)
    unit = _NUMPY_UNITS.get(unit, unit)
    ticks = values.astype(f"{values.dtype.kind}8[{unit}]", copy=False).view("i8")
    if values.dtype.kind == "m":
        return f"tD{unit[0]}", ticks
    return "tdD" if unit == "D" else f"ts{unit[0]}:", ticks


def numpy_chunk(values: Any) -> tuple[memoryview, str]:
    """An array's memory, and the Arrow format of its items."""
    dtype = values.dtype
    if dtype.kind in "Mm":
        arrow_format, ticks = _numpy_moments(values)
        return ticks.data, arrow_format
    return buffer_chunk((values if dtype.isnative else values.astype(dtype.newbyteorder())).data)


def buffer_chunk(view: memoryview) -> tuple[memoryview, str]:
    code = view.format.lstrip(_NATIVE_ORDER)
    if code in _BUFFER_FORMATS:
        return view, _BUFFER_FORMATS[code]
    if code == f"{view.itemsize}x":
        return view, f"w:{view.itemsize}"
    raise TypeError(f"items of the buffer format {view.format!r} cannot be keys: cast them")


_native.set_support(BloomError, OverfullWarning, convert_key, Made, pause)
