"""Which of a student's files is their answer to which assignment.

``find_submissions`` takes these steps:

1. ``list_uploads`` lists every file, and ``files_by_student`` finds its owner.
2. ``sort_files`` opens each notebook, and tells from its cells which assignment it is a copy of.
3. ``choose_copy`` picks one of a student's copies, by the rules in ``copies.CopyRank``.
4. ``weigh_other_files`` withholds that copy's marks if the real work may be in a file that cannot be marked.
"""

import re
from collections.abc import Collection, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from pu_study.course.handouts.cells import Notebook, has_the_checks_of, is_from, read_notebook
from pu_study.course.handouts.sources import Source, seed_in
from pu_study.course.platforms.copies import CopyRank, is_untouched, rank_copy, upload_order
from pu_study.course.platforms.names import NOTEBOOK, OTHER_WORK, HandedIn, Student, list_names
from pu_study.course.platforms.owners import files_by_student
from pu_study.course.platforms.recognition import assignment_by_cells, assignment_by_name, assignments_in_path
from pu_study.course.platforms.uploads import list_uploads

TOTAL = "total"  # the part of a submission that stands for the whole assignment
PICTURE = re.compile(r"\.(png|jpe?g|gif|webp|heic|svg)$", re.IGNORECASE)
DOCUMENT = re.compile(rf"{PICTURE.pattern}|\.(pdf|docx?|odt)$", re.IGNORECASE)


@dataclass
class Submission:
    """What one student, or one group, handed in for one assignment."""

    student: Student
    assignment: str  # or the file's name, if it fits no assignment
    notebook: Notebook | None = None  # None if there is nothing that can be marked
    file: HandedIn | None = None  # the upload that was chosen as the answer
    documents: list[HandedIn] = field(default_factory=list)  # the student's pictures, PDFs and the like
    flags: list[str] = field(default_factory=list)  # what the instructor should know, each as "kind: details"
    unmarked: list[HandedIn] = field(default_factory=list)  # files that may be work, and were not marked
    later: list[HandedIn] = field(default_factory=list)  # those of them that came after the notebook
    is_in_doubt: bool = False  # its marks for code count only once the instructor enters them
    uploaded: datetime | None = None  # the date of the student's newest file
    is_outdated: bool = False  # the platform has newer work, so no total is given

    @property
    def files(self) -> list[HandedIn]:
        """The chosen upload, and then the other files that may be work."""
        chosen = [self.file] if self.file else []
        return chosen + self.unmarked

    @property
    def is_missing(self) -> bool:
        return "missing" in self.flags


@dataclass
class Marked:
    """What goes back to the platform for a submission."""

    submission: Submission
    total: float  # NaN unless all of it is sure
    for_student: str  # the feedback
    overrides: dict[str, float] = field(
        default_factory=dict
    )  # the instructor's mark for each overridden part


@dataclass
class StudentFiles:
    """All of one student's files, sorted by what they are."""

    student: Student
    documents: list[HandedIn]
    uploaded: datetime | None
    # Each notebook as a possible submission, under its assignment, or under its own name if it fits none.
    copies: dict[str, list[Submission]] = field(default_factory=dict)
    # All files but the notebooks that belong to an assignment.
    other_files: list[HandedIn] = field(default_factory=list)


def open_notebook(student: Student, file: HandedIn, sources: Mapping[str, Source]) -> Submission:
    """Read one uploaded notebook as a submission, for the assignment that its cells show."""
    named = assignment_by_name(file, sources)
    try:
        notebook = read_notebook(file.upload.read())
    except ValueError as error:
        return Submission(student, named, file=file, flags=[f"broken: not a readable notebook ({error})"])
    try:
        assignment = assignment_by_cells(notebook, named, sources)
    except ValueError as flag:  # its message is worded as a flag
        return Submission(student, named, file=file, flags=[str(flag)])

    submission = Submission(student, assignment, notebook, file)
    # On a platform, a number at the end of the name may be the platform's own doing.
    handed_in_as = named if student.platform else NOTEBOOK.sub("", file.name)
    if handed_in_as != assignment:
        submission.flags.append(f"renamed: handed in as {file.name}")
    flag_other_handout(submission, notebook, sources[assignment])
    if file.is_late:
        submission.flags.append("late")
    return submission


