"""A user's own table of items, as titles and features."""

import logging
import os
import re
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype

from pu_lib._common import Array, option
from pu_lib.datasets.tables.doubts import refusal_for
from pu_lib.datasets.tables.errors import TableError, naming_the_file
from pu_lib.datasets.tables.files import allowing_long_fields
from pu_lib.datasets.tables.item_columns import (
    chosen_column,
    doubts_among,
    find_ids,
    find_item_layout,
    find_titles,
)
from pu_lib.datasets.tables.item_features import NoFeature, features_of, sums_up_ratings
from pu_lib.datasets.tables.layout import is_unnamed, possible_layouts
from pu_lib.datasets.tables.left_out import TOTAL, leave_out, rows_of_no_data
from pu_lib.datasets.tables.rows import read_columns
from pu_lib.datasets.tables.sources import sources_of
from pu_lib.datasets.tables.values import NO_VALUE, matches, parse_ids, tidy

logger = logging.getLogger(__name__)
NOTE = re.compile(r".* .*|\W+")
FROM_RATINGS = f"it seems to count or average the ratings; {option('keep', 'items-')} keeps it"


@dataclass(frozen=True, eq=False)
class ItemTable:
    """What a file says of each item.

    Parameters
    ----------
    titles : Series or None
        Text by item id, if a column holds titles. An item with none has its id.
    features : DataFrame
        0/1 columns by item id, perhaps none.
    description : str
        Which columns were used for what, and which were left out.
    """

    titles: pd.Series | None
    features: pd.DataFrame
    description: str


def check_repeats(used: pd.DataFrame, lines: pd.Index) -> None:
    """Refuse an item that has two rows, unless they agree in every column that is used."""
    repeats_an_id = used.index.duplicated()
    repeats_a_row = used.reset_index().duplicated().to_numpy()
    conflicts = repeats_an_id & ~repeats_a_row
    if conflicts.any():
        item = used.index[conflicts][0]
        first_line = lines[used.index == item][0]
        raise TableError(
            f"the item {item!r} is on line {first_line} too, with other values. "
            "Give each item one row, with several genres as Comedy|Romance.",
            lines[conflicts][0],
        )


def rows_of_no_item(table: pd.DataFrame, key: str, liked: set[str]) -> dict[str, Array]:
    """Tell which rows are no item, by kind. An id that somebody likes is always an item."""
    is_liked = table[key].isin(liked).to_numpy()
    # A note under the table has words where the id should be, and nothing else.
    has_one_cell = (table != "").sum(axis=1).to_numpy() == 1
    is_note = matches(table[key], NOTE) & has_one_cell & ~is_liked
    kinds = rows_of_no_data(table, matches(table[key], NO_VALUE) | is_note)
    kinds["a total"] = (kinds["a total"] | matches(table[key], TOTAL)) & ~is_liked
    return kinds


def cells_by_id(table: pd.DataFrame, key: str, ids_are_numbers: bool) -> pd.DataFrame:
    """Give the named columns by item id. Each cell is one line of text, and empty if it has no value."""

    def as_number(text: str) -> int | str:
        return int(text) if re.fullmatch(r"0|-?[1-9]\d*", text) else text

    def as_one_line(text: str) -> str:
        return "" if NO_VALUE.fullmatch(text) else re.sub(r"\s*\n\s*", " ", text)

    ids = pd.Index(np.asarray(parse_ids(table[key])), name="item")
    if ids_are_numbers:
        ids = ids.map(as_number)
    named = [name for name in table if name != key and not is_unnamed(name)]
    return table[named].astype(object).map(as_one_line).set_axis(ids)


def uses_of(key: str, title: str | None, features: dict[str, pd.DataFrame]) -> str:
    """Say which column gave the ids, the titles, and each group of features."""
    uses = [f"id = {key!r}", f"title = {title!r}" if title else "no titles"]
    uses += [f"{part.shape[1]:,} features from {name!r}" for name, part in features.items()] or [
        "no features"
    ]
    return ", ".join(uses)


