"""The latency plot: how long the slowest half, tenth, hundredth and so on of the samples took."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape

from results import Results, duration
from targets import BUSY_READERS

# Step k of a curve is the quantile 1 - 10^(-k / 10); see curve_of() in common/measure.c.
MEDIAN_STEP, LAST_STEP = 3, 30
X_TICKS = {MEDIAN_STEP: "p50", 10: "p90", 20: "p99", LAST_STEP: "p99.9"}
PANEL_WIDTH, HEIGHT = 440, 420
LEFT, RIGHT, TOP, BOTTOM = 64, 416, 44, 310
BLUE, ORANGE, GREEN = "#0072b2", "#d55e00", "#009e73"


@dataclass
class Curve:
    label: str
    case: str
    subject: str
    colour: str

    @property
    def stroke(self) -> str:
        dashes = ' stroke-dasharray="6 4"' if self.subject == "futex wake" else ""
        return f'fill="none" stroke="{self.colour}" stroke-width="2"{dashes}'


def publications(prefix: str) -> list[Curve]:
    readers = zip(BUSY_READERS, (BLUE, GREEN, ORANGE))
    return [Curve(f"{subject}, {case}", prefix + case, subject, colour)
            for case, colour in readers for subject in ("atlasgate", "futex wake")]


def text(x: float, y: float, words: str, anchor: str = "start", more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}"{more}>{escape(words)}</text>'


def panel(results: Results, title: str, curves: list[Curve]) -> Iterator[str]:
    times = [results.find("publish", curve.case, curve.subject)["curve"][MEDIAN_STEP:LAST_STEP + 1]
             for curve in curves]
    lowest = math.floor(math.log10(min(min(curve) for curve in times)))
    highest = math.floor(math.log10(max(max(curve) for curve in times))) + 1

    def x_of(step: int) -> float:
        return LEFT + (RIGHT - LEFT) * (step - MEDIAN_STEP) / (LAST_STEP - MEDIAN_STEP)

    def y_of(ns: float) -> float:
        return BOTTOM - (BOTTOM - TOP) * (math.log10(ns) - lowest) / (highest - lowest)

    yield text((LEFT + RIGHT) / 2, TOP - 18, title, "middle", ' font-weight="bold"')
    for power in range(lowest, highest + 1):
        y = y_of(10**power)
        yield f'<path d="M{LEFT} {y:.0f}H{RIGHT}" stroke="#ddd"/>'
        yield text(LEFT - 6, y + 4, duration(10**power), "end")
    for step, name in X_TICKS.items():
        yield f'<path d="M{x_of(step):.0f} {TOP}V{BOTTOM}" stroke="#ddd"/>'
        yield text(x_of(step), BOTTOM + 18, name, "middle")
    for at, (curve, samples) in enumerate(zip(curves, times)):
        points = " ".join(f"{x_of(step):.1f},{y_of(ns):.1f}"
                          for step, ns in enumerate(samples, MEDIAN_STEP))
        yield f'<polyline points="{points}" {curve.stroke}/>'
        x, y = LEFT - 24 + at % 2 * 196, BOTTOM + 46 + at // 2 * 20
        yield f'<path d="M{x} {y - 4}h26" {curve.stroke}/>'
        yield text(x + 32, y, curve.label)


def latency_plot(results: Results) -> str:
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * PANEL_WIDTH}" height="{HEIGHT}" '
        f'viewBox="0 0 {2 * PANEL_WIDTH} {HEIGHT}" font-family="sans-serif" font-size="12">',
        f"<title>Latency by percentile on {escape(results.hardware())}</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        *panel(results, "Report to reader, straight after planning", publications("")),
        f'<g transform="translate({PANEL_WIDTH})">',
        *panel(results, "Report to reader, during a long plan", publications("long plan, ")),
        "</g>",
        "</svg>\n",
    ])
