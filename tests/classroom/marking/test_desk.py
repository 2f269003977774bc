"""Marking with no browser. nbgrader's own API is the oracle for what the gradebook holds."""

import random
import shutil
from dataclasses import replace
from pathlib import Path

import nbformat
import pytest
from bs4 import BeautifulSoup

from abkit.classroom import made_up
from abkit.classroom.feedback import write_feedback
from abkit.classroom.marking import claims
from abkit.classroom.marking.desk import Desk, Place
from abkit.classroom.marking.marks import follow_masters
from abkit.classroom.marking.rubric import Criterion
from abkit.classroom.marking.turn import Draft, Marker
from abkit.classroom.teams import Team, save_teams
from abkit.cli import main
from abkit.course import Course
from abkit.errors import UserError
from abkit.grading.gradebook import Book
from abkit.grading.safe_html import markdown_html
from abkit.materials import MATERIALS
from tests.classroom import term
from tests.classroom.marking import made_up_course
from tests.classroom.marking.made_up_course import (
    CHECK,
    MASTER,
    PROSE,
    RUBRIC,
    grade,
    hand_in,
    set_rubric,
    stored,
)


@pytest.fixture(scope="module")
def graded(tmp_path_factory, runner):
    return made_up_course.make(tmp_path_factory.mktemp("marking"), runner)


@pytest.fixture
def book(graded, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(graded, tmp_path / "course"))
    with Book(Course(Path())) as opened:
        yield opened


class Tab:
    """A marker, with a server of their own."""

    def __init__(self, book, name="Kim", assignment="quiz", cell=PROSE, **settings):
        self.desk, self.marker = Desk(Course(Path()), book), Marker(name, name, **settings)
        self.place, self.work = Place(assignment, cell), self.desk.coursework(assignment)

    def _shows(self, screen):
        self.screen, self.answer = screen, screen["answer"]
        self.place = replace(self.place, answer=self.answer["id"] if self.answer else "")
        return self

    @property
    def students(self):
        versions = self.answer["versions"] if self.answer else []
        return {self.work.student(answer) for answer, _ in versions}

    def open(self, student=None, move="next"):
        place = replace(self.place, answer=self.work.answer_id(student)) if student else self.place
        return self._shows(self.desk.open(self.marker, place, "here" if student else move))

    def draft(self, met=None, score="", comment=""):
        version = self.screen["rubric"]["version"]
        return Draft(dict(self.answer["versions"]), version, met and list(met), score, comment)

    def save(self, *mark, **named):
        return self._shows(self.desk.save(self.marker, self.place, self.draft(*mark, **named)))

    def undo(self):
        return self._shows(self.desk.undo(self.marker, self.place, self.screen["undo"]))

    def edit(self, *points, held=False):
        """Give the criteria these points. Those past the end are new, and None removes one."""
        rubric = self.screen["rubric"]
        old = [Criterion(c["id"], c["text"], 0) for c in rubric["criteria"]]
        old += [Criterion("", "is brief.", 0)] * (len(points) - len(old))
        new = [replace(c, points=p) for c, p in zip(old, points, strict=True) if p is not None]
        edited = self.desk.edit_rubric(self.marker, self.place, rubric["version"], new, held)
        return self._shows(edited)


def feedback(book, student):
    write_feedback(Course(Path()).assignment("quiz"), book, book.entries("quiz", student).values())
    return term.page_text(f"feedback/{student}/quiz/quiz.html")


def test_a_mark_reaches_nbgrader_the_export_and_the_feedback(book):
    term.mark_by_hand("ada", 0, extra=0.25)
    kim = Tab(book).open("ada").save("1", comment="Say *why* too.")
    assert stored("ada") == 1 and kim.screen["comments"] == ["Say *why* too."]
    assert main(["export", "quiz", "--output", "grades.csv"]) == 0
    assert term.grades()["ada"]["score"] == "9.25"
    page = feedback(book, "ada")
    assert "Met (1 point): names the unit" in page and "Missed (1 point): says how" in page
    assert "Say why too." in page and "Be kind" not in page and "Kim" not in page


