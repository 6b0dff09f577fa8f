"""What each verb does with good input, and with options that make no sense."""

import gzip
import json
import os
import random
import re
import resource
import struct
import unittest

from support import IS_SANITIZED, CommandTest, keys, lines, make_untyped, read, write


class Filters(CommandTest):
    def test_every_kind_finds_its_keys_and_keeps_its_rate(self):
        write("keys", keys(60_000))
        strangers = keys(60_000, 160_000)
        for arguments, kind, rate in [
            ("keys", "growing", 0.01),
            ("-", "growing", 0.01),
            ("keys --rate 0.1%", "growing", 0.001),
            ("keys --keys 6e4", "blocked", 0.01),
            ("keys --counting", "counting", 0.01),
            ("--counting", "counting", 0.01),
            ("--static", "static", 0.01),
            ("keys --static --rate 1e-3", "static", 0.001),
            ("--cuckoo", "cuckoo", 0.01),
            ("keys --cuckoo --keys 60k --rate 1e-3", "cuckoo", 0.001),
            ("--counting --keys 60k --rate 1e-3", "counting", 0.001),
        ]:
            with self.subTest(arguments):
                self.assertEqual(self.ok(f"build {arguments} -o f", read("keys")), b"")
                self.assert_holds("f", read("keys"))
                mistakes = 100_000 - int(self.ok("query -vc f", strangers))
                self.assertLess(mistakes, 1.3 * rate * 100_000)
                info = self.info("f")
                self.assertEqual((info["kind"], info["promised_rate"]), (kind, rate))
                self.assertLessEqual(info["present_rate"], rate)
                self.assertAlmostEqual(info["estimated_keys"], 60_000, delta=1200)

    def test_a_growing_filter_is_sized_from_the_file(self):
        for count in (3, 20_000, 150_000):
            write("keys", keys(count))
            self.ok("build keys -o f")
            info = self.info("f")
            self.assertLess(8 * info["size"], max(13.6 * count, 8 * 20_000))
        self.ok("add f", keys(150_000, 156_000))
        self.assertLess(self.info("f")["size"], 1.15 * info["size"])

    def test_samples_that_mislead_cost_only_space(self):
        text = lines(b"%04095d" % number for number in range(1000))
        for text in (text + lines(range(20_000)), lines(range(500)) + text):
            write("keys", text)
            self.ok("build keys -o f")
            self.assert_holds("f", text)
            self.assertLess(int(self.ok("query -c f", keys(100_000))), 1100)

    def test_adds_grow_a_default_filter(self):
        self.ok("build -o f")
        self.ok("add f", keys(50_000))
        self.assert_holds("f", keys(50_000))
        self.assertLess(self.info("f")["present_rate"], 0.01)

    def test_query_is_like_grep(self):
        self.ok("build -o f --rate 1e-9", b"a\nb\n")
        for options, text, output, status in [
            ("", b"b\nx\na\nb\n", b"b\na\nb\n", 0),
            ("-v", b"b\nx\n", b"x\n", 0),
            ("-c", b"a\nx\nb\n", b"2\n", 0),
            ("", b"x\n", b"", 1),
            ("-v", b"a\n", b"", 1),
            ("-c", b"", b"0\n", 1),
            ("-q", b"x\na\n", b"", 0),
            ("-qc", b"x\n", b"", 1),
        ]:
            self.assertEqual(self.ok(f"query f {options}", text, status), output)
        self.refused("query missing", "missing: No such file")
        self.refused("query f missing", "missing: No such file")
        self.refused("query f .", ".: Is a directory")

    def test_a_filter_passes_through_pipes(self):
        write("keys", keys(10))
        saved = self.ok("build keys -o /dev/stdout")
        self.assertEqual(self.ok("query /dev/stdin keys", saved), keys(10))
        self.assertEqual(self.ok("build keys -o -"), saved)

    def test_overfilling_is_refused(self):
        self.refused("build -o f --keys 1000", "f: not written", "larger --keys", text=keys(9999))
        self.ok("build -o f --keys 10000", keys(10_000) * 3)
        self.ok("add f", keys(10_000))
        self.refused("add f", "10,000 keys", "without --keys", text=keys(10_500))
        self.ok("build -o counting --counting", keys(1000))
        self.ok("add counting", keys(1000, 2000))
        self.refused("add counting", "larger --keys", text=keys(2000, 3000))

    def test_a_static_filter_never_changes(self):
        self.ok("build --static -i -o f", keys(1000) * 2)
        self.ok("build --static -i -o same", lines(reversed(keys(1000).upper().split())))
        self.assertEqual(read("f"), read("same"))
        self.refused("add f -e a", "f: a static filter cannot be changed")
        self.refused("remove f -e a", "f: a static filter cannot remove")
        self.refused("merge f same -o out", "static")
        self.refused("dedupe --state f", "fixed size")
        self.refused("build --static --keys 5 -o f", "excludes --keys")

    def test_remove(self):
        for kind in ("--counting", "--cuckoo"):
            self.ok(f"build -o f {kind} --rate 1e-9", keys(1000) + b"often\n" * 20)
            self.ok("remove f", keys(500) + b"often\n" * 19)
            found = self.ok("query f", keys(1000) + b"often\n")
            self.assertEqual(found, keys(500, 1000) + b"often\n")
            self.refused("remove f", "line 3: 'x' is not in f", text=b"often\n\nx\n")
            self.ok("remove f -e often")
            self.ok("query f -e often", status=1)
        self.ok("build -o plain")
        self.refused("remove plain", "plain: ", "--counting")

    def test_merge_gives_the_filter_of_all_the_keys(self):
        for kind in ("", "--counting"):
            for name, text in dict(a=keys(400), b=keys(400, 900), whole=keys(900)).items():
                self.ok(f"build -o {name} --keys 1000 {kind}", text)
            self.ok("merge a b -o merged")
            self.assertEqual(read("merged"), read("whole"))

    def test_growing_filters_merge_until_their_rate_is_gone(self):
        bounds = [0, 2000, 12_000, 13_000, *range(20_000, 40_001, 4000)]
        for part, (first, last) in enumerate(zip(bounds, bounds[1:])):
            write("keys", keys(first, last))
            self.ok(f"build keys -o {part}")
        self.ok("merge 0 1 2 -o f")
        self.assert_holds("f", keys(13_000))
        self.assertLessEqual(self.info("f")["present_rate"], 0.01)

        merge = "merge 0 1 2 3 4 5 6 7 8 -o f"
        self.refused(merge, "f: not written", "not 0.01")
        self.refused(f"{merge} --rate 0.011", "not 0.011")
        rate = re.search(r"--rate ([\d.]+)", self.call(merge).stderr.decode())[1]
        self.ok(f"{merge} --rate {rate}")
        self.assertEqual(self.info("f")["promised_rate"], float(rate))
        self.assertLess(int(self.ok("query -c f", keys(10**5, 2 * 10**5))), 1.1e5 * float(rate))
        self.ok("add f", keys(40_000, 41_000))
        self.assert_holds("f", keys(41_000))

    def test_a_filter_that_merges_overfilled_says_so(self):
        write("keys", keys(10_000))
        self.ok("build keys -o loose --rate 0.1")
        make_untyped("f", b"", rate=0.001, merged=["loose"])
        for arguments in ("add f -e b", "dedupe --state f --rate 0.001"):
            self.refused(arguments, "f: merges have used up its rate of 0.001", "merge --rate")
        self.ok("merge f -o g --rate 0.1")
        self.ok("add g -e b")
        self.assert_holds("g", keys(10_000) + b"b\n")

    def test_dedupe_has_a_fixed_seed_with_a_rate_or_a_state(self):
        first = self.ok("dedupe --rate 0.3", keys(50_000))
        self.assertLess(len(first), len(keys(50_000)))
        self.assertTrue(self.ok("dedupe --rate 0.3", keys(50_000)) == first)
        for name in "st":
            self.ok(f"dedupe --state {name}", name.encode())
        self.ok("merge s t -o both")

    def test_no_line_can_be_prepared_to_hide_another(self):
        # With seed 0, XXH3 multiplies each of these starts by zero, and otherwise only adds it up.
        first, second = 0xBE4BA423396CFEB8, 0x1CAD21F72C81017C
        starts = [(first, second + 1), (first + 1, second)]
        pair = lines(struct.pack("<QQ", *start) + b"the same ending." for start in starts)
        self.assertEqual(self.ok("dedupe --binary --rate 1e-12", pair), pair[: len(pair) // 2])
        self.assertEqual(self.ok("dedupe --binary", pair), pair)

    def test_merges_that_cannot_work(self):
        self.ok("build -o a --keys 1000", keys(1000))
        self.ok("build -o b --keys 1000", keys(1000, 2000))
        self.ok("build -o large --keys 9000")
        self.ok("build -o growing")
        self.ok("build -o bits --ints")
        self.refused("merge a b -o out", "out: not written", "larger --keys")
        self.refused("merge a large -o out", "9,000 keys", "1,000 keys", "same --keys")
        self.refused("merge growing a -o out", "one kind")
        self.refused("merge a a -o out --rate 0.1", "only growing")
        self.refused("merge a bits -o out", "a: a filter cannot be joined with a bitmap")
        self.refused("list a", "--ints")

    def test_dedupe_keeps_first_occurrences_in_order(self):
        source = random.Random(1)
        numbers = [source.randrange(60_000) for _ in range(100_000)]
        write("keys", lines(numbers))
        for options in ("", "keys", "--state s", "--ints", "--ints --state i"):
            with self.subTest(options):
                output = self.ok(f"dedupe {options}", read("keys"))
                self.assertTrue(output == lines(dict.fromkeys(numbers)))
        self.assertEqual(self.info("s")["promised_rate"], 1e-12)
        for state in "si":
            self.assertEqual(self.ok(f"dedupe --state {state}", read("keys") + b"70000"), b"70000\n")

    def test_dedupe_can_print_the_repeats(self):
        for options in ("", "--ints"):
            self.assertEqual(self.ok(f"dedupe --repeated {options}", lines("12131")), b"1\n1\n")

    def test_state_that_would_drop_lines_is_refused(self):
        self.ok("build -o loose", b"a\n")
        self.ok("build -o fixed --keys 10 --rate 1e-12")
        self.refused("dedupe --state loose", "--rate 0.01")
        self.assertEqual(self.ok("dedupe --state loose --rate 0.01", b"a\nb\n"), b"b\n")
        self.refused("dedupe --state fixed", "fixed size")
        self.refused("dedupe --state loose --ints", "leave out --ints")


class Integers(CommandTest):
    def test_every_verb_knows_a_bitmap(self):
        self.ok("build --ints -o a", b"70\n0\n 5\t\n  \n007\n5\n")
        self.assertEqual(self.ok("list a"), lines([0, 5, 7, 70]))
        self.assertLess(len(read("a")), 1000)
        self.assertEqual(self.ok("query a", b" 05 \r\n6\n99999999999\n70"), b" 05 \r\n70\n")
        self.ok("add a", lines([3_000_000]))
        self.ok("remove a", lines([5, 6, 2**40]))
        self.ok("build --ints -o b", lines([1, 7]))
        for order in ("a b", "b a"):
            self.ok(f"merge {order} -o c")
            self.assertEqual(self.ok("list c"), lines([0, 1, 7, 70, 3_000_000]))
        info = self.info("c")
        self.assertEqual([info[k] for k in ("kind", "estimated_keys", "size")], ["bitmap", 5, 375001])

    def test_values_of_every_length(self):
        source = random.Random(2)
        values = sorted({source.randrange(10**digits) for digits in range(8) for _ in range(3000)})
        padded = [str(value).zfill(source.randrange(25)) for value in values]
        self.ok("build --ints -o f", lines(padded))
        self.assertTrue(self.ok("list f") == lines(values))

    def test_the_range_is_32_bits(self):
        top = 2**32 - 1
        self.assertEqual(self.ok("dedupe --ints", lines([top, 0, f" {top}"])), lines([top, 0]))
        self.refused("dedupe --ints", "'4294967296'", "0 to 4294967295", text=lines([top + 1]))

    @unittest.skipIf(IS_SANITIZED, "the sanitizer reserves terabytes")
    def test_the_whole_range_takes_512_mib_and_few_integers_far_less(self):
        def limit(kibibytes):
            return lambda: resource.setrlimit(resource.RLIMIT_AS, (kibibytes << 10,) * 2)

        text = b"".join(b"%d\n" % (2**bits - 1) * 10_000 for bits in range(28, 33))
        self.assertEqual(self.ok("dedupe --ints", text, preexec_fn=limit(800_000)).count(b"\n"), 5)
        self.ok("build --ints -o /dev/null", text, preexec_fn=limit(800_000))
        text = lines(random.Random(3).sample(range(2**32), 100_000))
        self.assertTrue(self.ok("dedupe --ints", text * 2, preexec_fn=limit(200_000)) == text)

    def test_dedupe_is_exact_as_integers_become_dense(self):
        source = random.Random(4)
        numbers = [0, *(source.randrange(2**26) for _ in range(60_000))]
        numbers += [0, *source.choices(numbers, k=9000), *range(50_000), *numbers]
        self.assertTrue(self.ok("dedupe --ints", lines(numbers)) == lines(dict.fromkeys(numbers)))

    def test_intersection_and_difference(self):
        sets = {"a": {1, 5, 64, 900}, "b": {5, 64, 70_000}, "c": {1, 5}}
        for name, values in sets.items():
            self.ok(f"build --ints -o {name}", lines(values))
        for names in ("ab", "ba", "abc", "cb"):
            for verb, join in {"intersect": set.intersection, "subtract": set.difference}.items():
                self.ok([verb, *names, "-o", "f"])
                self.assertEqual(self.ok("list f"), lines(sorted(join(*map(sets.get, names)))))
        self.ok("build -o filter")
        self.refused("intersect filter filter -o f", "--ints")
        self.refused("subtract a filter -o f", "filter: a filter is not exact")
        self.refused("subtract a -o f", "FILE")

    def test_roarings_format(self):
        def roaring(high, *lows):
            """No runs, and one container, which is an array at offset 16."""
            return struct.pack(f"<IIHHI{len(lows)}H", 12346, 1, high, len(lows) - 1, 16, *lows)

        write("a", roaring(2, 1, 10, 700))
        write("b.gz", gzip.compress(roaring(0, 7)))
        self.ok("build --ints --roaring a -o f")
        self.assertEqual(self.ok("list --roaring f"), read("a"))
        self.ok("build --ints --roaring a b.gz -o f")
        self.assertEqual(self.ok("list f"), lines([7, 131073, 131082, 131772]))
        self.ok("build --ints --roaring --type ipv4 -o g", self.ok("list --roaring f"))
        self.assertEqual(self.ok("list g"), b"0.0.0.7\n0.2.0.1\n0.2.0.10\n0.2.2.188\n")
        for text in (read("a")[:-1], b"1\n2\n", b""):
            self.refused("build --ints --roaring -o f", "Roaring's portable", text=text)
        self.refused("build --roaring a -o f", "--ints")

    def test_an_empty_bitmap(self):
        self.ok("build --ints -o f")
        self.assertEqual((self.ok("list f"), self.info("f")["fill"]), (b"", 0))

    def test_bad_integers_are_reported_by_line(self):
        self.ok("build --ints -o f")
        for bad in ["x", "-", "+1", "1.0", "1e3", "0x1", "1 2", "1,000", "1:", "/1", "12345678x",
                    "x12345678", "9" * 20]:  # fmt: skip
            self.refused("query f", f"standard input: line 4: '{bad}'", text=lines([1, "", " ", bad]))
        self.refused("add f -e -1", "'-1' is not an integer from 0 to 4294967295")
        write("ids", b"\r\n1\r\n" * 100_000 + b"1\1\xff\n")
        for verb in ("build --ints -o f", "add f", "remove f", "dedupe --ints --state new"):
            self.refused(f"{verb} ids", r"ids: line 200001: '1\x01\xff'")


class Reports(CommandTest):
    def plan(self, options):
        return json.loads(self.ok(f"plan --json {options}"))

    def test_plan_gives_the_third_from_any_two(self):
        size = self.plan("--keys 1e9 --rate 0.001")["size"]
        self.assertTrue(1.797e9 < size < 2.1e9)  # from the textbook optimum up
        self.assertLess(self.plan(f"--keys 1e9 --memory {size}")["rate"], 0.001)
        self.assertAlmostEqual(self.plan(f"--memory {size} --rate 0.001")["keys"], 1e9, delta=2e7)
        self.assertRegex(self.ok("plan --keys 1e9 --memory 2GiB"), rb"size +2 GiB\n")

    def test_plan_for_the_small_kinds(self):
        for kind, most_bits in {"--static": 7, "--cuckoo": 11.5}.items():
            size = self.plan(f"{kind} --keys 1e8")["size"]
            self.assertTrue(6.6e8 < 8 * size < most_bits * 1e8, kind)
            self.assertAlmostEqual(self.plan(f"{kind} --memory {size}")["keys"], 1e8, delta=2e6)
            self.assertTrue(0.005 < self.plan(f"{kind} --keys 1e8 --memory {size}")["rate"] < 0.0101)
            self.refused(f"plan {kind} --keys 1e9 --memory 1M", "too little")

    def test_plan_agrees_with_build(self):
        for options in ("--keys 5000 --rate 1e-4", "--keys 5000 --counting", "--keys 50 --cuckoo"):
            self.ok(f"build -o f {options}")
            self.assertEqual(self.info("f")["size"], self.plan(options)["size"])

    def test_numbers_as_people_write_them(self):
        for text, count in {"12": 12, "1e9": 10**9, "4.1M": 4_100_000, "2g": 2 * 10**9}.items():
            self.assertEqual(self.plan(f"--keys {text}")["keys"], count)
        for text, size in {"4096": 4096, "1mib": 2**20, "0.5G": 2**29, "6.4kB": 6400}.items():
            self.assertEqual(self.plan(f"--memory {text}")["size"], size)

    def test_info_for_people(self):
        self.ok("build -o f --keys 1e6", keys(5000))
        facts = dict(re.findall(r"(.+?)  +(.+)", self.ok("info f").decode()))
        self.assertEqual((facts["kind"], facts["capacity"]), ("blocked", "1,000,000"))
        for name, form in {"size": r"1\.\d+ MiB", "fill": r"0\.\d+%", "estimated keys": r"[45],\d+",
                           "present rate": r".+e-\d+"}.items():  # fmt: skip
            self.assertRegex(facts[name], f"^{form}$")

    def test_any_file_name_is_safe_to_print(self):
        name = b'a"\\\n\x1b[2J\xc2\x9b\xff\xc3\xa9\xf0\x9f\x8c\xb8'
        self.refused(["info", name], r"\x0a\x1b[2J\xc2\x9b\xffé🌸: No such file")
        self.ok(["build", "-o", name])
        self.assertEqual(self.info(name)["file"], name.decode(errors="replace"))
        self.assertNotIn(b"\x1b", self.ok(["info", name]))


class Usage(CommandTest):
    def test_help_has_examples_and_the_manuals_have_every_option(self):
        root = os.path.join(os.path.dirname(__file__), "../..")
        manuals = [read(f"{root}/docs/command.md"), read(f"{root}/src/cli/bloomkit.1")]
        verbs = re.findall(r"^  (\w+)   ", self.ok("--help").decode(), re.MULTILINE)
        self.assertEqual(len(verbs), 11)
        for verb in verbs:
            text = self.ok([verb, "--help"])
            self.assertRegex(text.decode(), f"Examples:\n  bloomkit {verb} ")
            for word in [verb.encode(), *re.findall(rb"--[a-z-]+", text)]:
                for manual in manuals:
                    self.assertTrue(word in manual.replace(b"\\-", b"-"), word)
        self.assertRegex(self.ok("--version"), rb"^bloomkit \d+\.\d+\.\d+\n$")

    def test_mistakes(self):
        for arguments, phrase in [
            ("", "a verb must come first"),
            ("frob", "frob"),
            ("build", "see 'bloomkit build --help'"),
            ("info a b", "not expected: b"),
            ("build -o f --cuckoo --counting", "--cuckoo excludes --counting"),
            ("dedupe - -", "only once"),
            ("dedupe a -e b", "excludes --key"),
            ("dedupe -d ,", "needs -f"),
            ("add f --key= k.txt", "the value is empty"),
            ("build --output= k.txt", "the value is empty"),
            ("dedupe --csv --jsonl -f a", "excludes"),
            ("dedupe -f name", "a name needs --csv"),
            ("dedupe -f 0", "from 1"),
            ("dedupe -f 1 -d ::", "one ASCII character"),
            ("dedupe --type md5", "hex, u64 or ipv4"),
            ("dedupe -i --type hex", "only for text"),
            ("build -o f --ints --keys 5", "excludes --ints"),
            ("build -o f --keys 1e18", "no larger than 128 GiB"),
            ("build -o nowhere/f", "nowhere/f: No such file"),
            ("add missing", "missing: No such file"),
            (["dedupe", "--state", ""], "empty"),
            ("plan --rate 0.1", "--keys or --memory"),
            ("plan --keys 1e9 --memory 1MiB", "1 MiB is too little; a rate of"),
            *((f"plan --keys={n}", f"--keys: '{n}'") for n in "0 -5 1.5 1,000 0x10 1e99".split()),
            *((f"dedupe --rate={p}", f"--rate: '{p}'") for p in "0 1 nan 0,01 1e-30".split()),
            *((f"plan --memory={m}", f"--memory: '{m}'") for m in "0 GiB 2XB".split()),
        ]:
            with self.subTest(arguments):
                self.refused(arguments, phrase)
