"""Whole filters going in and out, sound and damaged."""

import json
import os
import random
import struct
import subprocess
import sys
from pathlib import Path

import pytest
import redis
from servers import HOST
from support import (
    HOUR,
    KEYS,
    add_at,
    bloomkit,
    built,
    cut,
    items,
    make_filters,
    now,
    numbers,
    refused,
    scan,
    send,
    state_of,
)

LIBRARY_FILES = Path(__file__).parents[1] / "files/golden"


def test_a_static_file_replaces_the_old_filter(server, tmp_path):
    server("BF.ADD", "f", "old")
    server("EXPIRE", "f", 10_000)
    assert server("BF.LOAD", "f", built("--static"), "replace") == b"OK"
    assert (server("BF.CARD", "f"), server("TTL", "f")) == (3000, -1)
    assert server("BF.DUMP", "f") == built("--static")
    (tmp_path / "f").write_bytes(built("--static"))
    asked = numbers(0, 20_000)
    found = [text for text, answer in zip(asked, server("BF.MEXISTS", "f", *asked)) if answer]
    assert found[:3000] == asked[:3000]
    assert found == bloomkit("query", tmp_path / "f", lines=asked).decode().split()
    with refused("a static filter takes no more items"):
        server("BF.ADD", "f", "new")


@pytest.mark.parametrize("options", ["", "CAPACITY 5000 NONSCALING", "KEYS u64", "WINDOW 36000000"])
def test_the_command_opens_a_dump(server, tmp_path, options):
    server("BF.INSERT", "f", *options.split(), "ITEMS", *numbers(0, 5000))
    (tmp_path / "f").write_bytes(server("BF.DUMP", "f"))
    asked = numbers(0, 20_000)
    found = [text for text, answer in zip(asked, server("BF.MEXISTS", "f", *asked)) if answer]
    assert found == bloomkit("query", tmp_path / "f", lines=asked).decode().split()
    info = json.loads(bloomkit("info", "--json", tmp_path / "f"))
    assert info["key_type"] == ("u64" if "u64" in options else "text")


C_READER = r"""
#include <bloomkit/bloom.h>
#include <stdio.h>
#include <string.h>
int main(int count, char **words) {
  BloomFilter filter = {0};
  if (BloomFilterLoad(&filter, words[1]) != BLOOM_OK) return 1;
  for (int i = 2; i < count; ++i) {
    printf("%d\n", BloomFilterIsExistText(&filter, words[i], strlen(words[i])));
  }
}
"""
PYTHON_READER = """
import sys, bloomkit
seen = bloomkit.BloomFilter.load(sys.argv[1])
for word in sys.argv[2:]:
    print(int(word in seen))
"""


@pytest.mark.parametrize("language", ["c", pytest.param("python", marks=pytest.mark.slow)])
def test_a_program_opens_a_dump(server, tmp_path, language):
    reader = [sys.executable, "-c", PYTHON_READER]
    if language == "c":
        reader = [tmp_path / "reader"]
        archive = Path(os.environ["BLOOMKIT_MODULE"]).with_name("libbloomkit.a")
        flags = [f"-I{Path(__file__).parents[2]}/include", "-xnone", archive, "-lm", "-pthread"]
        subprocess.run(
            ["cc", "-o", *reader, "-xc", "-", *flags], input=C_READER.encode(), check=True
        )
    for options in ["", "CAPACITY 500 NONSCALING", "KEYS casefold", "WINDOW 36000000"]:
        server("BF.INSERT", options, "ERROR", 0.2, *options.split(), "ITEMS", *items(0, 500))
        (tmp_path / "f").write_bytes(server("BF.DUMP", options))
        answers = subprocess.check_output([*reader, tmp_path / "f", *items(0, 2000)]).split()
        assert list(map(int, answers)) == server("BF.MEXISTS", options, *items(0, 2000))
        assert answers[:500] == [b"1"] * 500 and b"0" in answers


