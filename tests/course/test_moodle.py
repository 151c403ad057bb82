"""Marks and comments arrive by the rules of Moodle's import, and harm nothing that a teacher entered."""

import re
from datetime import datetime

import pytest
from course_tools import A, shared_case, unzipped
from made_up_moodle import class_of_three
from quiz import folder_of, worksheet

RIGHT = "Feedback on one<br>check_one: 4 of 4<br>total: 4 of 4 (100 of 100 in the gradebook)"
LINK = 'Read <a href="https://example.org">these notes</a>:<ul><li>k&lt;n</li></ul>'


@pytest.fixture(params=["en", "de"])
def moodle(request, quiz):
    return class_of_three(quiz, language=request.param)


def test_a_round_arrives_and_the_next_run_says_so_and_has_nothing_to_import(moodle):
    assert "arrived" not in moodle.round().partition("Import first")[0]
    assert moodle.grades == [100, 0, None] and moodle["Ann"].comment == RIGHT
    assert "total: 0 of 4" in moodle["Bob"].feedback_file
    said = moodle.round()
    assert "2 of 2 exported marks have arrived" in said and "nothing to import" in said
    assert moodle.grades == [100, 0, None]


def test_a_mark_given_after_the_download_stays_and_the_next_run_names_it(moodle):
    moodle.download_worksheet()
    downloaded = moodle.now.astimezone()
    moodle.teacher_enters("Ann", 88, "Well argued.")
    assert f"{downloaded:%Y-%m-%d %H:%M:%S %Z (%z)}" in moodle.mark()
    moodle.import_marks()
    assert moodle.grades == [88, 0, None] and moodle["Ann"].comment == "Well argued."

    said = moodle.round()
    assert "1 of 2 exported" in said and "Not arrived: Ann (1) has 88.00, and we exported 100" in said
    assert moodle.grades == [88, 0, None] and moodle["Ann"].comment == "Well argued."


@pytest.mark.parametrize("resave", [bytes, lambda content: b"\xef\xbb\xbf" + content.replace(b"\r", b"")])
def test_a_copy_of_the_worksheet_does_not_renew_its_date(moodle, resave):
    moodle.download_worksheet()
    assert "same content" not in moodle.mark() + moodle.mark()
    moodle.teacher_enters("Ann", 88)
    moodle.save(moodle.worksheet, resave(moodle.worksheet.read_bytes()))
    assert "keeps that earlier time" in moodle.mark()
    moodle.import_marks()
    assert moodle.grades == [88, 0, None]


def test_the_instructor_can_say_that_the_same_content_is_a_new_download(moodle):
    moodle.download_worksheet()
    moodle.mark()
    moodle.download_worksheet()
    said = moodle.mark("--new-download")
    assert f"{moodle.now:%H:%M:%S}" in said and "0 of 2 exported" in said and "same content" not in said
    assert f"{moodle.now:%H:%M:%S}" in moodle.mark()


def test_a_rerun_with_the_same_worksheet_is_written_and_says_when_it_will_be_skipped(moodle):
    warning = "already gave a different import file"
    assert warning not in moodle.round() + moodle.mark()
    moodle.override("Ann (1)", 3)
    assert warning in moodle.mark() and moodle.quiz.table("import_one.csv")[1][3] == "75"
    moodle.import_marks()
    assert moodle.grades == [100, 0, None]

    said = moodle.round()
    assert "Not arrived: Ann (1) has 100.00, and we exported 75" in said and warning not in said
    assert moodle.grades == [75, 0, None] and "Earlier feedback was replaced: Ann (1)" in said
    assert moodle["Ann"].comment.count("Feedback on") == 1 and "total: 3 of 4" in moodle["Ann"].comment


def test_an_old_worksheet_is_not_refused_and_marks_skipped_after_the_feedback_are_named(moodle):
    moodle.download_worksheet()
    moodle.wait(24 * 60)
    moodle.mark()
    moodle.upload_feedback()
    moodle.import_marks()
    assert moodle.grades == [None, None, None]
    assert "Not arrived: Bob (2) has no mark, and we exported 0" in moodle.round()
    assert moodle.grades == [100, 0, None]


