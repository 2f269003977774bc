"""When to stop a test, and what to do with its result."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from abkit import simulate, stats
from abkit.explorers import parts
from abkit.explorers.definition import Control, Draw, explorer
from abkit.explorers.parts import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    RED,
    chance,
    count,
    percent,
    plural,
    points,
    signed,
    steps,
)
from abkit.simulate.events import MEDIAN_MS

if TYPE_CHECKING:
    from matplotlib.figure import Figure


RULES = {
    "none": "Plain 5% tests",
    "bonferroni": "Bonferroni",
    "pocock": "Pocock",
    "obrien-fleming": "O'Brien–Fleming",
    "obrien-fleming-spending": "Alpha spending (O'B–F type)",
}
LOOKS = [1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30]


def _design(looks: int, rule: Any) -> tuple[NDArray[np.float64], float]:
    """A rule's bounds, and its false positive rate."""
    plain = np.full(looks, ndtri(0.975))
    bounds = plain if rule == "none" else stats.boundaries(looks, method=rule)
    return bounds, stats.crossing_probability(bounds)[-1]


@explorer(
    title="Each look adds false positives, unless the bounds are raised",
    alt="Left: the z statistics of forty tests changing as data arrive, with the bounds at each "
    "look and the tests that cross one highlighted. Right: the chance of having stopped by then.",
    site={"looks": [1, 2, 5, 10, 20, 30], "rule": list(RULES), "lift": [0, 0.005, 0.01]},
    rescaled_by=[{"lift": 0.01}],
    looks=Control("Looks, K", LOOKS, 5),
    rule=Control("Stopping rule", list(RULES), "none", RULES.__getitem__),
    lift=Control("True lift from 10%", steps(0, 0.01, 0.0025), 0, points),
)
def peeking(figure: Figure) -> Draw:
    rate, n, shown = 0.1, 15_000, 40
    moments = 60  # which every number of looks divides, so all of them watch the same tests
    typical = 1049  # a seed chosen so that the few tests drawn stop at about the true rates
    left, right = figure.subplots(1, 2, width_ratios=[3, 2])
    left.set(xlim=(0, 102), xlabel="Share of the sample collected (%)")
    left.set(ylim=(-5.9, 5.9), ylabel="z statistic")
    right.set(xlim=(0, 102), xlabel="Share of the sample collected (%)")
    right.set(ylim=(0, 100), ylabel="Chance of having stopped (%)")
    right.yaxis.set_animated(True)
    right.grid(False)
    quiet = parts.line(left, GREY, linewidth=0.6, label="Never stopped")
    stopped = parts.line(left, RED, linewidth=1)
    marks = parts.line(left, INK, "_", markersize=9, markeredgewidth=2, label="Bound at a look")
    stops = parts.line(left, RED, "o", markersize=5, label="Stopped as significant")
    level = parts.line(right, GREY, "--", linewidth=1.2, label="α = 5%")
    level.set_data([0, 102], [5, 5])
    total = parts.line(right, BLUE, drawstyle="steps-post")
    # A last column of NaN parts one test's path from the next.
    time = np.r_[np.arange(1, moments + 1) * 100 / moments, np.nan]
    # Solved now, so that no frame waits for a root finder.
    designs = {(looks, rule): _design(looks, rule) for looks in LOOKS for rule in RULES}

    def draw(looks: int, rule: str, lift: float) -> str:
        bounds, false_positives = designs[looks, rule]
        z = simulate.ab_runs(rate, rate + lift, n, runs=shown, looks=moments, seed=typical).z
        z = np.column_stack([z, np.full(shown, np.nan)])
        at = np.arange(1, looks + 1) * moments // looks - 1
        crossed = abs(z[:, at]) >= bounds
        ended = crossed.any(axis=1)
        end = at[crossed[ended].argmax(axis=1)]
        until_end = np.where(np.arange(moments + 1) <= end[:, None], z[ended], np.nan)
        quiet.set_data(np.tile(time, shown - len(end)), z[~ended].ravel())
        stopped.set_data(np.tile(time, len(end)), until_end.ravel())
        stops.set_data(time[end], z[ended, end])
        marks.set_data(np.tile(time[at], 2), np.r_[bounds, -bounds])

        by_look = stats.crossing_probability(
            bounds, drift=lift / parts.planned_se(rate, rate + lift, n)
        )
        total.set_data(np.r_[0, time[at], 102], 100 * np.r_[0, by_look, by_look[-1]])
        right.set(
            ylim=(0, 102 if lift else 30), yticks=range(0, 101, 25) if lift else range(0, 31, 10)
        )
        risk = (
            f"With {plural(looks, 'look')}, this rule gives a false positive in "
            f"{false_positives:.1%} of tests of equal models. The target is 5%."
        )
        if not lift:
            return f"{risk} Of the {shown} such tests drawn, {len(end)} stopped as significant."
        used = 1 - by_look[:-1].sum() / looks
        return (
            f"{risk} If the true lift is {points(lift)}, the rule stops as significant "
            f"{chance(by_look[-1])} of the time. On average it uses {used:.0%} of the {n:,} users "
            "in each arm."
        )

    return draw


