"""Draws docs/speed.svg from the table of filters at 1% in docs/performance.md."""

from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
HEADING = "### Filters at a rate of 0.01"
PANELS = {"Boost.Bloom": 3, "libbloom": 6}  # the column of each peer's ratio
LABELS, PANEL, LONGEST_BAR, TOP, ROW = 170, 290, 220, 62, 24  # pixels


def read_rows() -> list[list[str]]:
    table = (DOCS / "performance.md").read_text("utf-8").split(HEADING)[1].split("\n\n")[1]
    return [[cell.strip() for cell in line.split("|")[1:]] for line in table.splitlines()[2:]]


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def panel(left: int, peer: str, ratios: list[float]) -> list[str]:
    unit = LONGEST_BAR / max(ratios)
    shapes = [text(left, TOP - 12, f"against {peer} (the line is 1x)")]
    for row, ratio in enumerate(ratios):
        top, width = TOP + row * ROW, ratio * unit
        colour = "#174a7c" if row == len(ratios) - 1 else "#5b9bd5"
        shapes.append(f'<path d="M{left} {top}h{width:.0f}v17H{left}z" fill="{colour}"/>')
        shapes.append(text(left + width + 6, top + 13, f"{ratio:.{1 if ratio < 10 else 0}f}x"))
    return [*shapes, f'<path d="M{left + unit:.0f} {TOP - 4}v{len(ratios) * ROW}" stroke="#000"/>']


def main() -> None:
    rows = read_rows()
    size = f'width="{LABELS + len(PANELS) * PANEL}" height="{TOP + len(rows) * ROW + 8}"'
    shapes = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">',
        f'<rect {size} fill="#fff"/>',
        text(12, 22, "How many times as fast bloomkit's batches are, at 1%", 'font-weight="bold"'),
        *(text(12, TOP + i * ROW + 13, row[0]) for i, row in enumerate(rows)),
    ]
    for i, (peer, column) in enumerate(PANELS.items()):
        shapes += panel(LABELS + i * PANEL, peer, [float(row[column][:-1]) for row in rows])
    (DOCS / "speed.svg").write_text("\n".join([*shapes, "</svg>\n"]), "utf-8")


if __name__ == "__main__":
    main()
