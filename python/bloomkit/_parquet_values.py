"""From a value to the bytes that a Parquet column stores for it, which its filter hashes.

The rules are those of Encodings.md (plain) and LogicalTypes.md in apache/parquet-format.
"""

from __future__ import annotations

import contextlib
import json
import math
import operator
import struct
import uuid
from collections.abc import Iterator
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any, SupportsIndex, TypeAlias

import pyarrow as pa

from ._support import is_instance
from ._values import EPOCH, moment_of

# Each way in which the value may be stored; none if the column cannot hold it.
Encodings: TypeAlias = list[bytes | None]
UNKNOWN = None  # stands for more ways than can be tried

_DAY = 86400 * 10**9
# Units and kinds of time, by their letters in Arrow's formats.
_NANOSECONDS = {unit: Fraction(10**9, 1000**n) for n, unit in enumerate("smunpfa")} | {"D": _DAY}
_KINDS = {"d": "Date", "t": "Time", "s": "Timestamp", "D": "Duration"}
_UNITS = {"milliseconds": "m", "microseconds": "u", "nanoseconds": "n"}
_JULIAN_DAY_OF_EPOCH = 2440588
# With these in the footer, Spark shifted old dates to another calendar, and shifts them back.
_REBASED = (b"org.apache.spark.legacyDateTime", b"org.apache.spark.legacyINT96")


class Encoder:
    def __init__(self, metadata: Any, index: int) -> None:
        self._column = metadata.schema.column(index)
        self._physical: str = self._column.physical_type
        self._logical: dict[str, Any] = json.loads(self._column.logical_type.to_json())
        self._is_rebased = any(key in (metadata.metadata or {}) for key in _REBASED)
        # Parquet has no durations: Arrow stores plain integers, and the unit in its own schema.
        stored = list(_leaves(pa.struct(metadata.schema.to_arrow_schema())))[index]
        self._duration_unit: str | None = stored.unit[0] if pa.types.is_duration(stored) else None

    def encode(self, value: Any) -> Encodings:
        """Raises TypeError for a value that cannot be compared with the column's."""
        logical = self._logical["Type"]
        is_missing = isinstance(value, Real) and value != value  # in pandas, of any column
        if self._physical == "BOOLEAN" or logical == "Interval" or is_missing:
            return [UNKNOWN]
        if logical in ("Date", "Time", "Timestamp") or self._physical == "INT96":
            encodings = self._temporal(value, logical)
            return [UNKNOWN] if self._is_rebased else encodings
        if self._duration_unit is not None:
            return self._temporal(value, "Duration")
        if isinstance(value, pa.Scalar):
            value = value.as_py()
        elif is_instance(value, "numpy", "generic") and value.dtype.kind not in "Mm":
            value = value.item()
        if self._physical in ("FLOAT", "DOUBLE") or logical == "Float16":
            return self._float(value)
        if self._physical in ("INT32", "INT64") or logical == "Decimal":
            return self._exact_number(value)
        return self._bytes(value)

    def _refusal(self, value: Any, advice: str = "") -> TypeError:
        column = self._column
        kind = column.physical_type if self._logical["Type"] == "None" else column.logical_type
        return TypeError(f"column {column.path!r} holds {kind}, and not {value!r}{advice}")

    def _bytes(self, value: Any) -> Encodings:
        if isinstance(value, uuid.UUID):
            value = str(value)
        if isinstance(value, bytes | bytearray | memoryview):
            return [bytes(value)]
        if not isinstance(value, str):
            raise self._refusal(value)
        encodings: Encodings = [value.encode()]
        if self._logical["Type"] != "String":  # many writers store a UUID as 16 plain bytes
            with contextlib.suppress(ValueError):
                encodings.append(uuid.UUID(value).bytes)
        return encodings

    def _float(self, value: Any) -> Encodings:
        if not isinstance(value, Real | Decimal):
            raise self._refusal(value)
        code = {"FLOAT": "<f", "DOUBLE": "<d"}.get(self._physical, "<e")
        try:
            if math.isnan(value):
                return [UNKNOWN]
            stored = struct.pack(code, value)
        except OverflowError:
            return []
        is_zero = struct.unpack(code, stored)[0] == 0  # the two zeros are equal, but not their bits
        return [struct.pack(code, 0.0), struct.pack(code, -0.0)] if is_zero else [stored]

    def _exact_number(self, value: Any) -> Encodings:
        if isinstance(value, SupportsIndex):
            value = operator.index(value)
        if not isinstance(value, int | float | Decimal):
            raise self._refusal(value)
        if isinstance(value, float) and self._logical["Type"] == "Decimal":
            raise self._refusal(value, ": a float is not exact, so use decimal.Decimal")
        if isinstance(value, float | Decimal) and not math.isfinite(value):
            return []
        if isinstance(value, float) and abs(value) >= 2**53:  # it may be a rounded integer
            return [UNKNOWN]
        return self._integer(Fraction(value) * 10 ** self._logical.get("scale", 0))

    def _integer(self, number: Fraction) -> Encodings:
        if self._physical == "BYTE_ARRAY":  # a decimal, which a writer may pad to any length
            return [UNKNOWN]
        size = {"INT32": 4, "INT64": 8}.get(self._physical)
        signed = self._logical.get("isSigned", True)
        try:
            if size is None:
                stored = number.numerator.to_bytes(self._column.length, "big", signed=True)
            else:
                stored = number.numerator.to_bytes(size, "little", signed=signed)
        except OverflowError:
            return []
        return [stored] if number.denominator == 1 else []

    def _temporal(self, value: Any, logical: str) -> Encodings:
        kind, nanoseconds, has_zone = _count_nanoseconds(value)
        if self._physical == "INT96" and kind == "Timestamp":  # which records no zone
            whole = int(nanoseconds)
            readings = {whole} if has_zone else {whole, *_as_local_time(whole)}
            days = (divmod(reading, _DAY) for reading in readings)
            return [struct.pack("<qi", rest, day + _JULIAN_DAY_OF_EPOCH) for day, rest in days]
        if kind != logical:
            raise self._refusal(value)
        if kind == "Date":
            return self._integer(Fraction(nanoseconds, _DAY))
        if kind == "Time" and has_zone:
            return [UNKNOWN]
        if kind == "Timestamp" and has_zone != self._logical["isAdjustedToUTC"]:
            raise self._refusal(value, f": give it {'no' if has_zone else 'a'} time zone")
        unit = self._duration_unit or _UNITS[self._logical["timeUnit"]]
        return self._integer(Fraction(nanoseconds, _NANOSECONDS[unit]))


