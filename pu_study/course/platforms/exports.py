"""The gradebook that Canvas or Moodle exports, kept so that every byte but a changed field is written back."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pu_study.course.platforms.uploads import MAX_FILE_BYTES

BOM = "\ufeff"
CANVAS_ASSIGNMENT = re.compile(r"(?P<title>.*) \(\d+\)", re.DOTALL)
NUMBER = re.compile(
    r"(?P<whole>\d+|\d{1,3}(?P<gap>[.,'’\s])(?:\d{2,3}(?P=gap))*\d{3})(?:(?P<point>[.,])(?P<rest>\d+))?"
)
MOODLE_ID = re.compile(r"\D+(\d+)")  # "Participant 123", in any language
MOODLE_DATE = re.compile(r"-|(?=.*\d{4})(?=.*\d[:.]\d\d).{,80}")
# Moodle answers "Grade can be changed" in the instructor's language.
NO = re.compile(
    "no|nein|non|não|nee|nej|nei|ei|ez|nie|ne|nē|nem|nu|jo|hayır|tidak|không|hindi|hapana"
    "|нет|ні|не|όχι|לא|لا|خیر|نه|नहीं|ไม่|ไม่ใช่|否|いいえ|아니오|아니요",
    re.IGNORECASE,
)


def as_number(text: str) -> tuple[float, str] | None:
    """The value of 20.00, 1,000.00 or 1.000,00, and its decimal sign."""
    if not (match := NUMBER.fullmatch(text)):
        return None
    whole = "".join(filter(str.isdigit, match["whole"]))
    return float(f"{whole}.{match['rest'] or 0}"), match["point"] or "."


@dataclass
class Table:
    """``rows`` holds each field as it was written, quotes and all, and ``ends`` holds what follows each row."""

    start: str
    separator: str
    rows: list[list[str]]
    ends: list[str]

    def get(self, row: int, column: int | None) -> str:
        text = self.rows[row][column] if column is not None and column < len(self.rows[row]) else ""
        return (text[1:-1].replace('""', '"') if text.startswith('"') else text).strip()

    def put(self, row: int, column: int, text: str) -> None:
        fields = self.rows[row]
        fields += [""] * (column + 1 - len(fields))
        is_quoted = fields[column].startswith('"') or re.search(f'["\\s{self.separator}]', text)
        fields[column] = '"' + text.replace('"', '""') + '"' if is_quoted else text

    def only(self, rows: Sequence[int], columns: Sequence[int]) -> "Table":
        fields = [["".join(self.rows[row][column : column + 1]) for column in columns] for row in rows]
        return Table(self.start, self.separator, fields, [self.ends[0]] * len(rows))

    def column(self, name: str) -> int | None:
        return next((one for one in self.columns() if self.get(0, one).casefold() == name.casefold()), None)

    def columns(self) -> range:
        return range(len(self.rows[0]))

    def to_bytes(self) -> bytes:
        lines = (self.separator.join(row) + end for row, end in zip(self.rows, self.ends, strict=True))
        return (self.start + "".join(lines)).encode("utf-8", "surrogateescape")


@dataclass
class Export:
    """``students`` maps a row to its id, and ``marks`` a column of marks to its title and its maximum.

    ``read_only`` holds the columns from which an import changes nothing. Moodle has a column for ``comments``, and
    one for when each grade was ``modified``.
    """

    platform: str
    table: Table
    students: dict[int, str]
    name_column: int
    marks: dict[int, tuple[str, str]]
    read_only: list[int]
    comments: int | None = None
    modified: int | None = None
    locked: set[int] = field(default_factory=set)
    is_anonymous: bool = False

    def name(self, row: int) -> str:
        name = self.table.get(row, self.name_column)
        return name.removesuffix(self.students[row]).strip() if self.is_anonymous else name

    def who(self, row: int) -> str:
        return f"{self.name(row)} ({self.students[row]})"


class HasAScale(ValueError):
    pass


def read_table(path: Path) -> Table:
    """The csv module would write the fields back with quotes of its own choosing."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"it is over {MAX_FILE_BYTES // 10**6} MB")
    whole = path.read_bytes().decode("utf-8", "surrogateescape")
    if "\0" in whole or not whole.strip(BOM):
        raise ValueError("it is not CSV in UTF-8")
    text = whole.removeprefix(BOM)
    separator = max(",;\t", key=re.sub(r'"[^"]*"', "", text).partition("\n")[0].count)
    next_field = re.compile(rf'("(?:[^"]|"")*+"|(?!")[^{separator}\r\n]*)({separator}|\r\n|\n|\r|\Z)')
    table, place = Table(BOM * whole.startswith(BOM), separator, [], []), 0
    row: list[str] = []
    while place < len(text) or row:
        if not (match := next_field.match(text, place)):
            raise ValueError(f"row {len(table.rows) + 1} has a stray quote")
        row.append(match[1])
        place = match.end()
        if match[2] != separator:
            table.rows.append(row)
            table.ends.append(match[2])
            row = []
    return table


def as_canvas(table: Table) -> Export | None:
    ids, rows = table.column("ID"), range(1, len(table.rows))
    students = {row: table.get(row, ids) for row in rows if table.get(row, ids).isdigit()}
    if not students:
        return None
    # "Points Possible" is the last row above the students, in any language.
    points = max((row for row in range(1, min(students)) if table.get(row, 0)), default=None)
    marks = {
        column: (match["title"], table.get(points, column) if points else "")
        for column in table.columns()
        if (match := CANVAS_ASSIGNMENT.fullmatch(table.get(0, column)))
    }
    # The instructor's own columns, such as Notes, follow Section.
    last = table.column("Section") or min(marks, default=1) - 1
    return Export("Canvas", table, students, 0, marks, list(range(last + 1)))


def find_maximum(table: Table, values: list[set[str]]) -> int | None:
    """In any language it is the same decimal in every row. A scale stands in its place, with a line for each step."""
    constant = {column: text for column, (text, *others) in enumerate(values) if not others}
    decimals = [column for column, text in constant.items() if as_number(text) and not text.isdigit()]
    maximum = table.column("Maximum Grade") or max(decimals, default=None)
    scales = [column for column, text in constant.items() if "\n" in text]
    if table.column("Scale") or (scales and (maximum is None or maximum + 1 in scales)):
        raise HasAScale
    return maximum


def find_locked(table: Table, rows: Iterable[int], maximum: int) -> set[int]:
    """The state of a marking workflow may stand between the maximum and "Grade can be changed"."""
    named = table.column("Grade can be changed")
    columns = [named] if named else [maximum + 1, maximum + 2]
    return {row for row in rows for column in columns if NO.fullmatch(table.get(row, column))}


def find_modified(table: Table, values: list[set[str]], maximum: int) -> int | None:
    """The grade's is the last of the dates. Only feedback follows it."""
    dates = [one for one in table.columns()[maximum + 1 :] if all(map(MOODLE_DATE.fullmatch, values[one]))]
    return table.column("Last modified (grade)") or max(dates, default=None)


def find_names(table: Table, values: list[set[str]], ids: int, grade: int) -> int | None:
    """Anonymous grading leaves them out. Then the ids are followed by a status, like "Submitted - Graded"."""
    is_status = (
        table.column("Status") == ids + 1 or grade <= ids + 2 or all(" - " in one for one in values[ids + 1])
    )
    return table.column("Full name") or (None if is_status else ids + 1)


def as_moodle(table: Table) -> Export | None:
    ids, rows = table.column("Identifier") or 0, range(1, len(table.rows))
    students = {row: match[1] for row in rows if (match := MOODLE_ID.fullmatch(table.get(row, ids)))}
    values = [{table.get(row, column) for row in students} for column in table.columns()]
    if not students or (maximum := find_maximum(table, values)) is None:
        return None
    grade = table.column("Grade") or maximum - 1
    names, modified = find_names(table, values, ids, grade), find_modified(table, values, maximum)
    feedback = table.columns()[modified + 1 :] if modified else range(0)
    comments = table.column("Feedback comments") or (feedback[0] if len(feedback) == 1 else None)
    return Export(
        "Moodle",
        table,
        students,
        name_column=names or ids,
        marks={grade: (table.get(0, grade), table.get(min(students), maximum))},
        read_only=[column for column in table.columns() if column not in (grade, comments, *feedback)],
        comments=comments,
        modified=modified,
        locked=find_locked(table, students, maximum),
        is_anonymous=names is None,
    )


def read_export(path: Path) -> Export:
    try:
        table = read_table(path)
        if export := as_canvas(table) or as_moodle(table):
            return export
        raise ValueError("it has neither Canvas's ID column, nor Moodle's identifiers and a maximum grade")
    except HasAScale:
        raise ValueError(
            f"{path} is graded on a scale, which takes no numbers. "
            "In Moodle, set the assignment's grade type to Point, and download the worksheet again."
        ) from None
    except ValueError as error:
        raise ValueError(
            f"{path} is no gradebook: {error}. Give Canvas's gradebook export or Moodle's grading worksheet, "
            "as it was downloaded."
        ) from None
