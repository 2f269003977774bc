"""Personal numbers for level 5."""

from collections.abc import Callable
from typing import Any

from abkit.workbook.dice import Dice


def help_centre_log(seed: int, **truth: Any) -> Any:
    """A fortnight of the capstone's test. `RandomState` draws it alike on every NumPy version."""
    from numpy.random import RandomState

    from abkit.simulate import World

    usual: dict[str, Any] = {"users": 8400, "requests_per_user": 1, "rate": 0.2, "weekend_rate": 1}
    log = World(**usual | truth).log(seed=RandomState(seed))
    del log["label_day"]
    return log


def _returning_users(dice: Dice) -> dict[str, Any]:
    pool = dice.integer(40_000, 400_000, 1000)
    return {
        "pool": pool,
        "visit_chance": dice.uniform(0.03, 0.07, 3),
        "n_per_arm": int(round(pool * dice.uniform(0.28, 0.42, 3), -2)),
    }


def _weekly_cycle(dice: Dice) -> dict[str, Any]:
    weekday_users = dice.integer(8000, 40_000, 500)
    return {
        "weekday_users": weekday_users,
        "weekend_users": int(round(weekday_users * dice.uniform(1.3, 1.8, 2), -2)),
        "weekday_lift": dice.uniform(0.1, 0.6, 2),
        "weekend_lift": dice.uniform(1.2, 4.5, 2),
    }


def _capstone(dice: Dice) -> dict[str, Any]:
    lift = dice.uniform(0.08, 0.12, 3)
    worlds: list[dict[str, Any]] = [
        {"lift": lift},
        {"lift": dice.uniform(-0.02, 0.01, 3)},
        {"lift": lift / 2, "lost_b": dice.uniform(0.16, 0.26, 2)},
        {"novelty": 3 * lift},
        {"lift": lift, "p99_ms": (80, dice.integer(120, 160))},
        {"lift": lift, "error_rate": (0.01, dice.uniform(0.035, 0.05, 3))},
        {"lift": lift / 2, "users": dice.integer(900, 1800)},
    ]
    return {"log": help_centre_log(dice.integer(0, 2**32 - 1), **dice.pick(worlds))}


DRAWS: dict[str, Callable[[Dice], dict[str, Any]]] = {
    "5.4": _returning_users,
    "5.5": _weekly_cycle,
    "5.14": _capstone,
}
