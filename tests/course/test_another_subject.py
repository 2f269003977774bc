"""A small course on chemistry, with personal numbers and an assert test, from release to site."""

import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from abkit.exercises import load_keys
from abkit.workbook.draws import StableGenerator
from abkit.workbook.variants import read_variant
from tests.classroom.term import write
from tests.course.conftest import cell, hand_in, hidden, solution, write_notebook

KEY = """
import pandas as pd

from abkit.exercises import Exercise, Mistake, Number

from ._table import MOLAR_MASS


def sample(rng):  # PRIVATE CODE
    grams = int(rng.integers(100, 90_000))
    return {"grams": grams, "salt": "NaCl", "runs": pd.DataFrame({"ml": rng.normal(20, 1, 3)}),
            "_moles": grams / MOLAR_MASS}


upside_down = Mistake("upside down", lambda g: 1 / g._moles, "Divide grams by the molar mass.")
moles = Number("moles", "the amount", lambda g: g._moles, mistakes=[upside_down])
EXERCISES = [Exercise("c1.1", givens=sample, parts=[moles])]
"""
RIGHT = "moles = salt.grams / 58.44"
MASTER = "source/lab/lab.ipynb"


def cells():
    return [
        cell("title", "given", "# Moles", kind="markdown"),
        cell("setup", "given", "from abkit.workbook import check, numbers"),
        cell("who", "answer", 'who = ""\n' + solution('who = "worked example"')),
        cell("ex-c1-1", "given", "## c1.1 Salt\n\nSet `moles`.", kind="markdown"),
        cell("ex-c1-1-givens", "given", 'salt = numbers("c1.1", who)'),
        cell("ex-c1-1-answer", "answer", solution(RIGHT)),
        cell("ex-c1-1-check", "test", 'check("c1.1")', 2),
        cell("litres", "answer", solution("litres = lambda ml: ml / 1000")),
        cell("litres-test", "test", hidden("assert litres(31337) == 31.337"), 1),
    ]


@pytest.fixture(autouse=True)
def chemistry(abkit, monkeypatch):
    monkeypatch.setattr("abkit.exercises.private.MOST_SPARES", 40)
    write("keys/lab.py", KEY)
    write("keys/_table.py", "MOLAR_MASS = 58.44")
    write_notebook(MASTER, cells())
    lesson = {"cell_type": "markdown", "metadata": {}, "source": "# The mole\n\nIt counts atoms."}
    write_notebook("course/the_mole.ipynb", [lesson])
    write("class.csv", "id\nada\nbo\n")
    abkit("roster", "class.csv")


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    files = {name: archive.read(name) for name in archive.namelist()}
    for name in [name for name in files if name.endswith((".zip", ".whl"))]:
        files |= {f"{name}/{inner}": data for inner, data in unzipped(files[name]).items()}
    return files


def grams(who):
    return read_variant(Path(".abkit/numbers/c1.1.zip"), who)["grams"]


def test_it_is_released_graded_and_published(abkit, scores):
    abkit("release")
    litres = "litres = lambda ml: ml / 1000"
    for student, who, answer in [
        ("ada", "Ada", RIGHT),
        ("bo", "bo", f"moles = {grams('ada') / 58.44}"),
        ("cy", "", RIGHT),
        ("late", "late", f"moles = {grams('late') / 58.44}"),
    ]:
        hand_in(
            student, "lab/lab.ipynb", who=f"who = {who!r}", ex_c1_1_answer=answer, litres=litres
        )
    abkit("grade")
    assert scores() == {"ada": 3, "bo": 1, "cy": "awaiting marks", "late": 3}
    abkit("site", "--own-exercises")
    pages = "".join(path.read_text() for path in Path("site").rglob("*.html"))
    assert "It counts atoms" in pages and "c1.1 Salt" in pages
    assert "A/B" not in pages and "31337" not in pages


def test_the_handout_holds_drawn_values_and_nothing_else_of_the_key(abkit, tmp_path):
    abkit("release")
    files = unzipped(Path("handout/lab.zip").read_bytes())
    everything = b"".join(files.values())
    for secret in (Path(".abkit/secret").read_bytes(), b"PRIVATE CODE", b"_moles", b"upside down"):
        assert secret not in everything
    [wheel] = [name for name in files if name.endswith(".whl")]
    zipfile.ZipFile(io.BytesIO(files[wheel])).extractall(kit := tmp_path / "kit")
    code = "from abkit.workbook import numbers; s = numbers('c1.1', 'ada'); print(s.grams, s.runs.shape)"
    done = subprocess.run([sys.executable, "-c", code], cwd=kit, capture_output=True, text=True)
    assert done.stdout == f"{grams('ada')} (3, 1)\n", done.stderr
    subprocess.run(["git", "init", "-q"], check=True)
    assert b".abkit" not in subprocess.check_output(["git", "status", "--porcelain"])


