"""The course's contents, laid out for the tests."""

import re
from functools import cache

import pytest

from abkit.exercises import load_keys, mark
from abkit.exercises.cells import read_master
from abkit.exercises.samples import reference_answer
from abkit.materials import MATERIALS, lessons, masters


def level_of(name):
    """The level that a lesson's or a master's name starts with."""
    word = str(name).partition("_")[0].removeprefix("level").replace("models", "m")
    return int(word) if word.isdigit() else word


KEYS = load_keys(None)
MASTERS = masters(MATERIALS)
# A level is a number, such as 3, or for the models track a text, such as "m3".
LESSONS = {level_of(name): path for name, path in lessons(MATERIALS).items()}


def master_of(level):
    return next(path for name, path in MASTERS.items() if level_of(name) == level)


def keys_of(level):
    return [key for key in KEYS.values() if key.id.startswith(f"{level}.")]


def each(keys):
    return [pytest.param(key, id=f"level{key.id}") for key in keys]


def each_level():
    return [pytest.param(level_of(name), id=f"level{level_of(name)}") for name in MASTERS]


def verdicts(exercise, who="", **values):
    """Each part's verdict, when these values stand in for the right ones."""
    answer = reference_answer(KEYS[exercise], who, **values)
    return {part.name: part for part in mark(KEYS[exercise], answer).parts}


@cache
def draws(exercise):
    """A personal exercise's givens and answers, for 1,000 students."""
    return [KEYS[exercise].solved(f"student {n}") for n in range(1000)]


def prose(path):
    """A notebook's Markdown on one line, without TeX's spelling of a comma or a percent sign."""
    text = " ".join(cell.source for cell in read_master(path) if cell.kind == "markdown")
    return " ".join(text.replace("{,}", ",").replace(r"\%", "%").split())


def assert_quoted(path, words, value):
    """`words` stand in the notebook, and the first number in them is `value` as rounded there."""
    assert words in prose(path)
    figure = re.search(r"[−-]?\d[\d,]*(?:\.(\d+))?(%?)", words)
    stated = float(figure[0].rstrip("%,").replace(",", "").replace("−", "-"))
    half_step = 0.5 * 10 ** -len(figure[1] or "")
    assert abs(stated - float(value) * (100 if figure[2] else 1)) <= half_step * (1 + 1e-9)
