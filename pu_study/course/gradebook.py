"""Filling in a platform's gradebook: whose row is whose, which column is which assignment, and who is left over."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from math import isnan

from pu_study.course.exports import NUMBER, Export
from pu_study.course.platforms import Student
from pu_study.course.sources import Source, points_of
from pu_study.course.submissions import Submission

# A student's own folder may be named after any of these.
OTHER_IDS = ["SIS User ID", "SIS Login ID", "ID number", "Username", "Email address"]


def words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).casefold()))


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


def choose_columns(
    export: Export, submissions: list[Submission], sources: Mapping[str, Source], title: str | None
) -> dict[str, int]:
    """The column of each assignment. ``title`` names that of the one which most students handed in."""
    counts = Counter(one.assignment for one in submissions if one.file and one.assignment in sources)
    if not counts:
        return {}
    most = [name for name, count in counts.items() if count == max(counts.values())]
    headers = {column: export.table.get(0, column) for column in export.marks}
    advice = f"Name one with --column: {', '.join(map(repr, headers.values())) or 'but the export has none'}."

    columns = {}
    for name in counts:
        scores = {column: likeness(named, name) for column, (named, _) in export.marks.items()}
        best = [column for column, score in scores.items() if score == max(scores.values()) > 0]
        if len(best) == 1:
            columns[name] = best[0]
    if (
        columns
        and title is None
        and len(set(columns.values())) == len(columns)
        and columns.keys() & set(most)
    ):
        return columns

    if len(most) > 1:
        raise ValueError(
            f"One column takes one assignment, but {' and '.join(most)} were handed in. Mark them apart."
        )
    if title is not None:
        fitting = [
            at
            for at, header in headers.items()
            if words(title) in (words(header), words(export.marks[at][0]))
        ]
    else:
        is_anothers = any(likeness(named, name) for named, _ in export.marks.values() for name in sources)
        fitting = [] if is_anothers else list(headers)
    if len(fitting) != 1:
        raise ValueError(f"The gradebook has no one column for {title or most[0]!r}. {advice}")
    return {most[0]: fitting[0]}


def row_of(student: Student, export: Export) -> int | None:
    """A platform's student is found by their id, and never by name. A folder's name must fit one row only."""
    if student.platform:
        rows = [
            row
            for row, id_ in export.students.items()
            if (export.platform, id_) == (student.platform, student.id)
        ]
        return rows[0] if rows else None
    table, columns = export.table, [export.table.column(name) for name in OTHER_IDS]
    by_id = [
        row
        for row, id_ in export.students.items()
        for known in [[id_, *(table.get(row, column).casefold() for column in columns)]]
        if student.id.casefold() in [*known, *(one.partition("@")[0] for one in known)]
    ]
    name = sorted(words(student.id).split())
    by_name = [
        row for row in export.students if sorted(words(table.get(row, export.name_column)).split()) == name
    ]
    rows = by_id or by_name
    return rows[0] if len(rows) == 1 else None


def fill(export: Export, column: int, source: Source, totals: dict[Student, float]) -> list[str]:
    """Write the totals of those who handed in or have a mark. Return what the instructor should know."""
    table, (_, maximum) = export.table, export.marks[column]
    out_of, notes = points_of(source.checks + source.questions), []
    scale = float(maximum.replace(",", ".")) / out_of if NUMBER.fullmatch(maximum) and out_of else 0
    if scale not in (0, 1):
        notes.append(f"Scaled from {out_of:g} marks to the gradebook's {maximum}.")

    def who(row: int) -> str:
        return f"{table.get(row, export.name_column)} ({export.students[row]})"

    rows = {student: row_of(student, export) for student in totals}
    claims, filled = Counter(rows.values()), 0
    for student, row in rows.items():
        if row is None:
            notes.append(f"Not in the gradebook, or not clearly: {student.label}")
            continue
        before = table.get(row, column)
        mark = f"{round(totals[student] * (scale or 1), 2):g}".replace(".", "," if "," in maximum else ".")
        is_locked = table.get(row, table.column("Grade can be changed")).casefold() == "no"
        if claims[row] > 1:
            notes.append(f"Left as it was, since several submissions fit {who(row)}: {student.label}")
        elif isnan(totals[student]):
            notes.append(f"Not fully marked, so left {f'at {before}' if before else 'empty'}: {who(row)}")
        elif is_locked or before.casefold() in ("ex", "excused"):
            notes.append(f"{'Locked' if is_locked else 'Excused'}, so not given {mark}: {who(row)}")
        else:
            filled += 1
            if NUMBER.fullmatch(before) and float(before.replace(",", ".")) == float(mark.replace(",", ".")):
                continue
            table.put(row, column, mark)
            notes += [f"{before} was replaced by {mark}: {who(row)}"] * bool(before)
    notes += [f"No submission: {who(row)}" for row in export.students if row not in claims]
    return [f"{source.name}: {filled} marks are in the column {table.get(0, column)!r}.", *sorted(notes)]
