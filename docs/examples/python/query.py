"""usage: python query.py FILE WORD...

Looks the words up in a saved filter, and then the IDs below 10,000.
"""

import sys

import numpy as np
import pyarrow as pa

from bloomkit import BloomFilter

path, *words = sys.argv[1:]
bloom = BloomFilter.load(path)

for word, found in zip(words, bloom.contains(pa.array(words))):
    print(f"{word}: {'present' if found else 'absent'}")

ids = np.arange(10_000, dtype=np.uint64)
print(f"IDs present: {bloom.contains(ids).sum()}")
