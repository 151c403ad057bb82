"""Reading the gradebook that Canvas or Moodle exports: which rows are students, and what each column holds.

Moodle writes its titles in the instructor's language. So each of its columns is looked for by its English title
first, and then by its place and its values.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pu_study.course.platforms.table import Table, read_table

CANVAS_ASSIGNMENT = re.compile(r"(?P<title>.*) \((?P<id>\d+)\)", re.DOTALL)
# Such as 20, 20.00, 1,000.00 or 1.000,00. The "gap" is what stands between the thousands.
NUMBER = re.compile(
    r"(?P<whole>\d+|\d{1,3}(?P<gap>[.,'’\s])(?:\d{2,3}(?P=gap))*\d{3})"
    r"(?:(?P<decimal_sign>[.,])(?P<decimals>\d+))?"
)
THOUSAND_OR_THREE_DECIMALS = re.compile(r"\d{1,3}[.,]\d{3}")
MOODLE_ID = re.compile(r"\D+(\d+)")  # "Participant 123", in any language
NO_DATE = "-"
MOODLE_DATE = re.compile(r"-|(?=.*\d{4})(?=.*\d[:.]\d\d).{,80}")  # a dash, or a text with a year and a time
# Moodle answers "Grade can be changed" in the instructor's language.
NO = re.compile(
    "no|nein|non|não|nee|nej|nei|ei|ez|nie|ne|nē|nem|nu|jo|hayır|tidak|không|hindi|hapana"
    "|нет|ні|не|όχι|לא|لا|خیر|نه|नहीं|ไม่|ไม่ใช่|否|いいえ|아니오|아니요",
    re.IGNORECASE,
)


def as_number(text: str) -> float | None:
    """Return the value of a number as a platform writes it, or None if the text is no number."""
    match = NUMBER.fullmatch(text)
    if not match:
        return None
    whole = re.sub(r"\D", "", match["whole"])
    decimals = match["decimals"] or "0"
    return float(f"{whole}.{decimals}")


class MarkColumn(NamedTuple):
    """A column that takes marks. Its maximum is as the export writes it, and may be empty."""

    title: str
    maximum: str


@dataclass
class Export:
    """A platform's gradebook. ``students`` maps each student's row to their id on the platform."""

    platform: str
    table: Table
    students: dict[int, str]
    name_column: int
    mark_columns: dict[int, MarkColumn]
    read_only_columns: list[int]  # an import changes nothing from these

    # Only Moodle has the rest.
    comments_column: int | None = None
    modified_column: int | None = None  # "Last modified (grade)"
    hand_in_column: int | None = None  # "Last modified (submission)"
    locked: set[int] = field(default_factory=set)  # the rows whose grade cannot be changed
    is_anonymous: bool = False

    def name(self, row: int) -> str:
        name = self.table.get(row, self.name_column)
        if self.is_anonymous:
            return name.removesuffix(self.students[row]).strip()  # "Participant 123" without its id
        return name

    def who(self, row: int) -> str:
        """Return a row's student as messages name them, such as "Ann Lee (123)"."""
        return f"{self.name(row)} ({self.students[row]})"

    def maximum(self, column: int) -> float:
        """Return the highest mark that a column takes, or 0 if the export gives none."""
        title, text = self.mark_columns[column]
        maximum = as_number(text or "0")
        # Canvas writes two decimals. So a spreadsheet wrote 1,000 or 1.000, and may have meant a thousand.
        is_ambiguous = self.platform == "Canvas" and THOUSAND_OR_THREE_DECIMALS.fullmatch(text)
        if maximum is None or is_ambiguous:
            raise ValueError(
                f"The maximum of {title!r} is {text!r}, which is unclear. Download the export again."
            )
        return maximum

    def decimal_sign(self, column: int) -> str:
        """Return the point or the comma that a column's maximum is written with."""
        match = NUMBER.fullmatch(self.mark_columns[column].maximum)
        if match and match["decimal_sign"]:
            return match["decimal_sign"]
        return "."

    def column_id(self, column: int) -> str:
        """Return a name for a column of marks that stays the same if its title changes."""
        match = CANVAS_ASSIGNMENT.fullmatch(self.table.get(0, column))
        if self.platform == "Canvas" and match:
            return f"Canvas {match['id']}"
        return self.platform

    def hand_in_date(self, row: int) -> str:
        return self.table.get(row, self.hand_in_column)

    def has_handed_in(self, row: int) -> bool:
        """Say whether a row's student may have handed in, going by the date and the status in Moodle."""
        status = self.table.get(row, self.table.column("Status"))
        return self.hand_in_date(row) != NO_DATE and not status.startswith("No submission")


class GradedOnAScale(ValueError):
    """The assignment takes words, such as "Good", in place of numbers."""


def as_canvas(table: Table) -> Export | None:
    """Return the table as Canvas's gradebook, or None if it is not one."""
    id_column = table.column("ID")
    ids = {row: table.get(row, id_column) for row in range(1, len(table.rows))}
    students = {row: id_ for row, id_ in ids.items() if id_.isdigit()}
    if not students:
        return None

    # "Points Possible" is the last row with a title above the students, in any language.
    titled_rows = [row for row in range(1, min(students)) if table.get(row, 0)]
    mark_columns = {}
    for column in table.columns():
        if match := CANVAS_ASSIGNMENT.fullmatch(table.get(0, column)):
            maximum = table.get(titled_rows[-1], column) if titled_rows else ""
            mark_columns[column] = MarkColumn(match["title"], maximum)

    # The instructor's own columns, such as Notes, follow Section. An import would change those.
    first_mark_column = min(mark_columns, default=1)
    last_read_only = table.column("Section") or first_mark_column - 1
    return Export(
        "Canvas",
        table,
        students,
        name_column=0,
        mark_columns=mark_columns,
        read_only_columns=list(range(last_read_only + 1)),
    )


