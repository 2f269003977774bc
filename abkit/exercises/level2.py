"""The keys to level 2."""

from abkit.exercises.key import Exercise

EXERCISES: list[Exercise] = []
