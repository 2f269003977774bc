"""What several of the level's keys share: the constants, a size, and a test's power."""

from collections.abc import Callable
from statistics import NormalDist
from typing import Any

from abkit import stats
from abkit.exercises import Method, Mistake, Number

NORMAL = NormalDist()
Z_ALPHA = NORMAL.inv_cdf(0.975)
Z_ONE_SIDED = NORMAL.inv_cdf(0.95)
Z_POWER = NORMAL.inv_cdf(0.8)
Z_SUM = Z_ALPHA + Z_POWER
ROUNDED_Z_SUM = 1.96 + 0.84


AS_ASKED = "the prompt's formula with exact z"


def variance(p: Any) -> Any:
    """The variance of one unit's outcome."""
    return p * (1 - p)


def size_by(method: Any, g: Any, **options: Any) -> float:
    """Arm A's size for the rates in `g`, not rounded."""
    return stats.sample_size(g.p_a, g.p_b, method=method, round_up=False, **options)


def other_formulas(asked: str) -> list[Method]:
    """The sound formulas for a size, but for the one that the prompt asks for."""
    names = {
        "unpooled": "the unpooled formula",
        "pooled": "the pooled formula",
        "score": "the formula of R's `power.prop.test`",
        "arcsine": "the arcsine formula (Cohen's h)",
        "continuity": "the continuity-corrected formula",
    }
    return [
        Method(
            f"{name}, although the prompt names the {asked} one",
            lambda g, method=method: size_by(method, g),
        )
        for method, name in names.items()
        if method != asked
    ]


def shortcuts(asked: str) -> list[Mistake]:
    """Well-known formulas that take the variance at A's rate, where the prompt asks for another."""

    def calculator(g: Any) -> float:
        null_spread = (2 * variance(g.p_a)) ** 0.5
        spread = (variance(g.p_a) + variance(g.p_b)) ** 0.5
        return ((Z_ALPHA * null_spread + Z_POWER * spread) / (g.p_b - g.p_a)) ** 2

    return [
        Mistake(
            "rule of 16 where a formula is named",
            lambda g: 16 * variance(g.p_a) / (g.p_b - g.p_a) ** 2,
            "{value} comes from the rule of thumb 16σ²/δ², with σ² at A's rate. That is a standard"
            f" first estimate, but it ignores B's variance. The prompt asks for the {asked}"
            " formula.",
        ),
        Mistake(
            "rule of 16 where a formula is named",
            lambda g: 16 * variance((g.p_a + g.p_b) / 2) / (g.p_b - g.p_a) ** 2,
            "{value} comes from the rule of thumb 16σ²/δ², with σ² at the mean rate. That is a"
            f" standard first estimate, but its 16 is rounded. The prompt asks for the {asked}"
            " formula.",
        ),
        Mistake(
            "Evan Miller's formula where another is named",
            calculator,
            "{value} is what Evan Miller's calculator gives. It is a standard method, which gives"
            f" both arms A's rate under H₀. The prompt asks for the {asked} formula.",
        ),
    ]


def power_part(name: str, label: str, n: Callable[[Any], float], *mistakes: Mistake) -> Number:
    """The power to tell `g.p_b` from `g.p_a` with `n(g)` units in each arm."""

    def power(g: Any, scale: float = 1, **options: Any) -> float:
        return stats.power(g.p_a, g.p_b, scale * n(g), **options)

    def one_tail(g: Any, alpha: float) -> float:
        return power(g, alpha=alpha, alternative="greater" if g.p_b > g.p_a else "less")

    return Number(
        name,
        label,
        power,
        unit="proportion",
        also=[Method("counting the near tail alone", lambda g: one_tail(g, 0.025))],
        mistakes=[
            Mistake(
                "β for power",
                lambda g: 1 - power(g),
                "{value} is the chance of missing the effect. Power is the chance of finding it:"
                " check the sign inside Φ.",
            ),
            Mistake(
                "far tail alone",
                lambda g: power(g) - one_tail(g, 0.025),
                "{value} is the chance of a significant result in the wrong direction. Put the"
                " size of the lift in the formula, without its sign.",
            ),
            Mistake(
                "one-sided power",
                lambda g: one_tail(g, 0.05),
                "{value} is the power of a one-sided test, whose critical value is lower. This"
                " test is two-sided, so α is divided between the tails.",
            ),
            Mistake(
                "both arms' total as n",
                lambda g: power(g, 2),
                "{value} is the power with twice the data. In the standard error, n is the size"
                " of one arm, and each arm adds a variance of its own.",
            ),
            *mistakes,
        ],
    )
