"""Level 1, answered from its prompts."""

import itertools
import math
from fractions import Fraction

import numpy as np
from scipy.stats import binom, chi2, norm
from sklearn.metrics import accuracy_score, recall_score

from tests.curriculum.second_solutions.planning import unpooled_size


def ex_1_1():
    return dict(
        control="deployed model",
        treatment="candidate model",
        randomisation_unit="user",
        alpha=0.05,
        null_hypothesis="c",
    )


def ex_1_2():
    """Rates that are symmetric about a half have nearly the same variance."""
    factor = unpooled_size(0.4995, 0.5005) / unpooled_size(0.499, 0.501)
    return dict(n_factor=factor, formula_name="unpooled", n_counts="b")


def ex_1_3():
    def change(*rates, **plan):
        gap = round(unpooled_size(*rates, **plan) - unpooled_size(0.2, 0.22))
        return ["same", "up", "down"][np.sign(gap)]

    return dict(
        with_less_power=change(0.2, 0.22, power=0.7),
        with_more_traffic="same",
        with_smaller_alpha=change(0.2, 0.22, alpha=0.01),
        with_same_points=change(0.05, 0.07),
        with_same_percent=change(0.05, 0.055),
        with_rates_swapped=change(0.22, 0.2),
    )


def ex_1_4():
    return dict(
        fair_split="d",
        unit_for_tutor="user",
        unit_for_summaries="company",
        unit_for_build="request",
    )


def ex_1_5():
    return dict(oec="subscription rate", guardrail="p99 latency", mde_points=0.8, below_the_mde="a")


def ex_1_6(bot):
    """In chats out of 100."""
    a, b = 100 * bot.rate_a, 100 * bot.rate_b
    return dict(
        lift_points=b - a,
        lift_percent=100 * b / a - 100,
        handover_percent=100 * (100 - b) / (100 - a) - 100,
        promised_rate=(a + a * bot.promised_percent / 100) / 100,
    )


def ex_1_7():
    def score(metric, caught, flagged):
        emails = [caught, 400 - caught, flagged, 199_600 - flagged]
        return 100 * metric([1, 1, 0, 0], [1, 0, 1, 0], sample_weight=emails)

    filters = {"old": (300, 900), "new": (272, 332), "idle": (0, 0)}
    accuracy, recall = (
        {name: score(metric, *counts) for name, counts in filters.items()}
        for metric in (accuracy_score, recall_score)
    )
    return dict(
        accuracy_lift=accuracy["new"] - accuracy["old"],
        recall_lift=recall["new"] - recall["old"],
        recall_sample=400,
        most_accurate=max(accuracy, key=accuracy.get),
    )


def ex_1_8(welds):
    def se(n):
        return 100 * binom.std(n, welds.recall) / n

    one, sizes = se(welds.cases), np.arange(1, 50 * welds.cases)
    sharper = sizes[se(sizes) <= one / welds.sharper * (1 + 1e-12)][0]
    return dict(recall_se=one, gap_se=math.hypot(one, one), sharper_cases=sharper)


def ex_1_9(market):
    scams_a_day = Fraction(market.posts_per_day, 2 * market.one_in)
    return dict(
        posts_per_arm=market.cases_per_arm * market.one_in,
        test_days=next(d for d in itertools.count() if d * scams_a_day >= market.cases_per_arm),
        cases_in_fortnight=float(14 * scams_a_day),
    )


def ex_1_10():
    return dict(
        simulated_gain="false negative",
        live_win="cannot tell",
        damaged_model="no error",
        same_weights="false positive",
    )


def ex_1_11(year):
    false, true = binom.mean(year.duds, year.alpha), binom.mean(year.real, year.power)
    return dict(false_alarms=false, misses=year.real - true, false_share=false / (false + true))


def ex_1_12():
    return dict(
        z_alpha=chi2.isf(0.01, 1) ** 0.5,
        z_beta=chi2.isf(0.2, 1) ** 0.5,
        cost_factor=unpooled_size(0.2, 0.22, alpha=0.01, power=0.9) / unpooled_size(0.2, 0.22),
        sheet_power=norm.sf(-0.25),
    )


def ex_1_13():
    p = (66 + 70) / 4000
    return dict(
        p_value=p, reject_null=p < 0.01, small_p_says="b", large_p_says="d", smaller_p_says="a"
    )


def ex_1_14():
    return dict(search_reading="e", feed_reading="b", email_reading="d", pricing_reading="c")


def ex_1_15():
    return dict(
        is_significant=True,
        at_99_percent="wider",
        intervals_off=binom.mean(240, 0.05),
        confidence_says="c",
    )


def ex_1_16():
    return dict(
        for_timeouts="shadow",
        for_watch_time="live",
        for_checkpoints="offline",
        for_lost_customers="live",
        for_features="shadow",
        why_fewer_cases="d",
    )
