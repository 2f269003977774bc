"""An impossible or enormous world is refused by name."""

from functools import partial

import pytest

from abkit import simulate

AB = partial(simulate.ab_runs, p_a=0.1, p_b=0.1, n=100, seed=1)
BANDIT = partial(simulate.bandit, rates=[0.1, 0.2], seed=1)
CANARY = partial(simulate.canary, p_a=0.1, p_b=0.1, seed=1)


@pytest.mark.parametrize(
    ("make", "name", "value"),
    [
        (AB, "p_b", 5),
        (AB, "p_a", float("nan")),
        (AB, "n", 10.5),
        (AB, "looks", 101),
        (AB, "runs", 10**12),
        (BANDIT, "rates", [0.1]),
        (BANDIT, "policy", "ucb"),
        (BANDIT, "commit_after", 0),
        (CANARY, "stages", [0.02, 1]),
        (CANARY, "stages", []),
        (partial(simulate.shadow_log, 10, seed=1), "disagreement", 0.04),
        (partial(simulate.user_log, 10, seed=1), "sd", 0),
        (partial(simulate.drift_log, seed=1), "concept_shift", 2),
        (simulate.World, "lift", -0.5),
        (simulate.World, "users", 10**9),
        (simulate.World, "error_rate", 0.01),
    ],
)
def test_refused(make, name, value):
    with pytest.raises(ValueError, match=name):
        make(**{name: value})
