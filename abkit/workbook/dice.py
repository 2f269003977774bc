"""Random numbers that are the same on a student's laptop and on the grader."""

import hashlib
import random
from collections.abc import Sequence
from statistics import NormalDist
from typing import TypeVar

T = TypeVar("T")


class Dice:
    """Draws fixed by a text.

    All of them rest on `random.random`, the one stream that Python promises never to change.
    NumPy's `Generator` makes no such promise.
    """

    def __init__(self, text: str) -> None:
        digest = hashlib.sha256(text.encode("utf-8", "replace")).digest()
        self._random = random.Random(int.from_bytes(digest)).random

    def pick(self, options: Sequence[T]) -> T:
        """One of the options."""
        return options[int(self._random() * len(options))]

    def integer(self, low: int, high: int, step: int = 1) -> int:
        """A whole number from `low` to `high`, both included."""
        return self.pick(range(low, high + 1, step))

    def uniform(self, low: float, high: float, decimals: int) -> float:
        """A number from `low` to `high`, rounded as a prompt would state it."""
        return round(low + (high - low) * self._random(), decimals)

    def normal(self, mean: float, sd: float, decimals: int) -> float:
        """A rounded draw from a normal distribution."""
        return round(NormalDist(mean, sd).inv_cdf(max(self._random(), 1e-12)), decimals)
