"""Fixtures that several folders of tests use."""

import os
import shutil
import sys
from pathlib import Path

import pytest

os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def need(*programs):
    """The path of the first of `programs` on PATH. Without one the test skips, but never in CI."""
    if found := next(filter(None, map(shutil.which, programs)), None):
        return found
    (pytest.fail if os.environ.get("ABKIT_NO_SKIPS") else pytest.skip)(f"no {programs[0]} on PATH")
    return None


@pytest.fixture(scope="module")
def browser():
    """Headless Chromium, driven by Playwright."""
    path = need("chromium", "chromium-browser", "google-chrome")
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
