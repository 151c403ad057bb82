"""Which of a student's files is their answer to which assignment."""

import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from pu_study.course.cells import Notebook, is_from, read_notebook
from pu_study.course.platforms import NOTEBOOK, HandedIn, Student, by_student
from pu_study.course.sources import Source, defined_in, seed_in
from pu_study.course.uploads import list_uploads

# What Canvas, and a browser, add to the name of a second file.
COPY_NUMBER = re.compile(r"(?:-| ?\(|_)(\d{1,2})\)?$")
# A lesson or a scrap may define one of the functions. An assignment with no tags left still has a third of its cells.
LEAST_SHARE = 0.25
DOCUMENT = re.compile(r"\.(png|jpe?g|gif|webp|heic|svg|pdf|docx?|odt)$", re.IGNORECASE)


@dataclass
class Submission:
    """``notebook`` is None if it cannot be marked. ``assignment`` is the file's name if it fits none."""

    student: Student
    assignment: str
    notebook: Notebook | None = None
    file: HandedIn | None = None
    documents: list[HandedIn] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)


def share_found(notebook: Notebook, source: Source) -> float:
    """The share of a source's answer cells that the notebook has, by their tags or by what they define."""
    tags = {cell.name for cell in notebook.cells}
    defined = {name for cell in notebook.cells if cell.is_code for name in defined_in(cell.text)}
    answers = [part for part in source.parts if part.is_answer or part.is_check]
    return sum(part.name in tags or bool(part.defines & defined) for part in answers) / max(len(answers), 1)


def open_submission(student: Student, file: HandedIn, sources: Mapping[str, Source]) -> Submission:
    stem = NOTEBOOK.sub("", file.name)
    named = stem if stem in sources or COPY_NUMBER.sub("", stem) not in sources else COPY_NUMBER.sub("", stem)
    submission = Submission(student, named, file=file)
    try:
        notebook = read_notebook(file.upload.read())
    except ValueError as error:
        submission.flags.append(f"broken: not a readable notebook ({error})")
        return submission

    fits = {
        name: (share_found(notebook, source), notebook.fingerprint == source.fingerprint, name == named)
        for name, source in sources.items()
    }
    best = max(fits, key=fits.__getitem__)
    if named in sources and fits[named][0] == 0 and fits[best][0] < LEAST_SHARE:
        submission.flags.append("broken: it has none of this assignment's cells")
        return submission
    if (fits[best][0] < LEAST_SHARE and best != named) or list(fits.values()).count(fits[best]) > 1:
        submission.flags.append("renamed: it fits no one assignment")
        return submission

    source, submission.assignment, submission.notebook = sources[best], best, notebook
    if best != (named if student.platform else stem):
        submission.flags.append(f"renamed: handed in as {file.name}")
    if not is_from(notebook, source):
        submission.flags.append(
            "other source: it was released from another source or version than it was marked with; see --source"
        )
    theirs = seed_in([cell.text for cell in notebook.cells])
    ours = seed_in([part.text for part in source.parts])
    if theirs not in (ours, None):
        submission.flags.append(f"other seed: it has {theirs}, and was marked with {ours}")
    submission.flags += ["late"] * file.is_late
    return submission


def choose_copy(copies: list[Submission], source: Source) -> Submission:
    """A whole notebook before a scrap, then a platform's latest upload, then the right name, then the top folder."""

    def rank(copy: Submission) -> tuple[int, ...]:
        assert copy.file
        stem = NOTEBOOK.sub("", copy.file.name)
        number = COPY_NUMBER.search(stem) if copy.student.platform else None
        is_whole = bool(copy.notebook and share_found(copy.notebook, source) >= LEAST_SHARE)
        return (
            bool(copy.notebook),
            is_whole,
            copy.file.file_id,
            int(number[1]) if number else 0,
            stem == source.name,
            -len(copy.file.upload.path),
        )

    chosen, *others = sorted(copies, key=rank, reverse=True)
    names = [copy.file.name for copy in (chosen, *others) if copy.file]
    if any(rank(other) == rank(chosen) and other.notebook != chosen.notebook for other in others):
        flag = f"several copies: which of {', '.join(names)} counts is unclear, so keep one"
        return Submission(chosen.student, chosen.assignment, flags=[flag])
    if others:
        chosen.flags.append(f"several copies: {names[0]} was marked, and not {', '.join(names[1:])}")
    return chosen


def find_submissions(
    place: Path, sources: Mapping[str, Source], stack: ExitStack, *, leave_out: Path | None = None
) -> list[Submission]:
    """One for each student and assignment, flagged "missing" where only others handed it in."""
    students = by_student(list_uploads(place, stack, leave_out), sources, place.resolve().stem)
    copies = defaultdict(list)
    for student, files in students.items():
        for file in files:
            if NOTEBOOK.search(file.name):
                submission = open_submission(student, file, sources)
                copies[student, submission.assignment].append(submission)
    if not copies:
        raise ValueError(
            f"There is no submission in {place}. Give the zip from Canvas or Moodle, "
            "or a folder laid out as STUDENT/*.ipynb or STUDENT/ASSIGNMENT/*.ipynb."
        )
    found = [
        choose_copy(some, sources[name]) if name in sources else some[0] for (_, name), some in copies.items()
    ]
    due = sources.keys() & {submission.assignment for submission in found}
    found += [
        Submission(student, name, flags=["missing"])
        for student in students
        for name in due
        if (student, name) not in copies
    ]
    for submission in found:
        submission.documents = [file for file in students[submission.student] if DOCUMENT.search(file.name)]
    return sorted(found, key=lambda submission: (submission.student.label, submission.assignment))
