"""No key is lost, whatever C, Python and the command do to a filter's file, in whatever order.

Each seed is a history of steps on a few files. A step is either refused with a message, or leaves a
file in which C and Python find every key in the form in which it was given, and the command finds
its text. BLOOMKIT_LIBRARY names the shared library, and BLOOMKIT_PROGRAM the command.
"""

import contextlib
import ctypes
import ipaddress
import os
import pickle
import random
import subprocess
from collections import Counter
from ctypes import byref, c_char_p, c_double, c_int64, c_size_t, c_uint32, c_uint64, c_void_p
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa

from bloomkit import BloomError, BloomFilter

HISTORIES, STEPS = 240, 16
WEIGHTS = {"make": 1, "add": 3, "merge": 4, "intersect": 2, "give_type": 1}
CAPACITY, RATE, WINDOW = 2000, 1e-9, 100
# In the order of C's numbers. Only C can use a classic filter, and a live one is blocked.
C_KINDS = ["blocked", "growing", "counting", "classic", "parquet", "window", "static", "cuckoo"]
KINDS = [kind for kind in C_KINDS if kind != "classic"] + ["live"]
KEY_TYPES = [None, "text", "casefold", "hex", "u64", "ipv4"]

INTEGERS = [0, 7, 258, -1, -5, 2**32 - 1, 2**63 - 1, 2**63, -(2**63), 2**64 - 1]
WORDS = ["Bob", "Straße", "a b", "7", "-5", "007", "1.5", "AB12cd", "192.0.2.1", b"Ann", b"258"]
PARSED = {
    "hex": ["AB12cd", "0xab12", "0258", b"Ann"],
    "u64": ["7", "-5", "007", str(2**64 - 1)],
    "ipv4": ["192.0.2.1", "0.0.1.2"],
}
ABSENT = 987_654_321


class Refused(Exception):
    pass


def text_of(key, key_type):
    """What a person would type for the key, or None if the filter's type has no text for it."""
    if isinstance(key, str):
        return key
    if key_type == "hex":
        return (key if isinstance(key, bytes) else (key % 2**64).to_bytes(8, "little")).hex()
    if isinstance(key, bytes):
        return None if key_type in ("u64", "ipv4") else key.decode()
    if key_type == "ipv4":
        return str(ipaddress.IPv4Address(key)) if 0 <= key < 2**32 else None
    return str(key)


def form_of(key):
    """The end of the name of the C call that takes it."""
    if isinstance(key, int):
        return "I64" if key < 2**63 else "U64"
    return "Text" if isinstance(key, str) else "Bytes"


def by_form(keys):
    forms = sorted(set(map(form_of, keys)))
    return [(form, [key for key in keys if form_of(key) == form]) for form in forms]


@dataclass
class File:
    path: Path
    kind: str
    keys: set = field(default_factory=set)  # those that it must hold
    time: int = 0

    @property
    def key_type(self):
        return BloomFilter.load(self.path).key_type


class Options(ctypes.Structure):
    _fields_ = [
        *[(name, c_uint32) for name in ("struct_size", "kind", "flags", "threads")],
        ("keys", c_uint64),
        ("rate", c_double),
        *[(name, c_uint64) for name in ("max_bytes", "seed", "bits")],
        *[(name, c_void_p) for name in ("hash", "hash_context", "string_hashes")],
        ("string_hash_count", c_size_t),
        ("window", c_uint64),
        *[(name, c_uint32) for name in ("key_type", "reserved")],
    ]


class Slice(ctypes.Structure):
    _fields_ = [("data", c_char_p), ("size", c_size_t)]


