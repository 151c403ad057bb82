"""The gradebook that Canvas or Moodle exports, kept so that every byte but a changed field is written back."""

import re
from dataclasses import dataclass
from pathlib import Path

from pu_study.course.uploads import MAX_FILE_BYTES

BOM = "\ufeff"
CANVAS_ASSIGNMENT = re.compile(r"(?P<title>.*) \(\d+\)", re.DOTALL)
NUMBER = re.compile(r"\d+([.,]\d+)?")
MOODLE_ID = re.compile(r"\D+(\d+)")  # "Participant 123", in any language
MOODLE_MAXIMUM = re.compile(r"\d+[.,]\d+")


@dataclass
class Table:
    """``rows`` holds each field as it was written, quotes and all, and ``ends`` holds what follows each row."""

    start: str
    separator: str
    rows: list[list[str]]
    ends: list[str]

    def get(self, row: int, column: int | None) -> str:
        field = self.rows[row][column] if column is not None and column < len(self.rows[row]) else ""
        return (field[1:-1].replace('""', '"') if field.startswith('"') else field).strip()

    def put(self, row: int, column: int, number: str) -> None:
        fields = self.rows[row]
        fields += [""] * (column + 1 - len(fields))
        fields[column] = (
            f'"{number}"' if fields[column].startswith('"') or self.separator in number else number
        )

    def column(self, name: str) -> int | None:
        return next((at for at in self.columns() if self.get(0, at).casefold() == name.casefold()), None)

    def columns(self) -> range:
        return range(len(self.rows[0]))

    def to_bytes(self) -> bytes:
        lines = (self.separator.join(row) + end for row, end in zip(self.rows, self.ends, strict=True))
        return (self.start + "".join(lines)).encode("utf-8", "surrogateescape")


@dataclass
class Export:
    """``students`` maps a row to its id, and ``marks`` a column of marks to its title and its maximum."""

    platform: str
    table: Table
    students: dict[int, str]
    name_column: int
    marks: dict[int, tuple[str, str]]


def read_table(path: Path) -> Table:
    """The csv module would write the fields back with quotes of its own choosing."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"it is over {MAX_FILE_BYTES // 10**6} MB")
    whole = path.read_bytes().decode("utf-8", "surrogateescape")
    if "\0" in whole or not whole.strip(BOM):
        raise ValueError("it is not CSV in UTF-8")
    text = whole.removeprefix(BOM)
    separator = max(",;\t", key=re.sub(r'"[^"]*"', "", text).partition("\n")[0].count)
    field = re.compile(rf'("(?:[^"]|"")*+"|(?!")[^{separator}\r\n]*)({separator}|\r\n|\n|\r|\Z)')
    table, place = Table(BOM * whole.startswith(BOM), separator, [], []), 0
    row: list[str] = []
    while place < len(text) or row:
        if not (match := field.match(text, place)):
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
    return Export("Canvas", table, students, 0, marks)


def as_moodle(table: Table) -> Export | None:
    ids, rows = table.column("Identifier") or 0, range(1, len(table.rows))
    students = {row: match[1] for row in rows if (match := MOODLE_ID.fullmatch(table.get(row, ids)))}
    if not students:
        return None
    # In any language the maximum is the same decimal in every row, and the grade stands before it.
    constant = [
        column
        for column in table.columns()
        if len({table.get(row, column) for row in students}) == 1
        and MOODLE_MAXIMUM.fullmatch(table.get(min(students), column))
    ]
    maximum = table.column("Maximum Grade") or max(constant, default=None)
    if maximum is None:
        return None
    grade = table.column("Grade") or maximum - 1
    marks = {grade: (table.get(0, grade), table.get(min(students), maximum))}
    return Export("Moodle", table, students, table.column("Full name") or ids + 1, marks)


def read_export(path: Path) -> Export:
    try:
        table = read_table(path)
        if export := as_canvas(table) or as_moodle(table):
            return export
        raise ValueError("it has neither Canvas's ID column, nor Moodle's identifiers and a maximum grade")
    except ValueError as error:
        raise ValueError(
            f"{path} is no gradebook: {error}. Give Canvas's gradebook export or Moodle's grading worksheet, "
            "as it was downloaded."
        ) from None
