"""Finding what each student handed in, and flagging what nbgrader would silently mark as 0."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from pu_study.course.nbgrader_calls import seed_of

MAX_BYTES = 20_000_000


@dataclass
class Submission:
    """``notebook`` is None if it cannot be marked. ``assignment`` is the file's name if it fits none."""

    student: str
    assignment: str
    notebook: NotebookNode | None = None
    flags: list[str] = field(default_factory=list)


def graded_cells(notebook: NotebookNode) -> list[tuple[str, NotebookNode]]:
    tagged = ((cell.metadata.get("nbgrader", {}).get("grade_id"), cell) for cell in notebook.cells)
    return [(name, cell) for name, cell in tagged if name]


def cell_names(notebook: NotebookNode) -> Counter[str]:
    return Counter(name for name, _ in graded_cells(notebook))


def open_submission(path: Path, sources: Mapping[str, NotebookNode]) -> Submission:
    submission = Submission(path.parent.name, path.stem)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES // 10**6} MB")
        notebook = nbformat.reads(path.read_text("utf-8-sig"), 4)
        nbformat.validate(notebook)
        names = cell_names(notebook)
    except (OSError, ValueError, AttributeError, TypeError, KeyError, nbformat.ValidationError) as error:
        submission.flags.append(f"broken: not a readable notebook ({str(error).splitlines()[0][:80]})")
        return submission

    if path.stem not in sources:
        alike = [name for name, source in sources.items() if names.keys() == cell_names(source).keys()]
        if len(alike) != 1 or path.with_stem(alike[0]).exists():
            submission.flags.append("renamed: it fits no assignment, or is a second copy of one")
            return submission
        submission.assignment = alike[0]
        submission.flags.append(f"renamed: handed in as {path.name}")

    source = sources[submission.assignment]
    expected = cell_names(source)
    if wrong := sorted((expected - names) + (names - expected)):
        submission.flags.append(
            f"broken: cells are missing, copied or stripped of their metadata: {', '.join(wrong)}"
        )
        return submission
    if seed_of(notebook) != seed_of(source):
        submission.flags.append(
            f"other seed: it has {seed_of(notebook)}, and was marked with {seed_of(source)}"
        )
    submission.notebook = notebook
    return submission


def find_submissions(folder: Path, sources: Mapping[str, NotebookNode]) -> list[Submission]:
    """One for each notebook, and one flagged "missing" wherever others handed in an assignment."""
    students = sorted(
        path for path in folder.iterdir() if path.is_dir() and not path.name.startswith((".", "__"))
    )
    found = [
        open_submission(path, sources) for student in students for path in sorted(student.glob("[!.]*.ipynb"))
    ]
    if not found:
        raise ValueError(
            f"There is no submission in {folder}. Lay them out as {folder / 'STUDENT' / '*.ipynb'}."
        )
    copies = Counter((submission.student, submission.assignment) for submission in found)
    for submission in found:
        if copies[submission.student, submission.assignment] > 1:
            submission.notebook = None
            submission.flags.append("renamed: there are several copies, so keep one")
    due = sorted(sources.keys() & {submission.assignment for submission in found})
    found += [
        Submission(student.name, name, flags=["missing"])
        for student in students
        for name in due
        if (student.name, name) not in copies
    ]
    return sorted(found, key=lambda submission: (submission.student, submission.assignment))
