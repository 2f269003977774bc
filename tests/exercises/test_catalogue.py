"""Packaged keys are imported when they are asked for."""

import subprocess
import sys

from abkit.exercises import load_keys


def test_every_packaged_key_is_found_by_its_number_alone():
    numbers = list(load_keys(None))
    assert len(numbers) > 100 and [load_keys(None)[number].id for number in numbers] == numbers
    assert "2.99" not in load_keys(None)


def test_one_key_does_not_import_the_other_levels():
    code = """
import sys
from abkit.exercises import load_keys
load_keys(None)["2.2"], load_keys(None).get("")
print({name.split(".")[2] for name in sys.modules if name.startswith("abkit.curriculum.")})
"""
    found = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "level2" in found and "level5" not in found and "investigations" not in found
