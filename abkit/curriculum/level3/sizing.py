"""Sample size, the smallest detectable effect, and uneven splits."""

import math
from collections.abc import Callable
from typing import Any

from numpy.random import Generator

from abkit import stats
from abkit.curriculum._dice import Dice
from abkit.curriculum.level3.planning import (
    AS_ASKED,
    NORMAL,
    ROUNDED_Z_SUM,
    Z_ALPHA,
    Z_ONE_SIDED,
    Z_POWER,
    Z_SUM,
    other_formulas,
    shortcuts,
    size_by,
    variance,
)
from abkit.exercises import (
    Case,
    Choice,
    Count,
    Exercise,
    Function,
    Method,
    Mistake,
    Number,
    Section,
)


def _size_with(factor: float) -> Callable[[Any], float]:
    """The unpooled formula, with `factor` in place of the squared sum of z."""
    return lambda g: factor * (variance(g.p_a) + variance(g.p_b)) / (g.p_b - g.p_a) ** 2


SAMPLE_SIZE = Exercise(
    "3.1",
    reread=Section(3, "Sample size"),
    givens={"p_a": 0.04, "p_b": 0.045},
    parts=[
        Count(
            "n_per_arm",
            "the users in each arm",
            lambda g: size_by("unpooled", g),
            weight=2,
            method=AS_ASKED,
            also=[
                Method("the prompt's formula with 1.96 and 0.84", _size_with(ROUNDED_Z_SUM**2)),
                *other_formulas("unpooled"),
                Method(
                    "rounding the size up to the next hundred, to be safe",
                    lambda g: 100 * math.ceil(size_by("unpooled", g) / 100),
                ),
            ],
            mistakes=[
                Mistake(
                    "no power term",
                    _size_with(Z_ALPHA**2),
                    "{value} controls false positives, but not false negatives. With so few"
                    " users, the test detects the lift only half the time. Where is β in the"
                    " formula?",
                ),
                Mistake(
                    "one-sided z",
                    _size_with((Z_ONE_SIDED + Z_POWER) ** 2),
                    "{value} uses 1.645, which puts all of α in one tail. This test is two-sided,"
                    " so at that size it falls short of 80% power. Divide α between the tails.",
                ),
                Mistake(
                    "sign of the power term",
                    _size_with((Z_ALPHA - Z_POWER) ** 2),
                    "{value} subtracts the power term, which plans for 20% power. `norm.ppf(0.2)`"
                    " is negative: take the quantile at the power, not at β.",
                ),
                Mistake(
                    "sign of the power term",
                    _size_with((1.96 - 0.84) ** 2),
                    "{value} comes from 1.96 − 0.84, which gives 20% power. The true lift must be"
                    " beyond the critical value, and not below it. Check the sign.",
                ),
                Mistake(
                    "each z squared by itself",
                    _size_with(Z_ALPHA**2 + Z_POWER**2),
                    "{value} squares each z separately, which gives far too little power. The two"
                    " z are parts of one distance: add them, and then square the sum.",
                ),
                Mistake(
                    "sum of z not squared",
                    _size_with(Z_SUM),
                    "{value} does not square the sum of the two z. The standard error depends on"
                    " √n, so solving for n squares everything. Check the brackets.",
                ),
                Mistake(
                    "lift not squared",
                    lambda g: size_by("unpooled", g) * (g.p_b - g.p_a),
                    "{value} divides by δ, and not by δ². A standard error falls only as √n, so"
                    " half the lift needs four times the users.",
                ),
                Mistake(
                    "0.8 used as z",
                    _size_with((Z_ALPHA + 0.8) ** 2),
                    "{value} is near, but it uses the power, 0.8, as if it were a z. One is a"
                    " probability and the other a distance. Which z has 80% of the curve below it?",
                ),
                Mistake(
                    "one arm's variance",
                    lambda g: Z_SUM**2 * variance(g.p_a) / (g.p_b - g.p_a) ** 2,
                    "{value} counts the variance of A alone, as if B's rate had no noise. Both"
                    " rates are measured, so each adds a variance.",
                ),
                Mistake(
                    "both arms' total",
                    lambda g: 2 * size_by("unpooled", g),
                    "{value} is the total for both arms, so giving it to each would double the"
                    " test. The formula already gives the size of one arm.",
                ),
                Mistake(
                    "points read as percent",
                    lambda g: stats.sample_size(g.p_a, g.p_a * (1 + g.p_b - g.p_a)),
                    "{value} is the size for a lift of 0.5 percent of A's rate, which is tiny."
                    " The lift here is 0.5 percentage points: δ is B's rate minus A's.",
                ),
                *shortcuts("unpooled"),
            ],
        )
    ],
    hints=[
        "The formula has three pieces: the squared sum of the two z, the sum of the two arms'"
        " variances, and the squared lift. Calculate each by itself.",
        "An arm's variance is p(1 − p). Keep everything as proportions, so δ is 0.005.",
        "Multiply the first two pieces, divide by the third, and round up. Expect tens of"
        " thousands.",
    ],
)


