"""Shows that the guard fails on deliberate breaks, and lets the API grow.

Each case edits a copy of the real headers and lists, builds a library of empty functions from it,
and holds that to the committed baseline.
"""

import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

from api import Api, Broken, run
from baseline import check_constants, check_types
from guard import check_dependencies, check_exports, check_headers, check_padding, check_self_calls

ROOT = Path(__file__).resolve().parents[2]
COPIED = ["include/bloomkit/*.h", "src/*.map", "cmake/debian/*.symbols", "tests/abi/*.*"]
STUBS, LINK, MAP = "stubs.cpp", "link.txt", "src/bloomkit.map"
BITMAP, FILTER = "include/bloomkit/bitmap.h", "include/bloomkit/bloom_filter.h"
KEYS, STATUS = "include/bloomkit/keys.h", "include/bloomkit/status.h"


def declare(text):
    return (BITMAP, "BLOOM_END_DECLS", f"{text};\nBLOOM_END_DECLS")


def append(field, struct="BloomFilterOptions", header=FILTER):
    return (header, f"}} {struct};", f"{field};\n}} {struct};")


NEW_FUNCTION = declare("BLOOM_API int BitmapNovel(void)")
NEW_NODE = (MAP, r"\Z", "BLOOMKIT_1.99 { BitmapNovel; };")
NEW_PACKAGED_NODE = ("cmake/debian/libbloomkit1.symbols", r"\Z", " (symver)BLOOMKIT_1.99 1.99\n")
NEW_FIELD = append("uint64_t novel")
NEW_STATUS = (STATUS, "BLOOM_OK = 0,", "BLOOM_OK = 0, BLOOM_NOVEL = 99,")
UNSCRIPTED = (MAP, "BitmapFill;", "")
UNDECLARED = (BITMAP, r"BLOOM_API \w+ BitmapFill\(.*", "")

# What is broken: the check that must fail, what it must name, and edits as (file, pattern, new).
BREAKS = {
    "function missing from the script": (check_exports, "BitmapNovel", NEW_FUNCTION),
    "function missing from the headers": (check_exports, "BitmapFill", UNDECLARED),
    "function not defined": (check_exports, "BitmapFill", (STUBS, "BitmapFill", "Other")),
    "BLOOM_API forgotten": (check_exports, "BitmapNovel", declare("int BitmapNovel(void)")),
    "node not packaged": (check_exports, "symbols file", NEW_FUNCTION, NEW_NODE),
    "internals exported": (
        check_exports, "leak", (MAP, r"local:\s+\*;", ""), (STUBS, r"\Z", "int leak;")),
    "C++ runtime needed": (
        check_dependencies, "libstdc", (STUBS, r"\Z", "int *made = new int;")),
    "own export called": (
        check_self_calls, "BitmapFill", (STUBS, r"\Z", "int filled = BitmapFill(nullptr);")),
    "include forgotten": (check_headers, "int32_t", (STATUS, "#include <stdint.h>", "")),
    "not C99": (check_headers, "C99", declare("struct Novel { union { int a; }; }")),
    "not C++11": (
        check_headers, "inline", declare("#if __cplusplus\ninline int novel;\n#endif\nenum { A }")),
    "X11's name taken": (check_headers, "BitmapPad", declare("void BitmapPad(Bitmap *bm)")),
    "padding on 64 bits": (check_padding, "padding", append("void *a; uint32_t b; void *c, *d")),
    "padding on 32 bits": (check_padding, "padding", append("void *a; uint64_t b; void *c")),
    "function removed": (check_types, "BitmapFill", UNSCRIPTED, UNDECLARED),
    "function moved to a new node": (
        check_types, "BitmapFill", UNSCRIPTED, (MAP, r"\Z", "BLOOMKIT_1.99 { BitmapFill; };")),
    "SONAME changed": (check_types, "SONAME", (LINK, r"so\.1", "so.2")),
    "parameter narrowed": (
        check_types, "BitmapSet", (BITMAP, r"(BitmapSet\(Bitmap \*bm, uint)64", r"\g<1>32")),
    "parameter added": (check_types, "BitmapFill", (BITMAP, r"BitmapFill\(", "BitmapFill(int, ")),
    "result changed": (
        check_types, "BitmapCount", (BITMAP, r"uint64_t BitmapCount\(", "double BitmapCount(")),
    "handle grown": (check_types, "Bitmap", append("void *novel", "Bitmap", BITMAP)),
    "struct without a size grown": (
        check_types, "BloomDigest", append("uint64_t novel", "BloomDigest", KEYS)),
    "field inserted": (check_types, "seed", (FILTER, "uint64_t seed;", "uint64_t novel, seed;")),
    "field renamed": (check_types, "seed", (FILTER, "uint64_t seed;", "uint64_t salt;")),
    "field retyped in a struct that grew": (
        check_types, "rate", NEW_FIELD, (FILTER, "double rate;", "uint64_t rate;")),
    "status renumbered": (check_constants, "BLOOM_OVERFULL", (STATUS, "FULL = 1", "FULL = 99")),
    "macro changed": (check_constants, "BITMAP_NONE", (BITMAP, "NONE UINT64", "NONE INT64")),
}


def apply(root, edits):
    for name, pattern, new in edits:
        text, count = re.subn(pattern, new, (root / name).read_text(), count=1)
        assert count == 1, f"{name} no longer has {pattern}"
        (root / name).write_text(text)


def build(root, edits):
    for source in (path for pattern in COPIED for path in ROOT.glob(pattern)):
        copy = root / source.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, copy)
    (root / LINK).write_text(f"-Wl,-soname,libbloomkit.so.1,--version-script,{root / MAP}")
    apply(root, [edit for edit in edits if edit[0] != STUBS])

    api = Api(root, root / "libbloomkit.so")
    stubs = [f"{f[1]} {{ __builtin_trap(); }}\n" for f in api.find_in_headers("^BLOOM_API ([^;]+)")]
    (root / STUBS).write_text("#include <bloomkit/bloom.h>\n" + "".join(stubs))
    apply(root, [edit for edit in edits if edit[0] == STUBS])
    run("g++", "-g", "-shared", "-fPIC", "-I", api.include, "-Wl,--as-needed", f"@{root / LINK}",
        root / STUBS, "-o", api.library)
    return api


def guard(api):
    return run(sys.executable, "-B", ROOT / "tests/abi/guard.py", api.root, api.library)


class GuardTest(unittest.TestCase):
    def test_each_break_fails_its_check(self):
        for name, (check, culprit, *edits) in BREAKS.items():
            with self.subTest(name), tempfile.TemporaryDirectory() as root:
                self.assertRaisesRegex(Broken, culprit, check, build(Path(root), edits))

    def test_a_break_fails_the_whole_guard(self):
        with tempfile.TemporaryDirectory() as root:
            api = build(Path(root), [UNSCRIPTED, UNDECLARED])
            self.assertRaisesRegex(Broken, "FAILED +abidiff", guard, api)

    def test_growth_passes_the_whole_guard(self):
        growth = [NEW_FUNCTION, NEW_NODE, NEW_PACKAGED_NODE, NEW_FIELD, NEW_STATUS]
        with tempfile.TemporaryDirectory() as root:
            self.assertNotIn("FAILED", guard(build(Path(root), growth)))


if __name__ == "__main__":
    unittest.main()
