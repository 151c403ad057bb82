"""``--feedback``: each student gets their own, in a form that the platform takes back."""

import io
from zipfile import ZipFile

import nbformat
import pytest
from course_tools import enter, unzipped, write_zip
from quiz import ENGLISH, GERMAN, canvas, folder_of, question, worksheet

RIGHT = "Feedback on one\ncheck_one: 4 of 4\ntotal: 4 of 4\n"
WRONG = "Feedback on one\ncheck_one: 0 of 4 (It is not <b>1</b>)\ntotal: 0 of 4\n"


def test_moodle_gets_the_names_that_it_handed_out_and_no_flag(quiz):
    files = {
        f"{folder_of('Ann', 1)}/renamed.ipynb": quiz.answer(),
        f"{folder_of('Bob', 2)}_/work/one.ipynb": quiz.answer("return 0"),
        f"{folder_of('Cem', 3)}_one.ipynb": quiz.answer(),
        f"{folder_of('Default group')}/one.ipynb": quiz.answer(),
        "by hand/one.ipynb": quiz.answer(),
    }
    assert quiz.grade(files)["Ann (1)"] == ("4", "renamed") and not (quiz.out / "feedback.zip").exists()
    quiz.grade(files, None, "--feedback")
    assert unzipped(quiz.out / "feedback.zip") == {
        "Ann_1_assignsubmission_file/feedback.txt": RIGHT,
        "Bob_2_assignsubmission_file_/feedback.txt": WRONG,
        "Cem_3_assignsubmission_file_feedback.txt": RIGHT,
    }
    assert (quiz.out / "feedback" / "Ann (1).txt").read_text() == RIGHT
    assert "a file for Default group" in quiz.said and "a file for by hand" in quiz.said


def test_canvas_gets_the_names_that_it_handed_out_on_files_that_open(quiz):
    own = write_zip(quiz.home / "own.zip", {"work/one.ipynb": quiz.answer()}).read_bytes()
    files = {
        "ann_LATE_1_7_one.ipynb": quiz.answer(),
        "bob_2_8_work.zip": own,
        "cem_3_9_one.py": b"",
        "dee_4_9_one.pdf": b"",
    }
    quiz.grade(files)
    enter(
        quiz.out / "overrides.xlsx", {(who, "total"): (2, "Read on paper") for who in ("cem (3)", "dee (4)")}
    )
    quiz.grade(files, None, "--feedback")
    with ZipFile(quiz.out / "feedback.zip") as archive:
        assert archive.namelist() == list(files)[:3] and "a file for dee (4)" in quiz.said
        notebook, own, script = map(archive.read, archive.namelist())
    nbformat.validate(notebook := nbformat.reads(notebook.decode(), 4))
    assert [cell.source.split() for cell in notebook.cells] == [RIGHT.split()]
    assert unzipped(io.BytesIO(own)) == {"feedback.txt": RIGHT}
    assert script.decode().endswith("# total: 2 of 4 (set by the instructor) Read on paper\n")


@pytest.mark.parametrize(
    ("header", "title"), [(ENGLISH, "Feedback comments"), (GERMAN, "Kommentar")], ids=["en", "de"]
)
def test_moodles_comments_stay_text_and_keep_what_the_instructor_wrote_there(quiz, header, title):
    files = {f"{folder_of('Larks', 7)}/one.ipynb": quiz.answer("return 0")}
    export = worksheet(
        (1, "Ann", "Larks"),
        (2, "Bob", "Larks", "", '"See ""me"""'),
        (3, "Cem", "Owls", "", "Old"),
        header=header,
    )
    ours = "Feedback on one<br>check_one: 0 of 4 (It is not &lt;b&gt;1&lt;/b&gt;)<br>total: 0 of 4"
    quiz.grade(files, export, "--feedback")
    assert quiz.column(title, "import_one.csv") == [ours]
    assert title not in quiz.table("import_one_marks_only.csv")[0] and "comment in Moodle stays" in quiz.said


@pytest.mark.parametrize("export", [None, canvas((1, "Ann", "", ""), (2, "Bob", "", ""))])
def test_feedback_is_held_back_with_a_mark_that_is_not_sure(quiz, export):
    quiz.write_source("one", question("why"))
    quiz.grade(files := {"ann_1_8_one.ipynb": quiz.answer(), "bob_2_9_one.ipynb": quiz.answer()})
    enter(quiz.out / "written.xlsx", {("ann (1)", "why"): (2, "")})
    quiz.grade(files, export, "--feedback")
    assert list(unzipped(quiz.out / "feedback.zip")) == ["ann_1_8_one.ipynb"]
    assert "Held back with the mark: bob (2)" in quiz.said


def test_feedback_is_held_back_from_a_locked_row_and_from_one_with_another_name(quiz):
    files = {f"{folder_of(name, id_)}/one.ipynb": quiz.answer() for id_, name in enumerate("ABC", 1)}
    quiz.grade(files, worksheet((1, "A"), (2, "B"), (3, "D")).replace("Yes", "No", 1), "--feedback")
    assert list(unzipped(quiz.out / "feedback.zip")) == [f"{folder_of('B', 2)}/feedback.txt"]


def test_a_worksheet_with_no_comments_column_says_so(quiz):
    export = "\n".join(line.rpartition(",")[0] for line in worksheet((1, "Ann")).splitlines())
    quiz.grade({f"{folder_of('Ann', 1)}/one.ipynb": quiz.answer()}, export, "--feedback")
    assert "no clear column for comments" in quiz.said and quiz.table("import_one.csv")[0][-1] == "Graded"


def test_a_rerun_leaves_no_file_for_the_platform_that_has_old_marks(quiz):
    files = {f"{folder_of('Ann', 1)}/one.ipynb": quiz.answer()}
    quiz.grade(files, worksheet((1, "Ann")), "--feedback")
    old = [quiz.out / name for name in ("feedback.zip", "import_one.csv", "gradebook.csv")]
    assert all(path.exists() for path in old)
    enter(quiz.out / "overrides.xlsx", {("Ann (1)", "total"): (1, "")})
    quiz.grade(files)
    assert not any(path.exists() for path in old)


def test_the_feedback_also_gives_the_mark_out_of_the_platforms_maximum(quiz):
    files = {f"{folder_of('Ann', 1)}/one.ipynb": quiz.answer()}
    quiz.grade(files)
    enter(quiz.out / "overrides.xlsx", {("Ann (1)", "check_one"): (1.9, "")})
    quiz.grade(files, worksheet((1, "Ann")).replace("4.00", "100.00"), "--feedback")
    assert quiz.column("Grade", "import_one.csv") == ["47.5"]
    for text in (
        *unzipped(quiz.out / "feedback.zip").values(),
        *quiz.column("Feedback comments", "import_one.csv"),
    ):
        assert "total: 1.9 of 4 (47.5 of 100 in the gradebook)" in text