def test_criteria_that_are_held_back_are_in_no_feedback(book):
    lee = Tab(book, "Lee").open("di")
    Tab(book).open("ada").save("1", comment="Close.").edit(1, 1, held=True)
    with pytest.raises(UserError, match="Someone else"):
        lee.edit(1, 1)
    page = feedback(book, "ada")
    assert "1 of 2" in page and "Close." in page
    assert "names the unit" not in page and "bare figure" not in page


def test_identical_answers_come_as_one_and_similar_ones_together(book):
    kim, order = Tab(book).open(), []
    while kim.answer:
        order.append(kim.students)
        kim.save([])
    assert sorted(map(sorted, order)) == [["ada"], ["bo", "cy", "hal"], ["di"], ["eli"], ["gus"]]
    assert abs(order.index({"ada"}) - order.index({"di"})) == 1
    assert [stored(student) for student in ("bo", "cy", "hal", "fay")] == [0, 0, 0, None]
    assert "their values differ" in kim.open("bo").answer["html"]


def test_the_same_words_about_other_personal_numbers_are_marked_apart(book):
    with book.transaction() as db:
        db.exec_driver_sql("""UPDATE abkit_result
            SET details = replace(details, '"who": null', '"who": "' || student || '"')""")
    assert Tab(book).open("bo").students == {"bo", "hal"}


def test_no_name_shows_until_it_is_asked_for(book, runner):
    hand_in("bo", "bo is Bo Made-up, or BO MADE-UP.", "print('Numbers drawn from “bo”')")
    grade(runner, students=["bo"])
    hidden = Tab(book, whole=True).open("bo").answer["html"]
    assert "bo is [name hidden], or [name hidden]." in hidden and "“bo”" not in hidden
    assert "bo is Bo Made-up" in Tab(book, names=True).open("bo").answer["html"]


def test_a_course_of_the_first_release_can_be_marked(tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).parents[2] / "stored" / "course_format1.zip", tmp_path)
    monkeypatch.chdir(tmp_path)
    name, cell = "level2_application", "ex-2-2-prose"
    with Book(Course(Path())) as book:
        kim = Tab(book, assignment=name, cell=cell, whole=True).open()
        students, before = kim.students, kim.screen["progress"]["marked"]
        assert kim.save(score="1").screen["progress"]["marked"] == before + len(students) > before
    assert {stored(student, cell, name, name) for student in students} == {1}


def test_a_section_is_marked_alone_and_its_twin_is_offered_the_same_mark(book):
    Tab(book, scope="section A").open("bo").save("2", comment="Try.")
    lee = Tab(book, "Lee", scope="section B").open("hal")
    assert stored("hal") == "waiting" and lee.screen["progress"]["total"] == 2
    assert lee.answer["start"] == {"met": ["2"], "score": None, "comment": "Try."}
    assert lee.work.scopes == ["section A", "section B"]


def test_a_teams_work_is_in_the_section_of_each_member(book):
    save_teams(Course(Path()).assignment("quiz"), book, [Team("gus", "Owls", ("fay", "hal"))])
    lee = Tab(book, scope="section B", names=True).open("gus")
    assert lee.students == {"gus"} and "hal (Hal Made-up)" in lee.answer["html"]


def test_markers_are_not_offered_the_same_answer_until_it_is_let_go(book, monkeypatch):
    tabs = [Tab(book, f"TA {n}").open() for n in range(6)]
    assert (
        sum(len(tab.students) for tab in tabs) == len(set().union(*(t.students for t in tabs))) == 7
    )
    assert tabs[5].answer is None and len(tabs[5].screen["progress"]["openWith"]) == 5
    tabs[0].desk.leave(tabs[0].marker)
    assert tabs[5].open().students == tabs[0].students
    later = claims.time.time() + claims.CLAIM_SECONDS + 1
    monkeypatch.setattr(claims.time, "time", lambda: later)
    assert Tab(book).open().answer


