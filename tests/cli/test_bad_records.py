"""--bad-records: each record is either read or set aside, whole."""

import os

from support import CommandTest, lines, read, write

LIMIT = 16 << 20


class BadRecords(CommandTest):
    def assert_sorts(self, arguments, records):
        """Each record is (is_good, text), and the good ones are distinct."""
        write("input", b"".join(text for _, text in records))
        write("bad", b"")
        result = self.call(f"{arguments} input --bad-records bad")
        good, bad = ([text for is_good, text in records if is_good == side] for side in (1, 0))
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(
            result.stderr, rb"\Abloomkit: %d records? set aside in bad, .*\n\Z" % len(bad)
        )
        self.assertTrue(result.stdout == b"".join(good), result.stdout[:200])
        self.assertTrue(read("bad") == b"".join(bad), read("bad")[:200])
        self.assertEqual(self.call(f"{arguments} input").returncode, 2)

    def test_every_kind_of_fault(self):
        faults = {
            "--ints": [(1, b"1\n"), (0, b"x\r\n"), (0, b"4294967296\n"), (1, b"2\n")],
            "--type hex --state s": [(0, b"abc\n"), (1, b"ab\n")],
            "-d , -f 2 --type ipv4": [(1, b"a,1.2.3.4\n"), (0, b"a,1\n"), (0, b"a\n")],
            "-d , -f 2": [(0, b'"a",1\n'), (1, b"a,1\n")],
            "": [(1, b"a\n"), (0, b"\0\0b\n"), (1, b"c\n")],
            "-z --ints": [(0, b"a\nb\0"), (1, b"1\0")],
            "--jsonl -f k": [(0, b'{"k": 1\n'), (1, b'{"k": 1}\n'), (0, b'{"k": {}}\n')],
            "--csv -f k": [(1, b"v,k\n"), (0, b"1\n"), (0, b'5" disk,a\n'), (1, b'"x\ny",a\n')],
            "--csv": [(1, b"k\n"), (0, b'"x\ny",b\n'), (0, b'"b"c\n'), (0, b'"a\n'), (1, b"b\n")],
        }
        for options, records in faults.items():
            with self.subTest(options):
                self.assert_sorts(f"dedupe {options}", records)

    def test_rows_within_a_stray_quote_are_counted(self):
        result = self.call("dedupe --csv -f u --bad-records bad", b'u,d\n1,"a\n2,b\n3,"c"\n4,d\n')
        self.assertEqual(result.stdout, b"u,d\n4,d\n")
        self.assertEqual(read("bad"), b'1,"a\n2,b\n3,"c"\n')
        self.assertIn(b"1 record set aside in bad, 3 lines in all", result.stderr)

    def test_records_past_the_limit(self):
        for extra in (1, 1 << 20):
            long_line = b"x" * (LIMIT + extra) + b"\n"
            self.assert_sorts("dedupe", [(1, b"a\n"), (0, long_line), (1, b"b\n")])

    def test_the_lines_of_a_long_cell_never_become_rows(self):
        inner = lines(b"%d,%s" % (number, b"x" * 1000) for number in range(20_000))
        for row in (b'a,"\n' + inner + b'"\n', b"x" * len(inner) + b',"\n1,2\n"\n'):
            result = self.call("dedupe --csv -f k --bad-records bad", b"k,v\n" + row + b"b,c\n")
            self.assertEqual((result.returncode, result.stdout), (2, b"k,v\n"))
            self.assertRegex(result.stderr, b"line 2: .*longer than the limit")

    def test_it_is_an_error_if_no_record_is_readable(self):
        for options, text in (("--csv -f 1", b"Users\nid,email\n1,a\n"), ("--ints", b"a\nb\n")):
            result = self.call(f"build -o f {options} --bad-records bad", text)
            self.assertEqual(result.returncode, 2)
            self.assertIn(b"no record has a readable key", result.stderr)
            self.assertFalse(os.path.exists("f"))
        self.ok("build -o f --bad-records bad")

    def test_the_file_is_appended_to_once(self):
        write("bad", b"earlier\n")
        result = self.call("build --cuckoo --type u64 -o f --bad-records bad", b"1\nx\n2")
        self.assertIn(b"1 record set aside in bad, such as standard input: line 2", result.stderr)
        self.assertEqual(read("bad"), b"earlier\nx\n")
        self.assert_holds("f", b"1\n2\n")
        self.ok(f"add f -e 3 --bad-records {os.devnull}")

    def test_a_file_of_the_wrong_kind_is_still_an_error(self):
        write("bad", b"")
        self.refused("dedupe --bad-records bad", "NUL", text="a\nb\n".encode("utf-16-le"))
        self.refused("dedupe --csv -f k --bad-records bad", "no column", text=b"a\n1\n")

    def test_it_takes_a_file_of_its_own(self):
        write("keys", b"x\n")
        self.ok("build -o f --ints")
        for arguments in ("add f keys --bad-records keys", "query f keys --bad-records f",
                          "build keys -o new --bad-records ./new",
                          "dedupe keys --state new --bad-records new"):  # fmt: skip
            self.refused(arguments, "a file of its own")
