"""From a platform's zip or a folder to one notebook for each student."""

import zipfile
from contextlib import ExitStack

import pytest
from course_tools import SOURCES, A, B, as_bytes, blank, cell_of, new_cell, solved, write_folder, write_zip

from pu_study.course.platforms import uploads
from pu_study.course.platforms.submissions import find_submissions

NAME = f"{A}.ipynb"


def found(place):
    """Each student's assignment, the file that will be marked, and the kinds of flag."""
    with ExitStack() as stack:
        return [
            (
                one.student.label,
                one.assignment,
                one.notebook and one.file.name,
                [f.partition(":")[0] for f in one.flags],
            )
            for one in find_submissions(place, SOURCES, stack)
        ]


@pytest.fixture(params=[write_zip, write_folder])
def handed_in(request, tmp_path):
    return lambda files: found(request.param(tmp_path / "class", files))


@pytest.mark.parametrize(
    ("path", "student"),
    [
        (f"studentone_101_9001_{NAME}", "studentone (101)"),
        (f"student_one2_101_9001_{A}-1.ipynb", "student_one2 (101)"),
        (f"submissions/étudiant_101_9001_{NAME}.txt", "étudiant (101)"),
        (f"anon_aB3xZ_9001_{NAME}", "(anon_aB3xZ)"),
        (f"Student One_101_assignsubmission_file_/{NAME}", "Student One (101)"),
        (f"Étudiant_Un_7_101_assignsubmission_file/{A} (1).ipynb", "Étudiant_Un_7 (101)"),
        (f"Student One_101_assignsubmission_file_{NAME}", "Student One (101)"),
        (f"week 1/Student One_101_assignsubmission_file_/work/{NAME}", "Student One (101)"),
        (f"one/{NAME}", "one"),
        (f"one/{A}/{NAME}", "one"),
        (f"submitted/one/week1/{NAME}", "one"),
        (f"course/submitted/one/{A}/{NAME}", "one"),
        (f"class/one/{NAME}", "one"),
    ],
)
def test_each_layout_names_its_student(handed_in, path, student):
    litter = {f"__MACOSX/._{NAME}": b"", f"one/.ipynb_checkpoints/{A}-checkpoint.ipynb": blank(A)}
    ((label, assignment, _, flags), *others) = handed_in(
        {path: solved(A)} | (litter if path.startswith("one") else {})
    )
    assert (label, assignment, flags, others) == (student, A, [], [])


def test_an_nbgrader_course_folder_gives_only_what_was_submitted(handed_in):
    files = {
        f"{top}/{A}/{NAME}": blank(A) for top in ("source", "release", "autograded/one", "submitted/one")
    }
    assert handed_in(files) == [("one", A, NAME, [])]


def test_canvas_namesakes_second_uploads_and_other_hand_ins(handed_in):
    assert handed_in(
        {
            f"twin_1_10_{NAME}": solved(A, "- both", "+ both"),
            f"twin_1_99_{A}-1.ipynb": solved(A),
            "twin_LATE_2_11_hw_1_2_final.ipynb": solved(A),
            "typed_3_text.html": b"<p>Sorry</p>",
            f"wrongone_4_12_{NAME}": solved(B),
            f"wrongone_4_13_{NAME}": b"%PDF",
        }
    ) == [
        ("twin (1)", A, f"{A}-1.ipynb", ["several copies"]),
        ("twin (1)", B, None, ["missing"]),
        ("twin (2)", A, "hw_1_2_final.ipynb", ["renamed", "late"]),
        ("twin (2)", B, None, ["missing"]),
        ("typed (3)", A, None, ["no notebook"]),
        ("typed (3)", B, None, ["no notebook"]),
        ("wrongone (4)", A, None, ["broken"]),
        ("wrongone (4)", B, NAME, ["renamed"]),
    ]


def test_which_of_several_copies_counts(handed_in):
    scrap = {"cells": [new_cell(cell_of(solved(A), "jaccard")["source"])]}
    slip = solved(A, "- both", "+ both")
    files = {
        1: {NAME: slip, f"{A} (2).ipynb": solved(A), f"{A} (1).ipynb": slip},
        2: {NAME: solved(A), f"{A}-Copy1.ipynb": slip},
        3: {"final.ipynb": solved(A), f"{A}-2.ipynb": scrap},
        4: {"final.ipynb": solved(A), "really final.ipynb": slip},
    }
    rows = handed_in(
        {f"S_{n}_assignsubmission_file_/{name}": one for n in files for name, one in files[n].items()}
    )
    assert [row[2] for row in rows] == [f"{A} (2).ipynb", NAME, "final.ipynb", None]
    assert all("several copies" in row[3] for row in rows)


@pytest.mark.parametrize(
    ("work", "copy"),
    [
        ("one_1_5_final.ipynb", f"one_1_6_{NAME}"),
        (f"One_1_assignsubmission_file/{NAME}", f"One_1_assignsubmission_file/{A} (1).ipynb"),
        ("one/final.ipynb", f"one/{NAME}"),
        ("one/final.ipynb", "one/other.ipynb"),
        (f"submitted/one/{A}/mine/{NAME}", f"submitted/one/{A}/{NAME}"),
    ],
)
def test_an_untouched_copy_comes_last(tmp_path, work, copy):
    signed = blank(A)
    signed["cells"].insert(0, new_cell("By Student One", "markdown"))
    for untouched in blank(A), signed:
        with ExitStack() as stack:
            place = write_zip(tmp_path / "class.zip", {work: solved(A), copy: untouched})
            (one,) = find_submissions(place, SOURCES, stack)
        assert "/".join(one.file.upload.path) == work and one.notebook


