"""The keys to level 3: size a test, and find why one failed."""

from abkit.exercises.key import Exercise
from abkit.exercises.level3 import faults, fraud, intervals, low_power, sizing

EXERCISES: list[Exercise] = sorted(
    (key for topic in (sizing, intervals, fraud, low_power, faults) for key in topic.EXERCISES),
    key=lambda key: int(key.id.removeprefix("3.")),
)
