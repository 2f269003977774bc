import shutil
import zipfile
from pathlib import Path

import pytest

from abkit.classroom.lms.downloads import File
from abkit.classroom.lms.matching import Matcher
from abkit.classroom.people import Person
from tests.classroom import term
from tests.classroom.term import tree, write, zipped

CLASS = [
    Person("ada", "Lovelace, Ada", "ada.l@example.edu", canvas_id="101"),
    Person("ada-b", "Ada Byron"),
    Person("0042", "Zoë O'Neil"),
    Person("2", "Sam Fox"),
    Person("9002", "Sam Fox"),
]


def matched(*paths):
    matches = Matcher(CLASS, None).match([File(Path(p), 0, None) for p in paths], "level2_app")
    return {s: [claim.name.as_posix() for _, claim in f] for s, f in matches.files.items()}


@pytest.mark.parametrize(
    ("path", "student", "name"),
    [
        ("ada.ipynb", "ada", "ada.ipynb"),
        ("week 3/ADA/data/x.csv", "ada", "data/x.csv"),
        ("ada-b_level2_app (2).ipynb", "ada-b", "ada-b_level2_app (2).ipynb"),
        ("Byron, Ada/a.ipynb", "ada-b", "a.ipynb"),
        ("ada.l@example.edu/a.ipynb", "ada", "a.ipynb"),
        ("zoe_oneil_homework_2.ipynb", "0042", "zoe_oneil_homework_2.ipynb"),
        ("2/a.ipynb", "2", "a.ipynb"),
        ("ada_2027_03_work.ipynb", "ada", "ada_2027_03_work.ipynb"),
        ("marriedname_101_9002_a_1_2_b.ipynb", "ada", "a_1_2_b.ipynb"),
        ("LATE_anon_101_7_a.ipynb", "ada", "a.ipynb"),
        ("oneilzoe_555_9002_a.ipynb", "0042", "a.ipynb"),
        ("lovelaceada_101_7_..", "ada", "unnamed"),
        ("Zoe\u0308 O'Neil_9002_assignsubmission_file/ada.ipynb", "0042", "ada.ipynb"),
    ],
)
def test_whose_file_it_is(path, student, name):
    assert matched(path) == {student: [name]}


@pytest.mark.parametrize(
    "paths",
    [
        ["level2_app.ipynb"],
        ["homework 2.ipynb"],
        ["42.ipynb"],
        ["adam.ipynb"],
        ["Sam Fox.ipynb"],
        ["ada_and_0042.ipynb"],
        ["ada/0042.ipynb"],
        ["stranger_9002_77_a.ipynb"],  # Canvas's number happens to be a student's ID
        ["lovelaceada_202_7_a.ipynb"],  # a namesake, who is not on the roster
        ["oneilzoe_555_7_a.ipynb", "oneilzoe_556_8_a.ipynb"],
        ["Ada Byron_1_assignsubmission_file/a", "Ada Byron_3_assignsubmission_file/a"],
    ],
)
def test_it_never_guesses(paths):
    assert matched(*paths) == {}


@pytest.fixture
def collect(abkit, course):
    students = [("Lovelace, Ada", 101, "ada"), ("Öst, Bo", 102, "bo")]
    abkit("roster", write("canvas.csv", term.canvas_gradebook(students)))

    def run(files, *options, status=0):
        return abkit("collect", "quiz", zipped("in.zip", files), *options, status=status)

    return run


def kept():
    return sorted(tree(".abkit/earlier").values())