class C:
    """Calls the library as a foreign language would."""

    BATCHES = {"I64": "ManyI64", "U64": "ManyU64", "Text": "ManyTexts", "Bytes": "ManySlices"}

    def __init__(self, library, rng):
        self._library, self._rng = library, rng
        library.BloomStatusMessage.restype = c_char_p

    def _call(self, name, *arguments):
        if status := getattr(self._library, f"BloomFilter{name}")(*arguments):
            raise Refused(self._library.BloomStatusMessage(status).decode())

    @staticmethod
    def _one(key):
        if isinstance(key, int):
            return [(c_int64 if form_of(key) == "I64" else c_uint64)(key)]
        data = key.encode() if isinstance(key, str) else key
        return [data + b"beyond the end", c_size_t(len(data))]

    def _many(self, keys):
        items = [each[0] if len(each) == 1 else Slice(*each) for each in map(self._one, keys)]
        return [(type(items[0]) * len(items))(*items), c_size_t(len(items))]

    @contextlib.contextmanager
    def _open(self, file, options=None, saves=False):
        handle, path = byref(c_void_p()), bytes(file.path)
        if file.kind == "live":
            self._call("OpenShared", handle, path, options)
        elif options:
            self._call("InitWithOptions", handle, options)
        else:
            self._call("Load", handle, path)
        try:
            yield handle
            if saves and file.kind != "live":
                self._call("Save", handle, path)
        finally:
            self._library.BloomFilterDestroy(handle)

    def _insert(self, handle, keys):
        for form, same in by_form(keys):
            if self._rng.random() < 0.5:
                self._call(f"Insert{self.BATCHES[form]}", handle, *self._many(same))
            else:
                for key in same:
                    self._call(f"Insert{form}", handle, *self._one(key))

    def make(self, file, key_type, keys):
        options = Options(ctypes.sizeof(Options), rate=RATE, key_type=KEY_TYPES.index(key_type))
        options.kind = C_KINDS.index("blocked" if file.kind == "live" else file.kind)
        options.keys = 0 if file.kind in ("growing", "window", "static") else CAPACITY
        options.window = WINDOW if file.kind == "window" else 0
        with self._open(file, byref(options), saves=True) as handle:
            self._insert(handle, keys)
            if file.kind == "static":
                self._call("Freeze", handle)
        return keys

    def add(self, file, keys, then_advance_to=None):
        with self._open(file, saves=True) as handle:
            self._insert(handle, keys)
            if then_advance_to:
                self._call("Advance", handle, c_uint64(then_advance_to))
        return keys

    def combine(self, operation, file, other):
        with self._open(file, saves=True) as handle, self._open(other) as other_handle:
            self._call(operation.title(), handle, other_handle)

    def give_type(self, file, key_type):
        with self._open(file, saves=True) as handle:
            self._call("SetLabel", handle, f"keys={key_type}".encode())

    def missing(self, file, keys):
        missing = set()
        with self._open(file) as handle:
            for form, same in by_form(keys):
                found = ctypes.create_string_buffer(len(same))
                self._call(f"IsExist{self.BATCHES[form]}", handle, *self._many(same), found)
                is_exist = getattr(self._library, f"BloomFilterIsExist{form}")
                assert [is_exist(handle, *self._one(key)) for key in same] == list(found.raw)
                missing |= {key for key, answer in zip(same, found.raw) if not answer}
        return missing


