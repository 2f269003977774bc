"""The keys, what they are written with, and `mark`, which every verdict comes from."""

from abkit.exercises.catalogue import load_keys, local_keys
from abkit.exercises.functions import Case, Function
from abkit.exercises.key import Exercise, Section
from abkit.exercises.marking import mark
from abkit.exercises.parts import Choice, Count, Method, Mistake, Number
from abkit.exercises.worked import explanation, worked_solution

__all__ = [
    "Case",
    "Choice",
    "Count",
    "Exercise",
    "Function",
    "Method",
    "Mistake",
    "Number",
    "Section",
    "explanation",
    "load_keys",
    "local_keys",
    "mark",
    "worked_solution",
]
