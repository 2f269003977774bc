import numpy as np
from pytest import approx

from abkit import stats


def test_the_figures_of_the_course():
    assert stats.transactions_needed(1470, 1 / 2000) == 2_940_000
    plan = stats.duration(14_749, 50_000)
    assert (plan.transactions, round(plan.days, 2), plan.weeks) == (29_498, 0.59, 1)


def test_rounding_up_against_integer_arithmetic():
    cases, per_mille = np.arange(1, 300)[:, None], np.arange(1, 1001)
    assert (
        stats.transactions_needed(cases, per_mille / 1000) == -(-1000 * cases // per_mille)
    ).all()
    assert stats.transactions_needed(10**14, 0.5) == 2 * 10**14


def test_shadow_tests_uneven_splits_and_whole_weeks():
    assert stats.duration(469, 100_000, event_rate=0.0005, paired=True).days == approx(9.38)
    assert stats.duration(900, 1000, ratio=1 / 9, exposure=0.1).days == approx(10)
    assert stats.duration([3500, 3501], 1000).weeks.tolist() == [1, 2]
