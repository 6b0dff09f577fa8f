"""Fast Bloom filters and bitmaps.

>>> seen = BloomFilter()
>>> seen.add("apple"), seen.add("apple"), "pear" in seen
(True, False, False)

The modules bloomkit.parquet and bloomkit.spark prune row groups and joins.
"""

from ._batches import Key, Keys
from ._bitmap import Bitmap
from ._filter import BloomFilter, KeyType, Plan, Stats, in_each, plan
from ._native import VERSION
from ._support import BloomError, OverfullWarning

__version__ = VERSION
__all__ = [
    "Bitmap",
    "BloomError",
    "BloomFilter",
    "Key",
    "KeyType",
    "Keys",
    "OverfullWarning",
    "Plan",
    "Stats",
    "in_each",
    "plan",
]
