"""usage: python python.py TIMED_CALLS_LIBRARY [sets | kinds | arrays | values | each | dedupe]

Times the package beside a set, the same calls inside C, and Polars.
"""

import ctypes
import sys
import time
from ctypes import c_size_t, c_void_p
from functools import partial

import numpy as np
import polars as pl
import pyarrow as pa

from bloomkit import BloomFilter, in_each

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


def keys_and_probes(count=KEYS):
    """Half of the probes are keys."""
    ids = RANDOM.integers(2**64, size=count * 3 // 2, dtype=np.uint64)
    return ids[:count], RANDOM.permutation(ids[count // 2 :])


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


def time_kind(make, keys, probes):
    """Seconds a key for `add`, `in`, `insert` and `contains`. Single calls take the last keys."""
    count, singles = len(keys), min(len(keys) // 2, KEYS // 2)
    adding = np.nan
    if make is None:  # a static filter takes no single keys
        inserting, bloom = timed(BloomFilter.static, keys)
    else:
        bloom, singly = make(count), make(count)
        inserting, _ = timed(bloom.insert, keys)
        singly.insert(keys[:-singles])
        adding, _ = timed(add_each, singly, keys[-singles:].tolist())
    asking, found = timed(count_each, bloom, probes[-singles:].tolist())
    containing, answers = timed(bloom.contains, probes)
    require(0.5 <= answers.mean() < 0.52 and found == answers[-singles:].sum())
    return adding / singles, asking / singles, inserting / count, containing / count


def kinds(_library):
    makers = {
        "blocked": BloomFilter,
        "growing": lambda _count: BloomFilter(),
        "static": None,
        "cuckoo": BloomFilter.cuckoo,
        "counting": BloomFilter.counting,
        "window": lambda _count: BloomFilter.window(60),
        "Parquet": BloomFilter.parquet,
    }
    for count, rounds in (2_000, 101), (KEYS, 5), (20 * KEYS, 3):
        integers = keys_and_probes(count)
        as_bytes = [part.view("V8") for part in integers]  # the only way into a Parquet filter
        sides = [
            partial(time_kind, make, *(as_bytes if name == "Parquet" else integers))
            for name, make in makers.items()
        ]
        print_head(f"{count:,} integers, ns a key", "`add`", "`in`", "`insert`", "`contains`")
        for name, times in zip(makers, np.median(race(sides, rounds), axis=1) * 1e9, strict=True):
            print(f"| {name} | {' | '.join(f'{time:.1f}' for time in times)} |")


def values(_library):
    numbers = pl.Series(RANDOM.permutation(KEYS) * 997)
    ids = pa.array(RANDOM.integers(2**64, size=2 * KEYS, dtype=np.uint64).view("V16").tolist())
    columns = {
        "integers, as text": (numbers, "text"),
        "integers with nulls": (numbers.set(numbers % 10 == 0, None), None),
        "whole floats": (numbers.cast(pl.Float64), None),
        "floats": (numbers / 1000, None),
        "decimals": ((numbers / 100).cast(pl.Decimal(18, 2)), None),
        "dates": ((numbers % 20_000).cast(pl.Date), None),
        "timestamps": ((numbers * 1_000_003).cast(pl.Datetime("us", "UTC")), None),
        "UUIDs": (ids.cast(pa.binary(16)).cast(pa.uuid()), None),
        "strings, case folded": ("User-" + numbers.cast(pl.String), "casefold"),
        "strings, as u64": (numbers.cast(pl.String), "u64"),
        "a list of pairs": (list(zip(numbers, numbers.cast(pl.String))), None),
    }

    def insert(column, key_type):
        bloom = BloomFilter(KEYS, key_type=key_type)
        seconds, _ = timed(bloom.insert, column)
        require(bloom.contains(column).mean() > 0.85)
        return seconds

    seconds = race([partial(insert, *column) for column in columns.values()], rounds=5)
    print_head(f"{KEYS:,} values in a sized filter, ns a key", "`insert`")
    for name, own in zip(columns, seconds, strict=True):
        print(f"| {name} | {np.median(own) / KEYS * 1e9:.1f} |")


def each(_library):
    filters = [BloomFilter(20_000) for _ in range(4000)]
    for bloom in filters:
        bloom.insert(RANDOM.integers(10**6, size=20_000))

    def side(ask):
        keys = RANDOM.integers(10**6, size=50).tolist()
        seconds, answers = timed(lambda: [ask(key) for key in keys])
        require(list(answers[0]) == [keys[0] in bloom for bloom in filters])
        return seconds / len(keys) / len(filters) * 1e9

    ways = lambda key: [key in bloom for bloom in filters], lambda key: in_each(key, filters)
    loop, at_once = race([partial(side, way) for way in ways], rounds=9)
    print_head("one key in 4,000 filters, ns a filter", "a loop", "`in_each`", "times as fast")
    times = np.median(loop), np.median(at_once), np.median(loop / at_once)
    print(f"| blocked, of 20,000 keys | {' | '.join(f'{time:.1f}' for time in times)} |")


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
    is_used = np.zeros(2 * DEDUPED_KEYS, bool)
    is_used[numbers] = True
    distinct = is_used.sum()
    numbers = pl.Series(numbers)
    user, day = numbers // 365, numbers % 365
    frames = {
        "a URL": {"url": "https://example.org/item/" + numbers.cast(pl.String)},
        "two integers": {"user": user, "day": day},
        "a string and a date": {"user": "user-" + user.cast(pl.String), "day": day.cast(pl.Date)},
    }

    def exactly(frame):
        key = pl.struct(pl.all()) if frame.width > 1 else pl.first()
        return frame.select(key.is_first_distinct()).to_series()

    def side(find_firsts, frame):
        seconds, firsts = timed(find_firsts, frame)
        require(0.99 * distinct <= firsts.sum() <= distinct)
        return seconds

    ways = [
        exactly,
        lambda frame: BloomFilter(DEDUPED_KEYS).insert_new(frame),
        lambda frame: BloomFilter().insert_new(frame),
    ]
    title = f"{DEDUPED_KEYS:,} rows, {distinct / DEDUPED_KEYS:.0%} distinct, ns a row"
    print_head(title, "`is_first_distinct`", "sized", "times as fast", "growing", "times as fast")
    for name, columns in frames.items():
        seconds = race([partial(side, way, pl.DataFrame(columns)) for way in ways], rounds=3)
        times = np.median(seconds, axis=1) / DEDUPED_KEYS * 1e9
        ratios = np.median(seconds[0] / seconds, axis=1)
        ours = " | ".join(f"{times[side]:.1f} | {ratios[side]:.1f}" for side in (1, 2))
        print(f"| {name} | {times[0]:.0f} | {ours} |", flush=True)


def main():
    sections = {
        section.__name__: section for section in (sets, kinds, arrays, values, each, dedupe)
    }
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(sections):
        sys.exit(__doc__)
    print(f"Python {sys.version.split()[0]}, Polars {pl.__version__}; medians of paired rounds.")
    for name in sys.argv[2:] or sections:
        sections[name](ctypes.CDLL(sys.argv[1]))


if __name__ == "__main__":
    main()
