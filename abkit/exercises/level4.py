"""The keys to level 4."""

from abkit.exercises.key import Exercise

EXERCISES: list[Exercise] = []
