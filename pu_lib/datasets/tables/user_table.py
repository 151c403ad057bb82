"""A user's own table of likes, as ``Interactions``."""

import logging
import math
import os
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from pu_lib._common import Array, option
from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.tables.column_names import COUNTS, DEEDS, VAGUE, YES_OR_NO, is_called
from pu_lib.datasets.tables.dates import parse_times
from pu_lib.datasets.tables.files import TableError, opened
from pu_lib.datasets.tables.layout import Layout, possible_layouts
from pu_lib.datasets.tables.rows import counted, leave_out, read_columns, rows_of_no_data
from pu_lib.datasets.tables.user_columns import find_columns, finest_item_column, unusual_ids
from pu_lib.datasets.tables.values import NO_VALUE, by_row, is_number, matches, parse_ids, parse_numbers

logger = logging.getLogger(__name__)
YES = re.compile(r"(?i)1([.,]00?)?|true|t|yes|y|x|up|like")
NO = re.compile(r"(?i)0*[.,]?0+|-1([.,]00?)?|false|f|no|n|down|dislike")
NO_COUNT = re.compile(rf"{NO.pattern}|-[\d.,]+")


def check_filled_down(ids: pd.Series, role: str) -> None:
    """Merged cells and pivot tables give each id once, above rows that leave it out."""
    is_blank = ids == ""
    if (is_blank & ~is_blank.shift(fill_value=True)).sum() > 1 and ids[~is_blank].is_unique:
        cause = f"each {role} is named only once, above rows with no {role}, as in merged cells."
        raise TableError(f"{cause} Put the {role} in every row.", is_blank.idxmax())


def read_table(
    layout: Layout, candidates: dict[str, list[int]], other_ids: list[int]
) -> tuple[pd.DataFrame, dict[str, int], list[str]]:
    """The rows that have a user and an item, the column for each role, and what was left out."""
    table = read_columns(layout, sum(candidates.values(), other_ids))
    columns = {role: found[0] for role, found in candidates.items()}
    has_no_user = matches(table[columns["user"]], NO_VALUE)
    if len(candidates["item"] + other_ids) > 1:
        is_data = ~np.any([*rows_of_no_data(table, layout, has_no_user).values()], axis=0)
        columns["item"] = finest_item_column(table[is_data], layout, candidates["item"], other_ids)
    has_no_item = matches(table[columns["item"]], NO_VALUE)
    check_filled_down(table[columns["user"]][~has_no_item], "user")
    check_filled_down(table[columns["item"]][~has_no_user], "item")
    table, left_out = leave_out(table, rows_of_no_data(table, layout, has_no_user | has_no_item))
    return table, columns, left_out


def is_yes_or_no(column: pd.Series, name: str) -> bool:
    """By its values, and if they are all alike, by its name too."""
    is_yes, is_no = matches(column, YES), matches(column, NO)
    is_telling = (is_yes.any() and is_no.any()) or is_called(name, f"{YES_OR_NO}|{DEEDS}")
    return bool(is_telling and (is_yes | is_no | matches(column, NO_VALUE)).all())


def says_no_like(column: pd.Series, layout: Layout, role: str, decimal: str | None) -> Array:
    """With no minimum rating, a column can tell the likes only if it holds counts, or yes and no."""
    name, is_blank = layout.names[column.name], matches(column, NO_VALUE)
    if is_yes_or_no(column, name) and not is_blank.all():
        return ~matches(column, YES)
    if role == "strength" or is_called(name, f"weight|{COUNTS}|{DEEDS}|{VAGUE}") or is_blank.all():
        return matches(column, NO_COUNT)
    rated = column[~is_blank].cat.remove_unused_categories()
    low, high = np.sort(parse_numbers(rated, "rating", not layout.source.separator, decimal))[[0, -1]]
    raise TableError(
        f"column {name!r} holds ratings from {low:g} to {high:g}. Give the lowest that is a like with "
        f"{option('min_rating')}. With {low:g}, every {'rated ' * bool(is_blank.any())}row is a like."
    )


