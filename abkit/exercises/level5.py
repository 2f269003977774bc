"""The keys to level 5."""

from abkit.exercises.key import Exercise

EXERCISES: list[Exercise] = []
