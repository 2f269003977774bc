"""The report's charts, as images that live inside the page."""

import base64
import io
from dataclasses import dataclass
from statistics import median

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from abkit.classroom.reporting.analysis import Item
from abkit.classroom.wording import points, some
from abkit.workbook.panel import COLOURS

_BLUE, _ORANGE, _GREY = COLOURS["ready"], COLOURS["wrong"], COLOURS["blank"]
_LONGEST_LABEL = 36
_STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "text.parse_math": False,
    "svg.hashsalt": "abkit",
}


@dataclass(frozen=True)
class Chart:
    """An image's address, and what it shows in words."""

    source: str
    alt: str


@rc_context(_STYLE)  # type: ignore[arg-type]
def spread(final: list[float], so_far: list[float], most: float) -> Chart:
    """A histogram of the scores, in bins of a round number of points."""
    figure = Figure((8.3, 2.8), layout="constrained")
    axes = figure.subplots()
    edges = list(MaxNLocator(12, steps=[1, 2, 5, 10]).tick_values(0, most))
    series = [(final, "final", _BLUE), (so_far, "so far, awaiting marks", _ORANGE)]
    scores, labels, colours = zip(*(row for row in series if row[0]), strict=True)
    clipped = [np.clip(values, 0, most) for values in scores]
    axes.hist(clipped, edges, stacked=True, label=labels, color=colours, edgecolor="white")
    title = f"The median score is {points(median(final + so_far))} of {points(most)}"
    title += " so far" if so_far else ""
    axes.set(title=title, xlabel="Score (points)", ylabel="Students", xlim=(0, edges[-1]))
    axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    if so_far:
        axes.legend(frameon=False)
    return _chart(figure, f"A histogram of scores. {title}.")


@rc_context(_STYLE)  # type: ignore[arg-type]
def exercises(items: list[Item]) -> Chart:
    """Each exercise's mean mark, beside its correlation with the others."""
    figure = Figure((8.3, 1.4 + 0.25 * len(items)), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    shares = [item.share or 0 for item in items]
    names = [_shortened(item.label) for item in items]
    left.barh(range(len(items)), shares, 0.65, color=_BLUE, tick_label=names)
    left.set(
        xlabel="Mean mark,\nof the points on offer", xlim=(0, 1), ylim=(len(items) - 0.5, -0.5)
    )
    left.xaxis.set_major_formatter(PercentFormatter(1))
    hardest = [name for name, share in zip(names, shares, strict=True) if share == min(shares)]
    room = 3 if max(map(len, hardest)) < 16 else 1
    lowest = f"Hardest: {some(hardest, room)}, at {min(shares):.0%}"
    found = {row: item.separation for row, item in enumerate(items) if item.separation}
    for row, c in found.items():
        right.plot([c.low, c.high], [row, row], color=_GREY, linewidth=1)
        right.plot(c.r, row, "o", color=_BLUE, clip_on=False)
    right.axvline(0, color=_GREY, linewidth=0.8, linestyle=":")
    clear = f"Clearly separating students: {sum(c.low > 0 for c in found.values())} of {len(items)}"
    clear = clear if found else "Too few differing marks to say which separate"
    figure.suptitle(f"{lowest}\n{clear}", x=0.01, ha="left", size=11)
    right.set(xlabel="Correlation with the other marks\n(95% interval)", xlim=(-1, 1))
    right.set_xticks([-1, -0.5, 0, 0.5, 1])
    right.tick_params(left=False)
    return _chart(figure, f"Each exercise's mean mark and correlation. {lowest}. {clear}.")


def _shortened(label: str) -> str:
    """Its two ends, which tell a notebook and a cell from the others. The table has it whole."""
    return label if len(label) <= _LONGEST_LABEL else f"{label[:10]}…{label[11 - _LONGEST_LABEL :]}"


def _chart(figure: Figure, alt: str) -> Chart:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return Chart(f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}", alt)
