"""Draws the comparison as SVG: a dot for each join time, on a logarithmic axis."""

import math
from collections.abc import Iterator
from html import escape

from .labels import Comparison, figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#56b4e9", "#009e73", "#d55e00", "#e69f00", "#cc79a7", "#000000")
WIDTH = 860
LEFT = 220
RIGHT = 40
LINE = 22
SHORTEST_MS = 0.01


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" {attributes}>{escape(words)}</text>'


def _line(x1: float, y1: float, x2: float, y2: float) -> str:
    return f'<path d="M{x1:.1f} {y1:.1f}L{x2:.1f} {y2:.1f}" stroke="#ddd"/>'


def _mark(x: float, y: float, column: int, is_peer: bool, tip: str) -> str:
    """Ours are round and the peers' square. When the colours run out, marks turn hollow."""
    colour = COLOURS[column % len(COLOURS)]
    fill = "none" if column // len(COLOURS) % 2 else colour
    return (
        f'<rect x="{x - 4.5:.1f}" y="{y - 4.5:.1f}" width="9" height="9" rx="{0 if is_peer else 5}"'
        f' fill="{fill}" stroke="{colour}" stroke-width="2"><title>{escape(tip)}</title></rect>'
    )


def _elements(grid: Comparison, top: int, bottom: int) -> Iterator[str]:
    valid = {key: row for key, row in grid.rows.items() if not row.error}
    powers = {key: math.log10(max(row.join, SHORTEST_MS)) for key, row in valid.items()}
    low = math.floor(min(powers.values(), default=0))
    high = math.floor(max(powers.values(), default=0)) + 1

    def x_of(power: float) -> float:
        return LEFT + (power - low) / (high - low) * (WIDTH - LEFT - RIGHT)

    yield _text(16, LINE, "Join time, count only (further left is faster)", 'font-weight="bold"')
    peers = {column for (_, column), row in grid.rows.items() if row.is_peer}
    for index, column in enumerate(grid.columns):
        y = LINE * (index + 2)
        yield _mark(22, y, index, column in peers, column)
        yield _text(36, y, column if column in peers else f"ssjoin-cl on {column}")
    for power in range(low, high + 1):
        label = f"{10 ** (power - 3):,} s" if power >= 3 else f"{10**power:g} ms"
        yield _line(x_of(power), top - LINE / 2, x_of(power), bottom - LINE / 2)
        yield _text(x_of(power), bottom, label, 'text-anchor="middle"')
    for line, cell in enumerate(grid.cells):
        y = top + LINE * line
        yield _line(LEFT, y, WIDTH - RIGHT, y)
        yield _text(LEFT - 12, y, " at ".join(cell), 'text-anchor="end"')
        for index, column in enumerate(grid.columns):
            if row := valid.get((cell, column)):
                tip = f"{column}: {figure(row.join)} ms"
                yield _mark(x_of(powers[cell, column]), y, index, row.is_peer, tip)


def to_svg(grid: Comparison) -> str:
    top = LINE * (len(grid.columns) + 3)
    bottom = top + LINE * len(grid.cells)
    height = bottom + LINE
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}"'
            f' viewBox="0 0 {WIDTH} {height}" font-family="sans-serif" font-size="13">',
            '<rect width="100%" height="100%" fill="#fff"/>',
            *_elements(grid, top, bottom),
            "</svg>\n",
        ]
    )
