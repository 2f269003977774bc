"""The kit installs and works beside the versions that Colab has. Colab itself is not run."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path

import install
import nbformat
import pytest
from jupyter_client import KernelManager
from nbclient import NotebookClient

from abkit import explorers
from tests.classroom.term import RIGHT, grades, work, write

# From pip-freeze.txt in https://github.com/googlecolab/backend-info, of 19 August 2026.
COLAB = """
    ipykernel==6.17.1 ipython==7.34.0 ipywidgets==7.7.1 jupyter-client==7.4.9 jupyter-core==5.9.1
    matplotlib==3.10.0 matplotlib-inline==0.2.2 notebook==6.5.7 numpy==2.1.3 pandas==2.2.3
    pillow==11.3.0 psutil==5.9.5 pyzmq==26.2.1 scikit-learn==1.6.1 scipy==1.16.3 tornado==6.5.7
    traitlets==5.7.1 widgetsnbextension==3.6.10
"""
MOVE_A_SLIDER = """
import ipywidgets
from abkit import explorers
earlier = set(ipywidgets.Widget.widgets)
display(explorers.{name}())
made = [w for key, w in ipywidgets.Widget.widgets.items() if key not in earlier]
[picture] = [w for w in made if isinstance(w, ipywidgets.Image)]
before = picture.value
slider = next(w for w in made if isinstance(w, ipywidgets.SelectionSlider))
slider.index = 0 if slider.index else len(slider.options) - 1
assert picture.value != before
"""


@pytest.fixture
def colab(tmp_path):
    """The Python of an environment with Colab's versions."""
    venv.create(tmp_path / "colab", symlinks=True)
    python = tmp_path / "colab" / "bin" / "python"
    options, variables = install.translate(install.pip_settings())
    line = [*install.UV_INSTALL, f"--python={python}", "--only-binary=:all:", *options]
    if subprocess.run([*line, *COLAB.split()], env=variables).returncode:
        stop = pytest.fail if os.environ.get("ABKIT_NO_SKIPS") else pytest.skip
        stop("Colab's versions could not be installed")
    return python


def test_the_kit_changes_no_package_and_works(abkit, course, colab, monkeypatch):
    abkit("release")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    pip = [sys.executable, "-m", "pip", "--python", colab]
    before = set(subprocess.check_output([*pip, "freeze"], text=True).splitlines())
    subprocess.run([*pip, "install", "-q", *Path("handout").glob("*.whl")], check=True)
    [changed] = set(subprocess.check_output([*pip, "freeze"], text=True).splitlines()) ^ before
    assert changed.startswith(("abkit-student", "abkit_student"))

    notebook = nbformat.reads(work(RIGHT).decode(), 4)
    cells = [MOVE_A_SLIDER.format(name=name) for name in explorers.ALL]
    notebook.cells += map(nbformat.v4.new_code_cell, cells)
    manager = KernelManager()
    manager.kernel_spec.argv[0] = str(colab)
    NotebookClient(notebook, km=manager, force_raise_errors=True).execute(cleanup_kc=True)
    assert "ready to hand in" in json.dumps(notebook)
    for cell in notebook.cells[-len(explorers.ALL) :]:
        assert "application/vnd.jupyter.widget-view+json" in json.dumps(cell.outputs)


def test_the_cell_that_installs_the_kit_costs_no_marks(abkit, course):
    notebook = nbformat.reads(work(RIGHT).decode(), 4)
    installing = "%pip install -q abkit_student-0.1.0.post1-py3-none-any.whl"
    notebook.cells.insert(0, nbformat.v4.new_code_cell(installing))
    abkit("roster", write("list.csv", "id\nada\n"))
    abkit("collect", "quiz", write("ada.ipynb", nbformat.writes(notebook)))
    abkit("grade")
    abkit("export", "--output", "grades.csv")
    assert grades()["ada"]["score"] == "8"
