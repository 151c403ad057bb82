"""The two sheets in which the instructor enters marks. They are edited in place, so all that was added stays."""

import io
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from math import isnan, nan
from pathlib import Path
from zipfile import BadZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.worksheet.worksheet import Worksheet

from pu_study.course.marking.written import printable
from pu_study.course.platforms.names import current_label
from pu_study.course.platforms.submissions import TOTAL, Submission
from pu_study.spreadsheet import CELL_CHARACTERS, write_safely

Key = tuple[str, str, str]
# The first three columns name a row, and the instructor fills in "mark" and "comment".
MARK_COLUMNS = ["mark", "out_of", "comment"]
WRITTEN = ["student", "assignment", "question", *MARK_COLUMNS, "answer", "guide", "notebook", "file_id"]
OVERRIDES = ["student", "assignment", "part", *MARK_COLUMNS, "earned", "work", "file_id"]
MAY_BE_ABSENT = {"notebook", "work", "file_id"}  # sheets of earlier releases lack these
NUMBER_COLUMNS = {"mark", "out_of", "earned"}


@dataclass
class Row:
    """A row of either sheet. In written.xlsx, the column for ``part`` has the title "question".

    ``work`` is a digest of the work that an override is for, and ``file_id`` is Canvas's id for the upload.
    ``number`` is the row's place in the sheet, or 0 if it has none yet.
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

    @property
    def is_filled_in(self) -> bool:
        return self.is_marked or bool(self.comment.strip())


def field_for(title: str) -> str:
    """Return the field of ``Row`` that holds the column with this title."""
    return "part" if title == "question" else title


def as_float(text: str) -> float:
    """Return the value of a typed number, with a decimal point or comma, or NaN if it is no number."""
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return nan


def column_numbers(page: Worksheet) -> dict[str, int]:
    """Return the number of the first column with each title."""
    numbers: dict[str, int] = {}
    for cell in page[1]:
        if cell.value is not None:
            numbers.setdefault(str(cell.value), cell.column)
    return numbers


def find_our_page(book: Workbook, name: str, columns: list[str]) -> Worksheet:
    """Return the page of the workbook that holds the marks. The instructor may have added others.

    Ours has the ``name`` of its file, or is Sheet1 if an earlier release wrote it. If it was renamed, it is the
    only page that has most of our columns.
    """
    candidates = []
    for page in book.worksheets:
        our_columns = column_numbers(page).keys() & columns
        if len(our_columns) > len(columns) / 2:
            candidates.append(page.title)
    if not candidates:
        candidates = [page.title for page in book.worksheets]

    for title in name, "Sheet1":
        if title in candidates:
            return book[title]
    if len(candidates) == 1:
        return book[candidates[0]]
    raise ValueError(f"it is unclear which sheet holds the marks, so call that one {name!r}")


def write_cell(page: Worksheet, row: int, column: int, value: str | float) -> None:
    """Write a number or a text. NaN and an empty text leave the cell empty, and text is never a formula."""
    cell = page.cell(row, column)
    if isinstance(value, str):
        cell.value = printable(value, CELL_CHARACTERS) or None
        cell.data_type = "s" if cell.value else "n"
    else:
        cell.value = None if isnan(value) else value


class Sheet:
    """The rows of written.xlsx or overrides.xlsx. Changes reach the disk with ``save``."""

    def __init__(self, path: Path, columns: list[str]) -> None:
        self.path = path
        self.columns = columns
        self.rows: dict[Key, Row] = {}
        self.removed: list[Row] = []
        self.rows_without_part: list[Row] = []
        self.read_by_this_run: set[Key] = set()
        if path.exists():
            self.read()

    @property
    def part_title(self) -> str:
        return self.columns[2]

    def read(self) -> None:
        try:
            book = load_workbook(self.path, data_only=True)
            page = find_our_page(book, self.path.stem, self.columns)
            numbers = column_numbers(page)
            for title in self.columns:
                if title not in numbers and title not in MAY_BE_ABSENT:
                    raise ValueError(f"it has no column {title!r}")
        except (ValueError, KeyError, BadZipFile) as error:
            raise ValueError(f"{self.path} cannot be read ({error}). Restore it, or move it away.") from None

        titles = [title for title in self.columns if title in numbers]
        for number, values in enumerate(page.iter_rows(min_row=2, values_only=True), 2):
            texts = {}
            for title in titles:
                value = values[numbers[title] - 1]
                texts[field_for(title)] = "" if value is None else str(value)
            self.read_row(number, texts)

    def read_row(self, number: int, texts: dict[str, str]) -> None:
        """Add a row, given the text of each of its cells. Refuse an impossible mark."""
        row = Row("", "", "", number=number)
        for name, text in texts.items():
            setattr(row, name, as_float(text) if name in NUMBER_COLUMNS else text)
        row.student = current_label(row.student)
        if not row.part:
            if row.student and row.is_filled_in:
                self.rows_without_part.append(row)
            return

        typed_mark = texts["mark"].strip()
        if typed_mark:
            self.check_mark(row, typed_mark)

        # The instructor may have added a row without seeing ours. Then the one that is filled in counts.
        twin = self.rows.get(row.key)
        if twin and twin.is_filled_in and row.is_filled_in:
            raise ValueError(f"{self.path}, row {number}: this {self.part_title} has two rows.")
        if twin and not row.is_filled_in:
            self.removed.append(row)
            return
        if twin:
            self.remove(twin)
        self.rows[row.key] = row

    def check_mark(self, row: Row, typed_mark: str) -> None:
        """Refuse a mark that is not between 0 and the row's ``out_of``, which an added row may leave empty."""
        if row.is_marked and row.mark >= 0 and not row.mark > row.out_of:
            return
        allowed = "0 or more" if isnan(row.out_of) else f"from 0 to {row.out_of:g}"
        raise ValueError(f"{self.path}, row {row.number}: the mark {typed_mark!r} is not a number {allowed}.")

    def row(self, submission: Submission, part: str, *, is_read: bool = True) -> Row:
        """Return the row for a part of a submission. It is added if it is new.

        ``is_read`` says that what the instructor entered there will count in this run.
        """
        new = Row(submission.student.label, submission.assignment, part)
        row = self.rows.setdefault(new.key, new)
        file_ids = [file.file_id for file in submission.files if file.file_id]
        if file_ids:
            row.file_id = str(file_ids[0])
        if is_read:
            self.read_by_this_run.add(row.key)
        return row

    def remove(self, row: Row) -> None:
        self.removed.append(self.rows.pop(row.key))

    def rename(self, row: Row, student: str) -> None:
        del self.rows[row.key]
        row.student = student
        self.rows[row.key] = row

    def describe_unused_rows(self, submissions: list[Submission], assignments: Collection[str]) -> list[str]:
        """Return a line for each row that is filled in, but counted for nothing in this run."""
        due = {submission.assignment for submission in submissions}
        with_notebook = {(one.student.label, one.assignment) for one in submissions if one.notebook}
        unread = [row for key, row in self.rows.items() if key not in self.read_by_this_run]
        n_for_other_assignments: Counter[str] = Counter()
        lines = []
        for row in [*self.rows_without_part, *unread]:
            if not row.is_filled_in:
                continue
            if row.assignment in assignments and row.assignment not in due:
                n_for_other_assignments[row.assignment] += 1
                continue

            if row.assignment not in assignments:
                reason = f"there is no assignment {row.assignment!r}"
            elif not row.part:
                reason = f"it has nothing under {self.part_title!r}"
            elif (row.student, row.assignment) in with_notebook:
                reason = f"this sheet has no {self.part_title} {row.part!r} for {row.assignment}"
            else:
                reason = (
                    f"this run has no notebook from {row.student!r}. "
                    f"Without one, only a mark for {TOTAL!r} in overrides.xlsx counts"
                )
            lines.append(f"{self.path}, row {row.number}, is not used: {reason}.")
        for assignment, n_rows in n_for_other_assignments.items():
            lines.append(
                f"{self.path} also keeps {n_rows} entries for {assignment}, which this run does not mark."
            )
        return lines

    def open_for_writing(self) -> tuple[Workbook, Worksheet]:
        """Return the workbook with its formulas, or a new one, and our page in it with all our columns."""
        if self.path.exists():
            book = load_workbook(self.path)
            page = find_our_page(book, self.path.stem, self.columns)
        else:
            book = Workbook()
            page = book.active
            page.title = self.path.stem
            page.append(self.columns)
        for title in self.columns:
            if title not in column_numbers(page):
                page.cell(1, page.max_column + 1, title)
        return book, page

    def save(self) -> None:
        """Write the rows. Each keeps its place, since the instructor's own cells may refer to it."""
        book, page = self.open_for_writing()
        numbers = column_numbers(page)
        last_row = max(cell.row for cells in page.iter_rows() for cell in cells if cell.value is not None)
        emptied = [Row("", "", "", number=row.number) for row in self.removed if row.number]
        for row in [*emptied, *self.rows.values()]:
            if not row.number:
                last_row += 1
                row.number = last_row
            for title in self.columns:
                write_cell(page, row.number, numbers[title], getattr(row, field_for(title)))

        content = io.BytesIO()
        book.save(content)
        write_safely(self.path, content.getvalue())
