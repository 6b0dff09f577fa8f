"""Records whose key is empty, null or missing."""

import random

from support import CommandTest, lines, write

CSV = b'id,email\n1,a@x\n2,\n3,a@x\n4,""\n5,b@x\n6,\n'
JSON = ['{"k": 1}', '{"k": null}', "{}", '{"k": ""}', '{"k": NaN}', "{}", '{"k": 1}']


class Keyless(CommandTest):
    def test_dedupe_prints_them_all(self):
        for options in ("", "-i", "--state s", "--window 1h"):
            printed = self.ok(f"dedupe --csv -f email {options}", CSV)
            self.assertEqual(printed, CSV.replace(b"3,a@x\n", b""))
        self.assertEqual(self.ok("dedupe --csv -f email --repeated", CSV), b"id,email\n3,a@x\n")
        for options in ("-f k", "-f k --ints", "-f k -f /k"):
            self.assertEqual(self.ok(f"dedupe --jsonl {options}", lines(JSON)), lines(JSON[:-1]))

    def test_one_option_makes_the_empty_text_a_key(self):
        for options in ("", "--state s"):
            printed = self.ok(f"dedupe --jsonl -f k --empty-is-key {options}", lines(JSON))
            self.assertEqual(printed, lines(JSON[:2]))

    def test_that_holds_for_hex_and_numbers_too(self):
        text = lines(JSON + ["{}"] * 20_000).replace(b"1", b"10")
        first = b'{"k": 10}\n{"k": null}\n'
        for options in ("--type u64", "--type hex", "--ints", "--ints --state s"):
            dedupe = f"dedupe --jsonl -f k --empty-is-key {options}"
            self.assertEqual(self.ok(dedupe, text), first)
            repeated = self.ok(dedupe.replace("state s", "state t") + " --repeated", text)
            self.assertTrue(repeated == text.removeprefix(first))
        self.refused("dedupe --empty-is-key --window 1h --type u64", "leave out --type")

    def test_they_keep_their_places_across_batches(self):
        source = random.Random(6)
        rows = [(n, source.choice(("", source.randrange(20_000)))) for n in range(150_000)]
        first = {key if key != "" else -1 - n: f"{n},{key}" for n, key in reversed(rows)}
        expected = sorted(first.values(), key=lambda row: int(row.partition(",")[0]))
        write("rows", lines(f"{n},{key}" for n, key in rows))
        for options in ("", "--ints", "--state s", "--type u64 --state t"):
            printed = self.ok(f"dedupe rows -d , -f 2 {options}")
            self.assertTrue(printed == lines(expected), options)

    def test_other_verbs_take_the_empty_text_where_it_is_a_key(self):
        self.ok("build --jsonl -f k -o text", lines(JSON))
        self.assertEqual(self.ok("query text --jsonl -f k", lines(JSON)), lines(JSON))
        self.ok("build --jsonl -f k -o numbers --ints", lines(JSON))
        self.assertEqual(self.ok("list numbers"), b"1\n")
        self.assertEqual(self.ok("query numbers -v --jsonl -f k", lines(JSON)), lines(JSON[1:-1]))

    def test_a_field_that_no_record_has_is_named(self):
        text = b'{"ID": 1, "x": {"id": 2}}\n' * 2
        cause = "no record has the field 'id'; the first has 'ID', 'x'"
        self.refused("build -o f --jsonl -f id", cause, text=text)
        self.assertEqual(self.call("dedupe --jsonl -f id --empty-is-key", text).returncode, 2)
        for verb in ("dedupe", "build -o f"):
            self.refused(f"{verb} --jsonl -f ID -f id", cause, text=text)
        result = self.call("dedupe --jsonl -f id", text)
        self.assertEqual((result.returncode, result.stdout), (0, text))
        self.assertIn(cause, result.stderr.decode())
