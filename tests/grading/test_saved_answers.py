"""The answer that a student saw at their check is the one that is marked, or a person decides."""

import base64
import json
import re

import pytest

from abkit.grading.result import Result
from abkit.limits import Limits
from abkit.workbook.saved import MOST_CHARACTERS, saved_answers
from tests.grading.acting import act
from tests.students import KEYS, Student

PROMPT, ANSWER, CHECK, FUNCTION = "ex-2-1", "ex-2-1-answer", "ex-2-1-check", "ex-2-3-answer"
RATES = "rate_a, rate_b = 400 / n, 448 / n\npooled_rate = (rate_a + rate_b) / 2\n"
SE = "pooled_se = root(pooled_rate * (1 - pooled_rate) * 2 / n)"
WORK = f"n, root = 8000, np.sqrt\n{RATES}{SE}"


def uses_out(s):
    count = s.add(PROMPT, "8000")["execution_count"]
    s.answer(ANSWER, f"n, root = Out[{count}], np.sqrt\n{RATES}{SE}").check("2.1")


def uses_underscore(s):
    count = s.add(PROMPT, "8000")["execution_count"]
    s.answer(ANSWER, f"n, root = _{count}, np.sqrt\n{RATES}{SE}").check("2.1")


def deletes_a_helper(s):
    helper = s.add(PROMPT, "n, root = 8000, np.sqrt")
    s.answer(ANSWER, RATES + SE).check("2.1").remove(helper)


def deletes_an_import(s):
    helper = s.add(PROMPT, "from math import sqrt as root")
    s.answer(ANSWER, f"n = 8000\n{RATES}{SE}").check("2.1").remove(helper)


def fixes_a_working_value_below(s):
    s.add(PROMPT, "n, root = 8000, abs")
    s.answer(ANSWER, RATES + SE).check("2.1").add(CHECK, "root = np.sqrt")
    s.run(ANSWER).check("2.1")


def fixes_the_answer_at_the_end(s):
    s.answer(ANSWER, WORK + " ** 2").check("2.1").add("summary", SE)
    s.check("2.1")


def adds_a_what_if(s):
    s.answer(ANSWER, WORK).check("2.1").add(ANSWER, f"n = 80_000\n{SE}")


def leaves_yesterdays_try(s):
    s.run(*["setup"] * 9).add(ANSWER, "rate_a = rate_b = pooled_rate = pooled_se = 0.7")
    s.restart().answer(ANSWER, WORK).check("2.1")


def cuts_the_data_and_loads_it_again(s):
    cells = s.paper.assignment.cells
    givens = next(c for c in cells if c.role == "givens" and "tickets =" in c.source)
    s.run(givens.id).add(givens.id, "tickets = tickets.head(500)")
    s.run(givens.id).answer(givens.id.replace("givens", "answer")).check(givens.exercise)


def takes_a_root_with_their_package(s):
    s.answer(ANSWER, f"{WORK} ** 2\nimport theirs\npooled_se = theirs.root(pooled_se)").check("2.1")


def answers_in_their_style(s):
    block = WORK.replace("\n", "\n    ")
    s.answer(ANSWER, f"import theirs\nwith theirs.style():\n    {block}").check("2.1")


def loops_in_their_progress_bar(s):
    block = WORK.replace("\n", "\n    ")
    s.answer(ANSWER, f"from theirs import bar\nfor _ in bar([1]):\n    {block}").check("2.1")


def reads_a_file_not_handed_in(s):
    s.answer(ANSWER, f"n, root = pd.read_csv('counts.csv').n[0], np.sqrt\n{RATES}{SE}").check("2.1")


def function_with(line):
    def writes(s):
        source = s.solutions[FUNCTION].replace("    pooled =", f"    {line}\n    pooled =")
        s.answer(FUNCTION, source).check("2.3")

    return writes


def has_an_older_numpy(s):
    s.remove(s.add(PROMPT, "import math; np.math = math"))
    function_with("np.math.sqrt(1)")(s)


def answers_in_an_if_with_a_helper_below(s):
    s.add("summary", "root = np.sqrt")
    block = f"n = 8000\n{RATES}{SE}".replace("\n", "\n    ")
    s.answer(ANSWER, f"if root:\n    {block}").check("2.1")


def types_numbers(s, who, slip=""):
    g = KEYS["2.4"].solved(who)
    typed = "\n".join(f"{part.name} = {getattr(g, part.name)!r}" for part in KEYS["2.4"].parts)
    s.answer("who", f"who = {who!r}").run("ex-2-4-givens")
    return s.answer("ex-2-4-answer", f"{typed}\n{slip}").check("2.4")