@pytest.mark.parametrize("work", [f"{A}-1.ipynb", "final.ipynb", "final.py"])
def test_an_untouched_copy_is_not_marked_beside_work_that_cannot_be_read(handed_in, work):
    rows = handed_in({f"one/{NAME}": blank(A), f"one/{work}": b'{"cells": ['})
    assert rows[0][:3] == ("one", A, None)


def test_a_backup_and_a_lesson_in_a_students_folder_take_nothing_away(handed_in):
    lesson = {"cells": [new_cell(cell_of(solved(B), "log_odds")["source"])]}
    files = {f"one/{NAME}": solved(A), f"one/backup/{NAME}": blank(A), "one/lesson.ipynb": lesson}
    assert handed_in(files) == [("one", A, NAME, ["several copies"]), ("one", "lesson", None, ["renamed"])]


def test_a_name_like_canvas_in_a_students_own_folder_changes_nothing(handed_in):
    assert [row[0] for row in handed_in({"one/hw_1_2_final.ipynb": solved(A), f"two/{NAME}": blank(A)})] == [
        "one",
        "two",
    ]


def test_work_that_came_by_hand_may_stand_beside_a_platforms(handed_in):
    rows = handed_in({f"one_1_5_{NAME}": solved(A), f"two/{NAME}": solved(A)})
    assert [row[0] for row in rows] == ["one (1)", "two"]


def test_a_students_own_zip_is_opened(handed_in, tmp_path):
    own = write_zip(tmp_path / "own.zip", {f"work/{NAME}": solved(A)}).read_bytes()
    with pytest.warns(UserWarning, match="cannot be opened"):
        rows = handed_in({"one_1_5_work.zip": own, "two_2_6_work.zip": own[:99]})
    assert rows == [("one (1)", A, NAME, []), ("two (2)", A, None, ["no notebook"])]


@pytest.mark.parametrize(
    "content",
    [b"", b"[]", b"null", b'{"cells": [3]}', b'{"cells": []}', b"\xff\xfe\x00", b"[" * 10**5],
    ids=len,
)
def test_what_is_no_notebook_is_broken(handed_in, content):
    assert handed_in({f"one/{NAME}": content}) == [("one", A, None, ["broken"])]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_notebook_saved_by_a_windows_editor_is_read(handed_in, encoding):
    assert handed_in({f"one/{NAME}": as_bytes(solved(A)).decode().encode(encoding)}) == [("one", A, NAME, [])]


def test_names_in_a_zip_are_made_safe_and_cannot_lead_outside(tmp_path):
    outside = [f"../{NAME}", f"one/../../two/{NAME}", f"{tmp_path}/three/{NAME}", f"C:\\four\\{NAME}"]
    inside = [f"Zoe\u0308 <1>_5_assignsubmission_file_\\{NAME}"]
    with pytest.warns(UserWarning, match="points outside") as caught:
        rows = found(write_zip(tmp_path / "class.zip", dict.fromkeys(outside + inside, solved(A))))
    assert len(caught) == 4 and [row[0] for row in rows] == ["Zoë _1_ (5)"]
    assert [path.name for path in tmp_path.iterdir()] == ["class.zip"]


def test_utf8_names_are_read_though_the_zip_does_not_declare_them(tmp_path):
    path = write_zip(tmp_path / "class.zip", {f"zoXX_1_2_{NAME}": solved(A)})
    path.write_bytes(path.read_bytes().replace(b"zoXX", "zoë".encode()))
    assert found(path)[0][0] == "zoë (1)"


def test_one_huge_or_damaged_file_stops_nobody_else(tmp_path):
    path = write_zip(tmp_path / "class.zip", {f"one/{NAME}": solved(A), f"huge/{NAME}": b" " * 20_000_001})
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(f"damaged/{NAME}", b"0123456789")
    path.write_bytes(path.read_bytes().replace(b"0123456789", b"9876543210"))
    assert [(row[0], row[3]) for row in found(path)] == [
        ("damaged", ["broken"]),
        ("huge", ["broken"]),
        ("one", []),
    ]


@pytest.mark.parametrize(("limit", "value"), [("MAX_UNPACKED_BYTES", 500_000), ("MAX_ZIPPED_FILES", 5)])
def test_the_limits_count_zips_within_the_zip(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(uploads, limit, value)
    own = write_zip(tmp_path / "own.zip", {f"{n}.ipynb": b" " * 100_000 for n in range(3)}).read_bytes()
    with pytest.raises(ValueError, match="unpacks to over"):
        found(write_zip(tmp_path / "class.zip", {"one/a.zip": own, "two/a.zip": own}))


def test_marks_among_the_submissions_are_no_student(tmp_path):
    write_folder(tmp_path, {f"one/{NAME}": solved(A), f"marks/handed_in/one/{NAME}": solved(A)})
    with ExitStack() as stack:
        (only,) = find_submissions(tmp_path, SOURCES, stack, leave_out=tmp_path / "marks")
    assert only.student.label == "one"


def test_a_wrong_place_is_named(tmp_path):
    with pytest.raises(ValueError, match="no folder or zip"):
        found(tmp_path / "absent")
    with pytest.raises(ValueError, match="no submission"):
        found(tmp_path)
    whole = write_zip(tmp_path / "class.zip", {f"one/{NAME}": solved(A)})
    whole.write_bytes(whole.read_bytes()[:-30])
    with pytest.raises(ValueError, match="nor a whole zip"):
        found(whole)
