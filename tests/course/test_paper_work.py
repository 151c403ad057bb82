"""A total for a student who uploaded nothing is exported, and no row that is filled in is ignored in silence."""

import pytest
from course_tools import enter
from made_up_moodle import class_of_three
from openpyxl import load_workbook
from quiz import canvas, folder_of, question, worksheet

EXPORT = canvas((1, "Ann", "", ""), (2, "Bob Lee", "", ""))


def add_row(quiz, *cells, sheet="overrides"):
    book = load_workbook(path := quiz.out / f"{sheet}.xlsx")
    book.active.append(cells)
    book.save(path)


@pytest.fixture
def files(quiz):
    """Only Ann's, marked once with no gradebook."""
    quiz.grade(files := {"ann_1_9_one.ipynb": quiz.answer()})
    return files


@pytest.mark.parametrize(("total", "grade"), [(3, 75), (0, 0)])
def test_on_moodle_it_arrives_with_its_feedback(quiz, total, grade):
    moodle = class_of_three(quiz)
    assert "No submission: Cem (3)" in moodle.round()
    moodle.override("Cem (3)", total)
    assert "No submission" not in moodle.round() and moodle.grades == [100, 0, grade]
    assert f"total: {total} of 4" in moodle["Cem"].feedback_file


def test_it_replaces_a_teachers_mark_only_once_it_is_entered_again(quiz):
    moodle = class_of_three(quiz)
    moodle.teacher_enters("Cem", 88)
    moodle.round()
    for total, grade in (3, 88), (None, 88), (3, 75):
        moodle.override("Cem (3)", total)
        moodle.round()
        assert moodle["Cem"].grade == grade


def test_on_canvas_it_is_exported_until_an_upload_puts_it_in_doubt(quiz, files):
    quiz.grade(files, EXPORT)
    enter(quiz.out / "overrides.xlsx", {("Bob Lee (2)", "total"): (3, "On paper")})
    assert quiz.grade(files)["Bob Lee (2)"][0] == "3"
    quiz.grade(files, EXPORT)
    assert quiz.column("one (7)", "import_one.csv") == ["4", "3"]
    assert quiz.grade(files | {"leebob_2_10_one.ipynb": quiz.answer()}, EXPORT)["leebob (2)"] == (
        "",
        "new work",
    )


@pytest.mark.parametrize("has_our_row", [False, True])
@pytest.mark.parametrize("label", ["Bob Lee (2)", "bob (2)", "Lee, Bob", "login2"])
def test_a_row_that_the_instructor_added_is_exported(quiz, files, label, has_our_row):
    if has_our_row:
        quiz.grade(files, EXPORT)
    add_row(quiz, label, "one", "total", 3)
    for _ in range(2):
        quiz.grade(files, EXPORT)
        assert quiz.column("one (7)", "import_one.csv") == ["4", "3"] and "not used" not in quiz.said


@pytest.mark.parametrize("cells", [(70,), (70, 100), (3, 10)])
def test_an_added_total_on_another_scale_is_refused(quiz, files, cells):
    add_row(quiz, "Bob Lee (2)", "one", "total", *cells)
    quiz.grade(files, EXPORT, status=1)
    assert "row 4: total is out of 4" in quiz.warned


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (("Nobody", "one", "total", 3), "Not in the gradebook, or not clearly: Nobody"),
        (("Ann", "one", "total", 3), "several submissions fit Ann (1): Ann"),
        (("Bob Lee (2)", "uno", "total", 3), "row 4, is not used: there is no assignment 'uno'"),
        (("Bob Lee (2)", "one", None, 3), "row 4, is not used: it has nothing under 'part'"),
        (("Bob Lee (2)", "one", "check_one", 3), "row 4, is not used: this run has no notebook"),
        (("Bob Lee (2)", "one", "total", None, None, "Ill"), "row 4, is not used: this run has no notebook"),
        (("ann (1)", "one", "Total", 3), "row 4, is not used: this sheet has no part 'Total'"),
        (("ann (1)", "two", "total", 3), "also keeps 1 entries for two"),
    ],
)
def test_a_row_that_cannot_count_is_named(quiz, files, cells, said):
    add_row(quiz, *cells)
    quiz.grade(files, EXPORT)
    assert said in quiz.said and "3" not in quiz.column("one (7)", "import_one.csv")


def test_a_written_mark_for_a_student_who_is_not_in_this_zip_is_named(quiz):
    quiz.write_source("one", question("why"))
    quiz.grade({"ann_1_9_one.ipynb": quiz.answer()})
    enter(quiz.out / "written.xlsx", {("ann (1)", "why"): (2, "")})
    quiz.grade({"bob_2_9_one.ipynb": quiz.answer()})
    assert "written.xlsx, row 2, is not used" in quiz.said


@pytest.mark.parametrize("is_typed", [False, True])
def test_a_students_total_does_not_go_to_the_group_with_the_same_number(quiz, is_typed):
    files = {f"{folder_of('Larks', 2)}/one.ipynb": quiz.answer()}
    export = worksheet((1, "Ann", "Larks"), (2, "Bob", "Owls"))
    quiz.grade(files, export)
    if is_typed:
        add_row(quiz, "Bob (2)", "one", "total", 3)
    else:
        enter(quiz.out / "overrides.xlsx", {("Bob (participant 2)", "total"): (3, "")})
    quiz.grade(files, export)
    assert quiz.column("Grade") == ["4", "3"]


@pytest.mark.parametrize("others", ["No submission", "Submitted"])
def test_of_the_default_group_only_the_uploader_gets_its_mark(quiz, others):
    files = {f"{folder_of('Default group')}/one.ipynb": quiz.answer()}
    export = worksheet((1, "Ann", "Default group"), (2, "Bob", "Default group"))
    export = export.replace('"Ann",Submitted', f'"Ann",{others}')
    marks = quiz.grade(files, export)
    if others == "Submitted":  # nothing tells who it was, so the instructor says
        assert marks["Default group"] == ("4", "default group") and quiz.column("Grade") == ["", ""]
        enter(quiz.out / "overrides.xlsx", {("Bob (participant 2)", "total"): (4, "")})
        quiz.grade(files, export)
    assert quiz.column("Grade") == ["", "4"]
