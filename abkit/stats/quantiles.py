"""An interval for the change in a quantile, such as p99 latency."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks as check
from ._numeric import critical_z
from .results import Interval


def _bracket(values: NDArray[np.float64], q: float, z: float) -> NDArray[np.float64]:
    """A sample's quantile, between the order statistics that bound it with confidence z."""
    n = len(values)
    reach = z * (n * q * (1 - q)) ** 0.5
    skew = (1 - 2 * q) * (z * z - 1) / 6
    ranks = np.array([n * q - reach + skew - 0.5, (n - 1) * q, n * q + reach + skew - 0.5])
    return np.interp(ranks, np.arange(n), np.sort(values), left=-np.inf, right=np.inf)


def quantile_interval(
    a: ArrayLike, b: ArrayLike, *, q: float = 0.99, alpha: float = 0.05, relative: bool = False
) -> Interval:
    """A 1 − α interval for B's `q` quantile minus A's, or with `relative` for B's over A's, less 1.

    Each arm's quantile is bounded by its order statistics, at ranks near n q ± z √[n q (1 − q)].
    The arms' reaches are then added in quadrature, on the log scale if `relative`. Nothing is
    resampled, so there is no seed. Observations must be independent. With only a handful beyond the
    quantile the interval is wider than it need be, and with too few (under about 400 in all for
    p99) an end has no bound.

    >>> before = np.arange(1.0, 10_001.0)
    >>> change = quantile_interval(before, before + 100)
    >>> round(change.estimate), round(change.low), round(change.high)
    (100, 72, 128)
    """
    check.single(q=q, alpha=alpha)
    q, z = check.probability("q", q), critical_z(alpha)
    ends = np.array([_bracket(check.sample("a", a), q, z), _bracket(check.sample("b", b), q, z)])
    if check.flag("relative", relative):
        check.require(ends[:, 1] > 0, "a and b must have quantiles above 0 for a relative change")
        with np.errstate(divide="ignore"):
            ends = np.log(np.maximum(ends, 0))
    (down_a, up_a), (down_b, up_b) = np.diff(ends)
    change = (
        ends[1, 1] - ends[0, 1] + np.array([0, -np.hypot(up_a, down_b), np.hypot(down_a, up_b)])
    )
    return Interval(*(np.expm1(change) if relative else change))
