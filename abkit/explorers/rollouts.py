"""Two alternatives to a fixed split: a bandit, and a canary release."""

from __future__ import annotations

from itertools import product
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from abkit import simulate
from abkit.explorers import parts
from abkit.explorers.definition import Control, Draw, explorer
from abkit.explorers.parts import (
    BLUE,
    INK,
    RED,
    SKY,
    chance,
    count,
    percent,
    plural,
    points,
    steps,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@explorer(
    title="A bandit moves traffic to the leading arm while a fixed split is still testing",
    alt="Left: conversions lost over time by Thompson sampling and by an even split that then "
    "ships its leader. Right: the share of traffic that each sends to the best arm.",
    site={
        "arms": [2, 3, 5, 8],
        "lift": [0.001, 0.005, 0.01, 0.02, 0.03],
        "test_users": [10_000, 20_000, 40_000, 80_000],
    },
    rescaled_by=[{"lift": lift, "test_users": 80_000} for lift in (0.001, 0.0025, 0.01, 0.02)],
    arms=Control("Arms", steps(2, 8, 1), 8),
    lift=Control(
        "Best arm's lift on 5%", [0.001, 0.0025, *steps(0.005, 0.03, 0.005)], 0.01, points
    ),
    test_users=Control("Users in the split", steps(10_000, 80_000, 10_000), 40_000, count),
)
def bandit(figure: Figure) -> Draw:
    rate, rounds, batch, runs = 0.05, 100, 1_000, 100
    left, right = figure.subplots(1, 2)
    for ax in left, right:
        ax.set(xlim=(0, rounds), xlabel="Users so far (thousands)")
    left.set(ylim=(0, 3_000), ylabel="Conversions lost (regret)")
    left.grid(False)
    left.yaxis.set_animated(True)
    parts.share_axis(right, "Traffic sent to the best arm")
    split_lost = parts.line(left, RED, "-.", label="Even split, then ship the leader")
    bandit_lost = parts.line(left, BLUE, label=f"Thompson sampling, updated every {batch:,} users")
    split_share, bandit_share = parts.line(right, RED, "-."), parts.line(right, BLUE)
    time = np.arange(rounds + 1)

    def draw(arms: int, lift: float, test_users: int) -> str:
        rates = np.r_[np.full(arms - 1, rate), rate + lift]
        thompson = simulate.bandit(rates, rounds=rounds, batch=batch, runs=runs, seed=1)
        # The split is a single step: each arm takes its whole share, and the leader is shipped.
        test = simulate.bandit(
            rates,
            policy="even",
            rounds=arms + 1,
            batch=test_users // arms,
            commit_after=arms,
            runs=2_000,
            seed=1,
        )
        picked = test.best_share[-1]
        share = np.where(time[1:] * batch <= test_users, 1 / arms, picked)
        lost = np.r_[0, np.cumsum((1 - share) * batch * lift)]
        regret = np.r_[0, thompson.regret.mean(axis=0)]
        split_lost.set_data(time, lost)
        bandit_lost.set_data(time, regret)
        split_share.set_data(time.repeat(2)[1:-1], share.repeat(2))
        by_five = thompson.best_share.reshape(-1, 5).mean(axis=1)
        bandit_share.set_data(time[2:-1:5] + 0.5, by_five)
        top = next(top for top in (120, 300, 600, 1_200, 3_000) if top >= max(lost[-1], regret[-1]))
        left.set(ylim=(0, top), yticks=np.linspace(0, top, 4))
        return (
            f"Over {rounds * batch:,} users and {arms} arms, Thompson sampling loses about "
            f"{regret[-1]:,.0f} conversions (the mean of {runs} runs), and ends with "
            f"{chance(by_five[-1])} of traffic on the best arm. An even split of {test_users:,} "
            f"users and then a launch loses about {lost[-1]:,.0f}, and ships the best arm "
            f"{chance(picked)} of the time."
        )

    return draw


FIRST_SHARES = [0.005, 0.01, 0.02, 0.05, 0.1]
REQUESTS = [1_000, 2_000, 5_000, 10_000, 20_000, 50_000]


@explorer(
    title="A canary catches a bad model early, and sometimes rolls back a good one",
    alt="Left: the new model's planned share of traffic, and the share it gets on average "
    "once rollbacks are counted. Right: the chance of a rollback by each hour, for this model and "
    "for a healthy one.",
    site={
        "errors_b": [0.002, 0.0022, 0.0026, 0.003, 0.004, 0.005, 0.01, 0.02],
        "alpha": [0.0001, 0.001, 0.01, 0.05, 0.1],
    },
    errors_b=Control(
        "B's errors (A: 0.2%)",
        [*steps(0.002, 0.003, 0.0002), 0.0035, 0.004, 0.005, 0.007, 0.01, 0.02],
        0.005,
        percent,
    ),
    alpha=Control("Roll back when p <", [0.0001, 0.001, 0.005, 0.01, 0.02, 0.05, 0.1], 0.01),
    first=Control("First stage's share", FIRST_SHARES, 0.02, percent),
    requests=Control("Requests an hour", REQUESTS, 10_000, count),
)
def canary(figure: Figure) -> Draw:
    errors_a, hours, runs = 0.002, 24, 1_000
    left, right = figure.subplots(1, 2)
    for ax in left, right:
        ax.set(
            xlim=(0, hours + 0.3),
            xticks=range(0, hours + 1, 6),
            xlabel="Hours, with a check after each",
        )
    left.set(ylim=(0, 53), ylabel="B's share of traffic (%)")
    parts.share_axis(right, "Chance of a rollback so far")
    plan = parts.line(left, INK, ":", linewidth=1.5, label="Planned ramp")
    served = parts.area(left, SKY, label="Served, on average")
    this = parts.line(right, RED, drawstyle="steps-post", label="This model")
    healthy = parts.line(right, BLUE, "--", drawstyle="steps-post", label="A healthy model")
    time = np.arange(hours + 1.0)

    def ramp(errors: float, first: float, requests: int, alpha: float = 0) -> simulate.CanaryRuns:
        return simulate.canary(
            errors_a,
            errors,
            stages=(first, 0.1, 0.25, 0.5),
            checks=hours // 4,
            requests=requests,
            alpha=alpha,
            runs=runs,
            seed=1,
        )

    def rolled_back(pvalues: NDArray[np.float64], alpha: float) -> NDArray[np.float64]:
        return np.r_[0, np.logical_or.accumulate(pvalues < alpha, axis=1).mean(axis=0)]

    # Simulated now, so that a frame has only one model to simulate.
    if_healthy = {each: ramp(errors_a, *each).pvalue for each in product(FIRST_SHARES, REQUESTS)}

    def draw(errors_b: float, alpha: float, first: float, requests: int) -> str:
        ramps = ramp(errors_b, first, requests, alpha)
        caught = rolled_back(ramps.pvalue, alpha)
        false_positives = rolled_back(if_healthy[first, requests], alpha)
        edges = time.repeat(2)[1:-1]
        plan.set_data(edges, 100 * ramps.share.repeat(2))
        parts.shade(served, edges, 100 * (ramps.share * (1 - caught[:-1])).repeat(2))
        this.set_data(np.r_[time, hours + 1], np.r_[caught, caught[-1]])
        healthy.set_data(np.r_[time, hours + 1], np.r_[false_positives, false_positives[-1]])
        exposed = ramps.exposed.mean()
        extra = round(exposed * (errors_b - errors_a))
        return (
            f"A model with an error rate of {percent(errors_b)} is rolled back in "
            f"{caught[-1] * runs:,.0f} of {runs:,} ramps. "
            f"On average it serves {exposed / (hours * requests):.1%} of "
            f"the day's requests and adds {plural(extra, 'error')}. A healthy model is rolled back "
            f"in {false_positives[-1] * runs:,.0f} of them (false positives), because it faces "
            f"{hours} checks at p < {alpha}."
        )

    return draw
