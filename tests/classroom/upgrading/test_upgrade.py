"""`abkit upgrade`, on folders that abkit 0.1.0 really made, and on a made-up next release."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from abkit.classroom import folders
from abkit.classroom.upgrading import manifest, plan
from abkit.classroom.upgrading.manifest import MANIFEST_FILE
from abkit.exercises.cells import read_master
from tests.classroom.term import edit, grades, tree, write
from tests.papers import code

STORED = Path(__file__).parents[2] / "stored"
LEVEL2 = "level2_application"
MASTER = f"source/{LEVEL2}/{LEVEL2}.ipynb"


@pytest.fixture
def old(tmp_path):
    """A workbook with three answers in level 2, and a course folder with a cut-down manual."""
    zipfile.ZipFile(STORED / "folders_format1.zip").extractall(tmp_path)
    return tmp_path


@pytest.fixture
def graded(tmp_path, monkeypatch):
    zipfile.ZipFile(STORED / "course_format1.zip").extractall(tmp_path / "graded")
    monkeypatch.chdir(tmp_path / "graded")
    return tmp_path / "graded"


def resave(path, change):
    notebook = json.loads(path.read_bytes())
    change(notebook)
    path.write_bytes(json.dumps(notebook, indent=2).replace("\n", "\r\n").encode())


def run_and_save(notebook):
    notebook["metadata"]["language_info"] = {"name": "python", "version": "3.12.1"}
    cell = next(cell for cell in notebook["cells"] if cell["cell_type"] == "code")
    cell.update(execution_count=1, outputs=[{"output_type": "stream", "text": "my output"}])
    cell["metadata"] |= {"scrolled": True, "jupyter": {"outputs_hidden": True}, "editable": True}
    cell["metadata"] |= {"tags": cell["metadata"].get("tags", [])}
    notebook["cells"].append(code(""))


def outdated(folder, files):
    return {n for n, path in files.items() if tree(folder).get(n) != path.read_bytes()}


def test_a_workbook_keeps_its_work_and_its_outputs(abkit, old, monkeypatch):
    workbook = old / "workbook"
    resave(workbook / "lessons/1_recognition.ipynb", run_and_save)
    resave(workbook / "lessons/3_analysis.ipynb", lambda n: n["cells"].append(code("mine = 1")))
    write(workbook / "lessons/4_synthesis.ipynb", '{"cells": [')
    hidden = {"jupyter": {"source_hidden": True}}
    resave(workbook / "lessons/5_mastery.ipynb", lambda n: n["cells"][0]["metadata"].update(hidden))
    write(workbook / "notes.txt", "mine")
    before = tree(workbook)
    monkeypatch.chdir(workbook / "lessons")
    assert "exercises/level1_recognition.ipynb" in abkit("upgrade", "--dry-run")
    assert tree(workbook) == before

    said, after = abkit("upgrade"), tree(workbook)
    kept = {"lessons/5_mastery.ipynb"}
    kept |= {f"exercises/{LEVEL2}.ipynb", "lessons/3_analysis.ipynb", "lessons/4_synthesis.ipynb"}
    assert outdated(workbook, folders.workbook_files()) == kept
    assert set(re.findall(r"^  (\S+)", said.partition("To keep")[2], re.M)) == kept
    assert all(after[name] == before[name] for name in (*kept, "notes.txt"))
    [copy] = workbook.glob("before-upgrade/*/*/*")
    assert copy.read_bytes() == before["lessons/1_recognition.ipynb"]
    assert "nothing to replace" in abkit("upgrade") and tree(workbook) == after

    abkit("upgrade", "--replace", "3_analysis.ipynb")
    assert outdated(workbook, folders.workbook_files()) == kept - {"lessons/3_analysis.ipynb"}
    assert before["lessons/3_analysis.ipynb"] in tree(workbook / "before-upgrade").values()


def test_an_old_workbook_works_with_no_upgrade(abkit, old):
    before = tree(old / "workbook")
    assert "abkit upgrade" in abkit("learn", old / "workbook", "--no-open")
    assert tree(old / "workbook").items() > before.items()
    notebook = nbformat.read(old / f"workbook/exercises/{LEVEL2}.ipynb", 4)
    solutions = {cell.id: cell for cell in read_master(old / "course" / MASTER)}
    for cell in notebook.cells:
        cell.source = solutions[cell.id].worked if "-answer" in cell.id else cell.source
    notebook.cells.insert(2, returning := nbformat.v4.new_code_cell("summary(2)"))
    folder = {"metadata": {"path": old / "workbook/exercises"}}
    NotebookClient(notebook, force_raise_errors=True, resources=folder).execute()
    assert "Solved: 2.1, 2.3, 2.4." in returning.outputs[0].data["text/plain"]
    assert "13 of 13" in notebook.cells[-1].outputs[0].data["text/plain"]


def test_the_old_masters_release_with_todays_keys(abkit, old, monkeypatch):
    monkeypatch.chdir(old / "course")
    assert abkit("release").count("Released level") == 5


def test_a_course_keeps_edits_removals_and_released_masters(abkit, old, monkeypatch):
    monkeypatch.chdir(course := old / "course")
    write(f"release/{LEVEL2}/{LEVEL2}.ipynb", "as released")
    write("submitted/ada/level1_recognition/work.ipynb", "as handed in")
    edit("nbgrader_config.py", '"abkit"', '"stats101"')
    shutil.rmtree("source/level5_mastery")

    def worth_more(notebook):
        cell = next(cell for cell in notebook["cells"] if cell["id"] == "ex-3-1-check")
        cell["metadata"]["nbgrader"]["points"] += 1

    resave(course / "source/level3_analysis/level3_analysis.ipynb", worth_more)
    (private := course / "source/level4_synthesis/level4_synthesis.ipynb").chmod(0o600)
    before, said = tree(course), abkit("upgrade")
    assert said.splitlines()[2:4] == ["  level1_recognition", f"  {LEVEL2}"]
    left = {n for n in outdated(course, folders.course_files()) if "manual" not in n}
    assert {name.split("/")[-1][:6] for name in left} == {"nbgrad", *(f"level{n}" for n in "1235")}
    untouched = {n for n in before if n.startswith(("release", "submitted"))} | left
    assert all(tree(course).get(name) == before.get(name) for name in untouched)
    assert private.stat().st_mode & 0o777 == 0o600


def test_no_mark_changes(abkit, graded):
    def scores():
        abkit("export", LEVEL2, "--output", graded.parent / "now.csv")
        return {s: (r["status"], r["score"]) for s, r in grades(graded.parent / "now.csv").items()}

    then = scores()
    before = {name: data for name, data in tree(graded).items() if "/" in name or ".db" in name}
    assert LEVEL2 in abkit("upgrade")
    assert tree(graded).items() > before.items() and scores() == then
    assert not (graded / "course").exists()  # this instructor has none of our lessons

    assert "its scores are stale" in abkit("upgrade", "--replace", MASTER)
    assert scores() != then
    [copy] = graded.glob(f"before-upgrade/*/{MASTER}")
    copy.replace(MASTER)
    assert scores() == then


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Stand in a release that has these pages."""

    def install(version, **pages):
        root = tmp_path / version
        for name in ("source/a/a.ipynb", "nbgrader_config.py", "nbgrader_config.json"):
            write(root / name, "")
        for name, text in pages.items():
            write(root / "course" / f"{name}.md", text)
        monkeypatch.setattr(folders, "MATERIALS", root)
        for module in (manifest, plan):
            monkeypatch.setattr(module, "__version__", version)

    return install


