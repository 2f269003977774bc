"""Releasing, the handout, and an instructor's own exercises."""

import json
import shutil
from pathlib import Path

import pytest
from packaging.utils import parse_wheel_filename

from abkit.exercises.cells import read_master
from abkit.materials import masters
from tests.classroom import term
from tests.classroom.term import edit, tree, unzipped, work, write

MASTER = "source/quiz/quiz.ipynb"


def kit():
    [wheel] = Path("handout").glob("*.whl")
    return wheel


def test_a_handout_holds_nothing_secret(abkit, course):
    for name in ("data.csv", "Solutions.pdf", "answers.csv", "draft.ipynb"):
        write(f"source/quiz/{name}", "")
    for name in ("0_a.ipynb", "1_b.ipynb", "2_c.ipynb", "glossary.md", "manual/instructor.md"):
        write(f"course/{name}", "")
    write("source/exam/exam.ipynb", "an unreleased draft, which is not even a notebook")
    edit("abkit.toml", "# percent_per_day = 0", "percent_per_day = 12.5")
    said = abkit("release", "quiz")
    assert "with data.csv" in said and said.count("held back") == 3

    files = unzipped(Path("handout/quiz.zip").read_bytes())
    assert {name.removeprefix("quiz/") for name in files} == {
        *("README.md", kit().name, "assignment/quiz.ipynb", "assignment/data.csv"),
        *("lessons/0_a.ipynb", "lessons/1_b.ipynb", "lessons/glossary.md"),
    }
    for words in ("1 March 2027, 23:59 America/Los_Angeles", "12.5%", f"./{kit().name}[lab]"):
        assert words in files["quiz/README.md"].decode()
    inside = unzipped(files.pop(f"quiz/{kit().name}"))
    parts = {name.split("/")[1] for name in inside if name.startswith("abkit/")}
    subject = {"stats", "simulate", "data", "explorers", "figures", "readouts", "investigations"}
    assert parts == {"__init__.py", "workbook", *subject}
    handed = b"".join([*files.values(), inside["abkit/workbook/handed_out/forms.json"]])
    secrets = ("5 - 4", "rate_b - rate_a", "Either alone", "Rubric", "0.2945", "percent for points")
    assert not [secret for secret in (*secrets, "A lift is B minus A") if secret.encode() in handed]


def test_an_unreleased_exercise_of_ones_own_is_not_in_the_kit(abkit, course):
    for old, new in (
        ("keys/quiz.py", "keys/exam.py"),
        ("source/quiz/quiz.ipynb", "source/exam/exam.ipynb"),
    ):
        write(new, Path(old).read_text().replace("6.1", "7.1").replace("ex-6-1", "ex-7-1"))
    for name, expected in (("quiz", {"6.1"}), ("exam", {"6.1", "7.1"})):
        abkit("release", name)
        forms = json.loads(unzipped(kit().read_bytes())["abkit/workbook/handed_out/forms.json"])
        assert {form["exercise"] for form in forms} == expected


def test_the_kits_version_rises_only_when_it_changes(abkit, course):
    versions = []
    for old, new in [("0.2945", "0.29"), ("0.29", "0.28"), ("lift in percentage", "lift, in")]:
        edit("keys/quiz.py", old, new)
        abkit("release")
        versions.append(parse_wheel_filename(kit().name)[1])
    assert versions[0] == versions[1] < versions[2]


@pytest.mark.parametrize(
    ("path", "old", "new", "cause"),
    [
        (MASTER, "5 - 4", "5 + 4", "its own solution to 6.1 does not earn full marks"),
        (
            MASTER,
            '"def relative_lift',
            '"lift = 1\\n", "def relative_lift',
            "left blank, 6.1 earns",
        ),
        ("keys/quiz.py", '"6.1"', '"6.2"', "has no key in keys/"),
        ("keys/quiz.py", "g.rate_b - g", "g.rate_c - g", "The key to 6.1 fails"),
    ],
)
def test_a_faulty_exercise_is_not_released(abkit, course, path, old, new, cause):
    before = tree("release")
    edit(path, old, new)
    assert cause in abkit("release", "--due", "2030-01-01 12:00 UTC", status=1)
    assert tree("release") == before and not Path("handout").exists()


def test_a_mended_prompt_and_new_points_lose_nothing(abkit, course):
    abkit("roster", write("list.csv", "id\nada\n"))
    abkit("collect", "quiz", write("ada.ipynb", work(prose="Both.")))
    abkit("grade")
    term.mark_by_hand("ada", 1.5, "Why?")
    edit(MASTER, "A converts", "Model A converts")
    edit(MASTER, '"points": 8', '"points": 4')
    abkit("release")
    abkit("grade")
    abkit("export", "--output", "grades.csv")
    row = term.grades()["ada"]
    assert (row["score"], row["max_score"], row["comments"]) == ("5.5", "6", "6.1: Why?")
    assert row["duedate"] == "2027-03-02T07:59:00Z"


def test_a_built_in_exercise_can_be_changed_and_others_dropped(abkit, tmp_path, monkeypatch):
    abkit("init", tmp_path)
    monkeypatch.chdir(tmp_path)
    master = masters(tmp_path)["level2_application"]
    for other in set(masters(tmp_path).values()) - {master}:
        shutil.rmtree(other.parent)
    notebook = json.loads(master.read_bytes())
    pairs = zip(notebook["cells"], read_master(master), strict=True)
    notebook["cells"] = [raw for raw, cell in pairs if cell.exercise in ("", "2.1")]
    write(master, json.dumps(notebook))
    key = 'Exercise("2.1", reread="", hints=[], parts=[Number("rate_a", "ours", lambda g: 0.05)])'
    write("keys/mine.py", f"from abkit.exercises import *\nEXERCISES = [{key}]")
    abkit("release")
    [form] = json.loads(unzipped(kit().read_bytes())["abkit/workbook/handed_out/forms.json"])
    assert [field["label"] for field in form["fields"]] == ["ours"]