def test_the_newest_work_is_filed_and_none_is_lost(collect):
    first = {"lovelaceada_101_5_quiz.ipynb": "first"}
    second = {"lovelaceada_LATE_101_8_quiz-1.ipynb": "second"}
    assert "1 new" in collect(first)
    assert "1 unchanged" in collect(first)
    assert "1 resubmitted" in collect(second)
    assert "1 older" in collect(first)
    assert "1 older" in collect({"lovelaceada_101_6_quiz.ipynb": "between"})
    assert "1 unchanged" in collect(second)
    assert tree("submitted") == {"ada/quiz/quiz-1.ipynb": b"second"}
    assert kept() == [b"between", b"first"]
    assert "1 resubmitted" in collect({"lovelaceada_101_9_quiz-2.ipynb": "first"})  # she went back
    assert tree("submitted") == {"ada/quiz/quiz-2.ipynb": b"first"}
    assert b"second" in kept()


@pytest.mark.parametrize(
    ("before", "after"), [("quiz.txt", "quiz.ipynb"), ("Helper.py", "helper.py")]
)
def test_a_file_sent_again_under_the_right_name_is_new_work(collect, before, after):
    first, second = {f"lovelaceada_101_5_{before}": "same"}, {f"lovelaceada_101_6_{after}": "same"}
    collect(first)
    assert "1 resubmitted" in collect(second)
    assert "1 older" in collect(first)
    assert "1 unchanged" in collect({f"lovelaceada_101_7_{after.replace('.', '-1.')}": "same"})
    assert tree("submitted") == {f"ada/quiz/{after}": b"same"}


def test_collecting_again_keeps_a_name_that_the_instructor_fixed(collect):
    collect(files := {"lovelaceada_101_5_quiz.txt": "same"})
    Path("submitted/ada/quiz/quiz.txt").rename("submitted/ada/quiz/quiz.ipynb")
    assert "1 unchanged" in collect(files)
    assert tree("submitted") == {"ada/quiz/quiz.ipynb": b"same"}


@pytest.mark.parametrize("was_open", [False, True])
def test_earlier_work_is_hidden_from_other_accounts_and_from_git(collect, was_open):
    shutil.rmtree(".abkit", ignore_errors=True)
    if was_open:
        Path(".abkit").mkdir(mode=0o755)
    collect({"lovelaceada_101_5_quiz.ipynb": "first"})
    assert Path(".abkit").stat().st_mode & 0o077 == 0
    assert Path(".abkit/.gitignore").read_text() == "*\n"


@pytest.mark.parametrize(
    ("uploaded", "filed"),
    [
        ("helper-1.py rates-2.csv", "helper.py rates.csv"),
        ("helper.py helper-1.py", "helper.py helper-1.py"),
        ("week-1.csv own-1.py", "week-1.csv own-1.py"),
    ],
)
def test_an_assignments_file_loses_the_number_that_canvas_added(collect, uploaded, filed):
    for name in ("helper.py", "rates.csv", "week.csv", "week-1.csv"):
        write(f"source/quiz/{name}", "handed out")
    collect({f"lovelaceada_101_{n}_{name}": name for n, name in enumerate(uploaded.split(), 5)})
    assert tree("submitted/ada/quiz") == dict(
        zip(filed.split(), uploaded.encode().split(), strict=True)
    )


def test_two_files_in_a_canvas_zip_are_one_attempt(collect):
    collect({"lovelaceada_101_5_quiz.ipynb": "full", "lovelaceada_101_6_quiz (1).ipynb": "less"})
    assert tree("submitted/ada/quiz") == {"quiz.ipynb": b"full", "quiz (1).ipynb": b"less"}
    assert kept() == []


def test_canvass_text_entries_anonymous_files_and_test_student(collect):
    files = {"ostbo_LATE_102_text.html": "<p>Sorry</p>", "studenttest_999_8_quiz.ipynb": ""}
    said = collect(files)
    assert "bo: no notebook, only text.html" in said and "test student" in said
    said = collect({"anon_Qx3Zp_9301_ada.ipynb": ""}, status=1)
    assert "turn off anonymous grading" in said
    assert list(tree("submitted")) == ["bo/quiz/text.html"]


