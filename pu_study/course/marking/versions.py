"""Keeping what the instructor entered with the right student, and noticing when their work has changed."""

import hashlib
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from math import nan
from pathlib import Path

from pu_study.course.handouts.cells import Notebook, read_notebook
from pu_study.course.marking.sheets import Row, Sheet
from pu_study.course.marking.written import HANDED_IN, Answer
from pu_study.course.platforms.names import current_label, id_in
from pu_study.course.platforms.submissions import Submission

STUDENTS_FOLDER = re.compile(f"{HANDED_IN}/[^/]*/")
NO_WORK = "none"


def digest(pieces: list[str]) -> str:
    return hashlib.sha256(ascii(pieces).encode()).hexdigest()[:12] if pieces else NO_WORK


def texts_of(notebook: Notebook) -> list[str]:
    """Running a notebook again, or saving it with another editor, leaves these as they are."""
    return [cell.text.strip() for cell in notebook.cells if cell.text.strip()]


def version_of(submission: Submission) -> str:
    files = submission.later if submission.notebook else submission.unmarked
    texts = texts_of(submission.notebook) if submission.notebook else []
    return digest(texts + sorted(f"{file.name} {file.upload.size}" for file in files))


def had_this_label(submission: Submission, row: Row) -> bool:
    """Canvas's name for a file can be read in two ways, and anonymous grading replaces the student's id."""
    files = submission.files if submission.student.platform == "Canvas" else []
    if submission.student.is_hidden_by_canvas != row.student.startswith("(anon_"):
        return any(row.file_id == str(file.file_id) for file in files)
    return any(row.student in file.possible_labels for file in files)


def owners(sheet: Sheet, submissions: list[Submission]) -> Iterator[tuple[Row, Submission]]:
    """The rows of this run's students, whose names may have changed."""
    by_label = {(one.student.label, one.assignment): one for one in submissions}
    by_id = {(one.student.id, one.assignment): one for one in submissions if one.student.platform}
    for row in list(sheet.rows.values()):
        by_file = (
            one for one in submissions if one.assignment == row.assignment and had_this_label(one, row)
        )
        if owner := (
            by_label.get((row.student, row.assignment))
            or next(by_file, None)
            or by_id.get((id_in(row.student) or "", row.assignment))
        ):
            yield row, owner


def follow_students(sheet: Sheet, submissions: list[Submission]) -> None:
    """Put each row under the label that its student has now."""
    for row, one in owners(sheet, submissions):
        new = one.student.label
        later = sheet.rows.get((new, row.assignment, row.part))
        if row.student == new:
            continue
        if later is None:
            sheet.rename(row, new)
        elif later.is_marked and row.is_marked and later.mark != row.mark:
            warnings.warn(
                f"{sheet.path} has two marks for {row.part}. That of {new} counts: delete the row of {row.student}.",
                stacklevel=1,
            )
        else:
            kept, dropped = (later, row) if later.is_marked else (row, later)
            kept.comment = " ".join(dict.fromkeys(filter(None, [row.comment, later.comment])))
            sheet.remove(dropped)
            sheet.rename(kept, new)


def fill_in_versions(overrides: Sheet, submissions: list[Submission], out: Path) -> None:
    """A row that names no version is about the notebook that the last run kept. Call this before that is replaced."""
    folders = {current_label(path.name): path for path in out.glob(f"{HANDED_IN}/*")}
    for row, one in owners(overrides, submissions):
        if row.work or not one.notebook:
            continue
        try:
            kept = folders[row.student] / f"{row.assignment}.ipynb"
            row.work = version_of(replace(one, notebook=read_notebook(kept.read_bytes())))
        except (KeyError, OSError, ValueError):
            row.work = NO_WORK


def words_of(answer: str) -> list[str]:
    """The path of a picture holds the student's name, which is no part of the answer."""
    return STUDENTS_FOLDER.sub("", answer).split()


def record_answer(answer: Answer, submission: Submission, written: Sheet) -> Row:
    """One that changed after it was marked is unmarked again, with its old mark in the comment."""
    row = written.row(submission, answer.question.name)
    if row.is_marked and words_of(row.answer) != words_of(answer.text):
        # A row with no "notebook" is from a sheet that showed only the answer's own cell.
        if not row.notebook and row.answer.split() == answer.in_its_cell.split():
            message = f"{', '.join(row.key)}: the mark stays, but {written.path} now shows more of it."
            warnings.warn(message, stacklevel=1)
        else:
            row.mark, row.comment = nan, f"An earlier answer got {row.mark:g}. {row.comment}"
    row.answer, row.notebook = answer.text, answer.notebook
    row.out_of, row.guide = answer.question.points or 0, answer.question.text
    return row
