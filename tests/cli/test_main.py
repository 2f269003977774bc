"""The command line itself. tests/classroom drives each command through it."""

import subprocess
import sys
import types
from pathlib import Path

import pytest

from abkit.classroom.upgrading.manifest import MANIFEST_FILE
from abkit.cli import main
from abkit.materials import MATERIALS, masters
from tests.classroom import term


def loaded_by(code):
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return set(done.stderr.split()) & {"numpy", "nbgrader", "sqlalchemy", "IPython", "jinja2"}


def test_help_loads_nothing_heavy():
    assert not loaded_by("from abkit.cli import main; main(['--help'])")


def test_grade_starts_its_runner_before_anything_heavy(tmp_path, monkeypatch):
    main(["init", str(tmp_path)])
    monkeypatch.chdir(tmp_path)
    stop = "from abkit.grading import runners; runners.open_runner = lambda *a, **k: sys.exit()"
    assert not loaded_by(f"{stop}; from abkit.cli import main; main(['grade']); sys.exit(2)")


def test_site_takes_the_enclosing_course_or_the_installed_one(tmp_path, monkeypatch, capsys):
    calls = []
    site = types.ModuleType("abkit.site")
    site.build_site = lambda *paths, **options: calls.append((*paths, options)) or "index.html"
    monkeypatch.setitem(sys.modules, "abkit.site", site)
    monkeypatch.chdir(tmp_path)
    main(["site"])
    assert capsys.readouterr().out == "index.html\n"
    main(["init", "."])
    main(["site", "--output", "out", "--without-solutions", "4", "5", "--own-exercises"])
    assert calls == [
        (MATERIALS, Path("site"), {"without_solutions": [], "own_exercises": False}),
        (tmp_path, Path("out"), {"without_solutions": ["4", "5"], "own_exercises": True}),
    ]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("report", "not a course folder"),
        ("upgrade", "not in a workbook or a course folder"),
        ("upgrade nowhere", "not a folder"),
        ("release 1 --due tomorrow", "cannot be read"),
        ("export --output grades.xlsx", "must end in .csv"),
        ("export --output grades.csv --scale", "--template"),
        ("collect 1 . --zone UTC", "--worksheet"),
    ],
)
def test_a_mistake_takes_one_line(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(words.split()) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert cause in line


def test_init_and_learn_write_over_nothing(tmp_path, monkeypatch):
    settings = term.write(tmp_path / "course" / "abkit.toml", "mine")
    assert main(["init", str(settings.parent)]) == 1
    assert term.tree(settings.parent) == {"abkit.toml": b"mine"}

    for name in ("course/0_a.ipynb", "source/a/a.ipynb", "release/a/a.ipynb"):
        term.write(tmp_path / "installed" / name, name)
    monkeypatch.setattr("abkit.classroom.folders.MATERIALS", tmp_path / "installed")
    term.write(tmp_path / "mine" / "lessons" / "0_a.ipynb", "my notes")
    assert main(["learn", str(tmp_path / "mine"), "--no-open"]) == 0
    (tmp_path / "mine" / MANIFEST_FILE).unlink()
    assert term.tree(tmp_path / "mine") == {
        "exercises/a.ipynb": b"release/a/a.ipynb",
        "lessons/0_a.ipynb": b"my notes",
    }


def test_the_demo_goes_from_roster_to_grades(tmp_path, monkeypatch):
    first_two = dict(list(masters(MATERIALS).items())[:2])
    monkeypatch.setattr("abkit.classroom.folders.masters", lambda _: first_two)
    assert main(["demo", str(tmp_path), "--students", "10"]) == 0
    statuses = [row[4] for row in term.rows_of(tmp_path / "grades.csv")[1:]]
    assert sorted(statuses[:10]) == ["graded"] * 9 + ["missing"]
    assert "awaiting marks" in statuses[10:]
    assert len(list(tmp_path.glob("feedback/made-up-*/*/*.html"))) == 18
    report = term.page_text(tmp_path / "reports" / "class.html")
    assert "Teach again" in report and "Ada Made-up" in report


def test_an_unknown_assignment_and_an_ambiguous_one_are_told_apart(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name in ("quiz_a", "quiz_b", "final"):
        term.write(f"source/{name}/{name}.ipynb", "{}")
    assert main(["history", "x"]) == main(["history", "quiz"]) == 1
    assert capsys.readouterr().err.splitlines() == [
        "abkit: No assignment is called 'x'. There are: final, quiz_a, quiz_b.",
        "abkit: 'quiz' could mean quiz_a or quiz_b. Give the full name.",
    ]