def flag_other_handout(submission: Submission, notebook: Notebook, source: Source) -> None:
    """Flag a notebook that was released from another source, or with another seed, than it is marked with."""
    if not is_from(notebook, source):
        submission.is_in_doubt = not has_the_checks_of(notebook, source)
        checks = "whose checks may differ: see --source" if submission.is_in_doubt else "with the same checks"
        submission.flags.append(f"other source: it was released from another source or version, {checks}")

    their_seed = seed_in([cell.text for cell in notebook.cells])
    our_seed = seed_in([part.text for part in source.parts])
    if their_seed is not None and their_seed != our_seed:
        submission.flags.append(f"other seed: it has {their_seed}, and was marked with {our_seed}")


def choose_copy(copies: list[Submission], source: Source) -> Submission:
    """Return the one of a student's copies of an assignment that is marked.

    It is the copy with the highest rank: ``CopyRank`` lists the rules, in their order. If two different
    notebooks share that rank, none is chosen, and the instructor is asked.
    """

    def rank(copy: Submission) -> CopyRank:
        assert copy.file  # each copy was read from a file
        return rank_copy(copy.notebook, copy.file, copy.student, source)

    best_first = sorted(copies, key=rank, reverse=True)
    best, others = best_first[0], best_first[1:]
    files = [copy.file for copy in best_first if copy.file]

    # A tie is harmless if the notebooks are the same, or if none of them can be read.
    tied = [copy for copy in others if rank(copy) == rank(best)]
    if any(copy.notebook != best.notebook for copy in tied):
        flag = f"several copies: which of {list_names(files)} counts is unclear, so keep one"
        return Submission(best.student, best.assignment, flags=[flag], unmarked=files)

    if others:
        best.flags.append(f"several copies: {files[0].name} counts, and not {list_names(files[1:])}")
    # A copy that cannot be read is kept for the instructor, since it may be the real work.
    best.unmarked = [copy.file for copy in copies if copy.file and copy.notebook is None]
    return best


def weigh_other_files(submission: Submission, other_files: list[HandedIn], source: Source) -> None:
    """Keep those of the other files that may be the work, and withhold the marks if one of them may matter.

    If the chosen notebook is the untouched handout and another file may hold code, nothing is marked. If a file
    that cannot be marked came after the notebook, the notebook is marked, but the instructor must confirm it.
    """
    student, chosen = submission.student, submission.file
    if not submission.notebook or not chosen:
        submission.unmarked += other_files
        if other_files and submission.is_missing:
            submission.flags = [f"no notebook: handed in {list_names(other_files)}"]
        return

    # A later picture belongs to a written answer. Any other later file may be meant to replace the notebook.
    later = []
    for file in submission.unmarked + other_files:
        is_later = upload_order(file, student) > upload_order(chosen, student)
        if is_later and not PICTURE.search(file.name):
            later.append(file)
    for file in other_files:
        if file in later or OTHER_WORK.search(file.name) or NOTEBOOK.search(file.name):
            submission.unmarked.append(file)

    may_hold_code = [file for file in submission.unmarked if not DOCUMENT.search(file.name)]
    if may_hold_code and is_untouched(submission.notebook, source):
        submission.notebook = None
        submission.flags.append(
            f"no notebook: {chosen.name} is untouched, and the work may be in {list_names(may_hold_code)}"
        )
    elif later:
        submission.later = later
        submission.is_in_doubt = True
        submission.flags.append(
            f"later upload: {list_names(later)} cannot be marked, and came after {chosen.name}"
        )


def last_upload_date(files: list[HandedIn]) -> datetime | None:
    """Return the date of a student's newest upload, if the download tells it."""
    dates = []
    for file in files:
        is_typed_text = "_assignsubmission_onlinetext" in file.given_name  # Moodle dates it by the download
        if file.upload.date and not file.upload.is_folder and not is_typed_text:
            dates.append(file.upload.date)
    return max(dates, default=None)


