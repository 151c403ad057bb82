"""A CSV file, kept so that every byte but a changed field is written back as it was.

The csv module would write the fields back with quotes of its own choosing.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pu_study.course.platforms.uploads import MAX_FILE_BYTES

BYTE_ORDER_MARK = "\ufeff"
SEPARATORS = ",;\t"


@dataclass
class Table:
    """The fields of a CSV file. Row 0 is the header.

    ``start`` is the byte-order mark, if the file has one. ``rows`` holds each field as it was written, with its
    quotes. ``line_ends`` holds what follows each row.
    """

    start: str
    separator: str
    rows: list[list[str]]
    line_ends: list[str]

    def as_written(self, row: int, column: int | None) -> str:
        """Return a field with its quotes, or an empty text if the row has no such column."""
        fields = self.rows[row]
        if column is None or column >= len(fields):
            return ""
        return fields[column]

    def get(self, row: int, column: int | None) -> str:
        """Return the text of a field, without its quotes and the spaces around it."""
        text = self.as_written(row, column)
        if text.startswith('"'):
            text = text[1:-1].replace('""', '"')
        return text.strip()

    def is_empty(self, row: int, column: int) -> bool:
        """Say whether a field holds nothing at all, not even a space."""
        return self.as_written(row, column) in ("", '""')

    def put(self, row: int, column: int, text: str) -> None:
        """Set a field. It gets quotes if it had them, or if the text needs them."""
        fields = self.rows[row]
        while len(fields) <= column:
            fields.append("")
        had_quotes = fields[column].startswith('"')
        needs_quotes = re.search(f'["\\s{self.separator}]', text)
        if had_quotes or needs_quotes:
            text = '"' + text.replace('"', '""') + '"'
        fields[column] = text

    def only(self, rows: Sequence[int], columns: Sequence[int]) -> "Table":
        """Return a new table with just these rows and columns."""
        fields = [[self.as_written(row, column) for column in columns] for row in rows]
        line_ends = [self.line_ends[0]] * len(rows)
        return Table(self.start, self.separator, fields, line_ends)

    def columns(self) -> range:
        return range(len(self.rows[0]))

    def column(self, title: str) -> int | None:
        """Return the first column with this title, in capitals or not."""
        for column in self.columns():
            if self.get(0, column).casefold() == title.casefold():
                return column
        return None

    def cells(self) -> list[list[str]]:
        """Return the text of every field, row by row."""
        return [[self.get(row, column) for column in self.columns()] for row in range(len(self.rows))]

    def to_bytes(self) -> bytes:
        text = self.start
        for fields, line_end in zip(self.rows, self.line_ends, strict=True):
            text += self.separator.join(fields) + line_end
        return text.encode("utf-8", "surrogateescape")


def find_separator(text: str) -> str:
    """Return the separator that is most common in the header, outside quotes."""
    without_quoted = re.sub(r'"[^"]*"', "", text)
    header = without_quoted.partition("\n")[0]
    return max(SEPARATORS, key=header.count)


def read_table(path: Path) -> Table:
    """Read a CSV file. Bytes that are not UTF-8 are kept, so that they can be written back."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise ValueError(f"it is over {MAX_FILE_BYTES // 10**6} MB")
    text = path.read_bytes().decode("utf-8", "surrogateescape")
    if "\0" in text or not text.strip(BYTE_ORDER_MARK):
        raise ValueError("it is not CSV in UTF-8")
    start = BYTE_ORDER_MARK if text.startswith(BYTE_ORDER_MARK) else ""
    text = text.removeprefix(start)

    separator = find_separator(text)
    quoted = r'"(?:[^"]|"")*+"'
    unquoted = rf'(?!")[^{separator}\r\n]*'
    next_field = re.compile(rf"(?P<field>{quoted}|{unquoted})(?P<end>{separator}|\r\n|\n|\r|\Z)")

    table = Table(start, separator, [], [])
    fields: list[str] = []
    position = 0
    while position < len(text) or fields:
        match = next_field.match(text, position)
        if not match:
            raise ValueError(f"row {len(table.rows) + 1} has a stray quote")
        fields.append(match["field"])
        position = match.end()
        if match["end"] != separator:
            table.rows.append(fields)
            table.line_ends.append(match["end"])
            fields = []
    return table
