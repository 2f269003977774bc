"""Run the notebooks in real kernels, unless the same code has run before."""

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat.v4 import new_code_cell, new_notebook

from abkit.course import is_clutter
from abkit.errors import UserError
from abkit.exercises.cells import Cell
from abkit.materials import STUDENT_KIT
from abkit.site import cache
from abkit.site.contents import Sheet
from abkit.site.settings import FILE, FOLDER, Settings
from abkit.workbook.dataflow import binds
from abkit.workbook.personal import WORKED_EXAMPLE
from abkit.workbook.variants import encode, visible

# Each code cell's outputs, by its place in the notebook.
Outputs = dict[int, list[Any]]
CELL_SECONDS = 300
MOST_KERNELS = 4
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def run_all(runs: Iterable[Callable[[], Outputs]]) -> list[Outputs]:
    """Several runs' outputs, from a few kernels at a time."""
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_KERNELS))
    try:
        return list(pool.map(lambda run: run(), runs))
    finally:
        pool.shutdown(cancel_futures=True)


def run_lesson(path: Path, cells: list[Cell], frames: str) -> Outputs:
    """A lesson's outputs. `frames` names the module that draws its explorers, if there is one."""
    steps = [(place, cell.source) for place, cell in enumerate(cells) if cell.kind == "code"]
    beside = [p for p in path.parent.iterdir() if p.suffix not in (".ipynb", ".md")]
    beside = [p for p in beside if p.name not in ("manual", FOLDER.name, FILE.name)]
    tags = [raw["metadata"].get("tags", ()) for raw in json.loads(path.read_bytes())["cells"]]
    may_fail = [place for place, _ in steps if "raises-exception" in tags[place]]
    return _run(path, cells, steps, beside, may_fail, frames)


def library_place(place: int) -> int:
    """Where `Outputs` has what an answer cell got from the library, for readers with no Python."""
    return ~place


def run_sheet(sheet: Sheet, settings: Settings) -> Outputs:
    """A master's outputs. A check cell's are the values that the worked solution arrived at."""
    own = [key for key in sheet.keys if key.personal and not key.packaged]
    draws = {key.id: encode(visible(key.drawn(WORKED_EXAMPLE))) for key in own}
    steps = [(0, f"_site.hand_out({draws!r})")] if draws else []
    for place, cell in enumerate(sheet.cells):
        key = sheet.exercises.get(cell.exercise)
        if cell.role == "check" and key and sheet.solutions:
            asked = {part.name: getattr(part, "example", "") for part in key.parts}
            steps.append((place, f"_site.show_values({asked!r}, globals())"))
        elif cell.kind == "code" and (cell.solution or not (cell.graded or cell.role == "check")):
            steps.append((place, cell.source))
            if cell.role == "answer" and sheet.solutions and settings.reference:
                calls = f"_site.show_calls({cell.source!r}, {settings.reference}, globals())"
                steps.append((library_place(place), calls))
            if cell.role == "givens":
                steps.append((place, f"_site.show_tables({_data_names(sheet, place)}, globals())"))
    beside = [path for path in sheet.master.parent.iterdir() if path.suffix != ".ipynb"]
    # With its solutions taken out, a notebook may well have cells that cannot run.
    may_fail = [] if sheet.solutions else [place for place, _ in steps]
    return _run(sheet.master, sheet.cells, steps, beside, may_fail, settings.frames)


def _data_names(sheet: Sheet, place: int) -> list[str]:
    """What a cell of givens sets, and either its prompt or a later answer refers to."""
    givens = sheet.cells[place]
    prompts = [c for c in sheet.cells if c.exercise == givens.exercise and c.role == "prompt"]
    used = [code for cell in prompts for code in re.findall(r"`[^`]+`", cell.source)]
    used += [cell.source for cell in sheet.cells[place:] if cell.role == "answer"]
    used += re.findall(r"\w+ *= *numbers\(", givens.source)
    words = set(re.findall(r"\w+", " ".join(used)))
    computed = re.sub(r".*array\(\[[\d_.,\s-]*\]\).*", "", givens.source)  # the rest is typed out
    names = dict.fromkeys(re.findall(r"\w+", computed))
    return [name for name in names if name in words and binds(computed, name)]


def _run(
    path: Path,
    cells: list[Cell],
    steps: list[tuple[int, str]],
    beside: list[Path],
    may_fail: list[int],
    frames: str,
) -> Outputs:
    if not steps:
        return {}
    beside = sorted(file for file in beside if not is_clutter(Path(file.name)))
    version = cache.code_version(*STUDENT_KIT, "site/kernel.py", "site/running.py")
    key = json.dumps(
        [[source for _, source in steps], may_fail, frames, cache.digest(beside), version]
    )

    def fill(folder: Path) -> None:
        name = hashlib.sha256(key.encode()).hexdigest()
        prelude = f"import abkit.site.kernel as _site; _site.start({name!r}, {frames!r})"
        _, *results = _execute(path, [prelude, *(source for _, source in steps)], beside)
        for (place, _), outputs in zip(steps, results, strict=True):
            error = next((o for o in outputs if o.output_type == "error"), None)
            if error and place not in may_fail:
                place = max(place, library_place(place))
                raise UserError(
                    f"{path.name}: the cell {cells[place].name} stopped with"
                    f" {error.ename}: {error.evalue}"
                )
        (folder / "outputs.json").write_text(json.dumps(results))

    saved = cache.entry(key, fill=fill) / "outputs.json"
    found: Outputs = {}
    for (place, _), outputs in zip(steps, json.loads(saved.read_bytes()), strict=True):
        found.setdefault(place, []).extend(outputs)
    return found


def _execute(path: Path, sources: list[str], beside: list[Path]) -> list[list[Any]]:
    """Each source's outputs, from a kernel of this Python in a copy of the notebook's folder."""
    notebook = new_notebook(cells=[new_code_cell(source) for source in sources])
    # With no folders to search, the only kernel is that of the running interpreter.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(
        notebook, manager, timeout=CELL_SECONDS, allow_errors=True, shutdown_kernel="immediate"
    )
    with tempfile.TemporaryDirectory() as scratch:
        for file in beside:
            (shutil.copytree if file.is_dir() else shutil.copy)(file, Path(scratch, file.name))
        try:
            client.execute(
                cwd=scratch, env=os.environ | _ONE_THREAD, stderr=DEVNULL, cleanup_kc=True
            )
        except CellTimeoutError as error:
            raise UserError(f"{path.name}: a cell ran for over {CELL_SECONDS} seconds.") from error
        except DeadKernelError as error:
            raise UserError(f"{path.name}: its kernel died.") from error
    return [cell.outputs for cell in notebook.cells]