UNTIDY = {
    **{
        case.__name__: case
        for case in (
            *(uses_out, uses_underscore, deletes_a_helper, deletes_an_import),
            *(fixes_a_working_value_below, fixes_the_answer_at_the_end, adds_a_what_if),
            *(leaves_yesterdays_try, cuts_the_data_and_loads_it_again, has_an_older_numpy),
            *(takes_a_root_with_their_package, answers_in_their_style, reads_a_file_not_handed_in),
            *(loops_in_their_progress_bar, answers_in_an_if_with_a_helper_below),
        )
    },
    "saves_a_figure_in_their_folder": function_with("open('figures/z.png', 'w').close()"),
    "enters_their_id_last": lambda s: types_numbers(s, "", "ramp_p = 0.7").answer(
        "who", "who = 'ada'"
    ),
    "corrects_their_id": lambda s: types_numbers(s, "s1030").answer("who", "who = 's1003'"),
}
# A function is always marked on the fresh run, and two rival tries are for a person to choose from.
WAITING = {"adds_a_what_if", "leaves_yesterdays_try", "has_an_older_numpy"}
WAITING |= {"saves_a_figure_in_their_folder"}


def graded(marked, case, **options):
    student = Student(**options)
    case(student)
    return student, marked(student.close(), limits=Limits())


@pytest.mark.parametrize("name", UNTIDY)
def test_untidy_work_keeps_its_mark_or_waits(marked, name):
    student, result = graded(marked, UNTIDY[name])
    [(exercise, live)] = student.live.items()
    assert live == (0.8 if name == "enters_their_id_last" else 1)
    assert result.waiting == [exercise] * (name in WAITING)
    assert result.waiting or result.verdicts[exercise].credit == live
    assert len(WAITING) <= len(UNTIDY) / 3


WRONG_FUNCTION = "def two_proportion_z(*a): return 1.96306, 0.049640"


def on_a_hidden_case(line):
    def writes(s):
        s.remove(s.add(PROMPT, "np.older = float"))
        s.add(PROMPT, "from theirs import *") if "zero" in line else None
        s.answer(FUNCTION, s.solutions[FUNCTION].replace("return 0.0,", f"return {line},")).check(
            "2.3"
        )

    return writes


def without_its_check(case):
    return lambda s: (case(s), s.remove(s.paper[CHECK]))


