"""Level 4, answered from its prompts. Each function is written another way than the master's."""

import math
from statistics import NormalDist

import numpy as np
from pytest import approx
from scipy import stats
from scipy.optimize import brentq
from statsmodels.regression.linear_model import WLS
from statsmodels.stats.contingency_tables import Table2x2
from statsmodels.stats.multitest import multipletests

from tests.curriculum.second_solutions.planning import mean_power, reaching


def peeking_rate(looks, bound, seed):
    draws, runs = np.random.RandomState(seed), 10_000
    running = np.zeros(runs)
    for look in range(1, looks + 1):
        running = running + draws.randn(len(running))
        running = running[running**2 < look * bound**2]
    return 1 - len(running) / runs


def spending_bounds(fractions, alpha):
    steps = zip([0, *fractions], fractions, strict=False)
    return tuple(-NormalDist().inv_cdf(alpha * (t**3 - before**3) / 2) for before, t in steps)


def holm(pvalues):
    def product(p):
        return p * sum(other >= p for other in pvalues)

    return [min(1, max(product(q) for q in pvalues if q <= p)) for p in pvalues]


def ship_hold_or_stop(lift, minimum_lift, guardrails, srm_pvalue):
    def severity(low, high, line):
        return 0 if high < line else 2 if low > line else 1

    findings = [severity(*rail) for rail in guardrails]
    findings += [severity(-lift[1], -lift[0], -minimum_lift), 2 * (srm_pvalue < 0.001)]
    return ["SHIP", "HOLD", "STOP"][max(findings)]


def status(low, high, margin):
    return "pass" if high < margin else "fail" if low > margin else "inconclusive"


def ex_4_1():
    quiet, alarm = stats.binom.pmf(0, 5, 0.05), stats.binom.sf(0, 5, 0.05)
    return dict(all_quiet=quiet, any_alarm=alarm, times_intended=alarm / 0.05, real_peeks="c")


def ex_4_2():
    return dict(conversion_change=3, latency_change=225, error_change=150, ship_b=False)


def ex_4_4():
    return dict(spending_error="a")


def ex_4_5():
    """Simulated walks give both the bounds and the power."""
    drift, t = reaching(lambda z: mean_power(z, 1, 1), 0.9), np.arange(1, 5) / 4
    noise = np.random.RandomState(0).randn(400_000, 4).cumsum(axis=1) / np.sqrt(4 * t)

    def crossed(shape):
        height = np.quantile(abs(noise / shape).max(axis=1), 0.95)
        return abs(noise + drift * np.sqrt(t)) >= height * shape

    pocock, fleming = crossed(1), crossed(t**-0.5)
    used = np.where(pocock.any(axis=1), t[pocock.argmax(axis=1)], 1)
    return dict(
        planned_drift=drift,
        pocock_power=approx(pocock.any(axis=1).mean(), abs=0.002),
        fleming_power=approx(fleming.any(axis=1).mean(), abs=0.002),
        pocock_sample=approx(used.mean(), abs=0.002),
        rule_to_pick="d",
    )


def ex_4_6(asos_looks):
    z = asos_looks.eval("(mean_t - mean_c) / (variance_t / count_t + variance_c / count_c) ** 0.5")
    tests = (z.abs() >= 1.96).groupby([asos_looks["experiment_id"], asos_looks["variant_id"]])
    return dict(
        significant_at_end=tests.last().sum(), significant_ever=tests.any().sum(), faded_results="b"
    )


def ex_4_7(weekly):
    """Each side spends 2.5% by Lan and DeMets's function. SciPy integrates the joint normal."""
    t = (weekly["users"] / weekly["users"].iloc[-1]).to_numpy()
    spent = 4 * stats.norm.sf(stats.norm.isf(0.0125) / np.sqrt(t))
    correlations, bounds = np.sqrt(np.minimum.outer(t, t) / np.maximum.outer(t, t)), []

    def excess(bound):
        box, k = np.array([*bounds, bound]), len(bounds) + 1
        walk = stats.multivariate_normal(cov=correlations[:k, :k], seed=0)
        return 1 - walk.cdf(box, lower_limit=-box) - spent[k - 1]

    while not bounds or abs(weekly["z"][len(bounds) - 1]) < bounds[-1]:
        bounds.append(brentq(excess, 1.5, 8, xtol=1e-6))
    return dict(
        fraction_day_14=t[1],
        bound_day_14=bounds[1],
        stop_day=weekly["day"][len(bounds) - 1],
        users_spared=1 - t[len(bounds) - 1],
        early_estimate="a",
    )


