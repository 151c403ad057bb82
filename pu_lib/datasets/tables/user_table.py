"""A user's own table of likes, as ``Interactions``."""

import logging
import os
from numbers import Real
from pathlib import Path

import numpy as np
import pandas as pd

from pu_lib._common import Array, option
from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.tables.dates import parse_times
from pu_lib.datasets.tables.errors import TableError, counted, naming_the_file
from pu_lib.datasets.tables.files import allowing_long_fields
from pu_lib.datasets.tables.layout import Layout, possible_layouts
from pu_lib.datasets.tables.left_out import leave_out, rows_of_no_data, subtotals
from pu_lib.datasets.tables.rating_column import ALL_LIKES
from pu_lib.datasets.tables.ratings import as_numbers, says_no_like
from pu_lib.datasets.tables.sources import sources_of
from pu_lib.datasets.tables.user_columns import Request, find_columns
from pu_lib.datasets.tables.values import NO_MEASUREMENT, NO_VALUE, matches, parse_ids

logger = logging.getLogger(__name__)
Columns = dict[str, str]  # the name of the column for each part, such as "item"


def read_interactions(
    path: str | os.PathLike[str],
    *,
    user_column: str | int | None = None,
    item_column: str | int | None = None,
    rating_column: str | int | None = None,
    strength_column: str | int | None = None,
    time_column: str | int | None = None,
    need_time: bool = False,
    time_format: str | None = None,
    min_rating: float | None = None,
    all_likes: bool = False,
    header: bool = True,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Interactions:
    """Read a table with a row for each user and item. Ids stay text.

    A column is taken by itself only if no other could play its part. Otherwise the table is refused, with the
    options that settle it.

    Several rows of one user and item become one like. Rows that cannot be likes, such as a total, are left
    out, and a warning counts them. The logger ``pu_lib`` says at level INFO what was read.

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
        Dates or epoch times, for splits by time or date. They become datetimes in UTC.
    need_time : bool
        Whether to look for a time column by its usual names, if none is given.
    time_format : str, optional
        Such as ``"%d/%m/%Y"``, in the codes of ``datetime.strptime``; ``"%s"`` for epoch times or plain
        numbers; or ``"spreadsheet"`` for a spreadsheet's count of days. By default it is found.
    min_rating : float, optional
        A pair is a like if any of its rows is rated this or more, and otherwise a dislike, which is
        never recommended. A table with ratings needs it. One with counts, or with yes and no, does not.
    all_likes : bool
        Whether every row is a like, whatever the other columns hold. It cannot go with ``min_rating``.
    header : bool
        Whether a row names the columns. Title rows may stand above it.
    separator : str, optional
        What stands between the fields, such as ``";"`` or ``"tab"``. By default it is found.
    decimal : {".", ","}, optional
        The decimal sign, if no row shows whether ``1.200`` is 1.2 or 1200.
    encoding : str, optional
        Such as ``"cp1252"``. By default the text is UTF-8. A byte-order mark, as UTF-16 has, overrules this.

    Returns
    -------
    Interactions
        With sorted ids. ``items.name`` is the name of their column, which ``read_items`` looks for.

    Raises
    ------
    ValueError
        With the file, the line and the cause, if the table is broken or ambiguous.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> from pu_lib import read_interactions
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = Path(folder.name, "likes.csv")
    >>> _ = path.write_text("User;Item;Rating\\n007;NA;4,5\\n7;Up;4\\n7;NA;2\\n")
    >>> data = read_interactions(path, min_rating=4)
    >>> data.users.tolist(), data.items.tolist(), data.matrix.nnz
    (['007', '7'], ['NA', 'Up'], 2)
    >>> folder.cleanup()
    """
    given = {
        "user": user_column,
        "item": item_column,
        "rating": rating_column,
        "strength": strength_column,
        "time": time_column,
    }
    request = Request(
        choices={role: choice for role, choice in given.items() if choice is not None},
        header=header,
        min_rating=min_rating,
        all_likes=all_likes,
        need_time=need_time or time_column is not None or time_format is not None,
        time_format=time_format,
        decimal=decimal,
    )
    check_request(request)

    path = Path(path).expanduser()
    with naming_the_file(path), allowing_long_fields():
        layouts = possible_layouts(sources_of(path, separator, encoding))
        layout, table, columns = find_columns(layouts, request)
        origin = origin_of(layout, columns)
        del layouts, layout  # they hold the file's bytes, which would add to the peak of memory

        table = leave_out(table, rows_without_ids(table, columns), path.name)
        table = leave_out(table, rows_without_values(table, columns, request), path.name)
        frame, is_like = parsed(table, columns, request)
        data = Interactions.from_frame(frame, min_rating=min_rating, **{role: role for role in frame})
    data.items.name = columns["item"] if header else None
    logger.info(summary_of(data, is_like, origin))
    return data


def check_request(request: Request) -> None:
    """Refuse options that make no sense, or that contradict each other."""
    if request.decimal not in (None, ".", ","):
        raise ValueError(f"{option('decimal')} must be '.' or ',', not {request.decimal!r}.")
    lowest = request.min_rating
    if lowest is not None and not (isinstance(lowest, Real) and np.isfinite(lowest)):
        raise TableError(
            f"min_rating must be a finite number with no quotes, such as 4 or 3.5, not {lowest!r}."
        )
    if request.all_likes and (lowest is not None or "rating" in request.choices):
        other = "rating_column" if lowest is None else "min_rating"
        raise TableError(
            f"{ALL_LIKES} makes every row a like, so it cannot go with {option(other)}. Give one."
        )


def check_filled_down(ids: pd.Series, role: str) -> None:
    """Refuse ids that stand only once each, above rows that leave them out, as merged cells are saved."""
    is_blank = ids == ""
    starts_a_gap = is_blank & ~is_blank.shift(fill_value=True)
    if starts_a_gap.sum() > 1 and ids[~is_blank].is_unique:
        cause = f"each {role} is named only once, above rows with no {role}, as in merged cells."
        raise TableError(f"{cause} Put the {role} in every row.", is_blank.idxmax())


def rows_without_ids(table: pd.DataFrame, columns: Columns) -> dict[str, Array]:
    """Tell which rows are not about one user and one item, by kind."""
    users = table[columns["user"]]
    items = table[columns["item"]]
    has_no_user = matches(users, NO_VALUE)
    has_no_item = matches(items, NO_VALUE)
    if has_no_user.any() or has_no_item.any():
        check_filled_down(users[~has_no_item], "user")
        check_filled_down(items[~has_no_user], "item")
    kinds = rows_of_no_data(table, has_no_user | has_no_item)
    kinds["a total"] = kinds["a total"] | subtotals(items, groups=users) | subtotals(users, groups=items)
    return kinds


def rows_without_values(table: pd.DataFrame, columns: Columns, request: Request) -> dict[str, Array]:
    """Tell which rows are neither a like nor a dislike, or lack a time that is needed, by kind."""
    kinds = {}
    if request.min_rating is not None:
        kinds["no rating"] = matches(table[columns["rating"]], NO_MEASUREMENT)
    else:
        for role in "rating", "strength":
            if role in columns:
                kinds[f"no like in {columns[role]!r}"] = says_no_like(table[columns[role]])
    if "time" in columns:
        kinds["no time"] = matches(table[columns["time"]], NO_MEASUREMENT)
    return kinds


def parsed(table: pd.DataFrame, columns: Columns, request: Request) -> tuple[pd.DataFrame, Array]:
    """Turn the text into ids, numbers and times, in a column for each part. Also tell which rows are likes."""
    ids = {role: parse_ids(table[columns[role]]) for role in ("user", "item")}
    frame = pd.DataFrame(ids, table.index)
    is_like = np.ones(len(frame), dtype=bool)
    if request.min_rating is not None:
        frame["rating"] = as_numbers(table[columns["rating"]], request.decimal)
        is_like = frame["rating"].to_numpy() >= request.min_rating
    if "strength" in columns and is_like.any():
        frame.loc[is_like, "strength"] = as_numbers(table[columns["strength"]][is_like], request.decimal)
    if "time" in columns:
        frame["time"] = parse_times(table[columns["time"]], request.time_format, request.decimal)
    return frame, is_like


def origin_of(layout: Layout, columns: Columns) -> str:
    """Say which file was read, in what form, and which column played which part."""
    parts = ", ".join(f"{role} = {name!r}" for role, name in columns.items())
    origin = f"{layout.source.path.name} ({layout.source.description}; {parts})."
    n_above = sum(line < layout.header_line for line in layout.sample)
    if n_above:
        origin += f" Skipped {counted(n_above, 'row')} above the header."
    return origin


def summary_of(data: Interactions, is_like: Array, origin: str) -> str:
    """Say what was read, and what became of the rows."""
    n_liking_rows = int(is_like.sum())
    n_low_rows = len(is_like) - n_liking_rows
    n_likes = data.matrix.nnz
    sentences = [f"Read {counted(len(is_like), 'row')} from {origin}"]
    if n_low_rows:
        sentences.append(f"Noted {counted(n_low_rows, 'row')} under the minimum rating as dislikes.")
    sentences.append(f"Merged {counted(n_liking_rows - n_likes, 'repeated pair')}.")
    items = counted(len(data.items), "item")
    users = counted(len(data.users), "user")
    sentences.append(f"Kept {counted(n_likes, 'like')} of {items} by {users}.")
    return " ".join(sentences)