def _unrounded(p_a: float, p_b: float, alpha: float, power: float) -> float:
    """The formula itself, which `sample_size` overrules where a size is very small."""
    if p_a == p_b:
        raise ValueError("p_a and p_b must differ")
    z_sum = NORMAL.inv_cdf(1 - alpha / 2) + NORMAL.inv_cdf(power)
    return z_sum**2 * (variance(p_a) + variance(p_b)) / (p_b - p_a) ** 2


def _with_rounded_z(p_a: float, p_b: float, alpha: float, power: float) -> int:
    return math.ceil(_unrounded(p_a, p_b, 0.05, 0.8) * (ROUNDED_Z_SUM / Z_SUM) ** 2)


def _with_z_of_beta(p_a: float, p_b: float, alpha: float, power: float) -> int:
    z_alpha, z_power = NORMAL.inv_cdf(1 - alpha / 2), NORMAL.inv_cdf(power)
    shrink = ((z_alpha - z_power) / (z_alpha + z_power)) ** 2
    return math.ceil(_unrounded(p_a, p_b, alpha, power) * shrink)


CALCULATOR = Exercise(
    "3.6",
    reread=Section(3, "Sample size"),
    parts=[
        Function(
            "users_needed",
            "the users in each arm",
            lambda *plan: math.ceil(_unrounded(*plan)),
            example="0.20, 0.22, 0.05, 0.8",
            rel=0,
            cases=[
                Case("another pair of rates", 0.30, 0.33, 0.05, 0.8),
                Case("a smaller alpha", 0.12, 0.14, 0.01, 0.8),
                Case("a higher power", 0.12, 0.14, 0.05, 0.95),
                Case("a fall, with B below A", 0.09, 0.07, 0.05, 0.9),
                Case("a large lift and a small sample", 0.2, 0.6, 0.1, 0.7),
                Case("equal rates, which must raise ValueError", 0.3, 0.3, 0.05, 0.8),
            ],
            mistakes=[
                Mistake(
                    "size rounded down",
                    lambda *plan: math.floor(_unrounded(*plan)),
                    "Your function rounds down, as `int` does, so each test has slightly less"
                    " power than was asked for. Round up.",
                ),
                Mistake(
                    "size rounded to the nearest",
                    lambda *plan: round(_unrounded(*plan)),
                    "Your function rounds to the nearest whole number, which is too few about"
                    " half the time. Always round up.",
                ),
                Mistake(
                    "size not rounded",
                    _unrounded,
                    "Your function returns a fraction of a user. Round up to a whole number.",
                ),
                Mistake(
                    "1.96 and 0.84 built in",
                    _with_rounded_z,
                    "Your function uses 1.96 and 0.84 whatever it is asked for. Those are right"
                    " for only one α and one power. Calculate each z from its argument.",
                ),
                Mistake(
                    "one-sided z",
                    lambda a, b, alpha, power: math.ceil(_unrounded(a, b, 2 * alpha, power)),
                    "Your function puts all of `alpha` in one tail, so its sizes are too small"
                    " for a two-sided test. Each tail gets half.",
                ),
                Mistake(
                    "sign of the power term",
                    _with_z_of_beta,
                    "Your two z have opposite signs, so asking for more power shrinks the test."
                    " `norm.ppf` is negative below 0.5: print both and see.",
                ),
                Mistake(
                    "pooled formula where unpooled is asked for",
                    lambda a, b, alpha, power: stats.sample_size(
                        a, b, alpha=alpha, power=power, method="pooled"
                    ),
                    "Your function uses the pooled formula. That is a standard method, but the"
                    " prompt asks for the unpooled formula: give each arm its own rate.",
                ),
            ],
        )
    ],
    hints=[
        "`stats.norm.ppf(q)` is the z that has a share q of the normal curve below it.",
        "The two shares are 1 − alpha / 2 and the power. Both z should come out positive.",
        "Check for equal rates before you divide, and finish with `math.ceil`.",
    ],
)


