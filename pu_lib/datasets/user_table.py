"""A user's own table of likes, as ``Interactions``."""

import math
import os
import re
import warnings
from array import array
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.table_files import DAMAGE, BadQuotes, BadTable, readings
from pu_lib.datasets.table_layout import Layout, find_layouts, simplify

NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
ROUNDED_ID = re.compile(r"\d[.,]\d+[eE]\+\d\d")


@lru_cache(maxsize=1024)
def parse_rating(text: str, separator: str | None) -> float:
    """Read 4.5 or 4,5. Where commas may be decimal, 1,234 and 1.234 could be either 1234 or about 1."""
    if not NUMBER.fullmatch(text):
        raise BadTable(f"the rating {text!r} is not a number." if text else "the rating is empty.")
    if MAYBE_THOUSANDS.fullmatch(text) and ("," in text or separator == ";"):
        raise BadTable(f"the rating {text!r} is ambiguous: its mark may be decimal, or may group thousands.")
    return float(text.replace(",", "."))


def check_id(text: str, role: str) -> None:
    if not text:
        raise BadTable(f"the {role} is empty.")
    if "\n" in text or "\r" in text:
        raise BadQuotes(f"the {role} runs over several lines. Is a double quote not closed?")
    if ROUNDED_ID.fullmatch(text):
        raise BadTable(
            f"the {role} {text} looks like a long id that a spreadsheet rounded. Store ids as text."
        )


def data_rows(layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """The rows after the header, each as wide as it. Headers repeated by joining files are skipped."""
    width, user = len(layout.names), layout.columns["user"]
    named = max(i for i, name in enumerate(layout.names) if name.strip()) + 1
    for line, row in layout.reading.rows():
        if line <= layout.header_line:
            continue
        if len(row) != width:
            is_ragged = len(row) < named or "".join(row[width:]).strip()
            if is_ragged and layout.reading.separator:
                hint = " Put a value that holds the separator in double quotes." if len(row) > width else ""
                raise BadTable(
                    f"this row has {len(row)} fields, and the table has {named} columns.{hint}", line
                )
            row += [""] * (width - len(row))
        if row[user].lstrip("\ufeff") != layout.names[user] or list(map(simplify, row)) != list(
            map(simplify, layout.names)
        ):
            yield line, row


def read_pairs(layout: Layout, min_rating: float | None) -> pd.DataFrame:
    """``user``, ``item`` and ``like`` for each row. Each id is stored once, to keep memory low."""
    ids: dict[str, dict[str, int]] = {"user": {}, "item": {}}
    codes, likes = {role: array("i") for role in ids}, array("b")
    roles = [(role, layout.columns[role], ids[role], codes[role]) for role in ids]
    if max(layout.columns.values()) >= len(layout.names):
        raise BadTable("the first row has too few fields.", next(layout.reading.rows())[0])
    for line, row in data_rows(layout):
        try:
            for role, column, known, numbered in roles:
                if (text := row[column].strip()) not in known:
                    check_id(text, role)
                    known[text] = len(known)
                numbered.append(known[text])
            likes.append(
                min_rating is None
                or parse_rating(row[layout.columns["rating"]].strip(), layout.reading.separator) >= min_rating
            )
        except BadTable as error:
            error.line = line
            raise
    if not likes:
        raise BadTable("there are no rows under the header.", layout.header_line)
    columns = {
        role: pd.Categorical.from_codes(np.asarray(codes[role]), list(known)).reorder_categories(
            sorted(known)
        )
        for role, known in ids.items()
    }
    return pd.DataFrame(columns).assign(like=np.asarray(likes, dtype=bool))


def read_layouts(layouts: list[Layout], min_rating: float | None) -> tuple[Layout, pd.DataFrame]:
    """Quotes are taken for plain characters only if they make no sense as quotes."""
    for layout in layouts[:-1]:
        try:
            return layout, read_pairs(layout, min_rating)
        except BadQuotes:
            continue
    return layouts[-1], read_pairs(layouts[-1], min_rating)


def keep_likes(pairs: pd.DataFrame, layout: Layout, min_rating: float | None) -> Interactions:
    if not pairs["like"].any():
        raise BadTable(f"no row has a rating of {min_rating:g} or more.")
    if "rating" in layout.columns and min_rating is None:
        warnings.warn(
            f"Column {layout.names[layout.columns['rating']].strip()!r} holds ratings, but every row counts as a like, "
            "however low its rating. Set a threshold with --min-rating (min_rating= in Python).",
            stacklevel=4,
        )
    return Interactions.from_frame(pairs[pairs["like"]])


def read_and_describe(
    path: Path, wanted: dict[str, str | int | None], min_rating: float | None, header: bool
) -> tuple[Interactions, str]:
    """The interactions, and a sentence on what was read and kept."""
    if min_rating is not None and not math.isfinite(min_rating):
        raise ValueError(f"min_rating must be a finite number, not {min_rating!r}.")
    try:
        layouts = find_layouts(readings(path), wanted, header)
        if min_rating is not None and "rating" not in layouts[0].columns:
            raise BadTable(
                "a minimum rating needs a rating column. Name it with --rating-column.",
                layouts[0].header_line,
            )
        layout, pairs = read_layouts(layouts, min_rating)
        data = keep_likes(pairs, layout, min_rating)
    except BadTable as error:
        raise ValueError(f"{path}{f', line {error.line}' if error.line else ''}: {error}") from None
    except (FileNotFoundError, IsADirectoryError, PermissionError):
        raise
    except DAMAGE as error:
        raise ValueError(
            f"{path}: it is damaged, cut short, or not what its ending says ({error})."
        ) from None

    columns = ", ".join(f"{role} = {layout.names[i].strip()!r}" for role, i in layout.columns.items())
    n_likes = int(pairs["like"].sum())
    below = "" if min_rating is None else f"{len(pairs) - n_likes:,} rows rated under {min_rating:g} and "
    return data, (
        f"Read {len(pairs):,} rows from {path} ({layout.reading.description}; {columns}). "
        f"Left out {below}{n_likes - data.matrix.nnz:,} repeated pairs. "
        f"Kept {data.matrix.nnz:,} likes of {len(data.items):,} items by {len(data.users):,} users."
    )


def read_interactions(
    path: str | os.PathLike[str],
    *,
    user_column: str | int | None = None,
    item_column: str | int | None = None,
    rating_column: str | int | None = None,
    min_rating: float | None = None,
    header: bool = True,
) -> Interactions:
    """Read a table with a row for each user and item. Ids stay text.

    Parameters
    ----------
    path : path
        A CSV or TSV file, plain or compressed (.gz, .bz2, .xz, .zip), or an .xlsx file. At most 250 MB unpacked.
    user_column, item_column, rating_column : str or int, optional
        Column names, if they are not the usual ones. Without a header they are numbers from 1, and the
        user and the item are columns 1 and 2 by default.
    min_rating : float, optional
        A pair is a like if any of its rows is rated this or more. By default every row is a like,
        with a warning if there is a rating column.
    header : bool
        Whether a row names the columns. Title rows may stand above it.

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
    return read_and_describe(Path(path).expanduser(), wanted, min_rating, header)[0]
