import csv
import io
from math import nan

import pytest
from course_tools import SOURCES, A, B
from hypothesis import given
from hypothesis import strategies as st

from pu_study.course.platforms.columns import choose_assignment, choose_columns
from pu_study.course.platforms.destination import match_with_gradebook
from pu_study.course.platforms.exports import Export, read_export
from pu_study.course.platforms.gradebook import ColumnFiller
from pu_study.course.platforms.history import History
from pu_study.course.platforms.names import Student
from pu_study.course.platforms.submissions import Marked, Submission
from pu_study.course.platforms.table import Table, read_table

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),Assignment A: neighbours (8),Current Score
,,,,,Manual Posting,Manual Posting,
    Points Possible,,,,,10.00,20.00,(read only)
"One, Student",1,007,one@example.org,=1+1,9.50,{},95.00
"Twin, Zoë",2,008,twin2,S,,{},
"Twin, Zoë",3,009,twin3,S,EX,{},
"""
MOODLE = """Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Grade can be changed",Comments
"Participant 1","Student One",one@example.org,Submitted,{},20.00,Yes,"Two
lines, and a ""quote"" too"
"Participant 2","Zoë Twin",twin2@example.org,Submitted,{},20.00,Yes,
"Participant 3","Zoë Twin",twin3@example.org,"No submission",{},20.00,Yes,"""
GERMAN = """ID,"Vollständiger Name",Status,Bewertung,Bestwertung,"Zuletzt geändert (Bewertung)"
Teilnehmer/in1,"Student One",Abgegeben,{},"20,00",-
Teilnehmer/in2,"Zoë Twin",Abgegeben,{},"20,00",-
"""


@pytest.fixture
def filled(tmp_path):
    def run(text, totals, encoding="utf-8", title=None, assignments=(A,), by_id=True):
        (tmp_path / "export.csv").write_bytes(text.encode(encoding))
        export = read_export(tmp_path / "export.csv")
        names = {"1": "Student One", "2": "Zoë Twin", "3": "Zoë Twin"}
        students = {
            Student(f"S {id_}", id_, export.platform * by_id, names.get(id_, "")): total
            for id_, total in totals.items()
        }
        handed_in = [Submission(one, name, file=True) for one in students for name in assignments]
        columns, notes = choose_columns(export, handed_in, SOURCES, title), []
        destination = match_with_gradebook(
            handed_in, export, tmp_path / "export.csv", columns, History(tmp_path), is_new_download=False
        )
        for name in columns:
            reports = [Marked(Submission(one, name), total, "") for one, total in students.items()]
            notes += ColumnFiller(destination, SOURCES[name], with_comments=False).fill(reports).notes
        return export.table.to_bytes().decode(encoding), "\n".join(notes)

    return run


@pytest.mark.parametrize("export", [CANVAS, MOODLE], ids=["Canvas", "Moodle"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_marks_change_and_the_missing_are_listed(filled, export, encoding, newline):
    export = export.replace("\n", newline)
    text, notes = filled(export.format("", "", ""), {"1": 17.5, "2": nan, "44": 20}, encoding)
    assert text == export.format("17.5", "", "")
    assert "Not in the gradebook, or not clearly: S 44" in notes
    assert [line[-3:] for line in notes.splitlines() if line.startswith(("No submission", "Not fully"))] == [
        "(3)",
        "(2)",
    ]


def test_a_true_zero_is_written_and_another_mark_that_stays_is_reported(filled):
    text, notes = filled(CANVAS.format("12.00", "", "20.00"), {"1": 14, "2": 0, "3": 20})
    assert text == CANVAS.format("12.00", "0", "20.00") and notes.count("stays") == 1


def test_the_unmarked_the_excused_and_the_locked_keep_what_they_had(filled):
    before = CANVAS.format("12.00", "EX", "")
    assert filled(before, {"1": nan, "2": 5})[0] == before
    before = MOODLE.format("", "", "").replace("Yes", "No")
    assert filled(before, {"1": 5})[0] == before


def test_marks_are_scaled_to_the_platforms_maximum(filled):
    export = MOODLE.replace("20.00", "100.00")
    text, notes = filled(export.format("", "", ""), {"1": 17.5})
    assert text == export.format("87.5", "", "") and "Scaled from 20" in notes


@pytest.mark.parametrize(
    ("maximum", "mark"),
    [("1,000.00", "875.5"), ("1.000,00", "875,5"), ("1\u202f000,00", "875,5"), ("1’000.00", "875.5"),
     ("1000", "875.5"), ("1,00,000.00", "87550"), ("12,345.00", "10808.05")],
)  # fmt: skip
@pytest.mark.parametrize("export", [CANVAS, MOODLE], ids=["Canvas", "Moodle"])
def test_a_maximum_with_thousands_is_scaled_to(filled, export, maximum, mark):
    text, _ = filled(export.replace("20.00", f'"{maximum}"').format("", "", ""), {"1": 17.51})
    assert any(mark in row for row in csv.reader(io.StringIO(text)))


@pytest.mark.parametrize("maximum", ['"1,000"', "(read only)", "1.2.3"])
def test_an_unclear_maximum_is_refused(filled, maximum):
    with pytest.raises(ValueError, match="which is unclear"):
        filled(CANVAS.replace("20.00", maximum).format("", "", ""), {"1": 5})


@pytest.mark.parametrize(("yes", "no"), [("Ja", "Nein"), ("Oui", "Non"), ("Да", "Нет"), ("はい", "いいえ")])
@pytest.mark.parametrize("workflow", ["", "Freigegeben,"])
def test_a_locked_grade_is_kept_in_any_language(filled, yes, no, workflow):
    export = GERMAN.replace("Bestwertung,", f"Bestwertung,{workflow}Änderbar,")
    export = export.replace(",-", f",{workflow}{no}, -", 1).replace(",-", f",{workflow}{yes},-")
    text, notes = filled(export.format(12, ""), {"1": 5, "2": 3})
    assert text == export.format(12, 3) and "Locked, so not given 5" in notes


@pytest.mark.parametrize("grade", ["", "1.0"])
@pytest.mark.parametrize(("export", "maximum"), [(MOODLE, "20.00"), (GERMAN, '"20,00"')], ids=["en", "de"])
def test_a_worksheet_with_a_scale_is_refused_as_such(filled, export, maximum, grade):
    export = export.replace(maximum, '"2.0\n1.0"').replace("Maximum Grade", "Scale")
    with pytest.raises(ValueError, match="graded on a scale"):
        filled(export.format(grade, grade, grade), {"1": 5})


def test_other_languages_keep_their_separators(filled):
    assert filled(GERMAN.format("", ""), {"1": 17.5, "2": 3})[0] == GERMAN.format('"17,5"', "3")
    export = CANVAS.replace(",", ";").replace(".00", ",00")
    assert filled(export.format("", "", ""), {"2": 17.5})[0] == export.format("", "17,5", "")


@pytest.mark.parametrize("export", [CANVAS, MOODLE], ids=["Canvas", "Moodle"])
def test_a_folders_name_must_fit_one_student(filled, export):
    text, notes = filled(
        export.format("", "", ""), {"student_one": 1, "Zoë Twin": 2, "Twin3": 3}, by_id=False
    )
    assert text == export.format("1", "", "3") and "not clearly: S Zoë Twin" in notes
    text, notes = filled(export.format("", "", ""), {"one": 1, "One Student": 2}, by_id=False)
    assert text == export.format("", "", "") and "several submissions" in notes


@pytest.mark.parametrize(
    "title", ["a_neighbours", "Week 1 - A neighbours", "Assignment A", "HW A", "Neighbours"]
)
def test_canvas_column_is_found_by_its_title(filled, title):
    export = CANVAS.replace("Assignment A: neighbours", title)
    assert filled(export.format("", "", ""), {"1": 5})[0] == export.format("5", "", "")


def test_a_column_is_never_guessed(filled):
    export = CANVAS.replace("Assignment A: neighbours", "Homework 1")
    with pytest.raises(ValueError, match=r"--column: 'Quiz \(7\)', 'Homework 1 \(8\)'"):
        filled(export.format("", "", ""), {"1": 5})
    assert filled(export.format("", "", ""), {"1": 5}, title="homework 1")[0] == export.format("5", "", "")

    only = export.replace("Quiz (7)", "Notes")
    assert filled(only.format("", "", ""), {"1": 5})[0] == only.format("5", "", "")
    with pytest.raises(ValueError, match="no one column"):
        filled(only.replace("Homework 1", "Assignment B").format("", "", ""), {"1": 5})
    with pytest.raises(ValueError, match="Mark them apart"):
        filled(MOODLE.format("", "", ""), {"1": 5}, assignments=[A, B])


def test_a_named_column_takes_another_assignment_only_if_a_letter_is_all_that_speaks_against_it():
    def slot(title, other):
        table = Table("", ",", [], [])
        export = Export("Canvas", table, {}, 0, {1: (title, ""), 2: (other, "")}, [])
        return choose_assignment(
            [Submission(Student("S", "1", "Canvas"), A, file=True)], SOURCES, export, title
        )

    assert slot("Assignment B", "Quiz") == A
    assert slot("Assignment B", "Assignment A") == slot("Reliable negatives", "Quiz") == B


def test_in_folders_each_assignment_gets_its_own_column(filled):
    export = CANVAS.replace("Quiz", B).format("", "", "")
    assert "S,8,16," in filled(export, {"2": 16}, assignments=[A, B], by_id=False)[0]


@pytest.mark.parametrize(
    "content", [b"", b"a,b\n1,2\n", b"PK\x03\x04\0", CANVAS.encode("utf-16"), b'ID,x\n1,"a'], ids=len
)
def test_another_file_is_refused(tmp_path, content):
    (tmp_path / "export.csv").write_bytes(content)
    with pytest.raises(ValueError, match="is no gradebook"):
        read_export(tmp_path / "export.csv")


@given(
    st.lists(st.lists(st.text('a é,;"\r\n'), min_size=2, max_size=4), max_size=4),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_csv_is_read_as_the_csv_module_wrote_it_and_is_written_back_whole(
    tmp_path_factory, rows, quoting
):
    csv.writer(text := io.StringIO(), quoting=quoting).writerows(rows := [["ID", "Name"], *rows])
    (path := tmp_path_factory.getbasetemp() / "any.csv").write_bytes(text.getvalue().encode())
    table = read_table(path)
    assert table.to_bytes() == path.read_bytes()
    for at, row in enumerate(rows):
        assert [table.get(at, column) for column in range(len(row))] == [field.strip() for field in row]
