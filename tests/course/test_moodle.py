"""Marks and comments arrive whole, by the rules of Moodle's import."""

import html
import os
import re
import time
from datetime import datetime

import pytest
from course_tools import A, enter, shared_case
from quiz import ENGLISH, GERMAN, folder_of, worksheet

from pu_study.course.platforms.exports import read_export
from pu_study.course.platforms.moodle import with_feedback

ANN = f"{folder_of('Ann', 1)}/one.ipynb"
RIGHT = "Feedback on one<br>check_one: 4 of 4<br>total: 4 of 4"


class Record:
    """One student's grade, as mod/assign/feedback/offline treats it."""

    def __init__(self, comment=""):
        self.grade, self.comment, self.modified = None, comment, time.time() * bool(comment)

    def take(self, quiz):
        *_, grade, _, _, _, modified, comment = quiz.table("import_one.csv")[1]
        if self.modified > datetime.fromisoformat(modified).timestamp() + 60:
            return
        if not self.modified or float(grade) != (self.grade or 0):
            self.grade = round(float(grade), 5)
        self.comment, self.modified = comment, time.time()

    @property
    def text(self):
        return html.unescape(re.sub("<[^>]*>?", "", self.comment))

    def worksheet(self):
        grade = "" if self.grade is None else f"{self.grade:.2f}"
        return worksheet((1, "Ann", "", grade, f'"{self.text}"'))


@pytest.mark.parametrize("header", [ENGLISH, GERMAN], ids=["en", "de"])
def test_a_corrected_mark_arrives_with_the_same_worksheet(quiz, header):
    record, export = Record(), worksheet((1, "Ann"), header=header)
    quiz.grade({ANN: quiz.answer()}, export, "--feedback")
    record.take(quiz)
    assert record.grade == 4
    enter(quiz.out / "overrides.xlsx", {("Ann (1)", "total"): (3, "")})
    quiz.grade({ANN: quiz.answer()}, export, "--feedback")
    record.take(quiz)
    assert record.grade == 3 and re.search(r"to import by \d\d:\d\d", quiz.said)


@pytest.mark.parametrize(("minutes", "grade"), [(10, 4), (65, None)])
def test_marks_arrive_after_the_feedback_and_a_teachers_work_after_the_hour_is_safe(quiz, minutes, grade):
    record = Record()
    quiz.grade({ANN: quiz.answer()}, record.worksheet(), "--feedback")
    record.modified = time.time() + 60 * minutes
    record.take(quiz)
    assert record.grade == grade


@pytest.mark.parametrize(("minutes", "is_written"), [(50, True), (61, False)])
def test_an_old_worksheet_gives_no_import(quiz, minutes, is_written):
    quiz.grade({ANN: quiz.answer()}, worksheet((1, "Ann")))
    os.utime(export := quiz.home / "export.csv", (saved := time.time() - 60 * minutes, saved))
    assert quiz.grade({ANN: quiz.answer()}, None, "--gradebook", export) == {"Ann (1)": ("4",)}
    assert (quiz.out / "import_one.csv").exists() == is_written != ("Download a fresh one" in quiz.said)


def test_a_zero_arrives_after_a_comment_and_the_comment_stays_whole(quiz):
    record = Record("You need k&lt;n here, &amp; no more.")
    quiz.grade({ANN: quiz.answer("return 0")}, record.worksheet(), "--feedback")
    record.take(quiz)
    assert record.grade == 0 and quiz.column("Grade") == ["0"]
    assert record.text.startswith("You need k<n here, & no more.Feedback on one")


@pytest.mark.parametrize("added", ["", " Come and see me."])
def test_only_feedback_that_has_changed_is_said_to_be_replaced(quiz, added):
    record = Record("Mind k&lt;n.")
    for body, is_replaced in ("return 0", False), ("return 0", False), ("return 1", True):
        quiz.grade({ANN: quiz.answer(body)}, record.worksheet(), "--feedback")
        assert ("Earlier feedback was replaced" in quiz.said) == is_replaced
        record.take(quiz)
        record.comment += added * (added.strip() not in record.comment)
    assert record.comment == f"Mind k&lt;n.{added.strip()}<br>{RIGHT}"


@pytest.mark.parametrize(
    "header", ["Identifier,Status,Grade,Maximum grade", "ID,Stand,Bewertung,Bestwertung"], ids=["en", "de"]
)
def test_anonymous_grading_is_said_and_students_go_by_their_numbers(quiz, header):
    export = f"{header}\nParticipant 51,Submitted -  - ,,4.00\nParticipant 52,No submission -  - ,,4.00\n"
    quiz.grade({f"{folder_of('Participant', 51)}/one.ipynb": quiz.answer()}, export)
    assert quiz.said.startswith("Moodle is hiding") and "No submission: Participant (52)\n" in quiz.said
    assert quiz.table("import_one.csv")[1][2] == "4"


@pytest.mark.parametrize(
    ("listing", "name", "marked"),
    [("individual", "individual", 6), ("individual", "individual_graded", 6), ("group", "group", 7),
     ("anonymous", "anonymous", 2)],
)  # fmt: skip
def test_the_files_that_moodle_wrote(quiz, listing, name, marked):
    names = shared_case("moodle/zip_names.txt").read_text("utf-8").split(f"# {listing}\n")[1].split("\n\n")[0]
    files = {path.replace(A, "one"): quiz.answer() for path in names.splitlines()}
    quiz.grade(files, shared_case(f"moodle/worksheet_{name}.csv").read_text("utf-8"), "--feedback")
    dates = quiz.column("Last modified (grade)", "import_one.csv")
    assert len(dates) == marked and all(datetime.fromisoformat(date).tzinfo for date in dates)
    assert " -  -" not in quiz.said and ("Moodle is hiding" in quiz.said) == (name == "anonymous")


def test_feedback_as_moodle_gave_it_back_is_known_again():
    export = read_export(shared_case("moodle/worksheet_individual_graded.csv"))
    comment = export.table.get(2, export.comments)
    feedback = re.sub(r"(?=check_|best_k|fair_number|total:|See  lesson)", "\n", comment)
    assert with_feedback(comment, feedback) == (
        html.escape(feedback, quote=False).replace("\n", "<br>"),
        False,
    )
