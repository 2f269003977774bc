"""CPU time of abkit.stats beside statsmodels, and of the sequential designs by themselves."""

import time
import timeit

import numpy as np
from statsmodels.stats import proportion as sm
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.power import NormalIndPower

from abkit import stats
from abkit.stats import sequential

MILLION = 1_000_000


def seconds(function):
    """The best of five timings, each of enough calls to last about 50 ms."""
    timer = timeit.Timer(function, timer=time.process_time)
    function()
    calls = max(1, int(0.05 / max(timer.timeit(1), 1e-5)))
    return min(timer.repeat(5, calls)) / calls


def closed_forms(p, x_a, x_b, n):
    p_b = p + 0.01  # statsmodels takes the lift, and does not round a sample size up

    def interval(method, compare="diff"):
        return sm.confint_proportions_2indep(x_b, n, x_a, n, method=method, compare=compare)

    return {
        "sample_size, score": (
            lambda: stats.sample_size(p, p_b, method="score"),
            lambda: sm.samplesize_proportions_2indep_onetail(0.01, p, 0.8),
        ),
        "sample_size, score, unrounded": (
            lambda: stats.sample_size(p, p_b, method="score", round_up=False),
            lambda: sm.samplesize_proportions_2indep_onetail(0.01, p, 0.8),
        ),
        "power, score": (
            lambda: stats.power(p, p_b, n, method="score"),
            lambda: sm.power_proportions_2indep(0.01, p, n, return_results=False),
        ),
        "z_test": (
            lambda: stats.z_test(x_a, n, x_b, n),
            lambda: sm.score_test_proportions_2indep(x_b, n, x_a, n, correction=False),
        ),
        "lift_interval, wald": (
            lambda: stats.lift_interval(x_a, n, x_b, n, method="wald"),
            lambda: interval("wald"),
        ),
        "lift_interval, newcombe": (
            lambda: stats.lift_interval(x_a, n, x_b, n, method="newcombe"),
            lambda: interval("newcomb"),
        ),
        "relative_lift_interval, log": (
            lambda: stats.relative_lift_interval(x_a, n, x_b, n, method="log"),
            lambda: interval("log", "ratio"),
        ),
    }


def groups():
    rng = np.random.default_rng(0)
    p, pvalues = rng.uniform(0.02, 0.5, MILLION), rng.random(MILLION)
    one = closed_forms(0.05, 400, 448, 8000)
    one["mcnemar"] = (
        lambda: stats.mcnemar(15, 30),
        lambda: mcnemar([[0, 15], [30, 0]], exact=False, correction=False),
    )
    many = closed_forms(p, rng.binomial(8000, p), rng.binomial(8000, p), 8000)
    many["adjust_pvalues, holm"] = (
        lambda: stats.adjust_pvalues(pvalues),
        lambda: multipletests(pvalues, method="holm"),
    )
    table, solve = (448, 8000, 400, 8000), NormalIndPower().solve_power
    solvers = {
        "mde, arcsine": (
            lambda: stats.mde(0.05, 8000, method="arcsine"),
            lambda: solve(None, 8000, 0.05, 0.8),
        ),
        "sample_size, arcsine": (
            lambda: stats.sample_size(0.04, 0.045, method="arcsine"),
            lambda: solve(sm.proportion_effectsize(0.045, 0.04), None, 0.05, 0.8),
        ),
        "lift_interval, score": (
            lambda: stats.lift_interval(400, 8000, 448, 8000),
            lambda: sm.confint_proportions_2indep(*table, method="score", correction=False),
        ),
        "relative_lift_interval, score": (
            lambda: stats.relative_lift_interval(400, 8000, 448, 8000),
            lambda: sm.confint_proportions_2indep(
                *table, method="score", compare="ratio", correction=False
            ),
        ),
    }
    return {"One value (target 1x)": one, "A million (1x)": many, "Solvers (2x)": solvers}


def uncached_boundaries(method):
    sequential._scaled_bounds.cache_clear()
    sequential._spending_bounds.cache_clear()
    return stats.boundaries(100, method=method)


def main():
    for title, cases in groups().items():
        print(f"\n{title:<36}{'abkit, ms':>12}{'statsmodels':>13}{'speed-up':>10}")
        for name, pair in cases.items():
            ours, theirs = (1000 * seconds(function) for function in pair)
            print(f"{name:<36}{ours:>12.3f}{theirs:>13.3f}{theirs / ours:>9.1f}x")
    print(f"\n{'100 looks (target 1,000 ms)':<36}{'abkit, ms':>12}")
    print(f"{'peeking_error':<36}{1000 * seconds(lambda: stats.peeking_error(100)):>12.1f}")
    for method in "pocock", "obrien-fleming", "obrien-fleming-spending":
        taken = seconds(lambda method=method: uncached_boundaries(method))
        print(f"{'boundaries, ' + method:<36}{1000 * taken:>12.1f}")


if __name__ == "__main__":
    main()
