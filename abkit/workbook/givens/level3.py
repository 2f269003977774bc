"""Personal numbers for level 3."""

from collections.abc import Callable
from typing import Any

from abkit.workbook.dice import Dice


def _shadow_pilot(dice: Dice) -> dict[str, Any]:
    both, only_a, neither = dice.integer(210, 330), dice.integer(18, 45), dice.integer(80, 160)
    gain = dice.uniform(0.02, 0.045, 3)
    # B looks about twice as good in the pilot as it needs to be.
    lead = round(gain * dice.uniform(1.8, 2.4, 2) * (both + 2 * only_a + neither))
    return {
        "both": both,
        "only_a": only_a,
        "only_b": only_a + lead,
        "neither": neither,
        "gain": gain,
        "cases_per_day": dice.integer(12, 40),
    }


def _test_slot(dice: Dice) -> dict[str, Any]:
    return {
        "rate": dice.uniform(0.03, 0.2, 3),
        "users_per_day": dice.integer(2_000, 16_000, 100),
        "days": dice.pick([7, 14, 21, 28]),
        "worthwhile_percent": dice.integer(3, 10),
    }


def _small_share(dice: Dice) -> dict[str, Any]:
    p_a = dice.uniform(0.25, 0.45, 3)
    return {
        "p_a": p_a,
        "p_b": round(p_a + dice.uniform(0.008, 0.02, 3), 3),
        "share_b": dice.uniform(0.1, 0.2, 2),
    }


DRAWS: dict[str, Callable[[Dice], dict[str, Any]]] = {
    "3.5": _shadow_pilot,
    "3.7": _test_slot,
    "3.8": _small_share,
}
