"""Validation. Each check returns a Python float for one value and a float array for many."""

from collections.abc import Collection
from math import inf
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Numbers: TypeAlias = Any
"""One number, or an array of them when an argument was an array."""

_PLAIN = (float, int, np.float64, np.int64)
_WHOLE_TOLERANCE = 1e-6  # 0.0515 * 200_000 is meant to be whole, though it may not quite be


def require(condition: Any, message: str) -> None:
    """Raise ValueError unless `condition` holds everywhere."""
    if not (condition.all() if isinstance(condition, np.ndarray) else condition):
        raise ValueError(message)


def _shown(x: Numbers) -> str:
    return str(x).removesuffix(".0")


def _floats(name: str, value: Any) -> Numbers:
    if type(value) in _PLAIN:
        return float(value)
    try:
        array = np.asarray(value)
        if value is not None and array.dtype.kind in "biufO":
            return array.astype(float, copy=False) if array.ndim else float(array)
    except (TypeError, ValueError):
        pass
    raise TypeError(f"{name} must be a number or an array of numbers, not {value!r:.60}")


def within(
    name: str, value: ArrayLike, low: float, high: float, wanted: str, ends: str = "()"
) -> Numbers:
    """Check a range, whose `ends` are written as in mathematics. NaN is in no range."""
    x = _floats(name, value)
    if type(x) is float:
        least = most = x
    elif x.size:
        least, most = x.min(), x.max()
    else:
        return x
    if not (least >= low if ends[0] == "[" else least > low):
        raise ValueError(f"{name} must be {wanted}, not {_shown(least)}")
    if not (most <= high if ends[1] == "]" else most < high):
        raise ValueError(f"{name} must be {wanted}, not {_shown(most)}")
    return x


def finite(name: str, value: ArrayLike) -> Numbers:
    return within(name, value, -inf, inf, "a finite number")


def positive(name: str, value: ArrayLike) -> Numbers:
    return within(name, value, 0, inf, "a finite number above 0")


def non_negative(name: str, value: ArrayLike) -> Numbers:
    return within(name, value, 0, inf, "a finite number, 0 or more", "[)")


def rate(name: str, value: ArrayLike) -> Numbers:
    return within(name, value, 0, 1, "from 0 to 1 (5% is 0.05)", "[]")


def share(name: str, value: ArrayLike) -> Numbers:
    return within(name, value, 0, 1, "above 0 and at most 1 (5% is 0.05)", "(]")


def probability(name: str, value: ArrayLike) -> Numbers:
    return within(name, value, 0, 1, "above 0 and below 1 (5% is 0.05)")


def count(name: str, value: ArrayLike, least: int = 0) -> Numbers:
    if type(value) is int and value >= least:
        return float(value)
    wanted = f"a whole number, {least} or more"
    x = within(name, value, least, inf, wanted, "[)")
    if isinstance(value, np.ndarray | np.integer) and value.dtype.kind in "iu":
        return x
    whole = float(round(x)) if type(x) is float else np.rint(x)
    off = abs(x - whole) > _WHOLE_TOLERANCE
    if np.any(off):
        raise ValueError(f"{name} must be {wanted}, not {_shown(np.extract(off, x)[0])}")
    return whole


def arms(
    x_a: ArrayLike, n_a: ArrayLike, x_b: ArrayLike, n_b: ArrayLike
) -> tuple[Numbers, Numbers, Numbers, Numbers]:
    """Check the successes and units of two arms."""
    xa, na = count("x_a", x_a), count("n_a", n_a, 1)
    xb, nb = count("x_b", x_b), count("n_b", n_b, 1)
    require(xa <= na, "x_a must not exceed n_a: there are more successes than units")
    require(xb <= nb, "x_b must not exceed n_b: there are more successes than units")
    return xa, na, xb, nb


def sample(name: str, values: ArrayLike, least: int = 2) -> NDArray[np.float64]:
    """Check a flat sequence of observations."""
    x = finite(name, values)
    require(np.ndim(x) == 1 and len(x) >= least, f"{name} must list {least} or more numbers")
    return x


def single(**values: Any) -> None:
    """Refuse arrays where a function takes one value."""
    for name, value in values.items():
        require(np.ndim(value) == 0, f"{name} must be one number, not an array")


def choice(name: str, value: str, options: Collection[str]) -> None:
    if value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
