"""No mark reaches another student's row, or another assignment's column."""

import pytest
from course_tools import enter, read_marks
from quiz import ENGLISH, GERMAN, canvas, folder_of, question, worksheet


@pytest.mark.parametrize(("header", "grade"), [(ENGLISH, "Grade"), (GERMAN, "Bewertung")], ids=["en", "de"])
def test_every_member_of_a_moodle_group_gets_its_mark(quiz, header, grade):
    export = worksheet(
        (1, "Ann", "Larks"), (2, "Bob", "Larks"), (3, "Cem", "R&D_owls"), (4, "Dee", "Default group"),
        (6, "Fay", "Wrens"), header=header,
    )  # fmt: skip
    files = {
        f"{folder_of('Larks', 3)}/one.ipynb": quiz.answer(),
        f"{folder_of('Ramp;D owls', 6)}/one.ipynb": quiz.answer("return 0"),
        f"{folder_of('Default group')}/one.ipynb": quiz.answer(),
    }
    assert quiz.grade(files, export) == {
        "Larks (3)": ("4",),
        "Ramp;D owls (6)": ("0",),
        "Default group": ("4",),
    }
    assert quiz.column(grade) == ["4", "4", "0", "4", ""]


def test_a_group_that_is_not_clearly_in_the_worksheet_gives_nobody_a_mark(quiz):
    files = {f"{folder_of('Team 1', 3)}/one.ipynb": quiz.answer()}
    quiz.grade(files, worksheet((1, "Ann", "Team 1"), (3, "Cem", "Team_1")), "--feedback")
    assert "Held back with the mark: Team 1 (3)" in quiz.said
    assert quiz.column("Grade") == ["", ""] and "not clearly: Team 1 (3)" in quiz.said
    quiz.grade(files, worksheet((1, "Ann"), (3, "Cem")), status=1)


@pytest.mark.parametrize("name", ["Zoë ONeil", "Participant", "Larks-Zoë ONeil"])
def test_each_name_that_moodle_gives_a_students_folder_is_theirs(quiz, name):
    quiz.grade(
        {f"{folder_of(name, 2)}/one.ipynb": quiz.answer()},
        worksheet((1, "Ann", "Larks"), (2, "Zoë O'Neil", "Larks")),
    )
    assert quiz.column("Grade") == ["", "4"]


def test_on_canvas_it_says_who_may_be_a_member_with_no_file(quiz):
    quiz.grade({"larks_1_9_one.ipynb": quiz.answer()}, canvas((1, "Ann", "", ""), (2, "Bob", "", "")))
    assert quiz.column("one (7)") == ["4", ""]
    assert "No submission: Bob (2)" in quiz.said and "may be a member with no file" in quiz.said


def test_a_worksheet_with_other_names_is_refused_or_those_rows_stay_empty(quiz):
    files = {
        f"{folder_of(name, id_)}/one.ipynb": quiz.answer()
        for id_, name in enumerate(["Ann", "Bob", "Cem"], 1)
    }
    quiz.grade(files, worksheet((1, "Ann"), (2, "Cem"), (3, "Bob")), status=1)
    assert "another assignment" in quiz.warned and not quiz.out.exists()
    marks = quiz.grade(files, worksheet((1, "Ann"), (2, "Bob"), (3, "Dee")))
    assert marks["Cem (3)"] == ("4", "other name") and quiz.column("Grade") == ["4", "4", ""]


@pytest.mark.parametrize(
    ("right", "options"), [([2, 3], []), ([2], ["--column", "two"]), ([], ["--column", "two"])]
)
def test_an_upload_in_the_wrong_slot_changes_no_other_column(quiz, right, options):
    files = {f"s_{id_}_9_two.ipynb": quiz.answer(name="two") for id_ in right}
    export = canvas((1, "Ann", "1", ""), (2, "Bob", "2", ""), (3, "Cem", "3", ""))
    marks = quiz.grade(files | {"s_1_9_one.ipynb": quiz.answer()}, export, *options)
    assert marks == {"s (1)": ("", "wrong slot", "file")} | {f"s ({id_})": ("4",) for id_ in right}
    assert set(read_marks(quiz.out)["assignment"]) == {"two"}
    assert quiz.column("one (7)") == ["1", "2", "3"]
    assert quiz.column("two (8)") == ["4" * (id_ in right) for id_ in (1, 2, 3)]


def test_a_slot_is_never_guessed_from_a_tie(quiz):
    files = {"s_1_9_one.ipynb": quiz.answer(), "s_2_9_two.ipynb": quiz.answer(name="two")}
    quiz.grade(files, canvas((1, "Ann", "", ""), (2, "Bob", "", "")), status=1)
    assert "--column" in quiz.warned