def test_a_later_release_knows_a_folder_by_its_manifest(abkit, install, tmp_path):
    install("7.0", same="1", newer="1\n", edited="1", dropped="1", loved="1", linked="1")
    abkit("init", course := tmp_path / "course")
    for name, text in {"edited": "mine", "loved": "mine", "clash": "mine"}.items():
        write(course / "course" / f"{name}.md", text)
    write(course / "course/newer.md", "\ufeff1\r\n")
    (course / "course/linked.md").replace(tmp_path / "shared.md")
    (course / "course/linked.md").symlink_to(tmp_path / "shared.md")
    for version in "8", "10":
        pages = dict.fromkeys(["newer", "edited", "added", "clash", "linked"], version)
        install(version, same="1", **pages)
        abkit("upgrade", course)
        assert {name[:-3]: text.decode() for name, text in tree(course / "course").items()} == {
            **dict.fromkeys(["edited", "loved", "clash"], "mine"),
            **dict.fromkeys(["newer", "added"], version),
            **dict.fromkeys(["same", "linked"], "1"),
        }
    install("9")
    assert "Install the newer release" in abkit("upgrade", course, status=1)


@pytest.mark.parametrize("text", ["<<<<<<< HEAD", "[]", '{"abkit": "1", "files": {"../x": ""}}'])
def test_a_damaged_manifest_stops_an_upgrade_and_nothing_else(abkit, old, text):
    abkit("learn", workbook := old / "workbook", "--no-open")
    write(workbook / MANIFEST_FILE, text)
    before = tree(old)
    assert "is damaged" in abkit("upgrade", workbook, status=1)
    abkit("learn", workbook, "--no-open")
    assert tree(old) == before


def test_an_adopted_course_gets_none_of_our_lessons(abkit, tmp_path):
    write(tmp_path / "source/ps1/problem1.ipynb", "{}")
    abkit("init", "--existing", tmp_path)
    before = tree(tmp_path)
    abkit("upgrade", tmp_path)
    assert tree(tmp_path) == before
