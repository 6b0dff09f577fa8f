"""Runs the command named by $BLOOMKIT, in a fresh folder for each test."""

import json
import os
import resource
import select
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

BLOOMKIT = os.path.abspath(os.environ["BLOOMKIT"])
MAKE_UNTYPED = os.path.abspath(os.environ["MAKE_UNTYPED"])
IS_SANITIZED = b"__asan_init" in Path(BLOOMKIT).read_bytes()
PATIENCE = 60  # seconds; only a hang takes this long
BOM = b"\xef\xbb\xbf"
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


def lines(items):
    return b"".join(b"%s\n" % (i if isinstance(i, bytes) else str(i).encode()) for i in items)


def keys(first, last=None):
    numbers = range(first) if last is None else range(first, last)
    return b"".join(b"https://example.com/%d\n" % number for number in numbers)


def write(name, content):
    Path(name).write_bytes(content)


def read(name):
    return Path(name).read_bytes()


def make_untyped(name, key, kind="growing", keys=0, rate=0.01, merged=()):
    subprocess.run([MAKE_UNTYPED, kind, str(keys), str(rate), name, *merged], input=key, check=True)


def snapshot():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def limit_file_size(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def default_signals():
    """A test runner may have been started with some of them ignored."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def command_line(arguments):
    return [BLOOMKIT, *(arguments.split() if isinstance(arguments, str) else arguments)]


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def call(self, arguments, text=b"", **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        if "stdin" not in options:
            options["input"] = text
        return subprocess.run(command_line(arguments), timeout=PATIENCE, check=False, **options)

    def ok(self, arguments, text=b"", status=0, **options):
        """Returns the output of a run that has no complaint."""
        result = self.call(arguments, text, **options)
        self.assertEqual((result.returncode, result.stderr), (status, b""), arguments)
        return result.stdout

    def refused(self, arguments, *phrases, text=b"", **options):
        """A run must fail with one line that has the phrases, and leave every file as it was."""
        before = snapshot()
        result = self.call(arguments, text, **options)
        self.assertEqual(result.returncode, 2, (arguments, result.stderr))
        self.assertRegex(result.stderr, rb"\Abloomkit: [^\x00-\x1f]+\n\Z")
        for phrase in phrases:
            self.assertIn(phrase, result.stderr.decode())
        self.assertTrue(snapshot() == before, f"{arguments} changed a file")

    def info(self, name):
        return json.loads(self.ok(["info", "--json", name]))

    def assert_holds(self, name, text):
        self.assertEqual(self.ok(["query", "-vc", name], text, status=1), b"0\n")

    def start(self, arguments, **options):
        process = subprocess.Popen(command_line(arguments), bufsize=0, **{**PIPES, **options})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def await_output(self, stream):
        self.assertTrue(select.select([stream], [], [], PATIENCE)[0], "nothing came out")

    def await_true(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.02)

    def exchange(self, process, text, expected):
        """Sends text down a pipe that stays open, and waits for the answer."""
        process.stdin.write(text)
        self.await_output(process.stdout)
        self.assertEqual(process.stdout.read(4096), expected)

    def assert_ends(self, process, status=0):
        """It may have waited for its turn, but has no other complaint."""
        self.assertEqual(process.wait(PATIENCE), status)
        self.assertRegex(process.stderr.read(), rb"\A(bloomkit: waiting for another .*\n)?\Z")
