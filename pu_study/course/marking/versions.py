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
    """Return a digest of some texts. The sheet of overrides stores it, so the recipe cannot change."""
    if not pieces:
        return NO_WORK
    return hashlib.sha256(ascii(pieces).encode()).hexdigest()[:12]


def texts_of(notebook: Notebook) -> list[str]:
    """Return the text of each cell. Running a notebook again, or saving it in another editor, changes none."""
    return [cell.text.strip() for cell in notebook.cells if cell.text.strip()]


def version_of(submission: Submission) -> str:
    """Return a digest that changes when the student hands in other work."""
    if submission.notebook:
        texts = texts_of(submission.notebook)
        files = submission.later
    else:
        texts = []
        files = submission.unmarked
    names_and_sizes = sorted(f"{file.name} {file.upload.size}" for file in files)
    return digest(texts + names_and_sizes)


def is_same_canvas_upload(submission: Submission, row: Row) -> bool:
    """Whether a row that has another label was written for one of this submission's files from Canvas."""
    if submission.student.platform != "Canvas" or submission.assignment != row.assignment:
        return False
    was_hidden = row.student.startswith("(anon_")
    if submission.student.is_hidden_by_canvas != was_hidden:
        # Anonymous grading was turned on or off, which replaces the student's id. The file keeps its own.
        return any(row.file_id == str(file.file_id) for file in submission.files)
    # Canvas's name for a file can be read in two ways, and an earlier run may have taken the other.
    return any(row.student in file.possible_labels for file in submission.files)


def rows_with_owners(sheet: Sheet, submissions: list[Submission]) -> Iterator[tuple[Row, Submission]]:
    """Yield each row that belongs to one of these submissions, with it. The student's name may have changed."""
    by_label = {}
    by_id = {}
    for submission in submissions:
        by_label[submission.student.label, submission.assignment] = submission
        if submission.student.platform:
            by_id[submission.student.id, submission.assignment] = submission

    for row in list(sheet.rows.values()):  # a copy, since the caller may rename rows
        owner = by_label.get((row.student, row.assignment))
        if owner is None:
            owner = next((one for one in submissions if is_same_canvas_upload(one, row)), None)
        if owner is None:
            owner = by_id.get((id_in(row.student) or "", row.assignment))
        if owner is not None:
            yield row, owner


def merge_rows(sheet: Sheet, old: Row, new: Row) -> None:
    """Make one row of those under a student's old and new label. With two different marks, both rows stay."""
    if old.is_marked and new.is_marked and old.mark != new.mark:
        warnings.warn(
            f"{sheet.path} has two marks for {old.part}. "
            f"That of {new.student} counts: delete the row of {old.student}.",
            stacklevel=1,
        )
        return

    label = new.student
    comments = [row.comment for row in (old, new) if row.comment]
    kept, dropped = (new, old) if new.is_marked else (old, new)
    kept.comment = " ".join(dict.fromkeys(comments))
    sheet.remove(dropped)
    sheet.rename(kept, label)


def follow_students(sheet: Sheet, submissions: list[Submission]) -> None:
    """Put each row under the label that its student has now."""
    for row, submission in rows_with_owners(sheet, submissions):
        label = submission.student.label
        if row.student == label:
            continue
        row_with_new_label = sheet.rows.get((label, row.assignment, row.part))
        if row_with_new_label is None:
            sheet.rename(row, label)
        else:
            merge_rows(sheet, row, row_with_new_label)


def fill_in_versions(overrides: Sheet, submissions: list[Submission], out: Path) -> None:
    """Give each override that names no version of the work that of the notebook which the last run kept.

    Call this before that copy is replaced.
    """
    folders = {current_label(path.name): path for path in out.glob(f"{HANDED_IN}/*")}
    for row, submission in rows_with_owners(overrides, submissions):
        if row.work or not submission.notebook:
            continue
        try:
            kept_file = folders[row.student] / f"{row.assignment}.ipynb"
            kept_notebook = read_notebook(kept_file.read_bytes())
            row.work = version_of(replace(submission, notebook=kept_notebook))
        except (KeyError, OSError, ValueError):
            row.work = NO_WORK


def words_of(answer: str) -> list[str]:
    """Return the words of an answer. The folder of a picture is left out, since it holds the student's name."""
    return STUDENTS_FOLDER.sub("", answer).split()


def record_answer(answer: Answer, submission: Submission, written: Sheet) -> Row:
    """Write an answer into its row of the sheet, and return the row.

    If the answer has changed since it was marked, it is unmarked again, and its old mark goes into the comment.
    """
    row = written.row(submission, answer.question.name)
    if row.is_marked and words_of(row.answer) != words_of(answer.text):
        # A row with no "notebook" is from a sheet that showed only the answer's own cell.
        is_same_cell = not row.notebook and row.answer.split() == answer.in_its_cell.split()
        if is_same_cell:
            message = f"{', '.join(row.key)}: the mark stays, but {written.path} now shows more of it."
            warnings.warn(message, stacklevel=1)
        else:
            row.comment = f"An earlier answer got {row.mark:g}. {row.comment}"
            row.mark = nan

    row.answer = answer.text
    row.notebook = answer.notebook
    row.out_of = answer.question.points or 0
    row.guide = answer.question.text
    return row
