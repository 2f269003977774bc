"""A staged rollout that is rolled back when the new model makes too many errors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import bdtrc

from abkit.simulate._inputs import Seed, affordable, counts, generator, within
from abkit.simulate.runs import first_true


@dataclass(frozen=True, eq=False)
class CanaryRuns:
    """What each check saw, or would have seen had the ramp gone on.

    `share`, `n_a` and `n_b` have an entry for each check: B's share of the traffic, and each
    model's requests since the check before. `errors_a`, `errors_b` (in those requests) and `pvalue`
    have a row for each run. `rolled_back_at` is each run's failed check (from 1), or 0 if B ships.
    """

    share: NDArray[np.float64]
    n_a: NDArray[np.int64]
    n_b: NDArray[np.int64]
    errors_a: NDArray[np.int64]
    errors_b: NDArray[np.int64]
    pvalue: NDArray[np.float64]
    rolled_back_at: NDArray[np.int64]

    @property
    def exposed(self) -> NDArray[np.int64]:
        """For each run, the requests that B served before its rollback or the end of the ramp."""
        last = np.where(self.rolled_back_at > 0, self.rolled_back_at, len(self.n_b))
        return self.n_b.cumsum()[last - 1]


def canary(
    p_a: float,
    p_b: float,
    *,
    stages: ArrayLike = (0.02, 0.10, 0.25, 0.50),
    checks: int = 6,
    requests: int = 10_000,
    alpha: float = 0.01,
    runs: int = 1_000,
    seed: Seed,
) -> CanaryRuns:
    """Ramp B, whose error rate is `p_b` against A's `p_a`, through `stages` of the traffic.

    A stage has `checks` checks, `requests` requests apart. A check asks whether B has had more than
    its share of the stage's errors so far, by a one-sided binomial test, and rolls back when
    p < `alpha`. It is a repeated test, so a healthy B is rolled back more often than `alpha`.

    >>> ramps = canary(0.002, 0.005, seed=1)
    >>> print(f"{(ramps.rolled_back_at > 0).mean():.0%} rolled back")
    100% rolled back
    """
    within(0, 1, p_a=p_a, p_b=p_b, alpha=alpha, stages=stages)
    counts(checks=checks, requests=requests, runs=runs)
    shares = np.ravel(stages)
    affordable(runs=runs, stages=len(shares), checks=checks)
    n_b = np.repeat(np.rint(shares * requests).astype(np.int64), checks)
    n_a = requests - n_b
    if not (len(shares) and n_a.all() and n_b.all()):
        raise ValueError(f"stages must each leave some requests to both models, not {stages!r}")

    rng = generator(seed)
    errors_a = rng.binomial(n_a[:, None], p_a, (len(n_a), runs)).T
    errors_b = rng.binomial(n_b[:, None], p_b, (len(n_b), runs)).T
    so_far = np.reshape([errors_a, errors_b], (2, runs, -1, checks)).cumsum(axis=-1)
    x_a, x_b = so_far.reshape(2, runs, -1)
    share = n_b / requests
    pvalue = bdtrc(x_b - 1, x_a + x_b, share)
    return CanaryRuns(share, n_a, n_b, errors_a, errors_b, pvalue, first_true(pvalue < alpha))
