"""Seeds and argument checks for the simulations."""

import hashlib
import math

import numpy as np
from numpy.typing import ArrayLike

from abkit.stats import _checks as check

Seed = int | str | np.random.Generator

MOST_DRAWS = 20_000_000


def generator(seed: Seed) -> np.random.Generator:
    """The generator for a seed. Text is hashed, alike on every machine."""
    if isinstance(seed, str):
        seed = int.from_bytes(hashlib.sha256(seed.encode()).digest())
    return np.random.default_rng(seed)


def within(low: float, high: float = math.inf, /, **arguments: ArrayLike) -> None:
    """Refuse, by name, an argument that is not finite or lies outside [low, high]."""
    bounded = high < math.inf
    wanted = f"from {low:g} to {high:g}" if bounded else f"a finite number, {low:g} or more"
    for name, value in arguments.items():
        check.within(name, value, low, high, wanted, "[]" if bounded else "[)")


def counts(**arguments: int) -> None:
    """Refuse, by name, an argument that is not a positive integer."""
    for name, value in arguments.items():
        if not isinstance(value, int | np.integer) or value < 1:
            raise ValueError(f"{name} must be an integer, 1 or more, not {value!r}")


def affordable(**sizes: float) -> None:
    """Refuse sizes whose product would fill a laptop's memory."""
    if (draws := math.prod(map(float, sizes.values()))) > MOST_DRAWS:
        raise ValueError(f"{' × '.join(sizes)} is {draws:,.0f}; the limit is {MOST_DRAWS:,}")