# What the student did, the exercise, and its share of the marks, or None where a person decides.
OTHERS = {
    "finished with their own file, unchecked": (
        lambda s: (
            s.answer(ANSWER, "rate_a = 0.05").check("2.1").answer(ANSWER, "open('counts.csv')\n{}")
        ),
        "2.1",
        None,
    ),
    "a missing part added below the check": (
        lambda s: s.answer(ANSWER, f"n, root = 8000, np.sqrt\n{RATES}").check("2.1").add(CHECK, SE),
        "2.1",
        1,
    ),
    "a second try below the check": (
        lambda s: s.answer(ANSWER, WORK + " ** 2").check("2.1").add(CHECK, SE),
        "2.1",
        None,
    ),
    "a second try below the check that is no better": (
        lambda s: s.answer(ANSWER, WORK + " ** 2").check("2.1").add(CHECK, "pooled_se = 7"),
        "2.1",
        0.75,
    ),
    "a second try below the check, and its name used again further down": (
        lambda s: (
            s.answer(ANSWER, WORK + " ** 2").check("2.1").add(CHECK, SE),
            s.add("ex-2-9", "pooled_se = 7"),
        ),
        "2.1",
        None,
    ),
    "a second try below the check, with their own package": (
        lambda s: s.answer(ANSWER, WORK + " ** 2").check("2.1").add(CHECK, f"import theirs\n{SE}"),
        "2.1",
        None,
    ),
    "a second try below the check, with an error that they saw": (
        lambda s: s.answer(ANSWER, WORK + " ** 2").check("2.1").add(CHECK, f"1 / 0\n{SE}"),
        "2.1",
        0.75,
    ),
    "a right function, and an unfinished rewrite of it further down": (
        lambda s: (s.answer(FUNCTION).add("ex-2-9", "def two_proportion_z(x_a, n_a, x_b, n_b):"),),
        "2.3",
        1,
    ),
    "a function mended below its check": (
        lambda s: s.answer(FUNCTION, WRONG_FUNCTION).add("ex-2-3-check", s.solutions[FUNCTION]),
        "2.3",
        None,
    ),
    "a comment that speaks of exercises, after an import": (
        lambda s: s.answer(ANSWER, "from abkit import data  # for exercises\n{}").check("2.1"),
        "2.1",
        1,
    ),
    "an earlier exercise's right value, overwritten before the next": (
        lambda s: (
            s.answer(ANSWER)
            .check("2.1")
            .answer("ex-2-2-answer", "pooled_se = 0.01\n{}")
            .check("2.2")
        ),
        "2.2",
        None,
    ),
    "an earlier exercise's right value, overwritten in a cell below its check": (
        lambda s: (
            s.answer(ANSWER).check("2.1").add(CHECK, "pooled_se = 0.01"),
            s.answer("ex-2-2-answer").check("2.2"),
        ),
        "2.2",
        None,
    ),
    "an earlier exercise's slip, and a right value of it rounded in the next": (
        lambda s: (
            s.answer(ANSWER, "{}\nrate_b = 0.065").check("2.1"),
            s.answer("ex-2-2-answer", "pooled_se = 0.003542\n{}").check("2.2"),
        ),
        "2.2",
        1,
    ),
    "an earlier exercise's slip, carried forward": (
        lambda s: s.answer(ANSWER, "{}\npooled_se = 0.01").answer("ex-2-2-answer").check("2.2"),
        "2.2",
        1,
    ),
    "a what-if below the check": (
        lambda s: s.answer(ANSWER).check("2.1").add(CHECK, "pooled_se = 7"),
        "2.1",
        1,
    ),
    "an undo, above an error that they saw": (
        lambda s: (
            s.answer(ANSWER, "{}\n1 / 0")
            .answer(ANSWER, "{}\nrate_a = 7\n1 / 0")
            .check("2.1")
            .type(ANSWER, "{}\n1 / 0")
        ),
        "2.1",
        1,
    ),
    "an older NumPy, met only by a hidden case": (on_a_hidden_case("np.older(0)"), "2.3", None),
    "their package, met only by a hidden case": (on_a_hidden_case("zero"), "2.3", None),
    "a wrong function, after trying a call": (
        lambda s: (
            s.answer("ex-2-9-answer", "import numpy as np")
            .answer(FUNCTION, "stats.norm.sf(1)")
            .answer(FUNCTION, WRONG_FUNCTION + " if np and stats else 0")
            .check("2.3")
        ),
        "2.3",
        0,
    ),
    "a skipped exercise's name, used in a later one": (
        lambda s: s.answer("ex-2-9-answer", "z = 2").clear_outputs(),
        "2.2",
        0,
    ),
    "no saved answer, and the set-up run again": (
        without_its_check(lambda s: s.answer(ANSWER, WORK + " ** 2").run("setup")),
        "2.1",
        0.75,
    ),
    "no saved answer, and another NameError shown": (
        without_its_check(
            lambda s: (
                helper := s.add(PROMPT, "n, root = 8000, np.sqrt"),
                s.answer(ANSWER, f"{RATES}{SE}\nplt.plot()").remove(helper),
            )
        ),
        "2.1",
        None,
    ),
}


@pytest.mark.parametrize("name", OTHERS)
def test_other_students(marked, name):
    case, exercise, credit = OTHERS[name]
    _, result = graded(marked, case)
    assert (None if exercise in result.waiting else result.verdicts[exercise].credit) == credit


@pytest.mark.parametrize("seed", range(16))
def test_acted_students_never_lose_a_mark_unasked(runner, seed):
    endings = list(act(seed, runner))
    assert endings and not [ending for ending in endings if ending.fault]


def test_a_waiting_exercise_shows_both_answers_and_has_no_score(marked):
    _, result = graded(marked, adds_a_what_if)
    cell = next(c for c in json.loads(result.notebook)["cells"] if c["id"] == CHECK)
    shown = "".join(output["text"] for output in cell["outputs"])
    for words in ("has changed since", "last check, it earns 4 of 4", "top, it earns 3 of 4"):
        assert words in shown
    assert "0.003542" in shown and "0.00112" in shown


def test_a_second_try_below_the_check_is_shown_with_what_it_earns(marked):
    _, result = graded(marked, OTHERS["a second try below the check"][0])
    review = Result.from_json(result.stored).reviews[CHECK]
    assert [verdict.credit for verdict in review.answers.values()] == [0.75, 0.75, 1]


def test_two_tries_never_earn_the_better_one_automatically(marked):
    def hedges(s):  # the check sees "yes", and the run from the top gives "no"
        s.answer(ANSWER).answer("ex-2-2-answer").add("ex-2-2", "reject = 'yes'")
        s.check("2.2")

    _, result = graded(marked, hedges)
    assert result.waiting == ["2.2"] and result.reviews["ex-2-2-check"].fresh.passed


def test_an_unrelated_failed_import_raises_no_mark(marked):
    def fails(s):
        s.add(PROMPT, "import not_anywhere")
        s.answer(ANSWER, f"typo\n{WORK}").check("2.1")

    _, result = graded(marked, fails)
    assert (result.verdicts["2.1"].credit, result.waiting) == (0, [])