def test_a_conflict_on_one_of_several_identical_answers_writes_none(book):
    kim = Tab(book).open("bo")
    term.mark_by_hand("hal", 1.5, "Generous.")
    refusal = kim.save([]).screen["refusal"]
    assert "Formgrader has given one of the identical answers 1.5" in refusal
    assert [stored(s) for s in ("bo", "cy", "hal")] == ["waiting", "waiting", 1.5]
    assert kim.students == {"bo", "cy"}


def test_a_save_that_is_sent_twice_is_made_once(book):
    kim = Tab(book).open("ada")
    for _ in range(2):
        assert "refusal" not in kim.desk.save(kim.marker, kim.place, kim.draft("12"))
    assert kim.open("ada").answer["html"].count("marked by Kim") == 1


def test_formgraders_later_mark_wins_and_the_ticks_never_come_back(book):
    kim = Tab(book).open("ada").save("1").open("di").save("1")
    term.mark_by_hand("ada", 2)
    assert "Met" not in feedback(book, "ada")
    kim.edit(0.5, 1.5)
    assert (stored("ada"), stored("di")) == (2, 0.5)
    term.mark_by_hand("ada", 1)  # the score that its ticks once had
    kim.edit(1, 1).edit(0.25, 1.75).open("ada")
    assert stored("ada") == 1 and "Met" not in feedback(book, "ada")
    assert kim.answer["start"]["met"] is None
    assert "changed by Formgrader: 2 of 2, in place of 1 of 2 (ticked: 1)" in kim.answer["html"]


def test_a_rubric_change_rescores_and_an_addition_can_be_revisited(book):
    kim = Tab(book).open("ada").save("12").open("di").save("1", "1.25").open("eli").save(score="1")
    kim.edit(0.5, 1, 0.5)
    assert [stored(student) for student in ("ada", "di", "eli")] == [1.5, 0.75, 1]
    assert "is brief" not in feedback(book, "ada") and "also added 0.25" in feedback(book, "di")
    lee = Tab(book, "Lee", revisit=True).open()
    assert lee.screen["progress"]["revisit"] == 2
    assert lee.save("123").save("123").answer is None and stored("ada") == stored("di") == 2
    lee.edit(None, 1, -1.5)
    assert stored("ada") == 0 and "Taken off (1.5 points): is brief" in feedback(book, "ada")
    with pytest.raises(UserError, match="Someone else has changed the rubric"):
        kim.edit(1, 1, 1)
    assert "rubric has changed" in kim.save("1").screen["refusal"]


def test_a_criterion_that_is_put_back_has_its_ticks_and_the_rest_are_revisited(book, capsys):
    kim = Tab(book).open("ada").save("12").open("di").save("1", "1.25")
    both = [Criterion(c["id"], c["text"], 1) for c in kim.screen["rubric"]["criteria"]]
    kim.edit(None, 1).open("eli").save("2")
    assert [stored(student) for student in ("ada", "di", "eli")] == [1, 0.25, 1]
    assert [(c["id"], c["uses"]) for c in kim.screen["rubric"]["removed"]] == [("1", 2)]
    kim.desk.edit_rubric(kim.marker, kim.place, kim.screen["rubric"]["version"], both, False)
    assert [stored(student) for student in ("ada", "di", "eli")] == [2, 1.25, 1]
    assert "Met (1 point): names the unit" in feedback(book, "ada")
    assert main(["export", "quiz", "--output", "grades.csv"]) == main(["report", "quiz"]) == 0
    assert "so revisit in `abkit mark`: eli\n" in capsys.readouterr().out
    assert "before a criterion was added (1) eli" in term.page_text("reports/quiz.html")


def test_undo_goes_back_a_save_at_a_time_and_spares_the_marks_of_others(book):
    term.mark_by_hand("ada", 0.5, "First.")
    kim = Tab(book).open("ada").save("1", comment="Second.").open("ada").save("12")
    kim.open("bo").save([]).edit(1.5, 0.5)
    term.mark_by_hand("hal", 1)
    kim.undo()
    assert [stored(student) for student in ("bo", "cy", "hal")] == ["waiting", "waiting", 1]
    assert kim.undo().answer["start"] == {"met": ["1"], "score": None, "comment": "Second."}
    assert stored("ada") == 1.5
    assert kim.undo().answer["start"] == {"met": None, "score": 0.5, "comment": "First."}
    with pytest.raises(UserError, match="not undone"):
        kim.undo()


