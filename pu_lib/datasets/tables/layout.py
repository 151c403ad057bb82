"""Finding a table's separator, its header row, and the columns that are wanted."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from statistics import median

from pu_lib.datasets.tables.column_names import (
    FIRST_NAMES,
    KNOWN_NAMES,
    PARTS,
    PLURAL_NAMES,
    Names,
    columns_matching,
    columns_named,
    simplify,
)
from pu_lib.datasets.tables.files import SEPARATORS, BadQuotes, BadTable, Reading, TooWide, warn

HEADER_WITHIN_ROWS = 100
Wanted = Mapping[str, str | int | None]  # a role's column, or None to look for its usual names


@dataclass(frozen=True)
class Layout:
    """``columns`` maps roles, such as "user", to positions. Data follows ``header_line``."""

    reading: Reading
    header_line: int
    names: list[str]
    columns: dict[str, int]


def first_rows(reading: Reading) -> list[tuple[int, list[str]]]:
    rows = []
    with suppress(BadQuotes, TooWide):  # the wrong separator makes good rows look bad
        for row in islice(reading.rows(), HEADER_WITHIN_ROWS):
            rows.append(row)
    return rows


def possible_headers(reading: Reading, is_only_reading: bool) -> list[tuple[int, list[str]]]:
    """Spaces would split any sentence, so they count only in a first row that has no other separator."""
    rows = first_rows(reading)
    if reading.separator != " " or is_only_reading:
        return rows
    return [(line, row) for line, row in rows[:1] if not any(mark in "".join(row) for mark in SEPARATORS)]


def header_columns(
    row: list[str], wanted: Wanted, needed: set[str], line: int, known: Names
) -> dict[str, int]:
    columns: dict[str, int] = {}
    for role, name in wanted.items():
        found = columns_named(row, role, name, known)
        if role not in needed:
            found = [position for position in found if position not in columns.values()][:1]
        elif not found:
            seen = f"The header reads {[cell[:40] for cell in row[:20]]}."
            if name is not None:
                raise BadTable(f"the header has no column {name!r}. {seen}", line)
            raise BadTable(f"{missing_column(role)} {seen}", line)
        if len(found) > 1:
            names = " and ".join(repr(row[i]) for i in found)
            raise BadTable(
                f"{names} could each be the {role} column. Rename one, or use {role}_column=.", line
            )
        if found:
            columns[role] = found[0]
    return each_for_one_role(columns)


def each_for_one_role(columns: dict[str, int]) -> dict[str, int]:
    roles: dict[int, str] = {}
    for role, position in columns.items():
        if {other := roles.setdefault(position, role), role} not in ({role}, {"rating", "strength"}):
            raise BadTable(f"one column cannot serve as both {other} and {role}.")
    return columns


def missing_column(role: str) -> str:
    purpose = {"rating": "a minimum rating", "time": "an order in time"}.get(role, "the table")
    return f"{purpose} needs a {role} column. Name it with {role}_column=."


def earliest_header(headers: list[tuple[Reading, int, list[str]]]) -> tuple[Reading, int, list[str]]:
    if headers[0][0].separator is None and len(headers) > 1:
        sheets = " and ".join(reading.description for reading, _, _ in headers)
        raise BadTable(f"{sheets} each hold such a table. Save the one that you want as a file of its own.")
    return min(headers, key=lambda header: (header[0].separator == " ", header[1]))


def find_header(readings: list[Reading], wanted: Wanted) -> tuple[Reading, int, list[str], Names]:
    """Plurals count last, since a summary above the table may say "Users" and "Items"."""
    for known in KNOWN_NAMES, PLURAL_NAMES:
        headers = []
        for reading in readings:
            for line, row in possible_headers(reading, len(readings) == 1):
                if all(columns_named(row, role, wanted[role], known) for role in ("user", "item")):
                    headers.append((reading, line, row))
                    break
        if headers:
            return *earliest_header(headers), known
    names = " and ".join(
        f"{wanted[role]!r}" if wanted[role] else f"{role} (or {role}_id)" for role in ("user", "item")
    )
    advice = "Name them with user_column= and item_column=, or use header=False or separator=."
    raise no_layout(readings, f"no header row names the columns {names}.", advice)


def layouts_by_names(readings: list[Reading], wanted: Wanted, needed: set[str]) -> list[Layout]:
    reading, line, row, known = find_header(readings, wanted)
    choices, refusals = [], []
    for names in known, FIRST_NAMES:
        try:
            if (columns := header_columns(row, wanted, needed, line, names)) not in choices:
                choices.append(columns)
        except BadTable as error:
            refusals.append(error)
    if not choices:
        raise refusals[0]
    parts = columns_matching(row, PARTS.get(simplify(row[choices[0]["item"]]), []))
    if wanted["item"] is None and len(parts) == 1 and parts[0] not in choices[0].values():
        choices.insert(0, choices[0] | {"item": parts[0]})
    return [Layout(reading, line, row, columns) for columns in choices]


def settle_separator(samples: dict[Reading, list[list[str]]]) -> Reading:
    """Of separators that each split most rows, the file's own. The others stand inside its values."""

    def outranks(one: Reading, other: Reading) -> bool:
        ours, theirs = samples[one], samples[other]
        if other.separator == " ":  # unless they may be meant, as in "u1 i1 4,5"
            marked = [[i for i, cell in enumerate(row) if str(one.separator) in cell] for row in theirs]
            width = len(theirs[0])
            return (
                width < 3 or any(len(row) != width for row in theirs) or marked != [[width - 1]] * len(marked)
            )
        comes_first = 2 * sum(str(one.separator) in row[0] for row in theirs) > len(theirs)
        is_uneven = len(set(map(len, theirs))) > 1
        is_punctuation = all(f"{other.separator} " in "".join(row) for row in ours)
        is_coarser = median(map(len, theirs)) < median(map(len, ours))
        return one.separator != " " and comes_first and (is_uneven or is_punctuation or is_coarser)

    for one in samples:
        if one.separator == "\t" or all(outranks(one, other) for other in samples if other is not one):
            return one
    marks = " or at ".join(SEPARATORS[str(reading.separator)] for reading in samples)
    raise BadTable(f"the rows could be split at {marks}. Say which with separator=.")


