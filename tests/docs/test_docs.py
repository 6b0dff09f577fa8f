"""The manual's code comes from programs that are built and run, and what it names exists."""

import re
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = {path: path.read_text("utf-8") for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
SOURCES = {
    "c": "docs/examples/*.[ch]",
    "cpp": "docs/examples/cpp/*.cpp",
    "python": "docs/examples/*/*.py",
    "cmake": "tests/abi/consumer/CMakeLists.txt",
}


def unindented(code):
    return "".join(f"\n{line.strip()}" for line in code.splitlines()) + "\n"


def find_all(pattern):
    found = [(page, m) for page, text in PAGES.items() for m in re.findall(pattern, text, re.S)]
    assert found, pattern
    return found


class Docs(unittest.TestCase):
    def test_snippets_are_cut_from_tested_programs(self):
        for page, (language, code) in find_all(r"```(?!sh\n)(\w+)\n(.*?)```"):
            programs = [unindented(path.read_text("utf-8")) for path in ROOT.glob(SOURCES[language])]
            self.assertTrue(any(unindented(code) in text for text in programs), (page.name, code))

    def test_links_lead_somewhere(self):
        for page, target in find_all(r"\]\((?!https:|#)([^)#]+)"):
            self.assertTrue((page.parent / target).exists(), (page.name, target))

    def test_links_lead_to_headings(self):
        for page, (target, anchor) in find_all(r"\]\(([\w./]*)#([^)]+)\)"):
            text = PAGES[(page.parent / target).resolve() if target else page]
            headings = re.findall(r"^#+ (.*)", text.lower(), re.M)
            anchors = [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]
            self.assertIn(anchor, anchors, (page.name, target))

    def test_the_guide_lists_every_call_on_filters(self):
        table = PAGES[ROOT / "docs/c.md"].split("## The calls, by job")[1]
        listed = "|".join(re.findall(r"`(\w+`…?)", table)).replace("`…", r"\w*").replace("`", "")
        for name in re.findall(r"BloomFilter\w+", (ROOT / "src/bloomkit.map").read_text("utf-8")):
            self.assertTrue(re.fullmatch(listed, name), name)

    def test_verbs_exist(self):
        for page, verb in find_all(r"\./dev (?!help)([a-z]+)"):
            self.assertTrue((ROOT / "scripts" / f"{verb}.sh").exists(), (page.name, verb))

    def test_names_are_in_the_headers(self):
        headers = " ".join(path.read_text("utf-8") for path in ROOT.glob("include/bloomkit/*"))
        names = set(re.findall(r"\w+", headers)) | {"BloomFilterHeader"}  # Parquet's own
        for page, name in find_all(r"`((?:BloomFi|Bitmap|BLOOM_)\w+)"):
            self.assertTrue(name in names, (page.name, name))


if __name__ == "__main__":
    unittest.main()
