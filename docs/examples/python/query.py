"""usage: python query.py FILE KEY...

Looks the keys up in a saved filter, and then the IDs from -5,000 to 4,999.
"""

import sys

import numpy as np

from bloomkit import BloomFilter

path, *keys = sys.argv[1:]
bloom = BloomFilter.load(path)  # raises OSError or BloomError

for key in keys:
    print(f"{key}: {'present' if key in bloom else 'absent'}")

print(f"IDs present: {bloom.contains(np.arange(-5000, 5000)).sum()}")
