"""Draws the chart on the page of figures from that page's tables of GPU kernels.

Usage: python -m benchmarks.chart
"""

import math
from pathlib import Path

DOCS = Path(__file__).resolve().parent.parent / "docs"
_COLUMNS = {"best peer / vulkan": "#b5432a", "best peer / cuda": "#3f7d20"}
_LEFT, _TOP, _ROW, _DECADE = 150, 56, 22, 150


def speedups():
    """Each kernel's name and ratios, from the tables whose first column is "kernel, ms"."""
    header = []
    for line in (DOCS / "figures.md").read_text().splitlines():
        cells = [cell.strip() for cell in line.strip("|").split("|")]
        if not line.startswith("|") or cells[0] == "kernel, ms":
            header = cells
        elif header[0] == "kernel, ms" and "---" not in cells[0]:
            yield cells[0], [float(cells[header.index(column)]) for column in _COLUMNS]


def main():
    rows = sorted(speedups(), key=lambda row: -row[1][0])
    bottom = _TOP + _ROW * len(rows)
    parts = ['<rect width="100%" height="100%" fill="white"/>']
    parts.append(
        '<text x="10" y="20">Times faster than the fastest Python peer, on an H100:</text>'
    )
    for k, (column, colour) in enumerate(_COLUMNS.items()):
        parts.append(f'<text x="{370 + 60 * k}" y="20" fill="{colour}">{column.split()[-1]}</text>')
    for power in range(4):
        x = _LEFT + _DECADE * power
        parts.append(f'<path d="M{x} {_TOP - 6}V{bottom}" stroke="#ccc"/>')
        parts.append(f'<text x="{x}" y="{_TOP - 12}" text-anchor="middle">{10**power}x</text>')
    for row, (name, ratios) in enumerate(rows):
        y = _TOP + _ROW * row
        parts.append(f'<text x="10" y="{y + 12}">{name}</text>')
        for k, (ratio, colour) in enumerate(zip(ratios, _COLUMNS.values(), strict=True)):
            line = f"M{_LEFT} {y + 4 + 8 * k}h{_DECADE * math.log10(ratio):.1f}"
            parts.append(f'<path d="{line}" stroke="{colour}" stroke-width="7"/>')
    size = f'width="660" height="{bottom + 10}" font-family="sans-serif" font-size="13"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size}>'
    (DOCS / "images/speed.svg").write_text("\n".join([start, *parts, "</svg>\n"]))


if __name__ == "__main__":
    main()
