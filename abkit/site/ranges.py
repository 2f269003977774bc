"""Sets of answers as lists of ranges, and how such a set moves with one earlier answer."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

# From low to high, with both ends. An option of a choice is a range of one.
Range = tuple[Any, Any]
# A step keeps all of each accepted range but this share of it at either end.
EDGE = 0.01


def merged(ranges: Iterable[Range]) -> list[Range]:
    """The same answers, in order and with no overlap."""
    found: list[Range] = []
    for low, high in sorted(ranges):
        if found and low <= found[-1][1]:
            found[-1] = (found[-1][0], max(high, found[-1][1]))
        else:
            found.append((low, high))
    return found


def common(these: Iterable[Range], those: list[Range]) -> list[Range]:
    """The answers that are in both."""
    pairs = ((max(a, c), min(b, d)) for a, b in these for c, d in those)
    return merged((low, high) for low, high in pairs if low <= high)


def without(whole: Range, holes: list[Range]) -> Iterator[Range]:
    """What is left of a range. `holes` are merged."""
    low, high = whole
    for start, end in common([whole], holes):
        if low < start:
            yield low, start
        if end == high:
            return
        low = end
    yield low, high


def steps(
    accepted: Callable[[Any], list[Range]], earlier: Range, wanted: list[Range]
) -> Iterator[tuple[Range, list[Range]]]:
    """Divide a range of earlier answers into steps, each with what is accepted throughout it.

    Only what is `wanted` is given. A step ends wherever a rounding of the result changes.
    """
    accepted = cache(accepted)

    def throughout(a: Any, b: Any) -> list[Range] | None:
        """None if the step is too long."""
        ends = [*accepted(a), *accepted(b)]
        if a == b or math.isclose(a, b):
            return merged(ends)
        if not ends or not common([(min(ends)[0], max(high for _, high in ends))], wanted):
            return []
        shared = common(merged(accepted(a)), merged(accepted(b)))
        kept = all(any(c <= low and high <= d for c, d in shared) for low, high in map(_core, ends))
        return shared if kept else None

    def cuts(a: Any, b: Any) -> Iterator[Any]:
        if throughout(a, b) is None:
            yield from cuts(a, middle := (a + b) / 2)
            yield from cuts(middle, b)
        else:
            yield b

    # Halving makes more cuts than are needed, so each step runs on to the last that it can reach.
    start = end = earlier[0]
    for cut in cuts(*earlier):
        if throughout(start, cut) is None:
            yield (start, end), common(throughout(start, end) or [], wanted)
            start = end
        end = cut
    yield (start, end), common(throughout(start, end) or [], wanted)


def _core(ends: Range) -> Range:
    low, high = ends
    return ends if low == high else (low + EDGE * (high - low), high - EDGE * (high - low))
