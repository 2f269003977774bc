"""Level 5's functions, written another way than the master's."""

import math
import random

import numpy as np
import pandas as pd
from scipy import stats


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
