"""The package's exceptions, and small things that its modules and the extension share."""

import sys


class BloomError(Exception):
    """The library refused a call."""

    __module__ = "bloomkit"


class OverfullWarning(RuntimeWarning):
    """The keys were stored, but the filter has lost its promised rate."""

    __module__ = "bloomkit"


class Made(tuple[int | bytes]):
    """Wraps the key of a converted value, such as a date, since some filters refuse such keys."""


def is_instance(value: object, module: str, name: str) -> bool:
    """isinstance for an optional library, which cannot have made the value unless it is loaded."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def is_null(value: object) -> bool:
    """Whether it is None, or a library's own missing value. NaN does not count here."""
    if is_instance(value, "pyarrow", "Scalar"):
        return not value.is_valid  # type: ignore[attr-defined]
    if type(value).__name__ in ("datetime64", "timedelta64"):
        return bool(value != value)
    return value is None or type(value).__name__ in ("NAType", "NaTType", "MaskedConstant")


def holds_raw_bytes(view: memoryview) -> bool:
    return view.format.lstrip("@=<>!") in ("B", "c")


def pause() -> None:
    """Does nothing. Calling it lets Python handle signals, and run other threads."""
