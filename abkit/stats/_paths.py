"""The chance that a z-statistic crosses its bounds, by recursive numerical integration.

At information fraction t, z √t behaves as Brownian motion. The density of the paths that have
not yet stopped is carried from look to look on Gauss–Legendre nodes (the recursion is Armitage,
McPherson and Rowe's).
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)
_PANEL = 6.0  # a panel's width, in standard deviations of the shorter neighbouring step
_BLOCK = 256  # nodes at a time, which bounds memory when looks are close together
_REACH = 9.0  # no path gets further from its mean by t = 1
_UNDERFLOW = 37.0  # the normal tail beyond this z is too small for a float


class Paths:
    """The paths that are still running, just before a look."""

    def __init__(self, times: Sequence[float], drift: float = 0.0) -> None:
        self._times, self._drift, self._look = times, drift, 0
        self._steps = np.sqrt(np.diff(times, prepend=0.0)).tolist()
        self._at, self._mass = np.zeros(1), np.ones(1)

    def _limits(self, bound: float) -> tuple[float, float]:
        t = self._times[self._look]
        edge = bound * math.sqrt(t)
        return -edge - self._drift * t, edge - self._drift * t

    def crossing(self, bound: float) -> float:
        """The chance of stopping at this look, for the first time, with |z| ≥ `bound`."""
        (low, high), step = self._limits(bound), self._steps[self._look]
        return float(self._mass @ (ndtr((low - self._at) / step) + ndtr((self._at - high) / step)))

    def bound_for(self, chance: float, spent: float) -> float:
        """The bound that is crossed with this `chance`, after `spent` at earlier looks."""
        from scipy.optimize import brentq

        # Earlier looks stop between none and `spent` of the paths that would cross here.
        low, high = -ndtri((chance + spent) / 2), -ndtri(chance / 2)
        if high > _UNDERFLOW:
            return math.inf
        return brentq(lambda z: self.crossing(z) / chance - 1, low - 0.01, high + 0.01, xtol=1e-9)

    def _density(self, at: NDArray[np.float64], step: float) -> NDArray[np.float64]:
        """The running paths' density one `step` later, at the rising points `at`."""
        reach, scale = _UNDERFLOW * step, math.sqrt(0.5) / step
        near = slice(*self._at.searchsorted((at[0] - reach, at[-1] + reach)))
        kernel = np.subtract.outer(at * scale, self._at[near] * scale)
        kernel *= kernel
        np.minimum(kernel, _UNDERFLOW**2 / 2, out=kernel)  # exp is slow where it underflows
        np.exp(np.negative(kernel, out=kernel), out=kernel)
        return kernel @ self._mass[near] * (scale / math.sqrt(math.pi))

    def advance(self, bound: float) -> None:
        """Stop the paths beyond `bound`, and move on to the next look if there is one."""
        look = self._look
        if look + 1 == len(self._times):
            return
        (low, high), step = self._limits(min(bound, _UNDERFLOW)), self._steps[look]
        low, high = max(low, -_REACH), min(high, _REACH)
        width = max(high - low, 0.0)
        panels = max(1, math.ceil(width / (_PANEL * min(step, self._steps[look + 1]))))
        half = width / (2 * panels)
        at = (low + half * (np.arange(1, 2 * panels, 2)[:, None] + _NODES)).ravel()
        density = np.concatenate(
            [self._density(at[i : i + _BLOCK], step) for i in range(0, len(at), _BLOCK)]
        )
        self._mass = (density.reshape(panels, -1) * (half * _WEIGHTS)).ravel()
        self._at, self._look = at, look + 1


def crossed_by(
    bounds: Sequence[float], times: Sequence[float], drift: float = 0.0
) -> NDArray[np.float64]:
    """The chance of having crossed by each look."""
    paths, chances = Paths(times, drift), []
    for bound in bounds:
        chances.append(paths.crossing(bound))
        paths.advance(bound)
    return np.minimum(np.cumsum(chances), 1.0)
