"""Filters of every sort, and ways to compare them."""

import functools
import os
import subprocess
import time
from pathlib import Path

import pytest
import redis

GOLDEN = Path(__file__).with_name("golden")
MINUTE = 60_000
HOUR = 60 * MINUTE


def now():
    return int(time.time() * 1000)


def items(first, end):
    return [f"https://example.org/{i}" for i in range(first, end)]


def numbers(first, end):
    return [str(i) for i in range(first, end)]


def refused(message):
    return pytest.raises(redis.ResponseError, match=message)


def bloomkit(*arguments, lines=()):
    command = [os.environ["BLOOMKIT_PROGRAM"], *map(str, arguments)]
    text = "".join(f"{line}\n" for line in lines).encode()
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, check=True).stdout


@functools.cache
def built(*options, count=3000):
    """The file that the command builds of numbers(0, count)."""
    return bloomkit("build", *options, "-o", "-", lines=numbers(0, count))


def add_at(server, key, time, texts):
    """An add in the past, which stands in for waiting."""
    server("BLOOMKIT.ADDAT", key, time, *texts)


def scan(server, key):
    chunks, iterator = [], 0
    while (chunk := server("BF.SCANDUMP", key, iterator))[0] != 0:
        chunks.append(chunk)
        iterator = chunk[0]
    return chunks


def cut(data, size):
    """Chunks of a file or a series, each with its iterator."""
    return [(min(len(data), at + size), data[at : at + size]) for at in range(0, len(data), size)]


def send(server, key, chunks):
    for chunk in chunks:
        assert server("BF.LOADCHUNK", key, *chunk) == b"OK"


# All in one slot of a cluster.
WRITABLE = [
    "{k}" + name
    for name in ["small", "grown", "reserved", "fixed", "u64", "window", "norenew", "merged"]
    + ["blocked", "cuckoo", "counting", "chunked", "replacing"]
]
KEYS = [*WRITABLE, "{k}static"]


def make_filters(server):
    """Makes KEYS, each of which holds numbers(0, 50), by every command that writes."""
    server("BF.MADD", "{k}small", *numbers(0, 50))
    server("BF.MADD", "{k}grown", *numbers(0, 6000))
    server("BF.RESERVE", "{k}reserved", 1e-9, 1000, "EXPANSION", 4)
    server("BF.MADD", "{k}reserved", *numbers(0, 1500))
    server("BF.INSERT", "{k}fixed", "CAPACITY", 9000, "NONSCALING", "ITEMS", *numbers(0, 3000))
    server("BF.INSERT", "{k}u64", "KEYS", "u64", "ERROR", 0.1, "ITEMS", *numbers(0, 3000))
    for key, options in [("{k}window", []), ("{k}norenew", ["NORENEW"])]:
        server("BF.RESERVE", key, 0.2, 1000, "WINDOW", 1000 * HOUR, *options)
        for age in [900, 650, 400, 150]:
            add_at(server, key, now() - age * HOUR, numbers(age * 1000, age * 1000 + 1000))
        server("BF.MADD", key, *numbers(0, 500))
    for part in range(2):
        texts = numbers(0, 1000)[part::2]
        server("BF.INSERT", f"{{k}}{part}", "CAPACITY", 2000, "SEED", 7, "ITEMS", *texts)
    server("BF.MERGE", "{k}merged", "{k}0", "{k}1")
    server("DEL", "{k}0", "{k}1")
    server("BF.LOAD", "{k}static", built("--static"))
    server("BF.LOAD", "{k}blocked", built("--keys", "9000"))
    for kind in ["cuckoo", "counting"]:
        server("BF.LOAD", "{k}" + kind, built("--" + kind, "--keys", "9000"))
    send(server, "{k}chunked", [*cut(built(), 1000), (0, "")])
    server("BF.MADD", "{k}replacing", *numbers(0, 50))
    send(server, "{k}replacing", cut(built("--static"), 1000)[:2])


def add_more(server, first=100_000):
    """Enough to make most of them grow. Returns the answers."""
    return [server("BF.MADD", key, *numbers(first, first + 2500)) for key in WRITABLE]


def state_of(server, keys=KEYS):
    """The answers, with hundreds of false positives among them, and all else that clients see."""
    state = {}
    for key in keys:
        answers = server("BF.MEXISTS", key, *numbers(0, 50), *numbers(5_000_000, 5_003_000))
        assert all(answers[:50]), key
        info = server("BF.INFO", key)
        del info[2:4]  # the size, which depends on how the memory was allocated
        details = server("BF.DEBUG", key)[1].split(b" time:")[0].split()
        state[key] = bytes(answers), info, [d for d in details if not d.startswith(b"bytes:")]
    return state


def false_positives(server):
    """Those of the golden filters, among 5,000 items."""
    found = {}
    for key in ["grown", "fixed", "window", "merged", "static", "chunked"]:
        answers = server("BF.MEXISTS", key, *items(0, 5000))
        found[key] = [i for i, answer in enumerate(answers) if answer]
    return found
