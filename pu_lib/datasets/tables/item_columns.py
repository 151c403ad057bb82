"""Finding the header of a table of items, and its columns of ids and of titles."""

import re
from dataclasses import replace

import pandas as pd

from pu_lib.datasets.tables import column_names
from pu_lib.datasets.tables.column_names import TITLES, columns_called, columns_matching, shown, simplify
from pu_lib.datasets.tables.files import TableError
from pu_lib.datasets.tables.layout import Layout, likeliest_header, without_header
from pu_lib.datasets.tables.values import WHOLE, plain_ids, texts_of, tidy

ID_NAMES = f"item|{column_names.ITEM_IDS}|id"
Choice = str | int | None  # a column's name, or its number from 1, or None to find it


def position_of(name: str | int, layout: Layout) -> int:
    numbered = [i for i in range(len(layout.names)) if str(i + 1) == str(name)]
    if not (found := numbered or columns_called(layout.names, name)):
        raise TableError(f"it has no column {name!r}, only {shown(layout.names)}.")
    return found[0]


def find_item_layout(
    layouts: list[Layout], liked: set[str], id_column: Choice, *other_names: Choice
) -> Layout:
    """The header names an id or a title. Failing that, the first row is a header unless it holds an id."""
    given = [
        re.escape(simplify(name)) for name in (id_column, *other_names) if name and not str(name).isdecimal()
    ]
    id_names = [ID_NAMES, "unnamed:0", *given]
    key = int(str(id_column)) - 1 if str(id_column).isdecimal() else 0

    def holds_an_id(row: list[str]) -> bool:
        cell = tidy("".join(row[key : key + 1]))
        return not columns_matching([cell], id_names) and (cell in liked or bool(re.search(r"\d", cell)))

    def is_named(row: list[str]) -> bool:
        return bool(columns_matching(row, id_names + TITLES)) and not holds_an_id(row)

    layout = likeliest_header(layouts, is_named)
    above = [row for line, row in layout.sample.items() if line < layout.header_line]
    if is_named(layout.names) and sum(map(bool, layout.names)) > max(
        [1, *(sum(map(bool, r)) for r in above)]
    ):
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


def find_ids(
    table: pd.DataFrame, layout: Layout, choice: Choice, liked: set[str], liked_column: Choice
) -> int:
    """The likeliest column by its name, unless another holds twice as many liked items, as titles may."""
    names, filled = layout.names, [i for i in table if texts_of(table[i]) != [""]]
    same_name, titles = columns_called(names, liked_column), columns_matching(names, TITLES)
    named_ids = [i for i in filled if column_names.names_an_id(names[i])]
    usual = sorted(columns_matching(names, [ID_NAMES]) or named_ids, key=lambda i: -table[i].nunique())
    # pandas and R leave the first column unnamed, whether it holds ids or row numbers.
    first = [i for i in [i for i in filled if names[i]][:1] + filled[:1] if i not in titles]
    candidates = same_name + (usual or first) + titles if choice is None else [position_of(choice, layout)]
    rivals = named_ids if liked and choice is None else []

    texts = {i: texts_of(table[i]) for i in candidates + rivals}
    ids = {i: {*texts[i], *plain_ids(list(filter(WHOLE.fullmatch, texts[i])))} for i in texts}
    held = {i: len(ids[i] & liked) for i in ids}
    best = next(
        (i for i in candidates if 2 * held[i] > max(map(held.__getitem__, candidates))), candidates[0]
    )
    check_zeros(ids[best], liked)
    if liked and not held[best]:
        seen = (
            f"{names[best]!r} starts with {shown(texts[best][:3])}, and they look like {sorted(liked)[:3]}."
        )
        raise TableError(f"none of its ids is an item of the likes. Column {seen}", keyword="id_column")
    for i in rivals:
        fits_too = held[i] >= held[best] + (best in same_name) and len(texts[i]) >= len(texts[best])
        if fits_too and table[i].tolist() != table[best].tolist():
            raise TableError(
                f"{names[best]!r} and {names[i]!r} could each hold the ids.", keyword="id_column"
            )
    return best


def find_titles(
    table: pd.DataFrame, layout: Layout, choice: Choice, key: int, liked_column: Choice
) -> int | None:
    """``track_name`` goes with ``track_id``. Of two other names, the one that tells more items apart is taken."""
    names = [name * (i != key) for i, name in enumerate(layout.names)]
    if choice is not None:
        if not names[title := position_of(choice, layout)]:
            raise TableError("the titles need a named column of their own.", keyword="title_column")
        return title
    things = [
        name[:-2] for name in map(simplify, (layout.names[key], liked_column)) if name[1:].endswith("id")
    ]
    own = [f"{re.escape(thing)}(title|name)?" for thing in things]
    found = columns_matching(names, [*TITLES[:2], *own, *TITLES[2:]])
    if len(finest := [i for i in found if table[i].nunique() == table[found].nunique().max()]) > 1:
        listed = " and ".join(repr(names[i]) for i in finest)
        raise TableError(f"{listed} could each hold the titles.", keyword="title_column")
    return next(iter(finest), None)
