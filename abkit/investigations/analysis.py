"""One way to analyse an experiment: which requests count, and how the arms are compared."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple, Self

import numpy as np

from abkit.investigations.experiment import USERS, Array, Experiment

Weights = Literal["requests", "users", "precision", "equal"]


class Estimate(NamedTuple):
    """B minus A, for every 100 requests, and its standard error."""

    lift: float
    se: float

    @property
    def z(self) -> float:
        """The lift, in standard errors."""
        return self.lift / self.se

    def minus(self, other: "Estimate") -> "Estimate":
        """The difference from an independent estimate."""
        return Estimate(self.lift - other.lift, float(np.hypot(self.se, other.se)))


@dataclass(frozen=True)
class Analysis:
    """`kept` and `value` have an entry for each request; `stage` and `user_weight`, for each user.

    `weights` says how the stages' lifts are combined.
    """

    experiment: Experiment
    kept: Array
    value: Array
    stage: Array
    weights: Weights = "requests"
    user_weight: Array | float = 1.0

    @classmethod
    def raw(cls, test: Experiment) -> Self:
        """Everything in the logs, as it stands."""
        return cls(test, test.logged[test.user], test.value * test.copies, np.zeros(USERS, int))

    def only(self, requests: Array) -> Self:
        """The same analysis of fewer requests."""
        return replace(self, kept=self.kept & requests)

    def only_users(self, users: Array) -> Self:
        """The same analysis of fewer users."""
        return self.only(users[self.experiment.user])

    def of(self, value: Array) -> Self:
        """The same analysis of other values."""
        return replace(self, value=value)

    def by_user(self) -> tuple[Array, Array]:
        """Each user's total value, and number of requests."""
        user = self.experiment.user
        return np.bincount(user, self.value * self.kept, USERS), np.bincount(user, self.kept, USERS)

    def arms(self) -> tuple[Array, Array]:
        """Which users a join with the assignments puts in A, and which in B."""
        test = self.experiment
        return ~test.in_b | test.in_both, test.in_b | test.in_both

    def estimate(self) -> Estimate:
        """The weighted mean of each stage's lift, with the delta method's standard error."""
        totals, counts = (own * self.user_weight for own in self.by_user())
        in_stage = self.stage == np.arange(self.stage.max() + 1)[:, None]
        products = np.array([counts, totals, counts**2, counts * totals, totals**2])
        # Each is a sum over users, with a row for each arm and a column for each stage.
        n, t, nn, nt, tt = np.stack([products @ (in_stage & arm).T for arm in self.arms()], axis=1)
        with np.errstate(invalid="ignore", divide="ignore"):
            means = t / n
            lifts = means[1] - means[0]
            squared_residuals = (tt - 2 * means * nt + means**2 * nn).clip(0)
            variances = (squared_residuals / n**2).sum(axis=0)
            weights = {
                "requests": in_stage @ counts,
                "users": (in_stage & (counts > 0)).sum(axis=1),
                "precision": 1 / variances,
                "equal": np.ones(len(lifts)),
            }[self.weights]
        seen = np.isfinite(lifts)
        shares = weights[seen] / weights[seen].sum()
        se = np.sqrt(shares**2 @ variances[seen])
        return Estimate(100 * float(shares @ lifts[seen]), 100 * float(se))

    def mean_of_users(self) -> float:
        """The lift if every user counts equally, however many requests they made."""
        totals, counts = self.by_user()
        a, b = (
            np.mean(totals[arm & (counts > 0)] / counts[arm & (counts > 0)]) for arm in self.arms()
        )
        return 100 * float(b - a)

    def by_arm(self) -> list[Array]:
        """The values of A's requests, and of B's."""
        return [self.value[self.kept & arm[self.experiment.user]] for arm in self.arms()]

    def unclustered_se(self) -> float:
        """The standard error if requests were independent."""
        return 100 * float(np.sqrt(sum(arm.var() / len(arm) for arm in self.by_arm())))

    @cached_property
    def guardrails(self) -> dict[str, Estimate]:
        """Each guardrail's rise, in percentage points."""
        test = self.experiment
        values = {"latency": test.latency_ms > test.slow_ms, "errors": test.error}
        return {name: self.of(value).estimate() for name, value in values.items()}
