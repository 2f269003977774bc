"""A virtual environment with the student kit and what it requires, and nothing else of ours.

Requirements are linked in from the environment that runs the tests, so no network is needed.
"""

import subprocess
import sys
import sysconfig
import venv
from importlib import metadata
from pathlib import Path
from zipfile import Path as ZipPath

from packaging.requirements import Requirement


def make(folder, wheel, extra="", also=()):
    """Gives the environment's Python."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    info = next(p for p in ZipPath(wheel).iterdir() if p.name.endswith(".dist-info"))
    wanted = [*_applying(metadata.PathDistribution(info), {extra}), *map(Requirement, also)]
    seen = set()
    for requirement in wanted:
        if (key := (requirement.name, *requirement.extras)) not in seen:
            seen.add(key)
            distribution = metadata.distribution(requirement.name)
            wanted += _applying(distribution, requirement.extras)
            record = distribution.read_text("RECORD").splitlines()
            for top in {line.split(",")[0].split("/")[0] for line in record} - {
                "..",
                "__pycache__",
            }:
                if not (packages / top).exists():
                    (packages / top).symlink_to(distribution.locate_file(top))
    for shared in ("etc", "share"):  # Jupyter's extensions and kernel
        (folder / shared).symlink_to(Path(sys.prefix, shared))
    python = folder / "bin" / "python"
    install = [
        "install",
        "-q",
        "--no-index",
        f"{wheel}[{extra}]" if extra else wheel,
    ]
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *install], check=True)
    return python


def _applying(distribution, extras):
    requirements = map(Requirement, distribution.requires or [])
    return [
        r
        for r in requirements
        if not r.marker or any(r.marker.evaluate({"extra": extra}) for extra in {"", *extras})
    ]
