"""The rows under a header, as columns of text. None is lost without being counted."""

import io
import re
from array import array
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd

from pu_lib._common import Array
from pu_lib.datasets.tables.files import LONG_ROW, MAX_ROW_CHARACTERS, QuoteError, Rows, TableError
from pu_lib.datasets.tables.layout import Layout, filled_rows
from pu_lib.datasets.tables.values import NUMBER, as_categorical, matches, tidy

TOTAL = re.compile(
    r"(?i)((grand |sub-? ?)?total[es]?|sum|average|mean|summe|gesamt|totaal|итого|合计|合計):?"
)


def swallows_rows(row: list[str], separator: str, n_columns: int) -> bool:
    """Whether a row of several lines is several rows between two stray quotes, and not a long comment."""
    text = separator.join(cell if "\n" in cell else cell.replace(separator, "") for cell in row)
    wide = [cells for line in text.split("\n") if len(cells := line.split(separator)) >= n_columns]
    if numeric := [i for i in range(n_columns) if wide and NUMBER.fullmatch(wide[0][i].strip())]:
        return any(NUMBER.fullmatch(cells[i].strip() or "0") for cells in wide[1:] for i in numeric)
    shapes = Counter(re.sub(r"\d+", "0", cells[0].strip()) for cells in wide)
    n_not_prose = sum(not any(cell.startswith(" ") for cell in cells[1:n_columns]) for cells in wide)
    return n_not_prose > 1 or any("0" in shape and n > 1 for shape, n in shapes.items())


def checked_rows(rows: Rows, layout: Layout) -> Rows:
    """The rows under the header, each as wide as it. A total, or a note under the table, may be shorter."""
    width, separator = len(layout.names), layout.source.separator
    n_columns = max(i for i, name in enumerate(layout.names) if name) + 1
    for line, row in filled_rows(rows):
        if line <= layout.header_line:
            continue
        if len(text := "".join(row)) > MAX_ROW_CHARACTERS:
            raise TableError(LONG_ROW, line)
        if "\n" in text and (len(row) < n_columns or swallows_rows(row, separator, n_columns)):
            cause = "a double quote here swallows the next lines, which look like rows."
            raise QuoteError(f"{cause} Remove it, or save the table as .xlsx.", line)
        if len(row) != width and separator:
            is_note = TOTAL.fullmatch(row[0].strip()) or (len(row) == 1 and not re.search(r"[\t;|,]\S", text))
            if "".join(row[width:]).strip() or (len(row) < n_columns and not is_note):
                hint = " Put a value that holds the separator in double quotes." * (len(row) > width)
                raise TableError(
                    f"this row has {len(row)} fields, and the table has {n_columns}.{hint}", line
                )
        yield line, row if len(row) == width else (row + [""] * width)[:width]


def as_table(columns: dict[int, tuple[Array, Iterable[str]]], lines: Array) -> pd.DataFrame:
    """From each column's codes and distinct texts."""
    tidied = {i: as_categorical(codes, map(tidy, texts)) for i, (codes, texts) in columns.items()}
    return pd.DataFrame(tidied, lines, copy=False)


def read_row_by_row(rows: Rows, layout: Layout, positions: list[int]) -> pd.DataFrame:
    """pandas would pad a short row without a word, and does not say on which line a row stands."""
    lines, columns = array("i"), [(i, array("i"), dict[str, int]()) for i in positions]
    for line, row in checked_rows(rows, layout):
        lines.append(line)
        for i, codes, code_of in columns:
            codes.append(code_of.setdefault(row[i], len(code_of)))
    if not lines:
        raise TableError("there are no rows under the header.", layout.header_line)
    return as_table({i: (np.asarray(codes), code_of) for i, codes, code_of in columns}, np.asarray(lines))


def is_regular(layout: Layout) -> bool:
    """Whether no row needs checking: there is no quote and no empty first cell, and all lines are equally wide."""
    content, mark = layout.source.content, layout.source.separator.encode()
    if mark not in (b",", b";", b"|", b"\t") or b"\n" + mark in content or b"\n " in content:
        return False
    skeleton = content.translate(None, bytes(set(range(256)) - set(mark + b'"\n')))
    return skeleton == (mark * (len(layout.names) - 1) + b"\n") * skeleton.count(b"\n")


def read_at_once(layout: Layout, positions: list[int]) -> pd.DataFrame:
    content, n_above = io.BytesIO(layout.source.content), layout.header_line
    where = {"sep": layout.source.separator, "header": None, "skiprows": n_above, "usecols": positions}
    # With dtype="category", pandas 3.1 reads 007 as 7. Its own small chunks would store each text many times.
    chunks = pd.read_csv(content, **where, dtype=object, na_filter=False, low_memory=False, chunksize=10**6)
    cells = pd.concat(chunks)
    lines = np.arange(len(cells), dtype=np.int32) + n_above + 1
    return as_table({i: pd.factorize(cells.pop(i).to_numpy()) for i in positions}, lines)


def read_columns(layout: Layout, wanted: list[int]) -> pd.DataFrame:
    """The first column and those wanted, as categoricals by position, with line numbers as the index."""
    positions, source = sorted({0, *wanted}), layout.source
    if is_regular(layout) and max(layout.sample) > layout.header_line:
        return read_at_once(layout, positions)
    try:
        return read_row_by_row(source.rows(), layout, positions)
    except QuoteError:
        if source.separator != "\t" or "\n" in "".join(layout.names):
            raise
    # Many programs write tabs with no quoting. A quote is then a character: "Weird Al" Yankovic.
    return read_row_by_row(source.rows(quotes=False), layout, positions)


def rows_of_no_data(table: pd.DataFrame, layout: Layout, has_no_id: Array) -> dict[str, Array]:
    """A band may be called Total. A table's total has no id, or else stands alone at the table's end."""
    is_header = np.all([table[i].isin([name := tidy(layout.names[i]), f'"{name}"']) for i in table], axis=0)
    if (is_total := matches(table[0], TOTAL)).any():
        is_last = np.append((is_total | is_header | has_no_id)[1:], True)
        changes = np.diff(table[0].cat.codes, prepend=-1, append=-1) != 0
        is_total &= has_no_id | (is_last & changes[:-1] & changes[1:])
    return {"a repeated header": is_header, "a total": is_total, "no id": has_no_id}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def leave_out(table: pd.DataFrame, kinds: dict[str, Array]) -> tuple[pd.DataFrame, list[str]]:
    """The other rows, and how many there were of each kind. A row counts under the first kind that it is."""
    is_kept, counts = np.ones(len(table), dtype=bool), []
    for kind, is_kind in kinds.items():
        if len(lines := table.index[is_kind & is_kept]):
            counts.append(
                f"{counted(len(lines), 'row')} with {kind} (line {lines[0]}{' and on' * (len(lines) > 1)})"
            )
            is_kept &= ~is_kind
    if not is_kept.any():
        raise TableError(f"nothing is left after {', '.join(counts)}.")
    if counts:
        table = pd.DataFrame({i: table[i][is_kept].cat.remove_unused_categories() for i in table})
    return table, counts
