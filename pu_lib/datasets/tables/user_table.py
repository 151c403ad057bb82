"""A user's own table of likes, as ``Interactions``."""

import math
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from pu_lib._common import Array
from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.tables.column_names import COUNTS, ITEM_IDS, columns_matching, names_an_id, simplify
from pu_lib.datasets.tables.dates import parse_times
from pu_lib.datasets.tables.files import BadTable, Reading, opened, warn
from pu_lib.datasets.tables.layout import Layout, Wanted, find_layouts, first_rows
from pu_lib.datasets.tables.rows import Column, read_columns, with_either_quoting
from pu_lib.datasets.tables.values import number_parser, parse_id

SAVED_ERRORS = {"#N/A", "#NAME?", "#REF!", "#VALUE!", "#DIV/0!", "#NUM!", "#NULL!"}


def parse_ids(column: Column, role: str) -> pd.Categorical:
    codes, ids = pd.factorize(pd.Index(column.parsed(partial(parse_id, role=role))), sort=True)
    for error in sorted(SAVED_ERRORS.intersection(column.texts)):
        warn(
            f"The {role} {error} on line {column.line_of(error)} is read as an id, "
            "though it looks like a spreadsheet's error."
        )
    return pd.Categorical.from_codes(codes[column.codes], ids)


def parse_strengths(column: Column, is_like: Array, separator: str | None) -> Array:
    """Only a like needs a strength."""
    number = number_parser(column.texts, "strength", separator)

    def parse(text: str) -> float:
        if (strength := number(text)) <= 0:
            raise BadTable(
                f"the strength is {strength:g}, and a like's must be above 0. "
                "To leave such rows out, name this column with rating_column= too, and set min_rating=."
            )
        return strength

    likes, strengths = column.rows(is_like), np.zeros(len(is_like))
    strengths[is_like] = np.array(likes.parsed(parse))[likes.codes]
    return strengths


def read_frame(layout: Layout, min_rating: float | None, time_format: str | None) -> pd.DataFrame:
    """A column for each role. Ratings are read only if there is a minimum."""
    used = {role: i for role, i in layout.columns.items() if role != "rating" or min_rating is not None}
    found, separator = read_columns(layout, used.values()), layout.reading.separator
    columns = {role: found[i] for role, i in used.items()}
    frame = pd.DataFrame({role: parse_ids(columns[role], role) for role in ("user", "item")})
    is_like = np.ones(len(frame), dtype=bool)
    if min_rating is not None:
        ratings = columns["rating"].parsed(number_parser(columns["rating"].texts, "rating", separator))
        frame["rating"] = np.array(ratings)[columns["rating"].codes]
        if not (is_like := frame["rating"].to_numpy() >= min_rating).any():
            raise BadTable(f"no row has a rating of {min_rating:g} or more.")
    if "strength" in columns:
        frame["strength"] = parse_strengths(columns["strength"], is_like, separator)
    if "time" in columns:
        frame["time"] = parse_times(columns["time"], time_format, separator)
    return frame


def first_that_reads(
    read: Callable[[Layout], pd.DataFrame], layouts: list[Layout], readings: list[Reading]
) -> tuple[Layout, pd.DataFrame]:
    refusals = []
    for layout in layouts:
        try:
            return layout, with_either_quoting(read, layout, readings)
        except BadTable as error:
            refusals.append(error)
    raise refusals[0]


def warn_of_other_columns(layout: Layout, layouts: list[Layout], guessed: list[str]) -> None:
    names = [name.strip() for name in layout.names]
    for role in guessed:
        taken = names[layout.columns[role]]
        if role == "item" and not columns_matching([taken], [f"({name})s?" for name in ITEM_IDS]):
            for name in (
                n for i, n in enumerate(names) if names_an_id(n) and i not in layout.columns.values()
            ):
                warn(
                    f"Items are told apart by {taken!r}, so two of one name are merged. "
                    f"If {name!r} is their id, use item_column=."
                )
            continue
        for name in {names[other.columns[role]] for other in layouts} - {taken}:
            warn(f"The {role} column is taken to be {taken!r}, and not {name!r}. Choose with {role}_column=.")


