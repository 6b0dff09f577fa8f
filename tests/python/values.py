"""Values of each kind, beside the text that docs/format.md gives them."""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

EAST = timezone(timedelta(hours=5))

# A whole number is an integer, so its key is its text only where integers are spelt out.
WHOLE = {
    "integers": {0: "0", 7: "7", -12: "-12", 2**63 - 1: "9223372036854775807"},
    "whole floats": {7.0: "7", -0.0: "0", -1e3: "-1000", 2.0**53 - 1: "9007199254740991"},
    "whole decimals": {Decimal("7.00"): "7", Decimal("-1E+3"): "-1000", Decimal("-0.0"): "0"},
}
OTHERS = {
    "floats": {
        0.1: "0.1",
        -2.5: "-2.5",
        0.1 + 0.2: "0.30000000000000004",
        0.0001: "0.0001",
        0.00001: "1e-05",
        -1.5e-7: "-1.5e-07",
        5e-324: "5e-324",
        1234567890123456.5: "1234567890123456.5",
    },
    "decimals": {
        Decimal("1.50"): "1.5",
        Decimal("-0.10"): "-0.1",
        Decimal("0.0001"): "0.0001",
        Decimal("0.000010"): "1e-05",
        Decimal("-0.00000015"): "-1.5e-07",
        Decimal("4294967296.25"): "4294967296.25",
    },
    "booleans": {True: "true", False: "false"},
    "dates": {date(2024, 2, 29): "2024-02-29", date(1969, 12, 31): "1969-12-31"},
    "times": {time(0, 0): "00:00:00", time(13, 5, 9, 250_000): "13:05:09.25"},
    "timestamps": {
        datetime(2024, 2, 29): "2024-02-29T00:00:00",
        datetime(2024, 2, 29, 13, 5, 10, 50): "2024-02-29T13:05:10.00005",
        datetime(1969, 12, 31, 23, 59, 59, 500_000): "1969-12-31T23:59:59.5",
    },
    "zoned timestamps": {datetime(2024, 3, 1, 1, 0, tzinfo=EAST): "2024-02-29T20:00:00Z"},
    "UUIDs": {UUID(int=0xABCDEF << 100 | 5): "0abcdef0-0000-0000-0000-000000000005"},
    "strings": {"Ann@Example.com": "Ann@Example.com", "Straße": "Straße", "a,\r\nb": "a,\r\nb"},
}