def test_emailed_work_is_replaced_only_by_what_is_known_to_be_newer(abkit, collect):
    abkit("collect", "quiz", write("mail.ipynb", "emailed"), "--student", "bo")
    assert "not known to be newer" in collect({"ostbo_102_5_quiz.ipynb": "from Canvas"})
    for year, outcome in [(2020, "older"), (2099, "resubmitted")]:
        row = ("Bo Öst", 7, "bo@example.edu", "Submitted", f"1 March {year}, 9:00 AM")
        options = ["--worksheet", write("m.csv", term.moodle_worksheet([row])), "--zone", "UTC"]
        files = {"Bo Öst_7_assignsubmission_file/q.ipynb": str(year)}
        assert f"1 {outcome}" in collect(files, *options)
    assert kept() == [b"2020", b"emailed", b"from Canvas"]


def test_collecting_again_mends_a_zone_and_keeps_a_time_that_a_person_gave(abkit, collect):
    row = ("Bo Öst", 7, "bo@example.edu", "Submitted", "3 March 2027, 9:00 AM")
    sheet = write("m.csv", term.moodle_worksheet([row]))

    def time_after(zone):
        files = {"Bo Öst_7_assignsubmission_file/q.ipynb": "work"}
        collect(files, "--worksheet", sheet, "--zone", zone)
        return tree("submitted")["bo/quiz/timestamp.txt"].decode()[:16]

    assert [time_after("UTC"), time_after("+0100")] == ["2027-03-03 09:00", "2027-03-03 08:00"]
    abkit("late", "quiz", "bo", "--handed-in", "2027-03-01 12:00 UTC")
    assert [time_after("+0100"), time_after("UTC")] == ["2027-03-01 12:00"] * 2


def test_a_moodle_number_counts_only_with_its_participants_name(collect):
    rows = [
        ("Ada Lovelace", 7, "ada@example.edu", "", "-"),
        ("Bo Öst", 8, "bo@example.edu", "", "-"),
    ]
    sheet = write("m.csv", term.moodle_worksheet(rows).encode("utf-16"))
    files = {f"{name}_assignsubmission_file/q.ipynb": "" for name in ("Bo Öst_7", "Team B_8")}
    assert collect(files, "--worksheet", sheet, status=1).count("own worksheet") == 2
    files = {f"{name}_assignsubmission_file/q.ipynb": "" for name in ("Participant_7", "Bo Ost_8")}
    assert "2 new" in collect(files, "--worksheet", sheet)


def test_with_no_order_an_old_download_does_not_undo_a_new_one(abkit, collect):
    for text, outcome in [("one", "new"), ("two", "resubmitted"), ("one", "older")]:
        assert f"1 {outcome}" in collect({"bo.ipynb": text})
    assert tree("submitted") == {"bo/quiz/bo.ipynb": b"two"}
    abkit("collect", "quiz", next(Path(".abkit/earlier/bo/quiz").iterdir()), "--student", "bo")
    assert tree("submitted") == {"bo/quiz/bo.ipynb": b"one"}
    assert b"two" in kept()


def test_moodles_times_decide_which_is_newer(collect):
    for day, text, outcome in [(3, "new", "new"), (1, "old", "older"), (4, "old", "resubmitted")]:
        row = ("Bo Öst", 7, "bo@example.edu", "Submitted", f"{day} March 2027, 9:00 AM")
        options = ["--worksheet", write("m.csv", term.moodle_worksheet([row])), "--zone", "+0100"]
        assert f"1 {outcome}" in collect({"B_7_assignsubmission_file/q.ipynb": text}, *options)
    assert tree("submitted/bo/quiz") == {
        "q.ipynb": b"old",
        "timestamp.txt": b"2027-03-04 08:00:00 UTC",
    }


def test_work_filed_by_hand_or_mended_by_hand_is_not_lost(collect):
    write("submitted/ada/quiz/quiz.ipynb", "by hand")
    collect({"ada.ipynb": "cut short"})
    write("submitted/ada/quiz/ada.ipynb", "mended")
    collect({"ada.ipynb": "cut short"})
    assert tree("submitted") == {"ada/quiz/ada.ipynb": b"mended"}
    assert kept() == [b"by hand"]


