"""Tell the errors that come from the grader's machine from those that the student saw too."""

from abkit.grading.restore import Restored
from abkit.workbook.answers import results_in
from abkit.workbook.plain import Plain, raised

_OF_THE_PLACE = (
    *("ModuleNotFoundError", "ImportError", "UsageError", "EOFError", "StdinNotImplementedError"),
    *("OSError", "PermissionError", "FileNotFoundError", "URLError"),
)
_FOR_WANT_OF_SOMETHING = ("ModuleNotFoundError", "NameError", "SyntaxError")


def is_of_this_machine(cell: Restored, error: str) -> bool:
    """Whether a cell's error is one that the student may never have seen."""
    return (bool(error) and cell.worked) or error.startswith(_OF_THE_PLACE)


def in_doubt(errors: list[tuple[Restored, str]], answers: dict[str, Plain]) -> list[str]:
    """The exercises that crashed for want of a package, or of a newer Python's syntax."""
    lacking = any(
        (_lacks_package(error) and not cell.failed)
        or (error.startswith("SyntaxError") and cell.worked)
        for cell, error in errors
    )
    doubts = []
    for exercise, answer in answers.items():
        entries = [entry for entry in answer["parts"].values() if isinstance(entry, dict)]
        in_functions = [raised(r) or "" for entry in entries for r in results_in(entry)[:1]]
        crashes = [*in_functions, *(str(entry.get("crashed")) for entry in entries)]
        follows = lacking and any(crash.startswith(_FOR_WANT_OF_SOMETHING) for crash in crashes)
        if follows or any(map(_lacks_package, in_functions)):
            doubts.append(exercise)
    return doubts


def _lacks_package(error: str) -> bool:
    return error.startswith("ModuleNotFoundError") and "abkit" not in error
