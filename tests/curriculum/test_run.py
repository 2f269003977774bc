"""Every lesson runs from top to bottom in a real kernel."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

from tests.curriculum.catalogue import LESSONS


@pytest.mark.parametrize("number", [pytest.param(n, id=f"level{n}") for n in LESSONS])
def test_lesson_runs_without_errors_warnings_or_type_noise(number, tmp_path):
    notebook = nbformat.read(LESSONS[number], 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert not [output.text for output in outputs if output.get("name") == "stderr"]
    assert any("application/vnd.jupyter.widget-view+json" in o.get("data", {}) for o in outputs)
    shown = " ".join(o.get("text") or o.get("data", {}).get("text/plain", "") for o in outputs)
    assert not re.findall(r"np\.\w+\(|dtype:", shown)
