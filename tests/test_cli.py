"""The command line itself. tests/classroom drives each command through it."""

import subprocess
import sys
import types
from pathlib import Path

import pytest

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


def test_the_demo_goes_from_roster_to_grades(tmp_path, monkeypatch):
    level2 = masters(MATERIALS)["level2_application"]
    monkeypatch.setattr("abkit.classroom.folders.masters", lambda _: {level2.stem: level2})
    assert main(["demo", str(tmp_path), "--students", "10"]) == 0
    rows = term.grades(tmp_path / "grades.csv").values()
    assert [row["status"] for row in rows].count("missing") == 1
    assert len(list(tmp_path.glob("feedback/made-up-*/*/*.html"))) == 9
    report = term.page_text(tmp_path / "reports" / f"{level2.stem}.html")
    assert "Teach again" in report and "Ada Made-up" in report