def layout_without_names(readings: list[Reading], columns: dict[str, int], n_columns: int) -> Layout:
    samples: dict[Reading, list[list[str]]] = {}
    for reading in readings:
        rows = [row for _, row in first_rows(reading)]
        if 2 * sum(len(row) >= n_columns for row in rows) > len(rows):
            samples[reading] = rows
    if not samples:
        raise no_layout(readings, f"the rows do not split into {n_columns} columns.", "Try separator=.")
    if readings[0].separator is None:
        reading = earliest_header([(reading, 0, []) for reading in samples])[0]
    else:
        reading = settle_separator(samples)
    return Layout(reading, 0, [f"column {i + 1}" for i in range(len(samples[reading][0]))], columns)


def layout_by_numbers(readings: list[Reading], wanted: Wanted, needed: set[str]) -> Layout:
    numbers = {"user": 1, "item": 2} | {role: number for role, number in wanted.items() if number is not None}
    if not all(str(number).isdecimal() and int(number) > 0 for number in numbers.values()):
        raise BadTable("without a header, give columns by number, counting from 1.")
    if missing := sorted(needed - set(numbers)):
        raise BadTable(f"{missing_column(missing[0])} Without a header, give its number.")
    columns = each_for_one_role({role: int(number) - 1 for role, number in numbers.items()})
    layout = layout_without_names(readings, columns, max(columns.values()) + 1)
    (line, first), *others = first_rows(layout.reading)
    if columns_named(first, "user") and columns_named(first, "item"):
        raise BadTable("this line looks like a header. Leave out header=False.", line)
    if max(columns.values()) >= len(first):
        raise BadTable("the first row has too few fields.", line)
    with_digits = [
        all(re.search(r"\d", "".join(row[i : i + 1])) for i in columns.values()) for _, row in others
    ]
    if others and all(with_digits) and not re.search(r"\d", "".join(first)):
        warn(f"Line {line} is read as data, though it may be a header: {first[:8]}.")
    return layout


def find_layouts(readings: list[Reading], wanted: Wanted, needed: set[str], header: bool) -> list[Layout]:
    """Best first. Roles that are ``needed``, or given a column in ``wanted``, must be found. The others may be."""
    needed = needed | {"user", "item"} | {role for role, name in wanted.items() if name is not None}
    return (
        layouts_by_names(readings, wanted, needed)
        if header
        else [layout_by_numbers(readings, wanted, needed)]
    )


def no_layout(readings: list[Reading], cause: str, advice: str) -> BadTable:
    starts: list[tuple[int, list[str]]] = []
    for reading in readings:
        if reading.separator != " " or len(readings) == 1:
            with suppress(BadQuotes):  # a first row that is too wide, though, is the cause
                starts += islice(reading.rows(), 1)
    if not starts:
        next(readings[0].rows(), None)  # raises, if quotes are the cause
        return BadTable("it is empty.")
    line, row = max(starts, key=lambda start: len(start[1]))
    return BadTable(f"{cause} The first row reads {[cell[:40] for cell in row[:8]]}. {advice}", line)