def test_random_marking_always_agrees_with_a_plain_tally(book):
    luck, kim, points = random.Random(1), Tab(book).open(), [1, 1]
    given = {}  # the criteria met, or a score from Formgrader
    for step in range(40):
        student, action = luck.choice(["ada", "di", "eli"]), luck.choice("mmef")
        if action == "m":
            given[student] = luck.choice([[], ["1"], ["2"], ["1", "2"]])
            kim.open(student).save(given[student])
        elif action == "e":
            kim.edit(*(points := [luck.choice([-0.5, 0.5, 1, 1.5]) for _ in points]))
        else:
            given[student] = step / 41
            term.mark_by_hand(student, given[student])
        for name, mark in given.items():
            total = sum(points[int(c) - 1] for c in mark) if isinstance(mark, list) else mark
            assert book.entries("quiz", name)[name].marks[PROSE].manual == min(max(total, 0), 2)


def test_ticks_outlast_a_regrade_but_not_new_words(book, runner):
    kim = Tab(book).open("ada").save("1").open("di").save("1")
    hand_in("ada", made_up_course.ANSWERS["ada"], term.PERCENT)
    hand_in("di", "Something else.")
    grade(runner, students=["ada", "di"])
    kim.edit(0.5, 1.5).open("di")
    assert (stored("ada"), stored("di")) == (0.5, "waiting")
    assert "That was for earlier work" in kim.answer["html"] and kim.answer["start"]["met"] is None
    term.mark_by_hand("di", 1)  # the same score, now for the new words
    assert "Met" in feedback(book, "ada") and "Met" not in feedback(book, "di")


def test_ticks_come_back_with_a_cell_that_had_left_the_master(book, runner):
    kim = Tab(book).open("ada").save("2", comment="Kept.")
    whole, notebook = MASTER.read_bytes(), nbformat.read(MASTER, 4)
    notebook.cells = [c for c in notebook.cells if c.metadata.nbgrader.grade_id != PROSE]
    nbformat.write(notebook, MASTER)
    grade(runner, students=["ada"])
    with pytest.raises(UserError, match="no graded cell"):
        kim.open()
    MASTER.write_bytes(whole)
    grade(runner, students=["di"])
    kim.open().edit(1.5, 0.5)  # while Ada's mark is still set aside
    grade(runner, students=["ada"])
    assert kim.open("ada").answer["start"] == {"met": ["2"], "score": None, "comment": "Kept."}
    mark = book.entries("quiz")["ada"].marks[PROSE]
    assert mark.manual == 0.5 and not mark.waiting


def test_a_rubric_changed_in_the_master_counts_once_it_has_been_graded_with(book, runner):
    kim = Tab(book).open("ada").save("2")
    set_rubric(RUBRIC.replace("1 point: says", "2 points: says clearly"), points=3)
    assert kim.open().answer is None and kim.screen["progress"]["notGraded"] == 9
    assert stored("ada") == 1
    grade(runner, students=["ada"])
    follow_masters(Course(Path()).assignment("quiz"), book)
    assert stored("ada") == 2 and "Met (2 points): says clearly" in feedback(book, "ada")
    assert "rescored by the master: 2" in kim.open("ada").answer["html"]


def test_a_waiting_exercise_offers_both_answers(book):
    kim = Tab(book, cell=CHECK).open()
    assert kim.students == {"ivy"} and [c["points"] for c in kim.answer["choices"]] == [8, 6]
    assert "it earns 8 of 8" in kim.answer["html"] and "25" in kim.answer["html"]
    kim.save(score="8", comment="Your check had passed.")
    assert stored("ivy", CHECK) == 8 and "Your check had passed." in feedback(book, "ivy")


