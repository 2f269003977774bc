"""`abkit.toml` as editors save it and as people type it."""

import pytest

from abkit.course.abkit_toml import read_settings
from abkit.errors import UserError
from abkit.limits import Limits

TEXT = "# Zoë’s course…\n[limits]\ncpu_seconds = 12.5  # été\nmemory_mb = 4096\n"


def read(folder, content, name="abkit.toml"):
    (folder / name).write_bytes(content)
    return read_settings(folder, "limits", Limits)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "cp1252"), ("", "mac_roman")]
    + [(mark, e) for mark in ("", "\ufeff") for e in ("utf-8", "utf-16-le", "utf-16-be")],
)
def test_any_encoding_and_line_ending_gives_the_same_settings(tmp_path, mark, encoding, ending):
    content = (mark + TEXT).replace("\n", ending).encode(encoding)
    assert read(tmp_path, content) == Limits(cpu_seconds=12.5, memory_mb=4096)


@pytest.mark.parametrize(
    "text",
    [
        TEXT.upper(),
        TEXT.title(),
        TEXT.replace(" ", "\N{NO-BREAK SPACE}"),
        TEXT.replace("4096", '"4096"').replace("12.5", "'12.5'"),
    ],
)
def test_letter_case_spaces_and_quotation_marks_change_nothing(tmp_path, text):
    assert read(tmp_path, text.encode()) == Limits(cpu_seconds=12.5, memory_mb=4096)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cpu_seconds = 12,5", "line 2.*'cpu_seconds = 12,5'.*no unit or comma"),
        ("cpu_seconds = '1,000'", "must be a number, 0 or more, not '1,000'"),
        ("memory_mb = 2 GB", "'memory_mb = 2 GB'.*no unit"),
        ("memory_mb = 1\nMemory_MB = 2", "line 3.*'Memory_MB = 2'.*each setting once"),
        ("memory_mb = 2²", "'memory_mb = 2²'"),
        ("memory_mb = true", "must be a number"),
        ("memory_mb = nan", "must be a number"),
    ],
)
def test_an_unclear_value_is_refused_with_its_cause(tmp_path, line, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, f"[limits]\n{line}".encode())


def test_the_name_that_notepad_gives_it_is_not_passed_over(tmp_path):
    with pytest.raises(UserError, match=r"Rename abkit\.toml\.txt"):
        read(tmp_path, TEXT.encode(), "abkit.toml.txt")
