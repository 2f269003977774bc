"""Level 3, answered from its prompts. Each function is written another way than the master's."""

import math
from statistics import NormalDist

import numpy as np
from pytest import approx
from scipy import stats
from statsmodels.stats import proportion
from statsmodels.stats.power import normal_power_het

from tests.curriculum.second_solutions.planning import mean_power, reaching, unpooled_size


def users_needed(p_a, p_b, alpha, power):
    """Count upwards until the power is reached."""
    if p_a == p_b:
        raise ValueError("no sample tells equal rates apart")
    normal, n = NormalDist(), 1
    bar, spread = normal.inv_cdf(1 - alpha / 2), (p_a - p_a**2 + p_b - p_b**2) ** 0.5
    while normal.cdf(abs(p_b - p_a) * n**0.5 / spread - bar) < power:
        n += 1
    return n


def simulated_power(p_a, p_b, n, alpha, runs, seed):
    """Pearson's χ² on each run's table, with another generator."""
    a, b = np.random.RandomState(seed).binomial(n, [p_a, p_b], (runs, 2)).T
    margins = (a + b) * (2 * n - a - b)
    chi_squared = 2 * n * (a - b) ** 2 / np.maximum(margins, 1)
    return np.count_nonzero(chi_squared > stats.chi2.isf(alpha, 1)) / runs


def ratio_se(clicks, requests):
    """The gradient of the ratio, through the covariance matrix of the two means."""
    y, x = np.mean(clicks), np.mean(requests)
    gradient = np.array([1 / x, -y / x**2])
    return abs(gradient @ np.cov(clicks, requests) @ gradient / len(clicks)) ** 0.5


def wald(x_a, n_a, x_b, n_b):
    """The interval's ends, and its standard error."""
    low, high = proportion.confint_proportions_2indep(x_b, n_b, x_a, n_a, method="wald")
    return low, high, (high - low) / 2 / stats.norm.isf(0.025)


def two_sided_power(p_a, p_b, n):
    return normal_power_het(p_b - p_a, n, 0.05, np.hypot(*stats.bernoulli.std([p_a, p_b])))


def ex_3_1():
    return dict(n_per_arm=math.ceil(unpooled_size(0.04, 0.045)))


def ex_3_2():
    low, high, se = wald(400, 8000, 448, 8000)
    _, p = proportion.proportions_ztest([400, 448], [8000, 8000])
    uneven_low, _, uneven_se = wald(500, 10_000, 35, 500)
    return dict(
        se_diff=se,
        lift_low=low,
        lift_high=high,
        contains_zero=low < 0 < high,
        agrees_with_test=(low > 0) == (p < 0.05),
        uneven_se=uneven_se,
        uneven_low=uneven_low,
        uneven_agrees=uneven_low > 0,
    )


def fraud_cases():
    """The pooled formula takes the mean of the two rates for both arms."""
    return math.ceil(reaching(lambda n: mean_power(0.05, stats.binom.std(2, 0.625), n)))


def ex_3_3():
    return dict(
        cases_per_arm=fraud_cases(),
        transactions_per_arm=2000 * fraud_cases(),
        days_needed=math.ceil(2000 * fraud_cases() / 24_000),
        two_week_power=two_sided_power(0.6, 0.65, 14 * 24_000 / 2000),
    )


def ex_3_4():
    transactions = 250 * fraud_cases()
    days = math.ceil(transactions / (0.05 * 24_000))
    return dict(segment_transactions=transactions, segment_days=days, segment_shows="b")


def ex_3_5(pilot):
    """Connor's formula: a case's difference is -1, 0 or 1, with a mean of 0 or of the gain."""
    share = 1 - (pilot.both + pilot.neither) / (
        pilot.both + pilot.neither + pilot.only_a + pilot.only_b
    )

    def sd(gain):
        chances = (share - gain) / 2, 1 - share, (share + gain) / 2
        return stats.rv_discrete(values=((-1, 0, 1), chances)).std()

    null, planned = sd(0), sd(pilot.gain)
    cases = math.ceil(
        reaching(lambda n: normal_power_het(pilot.gain, n, 0.025, null, planned, "larger"))
    )
    days = math.ceil(cases / pilot.cases_per_day)
    return dict(disagreement=share, paired_cases=cases, shadow_days=days, shadow_cannot_show="a")


def ex_3_7(slot):
    n, sd = slot.days * slot.users_per_day / 2, stats.binom.std(2, slot.rate)
    mde = reaching(lambda lift: mean_power(lift, sd, n), 0.9)
    power = mean_power(slot.rate * slot.worthwhile_percent / 100, sd, n)
    return dict(
        mde_points=100 * mde, mde_percent=100 * mde / slot.rate, slot_is_enough=power >= 0.9
    )


def ex_3_8(desk):
    ratio = desk.share_b / (1 - desk.share_b)
    total = math.ceil(unpooled_size(desk.p_a, desk.p_b, ratio=ratio) * (1 + ratio))
    return dict(
        total_users=total,
        users_in_b=math.ceil(total * desk.share_b - 1e-9),
        doubling_a="c",
    )


def ex_3_10():
    return dict(
        readout_fault="d",
        power_for_loss=two_sided_power(0.62, 0.6, 3000),
        lowest_lift_points=100 * wald(1860, 3000, 1812, 3000)[0],
    )


def ex_3_11(clicks):
    pvalues = [proportion.proportions_ztest(x, [10_000] * 2)[1] for x in clicks.to_numpy()]
    return dict(
        campaigns_detected=sum(p < 0.05 for p in pvalues),
        men_power=two_sided_power(0.0051, 0.0067, 10_000),
        impressions_needed=math.ceil(unpooled_size(0.0051, 0.0067)),
    )


def ex_3_12(clicks):
    *_, se = wald(51, 10_000, 67, 10_000)
    lifts = abs(np.random.RandomState(0).normal(0.0016, se, 500_000))
    return dict(
        reported_percent=100 * clicks.at["men", "bts"] / clicks.at["men", "random"] - 100,
        bar_percent=100 * 1.96 * se / 0.0051,
        exaggeration=approx(lifts[lifts > 1.96 * se].mean() / 0.0016, rel=0.002),
        forecast_from="b",
    )


def ex_3_14(their_z):
    """The variance of a developer's total is the sum of their suggestions' covariances."""
    correlations = np.where(np.eye(20), 1, 0.15)
    null = stats.norm(scale=(correlations.sum() / 20) ** 0.5)
    return dict(
        analysis_fault="a",
        honest_pvalue=2 * null.sf(their_z),
        false_alarm_rate=2 * null.sf(stats.norm.isf(0.025)),
    )


def ex_3_15(tests):
    flagged = tests["chi_squared"] > stats.chi2.isf(0.001, tests["arms"] - 1)
    first, *_, last = (m for m, own in flagged.groupby(tests["month"]) if own.mean() > 0.1)
    busy = [day for day, own in flagged.groupby(tests["day"]) if own.sum() >= 3]
    start, end = min(d for d in busy if d[:7] == first), max(d for d in busy if d[:7] == last)
    return dict(
        flagged_tests=flagged.sum(),
        first_month=first,
        last_month=last,
        first_day=int(start[-2:]),
        last_day=int(end[-2:]),
        flagged_in_window=flagged[tests["day"].between(start, end)].sum(),
    )