def test_a_window_of_the_command_loads_and_one_with_another_clock_does_not(server, tmp_path):
    bloomkit("dedupe", "--window", "10h", "--state", tmp_path / "f", lines=["a"])
    file = (tmp_path / "f").read_bytes()
    server("BF.LOAD", "f", file)
    assert server("BF.MADD", "f", "a", "b") == [0, 1]
    add_at(server, "f", now() + 13 * HOUR, ["c"])
    assert server("BF.MEXISTS", "f", "a", "b", "c") == [0, 0, 1]
    with refused("must count Unix time in milliseconds"):
        server("BF.LOAD", "g", (LIBRARY_FILES / "window.bloom").read_bytes())


def test_in_an_untyped_file_an_item_stands_for_its_integer_too(server, tmp_path):
    # The library made it of the integers 0 to 19,999, at a rate of 10%.
    server("BF.LOAD", "static", (LIBRARY_FILES / "static.bloom").read_bytes())
    assert all(server("BF.MEXISTS", "static", *numbers(0, 20_000)))
    assert sum(server("BF.MEXISTS", "static", *(f"0{i}" for i in range(1000)))) < 200

    server("BF.LOAD", "f", (LIBRARY_FILES / "growing-checks.bloom").read_bytes())
    added = ["-5", "-9223372036854775808", "18446744073709551615", "1000001", "x"]
    assert server("BF.MADD", "f", "7", *added, "1000001") == [0, 1, 1, 1, 1, 1, 0]
    assert server("BF.MEXISTS", "f", "-1", "-0", "-", "+7") == [1, 0, 0, 0]
    (tmp_path / "f").write_bytes(server("BF.DUMP", "f"))
    for key_type, texts in [("u64", added[:4]), ("text", added)]:
        found = bloomkit("query", "--type", key_type, tmp_path / "f", lines=texts)
        assert found.decode().split() == texts


def test_scandump_and_loadchunk_keep_everything(server):
    make_filters(server)
    before = state_of(server)
    for key in KEYS:
        [(iterator, series)] = scan(server, key)
        assert series[64:] == server("BF.DUMP", key)
        server("DEL", key)
        send(server, key, [(iterator, series)] if key < "{k}n" else cut(series, 999))
    assert state_of(server) == before


def test_the_old_filter_answers_until_the_last_chunk(server):
    server("BF.ADD", "f", "old")
    send(server, "f", cut(built("--static"), 500))
    assert server("BF.MEXISTS", "f", "old", "7") == [1, 0]
    send(server, "f", [(0, "")])
    assert server("BF.DUMP", "f") == built("--static")


def test_a_half_sent_series_is_no_filter(server):
    server("BF.MADD", "source", *items(0, 3000))
    chunks = cut(scan(server, "source")[0][1], 1000)
    send(server, "f", chunks[:2])
    for command in [
        "EXISTS f a",
        "ADD f a",
        "CARD f",
        "DUMP f",
        "MERGE source f",
        "RESERVE f .1 9",
    ]:
        with refused("only partly loaded"):
            server(*f"BF.{command}".split())
    for chunk in [chunks[1], chunks[3], (2000, ""), (-5, "x")]:
        with refused("received bad data"):
            send(server, "f", [chunk])
    with refused("bytes follow the filter"):
        send(server, "f", [(2000 + 10**6, bytes(10**6))])
    server("COPY", "f", "copy")
    server("RESTORE", "restored", 0, server("DUMP", "f"))
    for key in ["f", "copy", "restored"]:
        send(server, key, chunks[2:])
        assert server("BF.DUMP", key) == server("BF.DUMP", "source")


@pytest.mark.parametrize("ending", [(0, ""), (-1, "")])
def test_a_series_that_ends_early_leaves_no_trace(server, ending):
    server("BF.ADD", "old", "a")
    before = server("DUMP", "old")
    for key in ["old", "new"]:
        send(server, key, cut(built(), 1000)[:2])
        if ending[0] == 0:
            with refused("received bad data: .*damaged"):
                send(server, key, [ending])
        else:
            send(server, key, [ending])
    assert server.client.keys() == [b"old"] and server("DUMP", "old") == before


