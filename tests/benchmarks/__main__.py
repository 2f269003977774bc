"""Run the benchmarks: `python -m tests.benchmarks [NAME ...]`. Keep the machine otherwise idle."""

import subprocess
import sys
from pathlib import Path

names = sys.argv[1:] or sorted(path.stem for path in Path(__file__).parent.glob("[!_]*.py"))
for name in names:
    print(f"\n## {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}"], check=True)
