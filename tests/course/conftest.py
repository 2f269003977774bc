"""Course folders that have nothing to do with A/B testing."""

import csv
import json
from pathlib import Path

import pytest

from tests.classroom.conftest import abkit, warm_runner  # noqa: F401
from tests.classroom.term import cell_metadata, write

_ROLES = {
    "given": "Read-only",
    "answer": "Autograded answer",
    "test": "Autograder tests",
    "manual": "Manually graded answer",
    "task": "Manually graded task",
}


def cell(name, role, source, points=None, kind="code"):
    metadata = cell_metadata(name, _ROLES[role], points)
    outputs = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "metadata": metadata, "source": source, **outputs}


def solution(code):
    return f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"


def hidden(code):
    return f"### BEGIN HIDDEN TESTS\n{code}\n### END HIDDEN TESTS"


def write_notebook(path, cells, language="python"):
    kernel = {"name": "python3", "display_name": "Python 3", "language": language}
    about = {"metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    write(path, json.dumps({"cells": cells, **about}))


def hand_in(student, released, name=None, **answers):
    """Fill in a released notebook. In an answer's ID, `_` stands for `-` too."""
    notebook = json.loads(Path("release", released).read_bytes())
    for raw in notebook["cells"]:
        grade_id = raw["metadata"].get("nbgrader", {}).get("grade_id", "")
        raw["source"] = answers.get(grade_id.replace("-", "_"), raw["source"])
    path = Path("submitted", student, released)
    write(path.with_name(name or path.name), json.dumps(notebook))


@pytest.fixture
def scores(abkit):  # noqa: F811
    def scores():
        abkit("export", "--output", "grades.csv")
        rows = csv.DictReader(Path("grades.csv").read_text(encoding="utf-8-sig").splitlines())
        return {r["student_id"]: float(r["score"]) if r["score"] else r["status"] for r in rows}

    return scores


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