class Python:
    def __init__(self, rng):
        self._rng = rng

    @contextlib.contextmanager
    def _refusals(self):
        try:
            yield
        except (BloomError, TypeError, ValueError) as error:
            raise Refused(str(error)) from error

    def _open(self, file):
        if file.kind == "live":
            return BloomFilter.shared(file.path)
        ways = [
            lambda: BloomFilter.load(file.path),
            lambda: BloomFilter.map(file.path).copy(),
            lambda: pickle.loads(pickle.dumps(BloomFilter.from_bytes(file.path.read_bytes()))),
        ]
        return self._rng.choice(ways)()

    @contextlib.contextmanager
    def _changing(self, file, make=None):
        with self._refusals():
            bloom = make() if make else self._open(file)
            yield bloom
            if file.kind != "live":
                bloom.save(file.path)

    @staticmethod
    def _columns(keys):
        return [pa.array(same, "uint64" if form == "U64" else None) for form, same in by_form(keys)]

    def _insert(self, bloom, keys):
        ways = [
            lambda: [bloom.add(key) for key in keys],
            lambda: bloom.insert_new(keys),
            lambda: bloom.update(iter(keys)),
            lambda: bloom.update(*self._columns(keys)),
        ]
        self._rng.choice(ways)()

    def make(self, file, key_type, keys):
        make, *arguments = {
            "blocked": (BloomFilter, CAPACITY),
            "growing": (BloomFilter, None),
            "window": (BloomFilter.window, WINDOW),
            "static": (BloomFilter.static, keys),
            "live": (BloomFilter.shared, file.path, CAPACITY),
        }.get(file.kind) or (getattr(BloomFilter, file.kind), CAPACITY)
        with self._changing(file, lambda: make(*arguments, RATE, key_type=key_type)) as bloom:
            if file.kind != "static":
                self._insert(bloom, keys)
        return keys

    def add(self, file, keys, then_advance_to=None):
        with self._changing(file) as bloom:
            self._insert(bloom, keys)
            if then_advance_to:
                bloom.advance(then_advance_to)
        return keys

    def combine(self, operation, file, other):
        with self._changing(file) as bloom:
            getattr(bloom, operation)(self._open(other))
            assert bloom.contains(file.keys & other.keys).all()  # before it is saved, too

    def give_type(self, file, key_type):
        with self._changing(file) as bloom:
            bloom.label = f"keys={key_type}"

    def missing(self, file, keys):
        bloom = self._open(file)
        missing = {key for key in keys if key not in bloom}
        assert bloom.contains(keys).tolist() == [key not in missing for key in keys]
        for column in self._columns(keys):
            assert bloom.contains(column).tolist() == [k not in missing for k in column.to_pylist()]
        return missing


class Command:
    KINDS = {"growing": [], "static": ["--static"], "blocked": [f"--keys={CAPACITY}"]}
    KINDS |= {kind: [f"--{kind}", f"--keys={CAPACITY}"] for kind in ("counting", "cuckoo")}

    @staticmethod
    def _run(*arguments, texts=()):
        lines = "".join(f"{text}\n" for text in texts)
        command = [os.environ["BLOOMKIT_PROGRAM"], *arguments]
        done = subprocess.run(command, input=lines, capture_output=True, encoding="utf-8")
        if done.returncode == 2:
            raise Refused(done.stderr)
        assert done.returncode in (0, 1)
        return done.stdout.splitlines()

    @staticmethod
    def _texts(keys, key_type):
        return {key: text for key in keys if (text := text_of(key, key_type)) is not None}

    def make(self, file, key_type, keys):
        texts = self._texts(keys, key_type)
        options = [*self.KINDS[file.kind], *([f"--type={key_type}"] if key_type else [])]
        self._run("build", "-o", file.path, f"--rate={RATE}", *options, texts=texts.values())
        return [*texts, *texts.values()]

    def add(self, file, keys):
        texts = self._texts(keys, file.key_type)
        self._run("add", file.path, texts=texts.values())
        return [*texts, *texts.values()]

    def combine(self, operation, file, other):
        result = file.path.with_name("result")
        self._run(operation, file.path, other.path, "-o", result)
        result.replace(file.path)
        file.kind = "blocked" if file.kind == "live" else file.kind

    def give_type(self, file, key_type):
        self._run("add", file.path, f"--type={key_type}")

    def missing(self, file, keys):
        texts = self._texts(keys, file.key_type)
        absent = self._run("query", "-v", file.path, texts=texts.values())
        return {key for key, text in texts.items() if text in absent}


