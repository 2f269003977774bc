"""Models 3, answered from its prompts. Each function is written another way than the master's."""

import math
from statistics import fmean, variance

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.stats import sem
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportions_ztest

from tests.curriculum.second_solutions.planning import mean_power, reaching, unpooled_size


def split_variance(a, b):
    a, b = a.tolist(), b.tolist()
    within = sum(map(variance, a + b)) / len(a)
    total = variance([fmean(y) - fmean(x) for x, y in zip(a, b, strict=True)])
    return [max(0, total - within / len(a[0])), within]


def win_rate(b_first, b_second):
    order = ["second", "tie", "first"].index
    scores = [0.5 + (order(x) - order(y)) / 4 for x, y in zip(b_first, b_second, strict=True)]
    return fmean(scores), sem(scores)


def ex_m3_1(pilot):
    sd = variance((pilot["correct_cot"] - pilot["correct_direct"]).tolist()) ** 0.5
    return dict(
        difference_sd=sd,
        pilot_mde=reaching(lambda lift: mean_power(lift, sd, 250)),
        eval_items=math.ceil(reaching(lambda n: mean_power(0.03, sd, n))),
    )


def ex_m3_2(plan):
    def se(items, samples):
        return math.sqrt(plan.between / items + plan.within / (items * samples))

    best = minimize_scalar(lambda k: se(1 / (plan.item_cost + k), k), bounds=(0.01, 1000))
    return dict(
        plan_se=se(plan.items, plan.samples), floor_se=se(plan.items, math.inf), best_samples=best.x
    )


def ex_m3_4(palm):
    table = palm.groupby(["pick", "pick_swapped"]).size().unstack().loc[[1, 2], [1, 2]].to_numpy()
    size = mcnemar(table, exact=False, correction=False).statistic ** 0.5
    first, second = table[0, 1], table[1, 0]
    return dict(
        first_twice=first,
        second_twice=second,
        position_z=math.copysign(size, first - second),
        after_swapping="c",
    )


def ex_m3_6(audit):
    """Written out, reply by reply."""
    judged = np.arange(audit.unlabelled) < audit.judge_passes
    errors = np.repeat(
        [0, 1, -1], [audit.both_pass + audit.both_fail, audit.judge_only, audit.gold_only]
    )
    se = math.hypot(sem(judged, ddof=0), sem(errors))
    return dict(corrected_rate=judged.mean() - errors.mean(), corrected_se=se, next_labels="b")


def ex_m3_7(search):
    rates = search.triggered_rate, search.triggered_rate + search.lift
    a, b = (
        np.average([rate, search.other_rate], weights=[search.share, 1 - search.share])
        for rate in rates
    )
    return dict(
        overall_percent=100 * (b / a - 1),
        users_if_triggered=math.ceil(unpooled_size(*rates) / search.share),
        users_if_all=math.ceil(unpooled_size(a, b)),
    )


def ex_m3_8():
    z, _ = proportions_ztest([7480, 8120], [100_000] * 2)
    return dict(trigger_z=z, all_tickets_points=67.61 - 67.56, sound_trigger="d")
