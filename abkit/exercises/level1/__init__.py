"""The keys to level 1."""

from abkit.exercises.level1 import design, errors, evidence, quantities

EXERCISES = [*design.EXERCISES, *quantities.EXERCISES, *errors.EXERCISES, *evidence.EXERCISES]
