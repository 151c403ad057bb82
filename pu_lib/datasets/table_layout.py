"""Finding a table's header row, and its user, item and rating columns."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from pu_lib.datasets.table_files import BadQuotes, BadTable, Reading

HEADER_WITHIN_ROWS = 100
# The usual names come first. The others count only where no usual one is present.
KNOWN_NAMES = {
    "user": ({"user", "userid"}, {"username", "customer", "customerid", "listener"}),
    "item": (
        {"item", "itemid", "movieid", "artistid", "bookmarkid", "productid", "bookid"},
        {"movie", "artist", "product", "book", "song", "track", "title", "itemname"},
    ),
    "rating": ({"rating"}, {"ratings", "score", "stars", "weight", "plays", "playcount"}),
}
Wanted = Mapping[str, str | int | None]


@dataclass(frozen=True)
class Layout:
    """``columns`` maps "user", "item" and perhaps "rating" to positions. Data follows ``header_line``."""

    reading: Reading
    header_line: int
    names: list[str]
    columns: dict[str, int]


def simplify(name: object) -> str:
    return re.sub(r"[\s_\-.#\ufeff]", "", str(name)).casefold()


def columns_named(row: list[str], role: str, wanted: Wanted) -> list[int]:
    tiers = KNOWN_NAMES[role] if wanted[role] is None else ({simplify(wanted[role])},)
    found = ([i for i, cell in enumerate(row) if simplify(cell) in names] for names in tiers)
    return next(filter(None, found), [])


def first_rows(reading: Reading) -> list[tuple[int, list[str]]]:
    rows = []
    with suppress(BadQuotes):  # the wrong separator makes good quotes look bad
        for row in islice(reading.rows(), HEADER_WITHIN_ROWS):
            rows.append(row)
    return rows


def layout_by_names(reading: Reading, wanted: Wanted) -> Layout | None:
    for line, row in first_rows(reading):
        found = {role: columns_named(row, role, wanted) for role in wanted}
        if not (found["user"] and found["item"]):
            continue
        if wanted["rating"] is not None and not found["rating"]:
            raise BadTable(f"the header has no column {wanted['rating']!r}, only {row}.", line)
        for role, positions in found.items():
            if len(positions) > 1:
                names = " and ".join(repr(row[i]) for i in positions)
                raise BadTable(
                    f"{names} could each be the {role} column. Rename one, or use --{role}-column.", line
                )
        return Layout(
            reading, line, row, {role: positions[0] for role, positions in found.items() if positions}
        )
    return None


def layout_by_numbers(reading: Reading, wanted: Wanted) -> Layout | None:
    numbers = {"user": 1, "item": 2} | {role: number for role, number in wanted.items() if number is not None}
    if not all(str(number).isdecimal() and int(number) > 0 for number in numbers.values()):
        raise BadTable("without a header, give columns by number, counting from 1.")
    columns, rows = {role: int(number) - 1 for role, number in numbers.items()}, first_rows(reading)
    # Most rows must split, since one value may hold a separator that is not the file's own.
    if not rows or 2 * sum(len(row) > max(columns.values()) for _, row in rows) <= len(rows):
        return None
    line, first = rows[0]
    if all(columns_named(first, role, dict.fromkeys(wanted)) for role in ("user", "item")):
        raise BadTable("this line looks like a header. Leave out --no-header.", line)
    return Layout(reading, 0, [f"column {number}" for number in range(1, len(first) + 1)], columns)


def find_layouts(readings: list[Reading], wanted: Wanted, header: bool) -> list[Layout]:
    """The readings that fit, best first. They differ at most in how they treat quotes."""
    find = layout_by_names if header else layout_by_numbers
    layouts = [layout for reading in readings if (layout := find(reading, wanted))]
    if not layouts:
        raise no_layout(readings, wanted, header)
    if layouts[0].reading.separator is None and len(layouts) > 1:
        sheets = " and ".join(layout.reading.description for layout in layouts)
        raise BadTable(f"{sheets} each hold such a table. Save the one that you want as a file of its own.")
    best = min(layouts, key=lambda layout: layout.header_line)
    if len(set(best.columns.values())) < len(best.columns):
        raise BadTable("one column cannot serve as two of user, item and rating.")
    return [layout for layout in layouts if layout.reading.separator == best.reading.separator]


def no_layout(readings: list[Reading], wanted: Wanted, header: bool) -> BadTable:
    starts = [rows[0] for reading in readings if (rows := first_rows(reading))]
    if not starts:
        return BadTable("it is empty.")
    line, row = max(starts, key=lambda start: len(start[1]))
    seen = f"The first row reads {[cell[:40] for cell in row[:8]]}."
    if not header:
        return BadTable(f"no comma, semicolon, tab or bar splits the rows into enough columns. {seen}", line)
    names = " and ".join(
        f"{wanted[role]!r}" if wanted[role] else f"{role} (or {role}_id)" for role in ("user", "item")
    )
    return BadTable(
        f"no header row names the columns {names}. {seen} Name them with --user-column and --item-column, "
        "or use --no-header.",
        line,
    )
