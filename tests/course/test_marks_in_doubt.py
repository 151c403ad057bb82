"""Where the marker is not sure, the mark stays empty and it says why."""

import sys
from types import ModuleType

import pandas as pd
import pytest
from course_tools import enter, read_marks
from nbformat.v4 import new_markdown_cell
from quiz import canvas, check, folder_of, tagged, worksheet

SLOW = "import machine\n    if machine.is_busy.pop(0): raise TimeoutError\n    return 1"
EXPORT = canvas((1, "Ann", "", ""), (2, "Bob", "", ""))


@pytest.mark.parametrize(
    ("cell", "out_of"),
    [
        (check("extra", "### AUTOTEST one()"), "8"),
        (check("extra", "### BEGIN HIDDEN TESTS\n### HASHED AUTOTEST one()\n### END HIDDEN TESTS"), "8"),
        (check("extra", "%%timeit\n4 * one()"), "8"),
        (tagged(new_markdown_cell("Draw it."), "extra", task=True, locked=True, points=3), "7"),
    ],
    ids=["autotest", "hidden", "magic", "task"],
)
def test_what_cannot_be_marked_is_not_released_and_is_left_to_the_instructor(quiz, cell, out_of):
    quiz.write_source("one", cell)
    assert quiz.run("assignments") == 1 and "one, extra " in quiz.warned and not quiz.out.exists()
    files = {"ann/one.ipynb": quiz.answer()}
    total, *flags = quiz.grade(files, EXPORT)["ann"]
    assert total == "" and "unchecked" in flags and quiz.column("one (7)") == ["", ""]
    enter(quiz.out / "overrides.xlsx", {("ann", "extra"): (1, "")})
    assert (
        quiz.grade(files)["ann"][0] == "5" and f"total: 5 of {out_of}" in read_marks(quiz.out)["feedback"][0]
    )


def test_a_check_that_gives_no_possible_mark_is_not_exported(quiz):
    quiz.write_source("one", check("extra", "4 * one()"))
    marks = quiz.grade({"ann/one.ipynb": quiz.answer("return -1"), "bob/one.ipynb": quiz.answer()}, EXPORT)
    assert marks["ann"] == ("", "out of range") and quiz.column("one (7)") == ["", "4"]


def test_a_missing_package_costs_no_mark_and_is_not_remembered(quiz, monkeypatch):
    files = {"ann/one.ipynb": quiz.answer("import rare; return 1"), "bob/one.ipynb": quiz.answer("return 0")}
    assert quiz.grade(files, EXPORT) == {"ann": ("", "no package"), "bob": ("0",)}
    assert quiz.column("one (7)") == ["", "0"] and "'rare'" in quiz.said
    monkeypatch.setitem(sys.modules, "rare", ModuleType("rare"))
    quiz.runs = 0
    assert quiz.grade(files) == {"ann": ("4",), "bob": ("0",)} and quiz.runs == 1


def test_a_check_that_the_source_fails_gives_no_mark_until_the_cause_is_mended(quiz):
    quiz.write_source("one", check("extra", f"import os; assert os.path.exists({str(quiz.home / 'data')!r})"))
    files = {"ann/one.ipynb": quiz.answer()}
    assert quiz.grade(files, EXPORT) == {"ann": ("", "source fails")} and quiz.column("one (7)") == ["", ""]
    (quiz.home / "data").touch()
    assert quiz.grade(files) == {"ann": ("8",)} and not quiz.warned


@pytest.mark.parametrize("name", ["one.py", "my work.pdf", "final.ipynb", "work.rar"])
@pytest.mark.parametrize("layout", ["ann_1_9_", f"{folder_of('Ann', 1)}/", "ann/"])
def test_work_that_is_no_notebook_is_kept_and_flagged_as_handed_in(quiz, layout, name):
    other = layout.replace("ann", "bob").replace("Ann", "Bob").replace("1", "2")
    export = worksheet((1, "Ann"), (2, "Bob")) if "Ann" in layout else EXPORT
    quiz.grade({layout + name: b"my work", f"{other}one.ipynb": quiz.answer()}, export)
    assert f"no notebook: handed in {name}" in quiz.said and "No submission" not in quiz.said
    assert b"my work" in [path.read_bytes() for path in quiz.out.glob("handed_in/[Aa]nn*/*")]


def test_a_download_with_no_notebook_at_all_is_flagged_too(quiz):
    assert quiz.grade({"ann_1_9_one.py": b"my work"}, EXPORT) == {"ann (1)": ("", "no notebook", "file")}


