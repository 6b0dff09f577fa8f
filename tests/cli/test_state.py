"""However `dedupe --state` and its reader end, no line is lost and none is cut."""

import fcntl
import os
import random
import signal
import subprocess
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import (
    PATIENCE,
    CommandTest,
    command_line,
    default_signals,
    keys,
    limit_file_size,
    lines,
    read,
    write,
)

NOBODY = 65534
STOPS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def take(stream, size):
    taken = b""
    while len(taken) < size and (more := stream.read(size - len(taken))):
        taken += more
    return taken


class State(CommandTest):
    def await_saved(self, name, text):
        self.await_true(lambda: self.call(["query", "-vc", name], text).stdout == b"0\n")

    def test_lines_still_in_the_pipe_were_not_printed(self):
        for ends_first in (False, True):
            process = self.start(f"dedupe --state s{ends_first}")
            process.stdin.write(lines(range(5000)))
            if ends_first:
                process.stdin.close()
            self.await_output(process.stdout)
            process.send_signal(signal.SIGUSR1)
            process.stdout.close()
            process.stdin.close()
            self.assert_ends(process, -signal.SIGPIPE)
            again = self.ok(f"dedupe --state s{ends_first}", lines(range(5000)))
            self.assertTrue(again == lines(range(5000)))

    def test_what_a_reader_has_read_counts_as_delivered(self):
        process = self.start("dedupe --state s")
        self.exchange(process, b"a\nb\n", b"a\nb\n")
        process.stdout.close()
        process.stdin.close()
        self.assert_ends(process)
        self.assertEqual(self.ok("dedupe --state s", b"a\nb\nc\n"), b"c\n")

    def test_a_key_in_the_pipe_is_known_by_any_spelling(self):
        for kind, first, again in [("hex", b"ab", b" 0xAB"), ("casefold", b"A", b"a")]:
            process = self.start(f"dedupe --state {kind} --type {kind}")
            process.stdin.write(lines([first]))
            self.await_output(process.stdout)
            self.assertEqual(process.communicate(lines([again]))[0], lines([first]))

    def test_an_idle_run_saves_unasked(self):
        process = self.start("dedupe --state s")
        self.exchange(process, b"a\n", b"a\n")
        self.await_saved("s", b"a\n")
        process.kill()
        process.wait(PATIENCE)
        self.assertEqual(self.ok("dedupe --state s", b"a\nb\n"), b"b\n")

    def test_a_checkpoint_has_just_the_lines_that_were_taken(self):
        process = self.start("dedupe --state s")
        process.stdin.write(b"one\ntwo\nthree\n")
        self.assertEqual(take(process.stdout, 6), b"one\ntw")
        process.send_signal(signal.SIGUSR1)
        self.await_saved("s", b"one\n")
        self.assertEqual(take(process.stdout, 2), b"o\n")
        process.stdout.close()
        process.stdin.write(b"four\n")
        self.assert_ends(process, -signal.SIGPIPE)
        self.assertEqual(self.ok("query s", b"one\nthree\nfour\n"), b"one\n")

    def test_a_stop_request_saves_the_state(self):
        for number in STOPS:
            process = self.start(f"dedupe --state s{number}", preexec_fn=default_signals)
            self.exchange(process, b"a\nunfinished", b"a\n")
            process.send_signal(number)
            self.assert_ends(process, -number)
            again = self.ok(f"dedupe --state s{number}", b"a\nunfinished")
            self.assertEqual(again, b"unfinished\n")

    def test_a_stop_with_a_stalled_reader_records_just_what_it_took(self):
        write("keys", lines(number // 2 for number in range(200_000)))
        runs = ("dedupe keys --state lines", "dedupe keys --state ints --ints")
        processes = [self.start(run) for run in runs]
        for process in processes:
            self.assertTrue(take(process.stdout, len(lines(range(700)))) == lines(range(700)))
            process.terminate()
        for process, run in zip(processes, runs, strict=True):
            self.assert_ends(process, -signal.SIGTERM)
            self.assertTrue(self.ok(run) == lines(range(700, 100_000)), run)

    def test_a_stop_finishes_a_line_that_is_longer_than_the_pipe(self):
        long_line = b"x" * (3 << 20) + b"\n"
        write("keys", long_line + b"y" + long_line)
        process = self.start("dedupe keys --state s")
        first = take(process.stdout, 100)
        process.terminate()
        self.assertIn(len(first + process.stdout.readall()), (len(long_line), len(read("keys"))))
        self.assert_holds("s", long_line)

    def test_no_line_is_appended_to_a_scrap(self):
        write("keys", keys(5000))
        self.ok("dedupe --state s")
        with open("out", "ab") as stdout:
            limit = limit_file_size(len(keys(4000)) + 5)
            self.assertEqual(
                self.call("dedupe keys --state s", stdout=stdout, preexec_fn=limit).returncode, 2
            )
            self.ok("dedupe keys --state s", stdout=stdout)
        self.assertTrue(read("out") == keys(4000) + b"https\n" + keys(5000))

    def test_repeats_across_runs(self):
        self.assertEqual(self.ok("dedupe --repeated --state s", b"a\nb\na\na\n"), b"a\na\n")
        self.assertEqual(self.ok("dedupe --repeated --state s", b"b\nc\n"), b"b\n")

    def test_a_link_to_a_state_that_is_not_there_yet(self):
        os.mkdir("folder")
        os.symlink("s" * 255, "folder/link")
        self.assertEqual(self.ok("dedupe --state folder/link", b"a\n"), b"a\n")
        self.assertEqual(sorted(os.listdir("folder")), ["link", "s" * 255])
        self.assert_holds("folder/link", b"a\n")

    def test_the_turn_is_kept_through_checkpoints(self):
        first = self.start("dedupe --state s")
        self.exchange(first, b"a\n", b"a\n")
        others = []
        for number in range(20):
            self.exchange(first, b"%d\n" % number, b"%d\n" % number)
            others.append(self.start(f"add s -e other{number}"))
            first.send_signal(signal.SIGUSR1)
        self.await_saved("s", lines(range(20)))
        self.assertEqual([other.poll() for other in others], [None] * 20)
        first.stdin.close()
        for process in (first, *others):
            self.assert_ends(process)
        self.assert_holds("s", lines(range(20)) + lines(f"other{number}" for number in range(20)))
        self.assertEqual(os.listdir(), ["s"])

    def test_runs_that_race_for_a_new_state_print_each_line_once(self):
        write("keys", keys(100))
        with open("out", "ab") as stdout:
            for process in [self.start("dedupe keys --state s", stdout=stdout) for _ in range(8)]:
                self.assert_ends(process)
        self.assertEqual(read("out"), keys(100))

    def test_a_locked_file_is_read_through_its_lock(self):
        """On SMB no other descriptor may read it. Here, none can be opened."""
        self.ok("build -o f", b"a\n")
        os.chmod(".", 0o777)
        os.chmod("f", 0o666)
        reader, terminal = os.openpty()
        with open("f", "rb") as held:
            fcntl.flock(held, fcntl.LOCK_EX)
            adder = self.start("add f -e b", stderr=terminal, **self.unprivileged())
            self.await_output(reader)
            os.chmod("f", 0)
        self.assertEqual(adder.wait(PATIENCE), 0)
        os.chmod("f", 0o666)
        self.assert_holds("f", b"a\nb\n")

    def unprivileged(self):
        if os.getuid() != 0:
            return {}
        try:
            subprocess.run(command_line("--version"), user=NOBODY, capture_output=True, check=True)
        except (OSError, subprocess.CalledProcessError):
            self.skipTest("other users cannot run this build")
        return {"user": NOBODY}

    @unittest.skipUnless(os.getuid() == 0, "it takes two users")
    def test_a_state_that_cannot_be_saved_is_refused_before_printing(self):
        self.ok("dedupe --state s")
        os.chmod("s", 0o666)
        os.chmod(".", 0o1777)
        result = self.call("dedupe --state s", b"a\n", **self.unprivileged())
        self.assertEqual((result.returncode, result.stdout, os.listdir()), (2, b"", ["s"]))

        os.chmod(".", 0o733)
        result = self.call("dedupe --state s", b"a\n", **self.unprivileged())
        self.assertEqual((result.returncode, result.stdout), (0, b"a\n"))
        self.assert_holds("s", b"a\n")


def interrupted_run(source, arguments, size):
    """Returns what the reader took, and whether it read to the end."""
    process = subprocess.Popen(
        command_line(arguments), bufsize=0, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    with process:
        taken = take(process.stdout, source.choice((0, source.randrange(size // 8))))
        time.sleep(source.random() / 500)
        if taken and source.random() < 0.7:
            process.send_signal(signal.SIGUSR1)
            time.sleep(source.random() / 200)
        ending = source.choice((signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, None))
        if ending:
            process.send_signal(ending)
        reads_on = ending is not None and source.random() < 0.6
        if reads_on:
            if ending == signal.SIGKILL:
                process.wait(PATIENCE)
            taken += process.stdout.readall()
        process.stdout.close()
        status = process.wait(PATIENCE)
        assert status in (0, -signal.SIGPIPE, -(ending or 0)), (status, process.stderr.read())
    return taken, reads_on


class Ordeal(CommandTest):
    def endure(self, seed):
        source = random.Random(seed)
        widths = ((1, 30), (1, 30), (3000, 9000), (1, 2000))[seed % 4]
        count = 600_000 // sum(widths)
        distinct = [b"%0*d" % (source.randint(*widths), number) for number in range(count)]
        text = lines(distinct[source.randrange(i + 1)] + b"\n" + distinct[i] for i in range(count))
        write(f"keys{seed}", text)
        arguments = f"dedupe keys{seed} --state s{seed}" + (" --ints" if seed % 4 == 1 else "")
        printed = set()
        for _ in range(15):
            taken, is_all = interrupted_run(source, arguments, len(text))
            *whole, scrap = taken.split(b"\n")
            self.assertEqual(len(whole), len(set(whole)), seed)
            self.assertFalse(is_all and scrap, f"seed {seed}: a line was cut")
            printed.update(whole)
            state = Path(f"s{seed}")
            self.assertTrue(not state.exists() or state.stat().st_size > 0, seed)
        printed.update(self.ok(arguments).splitlines())
        self.assertTrue(printed == set(distinct), seed)
        self.assertEqual(self.ok(arguments), b"")

    def test_300_kills_signals_and_dying_readers(self):
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(self.endure, range(20)))
