import numpy as np
import pytest
from pytest import approx
from statsmodels.stats.multitest import multipletests

from abkit import stats

METHODS = {"holm": "holm", "bonferroni": "bonferroni", "benjamini-hochberg": "fdr_bh"}


@pytest.mark.parametrize("method", METHODS)
def test_against_statsmodels(method):
    p = (np.random.default_rng(19).random(30) ** 4).round(3)  # with ties and zeros
    assert stats.adjust_pvalues(p, method=method) == approx(
        multipletests(p, method=METHODS[method])[1]
    )
    assert stats.adjust_pvalues([0.03], method=method).tolist() == [0.03]
    assert stats.adjust_pvalues([], method=method).tolist() == []


@pytest.mark.parametrize("method", METHODS)
def test_twenty_null_metrics(method):
    p = np.random.default_rng(20).random((20_000, 20))
    assert (p < 0.05).any(axis=1).mean() == approx(stats.familywise_error(20), abs=0.01)
    alarms = (stats.adjust_pvalues(p, method=method) < 0.05).any(axis=1)
    assert alarms.mean() == approx(0.05, abs=0.005)


def test_five_independent_looks():
    assert stats.familywise_error(5) == approx(0.226, abs=5e-4)
