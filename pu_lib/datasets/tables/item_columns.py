"""Finding the header of a table of items, and its columns of ids and of titles."""

import re
from dataclasses import replace

import pandas as pd

from pu_lib.datasets.tables.column_names import (
    ITEM_IDS,
    THINGS,
    TITLES,
    Choice,
    chosen_columns,
    is_named,
    matching_names,
    names_an_id,
    simplify,
)
from pu_lib.datasets.tables.doubts import Doubt, choice_among
from pu_lib.datasets.tables.errors import TableError, quoted_and_joined, shortened
from pu_lib.datasets.tables.layout import Layout, likeliest_header, without_header
from pu_lib.datasets.tables.values import plain_id, texts_of, tidy

ID_NAMES = f"item|{ITEM_IDS}|id"


def chosen_column(table: pd.DataFrame, choice: Choice) -> str:
    """Give the column that the user named, or refuse the name."""
    found = chosen_columns(list(table), choice)
    if not found:
        raise TableError(f"it has no column {choice!r}, only {shortened(list(table))}.")
    return found[0]


def find_item_layout(layouts: list[Layout], liked: set[str], id_column: Choice, *others: Choice) -> Layout:
    """Take as the header a row that names an id or a title. Failing that, the first row, unless it holds an id."""
    given_names = [name for name in (id_column, *others) if name and not str(name).isdecimal()]
    id_names = [ID_NAMES, "unnamed:0", *(re.escape(simplify(name)) for name in given_names)]
    id_position = int(str(id_column)) - 1 if str(id_column).isdecimal() else 0

    def holds_an_id(row: list[str]) -> bool:
        cell = tidy("".join(row[id_position : id_position + 1]))
        looks_like_an_id = cell in liked or bool(re.search(r"\d", cell))
        return looks_like_an_id and not is_named(cell, *id_names)

    def names_columns(row: list[str]) -> bool:
        return bool(matching_names(row, *id_names, *TITLES)) and not holds_an_id(row)

    layout = likeliest_header(layouts, names_columns)
    header = layout.sample[layout.header_line]
    rows_above = [row for line, row in layout.sample.items() if line < layout.header_line]
    fullest_above = max([1, *map(count_filled, rows_above)])
    if names_columns(header) and count_filled(header) > fullest_above:
        return layout

    layout = without_header(layouts, 2)
    first_line = min(layout.sample)
    return layout if holds_an_id(layout.sample[first_line]) else replace(layout, header_line=first_line)


def count_filled(row: list[str]) -> int:
    return sum(map(bool, row))


def check_zeros(ids: set[str], liked: set[str]) -> None:
    """Refuse an id that lost its zeros in one file: a spreadsheet saves 0195153448 as 195153448."""
    missing_by_digits = {text.lstrip("0"): text for text in sorted(liked - ids) if text.isdecimal()}
    for text in sorted(ids - liked):
        if text and text.lstrip("0") in missing_by_digits:
            raise TableError(
                f"the id {text!r} in the table of items is {missing_by_digits[text.lstrip('0')]!r} in the likes, "
                "so it would count as two items. If a spreadsheet dropped the zeros, store the ids as text in "
                "both files."
            )


def id_candidates(table: pd.DataFrame, liked_column: Choice) -> list[str]:
    """List the columns that may hold the ids, the likeliest by its name first."""
    names = [name for name in table if texts_of(table[name]) != [""]]
    titles = matching_names(names, *TITLES)
    ids = matching_names(names, ID_NAMES) or [name for name in names if names_an_id(name)]
    # A table of items has a row for each id, so a column that repeats itself, such as artist_id, comes later.
    ids.sort(key=lambda name: -table[name].nunique())
    if not ids:
        # pandas and R leave the first column unnamed, whether it holds ids or row numbers.
        first_named = [name for name in names if simplify(name)][:1]
        ids = [name for name in first_named + names[:1] if name not in titles]
    return chosen_columns(names, liked_column) + ids + titles


def ids_in(column: pd.Series) -> set[str]:
    """Give a column's texts, with whole numbers such as ``1.0`` also as ``1``."""
    texts = texts_of(column)
    return {*texts, *map(plain_id, texts)}


def find_ids(table: pd.DataFrame, choice: Choice, liked: set[str], liked_column: Choice) -> list[str]:
    """Give the column of ids, followed by any other that could be it.

    It is the likeliest by its name, unless another holds twice as many of the liked items, as titles may.
    """
    candidates = id_candidates(table, liked_column) if choice is None else [chosen_column(table, choice)]
    n_liked_in = {name: len(ids_in(table[name]) & liked) for name in table}
    most = max(n_liked_in[name] for name in candidates)
    best = next(name for name in candidates if 2 * n_liked_in[name] > most or most == 0)
    check_zeros(ids_in(table[best]), liked)
    if liked and most == 0:
        seen = f"starts with {shortened(texts_of(table[best])[:3])}, and they look like {sorted(liked)[:3]}."
        cause = f"none of its ids is an item of the likes. Column {best!r} {seen}"
        raise TableError(cause, keyword="id_column")
    if choice is not None:
        return [best]

    # A column with the same name as in the likes gives way only to one that holds more of them.
    has_the_likes_name = best in chosen_columns(list(table), liked_column)
    n_needed = n_liked_in[best] + 1 if has_the_likes_name else n_liked_in[best]
    named_like_ids = [name for name in table if (names_an_id(name) if liked else is_named(name, ID_NAMES))]
    rivals = [
        name
        for name in named_like_ids
        if n_liked_in[name] >= n_needed
        and table[name].nunique() >= table[best].nunique()
        and table[name].tolist() != table[best].tolist()
    ]
    return [best, *rivals]


def find_titles(table: pd.DataFrame, choice: Choice, key: str, liked_column: Choice) -> list[str]:
    """Give the columns that could hold the titles. ``track_name`` goes with ``track_id``, before other names."""
    if choice is not None:
        title = chosen_column(table, choice)
        if title == key or not simplify(title):
            raise TableError("the titles need a named column of their own.", keyword="title_column")
        return [title]
    id_names = [name for name in (key, str(liked_column)) if names_an_id(name) or is_named(name, THINGS)]
    things = [simplify(name).removesuffix("id") for name in id_names]
    own_titles = [f"{re.escape(thing)}(title|name)?" for thing in things if thing]
    others = [name for name in table if name != key]
    return matching_names(others, *TITLES[:2], *own_titles, *TITLES[2:])


def doubts_among(table: pd.DataFrame, ids: list[str], titles: list[str]) -> list[Doubt]:
    """Ask for the column of ids, and for that of titles, where several could be it."""
    doubts = []
    for role, names in {"id": ids, "title": titles}.items():
        if len(names) > 1:
            why = f"{quoted_and_joined(names)} could each hold the {role}s."
            doubts.append(choice_among(role, names, table, list(table), why, flag_prefix="items-"))
    return doubts
