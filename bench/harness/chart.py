"""The docs' bar chart. Bars are shares of a case's limit, so that all cases have one scale."""

from xml.sax.saxutils import escape

from harness.cases import RLTOOLS, SB3, SBX
from harness.report import figure

COLOURS = {"tropism": "#009e73", RLTOOLS: "#0072b2", SBX: "#e69f00", SB3: "#999999"}
WIDTH, LEFT, RIGHT, TOP, BAR, GAP = 760, 110, 110, 66, 14, 12


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(words)}</text>'


def bar(y: float, width: float, colour: str) -> str:
    return f'<rect x="{LEFT}" y="{y}" width="{width:.1f}" height="{BAR - 2}" fill="{colour}"/>'


def draw_shares(cases: dict[str, dict[str, tuple[float, float]]]) -> str:
    """Each case maps its contenders to their share of the limit and their steps a second."""
    longest = max(1, *(share for bars in cases.values() for share, _ in bars.values()))
    scale = (WIDTH - LEFT - RIGHT) / longest
    shapes, y = [], TOP
    for case, bars in cases.items():
        shapes.append(text(LEFT - 8, y + BAR - 4, case, 'text-anchor="end" font-weight="bold"'))
        for name, (share, rate) in sorted(bars.items(), key=lambda item: -item[1][0]):
            shapes.append(bar(y, max(1, share * scale), COLOURS[name]))
            shapes.append(text(LEFT + share * scale + 5, y + BAR - 4, f"{name} {figure(rate)}"))
            y += BAR
        y += GAP
    grid = []
    for percent in range(0, 101, 25):
        x = LEFT + scale * percent / 100
        grid.append(f'<path d="M{x:.1f} {TOP - 6}V{y - GAP + 4}" stroke="#e4e4e4"/>')
        grid.append(text(x, TOP - 10, f"{percent}%", 'text-anchor="middle" fill="#666"'))
    title = "Training speed on one core"
    legend = "Bars are shares of the limit that the core's peak sets. Figures are steps a second."
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{y}" '
        f'viewBox="0 0 {WIDTH} {y}" font-family="sans-serif" font-size="11" fill="#222">',
        f'<title>{title}</title><rect width="100%" height="100%" fill="#fff"/>',
        text(LEFT, 20, title, 'font-size="15" font-weight="bold"'),
        text(LEFT, 37, legend, 'fill="#666"'),
        *grid,
        *shapes,
        "</svg>\n",
    ]
    return "\n".join(lines)
