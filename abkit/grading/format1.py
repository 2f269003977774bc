"""Tell whether a result that abkit 0.1.0 stored is still for today's work, master and keys.

Its one fingerprint covered that release's own code too, so `format1.bin` has the SHA-256 of each
of those files, in order.
"""

import hashlib
from functools import lru_cache
from pathlib import Path

from abkit.course import Assignment
from abkit.grading.submission import Submission
from abkit.materials import KEYS_FOLDER


def is_unchanged(assignment: Assignment, submission: Submission, fingerprint: str) -> bool:
    """Whether that release would give the same fingerprint today."""
    return submission.digest_with(_version(assignment)) == fingerprint


@lru_cache(maxsize=8)
def _version(assignment: Assignment) -> str:
    keys = sorted((assignment.course.root / KEYS_FOLDER).glob("[!.]*.py"))
    paths = [assignment.master_path, *assignment.support_files.values(), *keys]
    own = b"".join(hashlib.sha256(path.read_bytes()).digest() for path in paths)
    return hashlib.sha256(own + Path(__file__).with_suffix(".bin").read_bytes()).hexdigest()
