"""Draws docs/speed.svg and docs/space.svg from the benchmark's sections `filters` and `space`."""

import argparse
import math
from pathlib import Path

DOCS = Path(__file__).resolve().parents[2] / "docs"
PEERS = {"Boost.Bloom": "speed-up over Boost", "libbloom": "speed-up over libbloom"}
LABELS, PANEL, LONGEST_BAR, TOP, ROW = 170, 290, 220, 62, 24  # pixels
MARGIN, PLOT_WIDTH, PLOT_HEIGHT, LETTER, LINE = 44, 320, 280, 7, 14  # likewise
TIMES = {"insert": "insert, ns", "look-up": "look-up, ns"}

Rows = list[dict[str, str]]


def read_rows(report: str, columns: set[str]) -> Rows:
    """The first Markdown table that has those columns."""
    for part in report.split("\n\n"):
        lines = [line for line in part.splitlines() if line.startswith("|")]
        cells = [[cell.strip() for cell in line.split("|")] for line in lines]
        if cells and columns <= set(cells[0]):
            return [dict(zip(cells[0], row)) for row in cells[2:]]
    raise SystemExit(f"no table has the columns {sorted(columns)}")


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
        decimals = 2 if ratio < 2 else 1 if ratio < 10 else 0
        shapes.append(text(left + max(width, unit) + 6, top + 13, f"{ratio:.{decimals}f}x"))
    return [*shapes, f'<path d="M{left + unit:.0f} {TOP - 4}v{len(ratios) * ROW}" stroke="#000"/>']


def draw_speed(report: str, machine: str) -> None:
    rows = read_rows(report, {"keys and work", *PEERS.values()})
    shapes = [text(12, TOP + i * ROW + 13, row["keys and work"]) for i, row in enumerate(rows)]
    for i, (peer, column) in enumerate(PEERS.items()):
        shapes += panel(LABELS + i * PANEL, peer, [float(row[column][:-1]) for row in rows])
    title = f"How many times as fast a blocked filter's batches are, at 1% ({machine})"
    save("speed.svg", LABELS + len(PEERS) * PANEL, TOP + len(rows) * ROW + 8, title, shapes)


def labels(points: dict[str, tuple[float, float]], right: float) -> list[str]:
    """Puts each name beside its point, the longest first, where it covers nothing else."""
    taken = [(x - 5, y - 5, x + 5, y + 5) for x, y in points.values()]
    shapes = []
    for name, (x, y) in sorted(points.items(), key=lambda point: -len(point[0])):
        width = LETTER * len(name)
        for dx, dy in (
            (8, -7),
            (7, -3),
            (7, 1),
            (-width / 2, -21),
            (-width / 2, 7),
            (-width - 8, -7),
        ):
            x0, y0, x1, y1 = x + dx, y + dy, x + dx + width, y + dy + LINE
            if x1 < right and not any(
                x0 < c and a < x1 and y0 < d and b < y1 for a, b, c, d in taken
            ):
                break
        else:
            raise SystemExit(f"the chart has no room for the label {name}")
        taken.append((x0, y0, x1, y1))
        anchor, at = ("start", x0) if dx > 0 else ("middle", x0 + width / 2)
        shapes.append(text(at, y1 - 3, name, f'text-anchor="{anchor}"'))
    return shapes


def plot(left: int, work: str, kinds: dict[str, tuple[float, float]]) -> list[str]:
    most_bits = 10 * math.ceil(max(bits for bits, _ in kinds.values()) / 10)
    most_time = 5 * math.ceil(max(time for _, time in kinds.values()) / 5)
    bottom = TOP + PLOT_HEIGHT

    def place(bits: float, time: float) -> tuple[float, float]:
        return left + bits / most_bits * PLOT_WIDTH, bottom - time / most_time * PLOT_HEIGHT

    shapes = [
        text(left, TOP - 12, f"{work}, ns a key"),
        text(left + PLOT_WIDTH / 2, bottom + 36, "bits a key", 'text-anchor="middle"'),
        f'<path d="M{left} {TOP}v{PLOT_HEIGHT}h{PLOT_WIDTH}" fill="none" stroke="#000"/>',
    ]
    for bits in range(0, most_bits + 1, 10):
        shapes.append(text(place(bits, 0)[0], bottom + 17, str(bits), 'text-anchor="middle"'))
    for time in range(5, most_time + 1, 5):
        y = place(0, time)[1]
        shapes.append(f'<path d="M{left} {y:.0f}h{PLOT_WIDTH}" stroke="#e6e6e6"/>')
        shapes.append(text(left - 6, y + 4, str(time), 'text-anchor="end"'))
    points = {name: place(*figures) for name, figures in kinds.items()}
    shapes += [
        f'<circle cx="{x:.0f}" cy="{y:.0f}" r="4" fill="#174a7c"/>' for x, y in points.values()
    ]
    return shapes + labels(points, left + PLOT_WIDTH + 12)


def draw_space(report: str, machine: str) -> None:
    rows = read_rows(report, {"kind", "bits a key", *TIMES.values()})
    shapes = []
    for i, (work, column) in enumerate(TIMES.items()):
        kinds = {row["kind"]: (float(row["bits a key"]), float(row[column])) for row in rows}
        shapes += plot(MARGIN + i * (PLOT_WIDTH + MARGIN), work, kinds)
    title = (
        f"Space against time: a million keys in batches, at 1% ({machine}). Lower left is better."
    )
    save(
        "space.svg", len(TIMES) * (PLOT_WIDTH + MARGIN) + 22, TOP + PLOT_HEIGHT + 48, title, shapes
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("report", type=Path, help="a file with the benchmark's output")
    parser.add_argument("machine", help="for the titles, such as 'Zen 5, AVX-512'")
    arguments = parser.parse_args()
    for draw in draw_speed, draw_space:
        draw(arguments.report.read_text("utf-8"), arguments.machine)
