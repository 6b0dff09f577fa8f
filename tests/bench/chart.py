"""Draws docs/speed.svg and docs/space.svg from tables in docs/performance.md."""

from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
PEERS = {"Boost.Bloom": "speed-up over Boost", "libbloom": "speed-up over libbloom"}
LABELS, PANEL, LONGEST_BAR, TOP, ROW = 170, 290, 220, 62, 24  # pixels


def read_rows(heading: str) -> list[dict[str, str]]:
    section = (DOCS / "performance.md").read_text("utf-8").split(f"# {heading}\n")[1]
    table = next(part for part in section.split("\n\n") if part.startswith("|"))
    names, _, *rows = ([cell.strip() for cell in line.split("|")] for line in table.splitlines())
    return [dict(zip(names, row)) for row in rows]


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def save(name: str, width: int, height: int, title: str, shapes: list[str]) -> None:
    size = f'width="{width}" height="{height}"'
    start = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">',
        f'<rect {size} fill="#fff"/>',
        text(12, 22, title, 'font-weight="bold"'),
    ]
    (DOCS / name).write_text("\n".join([*start, *shapes, "</svg>\n"]), "utf-8")


def panel(left: int, peer: str, ratios: list[float]) -> list[str]:
    unit = LONGEST_BAR / max(ratios)
    shapes = [text(left, TOP - 12, f"against {peer} (the line is 1x)")]
    for row, ratio in enumerate(ratios):
        top, width = TOP + row * ROW, ratio * unit
        colour = "#174a7c" if row == len(ratios) - 1 else "#5b9bd5"
        shapes.append(f'<path d="M{left} {top}h{width:.0f}v17H{left}z" fill="{colour}"/>')
        shapes.append(text(left + width + 6, top + 13, f"{ratio:.{1 if ratio < 10 else 0}f}x"))
    return [*shapes, f'<path d="M{left + unit:.0f} {TOP - 4}v{len(ratios) * ROW}" stroke="#000"/>']


def draw_speed() -> None:
    rows = read_rows("At a rate of 1%")
    shapes = [text(12, TOP + i * ROW + 13, row["keys and work"]) for i, row in enumerate(rows)]
    for i, (peer, column) in enumerate(PEERS.items()):
        shapes += panel(LABELS + i * PANEL, peer, [float(row[column][:-1]) for row in rows])
    title = "How many times as fast a blocked filter's batches are, at 1% (Zen 5, AVX-512)"
    save("speed.svg", LABELS + len(PEERS) * PANEL, TOP + len(rows) * ROW + 8, title, shapes)


if __name__ == "__main__":
    draw_speed()
