from dataclasses import FrozenInstanceError

import numpy as np
import pytest

from abkit import stats


def test_results_are_frozen_with_their_arrays():
    result = stats.z_test([1, 2], 10, 3, 10)
    with pytest.raises(FrozenInstanceError):
        result.pvalue = 0
    with pytest.raises(ValueError, match="read-only"):
        result.pvalue[0] = 0


def test_the_callers_array_stays_writeable():
    mine = np.zeros(2)
    stats.Interval(mine, mine, mine)
    assert mine.flags.writeable


def test_tables():
    assert ">0.0903<" in stats.z_test(400, 8000, 448, 8000)._repr_html_()
    assert ">29,498<" in stats.duration(14_749, 50_000)._repr_html_()
    assert len(stats.lift_interval(np.arange(5000), 5000, 9, 5000)._repr_html_()) < 700


def test_a_metrics_name_stays_text():
    rails = {"<b>errors": stats.rate_guardrail(5, 1000, 90, 1000)}
    page = stats.verdict(stats.Interval(0, -1, 1), rails)._repr_html_()
    assert "&lt;b&gt;errors" in page