def features_by_column(
    items: pd.DataFrame, keep: list[str]
) -> tuple[dict[str, pd.DataFrame], dict[str, str]]:
    """Give the features of each column that has some, and for each other column why it has none."""
    features = {}
    unused = {}
    for name in items:
        try:
            if name not in keep and sums_up_ratings(items[name], name):
                raise NoFeature(FROM_RATINGS)
            features[name] = features_of(items[name], name)
        except NoFeature as reason:
            unused[name] = str(reason)
    return features, unused


def read_items(
    path: str | os.PathLike[str],
    *,
    known_items: Iterable[Hashable] | None = None,
    id_column: str | int | None = None,
    title_column: str | int | None = None,
    keep: str | int | Iterable[str | int] = (),
    separator: str | None = None,
    encoding: str | None = None,
) -> ItemTable:
    """Read a table with a row for each item, such as MovieLens's ``movies.csv``.

    Parameters
    ----------
    path : path
        Any kind of file that ``read_interactions`` reads.
    known_items : iterable, optional
        The items of the likes, as ``data.items``. They settle which column holds the ids. Other items are
        kept too. Ids are text, unless these are whole numbers.
    id_column, title_column : str or int, optional
        Column names, or numbers from 1. By default they are found.
    keep : str, int or list of them, optional
        Columns to keep although their names, such as ``avg_rating``, suggest that they count or average the
        ratings. Such a column gives the hidden likes away, and so is left out by default.
    separator, encoding : str, optional
        As for ``read_interactions``.

    Returns
    -------
    ItemTable
        ``.features`` has 0/1 columns by item id, ready for ``fit(data, item_features)``. ``.titles`` is a
        Series by item id, or None. ``.description`` says which columns were used, and which were left out.
        The logger ``pu_lib`` says the same at level INFO.

    Raises
    ------
    ValueError
        If the table is broken, has none of ``known_items``, or gives one id two different rows.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> from pu_lib import read_items
    >>> folder = tempfile.TemporaryDirectory()
    >>> path = Path(folder.name, "movies.csv")
    >>> _ = path.write_text("id,title,genres\\n1,Heat,Crime|Drama\\n2,Up,Drama\\n")
    >>> items = read_items(path)
    >>> items.titles["2"], items.features.columns.tolist()
    ('Up', ['genres: Crime', 'genres: Drama'])
    >>> folder.cleanup()
    """
    known = pd.Index([] if known_items is None else list(known_items))
    liked = {tidy(str(item)) for item in known}
    liked_column = getattr(known_items, "name", None)
    keep = [keep] if isinstance(keep, str | int) else keep

    path = Path(path).expanduser()
    with naming_the_file(path, "items-"), allowing_long_fields():
        layouts = possible_layouts(sources_of(path, separator, encoding, "items-"))
        layout = find_item_layout(layouts, liked, id_column, title_column, liked_column)
        table = read_columns(layout, layout.names)
        kept = [chosen_column(table, name) for name in keep]

        keys = find_ids(table, id_column, liked, liked_column)
        title_names = find_titles(table, title_column, keys[0], liked_column)
        if doubts := doubts_among(table, keys, title_names):
            raise refusal_for(doubts, layout.header_line)
        key = keys[0]
        title = title_names[0] if title_names else None

        table = leave_out(table, rows_of_no_item(table, key, liked), path.name)
        cells = cells_by_id(table, key, ids_are_numbers=is_integer_dtype(known))
        items = cells[~cells.index.duplicated()]
        features, unused = features_by_column(items.drop(columns=title or []), kept)
        # MovieLens 1M has no header, and its titles stand second.
        if title is None and not layout.header_line and unused.get(layout.names[1]) == "free text":
            title = layout.names[1]
            del unused[title]
        check_repeats(cells.drop(columns=list(unused)), table.index)

    how = f"{layout.source.description}; {uses_of(key, title, features)}"
    description = f"Read {len(items):,} items from {path.name} ({how})."
    if unused:
        reasons = [f"{name!r} ({reason})" for name, reason in unused.items()]
        description += f" Left out {', '.join(reasons)}."
    if liked:
        n_found = len(liked & set(map(str, items.index)))
        description += f" It has {n_found:,} of the {len(liked):,} liked items."
    logger.info(description)

    titles = None
    if title:
        titles = items[title].where(items[title] != "", items.index.map(str)).rename("title")
    no_columns = items[[]]
    return ItemTable(titles, pd.concat([no_columns, *features.values()], axis=1), description)
