"""What the tests of means share: each metric comes down to two estimates and their variances."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr, stdtrit

from . import _checks as check
from ._checks import Numbers
from ._numeric import divide, larger
from .results import Comparison

_ROUNDING = 1e-14  # the means of three 0.1s and of seven differ by about this share, or less


def difference(a: Numbers, b: Numbers) -> Numbers:
    """b − a, or 0 where they differ by rounding error alone."""
    return (b - a) * (abs(b - a) > _ROUNDING * abs(a)) + 0.0  # adding 0 turns -0.0 into 0.0


class TwoMeans(NamedTuple):
    """Each arm's estimate, its variance and its units.

    `shared` is the variance of any further error that both estimates have in common. It cancels
    in their difference, but not in their ratio.
    """

    a: Numbers
    var_a: Numbers
    n_a: Numbers
    b: Numbers
    var_b: Numbers
    n_b: Numbers
    shared: float = 0.0

    def compare(self, alpha: ArrayLike, relative: bool) -> Comparison:
        """Welch's test, with his interval for the lift or Fieller's for the relative lift."""
        a, var_a, n_a, b, var_b, n_b, shared = self
        part_a = divide(var_a, var_a + var_b)
        df = 1 / (part_a**2 / (n_a - 1) + (1 - part_a) ** 2 / (n_b - 1))
        lift, se = difference(a, b), (var_a + var_b) ** 0.5
        t = divide(lift, se)
        pvalue = 2 * stdtr(df, -abs(t))
        critical = -stdtrit(df, check.probability("alpha", alpha) / 2)
        if not check.flag("relative", relative):
            return Comparison(lift, lift - critical * se, lift + critical * se, se, t, pvalue)
        check.require(a >= check.LEAST, "mean_a must be above 0 for a relative lift")
        ratio, var_a, var_b, shared = 1 + lift / a, var_a / a**2, var_b / a**2, shared / a**2
        variance = var_b + ratio**2 * var_a + (ratio - 1) ** 2 * shared
        square = critical**2
        leading = larger(1 - square * (var_a + shared), 0.0)
        curvature = square * (var_a * var_b + shared * (var_a + var_b))
        centre, reach = ratio - square * shared, critical * larger(variance - curvature, 0.0) ** 0.5
        low = np.where(leading > 0, divide(centre - reach, leading) - 1, -np.inf)
        high = np.where(leading > 0, divide(centre + reach, leading) - 1, np.inf)
        return Comparison(ratio - 1, low, high, variance**0.5, t, pvalue)


def _variance_of_mean(residuals: NDArray[np.float64]) -> float:
    # Not `@`, which would wake BLAS's threads for a sum that one core does as fast.
    return float(np.einsum("i,i", residuals, residuals)) / (len(residuals) - 1) / len(residuals)


def _linearised(arm: str, numerator: ArrayLike, denominator: ArrayLike) -> tuple[float, float, int]:
    """An arm's ratio, its variance by the delta method, and its units."""
    y, x = check.columns(**{f"numerator_{arm}": numerator, f"denominator_{arm}": denominator})
    total = x.sum()
    check.require(x.min() >= 0, f"denominator_{arm} must not be negative")
    check.require(total >= check.LEAST, f"denominator_{arm} must have a sum above 0")
    ratio = y.sum() / total
    residuals = -ratio * x
    residuals += y
    return ratio, _variance_of_mean(residuals) / (total / len(x)) ** 2, len(x)


def ratio_means(y_a: ArrayLike, x_a: ArrayLike, y_b: ArrayLike, x_b: ArrayLike) -> TwoMeans:
    """Each arm's Σ y / Σ x."""
    return TwoMeans(*_linearised("a", y_a, x_a), *_linearised("b", y_b, x_b))


def _covariates(pre_a: NDArray[np.float64], pre_b: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rows for the covariate and, if some lack it, for being new. Each has a mean of 0."""
    pre = np.concatenate([pre_a, pre_b])
    new = np.isnan(pre)
    if not new.any():
        pre -= pre.mean()
        return pre[None]
    known = pre[~new]
    centre = known[0] + (known - known[0]).mean() if len(known) else 0.0  # exact, if all are equal
    return np.array([np.where(new, 0.0, pre - centre), new - new.mean()])


def adjusted_means(
    y_a: ArrayLike, pre_a: ArrayLike, y_b: ArrayLike, pre_b: ArrayLike
) -> tuple[TwoMeans, float, float]:
    """Each arm's mean after CUPED, the slope θ, and the share of the variance that was removed."""
    outcomes = check.sample("y_a", y_a), check.sample("y_b", y_b)
    both = _covariates(check.incomplete("pre_a", pre_a), check.incomplete("pre_b", pre_b))
    n_a, n_b = check.rows(y_a=y_a, pre_a=pre_a), check.rows(y_b=y_b, pre_b=pre_b)
    xs = both[:, :n_a], both[:, n_a:]
    varies = np.maximum(*(np.ptp(x, axis=1) for x in xs)) >= check.LEAST
    x_means, y_means = [x.mean(axis=1) for x in xs], [y.mean() for y in outcomes]
    for x, mean in zip(xs, x_means, strict=True):
        x -= mean[:, None]
    ys = [y - mean for y, mean in zip(outcomes, y_means, strict=True)]
    # On the scale of correlations, a covariate's units cannot make the equations look singular.
    products = np.vecdot(both[:, None], both)
    scale = varies / np.where(varies, np.diag(products), 1) ** 0.5
    inverse = np.linalg.pinv(products * np.outer(scale, scale), rtol=1e-12)
    slopes = scale * (inverse @ (scale * (xs[0] @ ys[0] + xs[1] @ ys[1])))
    a, b = (y - slopes @ x for y, x in zip(y_means, x_means, strict=True))
    before = sum(map(_variance_of_mean, ys))
    var_a, var_b = (_variance_of_mean(y - slopes.dot(x)) for y, x in zip(ys, xs, strict=True))
    shared = slopes @ products @ slopes / (n_a + n_b) ** 2
    reduction = 1 - (var_a + var_b) / before if before else 0.0
    return TwoMeans(a, var_a, n_a, b, var_b, n_b, shared), slopes[0], reduction