def parse_values(
    table: pd.DataFrame,
    layout: Layout,
    columns: dict[str, int],
    min_rating: float | None,
    decimal: str | None,
) -> pd.DataFrame:
    """The ids, the ratings if there is a minimum, and the likes' strengths."""

    def numbers(role: str, rows: Array) -> Array:
        column, name = table[columns[role]], layout.names[columns[role]]
        column = column if rows.all() else column[rows].cat.remove_unused_categories()
        if not all(map(is_number, column.cat.categories)) and is_yes_or_no(column, name):
            return matches(column, YES).astype(float)
        are_counts = is_called(name, COUNTS)
        return by_row(column, parse_numbers(column, role, not layout.source.separator, decimal, are_counts))

    frame = pd.DataFrame({role: parse_ids(table[columns[role]], role) for role in ("user", "item")})
    is_like = np.ones(len(frame), dtype=bool)
    if min_rating is not None:
        frame["rating"] = numbers("rating", is_like)
        if not (is_like := frame["rating"].to_numpy() >= min_rating).any():
            raise TableError(f"no row has a rating of {min_rating:g} or more.")
    if "strength" in columns:
        frame.loc[is_like, "strength"] = strengths = numbers("strength", is_like)
        if strengths.min() <= 0:
            line = table.index[is_like][strengths.argmin()]
            raise TableError(f"the strength is {strengths.min():g}, and a like's must be above 0.", line)
    return frame


def summary(layout: Layout, columns: dict[str, int], n_rows: int) -> str:
    uses = ", ".join(f"{role} = {layout.names[i]!r}" for role, i in columns.items())
    n_above = sum(line < layout.header_line for line in layout.sample)
    above = f" Skipped {counted(n_above, 'row')} above the header." if n_above else ""
    return f"Read {counted(n_rows, 'row')} from {layout.source.path.name} ({layout.source.description}; {uses}).{above}"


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
    header: bool = True,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
) -> Interactions:
    """Read a table with a row for each user and item. Ids stay text.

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
    header : bool
        Whether a row names the columns. Title rows may stand above it.
    separator : str, optional
        What stands between the fields, such as ``";"`` or ``"tab"``. By default it is found.
    decimal : {".", ","}, optional
        The decimal mark, if no row shows whether ``1.200`` is 1.2 or 1200.
    encoding : str, optional
        Such as ``"cp1251"``. By default it is found.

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
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "likes.csv").write_text("User;Item;Rating\\n007;NA;4,5\\n7;Up;4\\n7;NA;2\\n")
    ...     data = read_interactions(Path(folder, "likes.csv"), min_rating=4)
    >>> data.users.tolist(), data.items.tolist(), data.matrix.nnz
    (['007', '7'], ['NA', 'Up'], 2)
    """
    if min_rating is not None and not math.isfinite(min_rating):
        raise ValueError(f"{option('min_rating')} must be a finite number, not {min_rating!r}.")
    if decimal not in (None, ".", ","):
        raise ValueError(f"{option('decimal')} must be '.' or ',', not {decimal!r}.")
    roles = {"user": user_column, "item": item_column, "rating": rating_column}
    if strength_column is not None:
        roles["strength"] = strength_column
    if need_time or time_column is not None or time_format is not None:
        roles["time"] = time_column
    needed = set(roles) - ({"rating"} if min_rating is None and rating_column is None else set())

    with opened(Path(path).expanduser(), separator, encoding) as sources:
        layout, candidates = find_columns(possible_layouts(sources), roles, needed, header)
        other_ids = [] if item_column else unusual_ids(layout, candidates)
        table, columns, left_out = read_table(layout, candidates, other_ids)
        if min_rating is None:
            kinds = {
                f"no like in {layout.names[i]!r}": says_no_like(table[i], layout, role, decimal)
                for role, i in columns.items()
                if role in ("rating", "strength")
            }
        else:
            kinds = {"no rating": matches(table[columns["rating"]], NO_VALUE)}
        table, no_likes = leave_out(table, kinds)
        frame = parse_values(table, layout, columns, min_rating, decimal)
        if "time" in columns:
            times = table[columns["time"]]
            frame["time"] = by_row(
                times, parse_times(times, time_format, not layout.source.separator, decimal)
            )
    if left_out + no_likes:
        warnings.warn(f"{Path(path).name}: left out {', '.join(left_out + no_likes)}.", stacklevel=2)
    read, item_name = summary(layout, columns, len(frame)), layout.names[columns["item"]]
    del sources, layout, table  # these hold the whole text, and the next step needs the memory
    data = Interactions.from_frame(frame, min_rating=min_rating, **{role: role for role in frame.columns})
    data.items.name = item_name if header else None
    n_low = 0 if min_rating is None else int((frame["rating"] < min_rating).sum())
    low = f" Noted {counted(n_low, 'row')} under the minimum rating as dislikes." if n_low else ""
    logger.info(
        f"{read}{low} Merged {counted(len(frame) - n_low - data.matrix.nnz, 'repeated pair')}. "
        f"Kept {counted(data.matrix.nnz, 'like')} of {counted(len(data.items), 'item')} "
        f"by {counted(len(data.users), 'user')}."
    )
    return data
