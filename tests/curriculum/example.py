"""The made-up student's graded work in `autograded/`. Run this file to write it anew."""

import shutil
import tempfile
from pathlib import Path

import nbformat

from abkit.classroom import made_up
from abkit.classroom.folders import make_course
from abkit.classroom.grade_class import grade_class
from abkit.course import Course
from abkit.files import write_whole
from abkit.grading.runners import open_runner
from abkit.materials import MATERIALS


def graded_example(runner, folder):
    """Each graded notebook, by its place in the repository."""
    make_course(folder)
    shutil.copytree(MATERIALS / "release", folder / "release")
    course, students = Course(folder), made_up.student_ids(1)
    for assignment in course.assignments():
        made_up.submit(assignment, students[0])
        grade_class(assignment, students, runner, limits=course.limits)
    graded = folder.glob("autograded/*/*/*.ipynb")
    return {MATERIALS / path.relative_to(folder): path.read_bytes() for path in graded}


if __name__ == "__main__":
    with open_runner(MATERIALS, unconfined=True) as runner, tempfile.TemporaryDirectory() as folder:
        for path, notebook in graded_example(runner, Path(folder)).items():
            write_whole(path, f"{nbformat.writes(nbformat.reads(notebook, 4))}\n".encode())