def _leaves(arrow_type: Any) -> Iterator[Any]:
    """The types of Parquet's columns, in their order."""
    arrow_type = getattr(arrow_type, "storage_type", arrow_type)
    if arrow_type.num_fields == 0:
        yield arrow_type
    for index in range(arrow_type.num_fields):
        yield from _leaves(arrow_type.field(index).type)


def _as_local_time(nanoseconds: int) -> Iterator[int]:
    """The instants at which this machine's clock shows a time, as PySpark means a naive one."""
    seconds, rest = divmod(nanoseconds, 10**9)
    with contextlib.suppress(OverflowError, ValueError):  # a year that datetime does not have
        for fold in 0, 1:
            shown = (EPOCH + timedelta(seconds=seconds)).replace(fold=fold)
            yield int(shown.timestamp()) * 10**9 + rest


def _count_nanoseconds(value: Any) -> tuple[str | None, Fraction, bool]:
    """What the value is, its distance from 1970 or midnight, and whether it has a time zone."""
    if isinstance(value, pa.Scalar) and hasattr(value.type, "unit"):
        kind = "Duration" if pa.types.is_duration(value.type) else "Time"
        kind = "Timestamp" if pa.types.is_timestamp(value.type) else kind
        has_zone = getattr(value.type, "tz", None) is not None
        return kind, Fraction(value.value * _NANOSECONDS[value.type.unit[0]]), has_zone
    moment = moment_of(value.as_py() if isinstance(value, pa.Scalar) else value)
    if moment is None:
        return None, Fraction(0), False
    arrow_format, ticks = moment
    nanoseconds = Fraction(ticks * _NANOSECONDS[arrow_format[2]])
    return _KINDS[arrow_format[1]], nanoseconds, arrow_format.endswith("UTC")
