"""Small logs: a shadow test, a continuous metric with its history, and drift after launch."""

import numpy as np
import pandas as pd
from scipy.special import expit

from abkit.simulate._inputs import Seed, affordable, counts, generator, within


def shadow_log(
    cases: int, p_a: float = 0.60, p_b: float = 0.65, *, disagreement: float = 0.15, seed: Seed
) -> pd.DataFrame:
    """Two models score the same cases: a row for each, with `correct_a` and `correct_b` (0 or 1).

    The models are right on shares `p_a` and `p_b` of cases, and exactly one of them is right on a
    share `disagreement`.

    >>> shadow_log(469, seed=1).shape
    (469, 2)
    """
    counts(cases=cases)
    affordable(cases=cases)
    within(0, 1, p_a=p_a, p_b=p_b)
    least, most = abs(p_b - p_a), min(p_a + p_b, 2 - p_a - p_b)
    within(round(least, 12), round(most, 12), disagreement=disagreement)
    only_a = (disagreement - (p_b - p_a)) / 2
    # Along one uniform draw lie: only A right, both right, only B right, neither.
    draw = generator(seed).random(cases)
    correct = {"correct_a": draw < p_a, "correct_b": (only_a <= draw) & (draw < only_a + p_b)}
    return pd.DataFrame(correct, dtype=np.int64)


def user_log(
    n: int,
    *,
    mean: float = 30.0,
    sd: float = 20.0,
    lift: float = 0.0,
    correlation: float = 0.7,
    seed: Seed,
) -> pd.DataFrame:
    """A skewed, continuous metric, such as minutes watched, for `n` users in each arm.

    Columns: `arm` ("A" or "B"), `before` (the metric before the test, for CUPED) and `value` (in
    the test). Both are gamma with this `mean`, `sd` and `correlation`; B adds `lift` to `value`.

    >>> log = user_log(50_000, seed=1)
    >>> print(f"{log['before'].corr(log['value']):.1f}")
    0.7
    """
    counts(n=n)
    affordable(n=n)
    within(1e-9, mean=mean, sd=sd)
    within(-mean, lift=lift)
    within(0, 1, correlation=correlation)
    rng = generator(seed)
    shape, scale = (mean / sd) ** 2, sd**2 / mean
    habit = rng.gamma(shape * correlation, scale, 2 * n)
    before, value = habit + rng.gamma(shape * (1 - correlation), scale, (2, 2 * n))
    value[n:] += lift
    return pd.DataFrame({"arm": np.repeat(["A", "B"], n), "before": before, "value": value})


def drift_log(
    *,
    days: int = 60,
    per_day: int = 1_000,
    start: int = 31,
    ramp: int = 1,
    feature_shift: float = 0.0,
    concept_shift: float = 0.0,
    seed: Seed,
) -> pd.DataFrame:
    """A launched model, calibrated at first, in a world that changes from day `start`.

    Columns: `day` (from 1), `feature`, `score` (the model's probability) and `outcome` (0 or 1).
    The change is complete after `ramp` days. `feature_shift` moves the feature's mean, in standard
    deviations: the inputs change and the model stays right. `concept_shift` is the share of the
    feature's effect that vanishes: the inputs look as before and the model goes wrong.

    >>> list(drift_log(feature_shift=0.5, seed=1))
    ['day', 'feature', 'score', 'outcome']
    """
    counts(days=days, per_day=per_day, start=start, ramp=ramp)
    affordable(days=days, per_day=per_day)
    within(-10, 10, feature_shift=feature_shift)
    within(0, 1, concept_shift=concept_shift)
    rng = generator(seed)
    intercept, slope = -2.0, 1.5
    day = np.repeat(np.arange(1, days + 1), per_day)
    progress = np.clip((day - start + 1) / ramp, 0, 1)
    feature = rng.normal(feature_shift * progress)
    chance = expit(intercept + slope * (1 - concept_shift * progress) * feature)
    return pd.DataFrame(
        {
            "day": day,
            "feature": feature,
            "score": expit(intercept + slope * feature),
            "outcome": (rng.random(len(day)) < chance).astype(np.int64),
        }
    )
