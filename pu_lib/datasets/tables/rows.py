"""The rows under a header, as columns of text. None is lost without being counted."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from pu_lib._common import Array, warn
from pu_lib.datasets.tables.errors import TableError
from pu_lib.datasets.tables.files import LONG_ROW, MAX_ROW_CHARACTERS
from pu_lib.datasets.tables.layout import Layout, QuoteError, is_unnamed, numbered_rows
from pu_lib.datasets.tables.values import matches, respelled, tidy

TOTAL = re.compile(
    r"(?i)((grand |sub-? ?)?total[es]?|sum|average|mean|summe|gesamt|totaal|итого|合计|合計):?"
)


def is_regular(layout: Layout) -> bool:
    """Whether no row needs checking: there is no quote and no empty first cell, and all lines are equally wide."""
    content, mark = layout.source.content, layout.source.separator.encode()
    skeleton = content.translate(None, bytes(set(range(256)) - set(mark + b'"\n')))
    is_even = skeleton == (mark * (len(layout.names) - 1) + b"\n") * skeleton.count(b"\n")
    return is_even and mark != b" " and b"\n" + mark not in content and b"\n " not in content


def checked_lines(layout: Layout) -> Iterator[int]:
    """The line of each row, or 0 if it is blank. pandas would pad a short row without a word."""
    header, mark = layout.sample.get(layout.header_line, layout.names), layout.source.separator
    width = max(i for i, name in enumerate(header, start=1) if name.strip())
    # In prose a space follows each comma. In a table it does so only if it does in the header.
    is_spaced = f"{mark} {header[1:2] and header[1]}".encode() in layout.source.content[:10_000]
    border = re.compile(re.escape(mark) + ("" if is_spaced else "(?! )"))
    for line, row in numbered_rows(layout.source):
        yield line if row else 0
        if not row or line <= layout.header_line or layout.source.sheet:
            continue
        if len(text := mark.join(row)) > MAX_ROW_CHARACTERS:
            raise TableError(LONG_ROW, line)
        if "\n" in text:
            n_rows = sum(len(border.findall(part)) >= width - 1 for part in text.split("\n"))
            if n_rows > 1 or len(row) < width:
                cause = "a double quote here swallows the next lines, which look like rows."
                raise QuoteError(f"{cause} Remove it, or save the table as .xlsx.", line)
        if len(row) != len(header):
            is_note = TOTAL.fullmatch(row[0].strip()) or (len(row) == 1 and not re.search(r"[\t;|,]\S", text))
            if "".join(row[len(header) :]).strip() or (len(row) < width and not is_note):
                hint = " Put a value that holds the separator in double quotes." * (len(row) > width)
                raise TableError(f"this row has {len(row)} fields, and the table has {width}.{hint}", line)


def read_columns(layout: Layout, wanted: list[str]) -> pd.DataFrame:
    """The first column and those wanted, as categoricals, with line numbers as the index."""
    source, names = layout.source, layout.names
    try:
        numbers = range(1, source.content.count(b"\n") + 1) if is_regular(layout) else checked_lines(layout)
        lines = np.fromiter(numbers, np.int32)
    except QuoteError:
        if source.separator != "\t" or "\n" in "".join(names):
            raise
        # Many programs write tabs with no quoting. A quote is then a character: "Weird Al" Yankovic.
        return read_columns(replace(layout, source=replace(source, has_quotes=False)), wanted)
    if not (is_data := lines > layout.header_line).any():
        raise TableError("there are no rows under the header.", layout.header_line)
    # With dtype="category", pandas 3.1 reads 007 as 7. Its own small chunks would store each text many times.
    as_text = {"dtype": object, "na_filter": False, "skip_blank_lines": False, "low_memory": False}
    columns = {"header": 0, "names": names, "usecols": {names[0], *wanted}, "index_col": False}
    content = io.BytesIO(source.separator.join("x" * len(names)).encode() + b"\n" + source.content)
    cells = pd.concat(pd.read_csv(content, **source.dialect, **as_text, **columns, chunksize=10**6))
    table = {}
    for name in list(cells):
        codes, texts = pd.factorize(cells.pop(name).to_numpy()[is_data])
        table[name] = respelled(codes, texts, tidy)
    return pd.DataFrame(table, lines[is_data], copy=False)


def rows_of_no_data(table: pd.DataFrame, has_no_id: Array) -> dict[str, Array]:
    """A band may be called Total. A table's total has no id, or else stands alone at the table's end."""
    is_header = np.ones(len(table), dtype=bool)
    for name in table:
        is_header &= (
            table[name].isin([""] if is_unnamed(name) else [tidy(name), f'"{tidy(name)}"']).to_numpy()
        )
    if (is_total := matches(first := table.iloc[:, 0], TOTAL)).any():
        is_last = np.append((is_total | is_header | has_no_id)[1:], True)
        changes = np.diff(first.cat.codes, prepend=-1, append=-1) != 0
        is_total &= has_no_id | (is_last & changes[:-1] & changes[1:])
    return {"a repeated header": is_header, "a total": is_total, "no id": has_no_id}


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def leave_out(table: pd.DataFrame, kinds: dict[str, Array], file_name: str) -> pd.DataFrame:
    """The other rows. A warning counts each row that goes, under the first kind that it is."""
    is_kept, counts = np.ones(len(table), dtype=bool), []
    for kind, is_kind in kinds.items():
        if len(lines := table.index[is_kind & is_kept]):
            where = f"line {lines[0]}" if len(lines) == 1 else f"line {lines[0]} and on"
            counts.append(f"{counted(len(lines), 'row')} with {kind} ({where})")
            is_kept &= ~is_kind
    if not counts:
        return table
    if not is_kept.any():
        raise TableError(f"nothing is left after {', '.join(counts)}.")
    warn(f"{file_name}: left out {', '.join(counts)}.")
    return table[is_kept].apply(lambda column: column.cat.remove_unused_categories())
