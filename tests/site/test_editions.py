"""What an instructor keeps back is nowhere in the output, and their own files are safe."""

import json
import re
import shutil

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import abkit.site
from abkit.course import Course
from abkit.errors import UserError
from abkit.exercises.cells import read_master
from abkit.materials import MATERIALS
from abkit.site import build_site
from abkit.site.contents import choose_sheets
from abkit.site.publish import MANIFEST, publish
from tests.curriculum.catalogue import keys_of, master_of
from tests.site.built import article, texts

LEVEL_2 = "source/level2_application/level2_application.ipynb"
KEY = """
from abkit.exercises import Exercise, Mistake, Number
slip = Mistake("slip", lambda g: 7, "Quokka <img src=x> {value}")
part = Number("herd", "the <b>herd</b>", lambda g: 86753, mistakes=[slip])
EXERCISES = [Exercise("%s", reread="the notes", hints=["Quokka hint"], parts=[part])]
"""


def build(root, output, without=(), own=False):
    return build_site(root, output, without_solutions=without, own_exercises=own)


def edit(path, cell_id, change):
    notebook = nbformat.read(path, 4)
    cell = next(cell for cell in notebook.cells if cell.id == cell_id)
    cell.source = change(cell.source)
    nbformat.write(notebook, path)


def add_key(root, exercise):
    (root / "keys").mkdir(exist_ok=True)
    (root / "keys" / f"key_{exercise}.py").write_text(KEY % exercise)


def add_assignment(root):
    answer = "### BEGIN SOLUTION\nherd = 86753\n### END SOLUTION"
    cells = [
        new_markdown_cell("# Quokkas", id="title"),
        new_markdown_cell("## 6.1 Count the quokkas", id="ex-6-1"),
        new_code_cell("print('<script>quokka</script>')", id="ex-6-1-givens"),
        new_code_cell("import matplotlib.pyplot as plt\nplt.plot([1]);", id="ex-6-1-givens-2"),
        new_code_cell(answer, id="ex-6-1-answer"),
        new_code_cell('check("6.1")', id="ex-6-1-check"),
    ]
    (root / "source" / "extra").mkdir()
    nbformat.write(new_notebook(cells=cells), root / "source" / "extra" / "extra.ipynb")
    add_key(root, "6.1")


def test_own_exercises_on_request_and_then_nothing_of_what_is_kept_back(
    course, site, tmp_path, monkeypatch, capsys
):
    monkeypatch.setenv("XDG_CACHE_HOME", str(site.cache))
    output = shutil.copytree(site.folder, tmp_path / "site")
    (output / "CNAME").write_text("example.org")
    shutil.copytree(
        MATERIALS / "course" / "site",
        course / "course" / "site",
        ignore=shutil.ignore_patterns("*.ipynb"),
    )
    add_assignment(course)
    level_1 = course / "source" / master_of(1).stem / master_of(1).name
    edit(level_1, "ex-1-3", lambda text: f"{text}\n\nQuokkas too.")

    assert build(course, output, own=True) == output / "index.html"
    own = article(output / "exercises" / "extra.html")
    assert own.select_one(".ab-solution dd").get_text() == "86,753"
    assert "<script>quokka</script>" in own.get_text() and "<b>herd</b>" in own.get_text()
    assert (output / "exercises" / own.select_one("img.ab-figure")["src"]).is_file()
    assert any(
        "Quokka &lt;img" in m for m in json.loads(own.find(id="ab-tables").string)["messages"]
    )
    before = texts(output)
    assert "Quokkas too" in before[f"exercises/{level_1.stem}.html"]

    build(course, output, without=["level2_application"])
    after = texts(output)
    assert "Left out, as your own or built on your own: extra, 1.3. " in capsys.readouterr().err
    assert not [name for name, text in after.items() if re.search("(?i)quokka", name + text)]
    assert after["CNAME"] == "example.org"
    assert "ab-tables" in after[f"exercises/{level_1.stem}.html"]
    assert not (output / "frames").exists()

    cells = read_master(master_of(2))
    secret = [c.source for c in cells if c.role in ("why", "rubric", "prose", "answer")]
    secret += [hint for key in keys_of(2) for hint in key.hints]
    handed_out = " ".join(c.blank for c in cells if c.role not in ("why", "rubric"))
    phrases = set(re.findall(r"[A-Za-z ,]{50,}", "|".join(secret))) | {"0.003542", "vouch"}
    phrases = {phrase for phrase in phrases if phrase not in handed_out}
    level_2 = "exercises/level2_application.html"
    assert sum(phrase in before[level_2] for phrase in phrases) > 50
    ours = "".join(text for name, text in after.items() if not name.startswith(("_st", "refer")))
    assert [phrase for phrase in phrases if phrase in ours] == []
    assert "ab-tables" not in after[level_2]
    # A docstring's example may be the answer to an exercise.
    for name, example in [("reference/stats.html", "highlight-pycon"), ("searchindex.js", ">>>")]:
        assert example in before[name] and example not in after[name]

    page = article(output / level_2)
    assert len(page.select("h2")) == len(keys_of(2))
    assert not page.select("form, .ab-solution, .ab-hint, .ab-why, .ab-model")
    assert "def two_proportion_z" in page.get_text() and "worked example" in page.get_text()


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda root: None, []),
        (lambda root: add_key(root, "2.9"), ["2.9"]),
        (lambda root: edit(root / LEVEL_2, "ex-2-5-why", str.upper), ["2.5"]),
        (lambda root: edit(root / LEVEL_2, "ex-2-1-answer", str.upper), ["2.1", "2.2"]),
        (add_assignment, ["extra"]),
    ],
)
def test_what_counts_as_an_instructors_own(course, change, expected):
    change(course)
    levels, left_out = choose_sheets(Course(course), [], own_exercises=False)
    assert left_out == expected
    assert not {name for level in levels for name in (level.name, *level.exercises)} & {*expected}
    assert choose_sheets(Course(course), [], own_exercises=True)[1] == []


