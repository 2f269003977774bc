"""Answers that are right in the student's own JupyterLab earn their marks, whatever else is there."""

import json
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest

from abkit.grading.grader import Grader
from abkit.grading.identify import identify
from abkit.grading.submission import NotGradable, Submission
from abkit.grading.written import gather_prose
from abkit.limits import Limits
from tests.grading.conftest import TIGHT
from tests.papers import Paper, code, forget_everything, text

ANSWER, CHECK, FUNCTION = "ex-2-1-answer", "ex-2-1-check", "ex-2-3-answer"
PROSE = "ex-2-2-prose"
SOLVED = Paper()[ANSWER]["source"]
STUB = Paper(solved=False)[ANSWER]["source"]
EXAMPLE = "z, p_value = two_proportion_z(120, 1000, 150, 1000)"
WRONG = "rate_a = rate_b = pooled_rate = pooled_se = 0.7"


def failed(error):
    return {"execution_count": 3, "outputs": [{"output_type": "error", "ename": error}]}


def one_big_cell(paper):
    answers = [c for c in paper.cells if c["id"].endswith(("answer", "answer-2", "givens"))]
    paper.cells[:] = [paper["setup"], paper["who"], code("\n".join(c["source"] for c in answers))]
    return paper


def inside_function(line):
    return lambda p: p.set(
        FUNCTION, p[FUNCTION]["source"].replace("    pooled =", f"    {line}\n    pooled =")
    )


