"""Which assignment a platform's download is for, and which column of the gradebook takes its marks."""

from collections import Counter
from collections.abc import Collection, Mapping
from enum import IntEnum
from typing import TypeVar

from pu_study.course.platforms.exports import Export
from pu_study.course.platforms.names import has_phrase, list_names, words
from pu_study.course.platforms.submissions import Submission, in_order

Key = TypeVar("Key")
WORDS_FOR_ASSIGNMENT = ["assignment", "homework", "hw", "lab", "exercise"]


class Likeness(IntEnum):
    """How well a column's title fits an assignment. The examples are for a_neighbours."""

    NONE = 0
    HAS_TOPIC = 1  # "Neighbours"
    HAS_NAME_OR_LETTER = 2  # "Week 1: A neighbours", or "Assignment A"
    SAME = 3  # "A neighbours"


def likeness(title: str, assignment: str) -> Likeness:
    """Return how well a column's title fits an assignment."""
    if words(title) == words(assignment):
        return Likeness.SAME
    if has_phrase(title, assignment):
        return Likeness.HAS_NAME_OR_LETTER

    letter, _, topic = words(assignment).partition(" ")
    if len(letter) != 1 or not topic:
        return Likeness.NONE
    if any(has_phrase(title, f"{word} {letter}") for word in WORDS_FOR_ASSIGNMENT):
        return Likeness.HAS_NAME_OR_LETTER
    return Likeness.HAS_TOPIC if has_phrase(title, topic) else Likeness.NONE


def clear_winner(scores: Mapping[Key, int]) -> Key | None:
    """Return the key with the highest score, or None if that score is 0 or is shared."""
    highest = max(scores.values(), default=0)
    winners = [key for key, score in scores.items() if score == highest]
    return winners[0] if highest > 0 and len(winners) == 1 else None


def column_titled_for(assignment: str, export: Export) -> int | None:
    """Return the column whose title fits an assignment best, if that is clear."""
    scores = {column: likeness(title, assignment) for column, (title, _) in export.mark_columns.items()}
    return clear_winner(scores)


def assignment_titled(title: str | None, assignments: Collection[str]) -> str | None:
    """Return the assignment that a column's title fits best, if that is clear."""
    return clear_winner({name: likeness(title or "", name) for name in assignments})


def count_hand_ins(submissions: list[Submission], assignments: Collection[str]) -> Counter[str]:
    """Count who handed in each assignment. Files that could be for any count only if there is no notebook at all."""
    handed_in = [one for one in submissions if one.assignment in assignments and not one.is_missing]
    with_notebook = [submission for submission in handed_in if submission.file]
    return Counter(submission.assignment for submission in with_notebook or handed_in)


def is_from_platform(submissions: list[Submission]) -> bool:
    return any(submission.student.platform for submission in submissions)


def choose_assignment(
    submissions: list[Submission], assignments: Collection[str], export: Export | None, title: str | None
) -> str | None:
    """Return the assignment that a platform's download is for: the one that ``title`` names, or that most handed in.

    Return None for students' own folders, which may hold several assignments.
    """
    if not is_from_platform(submissions):
        return None
    counts = count_hand_ins(submissions, assignments)
    most_common = clear_winner(counts)
    named = assignment_titled(title, assignments)
    if named is None:
        return most_common

    if most_common and export and named not in counts:
        # Nobody handed in the named one. A course may letter its assignments in its own order, and call ours
        # "Assignment B" though it is a_neighbours. Then what was handed in has no column of its own.
        topic = words(named).split()[-1]
        is_named_by_letter_only = not has_phrase(title or "", topic)
        if is_named_by_letter_only and column_titled_for(most_common, export) is None:
            return most_common
    return named


def flag_wrong_slot(submission: Submission, misplaced: Submission) -> None:
    """Note on a student's submission that they uploaded the files of another assignment."""
    if misplaced.file:
        files = [misplaced.file]
    else:
        files = [file for file in misplaced.unmarked if file not in submission.unmarked]
    if not files:
        return
    submission.flags = [flag for flag in submission.flags if flag != "missing"]
    submission.flags.append(
        f"wrong slot: {list_names(files)} is for {misplaced.assignment}, and was not marked"
    )
    submission.unmarked += files


def keep_to_assignment(
    submissions: list[Submission], assignments: Collection[str], due: str, *, is_named: bool
) -> list[Submission]:
    """Return the submissions without those for other assignments than ``due``, which become flags.

    Marking such an upload would displace the written marks of the student's real work on that assignment.
    But unless ``due`` was named, an assignment that over half of the class also handed in is still marked.
    """
    students = {submission.student for submission in submissions}
    counts = count_hand_ins(submissions, assignments)
    not_due = set(assignments) - {due}
    if not is_named:
        not_due = {name for name in not_due if counts[name] <= len(students) / 2}

    for_due = {submission.student: submission for submission in submissions if submission.assignment == due}
    others = []
    for submission in submissions:
        student = submission.student
        if student not in for_due:
            for_due[student] = Submission(student, due, flags=["missing"], uploaded=submission.uploaded)
        if submission.assignment in not_due:
            if not submission.is_missing:
                flag_wrong_slot(for_due[student], submission)
        elif submission.assignment != due:
            others.append(submission)
    return in_order([*for_due.values(), *others])


def choose_one_column(export: Export, due: str, assignments: Collection[str], title: str | None) -> int:
    """Return the column for the assignment ``due``. ``title`` is what the instructor gave as --column."""
    # Canvas's header is a title with an id after it, such as "Homework 1 (8)".
    headers = {column: export.table.get(0, column) for column in export.mark_columns}
    titles = {column: mark_column.title for column, mark_column in export.mark_columns.items()}

    if title is not None:
        fitting = [
            column for column in headers if words(title) in (words(headers[column]), words(titles[column]))
        ]
    elif (titled := column_titled_for(due, export)) is not None:
        fitting = [titled]
    elif any(likeness(other_title, name) for other_title in titles.values() for name in assignments):
        fitting = []  # a column that is titled for an assignment is never taken for another
    else:
        fitting = list(headers)

    if len(fitting) != 1:
        choices = ", ".join(repr(header) for header in headers.values()) or "but the export has none"
        raise ValueError(
            f"The gradebook has no one column for {title or due!r}. Name one with --column: {choices}."
        )
    return fitting[0]


def choose_columns(
    export: Export, submissions: list[Submission], assignments: Collection[str], title: str | None
) -> dict[str, int]:
    """Return the column for each assignment that gets one.

    Students' own folders may fill several columns. A platform's download fills only one, and so does ``title``.
    """
    counts = count_hand_ins(submissions, assignments)
    if not counts:
        return {}
    highest_count = max(counts.values())
    most_common = [name for name, count in counts.items() if count == highest_count]

    if is_from_platform(submissions):
        due = choose_assignment(submissions, assignments, export, title)
    else:
        found = {name: column_titled_for(name, export) for name in counts}
        columns = {name: column for name, column in found.items() if column is not None}
        are_distinct = len(set(columns.values())) == len(columns)
        if title is None and are_distinct and any(name in columns for name in most_common):
            return columns
        due = assignment_titled(title, counts) or clear_winner(counts)

    if due is None:
        raise ValueError(
            f"One column takes one assignment, but {' and '.join(most_common)} were handed in. "
            "Mark them apart, or give --column a title that tells which is meant."
        )
    return {due: choose_one_column(export, due, assignments, title)}
