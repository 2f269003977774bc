"""The other sound methods that the keys accept. Each part lists its values in the key's order."""

import math

import numpy as np
from scipy import stats
from scipy.optimize import minimize_scalar
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.power import normal_power_het
from statsmodels.stats.proportion import confint_proportions_2indep, power_proportions_2indep

from tests.curriculum.second_solutions import (
    level2,
    level3,
    level5,
    levelm2,
    levelm3,
    levelm4,
)
from tests.curriculum.second_solutions.planning import (
    mean_power,
    other_sizes,
    reaching,
    unpooled_power,
    unpooled_size,
    with_rounded_z,
)


def corrected_and_exact(x_a, n_a, x_b, n_b):
    table = [[x_a, n_a - x_a], [x_b, n_b - x_b]]
    return [stats.chi2_contingency(table).pvalue, stats.fisher_exact(table).pvalue]


def from_a_table(z):
    return 2 * stats.norm.sf(round(abs(z), 2))


def corrected_mcnemar(one, other):
    test = mcnemar([[0, one], [other, 0]], exact=False)
    return test.statistic**0.5, test.pvalue


def connor(lift, share):
    sds = share**0.5, (share - lift**2) ** 0.5
    return reaching(lambda n: normal_power_het(lift, n, 0.025, *sds, "larger"))


def ex_1_13():
    return dict(p_value=[2 * 66 / 4000, 137 / 4001])


def ex_2_2():
    corrected, exact = corrected_and_exact(400, 8000, 448, 8000)
    table = from_a_table(level2.ex_2_2()["z"])
    return dict(z=[stats.norm.isf(corrected / 2)], p_value=[corrected, exact, table])


def ex_2_4(ramp):
    exact, rates = level2.ex_2_4(ramp), (ramp.x_a / ramp.n_a, ramp.x_b / ramp.n_b)
    lifts = [np.diff([float(f"{rate:.{figures}g}") for rate in rates])[0] for figures in (4, 3)]
    return dict(
        ramp_z=[lift / exact["ramp_se"] for lift in lifts], ramp_p=[from_a_table(exact["ramp_z"])]
    )


def ex_2_9(servers_a, servers_b):
    test = stats.ttest_ind(servers_a, servers_b, equal_var=False)
    dfs = [math.floor(test.df), round(test.df)]
    return dict(latency_df=dfs, latency_p=2 * stats.t.sf(abs(test.statistic), dfs))


def ex_2_10(tickets):
    counts = level2.ex_2_10(tickets)
    a, b = counts["only_a"], counts["only_b"]
    z, p = corrected_mcnemar(a, b)
    return dict(paired_z=[z], paired_p=[p, stats.binomtest(a, a + b).pvalue])


def ex_2_13(zozo):
    clicks = zozo.pivot_table("click", "campaign", "policy", "sum")
    return {
        f"p_{name}": corrected_and_exact(a, 10_000, b, 10_000) for name, (a, b) in clicks.iterrows()
    }


def ex_3_1():
    n = unpooled_size(0.04, 0.045)
    return dict(n_per_arm=[with_rounded_z(n), *other_sizes(0.04, 0.045), 100 * math.ceil(n / 100)])


def ex_3_2():
    low, high, _ = level3.wald(400, 8000, 448, 8000)
    ends = [level5.mee(np.array([400, 448]), np.array([8000, 8000]), stats.norm.isf(0.025))]
    ends += [
        confint_proportions_2indep(448, 8000, 400, 8000, method=method)
        for method in ("newcomb", "agresti-caffo")
    ]
    lows, highs = zip(*ends, (low - 1 / 8000, high + 1 / 8000), strict=True)
    return dict(lift_low=[*lows, round(low, 4)], lift_high=highs)


def ex_3_3():
    pooled, *others = other_sizes(0.6, 0.65)
    return dict(
        cases_per_arm=[with_rounded_z(pooled), unpooled_size(0.6, 0.65), *others],
        two_week_power=[unpooled_power(0.6, 0.65, 168)],
    )


def ex_3_5(pilot):
    sd = level3.ex_3_5(pilot)["disagreement"] ** 0.5
    return dict(paired_cases=[reaching(lambda n: mean_power(pilot.gain, sd, n))])


def ex_3_7(slot):
    n = slot.days * slot.users_per_day / 2
    lift = reaching(lambda lift: unpooled_power(slot.rate, min(slot.rate + lift, 1), n), 0.9)
    return dict(mde_points=[100 * lift])


def ex_3_8(desk):
    w, lift = desk.share_b, desk.p_b - desk.p_a
    pooled = stats.bernoulli.std(desk.p_a + w * lift) / (w * (1 - w)) ** 0.5

    def score(n):
        return power_proportions_2indep(
            lift, desk.p_a, n * w, (1 - w) / w, 0.025, alternative="larger"
        ).power

    scaled = 2 * unpooled_size(desk.p_a, desk.p_b) / (4 * w * (1 - w))
    return dict(
        total_users=[scaled, reaching(lambda n: mean_power(lift, pooled, n)), reaching(score)]
    )