REPAIRED = {
    "answer copied": lambda p: p.copy(ANSWER),
    "test cell copied": lambda p: p.copy(CHECK),
    "wrong answer, then a right copy": lambda p: p.copy(ANSWER).set(ANSWER, WRONG),
    "wrong pair, then a right pair": lambda p: (
        p.copy(CHECK).copy(ANSWER, after=CHECK).set(ANSWER, WRONG)
    ),
    "blank copy left below the answer": lambda p: p.copy(ANSWER, source=STUB),
    "right copy below the test cell": lambda p: p.copy(ANSWER, after=CHECK).set(ANSWER, STUB),
    "cell split in two": lambda p: p.copy(ANSWER, source=SOLVED.split("\n", 2)[2]).set(
        ANSWER, SOLVED.split("#")[0]
    ),
    "every test cell deleted": lambda p: p.delete("check"),
    "set-up deleted": lambda p: p.delete("setup"),
    "givens and who deleted": lambda p: p.delete("givens", "who"),
    "test cell made Markdown": lambda p: p.set(CHECK, "{}", cell_type="markdown"),
    "test cell commented out": lambda p: p.set(CHECK, "# {}"),
    "import added to the set-up": lambda p: p.set("setup", "{}\nfrom math import sqrt").set(
        ANSWER, SOLVED.replace("np.sqrt", "sqrt")
    ),
    "all metadata and IDs gone": lambda p: p.each(forget_everything),
    "only the answers kept": lambda p: p.delete("check", "givens", "setup", "summary").each(
        forget_everything
    ),
    "everything in one cell": one_big_cell,
    "process dies in a scratch cell": lambda p: p.after("setup", "import os; os._exit(1)"),
    "segfault in a scratch cell": lambda p: p.after("setup", "import ctypes; ctypes.string_at(0)"),
    "process dies after the tests": lambda p: p.after("summary", "import os; os.abort()"),
    "descriptors closed": lambda p: p.after("setup", "import os; os.closerange(0, 256)"),
    "a 30 MB line": lambda p: p.set(ANSWER, "{}\nprint('x' * 30_000_000)"),
}
# With no saved answer, as from the first release, one run cannot show what these students saw.
FOR_A_PERSON = {
    "fixed below, and checked again": lambda p: (
        p.set(ANSWER, WRONG, execution_count=3)
        .set(CHECK, "{}", execution_count=9)
        .after(CHECK, code(SOLVED, ran=8))
    ),
    "old attempt left between answer and test": lambda p: (
        p.set(ANSWER, "{}", execution_count=8)
        .set(CHECK, "{}", execution_count=9)
        .after(ANSWER, code(WRONG, ran=3))
    ),
    "helper defined further down": lambda p: p.set(ANSWER, SOLVED.replace("np.sqrt", "root")).after(
        "summary", "root = np.sqrt"
    ),
    "a function's helper defined further down": lambda p: inside_function("later()")(p).after(
        "summary", "def later(): pass"
    ),
    "a name from the set-up overwritten": lambda p: p.after(CHECK, "data = stats = [1, 2]"),
    "all variables cleared": lambda p: p.after("ex-2-2-check", "%reset -f"),
    "a package that only the student has": lambda p: p.set(ANSWER, "import not_here\n{}"),
    "a file that only the student has": lambda p: p.set(ANSWER, "open('/Users/me/a.csv')\n{}"),
    "input() before the answer": lambda p: p.set(ANSWER, "input('Ready?')\n{}"),
    "an unknown magic before the answer": lambda p: p.set(ANSWER, "%lab_black\n{}"),
    "their package used further down": lambda p: p.set("setup", "{}\nimport not_here as n").set(
        "ex-2-9-answer", "n.plot(servers_a)\n{}"
    ),
    "their package in a timed cell": lambda p: p.set(ANSWER, "%%time\nimport not_here\n{}"),
    "their package in a block": lambda p: p.set(
        ANSWER, "if True:\n    import not_here\n    " + SOLVED.replace("\n", "\n    ")
    ),
    "their package, after an old value": lambda p: p.set(ANSWER, "import not_here\n{}").after(
        "who", WRONG
    ),
    "an ID asked for with input()": lambda p: p.set("who", "who = input()"),
    "anything else that worked for them": lambda p: p.set(
        ANSWER, "np.gone(Out[3])\n{}", execution_count=4
    ),
    "fixed in place below, and checked again": lambda p: (
        p.set(ANSWER, "{}\npooled_se **= 2", execution_count=3)
        .set(CHECK, "{}", execution_count=9)
        .after(CHECK, code("if True:\n    pooled_se **= 0.5", ran=8))
    ),
    "an attempt that was never run": lambda p: (
        p.set(ANSWER, "{}", execution_count=3)
        .set(CHECK, "{}", execution_count=4)
        .after(ANSWER, WRONG)
    ),
}
AS_IT_IS = {
    "input() and a debugger": lambda p: p.after("setup", "input()", "breakpoint()\nx = 1"),
    "answer typed in the test cell": lambda p: p.set(ANSWER, STUB).set(CHECK, SOLVED + "\n{}"),
    "answer merged with its test": lambda p: p.set(ANSWER, '{}\ncheck("2.1")').delete(CHECK),
    "untouched": lambda p: p,
    "a metadata key missing": lambda p: p.each(
        lambda c: c["metadata"]["nbgrader"].pop("schema_version")
    ),
    "empty nbgrader metadata": lambda p: p.each(lambda c: c["metadata"].update(nbgrader={})),
    "metadata of the wrong type": lambda p: p.each(lambda c: c.update(metadata=None)),
    "Windows line ends": lambda p: p.each(
        lambda c: c.update(source=c["source"].replace("\n", "\r\n").splitlines(keepends=True))
    ),
    "answer in a new cell above the stub": lambda p: p.set(ANSWER, STUB).after("ex-2-1", SOLVED),
    "nbgrader's stub left in": lambda p: p.set(ANSWER, "{}\nraise NotImplementedError()"),
    "name reused after its test": lambda p: p.after("ex-2-2-check", WRONG + "; z = 'sleep'"),
    "a function's constant reused later": lambda p: (
        inside_function("assert K == 1")(p).after("setup", "K = 1").after("summary", "K = 2")
    ),
    "a built-in's name reused later": lambda p: p.after(
        "summary", "min = abs = len = 0; np.seterr(all='raise')"
    ),
    "a function's list changed later": lambda p: (
        inside_function("assert K == [1]")(p)
        .after("setup", "K = [1]")
        .after("summary", "K.clear()")
    ),
    "mended and checked in one cell": lambda p: p.set(ANSWER, WRONG).after(
        CHECK, SOLVED + '\ncheck("2.1")  # again'
    ),
    "a comment on a test cell, then the name reused": lambda p: p.set(
        "ex-2-2-check", "{}  # passed"
    ).after("ex-2-2-check", "z = 1.96"),
    "counts from two sittings": lambda p: (
        p.set(FUNCTION, f"{{}}\n{EXAMPLE}", execution_count=6)
        .set("ex-2-2-answer", "{}", execution_count=4)
        .set("ex-2-2-check", "{}", execution_count=7)
    ),
    "an old attempt from a longer sitting": lambda p: (
        p.after("ex-2-1", code(WRONG, ran=15))
        .set(ANSWER, "{}", execution_count=3)
        .set(CHECK, "{}", execution_count=4)
    ),
    "the user's name": lambda p: p.set(
        ANSWER, "import getpass, os\ngetpass.getuser(), os.environ['USER']\n{}"
    ),
    "a drill before the exercise": lambda p: p.after("who", "demo = numbers('2.4', 'x')"),
    "check used as a variable": lambda p: p.after("setup", "check = 0.05 < 1"),
    "hints and solutions asked for": lambda p: p.set(ANSWER, 'hint("2.1"); solution("2.1")\n{}'),
    "function warns": inside_function("import warnings; warnings.warn('w'); np.log(0)"),
    "function prints": inside_function("import sys; print(1, file=sys.stderr); display(2)"),
    "exit()": lambda p: p.after("setup", "exit()", "quit(1)", "import sys; sys.exit(3)"),
    "errors in scratch cells": lambda p: p.after("setup", "1 / 0", "def (", "f = lambda: f()\nf()"),
    "stdout closed or replaced": lambda p: p.after("setup", "import sys; sys.stdout = None"),
    "working folder changed": lambda p: p.after("setup", "import os; os.chdir('/')"),
    "a fork": lambda p: p.after("setup", "import os; os.fork()"),
    "magics": lambda p: p.set(ANSWER, "%%time\n%matplotlib widget\n!echo hi\nnames = !ls\n{}"),
    "pip": lambda p: p.set(ANSWER, "!pip --version > /dev/null &\n{}"),
    "pasted with an indent": lambda p: p.set(ANSWER, "  " + SOLVED.replace("\n", "\n  ")),
    "pasted with prompts": lambda p: p.set(ANSWER, ">>> " + SOLVED.replace("\n", "\n>>> ")),
    "autoreload": lambda p: p.set(ANSWER, "%load_ext autoreload\n%autoreload 0\n{}"),
    "await": lambda p: p.set(ANSWER, "import asyncio\nawait asyncio.sleep(0)\n{}"),
    "a plot": lambda p: p.set(
        ANSWER,
        "import matplotlib.pyplot as plt\nplt.plot([1]); plt.savefig('a.png'); plt.show()\n{}",
    ),
    "widgets and an explorer": lambda p: p.set(
        ANSWER,
        "import ipywidgets as w\nfrom abkit import explorers\n"
        "w.interact(lambda n: print(n), n=3); display(explorers.power())\n{}",
    ),
    "files": lambda p: p.set(
        ANSWER, "import shutil, tempfile\nshutil.copy(tempfile.mkstemp()[1], 'b')\n{}"
    ),
    "a process pool": lambda p: p.set(
        ANSWER, "from multiprocessing import Pool\nwith Pool(2) as o: o.map(abs, [1, 2])\n{}"
    ),
    "a thread left running": lambda p: p.after(
        "setup", "import threading, time; threading.Thread(target=time.sleep, args=[99]).start()"
    ),
    "no ID": lambda p: p.set("who", Paper(solved=False)["who"]["source"]),
    "another ID": lambda p: p.set("who", "who = ' Zoë 007 '"),
    "an ID that is a number": lambda p: p.set("who", "who = 1234"),
    "a drill on other numbers": lambda p: p.after("ex-2-4-answer", "drill = numbers('2.4', 'x')"),
    "fractions and NumPy scalars": lambda p: p.set(
        ANSWER,
        "{}\nfrom fractions import Fraction\nrate_a = Fraction(1, 20); rate_b = np.float32(0.056)",
    ),
    "half a surrogate pair": lambda p: p.after("setup", text("\ud83d"), "print('\\ud83d')"),
}


