"""The public sources have been reworded since the last release. Its handouts must lose no mark by that."""

import re

import pytest
from course_tools import SOURCES, D, enter, files_of, read_marks, solved, write_folder

from pu_study.cli import main
from pu_study.course.handouts.cells import SAME_CASES_AS, has_the_checks_of, read_notebook
from pu_study.course.handouts.sources import read_source, read_sources


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = files_of("a12abfc", ["notebooks/assignments"], tmp_path_factory.mktemp("release"))
    return folder / "notebooks" / "assignments"


def cases_and_points(source):
    return [
        (one.name, one.points, re.sub(r" *### (BEGIN|END) HIDDEN TESTS\n?", "", one.text))
        for one in source.checks
    ]


def test_the_handouts_that_are_taken_for_todays_do_have_the_same_cases(released):
    before = {source.fingerprint: source for source in read_sources(released / "source", None).values()}
    for fingerprint, digest in SAME_CASES_AS.items():
        today = SOURCES[before[fingerprint].name]
        assert digest == today.checks_digest
        assert cases_and_points(today) == cases_and_points(before[fingerprint])


def test_a_copy_with_another_case_does_not_take_them(released, tmp_path):
    handout = read_notebook((released / f"{D}.ipynb").read_bytes())
    text = (released / "source" / f"{D}.ipynb").read_text("utf-8")
    (tmp_path / f"{D}.ipynb").write_text(text.replace("0.3, 50, 300", "0.3, 100, 600"), "utf-8")
    assert has_the_checks_of(handout, SOURCES[D])
    assert not has_the_checks_of(handout, read_source(tmp_path / f"{D}.ipynb", None))


def test_a_class_keeps_its_marks_when_todays_source_takes_over(released, tmp_path):
    right = solved(D, handouts=released, sources=released / "source")
    no_cap = solved(D, "1e-12), 1)", "1e-12), 99)", released, released / "source")
    older = solved(D, handouts=released, sources=released / "source")
    del older["metadata"]["pu_lib"]["checks"]  # as the release before it wrote this handout
    students = {"ann": right, "bob": no_cap, "cy": older}
    write_folder(tmp_path / "in", {f"{who}/{D}.ipynb": one for who, one in students.items()})
    grade = ["grade", str(tmp_path / "in"), "--out", str(tmp_path / "marks"), "--seconds", "300"]

    assert main([*grade, "--source", str(released / "source")]) == 0
    entries = {(who, question.name): (2, "") for who in students for question in SOURCES[D].questions}
    enter(tmp_path / "marks" / "written.xlsx", entries)
    assert main(grade) == 0
    marks = read_marks(tmp_path / "marks")
    assert marks["total"].tolist() == ["18", "14", "18"]
    assert marks["flags"].str.endswith("with the same checks").all()