def _mde_points(g: Any, z_alpha: float = Z_ALPHA, power: float = 0.9, share: float = 0.5) -> float:
    """The closed form, which takes both variances at A's rate. An arm gets `share` of the users."""
    n = share * g.users_per_day * g.days
    return 100 * (z_alpha + NORMAL.inv_cdf(power)) * math.sqrt(2 * variance(g.rate) / n)


def _draw_test_slot(rng: Generator) -> dict[str, Any]:
    dice = Dice(rng)
    return {
        "rate": dice.uniform(0.03, 0.2, 3),
        "users_per_day": dice.integer(2_000, 16_000, 100),
        "days": dice.pick([7, 14, 21, 28]),
        "worthwhile_percent": dice.integer(3, 10),
    }


DETECTABLE_EFFECT = Exercise(
    "3.7",
    reread=Section(3, "The minimum detectable effect"),
    givens=_draw_test_slot,
    public=True,
    parts=[
        Number(
            "mde_points",
            "the MDE in percentage points",
            _mde_points,
            unit="points",
            also=[
                Method(
                    "solving the sample-size formula exactly, with B's own variance",
                    lambda g: 100 * stats.mde(g.rate, g.users_per_day * g.days / 2, power=0.9),
                )
            ],
            mistakes=[
                Mistake(
                    "no power term",
                    lambda g: _mde_points(g, power=0.5),
                    "{value} is the smallest result that would be significant. A true lift of"
                    " that size is found only half the time. Add the z for power.",
                ),
                Mistake(
                    "80% power for 90%",
                    lambda g: _mde_points(g, power=0.8),
                    "{value} is the MDE at 80% power. This team wants 90%, which takes a larger z.",
                ),
                Mistake(
                    "all traffic to each arm",
                    lambda g: _mde_points(g, share=1),
                    "{value} uses half of the correct variance. Each arm gets only half of the"
                    " users, and both arms have noise. Check n, and the 2 inside the square root.",
                ),
                Mistake(
                    "one-sided z",
                    lambda g: _mde_points(g, z_alpha=Z_ONE_SIDED),
                    "{value} uses a one-sided z, which makes the MDE too small. Divide α between"
                    " the two tails.",
                ),
            ],
        ),
        Number(
            "mde_percent",
            "the MDE in percent of A's rate",
            lambda g: g.mde_points / g.rate,
            unit="percent",
            mistakes=[
                Mistake(
                    "points for percent",
                    lambda g: g.mde_points,
                    "{value} is the lift in percentage points again. A relative lift compares"
                    " that with A's rate.",
                )
            ],
        ),
        Choice(
            "slot_is_enough",
            "whether the slot is long enough",
            ["yes", "no"],
            lambda g: g.mde_percent <= g.worthwhile_percent,
            mistakes={
                "yes": (
                    "MDE above the lift that matters",
                    "Lifts smaller than the MDE are detected less often than the team wants."
                    " Compare the MDE with the minimum worthwhile effect, both in percent.",
                ),
                "no": (
                    "MDE below the lift that matters",
                    "Lifts larger than the MDE are detected even more often than the team wants."
                    " Compare the MDE with the minimum worthwhile effect, both in percent.",
                ),
            },
        ),
    ],
    hints=[
        "First find n, the users that one arm has by the end of the slot.",
        "The MDE is the sum of the two z, times the standard error of the lift. For 90% power the"
        " second z is `stats.norm.ppf(0.9)`.",
        "The standard error is √(2p(1 − p)/n). Multiply the MDE by 100 for points; divide it by"
        " the rate first for percent.",
    ],
)