def ex_4_8(dashboard):
    """The likelihood, summed over a grid of true lifts."""
    truths = np.linspace(-10, 10, 4001) * dashboard.tau
    prior = stats.norm.pdf(truths, 0, dashboard.tau)
    one, two = (
        np.average(stats.norm.pdf(lift, truths, se), weights=prior) / stats.norm.pdf(lift, 0, se)
        for lift, se in [(dashboard.lift_1, dashboard.se_1), (dashboard.lift_2, dashboard.se_2)]
    )
    p = 1 / max(1, one, two)
    return dict(evidence_1=one, evidence_2=two, anytime_p=p, may_declare=p < 0.05)


def ex_4_9(readout_pvalues):
    return {
        f"{method}_findings": multipletests(readout_pvalues, method=method)[0].sum()
        for method in ("bonferroni", "holm")
    }


def ex_4_10(speech):
    def table(*errors):
        return Table2x2([[x, speech.n - x] for x in errors])

    seen, equal = table(speech.errors_b, speech.errors_a), table(speech.errors_a, speech.errors_a)
    low, high = 100 * (np.array(seen.riskratio_confint()) - 1)
    room, sd = math.log1p(speech.margin / 100), equal.log_riskratio_se * speech.n**0.5
    return dict(
        log_ratio_se=seen.log_riskratio_se,
        harm_low=low,
        harm_high=high,
        error_status=status(low, high, speech.margin),
        users_to_pass=math.ceil(reaching(lambda n: mean_power(room, sd, n))),
    )


def ex_4_11(latency_a, latency_b):
    """The slowdown comes from a bootstrap, which agrees with ranks only roughly."""
    below = stats.binom(6000, 0.99)
    low, high = stats.norm.interval(0.95, below.mean(), below.std())
    low, high, ranked = math.floor(low), math.ceil(high), [None, *sorted(latency_b)]
    draws = np.random.RandomState(0)
    a, b = (
        np.quantile(draws.choice(ms, (1000, 6000)), 0.99, axis=1) for ms in (latency_a, latency_b)
    )
    best, worst = np.quantile(100 * (b / a - 1), [0.025, 0.975])
    return dict(
        rank_low=low,
        rank_high=high,
        p99_low=ranked[low],
        p99_high=ranked[high],
        worst_slowdown=approx(worst, abs=2),
        latency_status=status(best, worst, 10),
    )


def ex_4_12(podcast):
    """A regression on made-up users who have exactly these moments."""
    noise = np.random.RandomState(0).randn(50, 2)
    x, e = np.linalg.qr(noise - noise.mean(axis=0))[0].T
    rho = podcast.correlation
    before, during = podcast.sd_before * x, podcast.sd_during * (rho * x + (1 - rho**2) ** 0.5 * e)
    theta = stats.linregress(before, during).slope
    left = np.var(during - theta * before) / np.var(during)
    return dict(
        theta=theta,
        cuped_lift=podcast.lift - theta * podcast.gap_before,
        cuped_se=podcast.se * left**0.5,
        cuped_users=math.ceil(podcast.n * left - 1e-6),
        unsafe_covariate="d",
    )


def ex_4_13(users_a, buyers_a, users_b, buyers_b):
    """Cochran's weights are those of a regression with an intercept for each stage."""
    users, buyers = np.r_[users_a, users_b], np.r_[buyers_a, buyers_b]
    rates, design = buyers / users, np.c_[np.repeat([0, 1], 3), np.tile(np.eye(3), (2, 1))]
    fit = WLS(rates, design, weights=users).fit()
    loadings = fit.model.pinv_wexog[0]  # of each group's rate, times the root of its size
    lift, se = 100 * fit.params[0], 100 * np.linalg.norm(loadings * stats.bernoulli.std(rates))
    call = "unclear" if abs(lift) < 1.96 * se else "better" if lift > 0 else "worse"
    return dict(ramp_fault="b", repaired_lift=lift, repaired_se=se, b_is=call)
