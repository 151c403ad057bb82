"""A user's own table of items, as titles and features."""

import logging
import os
import re
import warnings
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype

from pu_lib._common import option
from pu_lib.datasets.tables.files import TableError, opened
from pu_lib.datasets.tables.item_columns import find_ids, find_item_layout, find_titles, position_of
from pu_lib.datasets.tables.item_features import NoFeature, features_of, sums_up_ratings
from pu_lib.datasets.tables.layout import Layout, possible_layouts
from pu_lib.datasets.tables.rows import TOTAL, leave_out, read_columns, rows_of_no_data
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
    conflicts = used.index.duplicated() & ~used.reset_index().duplicated().to_numpy()
    if conflicts.any():
        item = used.index[conflicts][0]
        raise TableError(
            f"the item {item!r} is on line {lines[used.index == item][0]} too, with other values. "
            "Give each item one row, with several genres as Comedy|Romance.",
            lines[conflicts][0],
        )


def without_other_rows(
    table: pd.DataFrame, layout: Layout, key: int, liked: set[str]
) -> tuple[pd.DataFrame, list[str]]:
    """A note under the table has words where the id should be, and nothing else."""
    is_liked, is_alone = table[key].isin(liked).to_numpy(), (table != "").sum(axis=1).to_numpy() == 1
    is_note = matches(table[key], NOTE) & is_alone & ~is_liked
    kinds = rows_of_no_data(table, layout, matches(table[key], NO_VALUE) | is_note)
    kinds["a total"] = (kinds["a total"] | matches(table[key], TOTAL)) & ~is_liked
    return leave_out(table, kinds)


def item_table(
    table: pd.DataFrame, layout: Layout, key: int, title: int | None, keep: list[int]
) -> ItemTable:
    names = [name or f"column {i + 1}" for i, name in enumerate(layout.names)]
    ids = pd.Index(np.asarray(parse_ids(table[key], "item")), name="item")
    cells = table[[i for i in table if layout.names[i] and i != key]].astype(object).set_axis(ids)
    cells = cells.map(lambda text: "" if NO_VALUE.fullmatch(text) else re.sub(r"\s*\n\s*", " ", text))
    items = cells[~ids.duplicated()]

    features, unused = {}, {}
    for i in items.columns.drop([] if title is None else title):
        try:
            if i not in keep and sums_up_ratings(items[i], names[i]):
                raise NoFeature(FROM_RATINGS)
            features[i] = features_of(items[i], names[i], not layout.source.separator)
        except NoFeature as reason:
            unused[i] = str(reason)
    if title is None and not layout.header_line and unused.get(1) == "free text":  # as in MovieLens 1M
        title, _ = 1, unused.pop(1)
    check_repeats(cells.drop(columns=list(unused)), table.index)

    uses = [f"id = {names[key]!r}", "no titles" if title is None else f"title = {names[title]!r}"]
    uses += [f"{part.shape[1]:,} features from {names[i]!r}" for i, part in features.items()]
    found = f"{layout.source.description}; {', '.join(uses if features else [*uses, 'no features'])}"
    description = f"Read {len(items):,} items from {layout.source.path.name} ({found})."
    if unused:
        description += f" Left out {', '.join(f'{names[i]!r} ({reason})' for i, reason in unused.items())}."
    titles = None if title is None else items[title].where(items[title] != "", items.index).rename("title")
    return ItemTable(titles, pd.concat([items[[]], *features.values()], axis=1), description)


def with_number_ids(table: ItemTable) -> ItemTable:
    ids = table.features.index.map(lambda text: int(text) if re.fullmatch(r"0|-?[1-9]\d*", text) else text)
    titles = None if table.titles is None else table.titles.set_axis(ids)
    return ItemTable(titles, table.features.set_axis(ids), table.description)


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
        As for ``read_interactions``, but a file in UTF-8 or UTF-16 is read as that whatever the encoding.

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
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "movies.csv").write_text("id,title,genres\\n1,Heat,Crime|Drama\\n2,Up,Drama\\n")
    ...     items = read_items(Path(folder, "movies.csv"))
    >>> items.titles["2"], items.features.columns.tolist()
    ('Up', ['genres: Crime', 'genres: Drama'])
    """
    known = pd.Index([] if known_items is None else list(known_items))
    liked, liked_column = {tidy(str(item)) for item in known}, getattr(known_items, "name", None)
    with opened(Path(path).expanduser(), separator, encoding, of_items=True) as sources:
        layout = find_item_layout(possible_layouts(sources), liked, id_column, title_column, liked_column)
        kept = [position_of(name, layout) for name in ([keep] if isinstance(keep, str | int) else keep)]
        table = read_columns(layout, list(range(len(layout.names))))
        key = find_ids(table, layout, id_column, liked, liked_column)
        table, left_out = without_other_rows(table, layout, key, liked)
        items = item_table(
            table, layout, key, find_titles(table, layout, title_column, key, liked_column), kept
        )
    if left_out:
        warnings.warn(f"{Path(path).name}: left out {', '.join(left_out)}.", stacklevel=2)
    if liked:
        overlap = (
            f"It has {len(liked.intersection(items.features.index)):,} of the {len(liked):,} liked items."
        )
        items = replace(items, description=f"{items.description} {overlap}")
    logger.info(items.description)
    return with_number_ids(items) if is_integer_dtype(known) else items