@pytest.mark.parametrize("name", ["one.py", "one.pdf", "one-1.ipynb", "final.ipynb"])
def test_a_later_upload_that_cannot_be_marked_is_kept_and_the_older_works_mark_is_withheld(quiz, name):
    files = {"ann_1_8_one.ipynb": quiz.answer(), f"ann_1_9_{name}": b"my work"}
    quiz.grade(files, EXPORT)
    assert f"later upload: {name} cannot be marked" in quiz.said and quiz.column("ID", "import_one.csv") == []
    assert b"my work" in [path.read_bytes() for path in quiz.out.glob("handed_in/*/*")]
    assert pd.read_excel(quiz.out / "overrides.xlsx")["earned"][0] == 4
    enter(quiz.out / "overrides.xlsx", {("ann (1)", "check_one"): (4, "")})
    quiz.grade(files, EXPORT)
    assert quiz.column("one (7)", "import_one.csv") == ["4"]


def test_an_override_of_the_older_work_is_withheld_too_until_it_is_confirmed(quiz):
    quiz.grade(files := {"ann_1_8_one.ipynb": quiz.answer()})
    enter(sheet := quiz.out / "overrides.xlsx", {("ann (1)", "total"): (3, "")})
    files["ann_1_9_one.py"] = b"my work"
    assert quiz.grade(files)["ann (1)"] == ("", "later upload", "file", "new work")
    pd.read_excel(sheet).assign(work="").to_excel(sheet, index=False)
    assert quiz.grade(files)["ann (1)"][0] == "3"


@pytest.fixture
def is_busy(monkeypatch):
    """Whether each call of a SLOW answer runs out of time, in turn."""
    monkeypatch.setitem(sys.modules, "machine", machine := ModuleType("machine"))
    machine.is_busy = []
    return machine.is_busy


def test_one_time_out_costs_nothing(quiz, is_busy):
    files = {"ann/one.ipynb": quiz.answer(SLOW)}
    is_busy += [True, False]
    assert quiz.grade(files, EXPORT) == {"ann": ("4",)} and quiz.column("one (7)") == ["4", ""]


def test_a_repeated_time_out_is_a_zero_that_is_not_remembered(quiz, is_busy):
    files = {"ann/one.ipynb": quiz.answer(SLOW)}
    is_busy += [True, True, False]
    assert quiz.grade(files) == {"ann": ("0", "endless")}
    assert quiz.grade(files) == {"ann": ("4",)}


def test_a_time_out_that_comes_only_in_the_second_run_is_no_zero(quiz, is_busy):
    quiz.write_source("one", check("extra", "assert one()"))
    files = {"ann/one.ipynb": quiz.answer(SLOW)}
    is_busy += [True, False, False, True]
    assert quiz.grade(files) == {"ann": ("", "endless")}


HIDDEN = "### BEGIN HIDDEN TESTS\nassert one() {}\n### END HIDDEN TESTS"


@pytest.mark.parametrize(
    ("cells", "total", "total_with_no_digest"),
    [
        ([check("extra", "assert one()\n" + HIDDEN.format("> 0")), new_markdown_cell("Reworded.")], "8", "8"),
        ([check("extra", "assert one() == 1\n" + HIDDEN.format("> 0"))], "", ""),
        ([check("extra", "assert one()\n" + HIDDEN.format("< 2"))], "", "8"),
        (
            [tagged(check("extra", "assert one()\n" + HIDDEN.format("> 0")), "extra", grade=True, points=3)],
            "",
            "",
        ),
        ([], "", ""),
    ],
    ids=["text", "visible case", "hidden case", "points", "no such check"],
)
def test_a_handout_of_another_source_is_withheld_unless_the_checks_are_the_same(
    quiz, cells, total, total_with_no_digest
):
    quiz.write_source("one", check("extra", "assert one()\n" + HIDDEN.format("> 0")))
    files = {"ann/one.ipynb": quiz.answer(), "bob/one.ipynb": quiz.answer()}
    del files["bob/one.ipynb"]["metadata"]["pu_lib"]["checks"]
    quiz.write_source("one", *cells)
    marks = quiz.grade(files, EXPORT)
    assert [marks["ann"][:2], marks["bob"][:2]] == [
        (total, "other source"),
        (total_with_no_digest, "other source"),
    ]
    assert quiz.column("one (7)") == ["4" * bool(total), "4" * bool(total_with_no_digest)]