@pytest.mark.parametrize("name", [*REPAIRED, *AS_IT_IS])
def test_full_marks(marked, name):
    result = marked((REPAIRED | AS_IT_IS)[name](Paper()), limits=Limits())
    assert (result.lost, result.reviews) == ({}, {})
    assert bool(result.repairs) == (name in REPAIRED), result.repairs
    nbformat.validate(json.loads(result.notebook))
    assert len(result.notebook) < 1_000_000


@pytest.mark.parametrize("name", FOR_A_PERSON)
def test_with_no_saved_answer_each_lost_mark_waits(marked, name):
    result = marked(FOR_A_PERSON[name](Paper()), limits=Limits())
    lost = [exercise for exercise, verdict in result.verdicts.items() if not verdict.passed]
    assert lost and result.waiting == lost


def test_a_module_handed_in_beside_the_notebook_can_be_imported(marked):
    paper = Paper().set(ANSWER, "from mine import *")
    assert marked(paper, {"mine.py": f"import numpy as np\n{SOLVED}".encode()}).lost == {}


def test_a_notebook_in_a_folder_finds_its_module(runner):
    paper = Paper().set(ANSWER, "from mine import *")
    files = {
        Path("a/work.ipynb"): paper.bytes(),
        Path("a/mine.py"): f"import numpy as np\n{SOLVED}".encode(),
    }
    result, _ = Grader(paper.assignment, runner, TIGHT).grade(Submission(files, []))
    assert result.verdicts["2.1"].credit == 1