class History:
    def __init__(self, seed, library, folder, done):
        self._rng = rng = random.Random(seed)
        self._interfaces = [C(library, rng), Python(rng), Command()]
        self._folder, self._done = folder, done
        self._files, self._log = [], [f"seed {seed}"]
        # Most files of one history are alike, or few merges would get past the first check.
        self._usual_kind = KINDS[seed % len(KINDS)]
        self._usual_type = KEY_TYPES[seed // len(KINDS) % len(KEY_TYPES)]

    def _some_keys(self, key_type):
        rng = self._rng
        words = PARSED.get(key_type, WORDS) if rng.random() < 0.9 else WORDS
        first = rng.choice([-20, 1000])  # a batch of 24 keys or more takes another path
        pools = [[], INTEGERS, words, INTEGERS + words, range(first, first + 60)]
        return [key for key in rng.choice(pools) if rng.random() < 0.6]

    def _make(self, interface):
        rng = self._rng
        kind = self._usual_kind if rng.random() < 0.9 else rng.choice(KINDS)
        key_type = rng.choice([None, rng.choice(KEY_TYPES), *[self._usual_type] * 3])
        if isinstance(interface, Command) and kind not in Command.KINDS:
            return None
        file, keys = File(self._folder / f"{len(self._log)}", kind), self._some_keys(key_type)
        self._log[-1] += f" {file.path.name}, {kind}, of type {key_type}, with {keys}"
        file.keys.update(interface.make(file, key_type, keys))
        self._files.append(file)
        return file

    def _add(self, interface):
        file = self._rng.choice(self._files)
        keys = self._some_keys(file.key_type)
        self._log[-1] += f" to {file.path.name}: {keys}"
        if file.kind == "window" and not isinstance(interface, Command):
            # As in a program that starts again much later: only its new keys must stay.
            file.time += 10 * WINDOW
            file.keys = set(interface.add(file, keys, then_advance_to=file.time))
        else:
            file.keys.update(interface.add(file, keys))
        return file

    def _combine(self, interface, operation):
        file, other = self._rng.sample(self._files, 2)
        self._log[-1] += f" {other.path.name} into {file.path.name}"
        interface.combine(operation, file, other)
        file.keys = file.keys | other.keys if operation == "merge" else file.keys & other.keys
        return file

    def _merge(self, interface):
        return self._combine(interface, "merge")

    def _intersect(self, interface):
        return self._combine(interface, "intersect")

    def _give_type(self, interface):
        """Only a type that suits the keys, as the message of a refused merge advises."""
        file = self._rng.choice(self._files)
        key_type = "u64" if all(isinstance(key, int) for key in file.keys) else "text"
        if key_type == "text" and any(isinstance(key, int) for key in file.keys):
            return None
        self._log[-1] += f" {key_type} to {file.path.name}"
        interface.give_type(file, key_type)
        return file

    def step(self):
        step = (
            self._rng.choices([*WEIGHTS], [*WEIGHTS.values()])[0]
            if len(self._files) > 2
            else "make"
        )
        interface = self._rng.choice(self._interfaces)
        name = type(interface).__name__
        self._log.append(f"{name}: {step}")
        try:
            changed = getattr(self, f"_{step}")(interface)
        except Refused as refusal:
            self._log[-1] += f": refused: {refusal}"
            assert len(str(refusal).split()) >= 3, self._story()
            changed = None
        if changed:
            self._done[name, step] += 1
            self._done[changed.kind, changed.key_type] += 1
            self.check(changed)

    def check(self, file):
        keys = [*sorted(file.keys, key=repr), ABSENT]
        for interface in self._interfaces:
            missing = interface.missing(file, keys)
            where = f"{type(interface).__name__} on {file.path.name}"
            assert missing == {ABSENT}, f"{where} misses {missing - {ABSENT}}\n{self._story()}"

    def run(self):
        for _ in range(STEPS):
            self.step()
        for file in self._files:  # a refused step must have lost nothing either
            self.check(file)

    def _story(self):
        return "\n".join(self._log)


def test_no_history_loses_a_key(tmp_path):
    library, done = ctypes.CDLL(os.environ["BLOOMKIT_LIBRARY"]), Counter()
    for seed in range(HISTORIES):
        (folder := tmp_path / str(seed)).mkdir()
        History(seed, library, folder, done).run()

    # Refusing everything would lose no key either.
    expected = {(name, step) for name in ("C", "Python", "Command") for step in WEIGHTS}
    expected |= {(kind, key_type) for kind in KINDS for key_type in KEY_TYPES}
    assert expected - set(done) == {("Command", "intersect")}  # which is for bitmaps
