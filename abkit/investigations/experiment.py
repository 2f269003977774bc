"""One made-up experiment, as arrays that faults can change, and the logs that it leaves."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray

from abkit.investigations.settings import Setting

# pandas and SciPy load on first use, as every command reads an exam's keys.
if TYPE_CHECKING:
    import pandas as pd

Array = NDArray[Any]
DAYS, USERS = 14, 3000
PLATFORMS = ("android", "iphone", "tablet", "web")
GUARDRAILS = ("latency", "errors")
# The share of a request's latent variance that belongs to its user.
_USER_SHARE = 0.3


class Experiment:
    """Its users and requests. `run` adds what happened to each request.

    `chance` is each request's probability of a label under A, and `lift` is what B adds to it.
    `copies` says how many times a request's label is in the log.
    """

    def __init__(self, rng: RandomState, setting: Setting, lift: float) -> None:
        self.rng, self.setting = rng, setting
        self.label_days = int(rng.randint(4, 6))
        self.slow_ms = 2 * setting.typical_latency_ms
        self.margins = {"latency": int(rng.randint(3, 5)), "errors": int(rng.randint(2, 4))}

        user = np.arange(USERS).repeat(np.minimum(1 + rng.negative_binomial(3, 0.5, USERS), 15))
        day = rng.randint(1, DAYS + 1, len(user))
        self.user, self.day = user, day
        self.entry = np.minimum.reduceat(day, np.searchsorted(user, np.arange(USERS)))
        self.platform = rng.randint(len(PLATFORMS), size=USERS)
        self.share_b = np.full(USERS, 0.5)
        self.in_b = rng.random_sample(USERS) < 0.5
        self.in_both = np.zeros(USERS, bool)
        self.logged = np.ones(USERS, bool)

        by_platform = rng.uniform(-0.03, 0.03, len(PLATFORMS))[self.platform[user]]
        self.chance = rng.uniform(0.33, 0.42) + by_platform + 0.03 * np.isin(day % 7, (6, 0))
        self.lift = np.full(len(user), lift)
        self.differ = np.ones(len(user), bool)
        self.b_is_slower = bool(rng.randint(2))

    @property
    def age(self) -> Array:
        """For each request, the days since its user was assigned."""
        return self.day - self.entry[self.user]

    def run(self, broken_guardrail: str | None) -> None:
        """Serve the requests."""
        from scipy.special import ndtri

        rng, size = self.rng, len(self.user)
        coin = rng.random_sample(size) < 0.5
        by_b = np.where(self.in_both[self.user], coin, self.in_b[self.user])
        latent = _USER_SHARE**0.5 * rng.standard_normal(USERS)[self.user]
        latent += (1 - _USER_SHARE) ** 0.5 * rng.standard_normal(size)
        self.copies = (latent < ndtri(np.clip(self.chance + by_b * self.lift, 0, 1))).astype(int)
        self.delay = rng.binomial(self.label_days, np.where(by_b == self.b_is_slower, 0.8, 0.2))
        self.value = np.ones(size, int)
        if self.setting.typical_value:
            spread = np.exp(0.4 * rng.standard_normal(size).clip(-3, 3))
            self.value = np.rint(rng.uniform(*self.setting.typical_value) * spread).astype(int)
        self.mean_value = float(self.value.mean())

        self.rises = {
            name: margin + rng.uniform(3.5, 5) if name == broken_guardrail else rng.uniform(-1, 0.3)
            for name, margin in self.margins.items()
        }
        # B's median is a little lower, so only the tail shows a broken guardrail.
        medians = self.setting.typical_latency_ms * np.array([1, 0.9])
        slow = 0.05 + np.array([0, self.rises["latency"] / 100])
        sigmas = np.log((self.slow_ms + 10) / medians) / ndtri(1 - slow)
        arm = by_b.astype(int)
        latency = medians[arm] * np.exp(sigmas[arm] * rng.standard_normal(size))
        self.latency_ms = 20 * np.rint(latency / 20).clip(1).astype(int)
        self.error = rng.random_sample(size) < 0.02 + by_b * self.rises["errors"] / 100

    def logs(self) -> dict[str, "pd.DataFrame"]:
        """The three tables, each in the order of time. IDs leave no gap where rows are missing."""
        import pandas as pd

        users = np.flatnonzero(self.logged)
        users = users[np.argsort(self.entry[users], kind="stable")]
        user_id = np.zeros(USERS, int)
        user_id[users] = 10_001 + np.arange(len(users))
        twice = users[self.in_both[users]]
        rows, again = np.r_[users, twice], np.arange(len(users) + len(twice)) >= len(users)
        assignments = {
            "user_id": user_id[rows],
            "day": self.entry[rows],
            "arm": pd.Index(["A", "B"]).take((self.in_b[rows] != again).astype(int)),
            "share_b": self.share_b[rows],
            "platform": pd.Index(PLATFORMS).take(self.platform[rows]),
        }
        kept = np.flatnonzero(self.logged[self.user])
        kept = kept[np.lexsort((user_id[self.user[kept]], self.day[kept]))]
        request_id = 500_001 + np.arange(len(kept))
        requests = {
            "request_id": request_id,
            "user_id": user_id[self.user[kept]],
            "day": self.day[kept],
            "models_differ": self.differ[kept],
            "latency_ms": self.latency_ms[kept],
            "error": self.error[kept],
        }
        labelled = kept.repeat(self.copies[kept])
        labels = {
            "request_id": request_id.repeat(self.copies[kept]),
            "arrival_day": (self.day + self.delay)[labelled],
            "value": self.value[labelled],
        }
        return {
            "assignments": pd.DataFrame(_sorted(assignments, "user_id"), copy=False),
            "requests": pd.DataFrame(_sorted(requests, "request_id"), copy=False),
            "labels": pd.DataFrame(_sorted(labels, "arrival_day"), copy=False),
        }


def _sorted(columns: dict[str, Any], by: str) -> dict[str, Any]:
    order = np.argsort(columns[by], kind="stable")
    return {name: column[order] for name, column in columns.items()}
