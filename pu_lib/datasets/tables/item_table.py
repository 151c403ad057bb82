"""A user's own table of items, as titles and features."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype

from pu_lib.datasets.tables.column_names import ITEM_IDS, TITLES, columns_matching, names_an_id
from pu_lib.datasets.tables.files import ERROR_CELL, BadTable, Reading, opened
from pu_lib.datasets.tables.item_features import NoFeature, features_of
from pu_lib.datasets.tables.layout import (
    Layout,
    earliest_header,
    first_rows,
    layout_without_names,
    possible_headers,
)
from pu_lib.datasets.tables.rows import Column, read_columns, with_either_quoting
from pu_lib.datasets.tables.values import as_read, parse_id

ID_NAMES = [*ITEM_IDS, "id"]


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


def find_item_layout(readings: list[Reading], known: set[str]) -> Layout:
    """The header names an id or a title. Failing that, ids are in the first column, with or without a header."""
    headers = []
    for reading in readings:
        widest = 1
        for line, row in possible_headers(reading, len(readings) == 1):
            n_filled = sum(bool(cell.strip()) for cell in row)
            if n_filled > widest and columns_matching(row, ID_NAMES + TITLES) and not is_an_id(row[0], known):
                headers.append((reading, line, row))
                break
            widest = max(widest, n_filled)
    if headers:
        reading, line, row = earliest_header(headers)
        return Layout(reading, line, row, {"item": id_candidates(row)[0]})
    layout = layout_without_names(readings, {"item": 0}, 2)
    line, row = first_rows(layout.reading)[0]
    return layout if is_an_id(row[0], known) else replace(layout, header_line=line, names=row)


def is_an_id(cell: str, known: set[str]) -> bool:
    is_a_name = columns_matching([cell], ID_NAMES) or cell.startswith("Unnamed: ")
    return not is_a_name and (as_read(cell) in known or bool(re.search(r"\d", cell)))


def id_candidates(names: list[str]) -> list[int]:
    """Columns that may hold the ids, likeliest first. Likes may also name their items by title."""
    ids = [i for pattern in ID_NAMES for i in columns_matching(names, [pattern])]
    others = [i for i, name in enumerate(names) if names_an_id(name)]
    first_named = next(i for i, name in enumerate(names) if name.strip())
    return [*(ids or others or [first_named]), *columns_matching(names, TITLES)]


def id_column(layout: Layout, columns: dict[int, Column], known: set[str]) -> int:
    """The candidate that holds the most known items."""
    texts = {i: set(map(as_read, columns[i].texts)) for i in id_candidates(layout.names)}
    if not known:
        return next(iter(texts))
    best = max(texts, key=lambda i: len(texts[i] & known))
    if not texts[best] & known:
        raise BadTable(
            f"none of its ids is an item of the likes. Column {layout.names[best]!r} starts with "
            f"{[text[:40] for text in columns[best].texts[:3]]}, and the items look like {sorted(known)[:3]}."
        )
    return best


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


def read_table(layout: Layout, path: Path, known: set[str]) -> ItemTable:
    names = [name.strip() for name in layout.names]
    columns = read_columns(layout, (i for i, name in enumerate(names) if name))
    key = id_column(layout, columns, known)
    ids = pd.Index(columns[key].parsed(partial(parse_id, role="item")), name="item")[columns[key].codes]
    table = pd.DataFrame(
        {
            i: np.array(column.parsed(plain_text), object)[column.codes]
            for i, column in sorted(columns.items())
        },
        index=ids,
    ).drop(columns=key)
    items = table[~ids.duplicated()]

    title = next(iter(columns_matching([name * (i != key) for i, name in enumerate(names)], TITLES)), None)
    features, left_out = {}, {}
    for i in items.columns.drop([] if title is None else title):
        try:
            features[i] = features_of(items[i], names[i], layout.reading.separator)
        except NoFeature as reason:
            left_out[i] = str(reason)
    if not layout.header_line and left_out.get(1) == "free text":  # as in MovieLens 1M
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
    separator, encoding : str, optional
        As for ``read_interactions``.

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
    with opened(Path(path).expanduser(), separator, encoding) as readings:
        layout = find_item_layout(readings, known)
        table = with_either_quoting(partial(read_table, path=Path(path), known=known), layout, readings)
    return with_number_ids(table) if is_integer_dtype(liked) else table