@pytest.mark.parametrize(
    ("source", "saved", "waiting"),
    [
        ("import not_here\nmoved_back = not_here.solve()", {}, ["2.6"]),
        ("moved_back = 1\nnewer syntax", {"execution_count": 3}, ["2.6"]),
        ("moved_back = 1\nbad syntax", failed("SyntaxError"), []),
        ("import nunpy\nmoved_back = nunpy.e", failed("ModuleNotFoundError"), []),
        ("from abkit.exercises import mark\nmoved_back = mark", {}, []),
    ],
)
def test_an_answer_that_needs_what_the_grader_lacks_goes_to_a_person(
    marked, source, saved, waiting
):
    result = marked(Paper().set("ex-2-6-answer", source, **saved))
    assert result.verdicts["2.6"].credit == 0 and result.waiting == waiting


def test_a_function_that_imports_what_the_grader_lacks_goes_to_a_person(marked):
    assert marked(inside_function("import not_here")(Paper())).waiting == ["2.3"]


def test_a_cell_that_failed_for_the_student_too_is_not_rescued(marked):
    result = marked(Paper().set(FUNCTION, "1 / 0\n{}", **failed("ZeroDivisionError")))
    assert (list(result.lost), result.waiting) == (["two_proportion_z"], [])


def test_names_set_by_another_exercise_earn_nothing(marked):
    result = marked(Paper(solved=False).set(FUNCTION, f"{Paper()[FUNCTION]['source']}\n{EXAMPLE}"))
    assert (result.verdicts["2.2"].credit, result.verdicts["2.3"].credit) == (0, 1)


def test_work_in_added_cells_counts_in_choosing_a_notebook():
    added = Paper(solved=False).after(ANSWER, SOLVED).after(FUNCTION, Paper()[FUNCTION]["source"])
    notebook = restored(
        {"backup.ipynb": Paper(solved=False).set(ANSWER, WRONG), "final.ipynb": added}
    )
    assert SOLVED in notebook.written


def test_an_answer_is_marked_on_the_numbers_that_the_student_saw(marked):
    g = Paper().assignment.keys["2.4"].solved("zoe")
    paper = Paper().set("ex-2-4-answer", f"{{}}\nramp_z = {g.ramp_z}")
    assert "ramp_z" in marked(paper).lost
    result = marked(paper.set("ex-2-4-givens", 'ramp = numbers("2.4", "Zoe")'))
    assert (result.lost, result.verdicts["2.4"].who) == ({}, "zoe")


