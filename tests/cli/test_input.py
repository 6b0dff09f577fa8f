"""Lines as people save them."""

import os
import random
import resource

from support import BOM, CommandTest, keys, lines, read, write

LIMIT = 16 << 20


class Input(CommandTest):
    def test_untidy_files_give_the_same_keys(self):
        for kind in ("--keys 10", "--ints"):
            self.ok(f"build -o clean {kind}", b"1\n22\n3\n")
            for text in [b"1\r\n22\r\n3\r\n", BOM + b"1\n22\n3\n", b"\n1\n\n\r\n22\n3\n\n",
                         b"1\n22\n3", BOM + b"\r\n1\r\n22\n3\r"]:  # fmt: skip
                self.ok(f"build -o f {kind}", text)
                self.assertEqual(read("f"), read("clean"), text)

    def test_lines_are_printed_as_they_came(self):
        for options in ("", "--state s"):
            output = self.ok(f"dedupe {options}", BOM + b"a\r\n\nb\na\nb\r\nc")
            self.assertEqual(output, BOM + b"a\r\nb\nc\n")
        for nothing in (b"", BOM, b"\n\r\n"):
            self.assertEqual(self.ok("dedupe", nothing), b"")

    def test_joined_files_each_with_a_mark(self):
        self.assertEqual(self.ok("dedupe", (BOM + b"a\r\nb\r\n") * 2), BOM + b"a\r\nb\r\n")
        text = b"1\n" + BOM + b"\n" + BOM + b"2\n" + BOM + b"1\n"
        for options in ("", "--ints"):
            self.assertEqual(self.ok(f"dedupe {options}", text), b"1\n" + BOM + b"2\n")

    def test_several_files_each_with_its_own_mark_and_last_line(self):
        write("one", b"a\nb")
        write("two", BOM + b"c\r\na")
        write("wide", "d\nb".encode("utf-16"))
        self.assertEqual(self.ok("dedupe one two - wide", b"e"), b"a\nb\nc\r\ne\nd\n")
        self.ok("build one - two --counting -o f", b"e")
        self.assert_holds("f", lines("abce"))
        self.refused("add f one missing", "missing: No such file")
        self.refused("build --ints -o f - one", "one: line 1", text=b"1\n2\n")

    def test_more_files_than_can_be_open(self):
        names = [str(number) for number in range(100)]
        for name in names:
            write(name, name.encode())

        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20))

        self.assertEqual(self.ok(["dedupe", *names], preexec_fn=limit), lines(names))

    def test_any_name_is_a_file_name(self):
        names = ["[x,y]", "++", "[[aa]]", "[]", "list", "a b", "-v"]
        for name in names:
            write(name, name.encode())
        self.assertEqual(self.ok(["dedupe", *names[:-1], "--", "-v"]), lines(names))
        for name in names[:-1]:
            os.unlink(name)
            self.ok(["build", "-o", name, "--keys=10", "-e", name, "-e", "-v"])
            self.ok(["merge", name, name, "-o", "f"])
            self.assertEqual(self.ok(["query", name, "--", "-v"]), b"-v\n")
            self.assert_holds("f", lines([name]))

    def test_keys_are_exact_bytes(self):
        text = lines([b"a", b"A", b"a ", b" a", b" ", b"a\rb", b"\xe9", "\xe9".encode(),
                      "e\u0301".encode(), b"a" + BOM, b"\xff\xfe"])  # fmt: skip
        self.assertEqual(self.ok("dedupe", text * 2), text)
        binary = lines([b"\xff\xfe", b"a\0b", b"a\0c", b"a\0", b"\0", b"a", b"a\r", BOM + b"a"])
        self.assertEqual(self.ok("dedupe --binary", binary * 2), binary)

    def test_records_that_end_in_nul(self):
        for options in ("", "--state s"):
            output = self.ok(f"dedupe -z {options}", b"f1\0a\nb\0\0f1\0f1\r\0a\nb\0last")
            self.assertEqual(output, b"f1\0a\nb\0f1\r\0last\0")
        self.refused("dedupe -z --ints", "record 2: 'x'", text=b"1\0x\0")

    def test_keys_on_the_command_line(self):
        self.ok("build -o f --rate 1e-9 -e a -e b")
        self.assertEqual(self.ok("query f -e b -e c -e a", b"unread\n"), b"b\na\n")
        self.assertEqual(self.ok(["dedupe", "-z", "-e", "a\nb"]), b"a\nb\0")
        self.refused(["add", "f", "-e", "a\nb"], "-z")
        self.refused(["add", "f", "-e", ""], "empty")

    def test_lines_of_any_length_across_reads(self):
        source = random.Random(3)
        sizes = [*range(200), *(int(source.paretovariate(0.7)) % 600_000 for _ in range(30_000))]
        text = lines(source.randbytes(size) + source.choice((b"", b"\r")) for size in sizes)
        text = b"first\n" + text.replace(b"\0", b"\1").replace(BOM, b"")
        first_seen = {}
        for line in text.split(b"\n"):
            first_seen.setdefault(line.removesuffix(b"\r"), line)
        del first_seen[b""]
        write("keys", text)
        for arguments in ("dedupe", "dedupe keys", "dedupe keys --state s"):
            self.assertTrue(self.ok(arguments, text) == lines(first_seen.values()), arguments)

    def test_the_line_limit(self):
        longest = BOM + b"x" * LIMIT + b"\r\n"
        self.assertTrue(self.ok("dedupe", longest) == longest)
        for rest in (b"\n", b"", b"x" * LIMIT):
            text = b"a\n\n" + b"x" * (LIMIT + 1) + rest
            self.refused("build -o f", "line 3", "16 MiB", text=text)

    def test_wide_text_is_read_by_its_mark(self):
        text = "".join(f"{number} 上海 🌸\r\n" for number in range(30_000))
        for encoding in ("UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"):
            self.assertTrue(self.ok("dedupe", f"\ufeff{text}".encode(encoding)) == text.encode())
        whole = "a\nb🌸".encode("utf-16")
        self.refused("build -o f", "UTF-16", "cut short after 8 bytes", text=whole[:-1])
        self.refused("build -o f", "UTF-16", "something else", text=whole[:-2] + whole)

    def test_wide_text_in_a_live_pipe(self):
        process = self.start("dedupe")
        self.exchange(process, b"\xff\xfea\0\n\0b", b"a\n")
        self.exchange(process, b"\0\n\0", b"b\n")

    def test_files_that_would_be_misread(self):
        self.refused("dedupe", "standard input: line 1", "NUL", "-z", text=b"f1\0f2\0f1\0")
        for encoding in ("UTF-16LE", "UTF-16BE"):
            text = keys(20_000) + "more\n".encode(encoding)
            self.refused("build -o f", "line 20001", "UTF-16", "--binary", text=text)
        for text in (b"a\rb\rc\r", b"pear\rplum\rfig\n", b"a\r" * LIMIT):
            self.refused("build -o f", "line 1", "CR alone", "tr ", text=text)
        self.ok("build -o a")
        self.ok("build -o b")
        for options in ("", "-z", "--binary"):
            self.refused(f"add a b {options}", "b: ", "merge")

    def test_standard_input_is_read_from_where_it_stands(self):
        write("keys", b"title\na\n")
        with open("keys", "rb", buffering=0) as stdin:
            stdin.seek(6)
            self.ok("build -o f --counting", stdin=stdin)
        self.assertEqual(self.ok("query f keys"), b"a\n")
