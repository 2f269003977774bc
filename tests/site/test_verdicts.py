"""The page's look-up, run in a browser on the published tables, against `mark`."""

import json
import math
import random
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abkit.exercises import Choice, Count, Exercise, Function, Number
from abkit.exercises.marking import attempt
from abkit.exercises.samples import mistaken_values, value_by
from abkit.site.tables import answer_tables
from abkit.workbook.panel import message_html
from abkit.workbook.personal import WORKED_EXAMPLE
from tests.curriculum.catalogue import KEYS, each, verdicts
from tests.site.built import article

ASKED = [key for key in KEYS.values() if not all(isinstance(p, Function) for p in key.parts)]
ROUNDS = 30
LOOK_UP = """([exercise, answers]) => JSON.stringify(answers.map(answer => {
    const own = tables.find(table => table.parts.some(part => part.id.startsWith(`${exercise} `)));
    const found = [...abkitLookUp(own, id => answer[id] ?? "").values()];
    return Object.fromEntries(found.filter(v => v.id in answer).map(v => [v.id.split(" ")[1], v]));
}))"""
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


@pytest.fixture(scope="module")
def page(browser, site):
    page = browser.new_page()
    for name in ("arithmetic.js", "lookup.js"):
        page.add_script_tag(path=site.folder / "_static" / name)
    tables = [article(path).find(id="ab-tables").string for path in site.folder.glob("exercises/*")]
    page.add_script_tag(content=f"var tables = [{','.join(tables)}];")
    return page


def on_page(page, key, answers):
    """For each answer, the page's verdict on each part by its name."""
    owners, owner = {}, key
    while owner:
        owners = {part.name: owner.id for part in owner.parts} | owners
        owner = owner.earlier
    typed = [{f"{owners[name]} {name}": str(v) for name, v in a.items()} for a in answers]
    return json.loads(page.evaluate(LOOK_UP, [key.id, typed]))


def by_check(key, answer):
    """`check`'s verdicts, on the earlier exercises too."""
    earlier = by_check(key.earlier, answer) if key.earlier else {}
    own = {part.name: answer[part.name] for part in key.value_parts if part.name in answer}
    return earlier | verdicts(key.id, WORKED_EXAMPLE, **own)


def work_through(key, choose):
    """A learner's answer. `choose` sees each part with the learner's own values so far."""
    g, answer = SimpleNamespace(**vars(key.solved(WORKED_EXAMPLE))), {}
    for part in key.value_parts:
        answer[part.name] = choose(part, g)
        setattr(g, part.name, answer[part.name])
    return answer


def rounded_work(key, dice):
    """Each part by a sound method, from the true or the written values, rounded in any way."""
    truth = key.solved(WORKED_EXAMPLE)

    def choose(part, g):
        if isinstance(part, Choice):
            return part.reference(g)
        solve = dice.choice([part.solve, dice.choice([part, *part.also]).solve])
        value = value_by(part, solve, dice.choice([g, g, truth]))
        if isinstance(part, Count) and dice.random() < 0.7:
            return value
        figures, places = dice.choice([2, 3, 3, 4, 5, 17]), dice.choice([2, 3, 4])
        return (
            float(f"{value:.{figures}g}") if dice.random() < 0.8 else round(value, places) or value
        )

    return work_through(key, choose)


def rounded_answers(key):
    dice = random.Random(key.id)
    return [*{tuple((a := rounded_work(key, dice)).values()): a for _ in range(ROUNDS)}.values()]


@pytest.mark.parametrize("key", each(ASKED))
def test_what_check_calls_right_after_rounded_right_answers_is_right_on_the_page(page, key):
    answers = rounded_answers(key)
    compared = 0
    for answer, found in zip(answers, on_page(page, key, answers), strict=True):
        marked = by_check(key, answer)
        for name in answer:
            if marked[name].status != "right":
                break
            assert found[name]["status"] == "right", (name, answer)
            compared += 1
    assert compared >= len(key.value_parts)


def mistakes_on(parts, g):
    """Each named mistake on these values, in full and rounded."""
    for part in parts:
        for _, value in attempt(lambda g, p=part: [*mistaken_values(p, g)], g) or ():
            if isinstance(value, str):
                yield part.name, value
            elif math.isfinite(value):
                yield from ((part.name, float(f"{value:.{n}g}")) for n in (2, 3, 17))


@pytest.mark.parametrize("key", each([key for key in ASKED if len(key.value_parts) > 1]))
def test_no_named_mistake_that_check_refuses_is_ticked_after_rounded_answers(page, key):
    truth = key.solved(WORKED_EXAMPLE)
    later = [part for part in key.parts if part in key.value_parts[1:]]
    on_truth = {*mistakes_on(later, truth)}
    tries = [
        (name, answer | {name: value})
        for answer in rounded_answers(key)
        for name, value in on_truth | {*mistakes_on(later, SimpleNamespace(**vars(truth) | answer))}
    ]
    for (name, answer), found in zip(tries, on_page(page, key, [a for _, a in tries]), strict=True):
        if found[name]["status"] == "right":
            assert by_check(key, answer)[name].status == "right", (name, answer)


