"""Live files, which another process has open and is changing."""

import os
import subprocess

from support import CommandTest, lines, write

LIVE_USER = os.path.abspath(os.environ["LIVE_USER"])


class Live(CommandTest):
    def start_user(self, kind):
        """The user's file has the name of its kind, and holds the integer 1."""
        user = subprocess.Popen(
            [LIVE_USER, kind, kind], bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.addCleanup(user.__exit__, None, None, None)
        self.exchange(user, b"+1\n", b"0\n")
        return user

    def test_changes_are_made_in_place(self):
        for kind in ("filter", "bitmap"):
            user = self.start_user(kind)
            self.ok(f"add {kind} --type u64", b"2\n")
            self.exchange(user, b"?2\n", b"1\n")
            self.exchange(user, b"+3\n", b"0\n")
            self.assertEqual(self.ok(f"query {kind} --type u64", lines(range(5))), b"1\n2\n3\n")
            self.assertTrue(self.info(kind)["live"])
        self.ok("remove bitmap -e 1 -e 5000")
        self.exchange(user, b"?1\n", b"0\n")
        self.assertEqual(self.ok("dedupe --state bitmap", b"3\n4\n"), b"4\n")
        self.exchange(user, b"?4\n", b"1\n")
        self.assertEqual(self.ok("list bitmap"), b"2\n3\n4\n")

    def test_integers_reach_a_program_without_a_type(self):
        user = self.start_user("filter")
        self.assertEqual(self.call("add filter -e 2").returncode, 0)
        self.exchange(user, b"?2\n", b"1\n")

    def test_it_is_never_replaced(self):
        self.ok("build --ints -o other -e 7")
        for kind in ("filter", "bitmap"):
            self.start_user(kind)
            for verb in ("build", "merge other", "subtract other other"):
                self.refused(f"{verb} -o {kind}", f"{kind}: a live file")
        self.ok("merge bitmap other -o both")
        self.assertEqual(self.ok("list both"), b"1\n7\n")
        self.assertNotIn("live", self.info("both"))

    def test_a_faulty_file_changes_nothing(self):
        self.start_user("bitmap")
        write("keys", b"5\n" * 20_000 + b"1000\n")
        self.refused("add bitmap keys", "line 20001", "0 to 999")

    def test_overfilling_is_reported_and_loses_no_key(self):
        self.start_user("filter")
        result = self.call("add filter --type text", lines(range(20_000)))
        self.assertEqual(result.returncode, 2)
        self.assertIn(b"all the keys were added", result.stderr)
        self.ok("query filter -v --type text", lines(range(20_000)), status=1)
        self.refused("remove filter -e 1", "cannot remove")
        self.refused("dedupe --state filter", "fixed size")