def test_code_is_shown_with_its_output_and_is_identical_only_if_that_is_too(book):
    kim = Tab(book, assignment="ps", cell="one/show").open("ada")
    assert kim.students == {"ada", "bo"} and not kim.screen["rubric"]["criteria"]
    assert "[0, 1, 4]" in kim.answer["html"] and "n = 3" in kim.answer["html"]
    kim.save(score="1,5")
    assert stored("bo", "show", "ps", "one") == 1.5 and "[0, 1, 4, 9]" in kim.answer["html"]


def test_a_task_is_shown_with_its_files_and_its_mark_scheme(book):
    kim = Tab(book, assignment="ps", cell="two/report").open("ada")
    question, html = kim.work.question("two/report"), kim.answer["html"]
    assert "Up to 4" in question.guidance and question.prompts == ["<p>Draw a plot.</p>\n"]
    assert "data:image/png" in html and "&lt;script&gt;" in html and "<script" not in html
    kim.save(score="4", comment="Clear.")
    assert stored("ada", "report", "ps", "two") == 4


def test_a_memo_is_shown_with_the_truth_about_that_students_data(book, runner):
    name = "models5_mastery"
    for step in ("source", "release"):
        shutil.copytree(MATERIALS / step / name, Path(step, name))
    assignment = Course(Path()).assignment(name)
    made_up.submit(assignment, "ada")
    grade(runner, name)
    truth = markdown_html(assignment.keys["m5.9"].drawn("ada")["_for_marker"])
    assert truth and truth in Tab(book, assignment=name, cell="ex-m5-9-prose").open().answer["html"]

    entry = book.entries(name)["ada"]
    write_feedback(assignment, book, [entry])
    page = BeautifulSoup(Path(f"feedback/ada/{name}/{name}.html").read_bytes(), "html.parser")
    lost = {exercise for exercise, verdict in entry.result.verdicts.items() if verdict.credit < 1}
    links = page.select("a[href^='#']")
    assert lost and {link.text.split()[0] for link in links} == lost
    assert all(link.text in page.find(id=link["href"][1:]).parent.text for link in links)


def test_the_overview_has_each_markers_mean(book):
    Tab(book).open("ada").save("12").open("bo").save([])
    lee = Tab(book, "Lee").open("di").save("1")
    term.mark_by_hand("eli", 1.5)
    waiting, written = lee.desk.overview("quiz")
    assert (waiting.marked, waiting.total, written.marked, written.total) == (0, 1, 6, 7)
    means = {marker: written.mean(marker) for marker in written.scores}
    assert means == {"Kim": 0.5, "Lee": 1, "Formgrader": 1.5} and written.mean() == 0.75
    assert lee.desk.assignments() == {"ps": 6, "quiz": 2}


@pytest.mark.parametrize(
    ("mark", "cause"),
    [
        ({"score": "2.5"}, "from 0 to 2"),
        ({"score": "-1"}, "from 0 to 2"),
        ({"comment": "Hm."}, "no mark yet"),
        ({"score": "1", "comment": "x" * 5001}, "up to 5,000"),
    ],
)
def test_a_bad_mark_is_refused(book, mark, cause):
    with pytest.raises(UserError, match=cause):
        Tab(book).open("ada").save(**mark)
    assert stored("ada") == "waiting"


def test_a_page_for_one_assignment_has_no_other(book):
    desk = Desk(Course(Path()), book, "ps")
    assert list(desk.assignments()) == ["ps"]
    with pytest.raises(UserError, match="no assignment called 'quiz'"):
        desk.open(Marker("Kim"), Place("quiz", PROSE))


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--ip 0.0.0.0", "--certificate"),
        ("--ip here", "an address"),
        ("--hub", "JupyterHub starts"),
    ],
)
def test_the_command_refuses_before_it_listens(book, capsys, monkeypatch, words, cause):
    monkeypatch.setattr("abkit.classroom.marking.server.serve", pytest.fail)
    assert main(["mark", *words.split()]) == 1 and cause in capsys.readouterr().err
