"""The rows under a header, as columns of text. pandas reads them, after a check that it would lose none."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from pu_lib._common import Array
from pu_lib.datasets.tables.errors import TableError
from pu_lib.datasets.tables.files import LONG_ROW, MAX_ROW_CHARACTERS
from pu_lib.datasets.tables.layout import Layout, QuoteError, numbered_rows
from pu_lib.datasets.tables.left_out import TOTAL
from pu_lib.datasets.tables.values import respelled, tidy

ROWS_IN_A_CHUNK = 10**6  # pandas' own small chunks would store each text many times


def is_regular(layout: Layout) -> bool:
    """Tell whether no row needs checking: there is no quote, no empty first cell, and all lines are equally wide."""
    content = layout.source.content
    separator = layout.source.separator.encode()
    if separator == b" " or b"\n" + separator in content or b"\n " in content:
        return False
    other_bytes = bytes(set(range(256)) - set(separator + b'"\n'))
    skeleton = content.translate(None, other_bytes)
    regular_line = separator * (len(layout.names) - 1) + b"\n"
    return skeleton == regular_line * skeleton.count(b"\n")


def border_pattern(layout: Layout, header: list[str]) -> re.Pattern[str]:
    """Match a separator that parts two fields, and not the comma of a sentence.

    In prose a space follows each comma. In a table it does so only if it does in the header.
    """
    separator = layout.source.separator
    header_is_spaced = (
        len(header) > 1 and f"{separator} {header[1]}".encode() in layout.source.content[:10_000]
    )
    return re.compile(re.escape(separator) + ("" if header_is_spaced else "(?! )"))


def check_no_swallowed_rows(
    row: list[str], text: str, border: re.Pattern[str], width: int, line: int
) -> None:
    """Refuse a quoted value of several lines, if those lines look like rows of the table."""
    n_full_lines = sum(len(border.findall(part)) >= width - 1 for part in text.split("\n"))
    if n_full_lines > 1 or len(row) < width:
        cause = "a double quote here swallows the next lines, which look like rows."
        raise QuoteError(f"{cause} Remove it, or save the table as .xlsx.", line)


def check_width(row: list[str], header: list[str], width: int, line: int) -> None:
    """Refuse a row with values past the header's end, or with too few, unless it is a total or a note."""
    is_total = TOTAL.fullmatch(row[0].strip())
    is_note = len(row) == 1 and not re.search(r"[\t;|,]\S", row[0])
    is_too_long = bool("".join(row[len(header) :]).strip())
    is_too_short = len(row) < width and not (is_total or is_note)
    if is_too_long or is_too_short:
        hint = " Put a value that holds the separator in double quotes." if is_too_long else ""
        raise TableError(f"this row has {len(row)} fields, and the table has {width}.{hint}", line)


def checked_lines(layout: Layout) -> Iterator[int]:
    """Check each row, and give its line, or 0 if it is blank. pandas would pad a short row without a word."""
    header = layout.sample.get(layout.header_line, layout.names)
    width = max(number for number, name in enumerate(header, start=1) if name.strip())
    border = border_pattern(layout, header)
    separator = layout.source.separator
    for line, row in numbered_rows(layout.source):
        yield line if row else 0
        if not row or line <= layout.header_line or layout.source.sheet:
            continue
        text = separator.join(row)
        if len(text) > MAX_ROW_CHARACTERS:
            raise TableError(LONG_ROW, line)
        if "\n" in text:
            check_no_swallowed_rows(row, text, border, width, line)
        if len(row) != len(header):
            check_width(row, header, width, line)


def line_numbers(layout: Layout) -> Array:
    """Give the line on which each row of the file starts, or 0 for a blank row."""
    if is_regular(layout):
        return np.arange(1, layout.source.content.count(b"\n") + 1, dtype=np.int32)
    return np.fromiter(checked_lines(layout), np.int32)


def cells_as_text(layout: Layout, wanted: set[str]) -> pd.DataFrame:
    """Read these columns of every row of the file, with the header and the blank rows."""
    source = layout.source
    # pandas takes the table's width from its first line, which in the file may be a short title.
    full_width_line = source.separator.join("x" * len(layout.names)).encode() + b"\n"
    chunks = pd.read_csv(
        io.BytesIO(full_width_line + source.content),
        **source.dialect,
        header=0,
        names=layout.names,
        usecols=wanted,
        index_col=False,
        dtype=object,  # with "category", pandas 3.1 reads 007 as 7
        na_filter=False,
        skip_blank_lines=False,
        low_memory=False,
        chunksize=ROWS_IN_A_CHUNK,
    )
    return pd.concat(chunks)


def read_columns(layout: Layout, wanted: list[str]) -> pd.DataFrame:
    """Read the first column and those wanted, as categoricals, with line numbers as the index."""
    try:
        lines = line_numbers(layout)
    except QuoteError:
        if layout.source.separator != "\t" or "\n" in "".join(layout.names):
            raise
        # Many programs write tabs with no quoting. A quote is then a character: "Weird Al" Yankovic.
        unquoted = replace(layout.source, has_quotes=False)
        return read_columns(replace(layout, source=unquoted), wanted)

    is_under_header = lines > layout.header_line
    if not is_under_header.any():
        raise TableError("there are no rows under the header.", layout.header_line)
    cells = cells_as_text(layout, {layout.names[0], *wanted})
    columns = {}
    for name in list(cells):
        codes, texts = pd.factorize(cells.pop(name).to_numpy()[is_under_header])
        columns[name] = respelled(codes, texts, tidy)
    return pd.DataFrame(columns, lines[is_under_header], copy=False)
