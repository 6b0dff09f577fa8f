"""Folded case, and keys that are bytes, integers or addresses."""

import gzip
import struct
from pathlib import Path

from support import CommandTest, lines, make_untyped, read, write


class Forms(CommandTest):
    def test_case_is_folded(self):
        first = ["Straße", "ÉCOLE", "ΣΟΦΟΣ", "ΐ" * 50, "abc[", "abc{", "ecole"]
        again = ["STRASSE", "école", "σοφος", "\u03b9\u0308\u0301" * 50, "ABC["]
        for options in ("", "--state s"):
            self.assertEqual(self.ok(f"dedupe -i {options}", lines(first + again)), lines(first))

    def test_folding_needs_utf8(self):
        letters = "アヂ".encode("shift_jis")  # 83 41 and 83 61
        text = lines([letters[:2], letters[2:]])
        self.ok("build -i -o f")
        for arguments in ("dedupe -i", "dedupe -i -f 1", "add f", "query f"):
            self.refused(arguments, "line 1", "not UTF-8", "iconv", "--binary", text=text)
        converted = text.decode("shift_jis").encode()
        self.assertEqual(self.ok("dedupe -i", converted), converted)
        self.assertEqual(self.ok("dedupe -i --binary", b"\xffA\xe9\n\xffa\xe9\n"), b"\xffA\xe9\n")
        table = b"a,b,c\nX,Y,\xe9\nx,y,\xff\n"
        self.assertEqual(self.ok("dedupe -i --csv -f a -f b", table), b"a,b,c\nX,Y,\xe9\n")
        self.refused("dedupe -i --csv", "line 2", "not UTF-8", text=table)

    def test_comments_in_lists_of_hex_and_numbers(self):
        for options, (one, two, three) in {
            "--type ipv4": ("1.0.0.1", "1.0.0.2", "1.0.0.3"),
            "--type hex": ("ab", "cd", "ef"),
            "--type u64": ("-1", "2", "3"),
            "--ints": ("1", "2", "3"),
        }.items():
            notes = ["\ufeff# Last updated: 1 May", "; a, b", "  #", f"#{one}"]
            rows = [f"{one} ; SBL1", f"{two}# seen", f"{three}\t; # x\r", f"{one} #"]
            text = lines([*notes, *rows, *notes])
            for split in ("", "-w -f 1", "-d : -f 1"):
                self.assertEqual(self.ok(f"dedupe {options} {split}", text), lines(rows[:3]))
            self.ok(f"build -o f {options}", text)
            self.assert_holds("f", lines([one, two, three]))
        self.assertEqual(self.ok("dedupe --ints -w -f 2", b"# 5 rows\na 5\n"), b"a 5\n")
        self.assertEqual(self.ok("dedupe --ints -f 2", b"# a title\n#1\t5\n"), b"#1\t5\n")
        self.assertEqual(self.ok("dedupe", b"#a\na #\na\n"), b"#a\na #\na\n")

    def test_comments_are_passed_over_while_keys_are_counted(self):
        text = b"# a list\nx:ab\ny:\nz:cd\n"
        write("list.gz", gzip.compress(text))
        for source in ("--cuckoo", "--counting", "list.gz"):
            self.ok(f"build -o f --type hex -d : -f 2 {source}", text)
            self.assert_holds("f", b"ab\ncd\n")

    def test_what_only_looks_like_a_comment_is_refused(self):
        self.refused("dedupe --ints", "'1;2'", text=b"1;2\n")
        self.refused("dedupe --ints -d , -f 2", "'#N/A'", text=b"a,#N/A\n")
        self.refused("dedupe --ints -d ; -f 2", "'x'", text=b";x\n")
        self.refused("dedupe --ints --csv", "'#N/A'", text=b"a\n#N/A\n")

    def test_a_list_whose_keys_start_with_a_hash_is_not_taken_for_comments(self):
        for options, text in (("--type hex", b"#ff0000\n#00ff00\n"), ("--ints", b"#12\n#13\n")):
            self.refused(f"build -o f {options}", "line 1", "a key or a comment", text=text)
            bare = text.replace(b"#", b"")
            self.assertEqual(self.ok(f"dedupe {options}", bare), bare)
            self.assertEqual(self.ok(f"dedupe {options}", b"# " + text[1:] + b"10\n"), b"10\n")

    def test_a_range_of_addresses_is_named(self):
        self.refused("dedupe --type ipv4 -e 10.0.0.1/index.html", "not an IPv4 address")
        for text in ("10.0.0.0/8", "10.0.0.0/8 ; SBL1", "10.0.0.1-10.0.0.9", "1.0.0.1 - 1.0.0.9"):
            self.refused("dedupe --type ipv4", "is a range", "single addresses", text=lines([text]))

    def test_types_make_the_keys_of_a_programs_bytes_and_integers(self):
        """A program's integer key is its eight little-endian bytes."""
        for kind, text, key in [
            ("hex", " AB00cd ", b"\xab\0\xcd"),
            ("hex", "0xab", b"\xab"),
            ("u64", "018446744073709551615", b"\xff" * 8),
            ("u64", "258", struct.pack("<Q", 258)),
            ("ipv4", "192.0.2.1", struct.pack("<Q", 0xC0000201)),
        ]:
            make_untyped("f", key, rate=1e-9)
            asked = lines([text])
            self.assertEqual(self.ok(f"query f --type {kind}", asked + b" \n"), asked)
            self.ok("query f --type text", asked, status=1)
        self.refused("query f -i", "f: built without -i")

    def test_the_file_remembers(self):
        for options, built, asked, name in [
            ("-d : -f 1 --type hex", "AB12CD:7", "ab12cd", "hex"),
            ("-i", "Émile", "éMILE", "casefold"),
            ("--type u64", "007", "7", "u64"),
        ]:
            self.ok(f"build -o f --counting {options}", lines([built]))
            self.ok(f"add f -e {asked}")
            self.ok("merge f f -o g")
            self.assertEqual(self.info("g")["key_type"], name)
            self.ok(f"remove f -e {asked}")
            self.assert_holds("f", lines([asked]))
            self.ok(f"remove f -e {asked}")
            self.refused(f"remove f -e {asked}", f"'{asked}' is not in f")
        self.ok("dedupe -i --state s", b"A\n")
        self.assertEqual(self.ok("dedupe --state s", b"A\na\nB\nb\n"), b"B\n")

    def test_the_type_is_always_recorded(self):
        for command, name in [
            ("build -o f", "text"),
            ("build --static -o f", "text"),
            ("build --ints -o f", "u64"),
            ("dedupe --state f", "text"),
            ("dedupe --window 1h -i --state f", "casefold"),
        ]:
            self.ok(command)
            self.assertIn(f"keys={name}".encode(), read("f")[72:104])
            self.assertEqual(self.info("f")["key_type"], name)
            Path("f").unlink()

    def test_integers_are_their_digits_in_a_filter_of_text(self):
        self.ok("build -o f --rate 1e-9", lines([*range(-5, 1000), 2**64 - 1]))
        asked = lines([*range(-5, 1000), " 007", 2**64 - 1])
        self.assertEqual(self.ok("query f --type u64", asked + lines([-6, 2**64 - 2])), asked)
        self.refused("query f --type hex", "f: built without -i or --type")

    def test_conflicts_are_refused(self):
        self.ok("build -o hex --type hex --keys 10")
        self.ok("build -o plain --keys 10")
        self.ok("build -o bits --ints")
        self.ok("dedupe --state s")
        for options in ("-i", "--type u64", "--type text"):
            self.refused(f"add hex {options}", "hex: built with --type hex", options)
        self.refused("query plain -i", "plain: built without -i")
        self.refused("dedupe --state s --type hex", "s: built without -i or --type")
        self.refused("merge plain hex -o f", "hex: built with --type hex, but plain without")
        for arguments in ("query bits -i", "build --ints --type hex -o f"):
            self.refused(arguments, "a bitmap holds integers")

    def test_text_of_another_type_is_an_error(self):
        for kind, good, faults in [
            ("hex", "00", ["abc", "0g", "0x", "ab cd"]),
            ("u64", "0", ["- 1", str(2**64), "1.5"]),
            ("ipv4", "0.0.0.0", ["1.2.3", "1.2.3.256", "1.2.3.0/24", "::1", "1" * 30]),
        ]:
            for fault in faults:
                text = lines([good, fault])
                self.refused(f"build -o f --type {kind}", f"line 2: '{fault}'", text=text)

    def test_an_exact_set_of_addresses(self):
        self.ok("build -o f --ints --type ipv4", b"1.0.0.10\n0.0.0.0\n1.0.0.9\n")
        self.ok("add f -e 0.255.2.3")
        self.assertEqual(self.ok("list f"), b"0.0.0.0\n0.255.2.3\n1.0.0.9\n1.0.0.10\n")
        self.assertEqual(self.ok("query f", b"1.0.0.8\n1.0.0.9\n255.255.255.255\n"), b"1.0.0.9\n")
        self.ok("build -o plain --ints -e 258")
        self.assertEqual(self.ok("list plain --type ipv4"), b"0.0.1.2\n")
        self.refused("merge f plain -o out", "--type ipv4")
