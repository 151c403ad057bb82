"""A user's own table of items, as titles and features."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype

from pu_lib.datasets.tables.files import ERROR_CELL, BadTable, opened
from pu_lib.datasets.tables.item_columns import Sought, find_ids, find_item_layout, find_titles
from pu_lib.datasets.tables.item_features import NoFeature, features_of
from pu_lib.datasets.tables.layout import Layout
from pu_lib.datasets.tables.rows import read_columns, with_either_quoting
from pu_lib.datasets.tables.values import as_read, parse_id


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


def plain_text(text: str) -> str:
    return "" if text.startswith(ERROR_CELL) else as_read(re.sub(r"\s*[\r\n]\s*", " ", text))


def check_repeats(used: pd.DataFrame, lines: Any) -> None:
    conflicts = used.index.duplicated() & ~used.reset_index().duplicated().to_numpy()
    if conflicts.any():
        item = used.index[conflicts][0]
        raise BadTable(
            f"the item {item!r} is on line {lines[used.index == item][0]} too, with other values. "
            "Give each item one row, with several genres as Comedy|Romance.",
            int(lines[conflicts][0]),
        )


def read_table(layout: Layout, path: Path, sought: Sought) -> ItemTable:
    names, known = [name.strip() or f"column {i + 1}" for i, name in enumerate(layout.names)], sought.known
    named = [i for i, name in enumerate(layout.names) if name.strip()]
    columns = read_columns(layout, [0, *named, layout.columns["item"]])
    key = find_ids(layout, columns, sought)
    title = find_titles(layout, key, sought)
    ids = pd.Index(columns[key].parsed(partial(parse_id, role="item")), name="item")[columns[key].codes]
    table = pd.DataFrame(
        {i: np.array(columns[i].parsed(plain_text), object)[columns[i].codes] for i in named if i != key},
        index=ids,
    )
    items = table[~ids.duplicated()]

    features, left_out = {}, {}
    for i in items.columns.drop([] if title is None else title):
        try:
            features[i] = features_of(items[i], names[i], layout.reading.separator)
        except NoFeature as reason:
            left_out[i] = str(reason)
    if title is None and not layout.header_line and left_out.get(1) == "free text":  # as in MovieLens 1M
        title, _ = 1, left_out.pop(1)
    check_repeats(table.drop(columns=list(left_out)), columns[key].lines)

    uses = [f"id = {names[key]!r}", "no titles" if title is None else f"title = {names[title]!r}"]
    uses += [f"{part.shape[1]:,} features from {names[i]!r}" for i, part in features.items()] or [
        "no features"
    ]
    unused = ", ".join(f"{names[i]!r} ({reason})" for i, reason in left_out.items())
    description = (
        f"Read {len(items):,} items from {path} ({layout.reading.description}; {', '.join(uses)})."
        + (f" Left out {unused}." if unused else "")
        + (f" It has {len(known.intersection(ids)):,} of the {len(known):,} liked items." if known else "")
        + layout.reading.caution
    )
    titles = None if title is None else items[title].where(items[title] != "", items.index).rename("title")
    return ItemTable(titles, pd.concat([items[[]], *features.values()], axis=1), description)


def with_number_ids(table: ItemTable) -> ItemTable:
    ids = table.features.index.map(lambda text: int(text) if re.fullmatch(r"0|-?[1-9]\d*", text) else text)
    titles = None if table.titles is None else table.titles.set_axis(ids)
    return ItemTable(titles, table.features.set_axis(ids), table.description)


def read_items(
    path: str | os.PathLike[str],
    *,
    known_items: Iterable[Any] | None = None,
    id_column: str | int | None = None,
    title_column: str | int | None = None,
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
    separator, encoding : str, optional
        As for ``read_interactions``, but a file in UTF-8 or UTF-16 is read as that whatever the encoding.

    Returns
    -------
    ItemTable
        ``.features`` has 0/1 columns by item id, ready for ``fit(data, item_features)``. ``.titles`` is a
        Series by item id, or None. ``.description`` says which columns were used, and which were left out.

    Raises
    ------
    ValueError
        If the table is broken, has none of ``known_items``, or gives one id two different rows.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "movies.csv").write_text("id,title,genres\\n1,Heat,Crime|Drama\\n2,Up,Drama\\n")
    ...     items = read_items(Path(folder, "movies.csv"))
    >>> items.titles["2"], items.features.columns.tolist()
    ('Up', ['genres: Crime', 'genres: Drama'])
    """
    liked = pd.Index([] if known_items is None else list(known_items))
    known = {as_read(str(item)) for item in liked}
    sought = Sought(known, str(getattr(known_items, "name", None) or ""), id_column, title_column)
    with opened(Path(path).expanduser(), separator, encoding, unless_unicode=True) as readings:
        layout = find_item_layout(readings, sought)
        table = with_either_quoting(partial(read_table, path=Path(path), sought=sought), layout, readings)
    return with_number_ids(table) if is_integer_dtype(liked) else table
