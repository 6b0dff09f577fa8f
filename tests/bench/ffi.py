"""usage: python ffi.py BUILD_FOLDER

Times batches through the Python example's binding against the same calls timed inside C.
"""

import ctypes
import os
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from ctypes import c_double, c_size_t, c_void_p
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "docs/examples/python"))
from bloomkit import HANDLE, BloomFilter, Keys, library  # noqa: E402

KEYS, ROUNDS, SINGLE_CALLS, TARGET = 1_000_000, 41, 100_000, 1.2
# C always writes its answers to an array that it has; the last row has Python allocate one.
WORK = "insert", "look-up", "look-up into a new array"

CTimer = Callable[..., float]
Answers = NDArray[np.bool_]
Seconds = list[float]  # one for each of WORK


def build_c_timer(shared_library: Path) -> CTimer:
    with tempfile.TemporaryDirectory() as folder:
        built, source = f"{folder}/timed_calls.so", ROOT / "tests/languages/timed_calls.c"
        flags = [
            "-O2",
            "-shared",
            "-fPIC",
            f"-I{ROOT}/include",
            f"-Wl,-rpath,{shared_library.parent}",
        ]
        subprocess.run(["cc", *flags, "-o", built, source, shared_library], check=True)
        timer = ctypes.CDLL(built).TimeBatch
    timer.restype = c_double
    timer.argtypes = [HANDLE, c_void_p, c_void_p, c_size_t, c_size_t, c_void_p]
    return timer


def c_arguments(keys: Keys) -> tuple[int, int, int, int]:
    """Data, offsets, the size of an offset and the count, of an array that is not a slice."""
    if isinstance(keys, np.ndarray):
        return keys.ctypes.data, 0, 0, len(keys)
    assert isinstance(keys, pa.Array)
    _, offsets, data = keys.buffers()
    return data.address, offsets.address, 8 if keys.type == pa.large_string() else 4, len(keys)


def time_c(c_timer: CTimer, bloom: BloomFilter, keys: Keys, probes: Keys, out: Answers) -> Seconds:
    insert = c_timer(bloom.handle, *c_arguments(keys), None)
    look_up, again = (c_timer(bloom.handle, *c_arguments(probes), out.ctypes) for _ in range(2))
    return [insert, look_up, again]


def time_python(bloom: BloomFilter, keys: Keys, probes: Keys, out: Answers) -> Seconds:
    calls = partial(bloom.insert, keys), partial(bloom.contains, probes, out)
    return [timeit.timeit(call, number=1) for call in (*calls, partial(bloom.contains, probes))]


def measure(c_timer: CTimer, keys: Keys, probes: Keys) -> NDArray[np.float64]:
    """Seconds by language (C, Python), round and work. The two take turns at going first."""
    sides: list[Callable[..., Seconds]] = [partial(time_c, c_timer), time_python]
    seconds = np.empty((len(sides), ROUNDS, len(WORK)))
    for round_number in range(ROUNDS):
        outcomes = set()
        for side in (0, 1) if round_number % 2 else (1, 0):
            bloom, found = BloomFilter(KEYS), np.ones(len(probes), np.bool_)
            seconds[side, round_number] = sides[side](bloom, keys, probes, found)
            outcomes.add((bytes(bloom), found.tobytes()))
        if (
            len(outcomes) != 1
            or not 0.5 <= found.mean() < 0.51
            or seconds[:, round_number].min() < 0
        ):
            sys.exit("ffi.py: a call failed, or C and Python did different work")
    return seconds


def print_rows(form: str, seconds: NDArray[np.float64]) -> None:
    c_times, python_times = np.median(seconds, axis=1) / KEYS * 1e9
    ratios = np.median(seconds[1] / seconds[0], axis=0)
    for work, c_time, python_time, ratio in zip(WORK, c_times, python_times, ratios):
        verdict = "met" if ratio <= TARGET else "missed"
        print(f"| {form}: {work} | {c_time:.2f} | {python_time:.2f} | {ratio:.2f} | {verdict} |")


def single_call_nanoseconds(statement: str) -> float:
    bloom = BloomFilter(KEYS)
    names = {"bloom": bloom, "handle": bloom.handle, "call": library().BloomFilterIsExistU64}
    runs = timeit.repeat(statement, globals=names, number=SINGLE_CALLS)
    return float(np.median(runs)) / SINGLE_CALLS * 1e9


def main(build: Path) -> None:
    shared_library = build.resolve() / "lib/libbloomkit.so"
    os.environ["BLOOMKIT_LIBRARY"] = str(shared_library)
    c_timer = build_c_timer(shared_library)

    random = np.random.default_rng(1)
    ids = random.integers(2**64, size=KEYS * 3 // 2, dtype=np.uint64)
    integers = ids[:KEYS], random.permutation(ids[KEYS // 2 :])  # half of the probes are present
    forms: dict[str, list[Keys]] = {"NumPy uint64": list(integers)}
    for arrow_type in pa.string(), pa.large_string():
        forms[f"Arrow {arrow_type}"] = [pa.array(part).cast(arrow_type) for part in integers]

    print(f"| {KEYS:,} keys a batch | C, ns a key | Python, ns a key | Python / C | {TARGET}x |")
    print("|---|--:|--:|--:|---|")
    for name, (keys, probes) in forms.items():
        print_rows(name, measure(c_timer, keys, probes))
    bare, wrapped = map(single_call_nanoseconds, ("call(handle, 7)", "7 in bloom"))
    print(f"\nMedians of {ROUNDS} paired rounds. One look-up at a time costs {bare:.0f} ns as a")
    print(f"bare ctypes call, and {wrapped:.0f} ns as `key in bloom`.")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
