"""Models 4, answered from its prompts. Each function is written another way than the master's."""

import math

import numpy as np
from scipy import stats
from scipy.optimize import brentq
from sklearn.metrics import recall_score
from statsmodels.stats.proportion import proportions_ztest

from tests.curriculum.second_solutions.planning import mean_power, reaching


def off_policy(rewards, old, new):
    w = new / old
    return np.array(
        [w @ rewards / w.size, np.average(rewards, weights=w), 1 / np.sum((w / w.sum()) ** 2)]
    )


def interleave(ranking_a, ranking_b, a_first):
    left, picks = [list(ranking_a), list(ranking_b)], []
    for turn in range(2 * len(a_first)):
        side = (turn + (not a_first[turn // 2])) % 2
        picks.append((left[side][0], "AB"[side]))
        left = [[item for item in ranking if item != picks[-1][0]] for ranking in left]
    return tuple(zip(*picks, strict=True))


def ex_m4_1(loans):
    sampled = np.array([loans.sampled_b, loans.sampled - loans.sampled_b]) / loans.let_through
    defaults = [loans.unflagged_b, loans.unflagged - loans.unflagged_b, *sampled]
    a, b = (
        recall_score([1] * 4, flags, sample_weight=defaults)
        for flags in ([0, 0, 1, 1], [1, 0, 1, 0])
    )
    return dict(all_defaults=sum(defaults), recall_a=a, recall_b=b, other_labels="a")


def ex_m4_3(random_log):
    weighted = random_log.eval("click * thompson / propensity_score")
    z = stats.ttest_rel(weighted, random_log["click"]).statistic
    return dict(
        thompson_rate=weighted.mean(), thompson_se=stats.sem(weighted), gain_z=z, log_shows="d"
    )


def ex_m4_4(women_log):
    w = 1 / 46 / women_log["propensity_score"].to_numpy(float)
    rows = len(w) / (1 + stats.variation(w) ** 2)
    return dict(mean_weight=w.mean(), effective_rows=rows, heaviest_share=max(w / w.sum()))


def ex_m4_6(draft):
    decided = draft.prefer_a + draft.prefer_b
    z, _ = proportions_ztest(draft.prefer_b, decided, 0.5, prop_var=0.5)
    share, lead = decided / draft.users, draft.next_lead
    vote = stats.rv_discrete(
        values=((-1, 0, 1), ((share - lead) / 2, 1 - share, (share + lead) / 2))
    )
    sd = vote.std()
    users = reaching(lambda n: mean_power(lead, sd, n))
    return dict(preference_z=z, users_next=math.ceil(users), what_follows="b")


def ex_m4_7(past):
    def measured(tau):
        return stats.norm(scale=np.hypot(tau, past["se"]))

    tau = brentq(lambda t: np.mean(measured(t).moment(2) - past["lift"] ** 2), 0, 10)
    return dict(
        prior_tau=tau,
        small_predicted=np.mean(measured(tau).cdf(0.2) - measured(tau).cdf(-0.2)),
        small_seen=past["lift"].between(-0.2, 0.2).mean(),
        prior_fault="c",
    )


def ex_m4_8(result):
    """Bayes's rule on a grid, with half its points on each side of the worthwhile lift."""
    truths = result.worthwhile + np.linspace(-12, 12, 20_000) * result.tau
    weights = stats.norm.pdf(truths, 0, result.tau) * stats.norm.pdf(result.lift, truths, result.se)
    mean = np.average(truths, weights=weights)
    return dict(
        expected_lift=mean,
        posterior_sd=np.average((truths - mean) ** 2, weights=weights) ** 0.5,
        chance_worthwhile=np.average(truths > result.worthwhile, weights=weights),
        daily_rule="b",
    )
