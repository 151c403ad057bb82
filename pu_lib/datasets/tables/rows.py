"""The rows under a header, with none lost to a stray quote or a wrong number of fields."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from pu_lib._common import Array
from pu_lib.datasets.tables.column_names import simplify
from pu_lib.datasets.tables.files import BadQuotes, BadTable, Reading, Rows
from pu_lib.datasets.tables.layout import Layout
from pu_lib.datasets.tables.values import NUMBER

T = TypeVar("T")


def id_shape(text: str) -> str:
    return re.sub(r"\d+", "0", text.strip())


def swallows_rows(row: list[str], layout: Layout, n_named: int) -> bool:
    """Whether a row of several lines is several rows between two stray quotes, and not a long comment."""
    lines: list[list[str]] = [[]]
    for cell in row:
        first, *others = re.split(r"\r\n?|\n", cell)
        lines[-1] += first.split(layout.reading.separator) if others else [first]
        lines += [text.split(layout.reading.separator) for text in others]
    wide = [cells for cells in lines if len(cells) >= n_named]
    rating, key = layout.columns.get("rating"), layout.columns.get("user", layout.columns["item"])
    shapes = Counter(id_shape(cells[key]) for cells in wide)

    def is_like_a_row(cells: list[str]) -> bool:
        if rating is not None and NUMBER.fullmatch(wide[0][rating].strip()):
            return bool(NUMBER.fullmatch(cells[rating].strip() or "0"))
        is_prose = any(cell.startswith(" ") for cell in cells[1:n_named])
        shape = id_shape(cells[key])
        return not is_prose or ("0" in shape and shapes[shape] > 1)

    return sum(map(is_like_a_row, wide)) > 1


def data_rows(layout: Layout) -> Rows:
    """The rows after the header, each as wide as it. Headers repeated by joining files are skipped."""
    width, item = len(layout.names), layout.columns["item"]
    n_named = max(i for i, name in enumerate(layout.names) if name.strip()) + 1
    header, is_text = list(map(simplify, layout.names)), layout.reading.separator is not None
    for line, row in layout.reading.rows():
        if line < layout.header_line:
            continue
        spans_lines = is_text and ("\n" in (text := "".join(row)) or "\r" in text)
        if spans_lines and swallows_rows(row, layout, n_named):
            raise BadQuotes(
                "a double quote here swallows the next lines, which look like rows. "
                "Remove it, or save the table as .xlsx.",
                line,
            )
        if len(row) != width:
            if is_text and (len(row) < n_named or "".join(row[width:]).strip()):
                cause = f"this row has {len(row)} fields, and the table has {n_named} columns."
                if spans_lines:
                    raise BadQuotes(f"{cause} Is a double quote not closed?", line)
                hint = " Put a value that holds the separator in double quotes." if len(row) > width else ""
                raise BadTable(cause + hint, line)
            row = (row + [""] * width)[:width]
        if row[item].lstrip("\ufeff") != layout.names[item] or list(map(simplify, row)) != header:
            yield line, row


@dataclass(frozen=True)
class Column:
    """Row i stands on ``lines[i]`` and holds ``texts[codes[i]]``. Each text is stored once, to save memory."""

    texts: list[str]
    codes: Array
    lines: Array

    def line_of(self, text: str) -> int:
        return int(self.lines[np.argmax(self.codes == self.texts.index(text))])

    def parsed(self, parse: Callable[[str], T]) -> list[T]:
        """A value for each of ``texts``."""
        values: list[T] = []
        try:
            for text in self.texts:
                values.append(parse(text))
        except BadTable as error:
            error.line = self.line_of(text)
            raise
        return values

    def rows(self, chosen: Array) -> "Column":
        kept, codes = np.unique(self.codes[chosen], return_inverse=True)
        return Column([self.texts[code] for code in kept], codes, self.lines[chosen])


def read_columns(layout: Layout, positions: Iterable[int]) -> dict[int, Column]:
    lines = array("i")
    coders: list[tuple[int, dict[str, int], array[int]]] = [(i, {}, array("i")) for i in set(positions)]
    for line, row in data_rows(layout):
        lines.append(line)
        for position, known, codes in coders:
            codes.append(known.setdefault(row[position], len(known)))
    if not lines:
        raise BadTable("there are no rows under the header.", layout.header_line)
    return {i: Column(list(known), np.asarray(codes), np.asarray(lines)) for i, known, codes in coders}


def with_either_quoting(read: Callable[[Layout], T], layout: Layout, readings: list[Reading]) -> T:
    """Quotes are taken for plain characters only in a TSV file, and only if they make no sense as quotes."""
    try:
        return read(layout)
    except BadQuotes:
        if layout.reading.separator != "\t" or any("\n" in name for name in layout.names):
            raise
    return read(replace(layout, reading=readings[-1]))
