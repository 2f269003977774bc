"""A course that holds only the manual's quiz, and the command line to drive it."""

import shutil
from contextlib import chdir, nullcontext

import pytest

from abkit.cli import main
from abkit.grading import runners
from tests.classroom.term import add_quiz


@pytest.fixture(scope="session")
def warm_runner(tmp_path_factory):
    with runners.open_runner(tmp_path_factory.mktemp("nothing"), unconfined=True) as runner:
        yield runner


@pytest.fixture
def abkit(warm_runner, monkeypatch, capsys):
    """Run a command, check its exit status, and give what it printed. All share one runner."""
    monkeypatch.setattr(runners, "open_runner", lambda *_, **__: nullcontext(warm_runner))

    def run(*words, status=0):
        capsys.readouterr()
        actual = main([str(word) for word in words])
        printed = "".join(capsys.readouterr())
        assert actual == status, printed
        return printed

    return run


@pytest.fixture(scope="session")
def released_quiz(tmp_path_factory, warm_runner):
    root = tmp_path_factory.mktemp("quiz")
    main(["init", str(root)])
    for folder in ("source", "course"):
        shutil.rmtree(root / folder)
    add_quiz(root)
    with chdir(root), pytest.MonkeyPatch.context() as patch:
        patch.setattr(runners, "open_runner", lambda *_, **__: nullcontext(warm_runner))
        assert main(["release", "--due", "2027-03-01 23:59 America/Los_Angeles"]) == 0
    shutil.rmtree(root / "handout")
    return root


@pytest.fixture
def course(released_quiz, tmp_path, monkeypatch):
    """A fresh copy as the working folder. The quiz is due at 07:59 UTC on 2 March 2027."""
    monkeypatch.chdir(shutil.copytree(released_quiz, tmp_path / "course"))
    return tmp_path / "course"