def ex_3_10():
    return dict(power_for_loss=[unpooled_power(0.62, 0.6, 3000)])


def ex_3_11():
    return dict(
        men_power=[unpooled_power(0.0051, 0.0067, 10_000)],
        impressions_needed=other_sizes(0.0051, 0.0067),
    )


def ex_4_10(speech):
    counts = speech.errors_b, speech.n, speech.errors_a, speech.n
    low, high = confint_proportions_2indep(
        *counts, method="score", compare="ratio", correction=False
    )
    return dict(harm_low=[100 * (low - 1)], harm_high=[100 * (high - 1)])


def ex_4_13(users_a, buyers_a, users_b, buyers_b):
    """Cochran's statistic has each stage's pooled variance."""
    weights, rates = 1 / (1 / users_a + 1 / users_b), (buyers_a + buyers_b) / (users_a + users_b)
    return dict(repaired_se=[100 * (weights @ stats.bernoulli.var(rates)) ** 0.5 / weights.sum()])


def ex_5_1():
    return dict(brief_n=other_sizes(0.1, 0.11))


def sizes_to_clear(p_a, p_b, bar):
    """By Farrington and Manning's formula, and with the pooled variance."""
    null = level5.likeliest(np.array([p_a, p_b]), 1, bar)
    sds = (np.hypot(*stats.bernoulli.std(rates)) for rates in (null, [p_a, p_b]))
    null_sd, sd, pooled = *sds, stats.binom.std(2, (p_a + p_b) / 2)
    return [
        reaching(lambda n: normal_power_het(p_b - p_a - bar, n, 0.025, null_sd, sd, "larger")),
        reaching(lambda n: mean_power(p_b - p_a - bar, pooled, n)),
    ]


def ex_5_3():
    return dict(n_to_clear=sizes_to_clear(0.08, 0.087, 0.005))


def ex_5_9():
    return dict(alarm_per_check=[stats.gamma.cdf(2000 * 0.004, 14)])


def ex_5_11(assigned, bought):
    return dict(sound_pvalue=corrected_and_exact(bought[0], assigned[0], bought[1], assigned[1]))


def ex_5_12():
    return dict(plan_n=sizes_to_clear(0.2, 0.278, 0.04))


def ex_5_14(capstone):
    first, second = (
        level3.wald(*week.groupby("arm")["converted"].agg(["sum", "size"]).to_numpy().ravel())
        for _, week in capstone.log.groupby(capstone.log.day > 7)
    )
    return dict(week_1_low=[first[0]], week_2_low=[second[0]], week_2_high=[second[1]])


def ex_m2_6(results):
    paired = levelm2.ex_m2_6(results)
    return dict(ndcg_p=[stats.chi2.sf((paired["ndcg_lift"] / paired["ndcg_se"]) ** 2, 1)])


def ex_m3_1(pilot):
    share = np.mean(pilot["correct_cot"] != pilot["correct_direct"])
    return dict(
        pilot_mde=[reaching(lambda lift: mean_power(lift, share**0.5, 250))],
        eval_items=[math.ceil(connor(0.03, share))],
    )


def ex_m3_4(palm):
    counts = levelm3.ex_m3_4(palm)
    return dict(position_z=[corrected_mcnemar(counts["first_twice"], counts["second_twice"])[0]])


def ex_m3_6(audit):
    errors = np.repeat(
        [0, 1, -1], [audit.both_pass + audit.both_fail, audit.judge_only, audit.gold_only]
    )
    judged = np.arange(audit.unlabelled) < audit.judge_passes
    return dict(corrected_se=[math.hypot(stats.sem(judged, ddof=0), stats.sem(errors, ddof=0))])


def ex_m3_7(search):
    def sizes(a, b):
        pooled, _, arcsine, _ = other_sizes(a, b)
        return np.array([with_rounded_z(unpooled_size(a, b)), pooled, arcsine])

    rates = search.triggered_rate + np.array([0, search.lift])
    overall = search.share * rates + (1 - search.share) * search.other_rate
    return dict(users_if_triggered=sizes(*rates) / search.share, users_if_all=sizes(*overall))


def ex_m3_8():
    return dict(trigger_z=[-(stats.chisquare([8120, 7480]).statistic ** 0.5)])


def ex_m4_6(draft):
    share = (draft.prefer_a + draft.prefer_b) / draft.users
    rounded = with_rounded_z(levelm4.ex_m4_6(draft)["users_next"])
    return dict(
        preference_z=[corrected_mcnemar(draft.prefer_a, draft.prefer_b)[0]],
        users_next=[rounded, connor(draft.next_lead, share)],
    )


def ex_m4_7(past):
    def surprise(tau):
        return -stats.norm.logpdf(past["lift"], 0, np.hypot(tau, past["se"])).sum()

    return dict(prior_tau=[minimize_scalar(surprise, bounds=(0, 10)).x])
