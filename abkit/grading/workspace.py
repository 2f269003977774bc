"""What a notebook has round it while it runs: its files, its libraries and its personal numbers."""

import errno
import shutil
import tempfile
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from abkit.course import Assignment
from abkit.exercises.handed_out import number_files
from abkit.files import write_whole
from abkit.grading.process import Runner
from abkit.grading.session import Session
from abkit.grading.submission import RECEIPTS, Submission
from abkit.grading.worker.steps import UseNumbers
from abkit.limits import Limits
from abkit.materials import READ_ONLY

LEAST_FREE_BYTES = 2**20
_DISK_FULL = tuple(f"[Errno {number}]" for number in (errno.ENOSPC, errno.EDQUOT))


class Workspace:
    """Prepared once for an assignment. At most `jobs` notebooks run in it at a time."""

    def __init__(self, assignment: Assignment, runner: Runner, limits: Limits, jobs: int) -> None:
        self._runner, self._limits, self._jobs = runner, limits, threading.Semaphore(jobs)
        self.files = {name: path.read_bytes() for name, path in assignment.grading_files.items()}
        # nbgrader can be told of files that students edit.
        excluded = assignment.course.config.Autograde.get("exclude_overwriting", {})
        self._editable = set(excluded.get(assignment.name, ()))
        self._given = {*RECEIPTS, *(n.name for n in assignment.support_files)} - self._editable
        self._numbers = Path(tempfile.mkdtemp(dir=runner.scratch / READ_ONLY))
        for name, content in number_files(assignment.keys.values()).items():
            write_whole(self._numbers / name, content)
        runner.preload(assignment.libraries, self._numbers)

    def own_files(self, submission: Submission) -> dict[Path, str]:
        """A digest of each file that is not a notebook, a receipt or one that was handed out."""
        return {
            name: digest
            for name, digest in submission.digests.items()
            if name.name not in self._given and ".ipynb" not in name.name.lower()
        }

    @contextmanager
    def session(self, submission: Submission, notebook: Path) -> Iterator[Session]:
        """A fresh process, in a folder with the student's files and the assignment's over them."""
        beside = submission.beside(notebook).items()
        own = {name: file for name, file in beside if name.name not in (*RECEIPTS, notebook.name)}
        edited = {name: file for name, file in own.items() if any(map(name.match, self._editable))}
        files, set_up = own | self.files | edited, UseNumbers(self._numbers)
        with self._jobs, closing(Session(self._runner, self._limits, files, set_up)) as session:
            yield session
            self._require_room(session)

    def _require_room(self, session: Session) -> None:
        """A full disk is this machine's fault, so it must not become a mark."""
        scratch = self._runner.scratch
        was_full = any(error.message.startswith(_DISK_FULL) for error in session.errors())
        if was_full or shutil.disk_usage(scratch).free < LEAST_FREE_BYTES:
            raise OSError(errno.ENOSPC, "The disk for temporary files is full", str(scratch.parent))
