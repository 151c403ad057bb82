"""Filling in a platform's gradebook, and saying who is left over."""

import copy
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from math import isnan

from pu_study.course.handouts.sources import Source
from pu_study.course.platforms import moodle
from pu_study.course.platforms.exports import Export, Table, as_number
from pu_study.course.platforms.roster import Roster
from pu_study.course.platforms.submissions import Marked


@dataclass
class Filled:
    """The rows that have a mark from this run, and what the instructor should know."""

    rows: list[int] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def maximum_of(export: Export, column: int) -> tuple[float, str]:
    """Its value, which is 0 if the export gives none, and the decimal sign."""
    title, text = export.marks[column]
    number = as_number(text or "0")
    # Canvas writes two decimals, so a spreadsheet made this, and may have meant a thousand.
    if number is None or (export.platform == "Canvas" and re.fullmatch(r"\d{1,3}[.,]\d{3}", text)):
        raise ValueError(
            f"The maximum of {title!r} is {text!r}, which is unclear. Download the export again."
        )
    return number


def scaled(total: float, out_of: float, maximum: float) -> float:
    return round(total * maximum / out_of if maximum and out_of else total, 2)


def add_comment(export: Export, row: int, report: Marked) -> list[str]:
    assert export.comments is not None
    comment, replaces = moodle.with_feedback(export.table.get(row, export.comments), report.for_student)
    export.table.put(row, export.comments, comment)
    return [f"Earlier feedback was replaced: {export.who(row)}"] if replaces else []


def fill(
    export: Export,
    column: int,
    source: Source,
    reports: Sequence[Marked],
    roster: Roster,
    *,
    with_comments: bool,
) -> Filled:
    """``reports`` are of those who handed in, or have a mark."""
    table, filled, (maximum, point) = export.table, Filled(), maximum_of(export, column)
    claims = Counter(row for one in reports for row in roster.rows[one.submission.student])
    notes = []
    for report in reports:
        student = report.submission.student
        if student in roster.under_other_name:
            notes.append(
                f"Not given to {export.who(roster.under_other_name[student])}, another name: {student.label}"
            )
        elif not roster.rows[student]:
            notes.append(f"Not in the gradebook, or not clearly: {student.label}")
        value = scaled(report.total, source.out_of, maximum)
        mark = f"{value:.15g}".replace(".", point)
        for row in roster.rows[student]:
            before, who = table.get(row, column), export.who(row)
            if claims[row] > 1:
                notes.append(f"Left as it was, since several submissions fit {who}: {student.label}")
            elif isnan(value):
                notes.append(f"Not fully marked, so left {f'at {before}' if before else 'empty'}: {who}")
            elif row in export.locked or before.casefold() in ("ex", "excused"):
                notes.append(f"{'Locked' if row in export.locked else 'Excused'}, so not given {mark}: {who}")
            else:
                filled.rows.append(row)
                if (as_number(before) or [None])[0] != value:
                    table.put(row, column, mark)
                    notes += [f"{before} was replaced by {mark}: {who}"] * bool(before)
                notes += add_comment(export, row, report) if with_comments else []

    absent = [
        row for row in export.students if row not in claims and row not in roster.under_other_name.values()
    ]
    notes += [f"No submission: {export.who(row)}" for row in absent]
    filled.notes = [f"{source.name}: {len(filled.rows)} marks are in the column {table.get(0, column)!r}."]
    if maximum and source.out_of and maximum != source.out_of:
        filled.notes.append(
            f"Scaled from {source.out_of:g} marks to the gradebook's {export.marks[column][1]}."
        )
    if not maximum:
        filled.notes.append(f"The column has no maximum, so the marks are out of {source.out_of:g}.")
    filled.notes += sorted(notes)
    if absent and any(one.submission.student.platform == "Canvas" for one in reports):
        filled.notes.append(
            "If they worked in groups, anybody with no submission may be a member with no file: "
            "Canvas puts one member's id on a group's file."
        )
    return filled


def for_import(
    export: Export, column: int, rows: list[int], until: datetime, *, with_comments: bool
) -> Table:
    """Only this run's marks. An import takes every cell that it is given, an old or an empty one too."""
    table = copy.deepcopy(export.table)
    if export.platform == "Moodle":
        moodle.make_it_arrive(export, table, rows, maximum_of(export, column)[1], until)
    comments = [export.comments] if with_comments and export.comments is not None else []
    return table.only([0, *sorted(rows)], sorted([*export.read_only, column, *comments]))
