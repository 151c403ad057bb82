"""Which of a student's files is their answer to which assignment."""

import re
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from pu_study.course.handouts.cells import (
    Notebook,
    has_the_checks_of,
    is_as_given,
    is_from,
    origins,
    read_notebook,
)
from pu_study.course.handouts.program import attempts_at
from pu_study.course.handouts.sources import Source, defined_in, seed_in
from pu_study.course.platforms.names import NOTEBOOK, WORK, HandedIn, Student, by_student, words
from pu_study.course.platforms.uploads import list_uploads

# What Canvas, and a browser, add to the name of a second file.
COPY_NUMBER = re.compile(r"(?:-| ?\(|_)(\d{1,2})\)?$")
# A lesson or a scrap may define one of the functions. An assignment with no tags left still has a third of its cells.
LEAST_SHARE = 0.25
PICTURE = re.compile(r"\.(png|jpe?g|gif|webp|heic|svg)$", re.IGNORECASE)
DOCUMENT = re.compile(rf"{PICTURE.pattern}|\.(pdf|docx?|odt)$", re.IGNORECASE)


@dataclass
class Submission:
    """``notebook`` is None if it cannot be marked. ``assignment`` is the file's name if it fits none.

    ``unmarked`` holds the files that may be work on this assignment, and were not marked. ``later`` holds those
    of them that came after the notebook. With ``is_in_doubt``, its marks for code count only once they are entered.
    """

    student: Student
    assignment: str
    notebook: Notebook | None = None
    file: HandedIn | None = None
    documents: list[HandedIn] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    unmarked: list[HandedIn] = field(default_factory=list)
    later: list[HandedIn] = field(default_factory=list)
    is_in_doubt: bool = False
    uploaded: datetime | None = None
    is_outdated: bool = False

    @property
    def files(self) -> list[HandedIn]:
        return [*filter(None, [self.file]), *self.unmarked]

    @property
    def is_missing(self) -> bool:
        return "missing" in self.flags


@dataclass
class Marked:
    """What goes back to the platform for a submission. ``total`` is NaN unless all of it is sure."""

    submission: Submission
    total: float
    for_student: str
    overrides: dict[str, float] = field(default_factory=dict)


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
        submission.is_in_doubt = not has_the_checks_of(notebook, source)
        checks = "whose checks may differ: see --source" if submission.is_in_doubt else "with the same checks"
        submission.flags.append(f"other source: it was released from another source or version, {checks}")
    theirs = seed_in([cell.text for cell in notebook.cells])
    ours = seed_in([part.text for part in source.parts])
    if theirs not in (ours, None):
        submission.flags.append(f"other seed: it has {theirs}, and was marked with {ours}")
    submission.flags += ["late"] * file.is_late
    return submission


def has_answers(notebook: Notebook, source: Source) -> bool:
    came_from = origins(notebook, source)
    return any(attempts_at(part, notebook.cells, came_from) for part in source.parts if part.is_answer)


def is_untouched(notebook: Notebook | None, source: Source) -> bool:
    return notebook is not None and all(
        (part and is_as_given(cell, part)) or not (cell.text.strip() or cell.pictures)
        for cell, part in zip(notebook.cells, origins(notebook, source), strict=True)
    )


def lateness(file: HandedIn, student: Student) -> tuple[int, int]:
    """Greater for a platform's later upload."""
    number = COPY_NUMBER.search(Path(NOTEBOOK.sub(".ipynb", file.name)).stem) if student.platform else None
    return file.file_id, int(number[1]) if number else 0


def choose_copy(copies: list[Submission], source: Source) -> Submission:
    """An untouched copy comes last, even after a broken one: marking it would give a 0 that may be wrong."""

    def rank(copy: Submission) -> tuple[int, ...]:
        assert copy.file
        return (
            not is_untouched(copy.notebook, source),
            bool(copy.notebook and has_answers(copy.notebook, source)),
            not copy.notebook or has_answers(copy.notebook, source),
            bool(copy.notebook and share_found(copy.notebook, source) >= LEAST_SHARE),
            *lateness(copy.file, copy.student),
            NOTEBOOK.sub("", copy.file.name) == source.name,
            -len(copy.file.upload.path),
        )

    chosen, *others = sorted(copies, key=rank, reverse=True)
    files = [copy.file for copy in (chosen, *others) if copy.file]
    names = [file.name for file in files]
    if any(rank(other) == rank(chosen) and other.notebook != chosen.notebook for other in others):
        flag = f"several copies: which of {', '.join(names)} counts is unclear, so keep one"
        return Submission(chosen.student, chosen.assignment, flags=[flag], unmarked=files)
    if others:
        chosen.flags.append(f"several copies: {names[0]} counts, and not {', '.join(names[1:])}")
    chosen.unmarked = [copy.file for copy in copies if copy.file and not copy.notebook]
    return chosen