@pytest.mark.parametrize("comment", [LINK, '<p> <img src="proof.png"></p>'], ids=["link", "picture"])
def test_a_teachers_comment_stays_whole_and_the_mark_arrives_by_the_second_file(moodle, comment):
    moodle.teacher_enters("Bob", comment=comment)
    assert "import_one_marks_only.csv" in moodle.round()
    assert moodle.grades == [100, 0, None]
    assert [moodle["Ann"].comment, moodle["Bob"].comment] == [RIGHT, comment]
    assert "check_one: 0 of 4" in moodle["Bob"].feedback_file
    moodle.round()
    assert not (moodle.quiz.out / "import_one_marks_only.csv").exists()


@pytest.mark.parametrize("edited", [LINK + RIGHT, RIGHT + LINK, RIGHT.replace("<br>", LINK, 1)])
def test_what_a_teacher_adds_to_our_comment_stays_too(moodle, edited):
    moodle.round()
    moodle.teacher_enters("Ann", comment=edited)
    moodle.override("Ann (1)", 3)
    moodle.round()
    assert (moodle["Ann"].grade, moodle["Ann"].comment) == (75, edited)


def test_a_link_that_a_teacher_puts_on_our_own_words_stays(moodle):
    moodle.round()
    moodle.teacher_enters("Ann", comment=(linked := RIGHT.replace("check_one", "<a href='x'>check_one</a>")))
    moodle.round()
    assert moodle["Ann"].comment == linked


def test_a_damaged_history_is_refused_and_left_as_it_is(moodle):
    moodle.round()
    (history := moodle.quiz.out / "history.json").write_text("{")
    assert moodle.quiz.run("grade", moodle.zip, "--gradebook", moodle.worksheet) == 1
    assert "history.json cannot be read" in moodle.quiz.warned and history.read_text() == "{"


@pytest.mark.parametrize(
    "header", ["Identifier,Status,Grade,Maximum grade", "ID,Stand,Bewertung,Bestwertung"], ids=["en", "de"]
)
def test_anonymous_grading_is_said_and_students_go_by_their_numbers(quiz, header):
    export = f"{header}\nParticipant 51,Submitted -  - ,,4.00\nParticipant 52,No submission -  - ,,4.00\n"
    quiz.grade({f"{folder_of('Participant', 51)}/one.ipynb": quiz.answer()}, export)
    assert quiz.said.startswith("Moodle is hiding") and "No submission: Participant (52)\n" in quiz.said
    assert quiz.table("import_one.csv")[1][2] == "4"


@pytest.mark.parametrize(
    ("listing", "name", "n_imported"),
    [("individual", "individual", 6), ("group", "group", 7),
     ("group, no folders", "group", 7), ("anonymous", "anonymous", 2), ("individual", "individual_graded", 0)],
)  # fmt: skip
def test_the_files_that_moodle_wrote(quiz, listing, name, n_imported):
    names = shared_case("moodle/zip_names.txt").read_text("utf-8").split(f"# {listing}\n")[1].split("\n\n")[0]
    files = {path.replace(A, "one"): quiz.answer() for path in names.splitlines()}
    quiz.grade(files, shared_case(f"moodle/worksheet_{name}.csv").read_text("utf-8"), "--feedback")
    dates = quiz.column("Last modified (grade)", "import_one.csv")
    assert len(dates) == n_imported and all(datetime.fromisoformat(date).tzinfo for date in dates)
    assert " -  -" not in quiz.said and ("Moodle is hiding" in quiz.said) == (name == "anonymous")
    assert quiz.said.count("Somebody else's mark") == (4 if name == "individual_graded" else 0)
    assert "old zip" not in quiz.said


def test_the_teachers_comment_that_moodle_wrote_is_in_no_import(quiz):
    export = shared_case("moodle/worksheet_teacher_comment.csv").read_text("utf-8")
    folders = folder_of("Student Six, Jr.", 33), folder_of("Student Same", 32)
    quiz.grade({f"{folder}/one.ipynb": quiz.answer() for folder in folders}, export, "--feedback")
    assert quiz.column("Identifier", "import_one.csv") == ["Participant 32"]
    header, row = quiz.table("import_one_marks_only.csv")
    assert row[0] == "Participant 33" and "Feedback comments" not in header
    assert len(unzipped(quiz.out / "feedback.zip")) == 2


def test_feedback_as_moodle_gave_it_back_is_known_again(quiz):
    files = {f"{folder_of('Ann', 1)}/one.ipynb": quiz.answer("return 0")}
    comment = "Feedback on onecheck_one: 0 of 4 (It is not <b>1</b>)total: 0 of 4"
    quiz.grade(files, worksheet((1, "Ann", "", "0.00", comment)), "--feedback")
    assert not re.search("stays|replaced", quiz.said) and "nothing to import" in quiz.said
