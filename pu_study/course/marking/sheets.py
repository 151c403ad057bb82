"""The two sheets in which the instructor enters marks. They are edited in place, so all that was added stays."""

import tempfile
from dataclasses import dataclass
from math import isnan, nan
from pathlib import Path
from zipfile import BadZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.worksheet.worksheet import Worksheet

from pu_study.course.marking.written import plain
from pu_study.course.platforms.names import current_label
from pu_study.course.platforms.submissions import Submission
from pu_study.signals import uninterrupted
from pu_study.spreadsheet import CELL_CHARACTERS, put_in_place

Key = tuple[str, str, str]
# The first three columns name a row, and the instructor fills in "mark" and "comment".
MARK_COLUMNS = ["mark", "out_of", "comment"]
WRITTEN = ["student", "assignment", "question", *MARK_COLUMNS, "answer", "guide", "notebook", "file_id"]
OVERRIDES = ["student", "assignment", "part", *MARK_COLUMNS, "earned", "work", "file_id"]
MAY_BE_ABSENT = {"notebook", "work", "file_id"}
NUMBERS = {"mark", "out_of", "earned"}


@dataclass
class Row:
    """A row of either sheet, in which ``part`` may be headed "question". A new one has no ``number`` yet.

    ``work`` is a digest of the work that an override is for, and ``file_id`` is Canvas's for the upload.
    """

    student: str
    assignment: str
    part: str
    mark: float = nan
    out_of: float = nan
    comment: str = ""
    answer: str = ""
    guide: str = ""
    notebook: str = ""
    earned: float = nan
    work: str = ""
    file_id: str = ""
    number: int = 0

    @property
    def key(self) -> Key:
        return self.student, self.assignment, self.part

    @property
    def is_marked(self) -> bool:
        return not isnan(self.mark)


def field_of(column: str) -> str:
    return "part" if column == "question" else column


def as_float(text: str) -> float:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return nan


def places_in(page: Worksheet) -> dict[str, int]:
    """The number of the first column under each heading."""
    return {str(cell.value): cell.column for cell in reversed(page[1]) if cell.value is not None}


def our_page(book: Workbook, name: str, columns: list[str]) -> Worksheet:
    """It is named after its file. An older one is Sheet1, and one that was renamed is known by its columns."""
    titles = [page.title for page in book.worksheets]
    fitting = [one for one in titles if len(places_in(book[one]).keys() & columns) > len(columns) / 2]
    for names in [name], ["Sheet1"], fitting, titles:
        if len(names) == 1 and names[0] in (fitting or titles):
            return book[names[0]]
    raise ValueError(f"it is unclear which sheet holds the marks, so call that one {name!r}")


def write_cell(page: Worksheet, row: int, column: int, value: str | float) -> None:
    cell = page.cell(row, column)
    if isinstance(value, str):
        cell.value = plain(value, CELL_CHARACTERS) or None
        cell.data_type = "s" if cell.value else "n"  # and never a formula
    else:
        cell.value = None if isnan(value) else value


class Sheet:
    def __init__(self, path: Path, columns: list[str]) -> None:
        self.path, self.columns = path, columns
        self.rows: dict[Key, Row] = {}
        self.removed: list[Row] = []
        if path.exists():
            self.read()

    def read(self) -> None:
        try:
            page = our_page(load_workbook(self.path, data_only=True), self.path.stem, self.columns)
            places = {name: place for name, place in places_in(page).items() if name in self.columns}
            if lacking := [name for name in self.columns if name not in {*places, *MAY_BE_ABSENT}]:
                raise ValueError(f"it has no column {lacking[0]!r}")
        except (ValueError, KeyError, BadZipFile) as error:
            raise ValueError(f"{self.path} cannot be read ({error}). Restore it, or move it away.") from None
        for number, values in enumerate(page.iter_rows(min_row=2, values_only=True), 2):
            cells = {field_of(name): values[place - 1] for name, place in places.items()}
            texts = {name: "" if value is None else str(value) for name, value in cells.items()}
            if texts["part"]:
                self.take_in(number, texts)

    def take_in(self, number: int, texts: dict[str, str]) -> None:
        row = Row(current_label(texts.pop("student")), texts["assignment"], texts["part"], number=number)
        vars(row).update({name: as_float(text) if name in NUMBERS else text for name, text in texts.items()})
        where = f"{self.path}, row {number}"
        if (typed := texts["mark"].strip()) and not 0 <= row.mark <= row.out_of:
            raise ValueError(f"{where}: the mark {typed!r} is not a number from 0 to {row.out_of:g}.")
        if row.key in self.rows:
            raise ValueError(f"{where}: this {self.columns[2]} has two rows.")
        self.rows[row.key] = row

    def row(self, submission: Submission, part: str) -> Row:
        """It is added if it is new."""
        new = Row(submission.student.label, submission.assignment, part)
        row = self.rows.setdefault(new.key, new)
        row.file_id = next((str(file.file_id) for file in submission.files if file.file_id), row.file_id)
        return row

    def remove(self, row: Row) -> None:
        self.removed.append(self.rows.pop(row.key))

    def rename(self, row: Row, student: str) -> None:
        del self.rows[row.key]
        row.student = student
        self.rows[row.key] = row

    def save(self) -> None:
        """A row keeps its place, since the instructor's own cells may refer to it. A failure leaves the file whole."""
        if self.path.exists():
            page = our_page(book := load_workbook(self.path), self.path.stem, self.columns)
        else:
            page = (book := Workbook()).active
            page.title = self.path.stem
            page.append(self.columns)
        for name in self.columns:
            if name not in places_in(page):
                page.cell(1, page.max_column + 1, name)
        places = places_in(page)
        last = max(cell.row for cells in page.iter_rows() for cell in cells if cell.value is not None)
        for row in [*(Row("", "", "", number=one.number) for one in self.removed), *self.rows.values()]:
            if not row.number:
                row.number = last = last + 1
            for name in self.columns:
                write_cell(page, row.number, places[name], getattr(row, field_of(name)))
        target = self.path.resolve()
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            book.save(draft := Path(scratch, target.name))
            with uninterrupted():
                put_in_place(draft, target)
