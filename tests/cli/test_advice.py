"""Where a message or the manual says what to do instead, doing that works."""

import gzip
import hmac
import lzma
import os
import re
import shutil
import subprocess
from pathlib import Path

from support import BLOOMKIT, PATIENCE, CommandTest, keys, lines, read, write

MANUAL = Path(__file__).resolve().parents[2] / "docs/command.md"


def shell(script):
    path = f"{Path(BLOOMKIT).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path}
    return subprocess.check_output(["sh", "-ec", script], env=environment, timeout=5 * PATIENCE)


class Merging(CommandTest):
    def test_fifty_parts_by_the_manuals_own_commands(self):
        manual = MANUAL.read_text("utf-8").replace("\\|", "|")
        build = re.search(r"`(cat LIST .*?)`", manual)[1]
        merge = re.search(r"`(bloomkit merge part.*?)`", manual)[1]
        for part in range(50):
            write("LIST", keys(2000 * part, 2000 * (part + 1)))
            shell(build.replace("PART", f"part{part}.bloom"))
        shell(f"{merge} --rate 0.01")
        self.assert_holds("all.bloom", keys(100_000))
        self.assertLess(int(self.ok("query -c all.bloom", keys(10**5, 2 * 10**5))), 1000)

    def test_each_way_that_is_offered_for_many_parts(self):
        parts = [str(part) for part in range(200)]
        merge = ["merge", *parts, "-o", "f"]

        def build_parts(options):
            for part in range(200):
                write("keys", keys(500 * part, 500 * (part + 1)))
                self.ok(f"build -o {part} {options}", read("keys"))

        def assert_merged():
            self.assert_holds("f", keys(100_000))
            self.assertLess(int(self.ok("query -c f", keys(10**5, 2 * 10**5))), 1100)

        build_parts("keys --rate 5e-5")
        self.refused([*merge, "--rate", "0.01"], "bloomkit add", "same --keys", "from a pipe")
        build_parts("--rate 5e-5")
        self.ok([*merge, "--rate", "0.01"])
        assert_merged()
        build_parts("keys --keys 100000")
        self.ok(merge)
        assert_merged()

    def test_add_keeps_the_rate_where_merging_each_day_does_not(self):
        for day in range(10):
            write("keys", keys(1000 * day, 1000 * (day + 1)))
            self.ok(f"build keys -o {day}")
        self.refused("merge 0 1 2 3 4 5 6 7 8 9 -o f", "'bloomkit add'", "--keys")
        for week in range(52):
            self.ok("add 0", keys(1000 + 7000 * week, 8000 + 7000 * week))
        self.assert_holds("0", keys(365_000))
        self.assertLess(int(self.ok("query -c 0", keys(10**6, 11 * 10**5))), 1000)


class Input(CommandTest):
    def assert_mends(self, text, options, advice, filter_, printed):
        write("input", text)
        self.refused(f"dedupe {options} input", advice)
        self.assertEqual(shell(f"<input {filter_} | bloomkit dedupe {options}"), printed)

    def test_other_tools_convert_it(self):
        self.assert_mends(b"a\rb\ra\r", "", r"tr '\r' '\n'", r"tr '\r' '\n'", b"a\nb\n")
        wide = "a\na\n".encode("utf-16-le")
        self.assert_mends(wide, "", "iconv", "iconv -f UTF-16LE -t UTF-8", b"a\n")
        latin = "É\né\n".encode("latin-1")
        self.assert_mends(latin, "-i", "iconv", "iconv -f LATIN1 -t UTF-8", "É\n".encode())
        self.assert_mends(b"Users\nk,v\n1,2\n", "--csv -f k", "remove it", "sed 1d", b"k,v\n1,2\n")
        twice = gzip.compress(lzma.compress(b"a\n"))
        self.assert_mends(twice, "", "unpack it first", "gzip -d", b"a\n")

    def test_jq_converts_an_array(self):
        if not shutil.which("jq"):
            self.skipTest("it needs jq")
        array = b'[\n{"k": 1},\n{"k": 1}\n]\n'
        self.assert_mends(array, "--jsonl -f k", "jq -c '.[]'", "jq -c '.[]'", b'{"k":1}\n')

    def test_the_option_that_is_named_reads_it(self):
        for text, wrong, advice, right, printed in [
            (b"a\0a\0", "", "use -z", "-z", b"a\0"),
            (b"a\0\na\0\n", "", "--binary", "--binary", b"a\0\n"),
            (b"a\rb\na\rc\n", "", "--binary", "--binary", b"a\rb\na\rc\n"),
            (b"a 1\na 2\n", "-f 1", "-w", "-f 1 -w", b"a 1\n"),
            (b'"a,b",1\n"a,c",1\n', "-d , -f 2", "--csv", "--csv --no-header -f 2", b'"a,b",1\n'),
            (b"k\tv\n1\t2\n1\t3\n", "--csv -f k", r"-d '\t'", r"--csv -f k -d \t", b"k\tv\n1\t2\n"),
            (b"k,k\n1,2\n3,2\n", "--csv -f k", "number=N", "--csv -f number=2", b"k,k\n1,2\n"),
            (b'{"a":{"b":1}}\n', "--jsonl -f a.b", "/a/b", "--jsonl -f /a/b", b'{"a":{"b":1}}\n'),
            (b"1\n01\n", "--window 1h --ints", "--type u64", "--window 1h --type u64", b"1\n"),
        ]:  # fmt: skip
            self.refused(f"dedupe {wrong}", advice, text=text)
            self.assertEqual(self.ok(f"dedupe {right}", text), printed)


class Files(CommandTest):
    def test_a_larger_size_or_none_takes_the_keys(self):
        self.refused("build -o f --keys 1000", "larger --keys", "without --keys", text=keys(9999))
        for options in ("--keys 9999", ""):
            self.ok(f"build -o f {options}", keys(9999))
            self.assert_holds("f", keys(9999))

    def test_a_filter_can_come_from_standard_input(self):
        self.ok("build -o f -e a")
        self.refused("query - -e a", "/dev/stdin")
        self.assertEqual(self.ok("query /dev/stdin -e a", read("f")), b"a\n")

    def test_a_filter_of_hmacs_answers_only_those_who_have_the_secret(self):
        def hidden(secret):
            return lines(hmac.new(secret, key, "sha256").hexdigest() for key in keys(1000).split())

        self.ok("build -o f --type hex --rate 1e-9", hidden(b"secret"))
        self.assert_holds("f", hidden(b"secret"))
        self.ok("query f", hidden(b"a guess"), status=1)
