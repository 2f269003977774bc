"""The request log of a live test, with the things that go wrong in one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtri

from abkit.simulate._inputs import Seed, affordable, counts, generator, within

MEDIAN_MS = 40.0


@dataclass(frozen=True, kw_only=True)
class World:
    """The truth behind a live test of two models. `log` draws what the team would see.

    Day 1 is a Monday. A pair holds A's value, then B's. Rates are per request and lifts absolute.

    users, days
        The size of the test. Each user is in one arm throughout, B with chance `share_b`.
    rate, lift
        A's conversion rate on a weekday, and what B adds to it for good.
    novelty, half_life
        What B adds on top on day 1, and the days it takes for that to halve.
    weekend_traffic, weekend_rate, weekend_lift
        A weekend day's traffic and A's rate on it, as multiples of a weekday's; and what B adds
        on top at weekends.
    requests_per_user, correlation
        The mean number of requests (at least one each, and a few users make dozens), and the
        correlation between the outcomes of one user's requests.
    p99_ms, error_rate
        The guardrails. Latency is log-normal, with a median of 40 ms in both arms.
    label_delay
        The mean number of days until a request's outcome is known.
    lost_b
        A broken split: the chance that a user of B who never converts is missing from the log.

    >>> log = World(lift=0.02).log(seed="ada")
    >>> list(log)
    ['user', 'arm', 'day', 'converted', 'latency_ms', 'error', 'label_day']
    """

    users: int = 20_000
    days: int = 14
    share_b: float = 0.5
    rate: float = 0.10
    lift: float = 0.0
    novelty: float = 0.0
    half_life: float = 1.5
    weekend_traffic: float = 1.3
    weekend_rate: float = 1.2
    weekend_lift: float = 0.0
    requests_per_user: float = 3.0
    correlation: float = 0.1
    p99_ms: tuple[float, float] = (80.0, 80.0)
    error_rate: tuple[float, float] = (0.01, 0.01)
    label_delay: tuple[float, float] = (0.0, 0.0)
    lost_b: float = 0.0

    def __post_init__(self) -> None:
        counts(users=self.users, days=self.days)
        within(1, 3650, days=self.days)
        within(0, 1, share_b=self.share_b, rate=self.rate, correlation=self.correlation)
        within(0, 1, error_rate=self.error_rate, lost_b=self.lost_b)
        within(-1, 1, lift=self.lift, novelty=self.novelty, weekend_lift=self.weekend_lift)
        within(0, weekend_traffic=self.weekend_traffic, weekend_rate=self.weekend_rate)
        within(0, label_delay=self.label_delay)
        within(0.01, half_life=self.half_life)
        within(1, requests_per_user=self.requests_per_user)
        within(MEDIAN_MS, p99_ms=self.p99_ms)
        affordable(users=self.users, requests_per_user=self.requests_per_user)
        for name in ("p99_ms", "error_rate", "label_delay"):
            if np.shape(getattr(self, name)) != (2,):
                raise ValueError(f"{name} must be a pair, A's then B's, not {getattr(self, name)}")
        if not np.all((self.daily_rates >= 0) & (self.daily_rates <= 1)):
            raise ValueError(
                "rate, weekend_rate, lift, weekend_lift and novelty give a rate outside 0 to 1"
            )

    @property
    def _weekend(self) -> NDArray[np.bool_]:
        return np.arange(self.days) % 7 >= 5

    @property
    def daily_traffic(self) -> NDArray[np.float64]:
        """The expected share of all requests that falls on each day."""
        weights = np.where(self._weekend, self.weekend_traffic, 1.0)
        return weights / weights.sum()

    @property
    def daily_rates(self) -> NDArray[np.float64]:
        """The true conversion rates: a row for A and one for B, a column for each day."""
        a = self.rate * np.where(self._weekend, self.weekend_rate, 1.0)
        novelty = self.novelty * 0.5 ** (np.arange(self.days) / self.half_life)
        return np.array([a, a + self.lift + self.weekend_lift * self._weekend + novelty])

    @property
    def true_lift(self) -> float:
        """The lift per request over the whole test, novelty included and no user lost."""
        a, b = self.daily_rates
        return float(self.daily_traffic @ (b - a))

    def log(self, *, seed: Seed | np.random.RandomState) -> pd.DataFrame:
        """One row for each request, in order of day.

        Columns: `user`, `arm` ("A" or "B"), `day` (from 1), `converted` (0 or 1), `latency_ms`,
        `error` (0 or 1) and `label_day`. `converted` is the final outcome, and becomes known on
        `label_day`, which can be after the test has ended. A `RandomState` as the seed gives
        the same log on every version of NumPy.
        """
        rng = seed if isinstance(seed, np.random.RandomState) else generator(seed)
        appetite = rng.gamma(0.5, 2 * (self.requests_per_user - 1), self.users)
        user = rng.permutation(np.repeat(np.arange(self.users), 1 + rng.poisson(appetite)))
        size = len(user)
        arm = (rng.random(self.users) < self.share_b).astype(np.intp)[user]
        day = np.repeat(np.arange(self.days), rng.multinomial(size, self.daily_traffic))

        # A request reuses its user's own uniform draw with chance √ρ. Every draw stays uniform, so
        # the rates are exact, and two requests share theirs with chance ρ.
        habitual = rng.random(size) < np.sqrt(self.correlation)
        draw = np.where(habitual, rng.random(self.users)[user], rng.random(size))
        converted = draw < self.daily_rates[arm, day]

        sigma = np.log(np.divide(self.p99_ms, MEDIAN_MS)) / ndtri(0.99)
        latency = MEDIAN_MS * np.exp(sigma[arm] * rng.standard_normal(size))
        error = rng.random(size) < np.take(self.error_rate, arm)
        delay = rng.geometric(1 / (1 + np.take(self.label_delay, arm))) - 1
        log = pd.DataFrame(
            {
                "user": user,
                "arm": pd.Index(["A", "B"]).take(arm),
                "day": day + 1,
                "converted": converted.astype(np.int64),
                "latency_ms": latency.round(1),
                "error": error.astype(np.int64),
                "label_day": day + 1 + delay,
            },
            copy=False,
        )
        if not self.lost_b:
            return log
        lost = (np.bincount(user, converted) == 0) & (rng.random(self.users) < self.lost_b)
        return log[~(lost[user] & (arm == 1))].reset_index(drop=True)


SCENARIOS = {
    "clean win": World(lift=0.025),
    "no effect": World(),
    "broken split": World(lost_b=0.25),
    "fading novelty": World(novelty=0.10),
    "breached guardrail": World(lift=0.025, p99_ms=(80.0, 120.0)),
    "too little data": World(lift=0.015, users=400),
}
"""Six tests that call for six different readouts, for a team that cares about 1.5 points of lift.

A log is an honest draw: one "no effect" log in twenty is significant at 5%.
"""
