"""Level 2, answered from its prompts. Each function is written another way than the master's."""

import hashlib
import math
from fractions import Fraction

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import proportions_ztest
from statsmodels.stats.weightstats import CompareMeans


def two_proportion_z(x_a, n_a, x_b, n_b):
    """By way of Pearson's chi-squared test on the two-by-two table."""
    if x_a + x_b in (0, n_a + n_b):
        return 0, 1
    test = stats.chi2_contingency([[x_a, n_a - x_a], [x_b, n_b - x_b]], correction=False)
    return math.copysign(test.statistic**0.5, x_b * n_a - x_a * n_b), test.pvalue


def assign_arms(user_ids, salt, share):
    texts = [bytes(salt + ":" + str(user), "utf-8") for user in user_ids]
    places = [Fraction(int(hashlib.sha256(text).hexdigest()[:16], 16), 16**16) for text in texts]
    return ["AB"[place < share] for place in places]


def exact_mcnemar(wins_a, wins_b):
    """Count the ways to toss a split at least as lopsided."""
    n = wins_a + wins_b
    lopsided = (k for k in range(n + 1) if abs(2 * k - n) >= abs(wins_a - wins_b))
    return sum(math.comb(n, k) for k in lopsided) / 2**n


def aa_alarm_rate(rate, n, copies, runs, seed):
    """Draw each user, and scale the healthy pipeline's z."""
    a, b = (np.random.RandomState(seed).rand(2, runs, n) < rate).mean(axis=2)
    pooled = (a + b) / 2
    with np.errstate(invalid="ignore"):
        z = (b - a) / np.sqrt(2 * pooled * (1 - pooled) / n) * math.sqrt(copies)
    return np.count_nonzero(2 * stats.norm.cdf(-abs(z)) < 0.05) / runs


def pooled_test(x_a, n_a, x_b, n_b):
    """The pooled rate, the standard error, z and the p-value."""
    rate = np.repeat([1, 0], [x_a + x_b, n_a + n_b - x_a - x_b]).mean()
    # The statistic falls by 1 / SE for each unit that the hypothesised lift rises.
    (z, p), (shifted, _) = (proportions_ztest([x_b, x_a], [n_b, n_a], lift) for lift in (0, 1))
    return rate, 1 / (z - shifted), z, p


def ex_2_1():
    rate, se, _, _ = pooled_test(400, 8000, 448, 8000)
    return dict(rate_a=0.05, rate_b=0.056, pooled_rate=rate, pooled_se=se)


def ex_2_2():
    _, _, z, p = pooled_test(400, 8000, 448, 8000)
    return dict(z=z, p_value=p, reject=p < 0.05)


def ex_2_4(ramp):
    rate, se, z, p = pooled_test(ramp.x_a, ramp.n_a, ramp.x_b, ramp.n_b)
    call = "unclear" if p >= 0.05 else "better" if z > 0 else "worse"
    return dict(ramp_pooled=rate, ramp_se=se, ramp_z=z, ramp_p=p, ramp_call=call)


def ex_2_6(site):
    """Count on a grid of positions: `own` has one salt, and `other` another."""
    own, other = np.meshgrid(*[(np.arange(200) + 0.5) / 200] * 2)
    in_b = own < site.ranker_share
    return dict(
        both_own_salts=site.users * np.mean(in_b & (other < site.search_share)),
        both_one_salt=site.users * np.mean(in_b & (own < site.search_share)),
        moved_to_b=site.users * np.mean(~in_b & (own < site.later_share)),
        moved_back=site.users * np.mean(in_b & (other >= site.later_share)),
        builtin_hash="b",
    )


def ex_2_7(split):
    share = split.planned_share
    expected = (split.n_a + split.n_b) * np.array([1 - share, share])
    chi2, p = stats.chisquare([split.n_a, split.n_b], expected)
    return dict(expected_b=expected[1], split_chi2=chi2, split_p=p, split_alarm=p < 0.001)


def ex_2_8(headlines):
    chi2, p = stats.chisquare(headlines["impressions"])
    best = headlines.eval("clicks / impressions").max()
    return dict(best_click_rate=best, headline_chi2=chi2, headline_p=p, headline_report="d")


def ex_2_9(servers_a, servers_b):
    arms = CompareMeans.from_data(servers_b, servers_a)
    t, p, df = arms.ttest_ind(usevar="unequal")
    return dict(
        latency_sd_a=stats.tstd(servers_a),
        latency_sd_b=stats.tstd(servers_b),
        latency_se=arms.std_meandiff_separatevar,
        latency_t=t,
        latency_df=df,
        latency_p=p,
    )


def ex_2_10(tickets):
    a, b = (tickets[column] == tickets["truth"] for column in ("pred_a", "pred_b"))
    table = pd.crosstab(a, b).to_numpy()
    test = mcnemar(table, exact=False, correction=False)
    return dict(
        only_a=table[1, 0],
        only_b=table[0, 1],
        paired_z=math.copysign(test.statistic**0.5, b.sum() - a.sum()),
        paired_p=test.pvalue,
        unpaired_p=pooled_test(a.sum(), len(a), b.sum(), len(b))[-1],
        shadow_test="a",
    )


def ex_2_12():
    return dict(quiet_pipeline="c")


def ex_2_13(zozo):
    clicks = zozo.pivot_table("click", "campaign", "policy", "sum")
    pvalues = {f"p_{name}": proportions_ztest(x, [10_000] * 2)[1] for name, x in clicks.iterrows()}
    lift = 100 * clicks.at["men", "bts"] / clicks.at["men", "random"] - 100
    return dict(pvalues, men_lift=lift, quiet_campaign="b")