def test_numbers_once_released_never_change(abkit):
    abkit("release")
    before = [grams(who) for who in ("ada", "bo", "late")]
    write("class.csv", "id\nada\nbo\nlate\n")
    abkit("roster", "class.csv")
    write("keys/lab.py", KEY.replace("100, 90_000", "200, 70_000"))
    assert "keeps the numbers that were released" in abkit("release")
    assert [grams(who) for who in ("ada", "bo", "late")] == before
    assert load_keys(Path.cwd())["c1.1"].solved("late").grams == before[2]
    abkit("release", "--redraw")
    assert grams("ada") != before[0]


def test_another_secret_gives_other_numbers_and_lost_numbers_stop_grading(abkit):
    abkit("release")
    before = grams("ada")
    hand_in("ada", "lab/lab.ipynb")
    Path(".abkit").rename("backup")
    assert "restore .abkit/" in abkit("grade", status=1)
    assert "Restore .abkit/" in abkit("release", status=1)
    abkit("release", "--redraw")
    assert grams("ada") != before


def test_a_public_draw_runs_in_the_kit_without_the_rest_of_its_file(abkit):
    write("keys/lab.py", KEY.replace("givens=sample", "givens=sample, public=True"))
    abkit("release")
    files = unzipped(Path("handout/lab.zip").read_bytes())
    [source] = [content for name, content in files.items() if name.endswith("c1.1.py")]
    assert b"def sample" in source and b"upside" not in source


def test_an_answer_cannot_carry_a_hidden_test_into_the_feedback(abkit):
    notebook = cells()
    notebook[3:3] = [notebook.pop(-2), notebook.pop()]
    write_notebook(MASTER, notebook)
    abkit("release")
    spy = "seen = []\ndef litres(ml):\n    seen.append(ml)\n    return ml / 1000"
    hand_in("ada", "lab/lab.ipynb", litres=spy, ex_c1_1_answer="moles = sum(seen) + 0.5")
    abkit("grade")
    page = Path("feedback/ada/lab/lab.html").read_text()
    assert "moles = 0.5" in page and "It passed." in page and "337" not in page


def test_every_method_of_the_generator_is_a_frozen_one():
    """The oracle is NumPy's `RandomState`, whose streams NEP 19 freezes."""
    rng, twin = StableGenerator("a"), np.random.RandomState(StableGenerator("a").bit_generator)
    assert isinstance(rng, np.random.Generator)
    assert (rng.binomial(50, 0.3), rng.normal(), rng.integers(3, 9, endpoint=True)) == (
        *(twin.binomial(50, 0.3), twin.normal(), twin.randint(3, 10)),
    )
    with pytest.raises(AttributeError, match="frozen"):
        rng.permuted([1, 2])


def change(place, **fields):
    def edit(notebook):
        flags = notebook[place]["metadata"]["nbgrader"]
        notebook[place]["source"] = fields.pop("source", notebook[place]["source"])
        flags |= fields

    return edit


MODEL = cell("ex-c1-1-prose", "manual", "A model answer.", 1, "markdown")
SCHEME = "<!-- BEGIN MARK SCHEME -->\nRubric\n<!-- END MARK SCHEME -->"


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda n: n.append(cell("ex-c1-1-prose", "task", "Model", 1, "markdown")), "handed out"),
        (
            lambda n: n.append(cell("ex-c1-1-prose", "given", "Model", kind="markdown")),
            "handed out",
        ),
        (lambda n: n.append(cell("more", "given", solution("x = 1"))), "is not an answer cell"),
        (lambda n: n.extend([MODEL, cell("cell-1f", "task", SCHEME, 0, "markdown")]), "a rubric"),
        (change(1, source="from abkit.workbook import numbers"), "import check"),
        (change(6, source=f'check("c1.1")\n{hidden("assert 1")}'), "and nothing else"),
        (change(6, grade_id="cell-77"), "should be ex-c1-1-check"),
        (change(4, source="salt = None"), 'no cell calls numbers("c1.1", who)'),
        (change(7, source=solution("litres = abs")), "litres-test does not earn full marks"),
    ],
)
def test_a_slip_in_the_master_stops_the_release(abkit, edit, cause):
    edit(notebook := cells())
    write_notebook(MASTER, notebook)
    assert cause in abkit("release", status=1)
    assert not Path("release").exists() and not list(Path(".abkit").glob("numbers/*.zip"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1 / g._moles", "1 / g.mole", "'upside down' stops with AttributeError"),
        ("1 / g._moles", "1 / (g.grams % 3)", "ZeroDivisionError"),
        ("1 / g._moles", "g._moles * (1 + g.grams % 3)", "passes as the right `moles`"),
        ('"Divide grams by the molar mass."', '("Divide",)', "fails"),
        ("givens=sample", "givens={'_moles': 2}", "givens are fixed"),
        ('{"ml": rng.normal(20, 1, 3)}', "rng.normal(20, 1, (3, 2))", "would not get the `runs`"),
        ('"NaCl"', "{1, 2}", "a draw gives numbers, text"),
    ],
)
def test_a_slip_in_the_key_stops_the_release(abkit, old, new, cause):
    write("keys/lab.py", KEY.replace(old, new))
    assert cause in abkit("release", status=1)
    assert json.loads(Path(MASTER).read_bytes()) and not Path("release").exists()
