"""What the extension calls back. It is imported first, so it cannot use the extension."""

import sys
from typing import Any


class BloomError(Exception):
    """The library refused a call."""

    __module__ = "bloomkit"


class OverfullWarning(RuntimeWarning):
    """The keys were stored, but the filter has lost its promised rate."""

    __module__ = "bloomkit"


def is_instance(value: object, module: str, name: str) -> bool:
    """isinstance for an optional library, which cannot have made the value unless it is loaded."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_null(value: object) -> bool:
    """Whether it is one of the libraries' marks for a missing value, NaN aside."""
    if is_instance(value, "pyarrow", "Scalar"):
        return not value.is_valid  # type: ignore[attr-defined]
    if type(value).__name__ in ("datetime64", "timedelta64"):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant")


def holds_raw_bytes(view: memoryview) -> bool:
    return view.format.lstrip("@=<>!") in ("B", "c")


def convert_key(value: Any) -> int | str | bytes | None:
    """The key that an object stands for, when it is no int, str, bytes or None itself."""
    if isinstance(value, bytearray) or (isinstance(value, memoryview) and holds_raw_bytes(value)):
        return bytes(value)
    if is_instance(value, "numpy", "void") and value.dtype.names is None:
        return bytes(value)
    if is_instance(value, "pyarrow", "Scalar"):
        inner = value.as_py()
        return inner if isinstance(inner, int | str | bytes | None) else convert_key(inner)
    if is_null(value) or (isinstance(value, float) and value != value):
        return None
    if isinstance(value, float):
        way_out = "use int(key); in pandas, integers with gaps need the dtype 'Int64'"
    elif is_instance(value, "uuid", "UUID"):
        way_out = "use key.bytes or str(key), whichever your columns hold"
    else:
        way_out = "convert it to one, always in the same way"
    raise TypeError(f"a key is an int, str or bytes, not {type(value).__name__}: {way_out}")


def pause() -> None:
    """Does nothing. Calling it lets Python handle signals, and run other threads."""