def warn_of_unused_ratings(layout: Layout) -> None:
    name = layout.names[layout.columns["rating"]].strip()
    if layout.columns["rating"] != layout.columns.get("strength") or not re.fullmatch(COUNTS, simplify(name)):
        warn(
            f"Column {name!r} holds ratings, but every row counts as a like, however low its rating. "
            "Set a threshold with min_rating=."
        )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def account(
    path: Path, layout: Layout, frame: pd.DataFrame, data: Interactions, min_rating: float | None
) -> str:
    columns = ", ".join(f"{role} = {layout.names[i].strip()!r}" for role, i in layout.columns.items())
    n_above = sum(line < layout.header_line for line, _ in first_rows(layout.reading))
    n_low = 0 if min_rating is None else int((frame["rating"] < min_rating).sum())
    above = f"{counted(n_above, 'row')} above the header and " if n_above else ""
    low = f" Noted as dislikes {counted(n_low, 'row')} rated under {min_rating:g}." if n_low else ""
    return (
        f"Read {len(frame):,} rows from {path} ({layout.reading.description}; {columns}). "
        f"Left out {above}{counted(len(frame) - n_low - data.matrix.nnz, 'repeated pair')}. "
        f"Kept {data.matrix.nnz:,} likes of {len(data.items):,} items by {len(data.users):,} users."
        f"{low}{layout.reading.caution}"
    )


def read_and_describe(
    path: Path,
    wanted: Wanted,
    min_rating: float | None,
    header: bool,
    *,
    need_time: bool = False,
    time_format: str | None = None,
    separator: str | None = None,
    encoding: str | None = None,
) -> tuple[Interactions, str, str]:
    """The interactions, an account of what was read and kept, and the name of the item column."""
    if min_rating is not None and not math.isfinite(min_rating):
        raise ValueError(f"min_rating must be a finite number, not {min_rating!r}.")
    needs = {"rating": min_rating is not None, "time": need_time or time_format is not None}
    needed = {role for role in needs if needs[role]}
    sought = {"user", "item", "rating", *needed}
    wanted = {role: name for role, name in wanted.items() if role in sought or name is not None}
    with opened(path.expanduser(), separator, encoding) as readings:
        read = partial(read_frame, min_rating=min_rating, time_format=time_format)
        layouts = find_layouts(readings, wanted, needed, header)
        layout, frame = first_that_reads(read, layouts, readings)
        warn_of_other_columns(layout, layouts, [role for role in frame.columns if wanted[role] is None])
        if "rating" in layout.columns and min_rating is None:
            warn_of_unused_ratings(layout)
        data = Interactions.from_frame(frame, min_rating=min_rating, **{role: role for role in frame.columns})
        item_column = layout.names[layout.columns["item"]] if header else ""
        return data, account(path, layout, frame, data, min_rating), item_column


def read_interactions(
    path: str | os.PathLike[str],
    *,
    user_column: str | int | None = None,
    item_column: str | int | None = None,
    rating_column: str | int | None = None,
    strength_column: str | int | None = None,
    time_column: str | int | None = None,
    time_format: str | None = None,
    min_rating: float | None = None,
    header: bool = True,
    separator: str | None = None,
    encoding: str | None = None,
) -> Interactions:
    """Read a table with a row for each user and item. Ids stay text.

    Several rows of one user and item become one like, with the time of the earliest.

    Parameters
    ----------
    path : path
        A CSV or TSV file, plain or compressed (.gz, .bz2, .xz, .zip), or an .xlsx file. At most 250 MB unpacked.
    user_column, item_column, rating_column : str or int, optional
        Column names, if they are not the usual ones. Without a header they are numbers from 1, and the
        user and the item are columns 1 and 2 by default.
    strength_column : str or int, optional
        Numbers above 0, such as play counts. It may be the rating column.
    time_column : str or int, optional
        Dates or epoch times, for splits by time or date.
    time_format : str, optional
        Such as ``"%d/%m/%Y"``, in the codes of ``datetime.strptime``, or ``"%s"`` for plain numbers.
        By default it is found.
    min_rating : float, optional
        A pair is a like if any of its rows is rated this or more, and otherwise a dislike, which is
        never recommended. By default every row is a like, with a warning if there is a rating column.
    header : bool
        Whether a row names the columns. Title rows may stand above it.
    separator : str, optional
        What stands between the fields, such as ``";"`` or ``"tab"``. By default it is found.
    encoding : str, optional
        Such as ``"cp1251"``. UTF-8, UTF-16 and Windows-1252 need none.

    Returns
    -------
    Interactions
        With sorted ids.

    Raises
    ------
    ValueError
        With the file, the line and the cause, if the table is broken or ambiguous.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "likes.csv").write_text("User;Item;Rating\\n007;NA;4,5\\n7;NA;2\\n")
    ...     data = read_interactions(Path(folder, "likes.csv"), min_rating=4)
    >>> data.users.tolist(), data.items.tolist()
    (['007'], ['NA'])
    """
    wanted = {"user": user_column, "item": item_column, "rating": rating_column}
    wanted |= {"strength": strength_column, "time": time_column}
    data, *_ = read_and_describe(
        Path(path),
        wanted,
        min_rating,
        header,
        time_format=time_format,
        separator=separator,
        encoding=encoding,
    )
    return data