def test_an_upload_in_the_wrong_slot_leaves_the_other_assignments_written_marks(quiz):
    quiz.write_source("one", question("why"))
    first, changed = quiz.answer(), quiz.answer()
    changed["cells"][-1]["source"] = "Second thoughts."
    quiz.grade({"s_1_9_one.ipynb": first})
    enter(quiz.out / "written.xlsx", {("s (1)", "why"): (2, "")})
    quiz.grade(
        {"s_1_9_one.ipynb": changed} | {f"s_{id_}_9_two.ipynb": quiz.answer(name="two") for id_ in (2, 3)}
    )
    assert quiz.grade({"s_1_9_one.ipynb": first}) == {"s (1)": ("6",)}


def test_canvas_imports_hold_only_this_runs_marks_though_folders_fill_several_columns(quiz):
    files = {
        "login1/one.ipynb": quiz.answer(), "login1/two.ipynb": quiz.answer("return 0", "two"),
        "login2/one.ipynb": quiz.answer(), "login3/one.ipynb": b"broken", "login4/one.ipynb": quiz.answer(),
    }  # fmt: skip
    quiz.grade(
        files, canvas((1, "Ann", "", ""), (2, "Bob", "", "2"), (3, "Cem", "3", ""), (4, "Dee", "EX", ""))
    )
    who = ["Student", "ID", "SIS Login ID", "Section"]
    assert quiz.table("import_one.csv") == [
        [*who, "one (7)"],
        ["Ann", "1", "login1", "S", "4"],
        ["Bob", "2", "login2", "S", "4"],
    ]
    assert quiz.table("import_two.csv") == [[*who, "two (8)"], ["Ann", "1", "login1", "S", "0"]]


@pytest.mark.parametrize("header", [ENGLISH, GERMAN], ids=["en", "de"])
def test_moodles_import_holds_only_this_runs_marks_and_the_columns_that_moodle_needs(quiz, header):
    export = worksheet((1, "Ann", "", "", "Old"), (2, "Bob", "", "3.00", "Old"), header=header)
    quiz.grade({f"{folder_of('Ann', 1)}/one.ipynb": quiz.answer()}, export)
    (titles, ann), whole = quiz.table("import_one.csv"), quiz.table("gradebook.csv")
    assert titles == whole[0][:-1] and ann[:-1] == whole[1][:-2]


@pytest.mark.parametrize(
    ("name", "label"),
    [
        ("team_1_205_9001_one.ipynb", "team_1 (205)"),
        ("team_1_LATE_205_9001_one.ipynb", "team_1 (205)"),
        ("class_2027_205_9001_one.ipynb", "class_2027 (205)"),
        ("7_205_9001_one.ipynb", "7 (205)"),
        ("bob_205_9001_2027_one.ipynb", "bob (205)"),
        ("bob_205_1_2027_one.ipynb", "bob (205)"),
    ],
)
def test_a_number_in_a_name_on_canvas_is_not_taken_for_the_id(quiz, name, label):
    marks = quiz.grade({name: quiz.answer()}, canvas((1, "Ann", "", ""), (205, "Bob", "", "")))
    assert list(marks) == [label] and quiz.column("one (7)") == ["", "4"]


def test_a_numbered_group_that_is_not_in_the_export_gives_no_mark_to_the_student_of_that_number(quiz):
    quiz.grade({"team_1_205_9001_one.ipynb": quiz.answer()}, canvas((1, "Ann", "", "")))
    assert quiz.column("one (7)") == [""] and "not clearly: team_1 (205)" in quiz.said


def test_a_numbered_groups_marks_follow_it_when_the_export_tells_its_id(quiz):
    files = {"class_2027_205_9001_one.ipynb": quiz.answer(), "team_1_206_9002_one.ipynb": quiz.answer()}
    assert list(quiz.grade(files)) == ["class (2027)", "team_1 (206)"]
    enter(quiz.out / "overrides.xlsx", {("class (2027)", "total"): (3, "")})
    quiz.grade(files, canvas((205, "Ann", "", ""), (206, "Bob", "", "")))
    assert quiz.column("one (7)") == ["3", "4"]


def test_anonymous_grading_on_canvas_is_explained_at_once_and_marks_follow_the_file(quiz):
    quiz.write_source("one", question("why"))
    export, work = canvas((1, "Ann", "", ""), (2, "Bob", "", "")), quiz.answer()
    quiz.grade({"anon_aB3xZ_71_one.ipynb": work, "LATE_anon_Qq7Lm_72_one.ipynb": work}, export)
    assert quiz.said.startswith("Canvas is hiding") and not list(quiz.out.glob("import*"))
    enter(quiz.out / "written.xlsx", {("(anon_aB3xZ)", "why"): (2, "Good"), ("(anon_Qq7Lm)", "why"): (0, "")})
    enter(quiz.out / "overrides.xlsx", {("(anon_Qq7Lm)", "check_one"): (3, "")})
    marks = quiz.grade({"bob_2_71_one.ipynb": work, "ann_LATE_1_72_one.ipynb": work}, export)
    assert marks == {"ann (1)": ("3", "late", "overridden"), "bob (2)": ("6",)}
    assert quiz.column("one (7)", "import_one.csv") == ["2", "4"]