def test_a_level_is_named_by_number_or_folder_and_a_wrong_name_is_refused(course, tmp_path):
    for name in ("2", "level2_application"):
        levels, _ = choose_sheets(Course(course), [name], own_exercises=False)
        assert [level.solutions for level in levels] == [True, False]
    with pytest.raises(UserError, match="'7'"):
        build(course, tmp_path / "site", without=["7"])
    assert not (tmp_path / "site").exists()


def test_a_folder_that_is_not_our_site_is_left_alone(course, tmp_path):
    (tmp_path / "mine").mkdir()
    (thesis := tmp_path / "mine" / "index.html").write_text("mine")
    for output, cause in [
        (thesis.parent, "did not write"),
        (thesis, "is a file"),
        (course / "source" / "level1_recognition" / "site", "cannot go inside"),
        (tmp_path, "holds abkit's cache"),
    ]:
        with pytest.raises(UserError, match=cause):
            build(course, output)
    assert thesis.read_text() == "mine"


def test_a_file_that_we_did_not_write_is_never_replaced_or_removed(tmp_path):
    output = tmp_path / "site"
    publish({"a/old.html": b"old"}, output)
    (output / "new.html").write_text("mine")
    with pytest.raises(UserError, match="in the way"):
        publish({"new.html": b"ours"}, output)
    assert texts(output).keys() == {"a/old.html", "new.html", MANIFEST}
    (tmp_path / "beside").write_text("mine")
    (output / MANIFEST).write_text('["../beside"]')
    with pytest.raises(UserError, match="damaged"):
        publish({}, output)
    assert (tmp_path / "beside").exists()


def test_a_cell_that_fails_is_named_and_nothing_is_published(course, tmp_path):
    shutil.rmtree(course / "source")
    (course / "source" / "quiz").mkdir(parents=True)
    notebook = new_notebook(cells=[new_code_cell("1 / 0", id="share")])
    nbformat.write(notebook, course / "source" / "quiz" / "quiz.ipynb")
    with pytest.raises(UserError, match=r"quiz\.ipynb: the cell share stopped with ZeroDivision"):
        build(course, tmp_path / "site", own=True)
    assert not (tmp_path / "site").exists()


def test_without_the_extra_it_says_what_to_install(course, tmp_path, monkeypatch):
    monkeypatch.setattr(abkit.site, "find_spec", lambda name: None)
    with pytest.raises(UserError, match=r"pip install .*\[site\]"):
        build(course, tmp_path / "site")
