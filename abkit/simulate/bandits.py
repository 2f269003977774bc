"""Ways to share traffic among several arms while learning which is best."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from abkit.simulate._inputs import Seed, affordable, counts, generator, within
from abkit.stats import _checks as check

Policy = Literal["thompson", "even", "greedy"]


@dataclass(frozen=True, eq=False)
class BanditRuns:
    """The `arm` served and the `successes` won: a row for each run, a column for each round."""

    rates: NDArray[np.float64]
    batch: int
    arm: NDArray[np.int64]
    successes: NDArray[np.int64]

    @property
    def regret(self) -> NDArray[np.float64]:
        """Expected successes lost so far against serving the best arm, for each run and round."""
        return self.batch * (self.rates.max() - self.rates)[self.arm].cumsum(axis=1)

    @property
    def best_share(self) -> NDArray[np.float64]:
        """For each round, the share of runs that served a best arm."""
        return (self.rates == self.rates.max())[self.arm].mean(axis=0)


def bandit(
    rates: ArrayLike,
    *,
    policy: Policy = "thompson",
    rounds: int = 200,
    batch: int = 100,
    commit_after: int | None = None,
    runs: int = 200,
    seed: Seed,
) -> BanditRuns:
    """Serve arms with these true `rates`, one arm to each round's `batch` of users.

    "thompson" serves the arm that wins a draw from Beta posteriors with uniform priors. "even"
    takes the arms in turn, as a fixed split does. "greedy" tries each once and then follows the
    leader. After `commit_after` rounds, any policy ships the arm that looks best then; with "even",
    that is an A/B test followed by a launch.

    >>> split = bandit([0.04, 0.05], policy="even", seed=1)
    >>> print(f"{split.regret[:, -1].mean():.0f} conversions lost")
    100 conversions lost
    """
    within(0, 1, rates=rates)
    truth = np.array(rates, dtype=float)
    if truth.ndim != 1 or len(truth) < 2:
        raise ValueError(f"rates must list two arms or more, not {rates!r}")
    check.choice("policy", policy, get_args(Policy))
    commit_after = rounds if commit_after is None else commit_after
    counts(rounds=rounds, batch=batch, runs=runs, commit_after=commit_after)
    within(1, 100_000, rounds=rounds)
    arms = len(truth)
    affordable(runs=runs, rounds=rounds, arms=arms)

    rng = generator(seed)
    run = np.arange(runs)
    won, lost = np.ones((2, runs, arms))
    arm, successes = np.empty((2, rounds, runs), dtype=np.int64)

    def leader() -> NDArray[np.int64]:
        tried = won + lost > 2
        # The jitter breaks ties at random, so that an arm gains nothing from its place in the list.
        return (tried * won / (won + lost) + 1e-12 * rng.random(won.shape)).argmax(axis=1)

    for now in range(min(rounds, commit_after)):
        if policy == "thompson":
            arm[now] = rng.beta(won, lost).argmax(axis=1)
        else:
            arm[now] = now % arms if policy == "even" or now < arms else leader()
        successes[now] = rng.binomial(batch, truth[arm[now]])
        won[run, arm[now]] += successes[now]
        lost[run, arm[now]] += batch - successes[now]
    arm[commit_after:] = leader()
    successes[commit_after:] = rng.binomial(batch, truth[arm[commit_after:]])
    return BanditRuns(truth, batch, arm.T, successes.T)
