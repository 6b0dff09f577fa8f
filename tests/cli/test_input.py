"""Lines as people save them."""

import bz2
import gzip
import lzma
import random

from support import CommandTest, keys, lines, read, write

BOM = b"\xef\xbb\xbf"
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

    def test_keys_are_exact_bytes(self):
        text = lines([b"a", b"A", b"a ", b" a", b" ", b"a\0b", b"a\0c", b"a\0", b"\0", b"a\rb",
                      b"\xe9", "\xe9".encode(), "e\u0301".encode(), b"a" + BOM, b"\xff\xfe"])  # fmt: skip
        self.assertEqual(self.ok("dedupe", text * 2), text)
        terminated = lines(b"%d\0" % number for number in range(1000))
        self.assertEqual(self.ok("dedupe", terminated), terminated)

    def test_lines_of_any_length_across_reads(self):
        source = random.Random(3)
        sizes = [*range(200), *(int(source.paretovariate(0.7)) % 600_000 for _ in range(30_000))]
        text = lines(source.randbytes(size) + source.choice((b"", b"\r")) for size in sizes)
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

    def test_wide_encodings_are_refused(self):
        samples = ["a\nb\n", "one line", "12\r\n34", "上海\n北京\n", "東京\n大阪\n京都", "ਪੰਜਾਬ\nગુજરાત\n"]
        samples += ["《上海》上下一\n" * 10, "привет\nмир"]
        for encoding in ("UTF-16LE", "UTF-16BE", "UTF-32LE", "UTF-32BE"):
            marked = "\ufeff東京".encode(encoding)
            self.refused("dedupe", f"iconv -f {encoding[:6]} ", text=marked)
            for sample in samples:
                with self.subTest(encoding=encoding, sample=sample):
                    self.refused("dedupe", f"iconv -f {encoding} ", text=sample.encode(encoding))

    def test_appended_utf16_is_refused(self):
        for encoding in ("UTF-16LE", "UTF-16BE"):
            for more in ("more\n", "\ufeffmore\r\n", "\ufeffпривет\n", "上海\r\n"):
                text = keys(5000) + more.encode(encoding)
                self.refused("build -o f", "line 500", "UTF-16", text=text)

    def test_other_files_that_would_be_misread(self):
        self.refused("build -o f", "CR alone", "tr ", text=b"a\rb\rc\r")
        self.refused("build -o f", "gzip -dc", text=gzip.compress(keys(10)))
        self.refused("build -o f", "xz -dc", text=lzma.compress(keys(10)))
        for level in (1, 9):
            self.refused("build -o f", "bzip2 -dc", text=bz2.compress(keys(10), level))

    def test_standard_input_is_read_from_where_it_stands(self):
        write("keys", b"title\na\n")
        with open("keys", "rb", buffering=0) as stdin:
            stdin.seek(6)
            self.ok("build -o f --counting", stdin=stdin)
        self.assertEqual(self.ok("query f keys"), b"a\n")
