"""Plug abkit into nbgrader's commands and Formgrader's buttons.

nbgrader has no hook early enough for most of this, so some of its methods are wrapped. They act
only on a course that asks. Other courses in the same process keep nbgrader's own, but for
the reading of due dates: a gradebook does not know its course.
"""

import sys
from pathlib import Path
from typing import Any

from abkit.classroom.plugin.wrapping import ROOTS
from abkit.materials import gradebook_url


def plug_in(config_file: str, config: Any) -> None:
    """Called by `nbgrader_config.py`. There, `c.Abkit.unconfined = True` means `--unconfined`."""
    root = Path(config_file).resolve().parent
    config.CourseDirectory.root = str(root)
    config.CourseDirectory.setdefault("db_url", gradebook_url(root))
    config.ExportApp.plugin_class = "abkit.classroom.plugin.export.Exporter"
    if "nbgrader.converters" not in sys.modules:  # an abkit command is only reading the settings
        return
    # Importing each of these wraps nbgrader's methods, once.
    from abkit.classroom.plugin import api, converters, exchange, inbound  # noqa: F401

    if "nbgrader.server_extensions.formgrader" in sys.modules:
        from abkit.classroom.plugin import formgrader  # noqa: F401
    ROOTS.add(root)