def damage(data, rng):
    at = rng.randrange(min(len(data), rng.choice([64, 600, len(data)])))
    flipped = data[:at] + bytes([data[at] ^ 1 << rng.randrange(8)]) + data[at + 1 :]
    return rng.choice([flipped, flipped, data[:at], data + b"\0"])


def test_damaged_files_and_series_are_refused(server):
    make_filters(server)
    before, rng = state_of(server), random.Random(1)
    for key in KEYS:
        file, series = server("BF.DUMP", key), scan(server, key)[0][1]
        for _ in range(20):
            with refused("received bad data"):
                server("BF.LOAD", key, damage(file, rng), "REPLACE")
            with refused("received bad data"):
                send(server, key, [*cut(damage(series, rng), 10**6), (0, "")])
    assert state_of(server) == before


CRC_TABLE = list(range(256))
for _ in range(8):
    CRC_TABLE = [crc >> 1 ^ (0x95AC9329AC4BC9B5 if crc & 1 else 0) for crc in CRC_TABLE]


def signed(payload):
    """With the CRC-64 that RESTORE checks before the module sees anything."""
    crc = 0
    for byte in payload:
        crc = CRC_TABLE[(crc ^ byte) & 255] ^ crc >> 8
    return payload + struct.pack("<Q", crc)


def test_damaged_dumps_are_refused(server):
    rng = random.Random(2)
    server("BF.MADD", "f", *items(0, 300))
    dump, file = server("DUMP", "f"), server("BF.DUMP", "f")
    assert signed(dump[:-8]) == dump
    # A type byte and the module's ID, the module's own bytes, an end byte and the RDB version.
    head, body, tail = dump[:10], dump[10:-11], dump[-11:-8]
    later = head[:-1] + bytes([head[-1] + 1])
    for payload in [later + body, head, head + b"\x05\x00", head + body[:-2] + body]:
        with refused("Bad data format"):
            server("RESTORE", "g", 0, signed(payload + tail))
    for _ in range(300):
        try:
            server("RESTORE", "g", 0, signed(head + damage(body, rng) + tail))
        except redis.ResponseError as error:
            assert "Bad data format" in str(error)
        else:  # the change was to bytes that mean nothing
            assert server("BF.DUMP", "g") == file
            server("DEL", "g")


def test_a_large_filter_comes_in_several_chunks_unless_it_changes(server):
    server("BF.RESERVE", "f", 0.01, 60_000_000, "NONSCALING")
    server("BF.MADD", "f", *items(0, 1000))
    chunks = scan(server, "f")
    assert len(chunks) == 2 and chunks[0][0] < 2**53
    send(server, "g", chunks)
    assert all(server("BF.MEXISTS", "g", *items(0, 1000)))
    server("COPY", "f", "copy")
    iterator = server("BF.SCANDUMP", "copy", 0)[0]
    server("BF.ADD", "f", "new")
    with refused("has changed since the first chunk: scan a COPY"):
        server("BF.SCANDUMP", "f", chunks[0][0])
    assert server("BF.SCANDUMP", "copy", iterator) == chunks[1]


@pytest.mark.slow
def test_a_file_of_over_512_mb(start, tmp_path, example):
    server, path = start(), tmp_path / "large.bloom"
    bloomkit("build", "--keys", "450M", "-o", path, lines=items(0, 100_000))
    assert path.stat().st_size > 512 << 20
    example("load_file").load_file(server.client, "f", path)
    assert all(server("BF.MEXISTS", "f", *items(0, 100_000)))
    assert server("MEMORY USAGE", "f") > 512 << 20


def test_the_manuals_lines_for_the_shell(server):
    cli = f"redis-cli -h {HOST} -p {server.port}"
    file = built("--static")
    subprocess.run(f"{cli} -X FILE BF.LOAD f FILE REPLACE", shell=True, input=file, check=True)
    assert subprocess.check_output(f"{cli} --raw BF.DUMP f | head -c -1", shell=True) == file


def test_the_manuals_upload(server, tmp_path, example):
    (tmp_path / "f").write_bytes(built("--static"))
    example("load_file").load_file(server.client, "f", tmp_path / "f")
    assert server("BF.DUMP", "f") == built("--static")
