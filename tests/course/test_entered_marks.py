"""What the instructor entered in the two sheets survives whatever changes around it."""

import shutil

import pandas as pd
import pytest
from course_tools import PNG, enter, read_marks
from openpyxl import load_workbook
from quiz import canvas, folder_of, question

EXPORT = canvas((1, "Ann", "", ""))


@pytest.fixture
def marked(quiz):
    """Ann's notebook, which has a written mark of 2 for a picture, and an override of 3."""
    quiz.write_source("one", question("why"))
    notebook = quiz.answer("return 0")
    notebook["cells"][-1]["source"] = f"![](data:image/png;base64,{PNG})"
    quiz.grade({"ann_1_9_one.ipynb": notebook})
    enter(quiz.out / "written.xlsx", {("ann (1)", "why"): (2, "Good")})
    enter(quiz.out / "overrides.xlsx", {("ann (1)", "check_one"): (3, "Close")})
    return notebook


@pytest.mark.parametrize("path", ["annlee_1_9_one.ipynb", f"{folder_of('annlee', 1)}/one.ipynb"])
def test_rows_follow_the_id_when_a_name_changes(quiz, marked, path):
    marks = quiz.grade({path: marked, "ann_2_9_one.ipynb": marked})
    assert marks == {"annlee (1)": ("5", "overridden"), "ann (2)": ("",)} and not quiz.warned
    assert all(word in read_marks(quiz.out)["feedback"][1] for word in ("Good", "Close"))
    assert pd.read_excel(quiz.out / "written.xlsx")["student"].tolist() == ["annlee (1)", "ann (2)"]


@pytest.mark.parametrize(("later", "total"), [(None, "5"), (1, "3")])
def test_a_sheet_that_has_both_names_loses_no_mark(quiz, marked, later, total):
    book = load_workbook(quiz.out / "overrides.xlsx")
    shutil.copytree(quiz.out / "handed_in" / "ann (1)", quiz.out / "handed_in" / "annlee (1)")
    book.active.append(["annlee (1)", "one", "check_one", later, 4, None, 0])
    book.save(quiz.out / "overrides.xlsx")
    assert quiz.grade({"annlee_1_9_one.ipynb": marked})["annlee (1)"][0] == total
    assert set(pd.read_excel(quiz.out / "overrides.xlsx")["mark"].dropna()) == {3, later or 3}
    assert ("two marks" in quiz.warned) == bool(later)


@pytest.mark.parametrize("has_versions", [True, False])
def test_after_new_work_an_override_is_kept_and_withheld_until_it_is_confirmed(quiz, marked, has_versions):
    def forget_versions():
        sheet = pd.read_excel(quiz.out / "overrides.xlsx")
        (sheet.assign(work="") if has_versions else sheet.drop(columns="work")).to_excel(
            quiz.out / "overrides.xlsx", index=False
        )

    marked["cells"][0]["execution_count"] = 7
    assert quiz.grade({"ann_1_9_one.ipynb": marked}) == {"ann (1)": ("5", "overridden")}
    if not has_versions:
        forget_versions()
    marked["cells"][0] = quiz.answer()["cells"][0]
    for _ in range(2):
        assert quiz.grade({"ann_1_10_one.ipynb": marked}, EXPORT) == {"ann (1)": ("", "new work")}
        assert "since you set check_one to 3" in quiz.said and quiz.column("ID", "import_one.csv") == []
        assert pd.read_excel(quiz.out / "overrides.xlsx").loc[0, ["mark", "comment"]].tolist() == [3, "Close"]
        assert "check_one: unmarked" in read_marks(quiz.out)["feedback"][0]
    forget_versions()
    assert quiz.grade({"ann_1_10_one.ipynb": marked}) == {"ann (1)": ("5", "overridden")}


def test_work_that_arrives_after_a_total_was_set_for_its_absence_is_pointed_out(quiz):
    files = {"ann/one.ipynb": quiz.answer(), "bob/": b""}
    quiz.grade(files)
    enter(quiz.out / "overrides.xlsx", {("bob", "total"): (0, "")})
    assert quiz.grade(files | {"bob/one.ipynb": quiz.answer()})["bob"] == ("", "new work")


@pytest.mark.parametrize("title", [None, "Sheet1", "Renamed"])
@pytest.mark.parametrize("name", ["written", "overrides"])
def test_the_instructors_own_sheets_are_kept_and_never_read(quiz, marked, name, title):
    book = load_workbook(path := quiz.out / f"{name}.xlsx")
    ours = book.active
    ours.title = title or ours.title
    if title != "Renamed":
        book.copy_worksheet(ours)["D2"] = 0
        book.move_sheet(ours, 1)
    book.create_sheet("Notes", 0)["A1"] = "=1+1"
    book.save(path)
    for _ in range(2):
        assert quiz.grade({"ann_1_9_one.ipynb": marked})["ann (1)"][0] == "5"
    after = load_workbook(path)
    assert after.sheetnames == book.sheetnames and after["Notes"]["A1"].value == "=1+1"


def test_two_sheets_that_could_both_be_ours_are_refused_and_left_whole(quiz, marked):
    book = load_workbook(path := quiz.out / "written.xlsx")
    book.copy_worksheet(book.active)
    book.active.title = "Mine"
    book.save(path)
    before = path.read_bytes()
    quiz.grade({"ann_1_9_one.ipynb": marked}, status=1)
    assert "call that one 'written'" in quiz.warned and path.read_bytes() == before


@pytest.mark.parametrize("name", ["written", "overrides"])
def test_columns_notes_and_formats_that_the_instructor_added_stay_with_their_rows(quiz, marked, name):
    book = load_workbook(path := quiz.out / f"{name}.xlsx")
    page = book.active
    page.insert_cols(1)
    page["A1"], page["A2"], page["M1"], page["M2"], page["O2"] = (
        "Marker",
        "007",
        "Twice",
        "=E2*2",
        "No heading",
    )
    page["A9"] = "A note below"
    page.column_dimensions["A"].width = 40
    book.save(path)
    for _ in range(2):
        assert (
            quiz.grade({"annlee_1_9_one.ipynb": marked, "abe_2_8_one.ipynb": marked})["annlee (1)"][0] == "5"
        )
    page = load_workbook(path).active
    assert [page[cell].value for cell in ("A1", "A2", "B2", "M1", "M2", "O2", "A9", "B10")] == [
        "Marker", "007", "annlee (1)", "Twice", "=E2*2", "No heading", "A note below", "abe (2)",
    ]  # fmt: skip
    assert page.column_dimensions["A"].width == 40


def test_a_students_text_stays_text_in_the_sheet(quiz, marked):
    marked["cells"][-1]["source"] = "=1+1"
    quiz.grade({"=ann/one.ipynb": marked})
    cells = [cell for row in load_workbook(quiz.out / "written.xlsx").active for cell in row]
    assert [(one.value, one.data_type) for one in cells if str(one.value)[0] == "="] == [
        ("=ann", "s"),
        ("=1+1", "s"),
    ]
