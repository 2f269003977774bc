import shutil

import pytest

from abkit.materials import CONFIG_FILE, MATERIALS
from tests.curriculum.catalogue import master_of
from tests.site.built import full_site


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    return full_site(tmp_path_factory)


@pytest.fixture
def course(tmp_path, monkeypatch):
    """A course folder with levels 1 and 2 and no lessons, and a cache of its own."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    root = tmp_path / "course"
    for level in (1, 2):
        shutil.copytree(master_of(level).parent, root / "source" / master_of(level).stem)
    shutil.copy(MATERIALS / CONFIG_FILE, root)
    return root
