"""What a newcomer waits for: the first commands, each notebook's first cell, and `check`."""

import statistics
import subprocess
import sys
import tempfile
import time

import nbformat
from nbclient import NotebookClient

from abkit.materials import MATERIALS, lessons, masters

# Timed inside the kernel, so that the figures leave out the messages to and from it.
CLOCK = """
def _clock(times=[], now=__import__("time").perf_counter):
    register = get_ipython().events.register
    register("pre_run_cell", lambda _: times.append(-now()))
    register("post_run_cell", lambda _: times and times.append(times.pop() + now()))
    return times
_times = _clock()
"""


def seconds(*arguments, cwd, runs=7):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run([sys.executable, *arguments], cwd=cwd, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def cell_times(path, folder):
    """Each code cell's source and seconds, and the whole notebook's, kernel included."""
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    clock, last = map(nbformat.v4.new_code_cell, (CLOCK, "print(*_times[:-1])"))
    notebook, start = nbformat.v4.new_notebook(cells=[clock, *cells, last]), time.perf_counter()
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute(
        stderr=subprocess.DEVNULL
    )
    times = map(float, notebook.cells[-1].outputs[0].text.split())
    return list(zip((c.source for c in cells), times, strict=True)), time.perf_counter() - start


def main():
    with tempfile.TemporaryDirectory() as folder:
        for label, arguments in {
            "python alone": ("-c", "pass"),
            "import abkit": ("-c", "import abkit"),
            "abkit --help": ("-m", "abkit", "--help"),
            "abkit learn --no-open": ("-m", "abkit", "learn", "--no-open"),
        }.items():
            print(f"{label:24}{seconds(*arguments, cwd=folder):6.3f} s")
        for words in "init course", "slides 1", "demo demo":
            taken = seconds("-m", "abkit", *words.split(), cwd=folder, runs=1)
            print(f"{'abkit ' + words:24}{taken:6.3f} s")
        print("notebook               whole, s  first cell, s  check, ms: median  slowest")
        for path in [*lessons(MATERIALS).values(), *masters(MATERIALS).values()]:
            cells, whole = cell_times(path, folder)
            checks = {source: 1000 * t for source, t in cells if source.startswith("check(")}
            line = f"{path.stem:22}{whole:9.1f}{cells[0][1]:15.2f}"
            if checks:
                slowest = max(checks, key=checks.get)
                line += (
                    f"{statistics.median(checks.values()):19.1f}{checks[slowest]:9.0f} {slowest}"
                )
            print(line)


if __name__ == "__main__":
    main()
