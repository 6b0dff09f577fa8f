"""Each key type and kind of value, written through C, Python or the command, and read by the rest.

BLOOMKIT_PROGRAM names the command.
"""

import csv
import io
import itertools
import json
import os
import random
import subprocess
from datetime import date
from decimal import Decimal
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from values import OTHERS, WHOLE

from bloomkit import BloomFilter


class Key(NamedTuple):
    value: object  # for Python, and in JSON if that has such values
    text: str  # for the others, with tabs between fields

    @property
    def fields(self):
        return self.text.split("\t")


def keys_of(texts):
    return [Key(value, text) for value, text in texts.items()]


COMPOUND = {
    (7, "Ann", date(2024, 2, 29)): "7\tAnn\t2024-02-29",
    (-7, None, date(1970, 1, 1)): "-7\t\t1970-01-01",
    (None, 'a,"b"', None): '\ta,"b"\t',
    (None, "", None): "\t\t",
}
TEXTS = {**WHOLE, **OTHERS, "compound": COMPOUND, "huge": {Decimal(10**19 * 3): f"3{0:019}"}}
CASES = {(each, kind): keys_of(TEXTS[kind]) for each in ("text", "casefold") for kind in TEXTS}
CASES |= {("", kind): keys_of(TEXTS[kind]) for kind in [*OTHERS, "compound"]}
CASES |= {("u64", kind): keys_of(WHOLE[kind]) for kind in WHOLE}
CASES |= {
    ("casefold", "other cases"): keys_of({"ann@example.com": "Ann@Example.COM", "ẞ": "ss"}),
    ("casefold", "compound cases"): keys_of({("ÉTÉ", "Straße"): "été\tSTRASSE"}),
    ("hex", "strings"): keys_of({"AB12cd": "0xab12CD", "00": "00"}),
    ("hex", "bytes"): keys_of({b"\xab\x12\xcd": "ab12cd", b"\0": "00"}),
    ("u64", "strings"): keys_of({"258": " 258", "-1": "18446744073709551615"}),
    ("ipv4", "strings"): keys_of({"192.0.2.1": "192.0.2.1", "0.0.0.0": "0.0.0.0"}),
    ("ipv4", "integers"): keys_of({258: "0.0.1.2", 2**32 - 1: "255.255.255.255"}),
}
ABSENT = {"hex": "ffff", "ipv4": "9.9.9.9"}


def run(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, **options).stdout.decode()


class C:
    def __init__(self, program):
        self._program = program

    @staticmethod
    def _words(keys):
        return [f"#{value}" if type(value) is int and value >= 0 else text for value, text in keys]

    def write(self, path, key_type, keys):
        run(self._program, "write", path, key_type, *self._words(keys))

    def read(self, path, keys):
        printed = run(self._program, "read", path, *self._words(keys))
        return [answer == "1" for answer in printed.split()]


class PythonObjects:
    def write(self, path, key_type, keys):
        bloom = BloomFilter(rate=1e-9, key_type=key_type or None)
        for key in keys:
            bloom.add(key.value)
        bloom.save(path)

    def read(self, path, keys):
        bloom = BloomFilter.load(path)
        return [key.value in bloom for key in keys]


class PythonColumns:
    @staticmethod
    def _batch(keys):
        values = [key.value for key in keys]
        if not isinstance(values[0], tuple):
            return pa.array(values)
        return pa.table({str(n): column for n, column in enumerate(zip(*values))})

    def write(self, path, key_type, keys):
        BloomFilter.static(self._batch(keys), 1e-9, key_type=key_type or None).save(path)

    def read(self, path, keys):
        bloom = BloomFilter.map(path)
        return [*bloom.contains(self._batch(keys[:-1])), *bloom.contains(self._batch(keys[-1:]))]


class CommandOnCsv:
    """Each row has its number, and then the key's fields."""

    OPTION = "--csv"

    def _table(self, names, keys):
        table = io.StringIO()
        csv.writer(table).writerows(
            [["row", *names], *([n, *k.fields] for n, k in enumerate(keys))]
        )
        return table.getvalue()

    def _numbers(self, printed):
        return {int(row["row"]) for row in csv.DictReader(io.StringIO(printed, newline=""))}

    def _run(self, arguments, keys):
        names = [f"field{n}" for n in range(len(keys[0].fields))]
        command = [os.environ["BLOOMKIT_PROGRAM"], *arguments, self.OPTION]
        return run(
            *command, *(f"--field={n}" for n in names), input=self._table(names, keys).encode()
        )

    def write(self, path, key_type, keys):
        options = {"text": [], "casefold": ["-i"]}.get(key_type, ["--type", key_type])
        self._run(["build", "-o", path, "--rate", "1e-9", *options], keys)

    def read(self, path, keys):
        numbers = self._numbers(self._run(["query", path], keys))
        return [n in numbers for n in range(len(keys))]


