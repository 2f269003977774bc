"""Fixtures that several folders of tests use."""

import gc
import os
import shutil
import sys
from pathlib import Path

import pytest

os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}

# These start first, so that neither worker is left alone with one at the end. The site's other
# tests come well after its build, which they would have to wait for.
LONG_FILES = [
    "curriculum/test_nbgrader.py",
    "site/test_full_build.py",
    "curriculum/test_run.py",
    "classroom/plugin/test_hub.py",
    "classroom/test_lab.py",
    "site/test_reading.py",
    "test_installed.py",
]


def pytest_collection_modifyitems(items):
    places = {Path(__file__).parent / name: place for place, name in enumerate(LONG_FILES)}
    items.sort(key=lambda item: places.get(item.path, len(places)))
    gc.freeze()  # the libraries are loaded, and the garbage collector need not search them again


def need(*programs):
    """The path of the first of `programs` on PATH. Without one the test skips, but never in CI."""
    if found := next(filter(None, map(shutil.which, programs)), None):
        return found
    (pytest.fail if os.environ.get("ABKIT_NO_SKIPS") else pytest.skip)(f"no {programs[0]} on PATH")
    return None


def chromium():
    """The path of Chromium. Its headless shell opens a page for under half the CPU time."""
    return need("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium, driven by Playwright."""
    path = chromium()
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="session")
def runner():
    """The confined fork server, warmed once for all the tests."""
    from abkit.grading.runners import open_runner
    from abkit.materials import MATERIALS

    with open_runner(MATERIALS, unconfined=sys.platform != "linux") as started:
        yield started
