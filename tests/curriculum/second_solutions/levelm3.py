"""The functions of models 3, written another way than in the master."""

from statistics import fmean, variance

from scipy.stats import sem


def split_variance(a, b):
    a, b = a.tolist(), b.tolist()
    within = sum(map(variance, a + b)) / len(a)
    total = variance([fmean(y) - fmean(x) for x, y in zip(a, b, strict=True)])
    return [max(0, total - within / len(a[0])), within]


def win_rate(b_first, b_second):
    order = ["second", "tie", "first"].index
    scores = [0.5 + (order(x) - order(y)) / 4 for x, y in zip(b_first, b_second, strict=True)]
    return fmean(scores), sem(scores)
