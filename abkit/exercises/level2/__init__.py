"""The keys to level 2."""

from abkit.exercises.key import Exercise
from abkit.exercises.level2 import means, pairs, rates, splits, trials

EXERCISES: list[Exercise] = [
    *rates.EXERCISES,
    *splits.EXERCISES,
    *means.EXERCISES,
    *pairs.EXERCISES,
    *trials.EXERCISES,
]
