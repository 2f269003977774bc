"""The keys to level 1."""

from abkit.exercises.key import Exercise

EXERCISES: list[Exercise] = []