@pytest.mark.parametrize(("seen", "who"), [("", ""), ("a classmate", "zoe")])
def test_an_id_typed_in_last_costs_nothing_but_a_classmates_numbers_do_not_fit(marked, seen, who):
    key = Paper().assignment.keys["2.4"]
    typed = "\n".join(f"{p.name} = {getattr(key.solved(seen), p.name)!r}" for p in key.parts)
    verdict = marked(Paper().set("who", "who = 'zoe'").set("ex-2-4-answer", typed)).verdicts["2.4"]
    assert (verdict.who, verdict.passed) == (who, seen == "")


def test_an_error_carried_forward_is_charged_once(marked):
    result = marked(Paper().set(ANSWER, "{}\npooled_se = pooled_se / 2"))
    assert set(result.lost) == {"pooled_se"}
    assert all("charged only once" in part.message for part in result.verdicts["2.2"].parts)


def restored(files):
    contents = {Path(n): c.bytes() if isinstance(c, Paper) else c for n, c in files.items()}
    found = identify(Paper().assignment, Submission(contents, []))
    return replace(gather_prose(found.notebooks[0][1]), repairs=found.repairs)


@pytest.mark.parametrize(
    "name", ["mine.ipynb", "level2_application-1.ipynb", "a/B (2).IPYNB", "l2.ipynb.txt", "l2.json"]
)
def test_a_notebook_is_known_by_its_content(name):
    others = {"level2_application.ipynb": Paper(solved=False), "level1.ipynb": Paper(1)}
    notebook = restored({name: Paper(), **others, "data.json": b"[1]"})
    assert notebook.work[ANSWER] == SOLVED and name in notebook.repairs[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_an_editors_encoding_does_not_matter(encoding):
    content = Paper().bytes().decode().encode(encoding)
    assert restored({"a.ipynb": content}).work[ANSWER] == SOLVED


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"a.ipynb": Paper().bytes()[:5000]}, "cut short"),
        ({"a.ipynb": b""}, "is empty"),
        ({"a.ipynb": b"<html>"}, "not a notebook"),
        ({"a.ipynb": b'{"worksheets": []}'}, "no list of cells"),
        ({"a.ipynb": b"[" * 100_000}, "damaged"),
        ({"a.ipynb": json.dumps({"cells": [code("")] * 2001}).encode()}, "2,000 cells"),
        ({"level2_application.ipynb": Paper(1)}, "not a copy of level2_application"),
        ({"answers.pdf": b"%PDF"}, "no notebook, only answers.pdf"),
        ({"mine.ipynb": b"{", "level2_application.ipynb": Paper(solved=False)}, "cut short"),
        ({"level2_application-1.ipynb": b"{", "level2_application.ipynb": Paper()}, "cut short"),
        ({"a.ipynb": Paper(), "b.ipynb": Paper().after(ANSWER, WRONG)}, "different answers"),
        ({"a.ipynb": Paper(), "b.ipynb": Paper().set(ANSWER, WRONG)}, "different answers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_graded_names_its_cause(files, cause):
    with pytest.raises(NotGradable, match=cause):
        restored(files)


@pytest.mark.parametrize(
    "edit",
    [
        lambda p: p.set(PROSE, "Mine."),
        lambda p: p.set(PROSE, "Mine.").each(forget_everything),
        lambda p: p.set(PROSE, "Mine.", cell_type="code"),
        lambda p: p.set(PROSE, "Mine.", cell_type="raw"),
        lambda p: p.after(PROSE, text("Mine.")),
        lambda p: p.after(PROSE, "# Mine."),
        lambda p: p.after("ex-2-2-prompt-2", text("Mine.")),
        lambda p: p.after(PROSE, text("Mine.")).delete(PROSE),
        lambda p: p.copy(PROSE, source="Mine."),
    ],
)
def test_a_written_answer_reaches_the_person_who_marks_it(edit):
    work = restored({"a.ipynb": edit(Paper(solved=False))}).work
    assert list(work) == [PROSE] and "Mine." in work[PROSE]


def test_an_untouched_release_holds_no_work():
    assert restored({"a.ipynb": Paper(solved=False)}).work == {}
    assert restored({"a.ipynb": Paper(solved=False).each(forget_everything)}).work == {}
