"""Prints src/key_types/case_folding_table.h, given Unicode 15.0's CaseFolding.txt."""

import sys
from dataclasses import dataclass
from pathlib import Path

HEADER = """\
// Unicode 15.0's full case folding, made by scripts/lib/case_folding.py. Stored keys depend on it,
// so it never follows later versions of Unicode. NOTICE has the data's terms.
#pragma once

#include <array>
#include <cstdint>

namespace bloomkit::core {

// Every `step`th code point from `first` to `last` folds to itself plus `shift`.
struct FoldedRange {
  uint32_t first;
  uint32_t last;
  uint32_t step;
  int32_t shift;
};

// A code point that folds to two or three.
struct FoldedExpansion {
  uint16_t code;
  std::array<uint16_t, 3> folded;
};
"""


@dataclass
class Range:
    first: int
    last: int
    step: int
    shift: int


def read_foldings(text: str) -> dict[int, list[int]]:
    rows = [line.split("; ") for line in text.splitlines() if line and line[0] != "#"]
    return {
        int(row[0], 16): [int(code, 16) for code in row[2].split()]
        for row in rows
        if row[1] in ("C", "F")  # common and full, not simple or Turkic
    }


def ranges_of(foldings: dict[int, list[int]]) -> list[Range]:
    ranges: list[Range] = []
    for code, (folded, *more) in sorted(foldings.items()):
        if more:
            continue
        if ranges and ranges[-1].shift == folded - code:
            latest = ranges[-1]
            step = code - latest.last
            if step == latest.step or (latest.first == latest.last and step == 2):
                latest.last, latest.step = code, step
                continue
        ranges.append(Range(code, code, 1, folded - code))
    return ranges


def print_array(kind: str, rows: list[str]) -> None:
    print(f"inline constexpr std::array<{kind}, {len(rows)}> k{kind}s{{{{")
    for first in range(0, len(rows), 3):
        print("  " + " ".join(f"{{{row}}}," for row in rows[first : first + 3]))
    print("}};")


def main() -> None:
    text = Path(sys.argv[1]).read_text(encoding="utf-8")
    if not text.startswith("# CaseFolding-15.0.0.txt"):
        sys.exit("case_folding.py: this is not Unicode 15.0's CaseFolding.txt")
    foldings = read_foldings(text)
    print(HEADER)
    print("// clang-format off")
    ranges = [f"{r.first:#x}, {r.last:#x}, {r.step}, {r.shift}" for r in ranges_of(foldings)]
    print_array("FoldedRange", ranges)
    print()
    expansions = [
        f"{code:#x}, {{{','.join(map(hex, folded))}}}"
        for code, folded in sorted(foldings.items())
        if len(folded) > 1
    ]
    print_array("FoldedExpansion", expansions)
    print("// clang-format on\n\n}  // namespace bloomkit::core")


if __name__ == "__main__":
    main()
