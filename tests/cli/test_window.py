"""dedupe --window. No test depends on how soon the command runs, only on time that has passed."""

import glob
import os
import time
import unittest

from support import IS_SANITIZED, CommandTest, keys

FAKETIME = glob.glob("/usr/lib/*/faketime/libfaketime.so.1")


class Window(CommandTest):
    def test_a_line_is_printed_once_within_the_window(self):
        text = keys(20_000)
        for options in ("", "--state s", "--type u64 -d / -f 4"):
            self.assertTrue(self.ok(f"dedupe --window 1h {options}", keys(9) + text * 2) == text)
        self.assertEqual(self.ok("dedupe --state s", keys(20_001)), keys(20_000, 20_001))
        self.assertEqual(self.ok("dedupe --window 1h --repeated", b"a\nb\na\n"), b"a\n")
        self.assertEqual(
            [self.info("s")[fact] for fact in ("kind", "window")], ["window", 3600_000]
        )

    def test_a_line_that_keeps_coming_is_printed_again(self):
        for options in ("", "--state s"):
            process = self.start(f"dedupe --window 0.2s {options}")
            began = time.monotonic()
            self.exchange(process, b"a\n", b"a\n")
            os.set_blocking(process.stdout.fileno(), False)
            self.await_true(lambda run=process: run.stdin.write(b"a\n") and run.stdout.read(2))
            self.assertGreater(time.monotonic() - began, 0.19)

    def test_a_lines_time_runs_from_when_it_was_printed(self):
        process = self.start("dedupe --window 200ms --state s")
        self.exchange(process, b"a\n", b"a\n")
        time.sleep(0.3)
        self.assertEqual(process.communicate(b"a\n"), (b"a\n", b""))

    @unittest.skipUnless(FAKETIME and not IS_SANITIZED, "it needs libfaketime")
    def test_restarts_and_a_clock_that_is_set_back(self):
        def run(minutes, arguments, text, status=0):
            clock = {"LD_PRELOAD": FAKETIME[0], "FAKETIME": f"{minutes:+}m"}
            return self.ok(arguments, text, status, env={**os.environ, **clock})

        dedupe = "dedupe --window 1h -i --state s"
        self.assertEqual(run(0, dedupe, b"a\n"), b"a\n")
        self.assertEqual(run(55, dedupe, b"a\nb\n"), b"b\n")
        self.assertEqual(run(80, "query s", b"a\nb\n"), b"b\n")
        self.assertEqual(run(80, dedupe, b"a\nb\n"), b"a\n")
        back = -10 * 365 * 24 * 60
        self.assertEqual(run(back, dedupe, b"a\nb\nc\n"), b"c\n")
        self.assertEqual(run(back + 55, dedupe, b"a\nb\nc\n"), b"b\n")
        run(back + 100, "add s", b"d\n")
        self.assertEqual(run(back + 150, dedupe, b"a\nb\nc\nd\n"), b"a\nb\nc\n")

    def test_states_and_options_that_do_not_fit(self):
        self.ok("dedupe --window 90m --state s")
        self.ok("dedupe --window 1.5h --state s")
        self.refused("dedupe --window 1d --state s", "its window is 90m")
        self.refused("dedupe --state s --rate 1e-15", "--rate 1e-12")
        self.refused("merge s s -o f", "window")
        for options in ("", "--ints"):
            self.ok(f"dedupe --state forever{options} {options}")
            self.refused(f"dedupe --window 1h --state forever{options}", "never forgets")
        self.refused("dedupe --window 1h --ints", "--type u64")
        for text in ("0s", "-1h", "1M", "1y", "h", "60"):
            self.refused(f"dedupe --window={text}", f"--window: '{text}'")
