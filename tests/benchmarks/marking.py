"""Time the marking page in Chromium for a large class, beside Formgrader on the same gradebook.

Usage: python tests/benchmarks/marking.py [STUDENTS]

A few made-up notebooks are graded. The rest of the class hand in copies of them, and each is given
prose of their own. A time runs from the key, or from Formgrader's Next, until the answer is drawn.
"""

import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import sync_playwright

from abkit.classroom import made_up
from abkit.classroom.folders import make_course
from abkit.classroom.marking.coursework import Coursework
from abkit.classroom.marking.marks import MarkSheet
from abkit.classroom.marking.stored import ManualMark
from abkit.classroom.releasing.release import release
from abkit.classroom.tables import transaction
from abkit.course import Course
from abkit.grading.gradebook import Book
from abkit.grading.pipeline import grade
from abkit.grading.record import Graded, Recorder
from abkit.grading.result import digest
from abkit.grading.runners import open_runner

NEXT_MS, RESCORE_MS = 100, 1000
GRADED, ANSWERS, PEER_ANSWERS = 10, 50, 3
CELL = "ex-2-2-prose"
# Resolves with the milliseconds from the next Enter until its reply has been drawn.
STOPWATCH = """part => { window.took = new Promise(done => addEventListener("keydown", key => {
    const watch = new MutationObserver(() => {
        watch.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - key.timeStamp)));
    });
    watch.observe(document.querySelector(part), { childList: true });
}, { once: true, capture: true })) }"""


def make_class(root, size):
    make_course(root)
    assignment, students = Course(root).assignment("2"), made_up.student_ids(size)
    words = next(cell for cell in assignment.cells if cell.id == CELL).worked.split()
    with open_runner(root, unconfined=True) as runner, Book(assignment.course) as book:
        release(assignment, book, runner)
        for student in students[:GRADED]:
            made_up.submit(assignment, student)
        outcomes = grade(
            assignment, students[:GRADED], book, runner, limits=assignment.course.limits
        )
        results, recorder = {o.student: o.result for o in outcomes}, Recorder(book, assignment)
        for n, student in enumerate(students[GRADED:]):
            original = students[n % GRADED]
            result, prose = results[original], " ".join(random.Random(n).choices(words, k=70))
            own = {
                "work": result.work | {CELL: prose},
                "basis": result.basis | {CELL: digest(prose)},
            }
            recorder.record(Graded(student, replace(result, **own)), "it was graded")
            for step in ("submitted", "autograded"):
                there, here = (assignment.folder(step, name) for name in (original, student))
                shutil.copytree(there, here, copy_function=os.link)
    return assignment


def mark_most(assignment):
    """As near the end of marking, when the page has the most to read."""
    with Book(assignment.course) as book:
        work = Coursework(assignment.course.root, assignment.name, book)
        with transaction(book) as db:
            sheet = MarkSheet(db, work.question(CELL), work.results)
            ticks = {criterion.id: True for criterion in sheet.rubric.criteria}
            mark = ManualMark(sheet.rubric.total(ticks), ticks=ticks, marker="Made-up TA")
            students = [s for s, own in sheet.marks.items() if own.waiting][ANSWERS + 5 :]
            marks = {s: replace(mark, basis=sheet.basis(s), batch=digest(s)) for s in students}
            sheet.write(marks, mark.marker, "marked")


@contextmanager
def serving(root, *words):
    """Gives the address that the server prints."""
    pipe = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([sys.executable, "-m", *words], cwd=root, **pipe) as server:
        try:
            found = (
                re.search(r"(http://127.0.0.1:[1-9]\S+/)\?(\S+)", line) for line in server.stdout
            )
            yield next(filter(None, found)).groups()
        finally:
            server.kill()


def enter(page, changes):
    page.evaluate(STOPWATCH, changes)
    page.keyboard.press("Enter")
    return page.evaluate("window.took")


def time_ours(page, assignment):
    with serving(assignment.course.root, "abkit", "mark", "--no-browser", "--port=0") as (
        url,
        token,
    ):
        start = time.perf_counter()
        page.goto(f"{url}question?assignment={assignment.name}&cell={CELL}&{token}")
        page.fill("#name", "Made-up marker")
        page.keyboard.press("Enter")
        page.wait_for_selector("#page[aria-busy=false]")
        print(
            f"The first answer, which reads and sorts them all: {time.perf_counter() - start:.1f} s"
        )
        mark_most(assignment)
        page.keyboard.press("n")
        page.wait_for_selector("#page[aria-busy=false]")
        nexts = []
        for _ in range(ANSWERS):
            page.keyboard.press("1")
            nexts.append(enter(page, "#answer"))
            assert page.inner_text("#said").startswith("Saved")
        page.keyboard.press("e")
        page.locator("#rows").get_by_label("Points").first.fill("0.5")
        rescore = enter(page, "#said")
        print(page.inner_text("#said"))
    return nexts, rescore


def time_formgrader(page, assignment):
    words = ["jupyter_server", "--allow-root", "--port=0", "--ip=127.0.0.1", "--log-level=CRITICAL"]
    with serving(assignment.course.root, *words) as (url, token):
        with Book(assignment.course) as book, book.transaction() as db:
            first = db.exec_driver_sql("SELECT min(id) FROM submitted_notebook").scalar()
        page.goto(f"{url}?{token}")  # a submission's page keeps no cookie from a token
        page.goto(f"{url}formgrader/submissions/{first}/")
        times = []
        for _ in range(PEER_ANSWERS):
            start = time.perf_counter()
            with page.expect_navigation():
                page.click("li.next a")
            page.wait_for_selector(f"#{CELL}")
            times.append(1000 * (time.perf_counter() - start))
    return times


def main(size=2000):
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        assignment = make_class(Path(scratch, "course"), size)
        chromium = next(
            filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
        )
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.set_default_timeout(120_000)
        nexts, rescore = time_ours(page, assignment)
        page.route(lambda url: "//127.0.0.1" not in url, lambda route: route.abort())
        peer = median(time_formgrader(page, assignment))
    usual, slow = median(nexts), quantiles(nexts, n=20)[-1]
    print(f"{size:,} students")
    print(f"Save and next answer: median {usual:.0f} ms, p95 {slow:.0f} ms (target {NEXT_MS})")
    print(f"Formgrader's Next:    median {peer:.0f} ms, a ratio of {peer / usual:.0f}")
    print(f"Rescore the question: {rescore:.0f} ms (target {RESCORE_MS:,})")
    return int(usual >= NEXT_MS or rescore >= RESCORE_MS)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