def find_maximum_column(table: Table, values: list[set[str]]) -> int | None:
    """Return the column "Maximum grade", which has the same decimal number in every row.

    ``values`` holds the different texts of each column. A scale stands in the place of the maximum, with a
    line for each of its steps.
    """
    constant = {column: min(texts) for column, texts in enumerate(values) if len(texts) == 1}
    decimals = [
        column for column, text in constant.items() if as_number(text) is not None and not text.isdigit()
    ]
    maximum_column = table.column("Maximum Grade") or max(decimals, default=None)

    scales = [column for column, text in constant.items() if "\n" in text]
    # If a scale follows it, the "maximum" is only a grade that all students have.
    has_scale = bool(scales) if maximum_column is None else maximum_column + 1 in scales
    if has_scale or table.column("Scale"):
        raise GradedOnAScale
    return maximum_column


def find_locked_rows(table: Table, rows: Iterable[int], maximum_column: int) -> set[int]:
    """Return the rows that say no under "Grade can be changed".

    That column follows the maximum, but the state of a marking workflow may stand between the two.
    """
    titled = table.column("Grade can be changed")
    columns = [titled] if titled else [maximum_column + 1, maximum_column + 2]
    return {row for row in rows for column in columns if NO.fullmatch(table.get(row, column))}


def find_date_columns(
    table: Table, values: list[set[str]], maximum_column: int
) -> tuple[int | None, int | None]:
    """Return the columns "Last modified (submission)" and "Last modified (grade)", the last two with dates."""
    after_maximum = table.columns()[maximum_column + 1 :]
    dates = [column for column in after_maximum if all(map(MOODLE_DATE.fullmatch, values[column]))]
    last = dates[-1] if dates else None
    second_last = dates[-2] if len(dates) > 1 else None
    hand_in_column = table.column("Last modified (submission)") or second_last
    modified_column = table.column("Last modified (grade)") or last
    return hand_in_column, modified_column


def find_name_column(table: Table, values: list[set[str]], id_column: int, grade_column: int) -> int | None:
    """Return the column "Full name", which follows the ids, or None if grading is anonymous.

    With no names, the ids are followed by a status, such as "Submitted - Graded".
    """
    if titled := table.column("Full name"):
        return titled
    after_ids = id_column + 1
    has_room_for_both = grade_column > after_ids + 1
    if table.column("Status") == after_ids or not has_room_for_both:
        return None
    looks_like_status = all(" - " in text for text in values[after_ids])
    return None if looks_like_status else after_ids


def as_moodle(table: Table) -> Export | None:
    """Return the table as Moodle's grading worksheet, or None if it is not one."""
    id_column = table.column("Identifier") or 0
    students = {}
    for row in range(1, len(table.rows)):
        if match := MOODLE_ID.fullmatch(table.get(row, id_column)):
            students[row] = match[1]
    if not students:
        return None

    values = [{table.get(row, column) for row in students} for column in table.columns()]
    maximum_column = find_maximum_column(table, values)
    if maximum_column is None:
        return None
    grade_column = table.column("Grade") or maximum_column - 1
    name_column = find_name_column(table, values, id_column, grade_column)
    hand_in_column, modified_column = find_date_columns(table, values, maximum_column)

    # Each kind of feedback has a column after the grade's date. If there is only one, it holds the comments.
    feedback_columns = table.columns()[modified_column + 1 :] if modified_column else range(0)
    comments_column = table.column("Feedback comments")
    if comments_column is None and len(feedback_columns) == 1:
        comments_column = feedback_columns[0]

    writable = {grade_column, comments_column, *feedback_columns}
    grade = MarkColumn(title=table.get(0, grade_column), maximum=table.get(min(students), maximum_column))
    return Export(
        "Moodle",
        table,
        students,
        name_column=name_column or id_column,
        mark_columns={grade_column: grade},
        read_only_columns=[column for column in table.columns() if column not in writable],
        comments_column=comments_column,
        modified_column=modified_column,
        hand_in_column=hand_in_column,
        locked=find_locked_rows(table, students, maximum_column),
        is_anonymous=name_column is None,
    )


def read_export(path: Path) -> Export:
    """Read Canvas's gradebook export or Moodle's grading worksheet, and refuse any other file."""
    try:
        table = read_table(path)
        if export := as_canvas(table) or as_moodle(table):
            return export
        raise ValueError("it has neither Canvas's ID column, nor Moodle's identifiers and a maximum grade")
    except GradedOnAScale:
        raise ValueError(
            f"{path} is graded on a scale, which takes no numbers. "
            "In Moodle, set the assignment's grade type to Point, and download the worksheet again."
        ) from None
    except ValueError as error:
        raise ValueError(
            f"{path} is no gradebook: {error}. Give Canvas's gradebook export or Moodle's grading worksheet, "
            "as it was downloaded."
        ) from None
