"""The functions of Models 2, written another way than in the master."""

import numpy as np
import statsmodels.api as sm
from scipy.stats import hmean, rankdata
from sklearn.metrics import ndcg_score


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
