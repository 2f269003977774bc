"""The keys to level 3."""

from abkit.exercises.key import Exercise

EXERCISES: list[Exercise] = []
