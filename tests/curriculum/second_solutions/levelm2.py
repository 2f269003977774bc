"""Models 2, answered from its prompts. Each function is written another way than the master's."""

import numpy as np
import statsmodels.api as sm
from pytest import approx
from scipy import stats
from scipy.stats import hmean, rankdata
from sklearn.metrics import ndcg_score, roc_auc_score


def placement_values(labels, scores):
    """An item's rank among all, less its rank in its own class, counts the others below it."""
    values = rankdata(scores)
    for label in 0, 1:
        own = labels == label
        below = (values[own] - rankdata(scores[own])) / (~own).sum()
        values[own] = below if label else 1 - below
    return list(values)


def f1_interval(labels, flags_a, flags_b, resamples):
    """F1 is the harmonic mean of precision and recall."""
    found = [(labels & flags)[resamples].sum(axis=1) for flags in (flags_a, flags_b)]
    flagged = [flags[resamples].sum(axis=1).clip(1) for flags in (flags_a, flags_b)]
    a, b = hmean([np.divide(found, flagged), found / labels[resamples].sum(axis=1)])
    return tuple(np.quantile(np.subtract(b, a), [0.025, 0.975]))


def query_ndcg(relevance, scores, k):
    return ndcg_score([relevance], [scores], k=k)


def clustered_se(differences, clusters):
    groups = np.unique(clusters, return_inverse=True)[1]
    model = sm.OLS(differences, np.ones(len(differences)))
    return model.fit(cov_type="cluster", cov_kwds={"groups": groups}).bse[0]


def ex_m2_1(report):
    def se(rho):
        contrast = np.array([-report.se_a, report.se_b])
        return (contrast @ [[1, rho], [rho, 1]] @ contrast) ** 0.5

    z = (report.auc_b - report.auc_a) / se(report.rho)
    reply = "d" if abs(z) > 1.96 else None
    return dict(separate_se=se(0), shared_se=se(report.rho), shared_z=z, overlap_reply=reply)


def ex_m2_3(left, scores_a, scores_b):
    """DeLong's variance, from the table of every leaver against every stayer."""
    a, b = (
        np.sign(np.subtract.outer(s[left == 1], s[left == 0])) / 2 for s in (scores_a, scores_b)
    )
    se = np.hypot(*(stats.sem((b - a).mean(axis=axis)) for axis in (0, 1)))
    lift = roc_auc_score(left, scores_b) - roc_auc_score(left, scores_a)
    return dict(
        auc_lift=lift, auc_se=se, auc_p=stats.chi2.sf((lift / se) ** 2, 1), delong_claim="a"
    )


def ex_m2_4(left, scores_a, scores_b):
    """A resample is a multinomial draw over the eight kinds of subscriber."""
    kinds, counts = np.unique([left, scores_a >= 0.3, scores_b >= 0.3], axis=1, return_counts=True)
    drawn = np.random.RandomState(0).multinomial(len(left), counts / len(left), 200_000)
    a, b = (2 * drawn @ (kinds[0] * flag) / (drawn @ (kinds[0] + flag)) for flag in kinds[1:])
    low, high = (approx(end, abs=0.0005) for end in np.quantile(b - a, [0.025, 0.975]))
    return dict(f1_low=low, f1_high=high, more_resamples="c")


def ex_m2_6(results):
    a, b = (
        np.array([query_ndcg(q["relevance"], q[scores], 5) for _, q in results.groupby("query")])
        for scores in ("score_a", "score_b")
    )
    fit = sm.OLS(b - a, np.ones(len(a))).fit()
    return dict(
        ndcg_lift=fit.params[0], ndcg_se=fit.bse[0], ndcg_p=fit.pvalues[0], resample_what="b"
    )


def ex_m2_8(questions):
    lifts = (questions["correct_cot"] - questions["correct_direct"]).to_numpy(float)
    model, tasks = sm.OLS(lifts, np.ones(len(lifts))), questions["task"].factorize()[0]
    clustered = model.fit(cov_type="cluster", cov_kwds={"groups": tasks}, use_t=True)
    return dict(
        eval_lift=clustered.params[0],
        eval_paired_se=model.fit().bse[0],
        eval_clustered_se=clustered.bse[0],
        eval_margin=np.ptp(clustered.conf_int()) / 2,
    )


def ex_m2_9():
    return dict(scans_method="e", forecasts_method="a", spam_method="d", chats_method="b")