def test_clutter_inner_zips_and_a_forged_time(collect):
    inner = {"q.ipynb": "work", "timestamp.txt": "2001-01-01", "__MACOSX/._q.ipynb": "", ".x": ""}
    said = collect(
        {
            "lovelaceada_101_5_Archive.zip": term.zip_bytes(inner),
            "ostbo_102_6_up.zip": term.zip_bytes({"../../up.txt": ""}),
            "ostbo_102_7_timestamp.txt": "2001-01-01",
            ".DS_Store": "",
            "Thumbs.db": "",
            "who\x1b[2J.ipynb": "",
        },
        status=1,
    )
    assert list(tree("submitted")) == [
        *("ada/quiz/q.ipynb", "ada/quiz/uploaded-timestamp.txt"),
        *("bo/quiz/up.zip", "bo/quiz/uploaded-timestamp.txt"),
    ]
    assert "bo: their zip was filed unopened" in said
    assert said.count("NOT FILED") == 1 and "who?[2J.ipynb: no student" in said


def test_a_link_in_a_folder_is_listed_and_not_followed(abkit, collect):
    write("in/bo/quiz.ipynb", "work")
    Path("in/ada.ipynb").symlink_to(Path("source/quiz/quiz.ipynb").resolve())
    said = abkit("collect", "quiz", "in", status=1)
    assert "ada.ipynb: it is a link" in said and "missing     ada" in said
    assert tree("submitted") == {"bo/quiz/quiz.ipynb": b"work"}


def test_one_damaged_entry_stops_nobody_else(abkit, collect):
    with zipfile.ZipFile("in.zip", "w") as archive:
        archive.writestr("ada.ipynb", "her work")
        archive.writestr("bo.ipynb", "his work")
    write("in.zip", Path("in.zip").read_bytes().replace(b"her work", b"her w0rk"))
    assert "1 new, 1 unreadable" in abkit("collect", "quiz", "in.zip", status=1)
    assert tree("submitted") == {"bo/quiz/bo.ipynb": b"his work"}


@pytest.mark.parametrize("name", ["../ada.ipynb", "/ada.ipynb", "ada\\..\\..\\x", "C:/ada.ipynb"])
def test_a_path_that_leaves_the_folder_refuses_the_whole_zip(collect, name):
    assert "leaves its folder" in collect({"bo.ipynb": "", name: ""}, status=1)
    assert not Path("submitted").exists()


def test_what_is_not_a_usable_download(abkit, collect):
    with zipfile.ZipFile("big.zip", "w") as archive:
        archive.writestr("ada.ipynb", "")
        archive.filelist[0].file_size = 5 * 2**30
    write("cut.zip", term.zip_bytes({"ada.ipynb": "work"})[:-30])
    causes = {
        "big.zip": "4,096 MB",
        "cut.zip": "cut short",
        ".": "own submitted/",
        "no": "not exist",
    }
    for path, cause in causes.items():
        assert cause in abkit("collect", "quiz", path, status=1)
    assert "Did you mean ada" in abkit(
        "collect", "quiz", "canvas.csv", "--student", "adda", status=1
    )
    assert not Path("submitted").exists()


def test_the_hour_that_comes_twice_and_an_extension_known_only_to_moodle(collect):
    row = ("Bo Öst", 7, "bo@example.edu", "Submitted for grading", "7 November 2027, 1:30 AM")
    sheet = write("m.csv", term.moodle_worksheet([row]))
    files = {"B_7_assignsubmission_file/q.pdf": ""}
    said = collect(files, "--worksheet", sheet, "--zone", "America/New_York")
    assert "bo: late here, but not in Moodle" in said and "no notebook" in said
    assert tree("submitted")["bo/quiz/timestamp.txt"] == b"2027-11-07 05:30:00 UTC"