def _total_by(method: str, g: Any) -> float:
    share_a = 1 - g.share_b
    return size_by(method, g, ratio=g.share_b / share_a) / share_a


def _draw_small_share(rng: Generator) -> dict[str, Any]:
    dice = Dice(rng)
    p_a = dice.uniform(0.25, 0.45, 3)
    return {
        "p_a": p_a,
        "p_b": round(p_a + dice.uniform(0.008, 0.02, 3), 3),
        "share_b": dice.uniform(0.1, 0.2, 2),
    }


UNEVEN_SPLIT = Exercise(
    "3.8",
    reread=Section(3, "Uneven splits"),
    givens=_draw_small_share,
    public=True,
    parts=[
        Count(
            "total_users",
            "the users in both arms together",
            lambda g: _total_by("unpooled", g),
            also=[
                Method(
                    "scaling the even split's total by 1 / (4w(1 − w))",
                    lambda g: 2 * size_by("unpooled", g) / (4 * variance(g.share_b)),
                ),
                Method(
                    "pooling the rates. If you did not pool them, check that each variance is"
                    " divided by its own arm's share: the other way round gives nearly this too",
                    lambda g: _total_by("pooled", g),
                ),
                Method("pooling the rates under H₀ alone", lambda g: _total_by("score", g)),
            ],
            mistakes=[
                Mistake(
                    "even split's total",
                    lambda g: 2 * size_by("unpooled", g),
                    "{value} is enough for an even split. Here arm B is small, and gives most of"
                    " the noise. Divide each arm's variance by that arm's share.",
                ),
                Mistake(
                    "small arm given the even split's n",
                    lambda g: size_by("unpooled", g) / g.share_b,
                    "{value} waits until B has as many users as in an even split. That is more"
                    " than you need, since the large arm A is measured so well. Give each arm its"
                    " own term.",
                ),
                Mistake(
                    "one arm for the total",
                    lambda g: size_by("unpooled", g, ratio=g.share_b / (1 - g.share_b)),
                    "{value} is the size of arm A alone. Add B's users.",
                ),
            ],
        ),
        Count(
            "users_in_b",
            "the users who get the new model",
            lambda g: g.total_users * g.share_b,
            mistakes=[
                Mistake(
                    "total halved",
                    lambda g: g.total_users / 2,
                    "{value} is half of the total, but this split is not even. Use B's share.",
                ),
                Mistake(
                    "the other arm",
                    lambda g: g.total_users * (1 - g.share_b),
                    "{value} is the size of A, the large arm. The new model gets the small share.",
                ),
            ],
        ),
        Choice(
            "doubling_a",
            "what doubling arm A would do",
            "abcd",
            "c",
            mistakes={
                "a": (
                    "the total taken to set the noise",
                    "The standard error does not depend on the total. Write down its two terms,"
                    " one for each arm, and see which is larger.",
                ),
                "b": (
                    "one arm taken for both",
                    "A factor of √2 comes from doubling both arms. Only one of the two terms under"
                    " the root shrinks here: how large a part is it?",
                ),
                "d": (
                    "imbalance taken for harm",
                    "More users never add noise. An uneven split is worse only when you compare"
                    " it with an even split of the same total. What happens to each arm's term?",
                ),
            },
        ),
    ],
    hints=[
        "With N users in total and a share w in B, the arms have N(1 − w) and Nw. Put those into"
        " the unpooled standard error.",
        "Solving for N gives the usual formula, with A's variance divided by 1 − w and B's by w.",
        "For the last part, compare the two terms under the root. Which one would change?",
    ],
)

EXERCISES = [SAMPLE_SIZE, CALCULATOR, DETECTABLE_EFFECT, UNEVEN_SPLIT]