def test_where_a_mistake_is_as_near_as_a_rounding_the_earlier_answer_decides(page):
    key = KEYS["m2.8"]
    se = key.solved(WORKED_EXAMPLE).eval_clustered_se
    written = [float(f"{se:.2g}"), float(f"{se:.3g}"), se * 0.996, se * 1.004]
    # Student's t with 9 degrees of freedom, and then with 10.
    answers = [
        {"eval_clustered_se": e, "eval_margin": t * used}
        for t in (2.2622, 2.2281)
        for e in written
        for used in (e, se)
    ]
    statuses = [found["eval_margin"]["status"] for found in on_page(page, key, answers)]
    assert statuses == [by_check(key, answer)["eval_margin"].status for answer in answers]
    assert statuses[:8] == ["right"] * 8 and "wrong" in statuses


def test_an_option_that_only_another_rounding_makes_right_is_not_ticked(page):
    parts = [
        Number("p", "the p-value", lambda g: 0.0499),
        Choice("reject", "the decision", ["yes", "no"], lambda g: g.p < 0.05),
    ]
    tables = answer_tables([Exercise("9.1", reread="notes", hints=["Compare."], parts=parts)])
    judge = """([tables, p]) =>
        abkitLookUp(tables, id => id.endsWith(" p") ? p : "no").get("9.1 reject").status"""
    statuses = [page.evaluate(judge, [tables, p]) for p in ("0.05", "0.0501", "0.0498", "0.04995")]
    assert statuses == ["right", "right", "wrong", "wrong"]


@pytest.mark.parametrize("key", each(ASKED))
def test_after_exact_answers_each_method_and_slip_gets_the_verdict_of_check(page, key):
    truth = key.solved(WORKED_EXAMPLE)
    exact = {part.name: getattr(truth, part.name) for part in key.value_parts}
    tries = []
    for part in (part for part in key.parts if not isinstance(part, Function)):
        if isinstance(part, Choice):
            values = part.options
        else:
            values = [value_by(part, method.solve, truth) for method in part.also]
            values += [value for _, value in mistaken_values(part, truth)]
            values += [exact[part.name] * factor for factor in (1, 1.003, 1.011, -1, 100, 0.71)]
            values = filter(math.isfinite, values)
        tries += [(part.name, exact | {part.name: value}) for value in values]
    every = on_page(page, key, [answer for _, answer in tries])
    for (name, answer), found in zip(tries, every, strict=True):
        marked = by_check(key, answer)[name]
        assert found[name]["status"] == marked.status, (name, answer)
        for piece in found[name]["message"].split("{value}"):
            assert piece in message_html(marked.message), (name, answer)
        assert bool(found[name]["message"]) == bool(marked.message)


def test_a_wrong_finding_after_four_rounded_right_numbers_is_named_as_the_fault(page):
    key = KEYS["5.14"]
    *numbers, finding = key.value_parts[:5]
    answer = dict(zip((p.name for p in numbers), (0.3710, -0.0145, -0.0512, -0.0041), strict=True))
    right = getattr(key.solved(WORKED_EXAMPLE), finding.name)
    answer[finding.name] = wrong = next(o for o in finding.mistakes if o != right)
    (found,) = on_page(page, key, [answer])
    assert [found[name]["status"] for name in answer] == ["right"] * 4 + ["wrong"]
    assert found[finding.name]["message"] == message_html(finding.mistakes[wrong][1])


def test_nothing_is_judged_that_rests_on_a_wrong_part_even_through_a_blank_one(page):
    answer = {"rate_a": 0.05, "rate_b": 0.056, "pooled_se": 1.25e-5, "z": "", "p_value": 0.09}
    (found,) = on_page(page, KEYS["2.2"], [answer])
    assert [v["status"] for v in found.values()] == ["right", "right", "wrong", "blank", "waiting"]
    assert found["p_value"]["fix"] == ["2.1 pooled_se"]


def test_room_for_rounding_is_given_only_after_a_rounded_answer(page):
    answers = [{"pooled_se": se, "z": 1.714} for se in (0.0035, 0.003542, "")]
    statuses = [found["z"]["status"] for found in on_page(page, KEYS["2.2"], answers)]
    assert statuses == ["right", "wrong", "wrong"]


def test_what_a_box_takes_and_refuses(page):
    taken = {"25,549": 25549, "−1.69": -1.69, " .5 ": 0.5, "5.": 5, "1E-3": 0.001, "2^3": 8}
    taken |= {"448/8,000": 0.056, "1 - 0.95**5": 1 - 0.95**5, "np.sqrt(9) × 2": 6, "ceil(2.1)": 3}
    taken |= {"25_520": 25520, "2 940 000 / 48_000": 61.25}
    assert page.evaluate("t => t.map(abkitNumber)", [*taken]) == pytest.approx([*taken.values()])
    refused = ["2,5", "0,056", "1,2345", "12%", "0x10", "inf", "1e999", "1/0", "1 2", "(1", "1.2.3"]
    refused += ["alert(1)", "random(1)", "constructor(1)", "sqrt(-1)", "9**9**9", "(" * 200, "1//2"]
    assert page.evaluate("t => t.filter(text => !isNaN(abkitNumber(text)))", refused) == []


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.recursive(
        st.sampled_from(["2.", "0.5", "3e0", "1.25"]),
        lambda part: (
            st.tuples(part, st.sampled_from(["+", " - ", "*", "/", "**"]), part).map("".join)
            | part.map("-{}".format)
            | part.map("({})".format)
        ),
        max_leaves=5,
    )
)
def test_arithmetic_is_read_as_python_reads_it(page, text):
    try:
        expected = float(eval(text))
    except (ArithmeticError, TypeError):  # no real result
        expected = math.nan
    assert page.evaluate("abkitNumber", text) == pytest.approx(expected, nan_ok=True)
