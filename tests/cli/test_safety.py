"""Nothing is lost: not to a wrong name, a failed write, another process or a signal."""

import os
import pty
import signal
import time

from support import PATIENCE, CommandTest, keys, limit_file_size, lines, read, write


class Files(CommandTest):
    def test_standard_output_is_written_where_it_stands(self):
        write("keys", b"1\n")
        for arguments in ("build keys -o -", "build --ints keys -o -"):
            write("out", b"before")
            with open("out", "ab") as stdout:
                self.ok(arguments, stdout=stdout)
            self.assertEqual(read("out"), b"before" + self.ok(arguments))
            self.refused(arguments, "standard output", preexec_fn=lambda: os.close(1))
        with open("keys", "ab") as stdout:
            self.refused("build keys -o -", "keys: standard output", stdout=stdout)

    def test_a_query_outlives_a_copy_over_its_filter(self):
        self.ok("build -o f --keys 1e6", b"a\n")
        process = self.start("query f")
        self.exchange(process, b"a\n", b"a\n")
        write("f", b"")
        self.exchange(process, b"a\n", b"a\n")

    def test_the_declared_keys_always_fit(self):
        unlucky = lines(range(1070001, 1080001))
        self.ok("build -o f --keys 10000 --rate 0.001", unlucky)
        self.assertGreater(self.info("f")["present_rate"], 0.001)

    def test_slips_on_the_command_line(self):
        self.refused("biuld keys -o f", "biuld", "not a verb")
        for arguments in ("dedupe --state -", "info -", "merge - -o f"):
            self.refused(arguments, "/dev/stdin")

    def setUp(self):
        super().setUp()
        write("keys", keys(100))
        self.ok("build keys -o f --keys 1e5")

    def test_inputs_are_never_overwritten(self):
        os.symlink("keys", "soft")
        os.link("keys", "hard")
        for name in ("keys", "./keys", "soft", "hard"):
            self.refused(f"build keys -o {name}", "also an input")
        with open("keys", "rb") as stdin:
            self.refused("build -o keys", "also an input", stdin=stdin)
        for arguments in ("merge f -o f", "add f f", "dedupe f --state f"):
            self.refused(arguments, "also an input")

    def test_standard_output_may_not_lead_into_an_input(self):
        for arguments, name in [("dedupe keys", "keys"), ("query f keys", "keys"), ("info f", "f"),
                                ("query f keys", "f"), ("dedupe keys --state s", "s")]:  # fmt: skip
            with open(name, "ab") as stdout:
                self.refused(arguments, f"{name}: standard output", stdout=stdout)

    def test_only_our_files_and_empty_ones_are_replaced(self):
        os.symlink("notes", "link")
        for content in (b"precious\n" * 100, b"x"):
            write("notes", content)
            for arguments in ("build keys -o notes", "build keys -o link", "merge f -o notes",
                              "add notes", "dedupe keys --state notes"):  # fmt: skip
                self.refused(arguments, "not a bloomkit file")
        self.refused("build keys -o .", "Is a directory")
        for arguments in ("dedupe keys --state link", "build keys -o link"):
            write("notes", b"")
            self.ok(arguments)
            self.assert_holds("notes", keys(100))

    def test_a_damaged_file_is_named(self):
        write("f", read("f")[:-1])
        for verb in ("query", "add", "info"):
            self.refused(f"{verb} f", "f: ", "damaged")

    def test_a_failed_save_leaves_the_old_file(self):
        self.refused("add f", "f: File too large", text=b"a\n", preexec_fn=limit_file_size(4096))

    def test_racing_changes_lose_nothing(self):
        self.ok("build -o counting --counting --keys 9000 --rate 1e-9", keys(4000))
        runs = []
        for part in range(4):
            write(f"old{part}", keys(1000 * part, 1000 * part + 1000))
            write(f"new{part}", keys(1000 * part + 4000, 1000 * part + 5000))
            runs += [f"add counting new{part}", f"remove counting old{part}"]
        for process in [self.start(run) for run in runs]:
            self.assert_ends(process)
        self.assertTrue(self.ok("query counting", keys(8000)) == keys(4000, 8000))

    def test_changes_wait_for_a_state_that_is_still_new(self):
        first = self.start("dedupe --state s")
        self.exchange(first, b"a\n", b"a\n")
        write("more", b"a\nb\n")
        second = self.start("dedupe more --state s")
        adder = self.start("add s keys")
        for waiting in (second, adder):
            said = waiting.stderr.readline()
            self.assertEqual(said, b"bloomkit: waiting for another command to finish with s\n")
        first.stdin.close()
        self.assertEqual(second.communicate(timeout=PATIENCE), (b"b\n", b""))
        self.assertEqual(adder.wait(PATIENCE), 0)
        self.assert_holds("s", b"a\nb\n" + keys(100))


