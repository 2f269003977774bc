"""The mathematics of the score test for two rates, and of the intervals that invert it.

The test measures a supposed lift with the standard error at the likeliest rates that have that
lift. Those rates have closed forms in the constraint's Lagrange multiplier, and each interval's
end is then the root of a convex function. Newton's method reaches it from one side, in a few
steps, with no special case for a count of zero.
"""

import numpy as np

from ._checks import Numbers
from ._numeric import TINY, larger, smaller

_NEWTON_STEPS = 60
_TOLERANCE = 1e-9  # on a step; the error left after it is about its square


def _settled(step: Numbers, value: Numbers) -> bool:
    done = step <= _TOLERANCE * value
    return bool(done.all()) if isinstance(done, np.ndarray) else done


def unpooled_variance(p_a: Numbers, n_a: Numbers, p_b: Numbers, n_b: Numbers) -> Numbers:
    return (1 - p_a) * p_a / n_a + (1 - p_b) * p_b / n_b


def null_variance(p_a: Numbers, n_a: Numbers, p_b: Numbers, n_b: Numbers, lift: Numbers) -> Numbers:
    """The lift's variance at the likeliest rates that differ by `lift` (Farrington–Manning)."""
    w = n_b / (n_a + n_b)
    pooled = (p_b - p_a) * w + p_a
    if isinstance(lift, float) and lift == 0:
        return (1 - pooled) * pooled * (1 / n_a + 1 / n_b)
    # Counting failures in place of successes changes nothing, and floats are finer near 0.
    flip = pooled - w * lift > 0.5
    p_a, pooled, lift = abs(flip - p_a), abs(flip - pooled), lift * (1 - 2 * flip)
    # A's rate is the middle root of r³ + 3b r² + 3c r + d.
    b = (lift * (2 - w) - 1 - pooled) / 3
    c = (pooled - lift + (1 - w) * lift * (lift - 2 * p_a)) / 3
    d = (1 - w) * p_a * lift * (1 - lift)
    radius = larger(b * b - c, 0.0) ** 0.5
    cosine = np.clip((b**3 - 1.5 * b * c + d / 2) / (radius**3 + TINY), -1, 1)
    # With rare events the two lower roots nearly meet, so they are found from the top one.
    top = 2 * radius * np.cos(np.arccos(-cosine) / 3) - b
    centre = (3 * c + d / top) / (2 * top)
    r_a = centre + larger(centre * centre + d / top, 0.0) ** 0.5
    r_a = np.clip(r_a, larger(-lift, 0.0), smaller(1 - lift, 1.0))
    return unpooled_variance(r_a, n_a, r_a + lift, n_b)


def _positive_root(b: Numbers, c: Numbers) -> tuple[Numbers, Numbers]:
    """The root of d² + b d = c for c ≥ 0, without cancellation, and how fast it falls with b."""
    size, spread = abs(b), (b * b + 4 * c) ** 0.5 + TINY
    root = 2 * c / (spread + size) + (size - b) / 2
    return root, root / spread


def wilson_reach(p: Numbers, n: Numbers, z: Numbers) -> tuple[Numbers, Numbers]:
    """How far Wilson's interval reaches below and above the observed rate `p`."""
    k = z * z / (n + z * z)
    shift = (0.5 - p) * k
    half = ((1 - p) * p * k + shift**2) ** 0.5
    return half - shift, half + shift


def lift_reach(p: Numbers, n: Numbers, q: Numbers, m: Numbers, z: Numbers) -> Numbers:
    """How far the score interval for the sum of two rates reaches above `p + q`.

    A difference is such a sum, with one arm's failures in place of its successes.
    """
    reach = larger(wilson_reach(p, n, z)[1], wilson_reach(q, m, z)[1])
    scale_p, tilt_p, var_p = n / (z * z), 2 * p - 1, p * (1 - p)
    scale_q, tilt_q, var_q = m / (z * z), 2 * q - 1, q * (1 - q)
    for _ in range(_NEWTON_STEPS):
        shift_p, slope_p = _positive_root(scale_p * reach + tilt_p, var_p)
        shift_q, slope_q = _positive_root(scale_q * reach + tilt_q, var_q)
        step = (shift_p + shift_q - reach) / (1 + scale_p * slope_p + scale_q * slope_q)
        reach = reach + step
        if _settled(step, reach):
            break
    return reach


def lowest_ratio(x_a: Numbers, n_a: Numbers, x_b: Numbers, n_b: Numbers, z: Numbers) -> Numbers:
    """The low end of Koopman's score interval for p_B / p_A.

    With multiplier m the rates are (x_A + m) / (n_A + m) and (x_B − m) / (n_B − m), and
    z² = m² [q_A / (x_A + m) + q_B / (x_B − m)], where q is an arm's observed failure rate.
    """
    q_a, q_b, zz = (n_a - x_a) / n_a, (n_b - x_b) / n_b, z * z
    a_alone = (zz + (zz * zz + 4 * zz * q_a * x_a) ** 0.5) / (2 * q_a + TINY)
    b_alone = x_b * (2 / (1 + (1 + 4 * q_b * x_b / zz) ** 0.5))
    m = smaller(a_alone, b_alone)
    for _ in range(_NEWTON_STEPS):
        u, v = m / (x_a + m + TINY), m / (x_b - m + TINY)
        excess = m * (q_a * u + q_b * v) - zz
        step = larger(excess, 0.0) / (q_a * u * (2 - u) + q_b * v * (2 + v) + TINY)
        m = m - step
        if _settled(step, m):
            break
    # B's rate is read from its part of z², which also holds when B had no failures.
    part_b = zz - q_a * m * m / (x_a + m + TINY)
    return m * m / (m * m + n_b * part_b) * (n_a + m) / (x_a + m + TINY)
