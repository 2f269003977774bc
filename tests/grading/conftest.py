from pathlib import Path
from types import SimpleNamespace

import pytest

from abkit.classroom.folders import make_course
from abkit.course import Course
from abkit.grading.grader import Grader
from abkit.grading.submission import Submission
from abkit.limits import Limits

TIGHT = Limits(cpu_seconds=1, waiting_seconds=0.5, memory_mb=300, processes=20, file_mb=40)


@pytest.fixture
def marked(runner):
    """Restore, run and mark a paper. The result also lists the parts that lost their marks."""

    def mark(paper, files=(), limits=TIGHT, runner=runner):
        handed_in = {Path(paper.assignment.master_path.name): paper.bytes()}
        handed_in |= {Path(name): content for name, content in dict(files).items()}
        result, graded = Grader(paper.assignment, runner, limits).grade(Submission(handed_in, []))
        notebook = graded[Path(paper.assignment.master_path.name)]
        waiting = [cell.exercise for cell in paper.assignment.cells if cell.id in result.reviews]
        parts = [part for verdict in result.verdicts.values() for part in verdict.parts]
        lost = {part.name: part for part in parts if part.status != "right"}
        return SimpleNamespace(
            **vars(result),
            lost=lost,
            notebook=notebook,
            files=graded,
            waiting=waiting,
            stored=result.to_json(),
        )

    return mark


@pytest.fixture
def course(tmp_path):
    make_course(tmp_path / "course")
    return Course(tmp_path / "course")
