"""The time for which players are stalled in each turn, as an SVG."""

from statistics import fmean, median

from tests.benchmarks.speed.report import TITLES, percentile, trials_of

_WIDTH, _LEFT, _PLOT, _ROW = 760, 230, 430, 20
_COLOURS = {"Reference": "#a3a9b2", "Hearthtale": "#c8843c"}


def _text(x, y, words, style=""):
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def _panel(top, title, trials):
    scale = _PLOT / max(percentile(each["stalled"], 0.95) for each in trials.values())
    shapes, y = [_text(16, top, title, 'font-weight="bold" font-size="14"')], top
    for name, each in trials.items():
        design, waits = name.split(",")[0], each["stalled"]
        y += _ROW + 8 * (design == "Reference")
        mean, middle, high = (_LEFT + scale * s for s in (fmean(waits), median(waits), percentile(waits, 0.95)))
        shapes += [
            _text(_LEFT - 8, y, name, 'text-anchor="end"'),
            f'<rect x="{_LEFT}" y="{y - 11}" width="{mean - _LEFT:.1f}" height="14" fill="{_COLOURS[design]}"/>',
            f'<path d="M{middle:.1f} {y - 4}H{high:.1f}m0 -4v8" stroke="#222" fill="none"/>',
            f'<circle cx="{middle:.1f}" cy="{y - 4}" r="2.5"/>',
            _text(max(mean, high) + 8, y, f"{fmean(waits):.1f} s, n={len(waits)}"),
        ]
    return shapes, y + 2 * _ROW


def draw(parts):
    legend = "Nothing to read or press. Bar and figure: mean. Dot: median. Whisker: 95th percentile."
    shapes, y = [_text(16, 22, legend)], 52
    for part, title in TITLES.items():
        if trials := trials_of(parts.get(part, {})):
            panel, y = _panel(y, title, trials)
            shapes += panel
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {y - _ROW}" font-family="sans-serif" '
    return "\n".join(
        [f'{opening}font-size="12">', '<rect width="100%" height="100%" fill="#fff"/>', *shapes, "</svg>\n"]
    )
