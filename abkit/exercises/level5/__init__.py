"""The keys to level 5."""

from abkit.exercises.key import Exercise
from abkit.exercises.level5 import capstone, design, rollout, timing

EXERCISES: list[Exercise] = [
    *design.EXERCISES,
    *timing.EXERCISES,
    *rollout.EXERCISES,
    *capstone.EXERCISES,
]
