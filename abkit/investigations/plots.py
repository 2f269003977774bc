"""The reveal's figure: a panel that exposes each fault, the lift, and any guardrail that fails."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from abkit.explorers.parts import BLUE, GREEN, GREY, INK, ORANGE, RED
from abkit.figures.picture import Picture, figure
from abkit.investigations.analysis import Analysis, Estimate
from abkit.investigations.experiment import DAYS, PLATFORMS, Array
from abkit.investigations.faults.in_analysis import by_platform
from abkit.investigations.finding import Finding, Z

_DAYS = np.arange(1, DAYS + 1)
_ARMS = (("A", BLUE, "o"), ("B", ORANGE, "s"))
_LIFT = "Lift per 100 requests"


def exposing_plot(finding: Finding) -> Picture:
    """Each fault's panel shows the logs once any earlier fault has been dealt with."""
    names = " and ".join(fault.name for fault in finding.faults) or "no fault"
    title = f"Planted: {names}. Decision: {finding.decision}"
    alt = " ".join(
        [
            *(f"A panel for {fault.name}: {fault.story()}" for fault in finding.faults),
            f"The lift's interval is compared with the minimum worthwhile effect. {title}.",
        ]
    )

    @figure(title=title, alt=alt, height=230 + 250 * bool(finding.faults))
    def drawn(canvas: Figure) -> None:
        count, broken = len(finding.faults), finding.broken_guardrails
        grid = canvas.add_gridspec(2, 1, height_ratios=[2, 1]) if count else canvas.add_gridspec()
        above = grid[0].subgridspec(1, count or 1)
        for place, fault in enumerate(finding.faults):
            ax = canvas.add_subplot(above[place])
            _PANELS[fault.name](ax, finding.analyses(finding.faults[:place])[0])
        below = grid[-1].subgridspec(1, 1 + len(broken), width_ratios=[2] + [1] * len(broken))
        _lift(canvas.add_subplot(below[0]), finding)
        for place, name in enumerate(broken, 1):
            _guardrail(canvas.add_subplot(below[place]), finding, name)

    return drawn()


def _lift(ax: Axes, finding: Finding) -> None:
    rows = {"Sound analysis": (finding.estimate, INK)}
    if finding.faults:
        rows["Raw logs"] = Analysis.raw(finding.test).estimate(), GREY
    for place, ((lift, se), colour) in enumerate(rows.values()):
        ax.errorbar(lift, place, xerr=Z * se, fmt="o", color=colour)
    ax.axvline(finding.worthwhile, color=GREEN, linestyle="--", label="Minimum worthwhile")
    ax.axvline(finding.true_lift, color=BLUE, linestyle=":", label="Planted lift")
    ax.set_yticks(range(len(rows)), list(rows))
    unit = "Dollars" if finding.test.setting.typical_value else "Labels"
    ax.set(ylim=(-0.6, len(rows) - 0.4), xlabel=f"{unit} per 100 requests, B − A (95% interval)")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2)


def _guardrail(ax: Axes, finding: Finding, name: str) -> None:
    rise, se = finding.sound[0].guardrails[name]
    ax.errorbar(rise, 0, xerr=Z * se, fmt="o", color=INK)
    ax.axvline(finding.test.margins[name], color=RED, linestyle="--", label="Margin")
    what = "slow requests" if name == "latency" else "errors"
    ax.set(xlim=(0, None), yticks=[], xlabel=f"Rise in {what} (points)")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1))


def _bars(ax: Axes, labels: list[str], heights: list[Array]) -> None:
    places = np.arange(len(labels))
    for shift, (arm, colour, _), own in zip((-0.2, 0.2), _ARMS, heights, strict=True):
        ax.bar(places + shift, own, 0.4, color=colour, label=arm)
    ax.set_xticks(places, labels)
    ax.margins(y=0.3)
    ax.legend(ncols=2, loc="upper right")


def _intervals(ax: Axes, estimates: dict[str, Estimate], xlabel: str) -> None:
    lifts, ses = np.array(list(estimates.values())).T
    ax.errorbar(list(estimates), lifts, Z * ses, fmt="o", color=INK)
    ax.axhline(0, color=GREY, linewidth=1)
    ax.margins(x=0.15)
    ax.set(xlabel=xlabel, ylabel=_LIFT)


def _daily(ax: Axes, analysis: Analysis, value: Array, ylabel: str) -> None:
    test = analysis.experiment
    for (arm, colour, marker), users in zip(_ARMS, analysis.arms(), strict=True):
        own = analysis.kept & users[test.user]
        totals, counts = (np.bincount(test.day, v * own)[1:] for v in (value, 1))
        daily = 100 * totals / np.where(counts, counts, np.nan)
        ax.plot(_DAYS, daily, marker=marker, markersize=4, color=colour, label=arm)
    ax.set(xlabel="Day of the request", ylabel=ylabel, xticks=_DAYS[1::2])
    ax.set_ylim(0, 1.25 * ax.get_ylim()[1])
    ax.legend(ncols=2, loc="upper right")


