"""Filling in a platform's gradebook, and saying who is left over."""

import html
import re
from collections import Counter
from dataclasses import dataclass, field
from math import isnan

from pu_study.course.handouts.sources import Source
from pu_study.course.marking.report import Report, heading
from pu_study.course.platforms.exports import Export, Table, as_number
from pu_study.course.platforms.roster import Roster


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


def add_comment(export: Export, row: int, report: Report) -> list[str]:
    """Moodle shows a comment as HTML. What the instructor wrote there stays, and earlier feedback is replaced."""
    assert export.comments is not None
    ours = html.escape(report.for_student, quote=False).replace("\n", "<br>")
    before = export.table.get(row, export.comments)
    theirs, was_given, _ = before.partition(html.escape(heading(report.submission.assignment), quote=False))
    comment = "<br>".join(filter(None, [theirs.removesuffix("<br>").strip(), ours]))
    export.table.put(row, export.comments, comment)
    return [f"Earlier feedback was replaced: {export.who(row)}"] if was_given and comment != before else []


def fill(
    export: Export, column: int, source: Source, reports: list[Report], roster: Roster, *, with_comments: bool
) -> Filled:
    """``reports`` are of those who handed in, or have a mark."""
    table, filled, (maximum, point) = export.table, Filled(), maximum_of(export, column)
    scale = maximum / source.out_of if maximum and source.out_of else 1
    claims = Counter(row for one in reports for row in roster.rows[one.submission.student])
    notes = []
    for report in reports:
        student = report.submission.student
        if student in roster.strangers:
            notes.append(
                f"Not given to {export.who(roster.strangers[student])}, another name: {student.label}"
            )
        elif not roster.rows[student]:
            notes.append(f"Not in the gradebook, or not clearly: {student.label}")
        value = round(report.total * scale, 2)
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

    absent = [row for row in export.students if row not in claims and row not in roster.strangers.values()]
    notes += [f"No submission: {export.who(row)}" for row in absent]
    filled.notes = [f"{source.name}: {len(filled.rows)} marks are in the column {table.get(0, column)!r}."]
    if scale != 1:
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


def for_import(export: Export, column: int, rows: list[int], *, with_comments: bool) -> Table:
    """Only this run's marks. An import takes every cell that it is given, an old or an empty one too."""
    comments = [export.comments] if with_comments and export.comments is not None else []
    return export.table.only([0, *sorted(rows)], sorted([*export.inert, column, *comments]))
