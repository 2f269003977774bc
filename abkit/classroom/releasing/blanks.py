"""The students' version of a master."""

import json
from typing import Any
from urllib.parse import quote

import nbformat
from nbgrader.nbgraderformat import MetadataValidator
from nbgrader.preprocessors import CheckCellMetadata, ClearOutput, ComputeChecksums, LockCells

from abkit.course import Master
from abkit.errors import UserError
from abkit.exercises.cells import NOTEBOOK_METADATA

_KEPT_METADATA = ("nbgrader", "tags")


def blank_notebook(master: Master) -> Any:
    """The notebook with no solution, hidden test, rubric, explanation or output in it."""
    notebook = nbformat.v4.to_notebook_json(json.loads(json.dumps(master.document)))
    pairs = zip(notebook.cells, master.cells, strict=True)
    notebook.cells = [raw for raw, cell in pairs if cell.id in master.released]
    for raw, cell in zip(notebook.cells, master.handed_out, strict=True):
        raw.source = master.released[cell.id]
        attachments = raw.pop("attachments", {}).items()
        if shown := {n: a for n, a in attachments if n in raw.source or quote(n) in raw.source}:
            raw.attachments = shown
        if master.has_roles:
            raw.metadata = {key: raw.metadata[key] for key in _KEPT_METADATA if key in raw.metadata}
    kept = {key: notebook.metadata[key] for key in NOTEBOOK_METADATA if key in notebook.metadata}
    notebook.metadata = nbformat.from_dict(NOTEBOOK_METADATA | ({} if master.has_roles else kept))
    try:
        notebook = MetadataValidator().upgrade_notebook_metadata(notebook)
        for step in (LockCells, ClearOutput, ComputeChecksums, CheckCellMetadata):
            notebook, _ = step(config=master.course.config).preprocess(notebook, {})
    except (RuntimeError, ValueError, nbformat.ValidationError) as error:
        raise UserError(f"{master.path.name}: {str(error).splitlines()[0]}") from error
    return notebook
