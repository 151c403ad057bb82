"""Telling whether a student's work has changed since one of its marks was overridden."""

import hashlib
from pathlib import Path

from pu_study.course.handouts.cells import Notebook, read_notebook
from pu_study.course.marking.sheets import Rows
from pu_study.course.marking.written import Folder
from pu_study.course.platforms.names import id_in
from pu_study.course.platforms.submissions import Submission

NO_WORK = "none"


def digest(pieces: list[str]) -> str:
    return hashlib.sha256(ascii(pieces).encode()).hexdigest()[:12] if pieces else NO_WORK


def texts_of(notebook: Notebook) -> list[str]:
    """Running a notebook again, or saving it with another editor, leaves these as they are."""
    return [cell.text.strip() for cell in notebook.cells if cell.text.strip()]


def version_of(submission: Submission) -> str:
    if submission.notebook:
        return digest(texts_of(submission.notebook))
    return digest(sorted(f"{file.name} {file.upload.size}" for file in submission.unmarked))


def fill_in_versions(overrides: Rows, submissions: list[Submission], out: Path) -> None:
    """A row that names no version is about the notebook that the last run kept. Call this before that is replaced."""
    marked = {
        (known_as, one.assignment)
        for one in submissions
        if one.notebook
        for known_as in (one.student.label, one.student.id)
    }
    for (label, assignment, _), row in overrides.items():
        if not row.get("work") and marked & {(label, assignment), (id_in(label), assignment)}:
            kept = out / Folder(out, label).path / f"{assignment}.ipynb"
            try:
                row["work"] = digest(texts_of(read_notebook(kept.read_bytes())))
            except (OSError, ValueError):
                row["work"] = NO_WORK
