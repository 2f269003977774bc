"""Personal numbers for level 2, and its made-up shadow log."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from abkit.workbook.dice import Dice

if TYPE_CHECKING:
    import pandas as pd


def _ramp(dice: Dice) -> dict[str, Any]:
    """A small arm B, whose rate is far enough from A's for the way of pooling to matter."""
    rate = dice.uniform(0.03, 0.12, 4)
    n_a, n_b = dice.integer(40_000, 90_000, 10), round(dice.integer(80, 240) / rate)
    change = dice.pick([-1, 1]) * dice.uniform(0.12, 0.24, 3)
    x_a, x_b = round(n_a * rate), round(n_b * rate * (1 + change))
    return {"x_a": x_a, "n_a": n_a, "x_b": x_b, "n_b": n_b}


def _overlap(dice: Dice) -> dict[str, Any]:
    return {
        "users": dice.integer(100_000, 990_000, 10_000),
        "ranker_share": dice.integer(12, 28) / 100,
        "search_share": dice.integer(30, 50, 5) / 100,
        # Never 1 − search_share, which would give two parts one answer.
        "later_share": dice.integer(53, 68, 5) / 100,
    }


def _split(dice: Dice) -> dict[str, Any]:
    """Arm B is short or over by an amount that chance explains about half the time."""
    total, share = dice.integer(40_000, 400_000, 100), dice.pick([0.1, 0.2, 0.25, 0.3])
    gap = dice.pick([-1, 1]) * dice.uniform(1.4, 5.0, 3) * (total * share * (1 - share)) ** 0.5
    n_b = round(total * share + gap)
    return {"planned_share": share, "n_a": total - n_b, "n_b": n_b}


def ticket_log() -> "pd.DataFrame":
    """1,500 support tickets: each one's true queue (0 to 3), and the queue each model chose."""
    import numpy as np
    import pandas as pd

    # Unlike a Generator, RandomState gives the same draws under every version of NumPy.
    rng, size = np.random.RandomState(7), 1500
    truth, difficulty = rng.randint(4, size=size, dtype=np.int64), rng.rand(size)
    columns = {"truth": truth}
    for name, skill in [("pred_a", 0.80), ("pred_b", 0.815)]:
        solved = difficulty + rng.normal(0, 0.06, size) < skill
        columns[name] = np.where(solved, truth, (truth + rng.randint(1, 4, size, np.int64)) % 4)
    return pd.DataFrame(columns)


DRAWS: dict[str, Callable[[Dice], dict[str, Any]]] = {"2.4": _ramp, "2.6": _overlap, "2.7": _split}
