"""Finding the header of a table of items, and its columns of ids and of titles."""

import re
from dataclasses import replace

import pandas as pd

from pu_lib.datasets.tables.column_names import (
    ITEM_IDS,
    TITLES,
    Choice,
    called,
    chosen,
    names_an_id,
    shown,
    simplify,
)
from pu_lib.datasets.tables.errors import TableError
from pu_lib.datasets.tables.layout import Layout, likeliest_header, without_header
from pu_lib.datasets.tables.values import plain_id, texts_of, tidy

ID_NAMES = f"item|{ITEM_IDS}|id"


def named(table: pd.DataFrame, choice: Choice) -> str:
    if not (found := chosen(list(table), choice)):
        raise TableError(f"it has no column {choice!r}, only {shown(list(table))}.")
    return found[0]


def find_item_layout(layouts: list[Layout], liked: set[str], id_column: Choice, *others: Choice) -> Layout:
    """The header names an id or a title. Failing that, the first row is a header unless it holds an id."""
    given = [re.escape(simplify(name)) for name in (id_column, *others) if name and not str(name).isdecimal()]
    id_names = [ID_NAMES, "unnamed:0", *given]
    key = int(str(id_column)) - 1 if str(id_column).isdecimal() else 0

    def holds_an_id(row: list[str]) -> bool:
        cell = tidy("".join(row[key : key + 1]))
        return not called([cell], *id_names) and (cell in liked or bool(re.search(r"\d", cell)))

    def is_named(row: list[str]) -> bool:
        return bool(called(row, *id_names, *TITLES)) and not holds_an_id(row)

    layout = likeliest_header(layouts, is_named)
    *above, n_names = (
        sum(map(bool, row)) for line, row in layout.sample.items() if line <= layout.header_line
    )
    if is_named(layout.sample[layout.header_line]) and n_names > max([1, *above]):
        return layout
    layout = without_header(layouts, 2)
    line = min(layout.sample)
    return layout if holds_an_id(layout.sample[line]) else replace(layout, header_line=line)


def check_zeros(ids: set[str], liked: set[str]) -> None:
    """A spreadsheet saves 0195153448 as 195153448, and one item would then count as two."""
    unmatched = {text.lstrip("0"): text for text in sorted(liked - ids) if text.isdecimal()}
    if twin := min((text for text in ids - liked if text and text.lstrip("0") in unmatched), default=""):
        raise TableError(
            f"the id {twin!r} in the table of items is {unmatched[twin.lstrip('0')]!r} in the likes, so it would "
            "count as two items. If a spreadsheet dropped the zeros, store the ids as text in both files."
        )


def find_ids(table: pd.DataFrame, choice: Choice, liked: set[str], liked_column: Choice) -> str:
    """The likeliest column by its name, unless another holds twice as many liked items, as titles may."""
    names = [name for name in table if texts_of(table[name]) != [""]]
    same_name = chosen(names, liked_column)
    titles = called(names, *TITLES)
    named_ids = list(filter(names_an_id, names))
    n_values = table.nunique()
    usual = sorted(called(names, ID_NAMES) or named_ids, key=lambda name: -n_values[name])
    # pandas and R leave the first column unnamed, whether it holds ids or row numbers.
    first = [name for name in [*filter(simplify, names)][:1] + names[:1] if name not in titles]
    candidates = same_name + (usual or first) + titles if choice is None else [named(table, choice)]
    texts = {name: texts_of(table[name]) for name in candidates + named_ids}
    ids = {name: {*texts[name], *map(plain_id, texts[name])} for name in texts}
    held = {name: len(ids[name] & liked) for name in ids}
    most = max(held[name] for name in candidates)
    best = next(name for name in candidates if 2 * held[name] > most or not most)
    check_zeros(ids[best], liked)
    if liked and not held[best]:
        seen = f"starts with {shown(texts[best][:3])}, and they look like {sorted(liked)[:3]}."
        raise TableError(
            f"none of its ids is an item of the likes. Column {best!r} {seen}", keyword="id_column"
        )
    for name in named_ids if liked and choice is None else []:
        fits_too = held[name] >= held[best] + (best in same_name) and n_values[name] >= n_values[best]
        if fits_too and table[name].tolist() != table[best].tolist():
            raise TableError(f"{best!r} and {name!r} could each hold the ids.", keyword="id_column")
    return best


def find_titles(table: pd.DataFrame, choice: Choice, key: str, liked_column: Choice) -> str | None:
    """``track_name`` goes with ``track_id``. Of two other names, the one that tells more items apart is taken."""
    if choice is not None:
        if (title := named(table, choice)) == key or not simplify(title):
            raise TableError("the titles need a named column of their own.", keyword="title_column")
        return title
    things = [name[:-2] for name in map(simplify, (key, liked_column)) if name[1:].endswith("id")]
    own = [f"{re.escape(thing)}(title|name)?" for thing in things]
    n_values = table[called(list(table.columns.drop(key)), *TITLES[:2], *own, *TITLES[2:])].nunique()
    if len(finest := n_values.index[n_values == n_values.max()]) > 1:
        raise TableError(
            f"{' and '.join(map(repr, finest))} could each hold the titles.", keyword="title_column"
        )
    return next(iter(finest), None)
