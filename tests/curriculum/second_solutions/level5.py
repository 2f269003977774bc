"""Level 5, answered from its prompts. Each function is written another way than the master's."""

import itertools
import math
import random

import numpy as np
import pandas as pd
from scipy import stats
from scipy.optimize import brentq
from statsmodels.stats.proportion import proportions_ztest

from tests.curriculum.second_solutions.planning import unpooled_power, unpooled_size


def matured_rate(started, converted_on, today, window):
    users = pd.DataFrame({"start": started, "end": pd.Series(converted_on, dtype=float)})
    closed = users[today - users.start >= window]
    if closed.empty:
        raise ValueError("too early")
    return (closed.end - closed.start).le(window).mean()


def thompson_shares(successes, trials, seed):
    beta = random.Random(seed).betavariate
    wins = [0] * len(trials)
    for _ in range(10_000):
        draws = [beta(1 + x, 1 + n - x) for x, n in zip(successes, trials, strict=True)]
        wins[draws.index(max(draws))] += 1
    return tuple(count / 10_000 for count in wins)


def psi(reference, live):
    if 0 in reference or 0 in live:
        raise ValueError("merge the empty bin with its neighbour")
    return stats.entropy(reference, live) + stats.entropy(live, reference)


def wald(rows, column, z):
    arms = rows.groupby("arm")[column].agg(["mean", "sem"])
    gap, reach = arms["mean"]["B"] - arms["mean"]["A"], z * math.hypot(*arms["sem"])
    return gap - reach, gap + reach


def bootstrap_p99(log, z):
    rng = np.random.default_rng(0)
    a, b = (
        np.percentile(rng.choice(ms.to_numpy(), (100, len(ms))), 99, axis=1)
        for _, ms in log.groupby("arm")["latency_ms"]
    )
    change = b / a - 1
    return change.mean() - z * change.std(), change.mean() + z * change.std()


def decide(log, z=1.96, rate_interval=wald, p99_interval=bootstrap_p99):
    if stats.binomtest(int((log.arm == "B").sum()), len(log)).pvalue < 0.001:
        return "Broken split"
    slower, errors = p99_interval(log, z), rate_interval(log, "error", z)
    if slower[0] > 0.25 or errors[0] > 0.01:
        return "Breached guardrail"
    first, second = (rate_interval(week, "converted", z) for _, week in log.groupby(log.day > 7))
    if second[1] < 0.04:
        return "Fading novelty" if first[0] > 0.04 else "No useful effect"
    safe = slower[1] < 0.25 and errors[1] < 0.01
    return "Clean win" if safe and second[0] > 0.04 else "Too little data"


def ex_5_1():
    n = math.ceil(unpooled_size(0.1, 0.11))
    return dict(brief_n=n, brief_days=n / 25_000)


def ex_5_2():
    return dict(tool_for_creatives="bandit", tool_for_crashes="shadow", tool_for_ramp="canary")


def ex_5_3():
    return dict(
        chance_beats_zero=unpooled_power(0.08, 0.085, 60_000),
        chance_estimate_clears=0.5,
        chance_interval_clears=unpooled_power(0.08, 0.085, 60_000, above=0.005),
        n_to_clear=math.ceil(unpooled_size(0.08, 0.087, above=0.005)),
    )


def ex_5_4(music):
    def seen(days):
        return music.pool * stats.geom.cdf(days, music.visit_chance)

    return dict(
        days_if_all_new=2 * music.n_per_arm / seen(1),
        seen_in_a_week=seen(7),
        days_to_fill=next(d for d in itertools.count() if seen(d) >= 2 * music.n_per_arm),
    )


def ex_5_5(grocer):
    def lift(days):
        weekend = pd.date_range("2027-01-01", periods=days).day_of_week >= 5  # from a Friday
        users = np.where(weekend, grocer.weekend_users, grocer.weekday_users)
        return np.average(
            np.where(weekend, grocer.weekend_lift, grocer.weekday_lift), weights=users
        )

    return dict(whole_week_lift=lift(7), ten_day_lift=lift(10))


def ex_5_6():
    week = 0.4 + 3 * (1 - 0.5**3.5) / (1 - 0.5**0.5) / 7  # a geometric series
    z = stats.ttest_ind_from_stats(0.7, 6, 100, 1.9, 5, 100, equal_var=False).statistic
    return dict(week_one_lift=week, fade_z=z, fade_shown=abs(z) > 1.96, lasting_lift_plan="c")


def ex_5_7():
    return dict(apparent_lift=5.8 * 0.6 - 5 * 0.9)


def ex_5_8():
    rates, best = np.array([0.028, 0.036, 0.044, 0.05]), 40_000 * 0.05
    return dict(
        split_regret=best - 10_000 * rates.sum(),
        bandit_regret=best - rates @ [900, 1700, 6400, 31_000],
        bandit_price="b",
    )


def ex_5_9():
    def alarm(limit, rate):
        return 1 - sum(
            math.comb(2000, k) * rate**k * (1 - rate) ** (2000 - k) for k in range(limit)
        )

    def rollback(limit, rate):
        return stats.geom.cdf(24, alarm(limit, rate))

    safe = next(limit for limit in itertools.count(14) if rollback(limit, 0.004) <= 0.05)
    return dict(
        alarm_per_check=alarm(14, 0.004),
        false_rollback=rollback(14, 0.004),
        safe_limit=safe,
        catch_chance=rollback(safe, 0.006),
    )


def ex_5_10():
    return dict(
        cause_of_misses="concept drift",
        cause_of_jump="broken pipeline",
        cause_of_creep="data drift",
    )


def ex_5_11(assigned, bought):
    lift, p = 100 * np.diff(bought / assigned)[0], proportions_ztest(bought, assigned)[1]
    return dict(readout_fault="d", sound_lift=lift, sound_pvalue=p)


def ex_5_12():
    return dict(
        plan_n=math.ceil(unpooled_size(0.2, 0.278, above=0.04)),
        plan_power=unpooled_power(0.2, 0.278, 2100, above=0.04),
    )


def likeliest(x, n, lift):
    """The two rates with this lift that make the counts likeliest, by search."""

    def slope(rate):
        p = np.array([rate, rate + lift])
        return np.sum((x - n * p) / (p * (1 - p)))

    return brentq(slope, max(0, -lift) + 1e-12, min(1, 1 - lift) - 1e-12) + np.array([0, lift])


def mee(x, n, z):
    """Mee's interval: the lifts at which the score statistic reaches z."""
    seen = x[1] / n[1] - x[0] / n[0]

    def beyond(lift):
        p = likeliest(x, n, lift)
        return (seen - lift) ** 2 - z**2 * np.sum(p * (1 - p) / n)

    return brentq(beyond, seen - 0.3, seen), brentq(beyond, seen, seen + 0.3)


def score(rows, column, z):
    return mee(*rows.groupby("arm")[column].agg(["sum", "size"]).to_numpy().T, z)


def ex_5_14(capstone):
    log = capstone.log
    first, second = (
        score(week, "converted", stats.norm.isf(0.025)) for _, week in log.groupby(log.day > 7)
    )
    return dict(
        split_pvalue=stats.chisquare(log["arm"].value_counts()).pvalue,
        week_1_low=first[0],
        week_2_low=second[0],
        week_2_high=second[1],
        finding=decide(log, rate_interval=score).lower(),
    )
