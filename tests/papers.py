"""Notebooks as students hand them in, and a way to run the commands on them."""

import copy
import json
import subprocess
import sys
from functools import cache
from pathlib import Path

from abkit.classroom.releasing.blanks import blank_notebook
from abkit.course import Course
from abkit.materials import MATERIALS


@cache
def packaged(level):
    assignment = Course(MATERIALS).assignment(str(level))
    return assignment, json.loads(json.dumps(blank_notebook(assignment.masters[0])))


def code(source, ran=None):
    cell = {"cell_type": "code", "metadata": {}, "source": source}
    return cell | {"outputs": [], "execution_count": ran}


def text(source):
    return {"cell_type": "markdown", "metadata": {}, "source": source}


class Paper:
    """A released notebook, solved unless `solved` is false. Each edit returns the paper."""

    def __init__(self, level=2, solved=True):
        self.assignment, blank = packaged(level)
        self.notebook = copy.deepcopy(blank)
        self.cells = self.notebook["cells"]
        for cell in self.assignment.handed_out:
            if solved and cell.solution:
                self[cell.id]["source"] = cell.worked

    def __getitem__(self, cell_id):
        return next(cell for cell in self.cells if cell.get("id") == cell_id)

    def index(self, cell_id):
        return next(i for i, cell in enumerate(self.cells) if cell.get("id") == cell_id)

    def set(self, cell_id, source, **fields):
        """Replace a cell's source. `{}` in the new one stands for the old."""
        cell = self[cell_id]
        cell.update(fields, source=source.replace("{}", cell["source"]))
        return self

    def after(self, cell_id, *cells):
        at = self.index(cell_id) + 1
        self.cells[at:at] = [code(cell) if isinstance(cell, str) else cell for cell in cells]
        return self

    def copy(self, cell_id, after=None, source="{}", **fields):
        twin = copy.deepcopy(self[cell_id]) | fields | {"id": f"copy-{len(self.cells)}"}
        twin["source"] = source.replace("{}", twin["source"])
        return self.after(after or cell_id, twin)

    def delete(self, *endings):
        self.cells[:] = [cell for cell in self.cells if not cell.get("id", "").endswith(endings)]
        return self

    def each(self, change):
        for cell in self.cells:
            change(cell)
        return self

    def bytes(self):
        return json.dumps(self.notebook).encode()

    def hand_in(self, root, student, name=None):
        folder = Path(root, "submitted", student, self.assignment.name)
        folder.mkdir(parents=True, exist_ok=True)
        path = folder / (name or self.assignment.master_path.name)
        path.write_bytes(self.bytes())
        return path


def forget_everything(cell):
    """What some editors do to a cell."""
    cell["metadata"] = {}
    cell.pop("id", None)


def command(module, *arguments, cwd):
    """Run `abkit` or `nbgrader` as a user would."""
    line = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.run(line, cwd=cwd, capture_output=True, text=True, timeout=600)