def test_the_id_entered_last_and_everything_run_again(marked):
    def reruns(s):
        UNTIDY["enters_their_id_last"](s)
        s.restart().run_all()

    student, result = graded(marked, reruns)
    assert result.verdicts["2.4"].credit == student.live["2.4"] == 0.8 and not result.waiting


def test_a_given_that_the_instructor_changed_makes_the_fresh_answer_count(marked, monkeypatch):
    student = Student().run("ex-2-9-givens")
    student.add("ex-2-9-givens", "servers_b = servers_b + 1")  # as if the handout had had these
    paper = student.answer("ex-2-9-answer").check("2.9").close()
    paper.cells.pop(paper.index("ex-2-9-givens") + 1)
    result = marked(paper)
    assert student.live["2.9"] < 1 and result.verdicts["2.9"].passed and not result.waiting


def as_vs_code(cell):
    """It stores text as lines, and no count for a cell that it has not run."""
    for output in cell.get("outputs", ()):
        for kind, text in output.get("data", {}).items():
            output["data"][kind] = text.splitlines(keepends=True)


def as_colab(cell):
    """It moves the ID into the metadata, puts in its own, and may drop the counts."""
    as_vs_code(cell)
    cell["metadata"] |= {"id": cell.pop("id", "x"), "colab": {"base_uri": "https://localhost/"}}
    cell |= {"execution_count": None} if "outputs" in cell else {}


@pytest.mark.parametrize("editor", [as_vs_code, as_colab])
@pytest.mark.parametrize("with_kit", [True, False])
def test_the_saved_answer_survives_other_editors(marked, editor, with_kit):
    student = Student(with_kit=with_kit)
    reads_a_file_not_handed_in(student)
    result = marked(student.close().each(editor))
    assert result.verdicts["2.1"].passed and not result.waiting


def saved_page(student, cell):
    return student.close()[cell]["outputs"][0]["data"]["text/html"]


def test_a_saved_answer_is_small_and_holds_no_hidden_case():
    student = Student(with_kit=False).answer(FUNCTION).check("2.3")
    student.answer(ANSWER, "rate_a = list(range(40_000)); rate_b = 'x' * 10**6").check("2.1")
    [saved] = saved_answers(page := saved_page(student, "ex-2-3-check"))
    assert (saved.working, saved.answer.parts) == ({"two_proportion_z"}, {}) and len(page) < 1000
    assert len(saved_page(student, CHECK)) < 3000


@pytest.mark.parametrize(
    "spoil",
    [
        lambda text: text[:-30],
        lambda text: "[" * 20_000,
        lambda text: text.replace("0.05", "1e999"),
        lambda text: text.replace(
            "{&quot;value&quot;:0.05}", "{&quot;status&quot;:&quot;right&quot;}"
        ),
        lambda text: text + " " * MOST_CHARACTERS,
        lambda text: base64.b64encode(text.encode()).decode(),
    ],
)
def test_a_damaged_or_forged_saved_answer_earns_nothing_and_breaks_nothing(marked, spoil):
    student = Student().answer(ANSWER, "import theirs\nrate_a = 0.05").check("2.1")
    data = (paper := student.close())[CHECK]["outputs"][0]["data"]
    assert marked(paper).verdicts["2.1"].credit == 0.25
    data["text/html"] = re.sub(r'(?<=answer=")[^"]+', lambda m: spoil(m[0]), data["text/html"])
    assert marked(paper).verdicts["2.1"].credit == 0


@pytest.mark.parametrize("with_kit", [True, False])
@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("rate_a = four", "crashed"),
        ("\n\n%%time\n1 / 0\n{}", "crashed"),
        ("{}\nif True:\n    pooled_se = (", "crashed"),
        ("{}\nplot(pooled_se)", "2.1: r"),
        ("\n\n{}\n1 / 0", "2.1: r"),
    ],
)
def test_old_values_are_not_judged_after_their_cell_has_crashed(with_kit, source, words):
    student = Student(with_kit=with_kit).answer(ANSWER).answer(ANSWER, source).check("2.1")
    assert words in student.close()[CHECK]["outputs"][0]["data"]["text/plain"].partition("\n")[0]


@pytest.mark.parametrize(("level", "skipped"), [("2", "2.1"), ("models2", "m2.2")])
def test_a_tidy_student_who_skips_an_exercise_that_others_need_does_not_wait(
    marked, level, skipped
):
    student = Student(level)
    for cell in student.paper.assignment.cells:
        if cell.role == "answer" and cell.exercise != skipped:
            student.type(cell.id)
    result = marked(student.run_all().close(), limits=Limits())
    assert "crashed" in {part.status for part in result.lost.values()} and not result.waiting
