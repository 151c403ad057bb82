"""Finding a table's separator and its header, from its first rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from statistics import median_high

from pu_lib.datasets.tables.errors import TableError
from pu_lib.datasets.tables.files import LONG_ROW, SHEET_COLUMNS, SHEET_ROWS, Source

HEADER_WITHIN_ROWS = 100
LONGEST_SAMPLED_ROW = 1_000_000  # or each wrong separator would read all of a file that is past a limit


class QuoteError(TableError):
    """A double quote that makes no sense as a quote."""


@dataclass(frozen=True)
class Layout:
    """``sample`` has the first rows, by line. The data follows ``header_line``, which is 0 if there is none."""

    source: Source
    sample: dict[int, list[str]]
    usual_width: int
    header_line: int = 0

    @property
    def names(self) -> list[str]:
        """A blank or repeated name gets its column's number."""
        cells = [cell.strip() for cell in self.sample.get(self.header_line, ["column"] * self.usual_width)]
        counts = Counter(cells)
        return [
            cell if cell and counts[cell] == 1 else f"{cell} #{i}" for i, cell in enumerate(cells, start=1)
        ]


def is_unnamed(name: str) -> bool:
    """Whether one of ``Layout.names`` stands for a blank cell of the header."""
    return name.startswith(" #")


def numbered_rows(source: Source) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line on which it starts. A blank row is an empty list."""
    reader = csv.reader(io.TextIOWrapper(io.BytesIO(source.content), "utf-8"), **source.dialect, strict=True)
    line, last_filled = 1, 0
    try:
        for row in reader:
            if len(row) > SHEET_COLUMNS:
                raise TableError(f"this row has over {SHEET_COLUMNS:,} fields, which is the limit.", line)
            if "".join(row).strip():
                last_filled = line
            elif line - last_filled > SHEET_ROWS:
                raise TableError(
                    f"over {SHEET_ROWS:,} blank rows start here, which is the limit.", last_filled + 1
                )
            yield line, row if last_filled == line else []
            line = reader.line_num + 1
    except csv.Error as error:
        cause = f"a double quote is not closed, or stands inside a value ({error})."
        raise QuoteError(f"{LONG_ROW} Is a quote not closed?" if "limit" in cause else cause, line) from None


def possible_layouts(sources: list[Source]) -> list[Layout]:
    """One for each separator or sheet, with no header yet."""
    layouts, fault = [], TableError("it is empty.")
    for source in sources:
        sample: dict[int, list[str]] = {}
        try:
            for line, row in islice((pair for pair in numbered_rows(source) if pair[1]), HEADER_WITHIN_ROWS):
                sample[line] = row
                if sum(map(len, row)) > LONGEST_SAMPLED_ROW:
                    break
        except TableError as error:  # the wrong separator makes good rows look bad
            if not (sample or isinstance(error, QuoteError) or source.separator == " "):
                raise
            fault = error
        if sample:
            layouts.append(Layout(source, sample, median_high(map(len, sample.values()))))
    if not layouts:
        raise fault
    return layouts


def check_one_sheet(layouts: list[Layout]) -> None:
    if len(sheets := sorted({each.source.description for each in layouts if each.source.sheet})) > 1:
        raise TableError(f"{' and '.join(sheets)} each hold such a table. Save one as a file of its own.")


def likeliest_header(layouts: list[Layout], merit: Callable[[list[str]], float]) -> Layout:
    """The first full row of those with most merit. Spaces would split any sentence, so they come last."""

    def rank(layout: Layout) -> tuple[float, bool, int, int]:
        row = layout.sample[layout.header_line]
        fullness = min(sum(map(bool, row)), max(2, layout.usual_width // 2 + 1))
        return merit(row) * (len(row) > 1), layout.source.separator != " ", fullness, -layout.header_line

    bests = []
    for layout in layouts:
        lines = islice(layout.sample, 1 if layout.source.separator == " " and layouts[1:] else None)
        bests.append(max((replace(layout, header_line=line) for line in lines), key=rank))
    best = max(bests, key=rank)
    check_one_sheet([layout for layout in bests if rank(layout)[0] == rank(best)[0] > 0])
    return best


def without_header(layouts: list[Layout], n_columns: int) -> Layout:
    """Of the marks that split most rows, the separator is the first in a row, if it also gives the most fields."""
    if not (splits := [layout for layout in layouts if layout.usual_width >= n_columns]):
        raise TableError(f"the rows do not split into {n_columns} columns.", keyword="separator")
    check_one_sheet(splits)
    if len(splits) == 1 or splits[0].source.separator not in ";|,":
        return splits[0]
    marks = [layout for layout in splits if layout.source.separator != " "]
    best, *others = sorted(marks, key=lambda layout: len(min(layout.sample.items())[1][0]))
    may_be_spaced = all(re.fullmatch(r"\S+ \S+ \d+,\d+", ",".join(row)) for row in best.sample.values())
    if may_be_spaced or any(other.usual_width >= best.usual_width for other in others):
        found = " or at ".join(repr(layout.source.separator) for layout in splits)
        raise TableError(f"the rows could be split at {found}.", keyword="separator")
    return best
