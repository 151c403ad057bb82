"""A tiny assignment and a class to take it, for the tests of the bookkeeping. Its cells may run with no kernel."""

import ast
import csv
import json
from contextlib import nullcontext

import nbformat
from course_tools import read_marks, write_zip
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from pu_study.cli import main
from pu_study.course import grade
from pu_study.course.handouts.sources import read_source
from pu_study.course.sandbox.kernel import Kernels, Outcome
from pu_study.course.sandbox.verdicts import verdict_of

DATE = '"Monday, 2 March 2026, 9:15 AM"'
ENGLISH = (
    "Identifier,Full name,Status,Group,Grade,Maximum Grade,Grade can be changed,Sent,Graded,Feedback comments"
)
GERMAN = "ID,Name,Status,Gruppe,Bewertung,Bestwertung,Änderbar,Abgabe,Bewertet,Kommentar"


def tagged(cell, name, **tags):
    cell.metadata["nbgrader"] = (
        {"grade_id": name, "schema_version": 3} | dict.fromkeys(["grade", "solution", "locked"], False) | tags
    )
    return cell


def check(name, code):
    return tagged(new_code_cell(code), name, grade=True, locked=True, points=4)


def question(name):
    return tagged(new_markdown_cell("Because."), name, grade=True, solution=True, points=2)


def worksheet(*rows, header=ENGLISH):
    """Each row is an id, a name, a group, and maybe a grade and a comment."""
    lines = [
        f'"Participant {id_}","{name}",Submitted,"{group}",{grade},4.00,Yes,{DATE},-,{comment}'
        for id_, name, group, grade, comment in ((*row, "", "", "")[:5] for row in rows)
    ]
    return "\n".join([header, *lines, ""])


def canvas(*rows):
    """Each row is an id, a name, and the grades for one and two."""
    lines = [f"{name},{id_},login{id_},S,Note,{one},{two},50,60" for id_, name, one, two in rows]
    header = "Student,ID,SIS Login ID,Section,Notes,one (7),two (8),Current Score,Override Score"
    return "\n".join([header, "    Points Possible,,,,,4.00,4.00,(read only),", *lines, ""])


def folder_of(name, id_=None):
    return "_".join(filter(None, [name, id_ and str(id_), "assignsubmission_file"]))


class InProcess:
    """In a kernel's place. A cell that raises TimeoutError has run out of time."""

    stand_ins = None

    def __init__(self):
        self.names = {}

    def run(self, code, show=False):
        try:
            *statements, last = [ast.unparse(one) for one in ast.parse(code).body] or ["None"]
            is_shown = isinstance(ast.parse(last).body[0], ast.Expr)
            exec("\n".join(statements), self.names)
            value = (eval if is_shown else exec)(last, self.names)
            return Outcome(value="" if value is None else repr(value), verdict=verdict_of(value))
        except Exception as error:
            return Outcome(f"{type(error).__name__}: {error}", was_stopped=isinstance(error, TimeoutError))


class Quiz:
    """The assignments one and two each ask for a function of that name, which returns 1, for 4 marks."""

    def __init__(self, home, capsys):
        self.home, self.out, self.capsys, self.runs = home, home / "marks", capsys, 0
        for folder in "source", "handouts":
            (home / folder).mkdir()
        self.write_source("one")
        self.write_source("two")

    def do_without_kernels(self, monkeypatch):
        monkeypatch.setattr(Kernels, "start", lambda _: self.start_kernel())
        monkeypatch.setattr(grade, "prove", lambda *_: None)

    def start_kernel(self):
        self.runs += 1
        return nullcontext(InProcess())

    def write_source(self, name, *more):
        solution = f"def {name}():\n    ### BEGIN SOLUTION\n    return 1\n    ### END SOLUTION"
        cells = [
            tagged(new_code_cell(solution), name, solution=True),
            check(f"check_{name}", f"assert {name}() == 1, 'It is not <b>1</b>'"),
        ]
        nbformat.write(new_notebook(cells=[*cells, *more]), path := self.home / "source" / f"{name}.ipynb")
        nbformat.write(read_source(path, None).handout, self.home / "handouts" / path.name)

    def answer(self, body="return 1", name="one"):
        notebook = json.loads((self.home / "handouts" / f"{name}.ipynb").read_bytes())
        notebook["cells"][0]["source"] = f"def {name}():\n    {body}"
        return notebook

    def run(self, *arguments):
        status = main([*map(str, arguments), "--source", str(self.home / "source"), "--out", str(self.out)])
        self.said, self.warned = self.capsys.readouterr()
        return status

    def grade(self, files, export=None, *options, status=0):
        """Each student's total, and the kinds of their flags."""
        if export:
            (self.home / "export.csv").write_text(export, "utf-8")
            options += ("--gradebook", self.home / "export.csv")
        assert self.run("grade", write_zip(self.home / "class.zip", files), *options) == status, self.warned
        return status or {
            row.student: (row.total, *(flag.partition(":")[0] for flag in row.flags.split("; ") if flag))
            for row in read_marks(self.out).itertuples()
        }

    def table(self, name):
        with (self.out / name).open(encoding="utf-8-sig", newline="") as file:
            return list(csv.reader(file))

    def column(self, title, name="gradebook.csv"):
        header, *rows = self.table(name)
        return [row[header.index(title)] for row in rows if "Points Possible" not in row[0]]
