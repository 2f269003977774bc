"""Splitting traffic, and checking that the split came out as planned."""

from collections.abc import Iterable
from hashlib import sha256
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from . import _checks as check
from ._checks import Numbers
from ._numeric import plain
from .results import Significance

Units: TypeAlias = str | int | np.integer | Iterable[str | int | np.integer]


def _position(unit: Any, salt: str) -> float:
    # 7 and 7.0 would hash differently, and a column of IDs turns to floats at its first gap.
    if isinstance(unit, bool) or not isinstance(unit, str | int | np.integer):
        raise TypeError(f"units must be strings or integers, not {unit!r:.60}")
    digest = sha256(f"{salt}:{unit}".encode()).digest()
    return (int.from_bytes(digest[:8], "big") >> 11) / 2**53


def bucket(units: Units, salt: str) -> Numbers:
    """Each unit's place in [0, 1) for the experiment named `salt`, the same on every machine.

    It is the first 53 bits of the SHA-256 of "salt:unit" in UTF-8, over 2⁵³. The ID 7 and the
    ID "7" are one unit. Another salt gives an independent place.

    >>> round(bucket("user-42", "ranker-v2"), 4)
    0.8784
    """
    if not isinstance(salt, str):
        raise TypeError(f"salt must be text, such as the experiment's name, not {salt!r:.60}")
    check.require(salt, "salt must not be empty: each experiment needs its own")
    if isinstance(units, str | bytes) or not np.iterable(units):
        return _position(units, salt)
    # A DataFrame would be read as its column names.
    check.require(getattr(units, "ndim", 1) == 1, "units must be one column of IDs, not a table")
    return np.fromiter((_position(unit, salt) for unit in units), float)


def assign(units: Units, salt: str, *, share: float = 0.5) -> Any:
    """Each unit's arm: "B" if its `bucket` is below `share`, and otherwise "A".

    Raising `share` through a ramp moves units from A to B, and none back.

    >>> assign(range(6), "ranker-v2").tolist()
    ['B', 'A', 'A', 'A', 'A', 'B']
    """
    place, cut = bucket(units, salt), check.rate("share", share)
    check.matching(units=place, share=cut)
    return plain(np.where(place < cut, "B", "A"))


def srm_test(counts: ArrayLike, *, shares: ArrayLike | None = None) -> Significance:
    """Test for a sample-ratio mismatch: χ² = Σ (observed − expected)² / expected.

    `counts` has the units in each arm, along its last axis. `shares` is the planned split, in
    any scale ([0.9, 0.1] or [9, 1]), and is even by default. The two must list the arms in the
    same order; note that pandas' `value_counts` puts the largest first. As this check runs on
    every experiment, the usual alarm is a p-value below 0.001.

    >>> result = srm_test([821_588, 815_482])
    >>> round(result.statistic, 3), f"{result.pvalue:.2e}"
    (22.774, '1.82e-06')
    """
    seen = np.atleast_1d(check.count("counts", counts))
    arms = seen.shape[-1]
    check.require(arms >= 2, "counts must list two or more arms")
    plan = np.ones(arms) if shares is None else np.atleast_1d(check.positive("shares", shares))
    check.require(plan.shape[-1] == arms, "shares must have one entry for each arm in counts")
    check.matching(counts=counts, shares=shares)
    total = seen.sum(axis=-1, keepdims=True)
    check.require(total > 0, "counts must not all be 0")
    expected = total * (plan / plan.sum(axis=-1, keepdims=True))
    statistic = ((seen - expected) ** 2 / expected).sum(axis=-1)
    return Significance(statistic, chdtrc(arms - 1, statistic))
