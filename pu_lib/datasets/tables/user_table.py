"""A user's own table of likes, as ``Interactions``."""

import logging
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd

from pu_lib._common import Array, option
from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.tables.column_names import COUNTS, DEEDS, VAGUE, YES_OR_NO, called, names_an_id
from pu_lib.datasets.tables.dates import parse_times
from pu_lib.datasets.tables.errors import TableError, naming_the_file
from pu_lib.datasets.tables.files import Source, allowing_long_fields
from pu_lib.datasets.tables.layout import possible_layouts
from pu_lib.datasets.tables.rows import counted, leave_out, read_columns, rows_of_no_data
from pu_lib.datasets.tables.sources import sources_of
from pu_lib.datasets.tables.user_columns import Roles, find_columns, finest_item_column, headed, headless
from pu_lib.datasets.tables.values import NO_VALUE, is_number, matches, parse_ids, parse_numbers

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


def read_table(sources: list[Source], roles: Roles, header: bool) -> tuple[pd.DataFrame, dict[str, str], str]:
    """The rows that have a user and an item, the column for each role, and a summary of where they were."""
    layout = (headed if header else headless)(possible_layouts(sources), roles)
    found = find_columns(layout, roles)
    columns = {role: found[role][0] for role in (*roles, "rating") if role in found}
    wanted = [name for names in found.values() for name in names]
    # A column such as wine_id may tell two items of one title apart.
    by_title = roles["item"] is None and not all(map(names_an_id, found["item"]))
    other_ids = [name for name in layout.names if by_title and names_an_id(name) and name not in wanted]
    table = read_columns(layout, wanted + other_ids)
    has_no_user = matches(table[columns["user"]], NO_VALUE)
    if len(found["item"] + other_ids) > 1:
        is_data = ~np.any([*rows_of_no_data(table, has_no_user).values()], axis=0)
        columns["item"] = finest_item_column(table[is_data], found["item"], other_ids, layout.header_line)
    has_no_item = matches(table[columns["item"]], NO_VALUE)
    check_filled_down(table[columns["user"]][~has_no_item], "user")
    check_filled_down(table[columns["item"]][~has_no_user], "item")
    file_name = layout.source.path.name
    uses = ", ".join(f"{role} = {name!r}" for role, name in columns.items())
    summary = f"from {file_name} ({layout.source.description}; {uses})."
    if n_above := sum(line < layout.header_line for line in layout.sample):
        summary += f" Skipped {counted(n_above, 'row')} above the header."
    return leave_out(table, rows_of_no_data(table, has_no_user | has_no_item), file_name), columns, summary


def is_yes_or_no(column: pd.Series) -> bool:
    """By its values, and if they are all alike, by its name too."""
    is_yes, is_no = matches(column, YES), matches(column, NO)
    is_telling = (is_yes.any() and is_no.any()) or called([column.name], YES_OR_NO, DEEDS)
    return bool(is_telling and (is_yes | is_no).any() and (is_yes | is_no | matches(column, NO_VALUE)).all())


def as_numbers(column: pd.Series, decimal: str | None) -> Array:
    column = column.cat.remove_unused_categories()
    if not all(map(is_number, column.cat.categories)) and is_yes_or_no(column):
        return matches(column, YES).astype(float)
    return parse_numbers(column, decimal, are_counts=bool(called([column.name], COUNTS)))


def says_no_like(column: pd.Series, role: str, decimal: str | None) -> Array:
    """With no minimum rating, a column can tell the likes only if it holds counts, or yes and no."""
    if is_yes_or_no(column):
        return ~matches(column, YES)
    is_blank = matches(column, NO_VALUE)
    if is_blank.all() or role == "strength" or called([column.name], "weight", COUNTS, DEEDS, VAGUE):
        return matches(column, NO_COUNT)
    low, high = np.sort(as_numbers(column[~is_blank], decimal))[[0, -1]]
    raise TableError(
        f"column {column.name!r} holds ratings from {low:g} to {high:g}. Give the lowest that is a like with "
        f"{option('min_rating')}. With {low:g}, every {'rated ' * bool(is_blank.any())}row is a like."
    )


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
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "likes.csv").write_text("User;Item;Rating\\n007;NA;4,5\\n7;Up;4\\n7;NA;2\\n")
    ...     data = read_interactions(Path(folder, "likes.csv"), min_rating=4)
    >>> data.users.tolist(), data.items.tolist(), data.matrix.nnz
    (['007', '7'], ['NA', 'Up'], 2)
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"{option('decimal')} must be '.' or ',', not {decimal!r}.")
    roles = {"user": user_column, "item": item_column}
    if not header:
        roles = {
            "user": 1 if user_column is None else user_column,
            "item": 2 if item_column is None else item_column,
        }
    if rating_column is not None or min_rating is not None:
        roles["rating"] = rating_column
    if strength_column is not None:
        roles["strength"] = strength_column
    if need_time or time_column is not None or time_format is not None:
        roles["time"] = time_column

    with naming_the_file(path := Path(path).expanduser()), allowing_long_fields():
        sources = sources_of(path, separator, encoding)
        table, columns, summary = read_table(sources, roles, header)
        del sources  # the file's bytes, which would add to the peak of memory
        if min_rating is None:
            telling = {name: role for role, name in columns.items() if role in ("rating", "strength")}
            kinds = {
                f"no like in {name!r}": says_no_like(table[name], role, decimal)
                for name, role in telling.items()
            }
        else:
            kinds = {"no rating": matches(table[columns["rating"]], NO_VALUE)}
        table = leave_out(table, kinds, path.name)
        ids = {role: parse_ids(table[columns[role]]) for role in ("user", "item")}
        frame = pd.DataFrame(ids, table.index)
        is_like = np.ones(len(frame), dtype=bool)
        if min_rating is not None:
            frame["rating"] = ratings = as_numbers(table[columns["rating"]], decimal)
            is_like = ratings >= min_rating
        if "strength" in columns and is_like.any():
            frame.loc[is_like, "strength"] = as_numbers(table[columns["strength"]][is_like], decimal)
        if "time" in columns:
            frame["time"] = parse_times(table[columns["time"]], time_format, decimal)
        data = Interactions.from_frame(frame, min_rating=min_rating, **{role: role for role in frame})
    data.items.name = columns["item"] if header else None
    if n_low := (~is_like).sum():
        summary += f" Noted {counted(n_low, 'row')} under the minimum rating as dislikes."
    logger.info(
        f"Read {counted(len(frame), 'row')} {summary} "
        f"Merged {counted(is_like.sum() - data.matrix.nnz, 'repeated pair')}. "
        f"Kept {counted(data.matrix.nnz, 'like')} of {counted(len(data.items), 'item')} "
        f"by {counted(len(data.users), 'user')}."
    )
    return data