def _ranked(ax: Axes, values: list[Array]) -> None:
    for (arm, colour, marker), own in zip(_ARMS, values, strict=True):
        largest = np.sort(own)[::-1][:20]
        ax.plot(1 + np.arange(len(largest)), largest, marker, markersize=4, color=colour, label=arm)
    ax.set_xticks([1, 5, 10, 15, 20])
    ax.legend()


def _split(ax: Axes, analysis: Analysis) -> None:
    test = analysis.experiment
    counts = [np.bincount(test.platform, arm & test.logged) for arm in analysis.arms()]
    _bars(ax, list(PLATFORMS), counts)
    ax.set(xlabel="Platform", ylabel="Users", title="One platform's split is off")


def _bots(ax: Axes, analysis: Analysis) -> None:
    _ranked(ax, [analysis.by_user()[1][arm] for arm in analysis.arms()])
    ax.set(xlabel="User's rank in the arm", ylabel="Requests", title="A few users are too busy")


def _duplicates(ax: Axes, analysis: Analysis) -> None:
    _daily(ax, analysis, analysis.experiment.copies > 1, "Repeats per 100 requests")
    ax.set_title("Some labels are repeated")


def _lost(ax: Axes, analysis: Analysis) -> None:
    _daily(ax, analysis, analysis.experiment.copies, "Labels per 100 requests")
    ax.set_title("One arm dips for a few days")


def _both(ax: Axes, analysis: Analysis) -> None:
    a, b = analysis.arms()
    counts = [users.sum() for users in (~b, ~a, a & b)]
    ax.bar(["Only A", "Only B", "Both"], counts, color=[BLUE, ORANGE, INK])
    ax.set(xlabel="Arms assigned", ylabel="Users", title="Many users are in both arms")


def _novelty(ax: Axes, analysis: Analysis) -> None:
    age = analysis.experiment.age
    spans = {"0": (0, 0), "1–2": (1, 2), "3–5": (3, 5), "6–8": (6, 8), "9+": (9, DAYS)}
    lifts = {n: analysis.only((age >= a) & (age <= b)).estimate() for n, (a, b) in spans.items()}
    _intervals(ax, lifts, "Days since the user was assigned")
    ax.set_title("The lift falls, and settles")


def _ramp(ax: Axes, analysis: Analysis) -> None:
    test = analysis.experiment
    shares = np.unique(test.share_b)
    stages = [analysis.only_users(test.share_b == share).by_arm() for share in shares]
    labels = [
        f"{s:.0%} to B\n({len(b):,} of {len(a) + len(b):,})"
        for s, (a, b) in zip(shares, stages, strict=True)
    ]
    _bars(ax, labels, list(100 * np.array([[arm.mean() for arm in stage] for stage in stages]).T))
    ax.set(
        xlabel="Stage (B's requests)", ylabel="Value per 100 requests", title="The stages differ"
    )


def _spenders(ax: Axes, analysis: Analysis) -> None:
    _ranked(ax, analysis.by_arm())
    ax.set(
        xlabel="Label's rank in the arm", ylabel="Value (dollars)", title="A few values are huge"
    )


def _immature(ax: Axes, analysis: Analysis) -> None:
    _daily(ax, analysis, analysis.experiment.copies, "Labels per 100 requests")
    ax.set_title("The last days lack labels")


def _dilution(ax: Axes, analysis: Analysis) -> None:
    differ = analysis.experiment.differ
    groups = {"Differ": differ, "Agree": ~differ}
    lifts = {f"{n} ({own.mean():.0%})": analysis.only(own).estimate() for n, own in groups.items()}
    _intervals(ax, lifts, "The two models (share of requests)")
    ax.margins(x=0.5)
    ax.set_title("Most requests cannot change")


def _segment(ax: Axes, analysis: Analysis) -> None:
    _intervals(ax, {PLATFORMS[p]: own for p, own in by_platform(analysis).items()}, "Platform")
    ax.set_title("B harms one platform")


_PANELS: dict[str, Callable[[Axes, Analysis], None]] = {
    "broken split": _split,
    "bots": _bots,
    "duplicated events": _duplicates,
    "lost events": _lost,
    "both arms": _both,
    "novelty": _novelty,
    "ramp": _ramp,
    "huge spenders": _spenders,
    "immature labels": _immature,
    "dilution": _dilution,
    "harmed segment": _segment,
}
