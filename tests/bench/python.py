"""usage: python python.py TIMED_CALLS_LIBRARY [sets | kinds | arrays | dedupe]

Times the package beside a set, the same calls inside C, and Polars.
"""

import ctypes
import sys
import time
from ctypes import c_size_t, c_void_p

import numpy as np
import polars as pl
import pyarrow as pa

from bloomkit import BloomFilter

KEYS, DEDUPED_KEYS = 1_000_000, 20_000_000
RANDOM = np.random.default_rng(1)


def timed(call, *arguments):
    start = time.perf_counter()
    result = call(*arguments)
    return time.perf_counter() - start, result


def race(sides, rounds):
    """Each side gives a list of seconds. They take turns at going first."""
    seconds = [[] for _ in sides]
    for first in range(rounds):
        for side in np.roll(range(len(sides)), first):
            seconds[side].append(sides[side]())
    return np.array(seconds)  # by side, round and kind of work


def require(condition):
    if not condition:
        sys.exit("python.py: a call failed, or the two sides did different work")


def keys_and_probes():
    """Half of the probes are keys."""
    ids = RANDOM.integers(2**64, size=KEYS * 3 // 2, dtype=np.uint64)
    return ids[:KEYS], RANDOM.permutation(ids[KEYS // 2 :])


def print_head(*titles):
    print(f"\n| {' | '.join(titles)} |\n|---|{'--:|' * (len(titles) - 1)}")


def add_each(container, keys):
    for key in keys:
        container.add(key)


def count_each(container, keys):
    found = 0
    for key in keys:
        if key in container:
            found += 1
    return found


def sets(_library):
    def side(make, keys, probes):
        def run():
            singly, at_once = make(), make()
            adding, _ = timed(add_each, singly, keys)
            asking, found = timed(count_each, singly, probes)
            updating, _ = timed(at_once.update, keys)
            require(0.5 <= found / KEYS < 0.506 and count_each(at_once, keys[::100]) == KEYS // 100)
            return adding, asking, updating

        return run

    print_head(
        f"{KEYS:,} keys, ns a key", "`set`", "sized", "times as fast", "growing", "times as fast"
    )
    for name, convert in ("int", int), ("str", "user-{:x}".format):
        keys, probes = ([convert(n) for n in part.tolist()] for part in keys_and_probes())
        makers = set, lambda: BloomFilter(KEYS), BloomFilter
        seconds = race([side(make, keys, probes) for make in makers], rounds=7)
        times = np.median(seconds, axis=1) / KEYS * 1e9
        ratios = np.median(seconds[0] / seconds, axis=1)
        for n, work in enumerate(["`add`", "`in`", "`update` from a list"]):
            ours = " | ".join(f"{times[side, n]:.1f} | {ratios[side, n]:.1f}" for side in (1, 2))
            print(f"| {name}: {work} | {times[0, n]:.0f} | {ours} |")


def kinds(_library):
    keys, probes = keys_and_probes()
    key_list, probe_list = keys.tolist(), probes.tolist()

    def filled(make):
        bloom = make()
        bloom.insert(keys)
        return bloom

    def side(make):
        def run():
            if make == BloomFilter.static:  # which takes no single keys
                adding = np.nan
                inserting, bloom = timed(make, keys)
            else:
                adding, _ = timed(add_each, make(), key_list)
                inserting, bloom = timed(filled, make)
            asking, found = timed(count_each, bloom, probe_list)
            containing, answers = timed(bloom.contains, probes)
            require(0.5 <= found / KEYS < 0.506 and found == answers.sum())
            return adding, asking, inserting, containing

        return run

    makers = {
        "blocked": lambda: BloomFilter(KEYS),
        "growing": BloomFilter,
        "static": BloomFilter.static,
        "cuckoo": lambda: BloomFilter.cuckoo(KEYS),
        "counting": lambda: BloomFilter.counting(KEYS),
        "window": lambda: BloomFilter.window(60),
    }
    seconds = race([side(make) for make in makers.values()], rounds=7)
    print_head(f"{KEYS:,} integers, ns a key", "`add`", "`in`", "`insert`", "`contains`")
    for name, times in zip(makers, np.median(seconds, axis=1) / KEYS * 1e9, strict=True):
        print(f"| {name} | {' | '.join(f'{time:.1f}' for time in times)} |")


def addresses(keys):
    """Of the data and the offsets."""
    if isinstance(keys, np.ndarray):
        return c_void_p(keys.ctypes.data), None
    _, offsets, data = keys.buffers()
    return c_void_p(data.address), c_void_p(offsets.address)


def race_with_c(library, keys, probes, offset_size):
    answers = np.ones(KEYS, bool)

    def in_c():
        seconds = (ctypes.c_double * 2)()
        sizes, results = map(c_size_t, (offset_size, KEYS)), c_void_p(answers.ctypes.data)
        status = library.TimeBatches(*addresses(keys), *addresses(probes), *sizes, results, seconds)
        require(status == 0)
        return list(seconds)

    def in_python():
        bloom = BloomFilter(KEYS)
        inserting, _ = timed(bloom.insert, keys)
        asking, found = timed(bloom.contains, probes)
        require(np.array_equal(found, answers) and 0.5 <= found.mean() < 0.506)
        return inserting, asking

    return race([in_c, in_python], rounds=41)


def arrays(library):
    integers = keys_and_probes()
    forms = {"NumPy `uint64`": (*integers, 0)}
    for arrow_type, offset_size in (pa.string(), 4), (pa.large_string(), 8):
        strings = (pa.array(part).cast(arrow_type) for part in integers)
        forms[f"Arrow `{arrow_type}`"] = (*strings, offset_size)

    print_head(f"{KEYS:,} keys a batch, ns a key", "C", "Python", "Python / C")
    for name, form in forms.items():
        seconds = race_with_c(library, *form)
        times = np.median(seconds, axis=1) / KEYS * 1e9
        ratios = np.median(seconds[1] / seconds[0], axis=0)
        for n, work in enumerate(["`insert`", "`contains`, into a new array"]):
            print(f"| {name}: {work} | {times[0, n]:.2f} | {times[1, n]:.2f} | {ratios[n]:.2f} |")


def dedupe(_library):
    numbers = RANDOM.integers(2 * DEDUPED_KEYS, size=DEDUPED_KEYS)
    column = "https://example.org/item/" + pl.Series(numbers).cast(pl.String)
    is_used = np.zeros(2 * DEDUPED_KEYS, bool)
    is_used[numbers] = True
    distinct = is_used.sum()

    def side(find_firsts):
        def run():
            seconds, firsts = timed(find_firsts)
            require(0.99 * distinct <= firsts.sum() <= distinct)
            return seconds

        return run

    ways = {
        "Polars' `is_first_distinct`": column.is_first_distinct,
        "`insert_new`, sized": lambda: BloomFilter(DEDUPED_KEYS).insert_new(column),
        "`insert_new`, growing": lambda: BloomFilter().insert_new(column),
    }
    seconds = race([side(way) for way in ways.values()], rounds=3)
    print_head(
        f"{DEDUPED_KEYS:,} strings, {distinct / DEDUPED_KEYS:.0%} distinct",
        "ns a key",
        "times as fast",
    )
    for name, own in zip(ways, seconds, strict=True):
        ratio = np.median(seconds[0] / own)
        print(f"| {name} | {np.median(own) / DEDUPED_KEYS * 1e9:.1f} | {ratio:.1f} |")


def main():
    sections = {section.__name__: section for section in (sets, kinds, arrays, dedupe)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(sections):
        sys.exit(__doc__)
    print(f"Python {sys.version.split()[0]}, Polars {pl.__version__}; medians of paired rounds.")
    for name in sys.argv[2:] or sections:
        sections[name](ctypes.CDLL(sys.argv[1]))


if __name__ == "__main__":
    main()
