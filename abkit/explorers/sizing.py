"""How much data a test needs, and how long that takes."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from abkit import stats
from abkit.explorers import parts
from abkit.explorers.definition import Control, Draw, explorer
from abkit.explorers.parts import (
    ALPHA,
    BLUE,
    GREY,
    INK,
    POWER,
    RED,
    chance,
    count,
    days,
    ladder,
    percent,
    plural,
    points,
    steps,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure


RATES = [0.01, 0.02, 0.03, 0.04, 0.05, *steps(0.1, 0.8, 0.05)]

# The fraud example is sized as R does it, which describes the pooled z-test best.
score_power = partial(stats.power, method="score")
score_size = partial(stats.sample_size, method="score")


def _load_exact_power() -> None:
    """A very small size is checked exactly. Load what that needs, so that no frame waits for it."""
    stats.exact_power(0.1, 0.5, 10)


@explorer(
    title="Power grows with the sample and the lift, and depends on the base rate",
    alt="Three curves of power, against the cases in each arm, the true lift and the base rate. "
    "A dot on each marks the chosen values, and a dashed line marks 80% power.",
    site={
        "n": [150, 300, 500, 1_000, 1_500, 3_000, 10_000, 40_000],
        "lift": [0.01, 0.02, 0.05, 0.1],
        "rate": [0.05, 0.3, 0.6],
    },
    n=Control("Cases in each arm, n", ladder(50, 200_000), 300, count),
    lift=Control("True lift", [0.005, *steps(0.01, 0.1, 0.01), 0.15], 0.05, points),
    rate=Control("Base rate (A's recall)", RATES, 0.6, percent),
)
def power(figure: Figure) -> Draw:
    _load_exact_power()
    by_n, by_lift, by_rate = panels = figure.subplots(1, 3, sharey=True, width_ratios=[4, 3, 3])
    by_n.set(xscale="log", xlim=(40, 250_000), xlabel="Cases in each arm (log scale)")
    parts.log_ticks(by_n.xaxis, [100, 1_000, 10_000, 100_000])
    by_lift.set(xlim=(0, 16), xlabel="True lift (percentage points)")
    by_rate.set(xlim=(-2, 84), xlabel="Base rate (%)")
    parts.share_axis(by_n, "Chance of detecting the lift")
    curves = [parts.line(ax, BLUE) for ax in panels]
    dots = [parts.line(ax, RED, "o", label="Your test" if ax is by_n else None) for ax in panels]
    for ax in panels:
        parts.target(ax, 0.8, "80% power, the usual target" if ax is by_n else None)
    sizes, lifts = np.geomspace(40, 250_000, 120), np.linspace(0, 0.4, 120) ** 2
    rates = np.linspace(0.01, 0.84, 84)

    def draw(n: int, lift: float, rate: float) -> str:
        found = score_power(rate, rate + lift, n)
        curves[0].set_data(sizes, score_power(rate, rate + lift, sizes))
        curves[1].set_data(100 * lifts, score_power(rate, rate + lifts, n))
        curves[2].set_data(100 * rates, score_power(rates, rates + lift, n))
        for dot, x in zip(dots, (n, 100 * lift, 100 * rate), strict=True):
            dot.set_data([x], [found])
        return (
            f"With {n:,} cases in each arm, a true rise from {percent(rate)} to "
            f"{percent(rate + lift)} is detected {chance(found)} of the time (α = 5%). For 80% "
            f"power you need about {parts.about(score_size(rate, rate + lift))} in each arm."
        )

    return draw


@explorer(
    title="Half the lift takes about four times the sample",
    alt="The users needed in each arm, on a logarithmic scale, falling steeply as the lift to "
    "detect grows. One marker is at the chosen lift and another at half of it.",
    site={
        "lift": [0.001, 0.002, 0.005, 0.01, 0.02, 0.03],
        "power": [0.5, 0.8, 0.9, 0.95],
        "alpha": [0.01, 0.05, 0.1],
    },
    lift=Control(
        "Lift to detect, δ",
        [*steps(0.001, 0.01, 0.001), *steps(0.0125, 0.03, 0.0025)],
        0.005,
        points,
    ),
    rate=Control("A's rate", RATES, 0.04, percent),
    power=POWER,
    alpha=ALPHA,
)
def sample_size(figure: Figure) -> Draw:
    _load_exact_power()
    ax = figure.subplots()
    ax.set(xlim=(0, 3.3), xlabel="Lift to detect, δ (percentage points)")
    ax.set(yscale="log", ylim=(50, 2e8), ylabel="Users in each arm (log scale)")
    parts.log_ticks(ax.yaxis, [10**exponent for exponent in range(2, 9)])
    curve = parts.line(ax, BLUE)
    here = parts.line(ax, RED, "o", label="This lift")
    half = parts.line(ax, INK, "s", markerfacecolor="white", label="Half this lift")
    here_label, half_label = parts.note(ax, (5, 5), color=RED), parts.note(ax, (2, 8))
    lifts = np.geomspace(0.0002, 0.033, 120)

    def draw(lift: float, rate: float, power: float, alpha: float) -> str:
        rates_b = rate + np.r_[lift, lift / 2, lifts]
        n, n_half, *sizes = stats.sample_size(rate, rates_b, alpha=alpha, power=power)
        curve.set_data(100 * lifts, sizes)
        here.set_data([100 * lift], [n])
        half.set_data([50 * lift], [n_half])
        parts.put(here_label, 100 * lift, n, count(n))
        parts.put(half_label, 50 * lift, n_half, count(n_half))
        return (
            f"Detecting a rise from {percent(rate)} to {percent(rate + lift)} with "
            f"{percent(power)} power at α = {percent(alpha)} takes {n:,} users in each arm. Half "
            f"that lift takes {n_half:,}, which is {n_half / n:.1f} times as many."
        )

    return draw


@explorer(
    title="Rare events are slow to collect, and a paired test needs fewer of them",
    alt="Power against days of traffic on a logarithmic scale, for a shadow test that scores the "
    "same cases with both models and for split traffic. The shadow test reaches 80% much sooner.",
    site={
        "one_in": [400, 2_000, 5_000, 10_000],
        "lift": [0.02, 0.03, 0.05, 0.1],
        "disagreement": [0.1, 0.15, 0.2, 0.3, 0.5],
    },
    one_in=Control("Fraud is one in", ladder(200, 10_000), 2_000, count),
    per_day=Control("Transactions a day", ladder(20_000, 200_000), 50_000, count),
    lift=Control("Lift from 60% recall", steps(0.02, 0.1, 0.01), 0.05, points),
    disagreement=Control("Models disagree on", steps(0.1, 0.5, 0.05), 0.15, percent),
)
def rare_events(figure: Figure) -> Draw:
    rate = 0.6
    ax = figure.subplots()
    ax.set(xscale="log", xlim=(0.01, 100_000), xlabel="Time collecting cases (log scale)")
    spans = {
        "1 hour": 1 / 24,
        "1 day": 1,
        "2 weeks": 14,
        "3 months": 91,
        "1 year": 365,
        "10 years": 3650,
    }
    ax.set_xticks(list(spans.values()), list(spans))
    ax.set_xticks([], minor=True)
    parts.share_axis(ax, "Power")
    paired_curve = parts.line(ax, BLUE, label="Shadow test: both models see every case")
    split_curve = parts.line(ax, RED, "-.", label="Split traffic")
    parts.target(ax, 0.8, "80% power")
    dots = parts.line(ax, INK, "o")
    paired_label, split_label = parts.note(ax, (-5, 5), ha="right"), parts.note(ax, (5, -13))
    time = np.geomspace(0.01, 100_000, 200)

    def draw(one_in: int, per_day: int, lift: float, disagreement: float) -> str:
        cases = time * per_day / one_in
        paired_curve.set_data(time, stats.paired_power(lift, disagreement, cases))
        split_curve.set_data(time, score_power(rate, rate + lift, cases / 2))
        n, pairs = score_size(rate, rate + lift), stats.paired_sample_size(lift, disagreement)
        split = stats.duration(n, per_day, event_rate=1 / one_in)
        paired = stats.duration(pairs, per_day, event_rate=1 / one_in, paired=True)
        dots.set_data([paired.days, split.days], [0.8, 0.8])
        parts.put(paired_label, paired.days, 0.8, days(paired.days))
        parts.put(split_label, split.days, 0.8, days(split.days))
        return (
            f"For 80% power, split traffic needs about {parts.about(n)} fraud cases in each arm: "
            f"{parts.about(split.transactions)} transactions in all, or {days(split.days)}. A "
            f"shadow test needs {parts.about(pairs)} cases in all: "
            f"{parts.about(paired.transactions)} transactions, or {days(paired.days)}."
        )

    return draw


@explorer(
    title="Daily traffic sets the length of a test; round it up to whole weeks",
    alt="Power rising with the days a test runs. One marker shows "
    "the day the wanted power is reached, and another the end of that week.",
    site={
        "per_day": [2_000, 5_000, 20_000, 50_000, 200_000],
        "exposure": [0.5, 1],
        "lift": [0.002, 0.005, 0.01],
        "share_b": [0.1, 0.3, 0.5],
    },
    rescaled_by=[{"per_day": 500}, {"per_day": 600}, {"per_day": 1_500}],
    per_day=Control("New users a day", ladder(500, 200_000), 50_000, count),
    exposure=Control("Share in the test", [0.05, *steps(0.1, 1, 0.1)], 1, percent),
    rate=Control("A's rate", RATES, 0.1, percent),
    lift=Control("Lift to detect, δ", ladder(0.001, 0.03), 0.01, points),
    share_b=Control("B's share of the test", [0.05, *steps(0.1, 0.5, 0.1)], 0.5, percent),
    power=POWER,
)
def planner(figure: Figure) -> Draw:
    _load_exact_power()
    ax = figure.subplots()
    ax.set(xlim=(0, 112), xticks=[0, 112], xlabel="Days the test runs")
    ax.xaxis.set_animated(True)
    parts.share_axis(ax, "Power")
    curve = parts.line(ax, BLUE)
    wanted = parts.line(ax, GREY, "--", linewidth=1.2, label="Power wanted")
    stop = parts.line(
        ax, INK, "s", markerfacecolor="white", markersize=9, label="Stop: the end of that week"
    )
    enough = parts.line(ax, RED, "o", label="Enough users")
    beyond = parts.note(ax, (0, 5), ha="right", color=RED)

    def draw(
        per_day: int, exposure: float, rate: float, lift: float, share_b: float, power: float
    ) -> str:
        ratio = share_b / (1 - share_b)
        n = stats.sample_size(rate, rate + lift, power=power, ratio=ratio)
        plan = stats.duration(n, per_day, exposure=exposure, ratio=ratio)
        horizon = next((span for span in (14, 28, 56) if span >= plan.days), 112)
        ax.set(xlim=(-0.01 * horizon, 1.015 * horizon))
        ax.set_xticks(range(0, horizon + 1, {14: 2, 112: 14}.get(horizon, 7)))
        time = np.geomspace(1e-4, horizon, 300)
        in_a = per_day * exposure * (1 - share_b) * np.r_[7 * plan.weeks, time]
        at_stop, *by_day = stats.power(rate, rate + lift, in_a, ratio=ratio)
        curve.set_data(time, by_day)
        wanted.set_data([0, horizon], [power, power])
        enough.set_data([plan.days], [power])
        stop.set_data([7 * plan.weeks], [at_stop])
        parts.put(
            beyond,
            horizon,
            power,
            f"Reached after {days(plan.days)} →" if plan.days > horizon else "",
        )
        advice = (
            "That is too long to be practical: find more traffic, or test for a larger lift."
            if plan.days > horizon
            else f"Run for {plural(plan.weeks, 'whole week')}, so that each weekday counts equally."
        )
        return (
            f"A rise from {percent(rate)} to {percent(rate + lift)} needs {n:,} users in A and "
            f"{plan.transactions - n:,} in B. They arrive within {days(plan.days)}, if each "
            f"day's users are new. {advice}"
        )

    return draw
