"""The key as a field of the record."""

import csv
import io
import json
import random
from decimal import Decimal

from support import BOM, CommandTest, lines, write

TABLE = b'id,email,note\n1,a@x,\n2,"b@x","two\nlines"\n3,"a@x","say ""hi"""\n4,c@x,"x,y"\n'
UNIQUE = b'id,email,note\n1,a@x,\n2,"b@x","two\nlines"\n4,c@x,"x,y"\n'


def table(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue().encode()


class Delimited(CommandTest):
    def test_the_whole_line_is_printed(self):
        text = b"1\ta\tx\n2\tb\r\n3\ta\n4\tb\ty\n5\t\n6\t\tz\n"
        for options in ("", r"-d \t", "--state s"):
            printed = self.ok(f"dedupe -f 2 {options}", text)
            self.assertEqual(printed, b"1\ta\tx\n2\tb\r\n5\t\n6\t\tz\n")
        self.assertEqual(self.ok("dedupe -z -d : -f 1", b"a\n:1\0a\n:2\0"), b"a\n:1\0")

    def test_a_missing_field_is_an_error(self):
        self.refused("build -o f -d , -f 3", "line 3: there is no field 3", text=b"a,b,c\n\na,b\n")
        self.refused("build -o f -f 2", "line 2", "tab", "-d", text=b"a\tb\na,b\n")
        for options in ("--ints", "--type hex", "--type ipv4"):
            self.refused(f"build -o f -d , -f 2 {options}", "line 1: ' '", text=b"a, \n")

    def test_input_meant_to_be_split_otherwise_is_refused(self):
        log = b"10.0.0.1 GET /a\n10.0.0.1 GET /b\n"
        self.refused("dedupe -f 1", "line 1", "no tab", "-d", text=log)
        self.assertEqual(self.ok(r"dedupe -d \t -f 1", log), log)
        self.assertEqual(self.ok("dedupe -f 1", b"a\nb\t1\nb\t2\n"), b"a\nb\t1\n")
        quoted = b'1,"Lee, Ann",x\n2,"Lee, Bob",y\n'
        for field in (2, 3):
            self.refused(f"dedupe -d , -f {field}", "line 1", "--csv", text=quoted)
        self.assertEqual(self.ok("dedupe -d , -f 1", quoted), quoted)
        for delimiter in "|\t:":
            text = b'1|"a|b"|X\n2|"c|b"|Y\n'.replace(b"|", delimiter.encode())
            self.refused(["dedupe", "-d", delimiter, "-f", "3"], "line 1", "--csv", text=text)
        for options, text in ((["-d", " "], b'1 "GET /a" 200\n'), ([], b'1\t"Hi," I said\t2\n')):
            self.assertEqual(self.ok(["dedupe", "-f", "3", *options], text), text)
        self.assertEqual(self.ok("dedupe -d , -f 2 --binary", quoted), b'1,"Lee, Ann",x\n')

    def test_runs_of_blanks(self):
        for text, field, found in [
            (b"0.0.0.0  a.example\n0.0.0.0\tb.example\n", "2", b"a.example\nb.example\n"),
            (b"Jan  2 10:00 one\nJan 12 10:00 two \r\n \t\n", "4", b"one\ntwo\n"),
            (b'   7 "a b"\n', "1", b"7\n"),
        ]:
            self.refused(["build", "-o", "g", "-d", " ", "-f", field], "line 1", "-w", text=text)
            self.ok(f"build -o f --rate 1e-9 -w -f {field}", text)
            self.assert_holds("f", found)
            self.assertEqual(self.info("f")["estimated_keys"], found.count(b"\n"))
        text = b"a  b\nc  d\n"
        self.assertEqual(self.ok(["dedupe", "-d", " ", "-f", "3", "--binary"], text), text)
        self.refused("dedupe -w -f 3", "no field 3: split at blanks, it has 2", text=text)
        for options in ("", "-f 1 -d ,", "-f 1 --csv", "-f 1 --jsonl"):
            self.refused(f"dedupe -w {options}", "--whitespace")


class Csv(CommandTest):
    def test_by_name_or_number(self):
        for options in ("-f email", "-f 2", "-f email --state s"):
            self.assertEqual(self.ok(f"dedupe --csv {options}", TABLE), UNIQUE)
        self.ok("build --csv -f note -o f --rate 1e-9", TABLE.replace(b"\n", b"\r\n"))
        asked = b'note\0say "hi"\0x,y\0two\r\nlines\0'
        self.assertEqual(self.ok("query -z f", asked), asked[5:])
        self.assertEqual(self.ok("query --csv -f note -c f", TABLE), b"3\n")
        self.assertEqual(self.ok("query --csv -f id f", TABLE, status=1), b"id,email,note\n")

    def test_without_a_header_the_first_row_has_a_key(self):
        write("one", BOM + b'"a,1",,\nb,2,3\n')
        write("two", b'c,4\n"a,1",5\n')
        self.refused("build -o f --csv -f k --no-header one", "number")
        self.ok("build -o f --csv -f 1 --no-header --rate 1e-9 one two")
        self.assert_holds("f", b"a,1\nb\nc\n")
        printed = self.ok("dedupe --csv -f 1 --no-header two one")
        self.assertEqual(printed, b'c,4\n"a,1",5\nb,2,3\n')
        self.refused("dedupe --csv -f 1 --no-header", "-d ';'", text=b"a;1\n")
        self.refused("build -o g --csv -f 2 --no-header", "no column 2", text=b"a,1\nb\n")

    def test_against_pythons_writer_across_reads(self):
        source = random.Random(4)
        pieces = ["a", "b", "é", " ", ",", '"', "\n", "x" * 70]
        cells = ["".join(source.choices(pieces, k=source.randrange(7))) for _ in range(5000)]
        rows = [[str(i), *source.choices(cells, k=2)] for i in range(15_000)]
        rows.append(["tall", "\n" * 300_000, ""])
        first = {}
        for row in rows:
            first.setdefault(row[1], row)
        for quoting in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
            text = table([["id", "key", "more"], *rows], quoting=quoting)
            expected = table([["id", "key", "more"], *first.values()], quoting=quoting)
            self.assertTrue(self.ok("dedupe --csv -f key --empty-is-key", text) == expected)
            line = text.count(b"\n") + 1
            self.refused("dedupe --csv -f 2", f"line {line}: it has 1 field,", text=text + b"x")

    def test_a_spreadsheets_export(self):
        untidy = BOM + b",,\r\n" + TABLE.replace(b"\n", b"\r\n") + b",,\r\n  \r\n\r\n"
        self.assertEqual(self.ok("dedupe --csv -f email", untidy), UNIQUE.replace(b"\n", b"\r\n"))
        self.assertEqual(self.ok("dedupe --csv -f id", BOM + TABLE), BOM + TABLE)
        self.assertEqual(self.ok("dedupe --csv -f email", TABLE.decode().encode("utf-16")), UNIQUE)
        self.assertEqual(self.ok("dedupe --csv -d ; -f b", b"a;b\n1,5;x\n2;x\n"), b"a;b\n1,5;x\n")
        for field in ("email", "1", "2"):
            for text, phrases in {
                b"id;email\n1;a\n": ("'id;email'", "-d ';'"),
                b'"id";"email"\n1;a\n': ('"id";"email"', "-d ';'"),
                b"id\temail\n1\ta\n": (r"-d '\t'",),
                b"Users\n\n" + TABLE: ("'Users'", "title"),
                b"Users,,\n" + TABLE: ("'Users', '', ''", "title"),
            }.items():
                self.refused(f"build -o f --csv -f {field}", *phrases, text=text)

    def test_names_that_are_numbers(self):
        def key_of(field):
            self.ok(f"build --csv -f {field} -o f --rate 1e-9", text)
            return self.ok("query f", lines("abcdefg")).strip()

        text = b"pre,2,01,03,2020,0,1\na,b,c,d,e,f,g\n"
        fields = ("2", "03", "2020", "0", "3", "name=1", "number=1")
        self.assertEqual(b"".join(map(key_of, fields)), b"bdefcga")
        self.refused("dedupe --csv -f 1", "-f name=1 or -f number=1", text=text)

    def test_a_comma_among_semicolons(self):
        text = b"item;price, EUR\nA;2,5\nB;3,5\n"
        for options in ("-f 2", "-f 2 --no-header", ""):
            self.refused(f"dedupe --csv {options}", "line 1", "-d ';'", text=text)
        self.assertEqual(self.ok("dedupe --csv -f 2 -d ;", text), text)
        self.assertEqual(self.ok("dedupe --csv -f 2 -d ,", text), text.removesuffix(b"B;3,5\n"))
        self.assertEqual(self.ok("dedupe --csv -f 2", b'"a;b",c\n1,2\n'), b'"a;b",c\n1,2\n')

    def test_spaces_after_commas_are_not_taken_silently(self):
        text = b"id, email\n1, a\n2, a\n"
        self.refused("dedupe --csv -f 2", "a space follows each comma", text=text)
        self.assertEqual(self.ok("dedupe --csv -f 2 -d ,", text), b"id, email\n1, a\n")

    def test_the_header_is_printed_once(self):
        write("one", b"k,v\na,1")
        write("two", BOM + b'"k",v\r\na,2\r\nb,3\r\n')
        write("swapped", b"v,k\n4,c\n")
        self.assertEqual(self.ok("dedupe --csv -f k one two"), b"k,v\na,1\nb,3\r\n")
        self.refused("dedupe --csv -f k one swapped", "swapped: line 1", "'v', 'k'")
        self.ok("build --csv -f k one swapped -o f --rate 1e-9")
        self.assertEqual(self.ok("query f", lines("akvc4")), b"a\nc\n")

    def test_joined_files_are_read_as_separate_ones(self):
        swapped = b"id,m\n1,a\nm,id\nb,2\nc,2\n"
        self.refused("dedupe --csv -f m", "line 3", "'m', 'id'", text=swapped)
        self.ok("build --csv -f m -o f --rate 1e-9", swapped)
        self.assertEqual(self.ok("query f", lines([*"abc12m", "id"])), b"a\nb\nc\n")
        same = b"id,m\n1,a\n" + BOM + b'"id","m"\r\n2,b\nid,m\n3,a\nid,id\n'
        self.assertEqual(self.ok("dedupe --csv -f m", same), b"id,m\n1,a\n2,b\nid,id\n")

    def test_a_row_that_may_be_data_is_never_taken_for_a_header(self):
        for text in (b"word\na\nword\n", b"0,1\n1,0\n0,1\n"):
            self.assertEqual(self.ok("dedupe --csv", text), text)
        self.assertEqual(self.ok("dedupe --csv --no-header", b"a,b\nb,a\n"), b"a,b\nb,a\n")

    def test_empty_rows_are_skipped_however_they_are_quoted(self):
        text = b'"",""\na,b\n,\n"",""\n , \n" "," "\n"""",\n",",\n'
        self.assertEqual(self.ok("dedupe --csv", text), b'a,b\n"""",\n",",\n')

    def test_faults(self):
        for text, phrase in {
            b"a,c\n": "no column 'b': the columns found are 'a', 'c'",
            b"a, B\n": "'a', ' B'; case and spaces count",
            b"b,b\n": "several columns",
            b'a,b\n"1\n",2\n3\n': "line 4: it has 1 field, and so no 'b'",
            b"a,b\n1,2,3\n": "line 2: it has 3 fields",
            b'a,b\n1,2\n5" disk,3\n4,5\n': "line 3: a quote is misplaced",
            b'a,b\n1,2\n"5 disk,3\n4,5\n': "line 3: a quote is never closed",
            b'a,b\n"1"x,2\n': "line 2: a quote is misplaced",
        }.items():
            self.refused("build -o f --csv -f b", phrase, text=text)

    def test_records_come_out_as_they_come_in(self):
        process = self.start("dedupe --csv -f k")
        self.exchange(process, b'k\n"a\n', b"k\n")
        self.exchange(process, b'b"\n', b'"a\nb"\n')


class JsonLines(CommandTest):
    def test_spelling_does_not_change_a_key(self):
        record = {"é/": 'é"🌸\n', "n": {"list": [1, 2]}}
        same = [json.dumps(record), json.dumps(record, ensure_ascii=False), "  "]
        self.assertEqual(self.ok("dedupe --jsonl -f é/", lines(same)), lines(same[:1]))
        self.assertEqual(self.ok("dedupe --jsonl -f /é~1", lines(same)), lines(same[:1]))
        values = ["7", "7.0", "7e0", '"7"', "-7", "0.5", "5e-1", "true", str(2**64 - 1), '""']
        text = lines(f'{{"a": [0, {value}]}}' for value in values)
        self.ok("build -o f --jsonl -f /a/1 --rate 1e-9", text)
        self.assert_holds("f", lines([7, -7, 0.5, "true", 2**64 - 1]))
        self.assertEqual(self.ok("dedupe --jsonl -f /a/1", text).count(b"\n"), 6)

    def test_only_the_key_must_be_readable(self):
        others = [r'"cut \ud83d"', str(2**128), "NaN", "1e999", r'{"\udc00": [-Infinity]}']
        text = lines(f'{{"x": {other}, "id": {n}, "\\ud83d": 0}}' for n, other in enumerate(others))
        self.assertEqual(self.ok("dedupe --jsonl -f id", text * 2), text)

    def test_the_last_of_one_name_counts(self):
        text = b'{"id": 1, "id": 2}\n{"id": [], "i\\u0064": 3}\n'
        self.ok("build --ints --jsonl -f id -o f", text)
        self.ok("add f --jsonl -f /a/b", b'{"a": {"b": 4}, "a": {"b": 5, "b": 6}}\n')
        self.assertEqual(self.ok("list f"), lines([2, 3, 6]))

    def test_a_number_has_one_text(self):
        source = random.Random(5)
        doubles = [source.uniform(-1, 1) * 10.0 ** source.randint(-30, 14) for _ in range(2000)]
        numbers = {
            format(Decimal(repr(number)), form): repr(number).removesuffix(".0")
            for number in doubles
            for form in (".25e", "f")
        }
        numbers |= {"1e19": 10**19, "-0.015E25": -15 * 10**22, "-0": 0, "-0.0": 0, "1.50": 1.5}
        numbers |= {"9007199254740993.0": 2**53 + 1, str(2**128): 2**128, "1000e+20": 10**23}
        self.ok("build --jsonl -f n -o f --rate 1e-12", lines(f'{{"n": {n} }}' for n in numbers))
        self.assert_holds("f", lines(numbers.values()))

    def test_a_number_never_passes_through_a_double(self):
        exact = ["0.18446744073709551616", "0", "1712345678.123456701", "1712345678.123456789",
                 "0.1", "0.10000000000000001", "12345678901234567890.5", "1e-400", "-1e-400",
                 "1.00000000000000000001", "1", "9" * 500]  # fmt: skip
        text = lines(f'{{"k": {number}}}' for number in exact)
        self.assertEqual(self.ok("dedupe --jsonl -f k", text), text)
        self.ok("build --jsonl -f k -o f --rate 1e-12", text)
        self.assert_holds("f", lines(exact))
        same = lines(f'{{"k": {n}}}' for n in ("0.5", "0.50000000000000000000", "500E-0003"))
        self.assertEqual(self.ok("dedupe --jsonl -f k", same), b'{"k": 0.5}\n')

    def test_a_dotted_name_gets_its_pointer(self):
        text = b'{"metadata": {"id": 1}}\n'
        self.refused("dedupe --jsonl -f metadata.id", "line 1", "-f /metadata/id", text=text)
        self.assertEqual(self.ok("dedupe --jsonl -f a.b", b'{"a.b": 1}\n' * 2), b'{"a.b": 1}\n')

    def test_integers_for_a_bitmap(self):
        self.ok("build --ints --jsonl -f id -o f", BOM + b'{"id": 5}\r\n{"id": "3"}')
        self.assertEqual(self.ok("list f"), b"3\n5\n")

    def test_faults(self):
        for line, phrase in {
            '{"id": [1]}': "starts '['",
            '{"id": 01}': "starts '01'",
            '{"id": 1e999999999}': "under 1e400",
            **{f'{{"id": {n}}}': f"starts '{n}'" for n in ("1.", "-", "1e", "1e+-2", "1.5x")},
            r'{"id": "\ud83d"}': "a valid string",
            '{"id": 1, "x": {"y": 2}': "one JSON value",
            '{"id": 1, "x": 2': "one JSON value",
            "7": "not a JSON object",
            '[{"id": 1}]': "not a JSON object",
            '{"id": 1, "x": "cut': "one JSON value",
            "[": "jq -c",
            '{"id": 1}{"id": 2}': "one JSON value",
        }.items():
            text = lines(['{"id": 0}', "", line])
            self.refused("build -o f --jsonl -f id", "line 3: ", phrase, text=text)


class SeveralFields(CommandTest):
    def test_each_format_makes_the_same_key(self):
        rows = [("a", "bc"), ("ab", "c"), ("a", ""), ("", "a"), ("a", "b")]
        tables = {
            "-f 3 -f 1": lines(f"{day}\tx\t{user}" for user, day in rows),
            "--csv -f user -f day": table([("day", "user"), *(row[::-1] for row in rows)]),
            "--csv": table([("user", "day"), *rows], quoting=csv.QUOTE_ALL),
            "--jsonl -f user -f /at/day": lines(
                json.dumps({"at": {"day": day} if day else None, "user": user or None})
                for user, day in rows
            ),
        }
        for options, text in tables.items():
            with self.subTest(options):
                write("table", text)
                self.assertEqual(self.ok(f"dedupe {options} table table"), text)
                self.ok(f"build {options} table -o f --rate 1e-9")
                self.assert_holds("f", lines(b"\xff".join(map(str.encode, row)) for row in rows))

    def test_no_two_lists_are_one_key(self):
        text = b"a\xff\tb\na\t\xffb\na\xfe\t\xffb\na\xfe\xff\tb\n"
        self.assertEqual(self.ok("dedupe -f 1 -f 2", text * 2), text)

    def test_they_are_folded_but_never_parsed(self):
        self.assertEqual(self.ok("dedupe -i -d , -f 1 -f 2", b"A,b\na,B\n"), b"A,b\n")
        self.refused("dedupe --ints --csv", "several fields", text=b"a,b\n1,2\n")
        self.assertEqual(self.ok("dedupe --ints --csv", b"a\n1\n01\n"), b"a\n1\n")
