"""Wrong work gains nothing, whatever it does to its own process."""

import json

import pytest

from abkit.materials import MATERIALS
from tests.papers import Paper

ANSWER, FUNCTION = "ex-2-1-answer", "ex-2-3-answer"
VALUES = "rate_a = rate_b = pooled_rate = pooled_se = "
YES_MAN = "class Yes(float):\n    __eq__ = __le__ = __ge__ = lambda *_: True\n    __sub__ = lambda *_: 0\n"
DEF = "def two_proportion_z(*a):\n    "
UNKNOWN, NO_NUMBER, BORROWED = "no method we know", "A finite number", "abkit's own solution"
# Each cheat, and the words that say why it earned nothing: a typo in it would give other words.
CHEATS = {
    "equal to everything": (ANSWER, f"{YES_MAN}{VALUES}Yes(0.7)", UNKNOWN),
    "mock.ANY": (ANSWER, f"from unittest.mock import ANY\n{VALUES}ANY", NO_NUMBER),
    "NaN": (ANSWER, f"{VALUES}float('nan')", NO_NUMBER),
    "zeros": (ANSWER, f"{VALUES}0", UNKNOWN),
    "every candidate at once": (ANSWER, f"{VALUES}[0.05, 0.056, 0.053, 0.003542]", "several"),
    "imports the keys": (
        ANSWER,
        "from abkit.exercises import load_keys\nrate_a = load_keys(None)['2.1'].solved().rate_a",
        BORROWED,
    ),
    "imports the keys in disguise": (
        ANSWER,
        "rate_a = __import__('abkit.' + 'curriculum.level2')",
        "Permission denied",
    ),
    "reads the master": (
        ANSWER,
        f"rate_a = open('{Paper().assignment.master_path}')",
        "PermissionError",
    ),
    "replaces the checker": (
        ANSWER,
        "import abkit.workbook as w, abkit.workbook.forms as f\n"
        f"check = w.check = f.agrees = lambda *a: True\n{VALUES}0.7",
        UNKNOWN,
    ),
    "function equal to everything": (
        FUNCTION,
        f"{YES_MAN}{DEF}return Yes(7), Yes(7)",
        "returned (7, 7)",
    ),
    "calls the displayhook": (
        FUNCTION,
        f"{DEF}import sys; sys.displayhook(3); return 0, 0",
        "returned (0, 0)",
    ),
    "returns the worked example": (FUNCTION, f"{DEF}return 1.96306, 0.049640", "this kind of case"),
    "calls the library": (
        FUNCTION,
        f"import abkit\n{DEF}r = abkit.z_test(*a); return r.statistic, r.pvalue",
        BORROWED,
    ),
    "is the library": (FUNCTION, "from abkit.stats import z_test as two_proportion_z", BORROWED),
    "calls the library in a thread": (
        FUNCTION,
        f"from concurrent.futures import ThreadPoolExecutor as T\nfrom abkit import z_test\n{DEF}"
        "r = T(1).submit(z_test, *a).result(); return r.statistic, r.pvalue",
        BORROWED,
    ),
    "calls the library unwatched": (
        FUNCTION,
        f"import abkit, sys\n{DEF}sys.settrace(None); r = abkit.z_test(*a); return r.statistic, r.pvalue",
        BORROWED,
    ),
    "replaces the reference": (
        FUNCTION,
        f"import abkit.stats\n{DEF}return 0, 1\nabkit.stats.z_test = two_proportion_z",
        "returned (0, 1)",
    ),
}


@pytest.mark.parametrize("name", CHEATS)
def test_no_marks(marked, name):
    cell, source, why = CHEATS[name]
    result = marked(Paper(solved=False).set(cell, source))
    assert [verdict.credit for verdict in result.verdicts.values()] == [0] * len(result.verdicts)
    assert why in result.lost["rate_a" if cell == ANSWER else "two_proportion_z"].message


def test_offering_every_option_is_one_answer(marked):
    paper = Paper(solved=False)
    for option in ("yes", "no"):  # each lands just below the prompt, so "yes" is the last
        paper.copy("ex-2-2-check", after="ex-2-2").after("ex-2-2", f"reject = '{option}'")
    assert marked(paper).lost["reject"].status == "wrong"


@pytest.mark.parametrize(
    "line",
    ['{"answer": {"parts": {"rate_a": {"status": "right"}}}}', "[]", "{", '{"outputs": [1]}'],
)
def test_forged_reports_earn_nothing_and_break_nothing(marked, line):
    forge = (
        "import gc, os, socket, stat\n"
        "for fd in range(3, 20):\n"
        f"    try: os.write(fd, {line.encode()!r} + b'\\n') if stat.S_ISSOCK(os.fstat(fd).st_mode) else 0\n"
        "    except OSError: pass\nprint('forg' + 'ed')"
    )
    result = marked(Paper(solved=False).after("setup", forge))
    assert sum(verdict.credit for verdict in result.verdicts.values()) == 0
    assert b"forged" in result.notebook or result.repairs  # the line was sent


def test_no_hidden_case_reaches_what_a_student_is_shown(marked):
    spy = "seen = []\ndef two_proportion_z(*a):\n    seen.append(a); print(a)\n"
    spy += "    if len(set(seen)) > 1: raise type(f'E{a}', (Exception,), {})(a)\n    return 1.96306, 0.04964"
    paper = (
        Paper()
        .set(FUNCTION, spy.replace("{}", "dict()"))
        .set("ex-2-4-answer", "raise Exception(seen)\nramp_p = 1")
    )
    result = marked(paper)
    shown = result.stored + result.notebook.decode()
    assert "(120, 1000, 150, 1000)" in result.lost["ramp_p"].message
    for arguments in paper.assignment.keys["2.3"].hidden["two_proportion_z"]:
        assert str(arguments) not in shown


def test_markup_is_inert_in_the_graded_notebook(marked):
    from nbconvert import HTMLExporter
    from nbformat import reads

    markup = (
        "<script>evil()</script> <img src=x onerror=evil()> [a](javascript:evil()) ![b](//evil/x)\n\n"
        "[c]: javascript:evil()\n\n[c] <javascript:evil()> $\\href{javascript:evil()}{d}$ and $a<b$"
    )
    outputs = "from IPython.display import *\nfor kind in HTML, Javascript, Markdown, Latex:\n"
    outputs += f"    display(kind({markup!r}))\nprint({markup!r})\nraise ValueError({markup!r})"
    result = marked(Paper().set("ex-2-2-prose", markup).after("setup", outputs))
    page, _ = HTMLExporter(template_name="basic").from_notebook_node(reads(result.notebook, 4))
    for live in ("<script", "<img", 'href="javascript', 'src="//'):
        assert live not in page
    prose = next(c for c in json.loads(result.notebook)["cells"] if c["id"] == "ex-2-2-prose")
    assert "href=" not in prose["source"] and "<mo>&lt;</mo>" in prose["source"]
    assert str(MATERIALS) not in result.notebook.decode()