class CommandOnJson(CommandOnCsv):
    OPTION = "--jsonl"

    def _table(self, names, keys):
        def member(value, text):
            if isinstance(value, Decimal):
                return str(value)
            is_address = text.count(".") == 3
            is_in_json = value is None or (isinstance(value, float | int) and not is_address)
            return json.dumps(value if is_in_json else text)

        lines = []
        for n, key in enumerate(keys):
            values = key.value if isinstance(key.value, tuple) else [key.value]
            members = (
                f'"{name}": {member(*pair)}' for name, *pair in zip(names, values, key.fields)
            )
            lines.append(f'{{"row": {n}, {", ".join(members)}}}\n')
        return "".join(lines)

    def _numbers(self, printed):
        return {json.loads(line)["row"] for line in printed.splitlines()}


@pytest.fixture(scope="module")
def writers(compile_c):
    c = C(compile_c("tests/languages/keys.c"))
    return [c, PythonObjects(), PythonColumns(), CommandOnCsv(), CommandOnJson()]


@pytest.mark.parametrize("key_type, kind", CASES)
def test_a_key_is_the_same_everywhere(key_type, kind, writers, tmp_path):
    keys = CASES[key_type, kind]
    width, text = len(keys[0].fields), ABSENT.get(key_type, "99")
    absent = Key(text if width == 1 else (text,) * width, "\t".join([text] * width))
    for writer in writers:
        if not key_type and isinstance(writer, CommandOnCsv):
            continue  # the command always records a type
        path = tmp_path / type(writer).__name__
        writer.write(path, key_type, keys)
        for reader in writers:
            found = reader.read(path, [*keys, absent])
            assert found == [True] * len(keys) + [False], (writer, reader)


def json_numbers(rng):
    """Texts that a double would confuse, in each way that JSON may write a number."""
    yield from ("0", "-0.0", "0e9", "7.0", "70e-1", "1E+2", "0.5", "0.50000000000000000000")
    yield from ("0.18446744073709551616", "1712345678.123456701", "1712345678.123456789")
    yield from ("9007199254740993.0", "18446744073709551616", "-9223372036854775809", "1e-400")
    for _ in range(3000):
        whole = rng.randrange(10 ** rng.randrange(22))
        fraction = "".join(rng.choices("0001234599", k=rng.randrange(25)))
        exponent = rng.choice(["", f"e{rng.randrange(-30, 20)}", f"E+0{rng.randrange(9)}"])
        yield f"{rng.choice(['', '-'])}{whole}{'.' if fraction else ''}{fraction}{exponent}"


@pytest.mark.parametrize("read", [Decimal, float])
def test_a_json_number_is_the_key_of_its_decimal_or_float(read, tmp_path):
    texts = list(json_numbers(random.Random(1)))
    if read is float:  # as Python's json writes those that are keys
        texts = [json.dumps(float(text)) for text in texts if abs(float(text)) < 2**53]
    numbers, lines = list(map(read, texts)), [f'{{"k": {text}}}\n' for text in texts]

    def command(*arguments):
        program, given = os.environ["BLOOMKIT_PROGRAM"], "".join(lines).encode()
        return run(program, *arguments, "--jsonl", "-f", "k", input=given).splitlines(keepends=True)

    command("build", "--rate", "1e-12", "-o", tmp_path / "built")
    assert BloomFilter.load(tmp_path / "built").contains(numbers).all()
    bloom = BloomFilter(rate=1e-12, key_type="text")
    firsts = list(itertools.compress(lines, bloom.insert_new(numbers)))
    assert command("dedupe") == firsts and len(firsts) == len(set(numbers))
    bloom.save(tmp_path / "saved")
    assert command("query", tmp_path / "saved") == lines


def test_python_adds_to_the_commands_file(tmp_path):
    command, path = os.environ["BLOOMKIT_PROGRAM"], tmp_path / "addresses"
    run(command, "build", "-i", "-o", path, input=b"Ann@Example.com\n")
    bloom = BloomFilter.load(path)
    assert "Ann@Example.com" in bloom and bloom.add("Bob@Example.com")
    bloom.save(path)
    assert run(command, "query", path, "-e", "Bob@Example.com") == "Bob@Example.com\n"


def test_a_list_of_ids_is_asked_with_an_array(tmp_path):
    ids = "".join(f"{n}\n" for n in range(1, 1001)).encode()
    run(os.environ["BLOOMKIT_PROGRAM"], "build", "-o", tmp_path / "ids", input=ids)
    assert BloomFilter.load(tmp_path / "ids").contains(np.arange(1, 1001)).all()


def test_a_csv_file_is_asked_through_pandas(tmp_path):
    table, path = tmp_path / "table.csv", tmp_path / "rows"
    table.write_bytes(b'note,count,price\r\n"two\r\nlines",3,0.5\r\n,,1.25\r\nlast,4,\r\n')
    for fields in [], ["note"], ["count", "price"]:
        options = [f"--field={name}" for name in fields]
        run(os.environ["BLOOMKIT_PROGRAM"], "build", "--csv", *options, table, "-o", path)
        frame = pd.read_csv(table, usecols=fields or None).dropna(how="all")
        assert len(frame) >= 2 and BloomFilter.load(path).contains(frame).all()
