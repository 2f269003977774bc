"""Stop nbgrader from running its stock steps on our course, as it does after a syntax error.

`nbgrader_config.json` names this class, and nbgrader reads that file even when it cannot read
`nbgrader_config.py`. Only the stock steps make an exporter, and they do so before anything else.
"""

from pathlib import Path
from typing import Any

from nbconvert.exporters import NotebookExporter
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException

from abkit.materials import CONFIG_FILE, GUARD_FILE


class StockStepsGuard(NotebookExporter):
    """nbgrader's usual exporter, in any course but one that has the guard file."""

    def __init__(self, *, parent: Any, **options: Any) -> None:
        ours = isinstance(parent, Autograde | GenerateAssignment | GenerateFeedback)
        if ours and Path(parent.coursedir.root, GUARD_FILE).exists():
            message = f"{CONFIG_FILE} did not plug abkit in. Fix the error in it, shown above."
            parent.log.error(message)
            raise NbGraderException(message)
        super().__init__(parent=parent, **options)