FINDINGS = {
    "pass": (GREEN, "o", "passes"),
    "inconclusive": (ORANGE, "s", "is inconclusive"),
    "fail": (RED, "X", "fails"),
}


@explorer(
    title="Ship only when the lift is significant and every guardrail passes",
    alt="Three 95% intervals for B's change against A. Conversion must lie wholly above zero, and "
    "p99 latency and the error rate wholly below a 10% margin. Each is labelled with its result.",
    site={
        "rate_b": [0.05, 0.052, 0.054],
        "n": [10_000, 200_000, 500_000, 1_000_000],
        "p99_b": [80, 84, 87, 88, 90, 100, 260],
    },
    rate_b=Control("B converts (A: 5%)", steps(0.047, 0.054, 0.0005), 0.0515, percent),
    n=Control(
        "Users in each arm, n",
        [10_000, 20_000, 50_000, 100_000, 200_000, 500_000, 1_000_000, 2_000_000],
        200_000,
        count,
    ),
    p99_b=Control(
        "B's p99 (A: 80 ms)",
        [70, 76, 80, 84, 86, 87, 88, 90, 92, 100, 120, 160, 200, 230, 260],
        260,
        "{} ms".format,
    ),
    errors_b=Control(
        "B's errors (A: 0.2%)",
        [*steps(0.0016, 0.0026, 0.0002), 0.003, 0.004, 0.005],
        0.005,
        percent,
    ),
)
def ship_or_hold(figure: Figure) -> Draw:
    rate_a, p99_a, errors_a, margin = 0.05, 80, 0.002, 0.1
    panels = figure.subplots(3)
    rows = []
    for ax, name in zip(panels, ["Conversion", "p99 latency", "Error rate"], strict=True):
        ax.set(ylim=(-1, 1.7), yticks=[])
        ax.set_ylabel(name, rotation=0, ha="right", va="center")
        ax.spines["left"].set_visible(False)
        if ax is panels[0]:
            ax.set_xlim(-20, 25)
            limit, bad_end = 0.0, -20
        else:
            # Ratios are even on a logarithmic scale, which leaves room both for 10% and for 225%.
            ax.set_xscale(
                "function", functions=(lambda x: np.log1p(x / 100), lambda x: 100 * np.expm1(x))
            )
            ax.set(xlim=(-60, 330), xticks=[-50, -25, 0, 10, 25, 50, 100, 200, 300])
            limit, bad_end = 100 * margin, 330
        first = ax is panels[0]
        ax.axvspan(
            limit, bad_end, color="#f9e8db", zorder=0, label="Not acceptable" if first else None
        )
        ax.axvline(limit, color=INK, linewidth=1.2, label="Limit" if first else None)
        bar = parts.line(
            ax,
            INK,
            linewidth=3,
            markevery=[1],
            markersize=9,
            solid_capstyle="butt",
            label="95% interval" if first else None,
        )
        rows.append((bar, parts.note(ax, (0, 8), ha="center", bbox={"color": "white", "pad": 1})))
    panels[-1].set_xlabel("B's change relative to A (%; the lower two rows have a log scale)")

    def draw(rate_b: float, n: int, p99_b: int, errors_b: float) -> str:
        lift = stats.relative_lift_interval(rate_a * n, n, rate_b * n, n)
        rails = {
            "latency": stats.guardrail(p99_change(p99_a, p99_b, n), margin=margin),
            "the error rate": stats.rate_guardrail(errors_a * n, n, errors_b * n, n, margin=margin),
        }
        gain = stats.guardrail(lift, margin=0, higher_is_better=True)
        for (bar, label), result in zip(rows, [gain, *rails.values()], strict=True):
            colour, marker, _ = FINDINGS[result.status]
            bar.set(color=colour, marker=marker)
            bar.set_data(100 * np.array([result.low, result.estimate, result.high]), [0, 0, 0])
            parts.put(
                label,
                100 * result.estimate,
                0,
                f"{signed(100 * result.estimate, 0)}%: {result.status}",
            )
        conversion = {"pass": "is up", "inconclusive": "may be up or down", "fail": "is down"}
        latency, errors = (f"{name} {FINDINGS[rail.status][2]}" for name, rail in rails.items())
        return (
            f"{stats.verdict(lift, rails).decision.capitalize()}. Conversion "
            f"{conversion[gain.status]} ({signed(100 * lift.low)}% to {signed(100 * lift.high)}%). "
            f"Against a margin of {percent(margin)}, {latency} and {errors}."
        )

    return draw


def p99_change(p99_a: float, p99_b: float, n: int) -> stats.Interval:
    """The 95% interval to expect for the relative change in p99, on `n` requests an arm.

    Latency is log-normal, as in `simulate.World`. The standard error of a quantile q is
    √[q (1 − q) / n] over the density there, so no requests need be drawn.
    """
    z = ndtri(0.99)
    density = parts.bell(z, 0, 1) / (2 * np.pi) ** 0.5
    sigma = np.log(np.array([p99_a, p99_b]) / MEDIAN_MS) / z
    reach = ndtri(0.975) * np.hypot(*sigma) * (0.99 * 0.01 / n) ** 0.5 / density
    return stats.Interval(*(p99_b / p99_a * np.exp([0, -reach, reach]) - 1))
