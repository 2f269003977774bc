"""Every assignment through nbgrader's own commands, with our configuration and with none."""

import pickle
import shutil

import pytest
from nbgrader.api import Gradebook

from abkit.classroom.folders import make_course
from abkit.course import Course
from abkit.exercises import Function
from abkit.exercises.samples import mistaken_values
from abkit.grading.gradebook import Book
from abkit.materials import MATERIALS
from abkit.workbook.personal import WORKED_EXAMPLE
from tests.curriculum.catalogue import each_level, keys_of, master_of
from tests.papers import Paper, command

LEVELS = [level.values[0] for level in each_level()]
# Stands in for a wrong method, which is in the key and so out of a notebook's reach: it gives that
# method's result on the example, and then its results on the hidden cases in their order.
REPLAY = """
def {name}(*arguments, example=[], hidden=iter(__import__("pickle").loads({results!r})[1:])):
    example.append(repr(arguments))
    first = __import__("pickle").loads({results!r})[0]
    result = first if example[-1] == example[0] else next(hidden)
    if type(result).__name__ == "Raised":
        raise getattr(__builtins__, result.kind)
    return result
"""


def name_of(level):
    return master_of(level).parent.name


def mistakes_of(key):
    g = key.solved(WORKED_EXAMPLE)
    return [(part, name, value) for part in key.parts for name, value in mistaken_values(part, g)]


def paper_with_mistakes(level, number):
    """A solved paper with each exercise's mistake of that number, and the mistakes it holds."""
    paper, made = Paper(name_of(level)), {}
    for key in keys_of(level):
        for part, name, value in mistakes_of(key)[number : number + 1]:
            source = f"{part.name} = {value!r}"
            if isinstance(part, Function):
                source = REPLAY.format(name=part.name, results=pickle.dumps(value))
            check = f"ex-{key.id.replace('.', '-')}-check"
            paper.after(paper.cells[paper.index(check) - 1]["id"], source)
            made[key.id, part.name] = name
            # Later exercises may build on this one, so the mistake is undone once it is checked.
            # In plain sight, that would be a second try, and wait for a person.
            cells = [cell for cell in paper.assignment.cells if cell.exercise == key.id]
            paper.after(check, *(f"exec({c.worked!r})" for c in cells if c.role == "answer"))
    for count, cell in enumerate(paper.cells, 1):  # as after Run All, so the order is in no doubt
        if cell["cell_type"] == "code":
            cell["execution_count"] = count
    return paper, made


def automatic(root, level, student, course_id="abkit"):
    """Points earned and points on offer in the test cells, as nbgrader's API reads them."""
    with Gradebook(f"sqlite:///{root / 'gradebook.db'}", course_id) as book:
        submission = book.find_submission(name_of(level), student)
        return submission.code_score, submission.max_code_score


def nbgrader(*arguments, cwd):
    done = command("nbgrader", *arguments, cwd=cwd)
    assert done.returncode == 0, done.stderr[-1500:]
    return done


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    make_course(root)
    nbgrader("generate_assignment", "*", cwd=root)
    made = {}
    for level in LEVELS:
        Paper(name_of(level)).hand_in(root, "right", name="renamed.ipynb")
        Paper(name_of(level)).set("who", "who = 'someone else'").hand_in(root, "own numbers")
        name = name_of(level)
        shutil.copytree(root / "release" / name, root / "submitted" / "blank" / name)
        for number in range(max(len(mistakes_of(key)) for key in keys_of(level))):
            paper, made[level, f"wrong{number}"] = paper_with_mistakes(level, number)
            paper.hand_in(root, f"wrong{number}")
    nbgrader("autograde", "*", cwd=root)
    return root, made


@pytest.mark.parametrize("level", each_level())
def test_solutions_earn_everything_and_the_release_nothing(graded, level):
    possible = sum(part.weight for key in keys_of(level) for part in key.parts)
    assert automatic(graded[0], level, "right") == (possible, possible)
    if level != "m5":  # an investigation's published solution fits only the worked example's logs
        assert automatic(graded[0], level, "own numbers") == (possible, possible)
    assert automatic(graded[0], level, "blank") == (0, possible)


@pytest.mark.parametrize("level", each_level())
def test_each_known_mistake_loses_its_marks_and_is_named(graded, level):
    root, made = graded
    with Book(Course(root)) as book:
        entries = book.entries(name_of(level))
    students = [student for made_in, student in made if made_in == level]
    assert students
    for student in students:
        verdicts = entries[student].result.verdicts.values()
        lost = [(v.exercise, part) for v in verdicts for part in v.parts if part.status != "right"]
        assert {(exercise, part.name): part.mistake for exercise, part in lost} == made[
            level, student
        ]
        earned, possible = automatic(root, level, student)
        assert possible - earned == pytest.approx(sum(part.weight for _, part in lost))


def test_abkit_grade_finds_nbgraders_work_already_done(graded):
    done = command("abkit", "grade", "2", cwd=graded[0])
    assert done.returncode == 0 and "level2_application: 0 graded" in done.stdout


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    root = tmp_path_factory.mktemp("stock")
    shutil.copytree(MATERIALS / "source", root / "source")
    nbgrader("generate_assignment", "*", cwd=root)
    for name in map(name_of, LEVELS):
        Paper(name).hand_in(root, "right")
        Paper(name, solved=False).hand_in(root, "blank")
    nbgrader("autograde", "*", cwd=root)
    return root


@pytest.mark.parametrize("level", each_level())
def test_an_nbgrader_with_none_of_our_configuration_agrees(stock, level):
    name = name_of(level)
    released = (stock / "release" / name / f"{name}.ipynb").read_text()
    assert "**Why.**" not in released and "**Rubric" not in released
    earned, possible = automatic(stock, level, "right", "")
    assert earned == possible > 0 and automatic(stock, level, "blank", "") == (0, possible)


def test_a_broken_configuration_stops_nbgrader(tmp_path):
    make_course(tmp_path)
    Paper().hand_in(tmp_path, "ada")
    config = tmp_path / "nbgrader_config.py"
    sound = config.read_text()
    not_installed = sound.replace("abkit.classroom", "not_installed")
    for broken in (sound + "\nundefined_name", sound + "\nsyntax error", not_installed):
        config.write_text(broken)
        done = command("nbgrader", "autograde", "level2_application", cwd=tmp_path)
        assert done.returncode and "nbgrader_config.py" in done.stderr
        assert not (tmp_path / "autograded").exists()
