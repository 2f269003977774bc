"""Personal numbers for level 1."""

from collections.abc import Callable
from typing import Any

from abkit.workbook.dice import Dice


def _support_bot(dice: Dice) -> dict[str, Any]:
    rate_a = dice.uniform(0.12, 0.35, 3)
    return {
        "rate_a": rate_a,
        "rate_b": dice.uniform(1.25 * rate_a, 1.6 * rate_a, 3),
        "promised_percent": dice.integer(12, 60),
    }


def _defect_detector(dice: Dice) -> dict[str, Any]:
    return {
        "recall": dice.uniform(0.55, 0.88, 2),
        "cases": dice.integer(60, 500),
        "sharper": dice.integer(3, 7),
    }


def _scam_filter(dice: Dice) -> dict[str, Any]:
    return {
        "cases_per_arm": dice.integer(1200, 3000, 10),
        "one_in": dice.integer(500, 1250, 50),
        "posts_per_day": dice.integer(40_000, 70_000, 1000),
    }


def _year_of_tests(dice: Dice) -> dict[str, Any]:
    duds = dice.integer(200, 900)
    return {
        "duds": duds,
        "real": dice.integer(duds // 6, duds // 3),
        "alpha": dice.pick([0.05, 0.1]),
        "power": dice.uniform(0.55, 0.72, 2),
    }


DRAWS: dict[str, Callable[[Dice], dict[str, Any]]] = {
    "1.6": _support_bot,
    "1.8": _defect_detector,
    "1.9": _scam_filter,
    "1.11": _year_of_tests,
}
