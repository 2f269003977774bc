"""The simulations, each against the loop that a notebook would otherwise hold."""

import timeit

import numpy as np
import pandas as pd
from statsmodels.stats.proportion import proportions_ztest

from abkit import simulate

RUNS, LOOPED = 100_000, 500


def milliseconds(work):
    return 1000 * np.median(timeit.repeat(work, number=1, repeat=7))


def peeking():
    return simulate.aa_runs(0.05, 10_000, runs=RUNS, looks=5, seed=1).stopped_at(1.96)


def peeking_loop():
    rng = np.random.default_rng(1)
    for _ in range(LOOPED):
        x = rng.binomial(2_000, 0.05, (5, 2)).cumsum(axis=0)
        any(proportions_ztest(x[look], [2_000 * (look + 1)] * 2)[1] < 0.05 for look in range(5))


def event_loop():
    """A plainer log than ours, with no weekends, novelty or correlation, built row by row."""
    rng, rows = np.random.default_rng(1), []
    for user in range(20_000):
        arm = "AB"[rng.random() < 0.5]
        for _ in range(1 + rng.poisson(rng.gamma(0.5, 4))):
            day, latency = rng.integers(1, 15), rng.lognormal(3.7, 0.3)
            rows.append((user, arm, day, rng.random() < 0.1, latency, rng.random() < 0.01))
    return pd.DataFrame(rows)


def main():
    rows = {
        f"{RUNS:,} A/A runs of five looks": (peeking, peeking_loop, RUNS / LOOPED),
        "An event log of 20,000 users": (lambda: simulate.World().log(seed=1), event_loop, 1),
    }
    print(f"{'':<32}{'ms':>8}{'loop ms':>10}{'ratio':>7}")
    for name, (ours, loop, scale) in rows.items():
        fast, slow = milliseconds(ours), scale * milliseconds(loop)
        print(f"{name:<32}{fast:>8.1f}{slow:>10.0f}{slow / fast:>7.0f}")
    print(f"The A/A loop calls statsmodels, and is timed on {LOOPED} runs and scaled up.")


if __name__ == "__main__":
    main()
