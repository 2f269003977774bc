"""Validation. Each check returns a Python float for one value and a float array for many."""

from collections.abc import Callable, Collection, Sized
from functools import wraps
from inspect import signature
from itertools import combinations
from typing import Any, ParamSpec, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Numbers: TypeAlias = Any
"""One number, or an array of them when an argument was an array."""

_P = ParamSpec("_P")
_R = TypeVar("_R")

_PLAIN = frozenset({float, int, np.float64, np.int64})
_SCALAR = _PLAIN | {str, bool, type(None)}
_WHOLE_TOLERANCE = 1e-9  # 0.0515 * 200_000 is meant to be whole, though it may not quite be
_MOST_UNITS = 1e13  # beyond this, a float cannot hold a rate that is one unit short of 1
LEAST, _MOST = 1e-30, 1e30  # between these, no formula here overflows


def require(condition: Any, message: str) -> None:
    """Raise ValueError unless `condition` holds everywhere."""
    if not (condition.all() if isinstance(condition, np.ndarray) else condition):
        raise ValueError(message)


def _shown(x: Numbers) -> str:
    return str(x).removesuffix(".0")


def _holds_numbers(array: NDArray[Any]) -> bool:
    if array.dtype.kind == "O":
        return not any(isinstance(item, str | bytes) for item in array.flat)
    return array.dtype.kind in "biuf"


def _floats(name: str, value: Any) -> Numbers:
    try:
        if type(value) in _PLAIN:
            return float(value)
        array = np.asarray(value)
        if value is not None and _holds_numbers(array):
            if isinstance(value, np.ma.MaskedArray):
                array = np.ma.filled(value.astype(float), np.nan)
            return array.astype(float, copy=False) if array.ndim else float(array)
    except OverflowError:
        raise ValueError(f"{name} must be small enough to fit in a float") from None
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
    return within(name, value, -_MOST, _MOST, "a finite number (up to ±1e30)", "[]")


def positive(name: str, value: ArrayLike) -> Numbers:
    return within(name, value, LEAST, _MOST, "above 0 (from 1e-30 to 1e30)", "[]")


def non_negative(name: str, value: ArrayLike) -> Numbers:
    return within(name, value, 0, _MOST, "0 or more (up to 1e30)", "[]")


def rate(name: str, value: ArrayLike) -> Numbers:
    return within(name, value, 0, 1, "from 0 to 1 (5% is 0.05)", "[]")


def share(name: str, value: ArrayLike) -> Numbers:
    return within(name, value, LEAST, 1, "above 0 (from 1e-30) and at most 1 (5% is 0.05)", "[]")


def probability(name: str, value: ArrayLike) -> Numbers:
    return within(name, value, 0, 1, "above 0 and below 1 (5% is 0.05)")


def count(name: str, value: ArrayLike, least: int = 0) -> Numbers:
    if type(value) is int and least <= value <= _MOST_UNITS:
        return float(value)
    wanted = f"a whole number from {least} to 1e13"
    x = within(name, value, least, _MOST_UNITS, wanted, "[]")
    if isinstance(value, np.ndarray | np.integer) and value.dtype.kind in "iu":
        return x
    whole = float(round(x)) if type(x) is float else np.rint(x)
    off = abs(x - whole) > np.minimum(whole * _WHOLE_TOLERANCE, 0.01)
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


def columns(**values: ArrayLike) -> list[NDArray[np.float64]]:
    """Check samples that have a row for each of the same units."""
    samples = [sample(name, column) for name, column in values.items()]
    rows(**values)
    return samples


def incomplete(name: str, values: ArrayLike) -> NDArray[np.float64]:
    """Check a sample that may have missing values, which come back as NaN."""
    x = _floats(name, values)
    require(np.ndim(x) == 1 and len(x), f"{name} must list numbers, with NaN for a missing one")
    ends = np.array([np.fmin.reduce(x), np.fmax.reduce(x)])
    finite(name, ends[~np.isnan(ends)])
    return x


