"""Finding a table's separator and its header, from its first rows."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from statistics import median_high

from pu_lib.datasets.tables.files import SHEET_COLUMNS, SHEET_ROWS, QuoteError, Rows, RowSource, TableError

HEADER_WITHIN_ROWS = 100
LONGEST_SAMPLED_ROW = 1_000_000  # or each wrong separator would read all of a file that is past a limit


@dataclass(frozen=True)
class Layout:
    """``sample`` has the first rows, by line. The data follows ``header_line``, which is 0 if there is none."""

    source: RowSource
    sample: dict[int, list[str]]
    usual_width: int
    header_line: int = 0

    @property
    def names(self) -> list[str]:
        numbers = (f"column {i + 1}" for i in range(self.usual_width))
        return [name.strip() for name in self.sample.get(self.header_line, numbers)]


def filled_rows(rows: Rows) -> Rows:
    last_filled = 0
    for line, row in rows:
        if len(row) > SHEET_COLUMNS:
            raise TableError(f"this row has over {SHEET_COLUMNS:,} fields, which is the limit.", line)
        if "".join(row).strip():
            last_filled = line
            yield line, row
        elif line - last_filled > SHEET_ROWS:
            raise TableError(
                f"over {SHEET_ROWS:,} blank rows start here, which is the limit.", last_filled + 1
            )


def possible_layouts(sources: list[RowSource]) -> list[Layout]:
    """One for each separator or sheet, with no header yet."""
    layouts, fault = [], TableError("it is empty.")
    for source in sources:
        sample: dict[int, list[str]] = {}
        try:
            for line, row in islice(filled_rows(source.rows()), HEADER_WITHIN_ROWS):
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
    if len(sheets := sorted({each.source.description for each in layouts if not each.source.separator})) > 1:
        cause = f"{' and '.join(sheets)} each hold such a table."
        raise TableError(f"{cause} Save the one that you want as a file of its own.")


def likeliest_header(layouts: list[Layout], merit: Callable[[list[str]], int]) -> Layout:
    """The first full row of those with most merit. Spaces would split any sentence, so they come last."""

    def rank(layout: Layout) -> tuple[int, bool, int, int]:
        n_names, is_spaced = sum(map(bool, layout.names)), layout.source.separator == " "
        fullness = min(n_names, max(2, layout.usual_width // 2 + 1))
        return merit(layout.names) * (n_names > 1), not is_spaced, fullness, -layout.header_line

    ranks = [
        (rank(headed := replace(layout, header_line=line)), headed)
        for layout in layouts
        for line in islice(layout.sample, 1 if layout.source.separator == " " and layouts[1:] else None)
    ]
    (most, *_), best = max(ranks, key=lambda pair: pair[0])
    check_one_sheet([layout for (its_merit, *_), layout in ranks if its_merit == most > 0])
    return best


def without_header(layouts: list[Layout], n_columns: int) -> Layout:
    """Of the marks that split most rows, the separator is the first in a row, if it also gives the most fields."""
    if not (splits := [layout for layout in layouts if layout.usual_width >= n_columns]):
        raise TableError(f"the rows do not split into {n_columns} columns.", keyword="separator")
    check_one_sheet(splits)
    if len(splits) == 1 or splits[0].source.separator in ("\t", "::"):
        return splits[0]
    marks = [layout for layout in splits if layout.source.separator != " "]
    best, *others = sorted(marks, key=lambda layout: len(min(layout.sample.items())[1][0]))
    may_be_spaced = all(re.fullmatch(r"\S+ \S+ \d+,\d+", ",".join(row)) for row in best.sample.values())
    if may_be_spaced or any(other.usual_width >= best.usual_width for other in others):
        found = " or at ".join(repr(layout.source.separator) for layout in splits)
        raise TableError(f"the rows could be split at {found}.", keyword="separator")
    return best
