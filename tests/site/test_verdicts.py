"""The page's look-up, run in a browser on the published tables, against `mark`."""

import json
import math
import random
from types import SimpleNamespace

import pytest

from abkit.exercises import Choice, Count, Function, mark
from abkit.exercises.samples import mistaken_values, value_by
from abkit.workbook.panel import message_html
from abkit.workbook.personal import WORKED_EXAMPLE
from abkit.workbook.plain import as_number, spell
from tests.course.catalogue import KEYS, each

ASKED = [key for key in KEYS.values() if not all(isinstance(p, Function) for p in key.parts)]
BLANK = None


@pytest.fixture(scope="module")
def page(browser, site):
    page = browser.new_page()
    scripts = [site.folder / "_static" / "lookup.js", *site.folder.glob("answers/*/*.js")]
    page.add_script_tag(content="\n".join(path.read_text() for path in scripts))
    return page


def compare(page, key, answers):
    """Check that each verdict is `mark`'s own or is withheld. Gives those that are withheld."""
    parts = key.value_parts
    typed = [["" if a[p.name] is BLANK else str(a[p.name]) for p in parts] for a in answers]
    script = "([id, typed]) => JSON.stringify(typed.map(t => abkitLookUp(abkitTables[id], t)))"
    withheld = []
    for answer, found in zip(
        answers, json.loads(page.evaluate(script, [key.id, typed])), strict=True
    ):
        entries = {name: {"value": value} for name, value in answer.items()}
        marked = {p.name: p for p in mark(key, {"who": WORKED_EXAMPLE, "parts": entries}).parts}
        for place, (part, ours) in enumerate(zip(parts, found, strict=True)):
            if not (theirs := marked.get(part.name)):
                continue
            if ours["status"] == "unsure":
                earlier = {p.name for p in parts[:place] if answer[p.name] is not BLANK}
                assert ours["mend"] and set(ours["mend"]) <= earlier, (part.name, answer)
                withheld.append((part.name, answer))
                continue
            assert ours["status"] == theirs.status, (part.name, answer)
            if theirs.status != "blank":
                message = ours["message"].replace("{value}", message_html(spell(answer[part.name])))
                assert message == message_html(theirs.message), (part.name, answer)
                assert ours.get("mistake", "") == theirs.mistake
    return withheld


def written(part, value, figures):
    exact = isinstance(part, Choice | Count) or part.within is not None or not figures
    return value if exact else float(f"{value:.{figures}g}")


def known_answers(part, g):
    """The value by each sound method and each known mistake."""
    if isinstance(part, Choice):
        return list(part.options)
    values = [value_by(part, solve, g) for solve in (part.solve, *(m.solve for m in part.also))]
    return list(filter(math.isfinite, [*values, *(value for _, value in mistaken_values(part, g))]))


def work_through(key, choose):
    """A learner's answer. `choose` sees each part with the learner's own values so far."""
    g, answer = SimpleNamespace(**vars(key.solved(WORKED_EXAMPLE))), {}
    for part in key.value_parts:
        try:
            answer[part.name] = value = choose(part, g)
        except (ArithmeticError, LookupError, TypeError, ValueError):
            answer[part.name] = value = BLANK
        if isinstance(value, float) and not math.isfinite(value):
            answer[part.name] = BLANK
        elif value:
            setattr(g, part.name, value)
    return answer


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("key", each(ASKED))
def test_each_method_mistake_and_rounding_is_marked_alike_and_carried_forward(page, key):
    truth, answers = key.solved(WORKED_EXAMPLE), []
    for strayed in key.value_parts:
        for which in range(len(known_answers(strayed, truth))):
            for habit, figures in [(0, 0), (0, 2), (0, 5), (3, 3), (4, 3), (3, 4)]:

                def choose(part, g, strayed=strayed, which=which, habit=habit, figures=figures):
                    if part is not strayed:
                        return written(part, part.reference(g), habit)
                    figures = figures and max(figures, getattr(part, "digits", 0))
                    return written(part, known_answers(part, g)[which], figures)

                answers.append(work_through(key, choose))
    answers = list({tuple(answer.values()): answer for answer in answers}.values())
    assert compare(page, key, answers) == []


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("key", each(ASKED))
def test_any_other_answer_gets_the_same_verdict_or_is_told_what_to_mend(page, key):
    dice = random.Random(key.id)

    def choose(part, g):
        value = dice.choice([part.reference(g), dice.choice(known_answers(part, g))])
        if dice.random() < 0.15:
            return BLANK
        if isinstance(part, Choice):
            return value
        factor = dice.choice([1, 1, 1, 1, 0, -1, 100, dice.gauss(1, 0.01), dice.uniform(0.5, 2)])
        return float(f"{value * factor:.{dice.choice([2, 3, 4, 5, 17])}g}")

    answers = [work_through(key, choose) for _ in range(40)]
    assert len(compare(page, key, answers)) < 0.5 * len(answers) * len(key.parts)


def test_an_unknown_error_carried_forward_is_not_called_wrong(page):
    answer = {"rate_a": 0.05, "rate_b": 0.056, "pooled_rate": 0.053, "pooled_se": 0.00417}
    answer |= {"z": 1.439, "p_value": BLANK, "reject": BLANK}
    assert compare(page, KEYS["2.2"], [answer]) == [("z", answer)]


def test_numbers_are_read_as_python_reads_them(page):
    typed = ["25,549", "2,5", "0,050", "−1.69", " .5 ", "5.", "1E-3", "12%", "0x10", "inf", "1e999"]
    found = page.evaluate("typed => typed.map(abkitNumber)", [*typed, "448/8,000", "1/0", "1/2/3"])
    expected = [*map(as_number, typed), 0.056, None, None]
    assert [None if math.isnan(number) else number for number in found] == expected
