"""The keys to level 4."""

from abkit.exercises.key import Exercise
from abkit.exercises.level4 import adjustments, guardrails, peeking, replays

EXERCISES: list[Exercise] = sorted(
    [*peeking.EXERCISES, *replays.EXERCISES, *guardrails.EXERCISES, *adjustments.EXERCISES],
    key=lambda key: int(key.id.partition(".")[2]),
)
