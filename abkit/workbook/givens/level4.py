"""Personal numbers for level 4."""

from collections.abc import Callable
from typing import Any

from abkit.workbook.dice import Dice


def _two_weeks(dice: Dice) -> dict[str, Any]:
    se = dice.uniform(0.15, 0.45, 3)
    later_se = round(se * dice.uniform(0.68, 0.76, 3), 3)
    first = dice.uniform(*dice.pick([(2.45, 2.85), (3.2, 3.7)]), 3)
    second = dice.uniform(2.05, first - 0.3, 3)
    return {
        "tau": round(se * dice.uniform(2, 3, 2), 2),
        "lift_1": round(se * first, 3),
        "se_1": se,
        "lift_2": round(later_se * second, 3),
        "se_2": later_se,
    }


def _errors(dice: Dice) -> dict[str, Any]:
    counts, ratios = dice.pick(
        [
            ((500, 1000), (0.99, 1.04)),
            ((3000, 5000), (1.08, 1.12)),
            ((80, 140), (1.0, 1.1)),
            ((500, 1000), (1.16, 1.27)),
            ((500, 1000), (1.38, 1.6)),
            ((150, 300), (1.6, 2.0)),
        ]
    )
    errors_a = dice.integer(*counts)
    return {
        "n": int(round(errors_a / dice.uniform(0.0015, 0.0045, 5), -3)),
        "errors_a": errors_a,
        "errors_b": round(errors_a * dice.uniform(*ratios, 3)),
        "margin": 20,
    }


def _listening(dice: Dice) -> dict[str, Any]:
    n, sd = dice.integer(4000, 12_000, 100), dice.uniform(30, 60, 1)
    se = sd * (2 / n) ** 0.5
    return {
        "n": n,
        "lift": round(se * dice.uniform(1.6, 2.8, 2), 2),
        "se": round(se, 3),
        "gap_before": round(dice.pick([-1, 1]) * se * dice.uniform(0.8, 1.4, 2), 2),
        "sd_during": sd,
        "sd_before": round(sd * dice.uniform(1.2, 1.7, 2), 1),
        "correlation": dice.uniform(0.74, 0.9, 2),
    }


DRAWS: dict[str, Callable[[Dice], dict[str, Any]]] = {
    "4.8": _two_weeks,
    "4.10": _errors,
    "4.12": _listening,
}