def named_by(file: HandedIn, assignments: Collection[str]) -> set[str]:
    return {name for name in assignments if f" {words(name)} " in f" {words(' '.join(file.upload.path))} "}


def listed(files: list[HandedIn]) -> str:
    return ", ".join(file.name or file.upload.path[-1] for file in files)


def note_other_work(submission: Submission, files: list[HandedIn], source: Source) -> None:
    """Keep and flag those of the files, none of them a notebook that can be marked, which may be the work."""
    student, marked = submission.student, submission.file
    if not submission.notebook or not marked:
        submission.unmarked += files
        if files and submission.is_missing:
            submission.flags = [f"no notebook: handed in {listed(files)}"]
        return
    later = [
        file
        for file in submission.unmarked + files
        if lateness(file, student) > lateness(marked, student) and not PICTURE.search(file.name)
    ]
    submission.unmarked += [
        file for file in files if file in later or WORK.search(file.name) or NOTEBOOK.search(file.name)
    ]
    code = [file for file in submission.unmarked if not DOCUMENT.search(file.name)]
    if code and is_untouched(submission.notebook, source):
        submission.notebook = None
        submission.flags.append(
            f"no notebook: {marked.name} is untouched, and the work may be in {listed(code)}"
        )
    elif later:
        submission.later, submission.is_in_doubt = later, True
        submission.flags.append(
            f"later upload: {listed(later)} cannot be marked, and came after {marked.name}"
        )


@dataclass
class Pile:
    """One student's files: their notebooks by assignment, and the files that are no assignment's notebook."""

    student: Student
    documents: list[HandedIn]
    uploaded: datetime | None
    copies: dict[str, list[Submission]] = field(default_factory=dict)
    loose: list[HandedIn] = field(default_factory=list)


def last_upload_date(files: list[HandedIn]) -> datetime | None:
    """Return the date of a student's newest upload, if the download tells it."""
    dates = []
    for file in files:
        is_folder = not file.upload.path[-1]
        is_typed_text = "_assignsubmission_onlinetext" in file.given_name  # Moodle dates it by the download
        if file.upload.date and not is_folder and not is_typed_text:
            dates.append(file.upload.date)
    return max(dates, default=None)


def sort_files(student: Student, files: list[HandedIn], sources: Mapping[str, Source]) -> Pile:
    pile = Pile(student, [file for file in files if DOCUMENT.search(file.name)], last_upload_date(files))
    for file in files:
        if NOTEBOOK.search(file.name):
            submission = open_submission(student, file, sources)
            pile.copies.setdefault(submission.assignment, []).append(submission)
            if submission.assignment in sources:
                continue
        if file.upload.path[-1]:
            pile.loose.append(file)
    return pile


def assignments_due(piles: list[Pile], assignments: Collection[str]) -> set[str]:
    """With no notebook to tell, a platform's files are for the assignment that they name, or for the only one."""
    if due := {name for pile in piles for name in pile.copies if name in assignments}:
        return due
    files = [file for pile in piles if pile.student.platform for file in pile.loose]
    if files and len(assignments) == 1:
        return set(assignments)
    return {name for file in files for name in named_by(file, assignments)}


def submission_for(source: Source, pile: Pile, due: set[str]) -> Submission:
    if source.name in pile.copies:
        submission = choose_copy(pile.copies[source.name], source)
    else:
        submission = Submission(pile.student, source.name, flags=["missing"])
    # A file that names no assignment goes with the student's notebooks, or else may be for any.
    unnamed_go_to = due & pile.copies.keys() or due
    files = [file for file in pile.loose if source.name in (named_by(file, due) or unnamed_go_to)]
    note_other_work(submission, files, source)
    return submission


def submissions_in(pile: Pile, due: set[str], sources: Mapping[str, Source]) -> list[Submission]:
    unknown = [copies[0] for name, copies in pile.copies.items() if name not in sources]
    found = [replace(one, unmarked=one.files) for one in unknown]
    found += [submission_for(sources[name], pile, due) for name in due]
    return [replace(one, documents=pile.documents, uploaded=pile.uploaded) for one in found]


def find_submissions(
    place: Path,
    sources: Mapping[str, Source],
    stack: ExitStack,
    *,
    leave_out: Path | None = None,
    enrolled: Mapping[str, str] | None = None,
) -> list[Submission]:
    """One for each student and assignment, flagged "missing" where only others handed it in."""
    students = by_student(
        list_uploads(place, stack, leave_out), sources, place.resolve().stem, enrolled or {}
    )
    piles = [sort_files(student, files, sources) for student, files in students.items()]
    due = assignments_due(piles, sources)
    found = [one for pile in piles for one in submissions_in(pile, due, sources)]
    if not found:
        raise ValueError(
            f"There is no submission in {place}. Give the zip from Canvas or Moodle, "
            "or a folder laid out as STUDENT/*.ipynb or STUDENT/ASSIGNMENT/*.ipynb."
        )
    return sorted(found, key=lambda submission: (submission.student.label, submission.assignment))
