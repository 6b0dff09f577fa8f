"""Files that record no key type, as programs make them by default."""

import struct

from support import CommandTest, lines, make_untyped


def integer(value):
    """The bytes that a program's integer key has in an untyped filter."""
    return struct.pack("<Q", value % 2**64)


class Integers(CommandTest):
    def warned(self, arguments, text):
        result = self.call(arguments, text)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stderr, rb"\Abloomkit: f: it has no key type, .*--type u64\n\Z")
        return result.stdout

    def test_query_tries_both_forms(self):
        for value in (0, 7, -5, -(2**63), 2**64 - 1):
            others = lines(["07", " 7", "7 ", "-0", "7.0", "x", 2**64, *range(8, 20_000)])
            for key in (integer(value), str(value).encode()):
                make_untyped("f", key, rate=1e-12)
                self.assertEqual(self.warned("query f", others + lines([value])), lines([value]))

    def test_other_keys_draw_no_warning(self):
        make_untyped("f", b"a", "cuckoo", 100, 1e-9)
        self.ok("add f -e 007 -e 1.5")
        self.assert_holds("f", b"a\n007\n1.5\n")
        self.ok("remove f -e a")

    def test_add_stores_both_forms(self):
        text = lines(range(-5, 10_000))
        for kind in ("growing", "blocked", "cuckoo", "counting"):
            make_untyped("f", b"a", kind, 30_000)
            self.warned("add f", text)
            self.assertNotIn("key_type", self.info("f"))
            for name in ("text", "u64"):
                self.assertEqual(self.ok(f"query f --type {name}", text), text)

    def test_dedupe_knows_and_stores_both_forms(self):
        for options, printed in (("", b"8\na\n"), ("--repeated", b"7\n8\n")):
            make_untyped("f", integer(7), rate=1e-12)
            self.assertEqual(self.warned(f"dedupe --state f {options}", b"7\n8\na\n8\n"), printed)
            for name in ("text", "u64"):
                self.ok(f"query f --type {name} -e 8")

    def test_remove_asks_which(self):
        for name, key in (("u64", integer(7)), ("text", b"7")):
            make_untyped("f", key, "cuckoo", 100, 1e-9)
            self.refused("remove f -e 7", "--type text or --type u64")
            self.ok(f"remove f -e 7 --type {name}")
            self.assertEqual(self.info("f")["estimated_keys"], 0)

    def test_a_command_that_writes_records_the_type(self):
        for name, key, old, new in [
            ("u64", integer(7), "7", "8"),
            ("text", b"7", "7", "8"),
            ("hex", b"\xab", "AB", "cd"),
        ]:
            for command in ("add f", "dedupe --state f"):
                make_untyped("f", key, rate=1e-12)
                self.ok(f"{command} --type {name} -e {new}")
                self.assertEqual(self.info("f")["key_type"], name)
                self.assert_holds("f", lines([old, new]))
        make_untyped("f", b"", "bitmap")
        self.ok("add f --type ipv4 -e 0.0.1.2")
        self.assertEqual(self.ok("list f"), b"0.0.0.1\n0.0.1.2\n")


class Merges(CommandTest):
    KINDS = (("", "growing", 1), ("--keys 10", "blocked", 10), ("--cuckoo", "cuckoo", 1000))

    def test_they_are_refused_until_the_type_is_given(self):
        for options, kind, keys in self.KINDS:
            for name, key in (("text", b"1"), ("u64", integer(1))):
                make_untyped("old", key, kind, keys)
                self.ok(f"build -o new {options} --type {name} -e 2")
                for order in ("old new", "new old"):
                    self.refused(f"merge {order} -o f", "old: it has no key", f"--type {name}")
                    self.ok(f"merge {order} -o f --type {name}")
                    self.assertEqual(self.info("f")["key_type"], name)
                    self.assert_holds("f", b"1\n2\n")

    def test_an_empty_one_takes_the_others_type(self):
        for options, kind, keys in self.KINDS:
            make_untyped("empty", b"", kind, keys)
            self.ok(f"build -o new {options} -i -e Alice")
            for order in ("empty new new", "new empty"):
                self.ok(f"merge {order} -o f")
                self.assert_holds("f", b"ALICE\n")

    def test_no_type_is_changed_and_nothing_is_called_folded(self):
        make_untyped("old", b"Bob")
        self.ok("build -o folded -i -e Alice")
        self.refused("merge folded old -o f", "old: it has no key type", "again with -i")
        self.refused("merge folded old -o f --type casefold", "old: built without -i")
        self.ok("build -o text -e 1")
        self.refused("merge text -o f --type u64", "text: built without -i or --type")

    def test_one_file_can_be_given_a_type(self):
        make_untyped("old", integer(-5), rate=1e-9)
        self.ok("merge old -o f --type u64")
        self.assertEqual(self.ok("query f", b"-5\n5\n"), b"-5\n")

    def test_a_bitmap_holds_integers_with_or_without_a_type(self):
        make_untyped("old", b"", "bitmap")
        self.ok("build --ints -o new -e 2")
        self.ok("merge old new -o f")
        self.assertEqual(self.ok("list f"), b"1\n2\n")
        self.ok("build --ints --type ipv4 -o addresses -e 0.0.0.2")
        self.ok("merge old addresses -o f --type ipv4")
        self.assertEqual(self.ok("list f"), b"0.0.0.1\n0.0.0.2\n")


class Windows(CommandTest):
    def test_add_takes_a_programs_filter_only_before_its_clock_starts(self):
        make_untyped("f", b"a", "window", keys=5000)
        self.refused("add f -e b", "counts time as its own program does")
        self.assert_holds("f", b"a\n")
        make_untyped("f", b"a", "window", keys=0)
        self.ok("add f -e b")
        self.assert_holds("f", b"a\nb\n")
        self.assertEqual(self.info("f")["time"], 0)
