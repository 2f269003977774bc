"""The masters agree with their keys, and give nothing away by their form."""

import json
import re
from collections import Counter

import nbformat
import pytest

from abkit.exercises import Choice, Function
from abkit.exercises.cells import read_master
from abkit.workbook.dataflow import binds
from tests.curriculum.catalogue import LESSONS, MASTERS, each_level, keys_of, level_of, master_of

OPTION = re.compile(r"^- \*\*([a-h])\.\*\* (.+(?:\n  .+)*)", re.MULTILINE)
NOTEBOOKS = [pytest.param(path, id=f"level{level_of(name)}") for name, path in MASTERS.items()]
NOTEBOOKS += [pytest.param(path, id=f"lesson-level{n}") for n, path in LESSONS.items()]


@pytest.mark.parametrize("path", NOTEBOOKS)
def test_notebook_is_valid_and_has_no_outputs(path):
    notebook = json.loads(path.read_bytes())
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") or cell.get("execution_count") for cell in notebook["cells"])


@pytest.mark.parametrize("level", each_level())
def test_each_key_has_its_cells(level):
    cells, keys = read_master(master_of(level)), keys_of(level)
    assert list(dict.fromkeys(c.exercise for c in cells if c.exercise)) == [k.id for k in keys]
    for key in keys:
        own = [cell for cell in cells if cell.exercise == key.id]
        roles = Counter(cell.role for cell in own)
        assert own[0].source.startswith(f"## {key.id} ")
        assert roles["why"] == 1 and roles["rubric"] == roles["prose"]
        assert roles["check"] == bool(key.parts) and (key.parts or roles["prose"])
        prompt = "\n".join(cell.source for cell in own if cell.role == "prompt")
        assert all(f"`{part.name}" in prompt for part in key.parts), key.id
        assert key.personal == any(f'numbers("{key.id}", who)' in cell.source for cell in own)
        for cell in own:
            if cell.role == "check":
                assert cell.source == f'check("{key.id}")'
                assert cell.points == sum(part.weight for part in key.parts)
    assert cells[-1].source == f"summary({level!r})".replace("'", '"')


@pytest.mark.parametrize("level", each_level())
def test_an_answer_is_set_by_its_own_exercise_alone(level):
    """Otherwise one exercise's work could pass for, or overwrite, another's answer."""
    code = [cell for cell in read_master(master_of(level)) if cell.kind == "code"]
    for key in keys_of(level):
        for part in key.parts:
            setters = [(cell.exercise, cell.role) for cell in code if binds(cell.source, part.name)]
            assert setters == [(key.id, "answer")], part.name


@pytest.mark.parametrize("level", each_level())
def test_each_section_to_reread_exists(level):
    for key in keys_of(level):
        lesson = "\n".join(
            cell.source for cell in read_master(LESSONS[level_of(key.reread.lesson)])
        )
        assert str(key.reread.lesson)[-1] <= str(level)[-1]
        assert re.search(rf"^##+ {re.escape(key.reread.heading)}$", lesson, re.MULTILINE), key.id


@pytest.mark.parametrize("level", each_level())
def test_level_has_personal_exercises_and_functions(level):
    keys = keys_of(level)
    exercises, personal, functions = (12, 3, 2) if isinstance(level, int) else (6, 2, 1)
    assert len(keys) >= exercises and sum(key.personal for key in keys) >= personal
    written = sum(isinstance(p, Function) for key in keys for p in key.parts)
    assert level in (1, "m1") or written >= functions


def lettered_questions(level):
    """Each lettered choice's right position, and the length of each option."""
    cells = read_master(master_of(level))
    for key in keys_of(level):
        prompt = "\n".join(c.source for c in cells if (c.exercise, c.role) == (key.id, "prompt"))
        lists = []
        for letter, text in OPTION.findall(prompt):
            lists += [[]] if letter == "a" else []
            lists[-1].append(len(text))
        parts = [p for p in key.parts if isinstance(p, Choice) and p.options[0] == "a"]
        # Several parts may share one list of options.
        for part, lengths in zip(
            parts, lists * len(parts) if len(lists) == 1 else lists, strict=True
        ):
            assert len(lengths) == len(part.options), part.name
            if isinstance(part.solve, str):
                yield part.options.index(part.solve), lengths


@pytest.mark.parametrize("level", each_level())
def test_no_choice_can_be_guessed_from_position_or_length(level):
    questions = list(lettered_questions(level))
    chance = sum(1 / len(lengths) for _, lengths in questions)
    strategies = Counter()
    for right, lengths in questions:
        assert max(lengths) <= 1.5 * min(lengths) + 15, lengths
        strategies[f"position {right}"] += 1
        strategies["longest"] += lengths.index(max(lengths)) == right
        strategies["shortest"] += lengths.index(min(lengths)) == right
    assert max(strategies.values()) <= chance * 1.2 + 1, strategies
