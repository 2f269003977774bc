"""A log shows the truth that its world states, and each scenario shows its own fault."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from abkit.simulate import SCENARIOS, World


def test_a_large_log_shows_every_stated_truth():
    world = World(
        users=300_000,
        share_b=0.4,
        lift=0.02,
        novelty=0.08,
        half_life=2,
        weekend_lift=-0.01,
        p99_ms=(80, 260),
        error_rate=(0.002, 0.005),
        label_delay=(0, 3),
    )
    assert world.daily_rates[:, [0, 2, 6]] == pytest.approx(
        np.array([[0.1, 0.1, 0.12], [0.2, 0.16, 0.14]])
    )
    log = world.log(seed=1).eval("delay = label_day - day")
    arms = log.groupby("arm")
    daily = log.pivot_table("converted", "arm", "day")
    assert daily.to_numpy() == pytest.approx(world.daily_rates, abs=0.009)
    assert arms["converted"].mean().diff()["B"] == pytest.approx(world.true_lift, abs=0.003)
    assert arms["user"].nunique().tolist() == pytest.approx([180_000, 120_000], rel=0.01)
    assert arms["user"].nunique().sum() == 300_000
    assert arms["latency_ms"].quantile(0.99).tolist() == pytest.approx([80, 260], rel=0.02)
    assert arms["error"].mean().tolist() == pytest.approx([0.002, 0.005], rel=0.1)
    assert arms["delay"].mean().tolist() == pytest.approx([0, 3], rel=0.01)
    traffic = log.groupby("day").size()
    assert traffic[[6, 7, 13, 14]].mean() / traffic[1] == pytest.approx(1.3, rel=0.02)
    assert len(log) == pytest.approx(900_000, rel=0.01)


@pytest.mark.parametrize("correlation", [0, 0.1, 0.6])
def test_one_users_requests_are_correlated(correlation):
    log = World(users=100_000, correlation=correlation, weekend_rate=1).log(seed=2)
    pairs = log.assign(turn=log.groupby("user").cumcount()).query("turn < 2")
    pairs = pairs.pivot(index="user", columns="turn", values="converted").dropna()
    assert pairs[0].corr(pairs[1]) == pytest.approx(correlation, abs=0.02)


def lift_interval(log):
    """A 95% interval, from each user's residual."""
    rate, variance = [], 0
    for _, arm in log.groupby("arm"):
        rate.append(arm["converted"].mean())
        residual = np.bincount(arm["user"], arm["converted"] - rate[-1])
        variance += (residual**2).sum() / len(arm) ** 2
    return stats.norm.interval(0.95, rate[1] - rate[0], variance**0.5)


def readout(log):
    users = log.groupby("arm")["user"].nunique()
    if stats.chisquare(users).pvalue < 0.0001:
        return "broken split"
    low, high = lift_interval(log)
    if high - low > 0.03:
        return "too little data"
    p99 = log.groupby("arm")["latency_ms"].quantile(0.99)
    if p99["B"] > 1.1 * p99["A"]:
        return "breached guardrail"
    if low < 0.003:
        return "no effect"
    return "clean win" if lift_interval(log.query("day > 7"))[0] > 0.005 else "fading novelty"


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_plain_analysis_tells_the_scenarios_apart(name):
    assert [readout(SCENARIOS[name].log(seed=seed)) for seed in range(4)] == [name] * 4


def test_a_broken_split_looks_like_a_win():
    assert SCENARIOS["broken split"].true_lift == 0
    assert lift_interval(SCENARIOS["broken split"].log(seed=1))[0] > 0


def test_text_seeds_give_personal_repeatable_logs():
    world = World(users=200)
    pd.testing.assert_frame_equal(world.log(seed="zoë"), world.log(seed="zoë"))
    assert not world.log(seed="zoë").equals(world.log(seed="zoe"))
