"""Finding a table's separator and its header, from its first rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from statistics import median_high

from pu_lib.datasets.tables.errors import TableError
from pu_lib.datasets.tables.files import LONG_ROW, SHEET_COLUMNS, SHEET_ROWS, Source

HEADER_WITHIN_ROWS = 100
LONGEST_SAMPLED_ROW = 1_000_000  # or each wrong separator would read all of a file that is past a limit


class QuoteError(TableError):
    """A double quote that makes no sense as a quote."""


@dataclass(frozen=True)
class Layout:
    """A source with its header. ``sample`` has the first rows, by line. ``header_line`` is 0 with no header."""

    source: Source
    sample: dict[int, list[str]]
    usual_width: int
    header_line: int = 0

    @cached_property
    def names(self) -> list[str]:
        """The columns' names. A blank or repeated one gets its column's number, as in ``score #4``."""
        header = self.sample.get(self.header_line, ["column"] * self.usual_width)
        cells = [cell.strip() for cell in header]
        counts = Counter(cells)
        return [
            cell if cell and counts[cell] == 1 else f"{cell} #{number}"
            for number, cell in enumerate(cells, start=1)
        ]

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each column's position, by its name."""
        return {name: position for position, name in enumerate(self.names)}

    def first_cells(self, name: str) -> list[str]:
        """Give a column's cells in the sampled rows under the header."""
        position = self.positions[name]
        rows = [row for line, row in self.sample.items() if line > self.header_line]
        return [row[position].strip() for row in rows if position < len(row)]


def is_unnamed(name: str) -> bool:
    """Tell whether one of ``Layout.names`` stands for a blank cell of the header."""
    return name.startswith(" #")


def numbered_rows(source: Source) -> Iterator[tuple[int, list[str]]]:
    """Give each row with the line on which it starts. A blank row is an empty list."""
    text = io.TextIOWrapper(io.BytesIO(source.content), "utf-8")
    reader = csv.reader(text, **source.dialect, strict=True)
    line = 1
    last_filled_line = 0
    try:
        for row in reader:
            if len(row) > SHEET_COLUMNS:
                raise TableError(f"this row has over {SHEET_COLUMNS:,} fields, which is the limit.", line)
            if "".join(row).strip():
                last_filled_line = line
                yield line, row
            elif line - last_filled_line > SHEET_ROWS:
                cause = f"over {SHEET_ROWS:,} blank rows start here, which is the limit."
                raise TableError(cause, last_filled_line + 1)
            else:
                yield line, []
            line = reader.line_num + 1
    except csv.Error as error:
        if "limit" in str(error):
            raise QuoteError(f"{LONG_ROW} Is a quote not closed?", line) from None
        raise QuoteError(f"a double quote is not closed, or stands inside a value ({error}).", line) from None


def first_rows(source: Source) -> tuple[dict[int, list[str]], TableError | None]:
    """Give the first rows that are not blank, by line, and the fault that stopped the reading, if one did."""
    sample: dict[int, list[str]] = {}
    try:
        for line, row in numbered_rows(source):
            if row:
                sample[line] = row
            if len(sample) == HEADER_WITHIN_ROWS or sum(map(len, row)) > LONGEST_SAMPLED_ROW:
                break
    except TableError as fault:
        # The wrong separator makes good rows look bad. But a limit that is passed at once is passed with any.
        may_be_wrong_separator = sample or isinstance(fault, QuoteError) or source.separator == " "
        if not may_be_wrong_separator:
            raise
        return sample, fault
    return sample, None


def possible_layouts(sources: list[Source]) -> list[Layout]:
    """Make a layout, with no header yet, for each separator or sheet that gives some rows."""
    layouts = []
    last_fault = TableError("it is empty.")
    for source in sources:
        sample, fault = first_rows(source)
        last_fault = fault or last_fault
        if sample:
            usual_width = median_high(len(row) for row in sample.values())
            layouts.append(Layout(source, sample, usual_width))
    if not layouts:
        raise last_fault
    return layouts


def check_one_sheet(layouts: list[Layout]) -> None:
    """Refuse a workbook in which several sheets could be the table."""
    sheets = sorted({layout.source.description for layout in layouts if layout.source.sheet})
    if len(sheets) > 1:
        raise TableError(f"{' and '.join(sheets)} each hold such a table. Save one as a file of its own.")


def splits_first_row_like_the_rest(layout: Layout) -> bool:
    first_row = layout.sample[min(layout.sample)]
    return len(first_row) == layout.usual_width > 1


def likeliest_header(layouts: list[Layout], merit: Callable[[list[str]], float]) -> Layout:
    """Choose the separator and the row that make the best header. ``merit`` says how well a row names columns."""

    def header_merit(layout: Layout) -> float:
        row = layout.sample[layout.header_line]
        return merit(row) if len(row) > 1 else 0

    def rank(layout: Layout) -> tuple[float, bool, int, int]:
        is_not_split_at_spaces = layout.source.separator != " "  # spaces would split any sentence
        n_filled = sum(map(bool, layout.sample[layout.header_line]))
        fullness = min(n_filled, max(2, layout.usual_width // 2 + 1))  # over half full is full enough
        earliness = -layout.header_line
        return header_merit(layout), is_not_split_at_spaces, fullness, earliness

    # Spaces also split a name such as "Lineitem sku", so they give way to a separator that fits the first row.
    others = [layout for layout in layouts if layout.source.separator != " "]
    if any(map(splits_first_row_like_the_rest, others)):
        layouts = others

    best_of_each = []
    for layout in layouts:
        lines = list(layout.sample)
        if layout.source.separator == " " and len(layouts) > 1:
            lines = lines[:1]
        with_each_header = [replace(layout, header_line=line) for line in lines]
        best_of_each.append(max(with_each_header, key=rank))
    best = max(best_of_each, key=rank)
    if header_merit(best) > 0:
        check_one_sheet([layout for layout in best_of_each if header_merit(layout) == header_merit(best)])
    return best


def first_field_length(layout: Layout) -> int:
    """Say how far into the first row the separator first stands."""
    first_row = layout.sample[min(layout.sample)]
    return len(first_row[0])


def without_header(layouts: list[Layout], n_columns: int) -> Layout:
    """Choose the separator of a table with no header, which needs at least this many columns."""
    wide_enough = [layout for layout in layouts if layout.usual_width >= n_columns]
    if not wide_enough:
        raise TableError(f"the rows do not split into {n_columns} columns.", keyword="separator")
    check_one_sheet(wide_enough)
    # Tabs and double colons are tried first, and hardly ever stand inside a value.
    if len(wide_enough) == 1 or wide_enough[0].source.separator not in ";|,":
        return wide_enough[0]

    # In "7,12,Comedy|Kids" the comma comes first, and also gives the most fields. Anything less is a doubt.
    punctuated = [layout for layout in wide_enough if layout.source.separator != " "]
    best, *others = sorted(punctuated, key=first_field_length)
    has_a_rival = any(other.usual_width >= best.usual_width for other in others)
    may_be_spaced = all(re.fullmatch(r"\S+ \S+ \d+,\d+", ",".join(row)) for row in best.sample.values())
    if has_a_rival or may_be_spaced:
        found = " or at ".join(repr(layout.source.separator) for layout in wide_enough)
        raise TableError(f"the rows could be split at {found}.", keyword="separator")
    return best