class Pipes(CommandTest):
    def test_lines_come_out_as_they_come_in(self):
        self.ok("build -o f", b"1\n23\n")
        for arguments in ("dedupe", "dedupe --ints", "dedupe --state s", "query f"):
            process = self.start(arguments, preexec_fn=lambda: os.set_blocking(0, False))
            self.exchange(process, b"1\n2", b"1\n")
            self.exchange(process, b"3\n", b"23\n")
            process.stdin.close()
            self.assert_ends(process)

    def test_a_closed_pipe_ends_it_quietly_and_records_nothing(self):
        process = self.start("dedupe --state s")
        self.exchange(process, b"a\n", b"a\n")
        process.stdout.close()
        process.stdin.write(b"b\n")
        self.assert_ends(process, -signal.SIGPIPE)
        self.assertEqual(os.listdir(), [])

    def test_write_errors_are_reported_and_record_nothing(self):
        self.ok("build --ints -o f", b"1\n")
        write("out", bytes(1 << 20))
        for arguments in ("dedupe", "dedupe --state f", "dedupe --state new", "query f", "list f",
                          "query -c f", "info f", "plan --keys 1", "--help"):  # fmt: skip
            with open("out", "ab") as stdout:
                self.refused(arguments, "standard output: File too large", text=b"1\n2\n",
                             stdout=stdout, preexec_fn=limit_file_size(1 << 20))  # fmt: skip

    def test_closed_streams_are_errors(self):
        self.refused("dedupe --state s", "output: ", text=b"a\n", preexec_fn=lambda: os.close(1))
        self.refused("build -o f", "standard input: ", preexec_fn=lambda: os.close(0))


class Terminal(CommandTest):
    def test_long_work_shows_progress_at_a_terminal_only(self):
        write("keys", keys(150_000))
        shown, silenced = pty.openpty(), pty.openpty()
        processes = [
            self.start("dedupe keys", stderr=shown[1]),
            self.start("dedupe keys --no-progress", stderr=silenced[1]),
            self.start("dedupe keys"),
        ]
        for process in processes:
            self.await_output(process.stdout)
        time.sleep(0.6)  # their pipes are full, which makes the work long
        for process in processes:
            self.assertTrue(process.stdout.readall() == read("keys"))
        self.assert_ends(processes[2])
        texts = []
        for reader, terminal in (shown, silenced):
            os.write(terminal, b"$")
            texts.append(b"")
            while not texts[-1].endswith(b"$"):
                texts[-1] += os.read(reader, 4096)
        self.assertRegex(texts[0], rb"\[#+-+\] \d+% .*B/s  \d+s left.*\r +\r\$$")
        self.assertEqual(texts[1], b"$")

    def test_a_live_pipeline_shows_no_bar(self):
        reader, terminal = pty.openpty()
        process = self.start("dedupe", stderr=terminal)
        self.exchange(process, b"a\n", b"a\n")
        time.sleep(0.6)
        self.exchange(process, b"b\n", b"b\n")
        self.exchange(process, b"c\n", b"c\n")
        os.write(terminal, b"$")
        self.assertEqual(os.read(reader, 4096), b"$")

    def test_a_filter_is_not_written_to_a_terminal(self):
        self.refused("build -o -", "terminal", stdout=pty.openpty()[1])
