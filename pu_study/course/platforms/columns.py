"""Which assignment a platform's download is for, and which column takes its marks."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from typing import TypeVar

from pu_study.course.platforms.exports import Export
from pu_study.course.platforms.names import words
from pu_study.course.platforms.submissions import Submission, listed

Key = TypeVar("Key")


def likeness(title: str, assignment: str) -> int:
    """For a_neighbours: 3 for that title, 2 for one that holds it or "Assignment A", 1 for one with "neighbours"."""
    title, name = f" {words(title)} ", f" {words(assignment)} "
    letter, _, topic = name.strip().partition(" ")
    is_lettered = len(letter) == 1 and topic
    if title == name:
        return 3
    if name in title or (
        is_lettered and re.search(f" (assignment|homework|hw|lab|exercise) {letter} ", title)
    ):
        return 2
    return int(bool(is_lettered) and f" {topic} " in title)


def best_of(scores: Mapping[Key, int]) -> Key | None:
    best = [key for key, score in scores.items() if score == max(scores.values()) > 0]
    return best[0] if len(best) == 1 else None


def column_for(assignment: str, export: Export) -> int | None:
    return best_of(
        {column: likeness(title, assignment) for column, (title, _) in export.mark_columns.items()}
    )


def handed_in(submissions: list[Submission], assignments: Collection[str]) -> Counter[str]:
    """How many handed in each. Files that could be for any assignment count only if there is nothing else."""
    known = [one for one in submissions if one.assignment in assignments and not one.is_missing]
    return Counter(one.assignment for one in [one for one in known if one.file] or known)


def choose_assignment(
    submissions: list[Submission], assignments: Collection[str], export: Export | None, title: str | None
) -> str | None:
    """The assignment that ``title`` names, or else that most handed in. None for folders, which may hold several."""
    if not any(one.student.platform for one in submissions):
        return None
    counts = handed_in(submissions, assignments)
    most, named = best_of(counts), best_of({name: likeness(title or "", name) for name in assignments})
    if named and most and export and named not in counts:
        # A course may letter its assignments in its own order. Then what was handed in has no other column.
        is_by_letter = words(named).split()[-1] not in words(title or "").split()
        return most if is_by_letter and column_for(most, export) is None else named
    return named or most


def keep_to_assignment(
    submissions: list[Submission], assignments: Collection[str], due: str, *, is_named: bool
) -> list[Submission]:
    """Work on another assignment is flagged and not marked, since it would displace that one's written marks.

    Unless the one that is due was named, an assignment that most of the class handed in too is still marked.
    """
    counts, students = handed_in(submissions, assignments), {one.student for one in submissions}
    uploaded = {one.student: one.uploaded for one in submissions}
    strays = {name for name in assignments if name != due and (is_named or counts[name] <= len(students) / 2)}
    for_due = {
        student: Submission(student, due, flags=["missing"], uploaded=uploaded[student])
        for student in students
    }
    for_due |= {one.student: one for one in submissions if one.assignment == due}
    for stray in submissions:
        if stray.assignment in strays and not stray.is_missing:
            one = for_due[stray.student]
            files = (
                [stray.file] if stray.file else [file for file in stray.unmarked if file not in one.unmarked]
            )
            if files:
                one.flags = [flag for flag in one.flags if flag != "missing"]
                one.flags.append(f"wrong slot: {listed(files)} is for {stray.assignment}, and was not marked")
                one.unmarked += files
    others = [one for one in submissions if one.assignment not in {due, *strays}]
    return sorted([*for_due.values(), *others], key=lambda one: (one.student.label, one.assignment))


def choose_columns(
    export: Export, submissions: list[Submission], assignments: Collection[str], title: str | None
) -> dict[str, int]:
    """The column of each assignment. A platform's download fills only one, and so does ``title``."""
    counts = handed_in(submissions, assignments)
    if not counts:
        return {}
    headers = {column: export.table.get(0, column) for column in export.mark_columns}
    advice = f"Name one with --column: {', '.join(map(repr, headers.values())) or 'but the export has none'}."
    columns = {name: column for name in counts if (column := column_for(name, export)) is not None}
    most = [name for name, count in counts.items() if count == max(counts.values())]

    if any(one.student.platform for one in submissions):
        due = choose_assignment(submissions, assignments, export, title)
    elif title is None and len(set(columns.values())) == len(columns) and columns.keys() & set(most):
        return columns
    else:
        due = best_of({name: likeness(title or "", name) for name in counts}) or best_of(counts)
    if due is None:
        raise ValueError(
            f"One column takes one assignment, but {' and '.join(most)} were handed in. "
            "Mark them apart, or give --column a title that tells which is meant."
        )

    if title is not None:
        fitting = [
            at for at in headers if words(title) in (words(headers[at]), words(export.mark_columns[at][0]))
        ]
    elif due in columns:
        fitting = [columns[due]]
    else:
        is_anothers = any(
            likeness(named, name) for named, _ in export.mark_columns.values() for name in assignments
        )
        fitting = [] if is_anothers else list(headers)
    if len(fitting) != 1:
        raise ValueError(f"The gradebook has no one column for {title or due!r}. {advice}")
    return {due: fitting[0]}
