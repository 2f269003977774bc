"""Run the benchmarks: `python -m tests.benchmarks [NAME ...]`. Keep the machine otherwise idle."""

import os
import subprocess
import sys
from pathlib import Path

os.environ["PATH"] += f"{os.pathsep}{Path(sys.executable).parent}"  # nbgrader calls alembic
names = sys.argv[1:] or sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))
for name in names:
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], check=True)
