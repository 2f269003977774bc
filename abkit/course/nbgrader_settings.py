"""A course's `nbgrader_config.py`."""

from pathlib import Path

from traitlets.config import Config, PyFileConfigLoader

from abkit.errors import UserError
from abkit.exercises.regions import NBGRADER_MARKERS, Markers, Region
from abkit.materials import CONFIG_FILE

_STANDARD_LAYOUT = {
    **{f"{step}_directory": step for step in ("source", "release", "submitted", "autograded")},
    "feedback_directory": "feedback",
    "directory_structure": "{nbgrader_step}/{student_id}/{assignment_id}",
}


def read_nbgrader_config(root: Path) -> Config:
    """What `nbgrader_config.py` sets, if there is one. An error in it stops the command."""
    if not (root / CONFIG_FILE).exists():
        return Config()
    try:
        config = PyFileConfigLoader(CONFIG_FILE, path=str(root)).load_config()
    except Exception as error:
        raise UserError(f"{CONFIG_FILE} failed: {type(error).__name__}: {error}") from error
    for name, standard in _STANDARD_LAYOUT.items():
        if Path(config.CourseDirectory.get(name, standard)) != Path(standard):
            raise UserError(
                f"{CONFIG_FILE} sets CourseDirectory.{name}, but abkit needs nbgrader's standard"
                " folders. Remove that line."
            )
    return config


def markers_in(config: Config) -> Markers:
    """The delimiters and stubs that nbgrader would use."""

    def region(step: str, word: str, usual: Region) -> Region:
        ends = zip(("begin", "end"), usual, strict=True)
        return Region(*(config[step].get(f"{end}_{word}_delimeter", text) for end, text in ends))

    usual, stubs = NBGRADER_MARKERS, config.ClearSolutions
    return Markers(
        region("ClearSolutions", "solution", usual.solution),
        region("ClearHiddenTests", "test", usual.hidden_tests),
        region("ClearMarkScheme", "mark_scheme", usual.mark_scheme),
        stubs.get("code_stub", {}).get("python", usual.code_stub),
        stubs.get("text_stub", usual.text_stub),
    )