def binary(name: str, values: ArrayLike, wanted: str = "0 or 1") -> NDArray[np.bool_]:
    """Check a sample of yes-or-no values."""
    x = sample(name, values)
    ones = x == 1
    if (other := ~ones & (x != 0)).any():
        raise ValueError(f"{name} must be {wanted}, not {_shown(x[other][0])}")
    return ones


def classes(name: str, values: Any) -> NDArray[Any]:
    """Check a sample of classes, which are all text or all whole numbers."""
    items = np.asarray(values) if hasattr(values, "dtype") else values  # pandas iterates slowly
    if all(isinstance(item, str) for item in items):
        return np.array(list(items))
    x = sample(name, values)
    require(x == np.rint(x), f"{name} must be classes, not scores: apply a threshold first")
    return x


def rows(**values: Any) -> int:
    """The length of sequences, of any kind of value, that have a row for each of the same items."""
    for name, value in values.items():
        listed = isinstance(value, Sized) and getattr(value, "ndim", 1) > 0 and len(value) >= 2
        require(listed and not isinstance(value, str | bytes), f"{name} must list 2 or more items")
    lengths = set(map(len, values.values()))
    require(len(lengths) == 1, f"{' and '.join(values)} must be the same length")
    _same_order(values)
    return lengths.pop()


def cluster_codes(name: str, labels: Any, /, **entries: Any) -> NDArray[np.intp]:
    """Number the clusters 0, 1, 2, … from `labels`, which has an ID for each of `entries`."""
    import pandas as pd

    [(other, column)] = entries.items()
    flat = np.iterable(labels) and getattr(labels, "ndim", 1) == 1
    require(flat and not isinstance(labels, str | bytes), f"{name} must be one column of IDs")
    ids = pd.Series(labels)
    require(len(ids) == len(column), f"{name} must have one ID for each entry of {other}")
    rows(**{other: column, name: labels})
    try:
        codes, found = ids.factorize()
    except TypeError:
        raise TypeError(f"{name} must hold text or numbers, not {ids.iloc[0]!r:.60}") from None
    require(codes >= 0, f"{name} must have no missing IDs")
    require(len(found) >= 2, f"{name} must name 2 or more clusters")
    return codes


def single(**values: Any) -> None:
    """Refuse arrays where a function takes one value."""
    for name, value in values.items():
        one = value is None or type(_floats(name, value)) is float
        require(one, f"{name} must be one number, not an array")


def matching(**values: Any) -> None:
    """Refuse arrays that cannot be paired off entry by entry.

    Entries are paired by position, so pandas objects that have the same labels in another order
    would be paired wrongly.
    """
    shapes = {
        name: np.shape(value if hasattr(value, "shape") else _floats(name, value))
        for name, value in values.items()
        if hasattr(value, "shape") or isinstance(value, list | tuple | range)
    }
    for (first, one), (second, other) in combinations(shapes.items(), 2):
        if not all(i == j or 1 in (i, j) for i, j in zip(one[::-1], other[::-1], strict=False)):
            raise ValueError(f"{first} and {second} must match in shape, not {one} and {other}")
    _same_order(values)


def _same_order(values: dict[str, Any]) -> None:
    labelled = {name: value.axes for name, value in values.items() if hasattr(value, "axes")}
    for (first, one), (second, other) in combinations(labelled.items(), 2):
        for ours, theirs in zip(one, other, strict=False):
            if not ours.equals(theirs) and set(ours) == set(theirs):
                raise ValueError(
                    f"{first} and {second} must have their labels in the same order: "
                    "call sort_index() on both, or to_numpy() to pair them by position"
                )


def broadcasting(function: Callable[_P, _R]) -> Callable[_P, _R]:
    """Check that a function's array arguments are `matching`."""
    names = list(signature(function).parameters)

    @wraps(function)
    def checked(*args: _P.args, **options: _P.kwargs) -> _R:
        if not _SCALAR.issuperset(map(type, (*args, *options.values()))):
            matching(**dict(zip(names, args, strict=False)) | options)
        return function(*args, **options)

    return checked


def flag(name: str, value: bool) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r:.60}")
    return value


def choice(name: str, value: str, options: Collection[str]) -> None:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}")