def sort_files(student: Student, files: list[HandedIn], sources: Mapping[str, Source]) -> StudentFiles:
    """Open each of a student's notebooks, and set apart the files that are no assignment's notebook."""
    documents = [file for file in files if DOCUMENT.search(file.name)]
    sorted_files = StudentFiles(student, documents, last_upload_date(files))
    for file in files:
        if NOTEBOOK.search(file.name):
            copy = open_notebook(student, file, sources)
            sorted_files.copies.setdefault(copy.assignment, []).append(copy)
            if copy.assignment not in sources:
                sorted_files.other_files.append(file)
        elif not file.upload.is_folder:
            sorted_files.other_files.append(file)
    return sorted_files


def assignments_due(whole_class: list[StudentFiles], assignments: Collection[str]) -> set[str]:
    """Return the assignments for which anybody handed in a notebook.

    If there is none, a platform's files are for the only assignment, or else for those that they name.
    """
    due = {name for files in whole_class for name in files.copies if name in assignments}
    if due:
        return due
    from_platform = [file for files in whole_class if files.student.platform for file in files.other_files]
    if from_platform and len(assignments) == 1:
        return set(assignments)
    return {name for file in from_platform for name in assignments_in_path(file, assignments)}


def submission_for(source: Source, files: StudentFiles, due: set[str]) -> Submission:
    """Return a student's submission for one assignment, which is flagged as missing if there is none."""
    if source.name in files.copies:
        submission = choose_copy(files.copies[source.name], source)
    else:
        submission = Submission(files.student, source.name, flags=["missing"])

    # A file that names no assignment goes with the student's notebooks. If there are none, it may be for any.
    with_notebook = due & files.copies.keys()
    default_assignments = with_notebook or due
    related = []
    for file in files.other_files:
        its_assignments = assignments_in_path(file, due) or default_assignments
        if source.name in its_assignments:
            related.append(file)
    weigh_other_files(submission, related, source)
    return submission


def submissions_of(files: StudentFiles, due: set[str], sources: Mapping[str, Source]) -> list[Submission]:
    """Return a student's submission for each assignment that is due, and one for each notebook that fits none."""
    # Notebooks that fit no assignment are filed under their own names. The first of each name is reported.
    unrecognised = [copies[0] for name, copies in files.copies.items() if name not in sources]
    submissions = [replace(copy, unmarked=copy.files) for copy in unrecognised]
    submissions += [submission_for(sources[name], files, due) for name in due]
    for submission in submissions:
        submission.documents = files.documents
        submission.uploaded = files.uploaded
    return submissions


def in_order(submissions: list[Submission]) -> list[Submission]:
    """Return the submissions sorted by student, and then by assignment."""
    return sorted(submissions, key=lambda submission: (submission.student.label, submission.assignment))


def find_submissions(
    place: Path,
    sources: Mapping[str, Source],
    stack: ExitStack,
    *,
    leave_out: Path | None = None,
    enrolled: Mapping[str, str] | None = None,
) -> list[Submission]:
    """Return a submission for each student and assignment in the zip or folder ``place``.

    The files can be read for as long as ``stack`` is open. ``leave_out`` is a folder that may lie among them,
    and ``enrolled`` maps each id in the gradebook to its student's name.
    """
    uploads = list_uploads(place, stack, leave_out)
    by_student = files_by_student(uploads, sources, place.resolve().stem, enrolled or {})
    whole_class = [sort_files(student, files, sources) for student, files in by_student.items()]
    due = assignments_due(whole_class, sources)

    submissions = []
    for files in whole_class:
        submissions += submissions_of(files, due, sources)
    if not submissions:
        raise ValueError(
            f"There is no submission in {place}. Give the zip from Canvas or Moodle, "
            "or a folder laid out as STUDENT/*.ipynb or STUDENT/ASSIGNMENT/*.ipynb."
        )
    return in_order(submissions)
