"""Finding the header of a table of items, and its columns of ids and of titles."""

import re
from dataclasses import dataclass, replace

from pu_lib.datasets.tables.column_names import ITEM_IDS, TITLES, columns_matching, names_an_id, simplify
from pu_lib.datasets.tables.files import BadTable, Reading, warn
from pu_lib.datasets.tables.layout import (
    Layout,
    earliest_header,
    first_rows,
    layout_without_names,
    possible_headers,
)
from pu_lib.datasets.tables.rows import Column
from pu_lib.datasets.tables.values import as_read

ID_NAMES = [*ITEM_IDS, "id"]


@dataclass(frozen=True)
class Sought:
    """The liked items, the name of their column among the likes, and the columns that the user chose."""

    known: set[str]
    known_as: str
    id_column: str | int | None
    title_column: str | int | None


def patterns(*names: str | int | None) -> list[str]:
    return [re.escape(simplify(name)) for name in names if name and not str(name).isdecimal()]


def chosen(names: list[str], name: str | int) -> int:
    numbered = [i for i in range(len(names)) if str(i + 1) == str(name)]
    if not (found := columns_matching(names, patterns(name)) or numbered):
        raise BadTable(f"it has no column {name!r}, only {[cell[:40] for cell in names[:20]]}.")
    return found[0]


def find_item_layout(readings: list[Reading], sought: Sought) -> Layout:
    """The header names an id or a title. Failing that, the first row is a header unless it holds an id."""
    headers, given = [], patterns(sought.id_column, sought.title_column, sought.known_as)
    expected = ID_NAMES + TITLES + given
    key = int(str(sought.id_column)) - 1 if str(sought.id_column).isdecimal() else 0

    def holds_an_id(row: list[str]) -> bool:
        cell = "".join(row[key : key + 1])
        is_a_name = columns_matching([cell], ID_NAMES + given) or cell.startswith("Unnamed: ")
        return not is_a_name and (as_read(cell) in sought.known or bool(re.search(r"\d", cell)))

    for reading in readings:
        widest = 1
        for line, row in possible_headers(reading, len(readings) == 1):
            n_filled, is_named = sum(bool(cell.strip()) for cell in row), columns_matching(row, expected)
            if n_filled > widest and is_named and not holds_an_id(row):
                headers.append((reading, line, row))
                break
            widest = max(widest, n_filled)
    if headers:
        layout = Layout(*earliest_header(headers), {})
    else:
        layout = layout_without_names(readings, {}, 2)
        line, row = first_rows(layout.reading)[0]
        layout = layout if holds_an_id(row) else replace(layout, header_line=line, names=row)
    return replace(layout, columns={"item": next(iter(id_candidates(layout.names, sought)))})


def id_candidates(names: list[str], sought: Sought) -> dict[int, float]:
    """Columns that may hold the ids, each with what a liked item in it counts for. The earlier wins a tie."""
    if sought.id_column is not None:
        return {chosen(names, sought.id_column): 1}
    ids = [i for pattern in ID_NAMES for i in columns_matching(names, [pattern])]
    ids = ids or [i for i, name in enumerate(names) if names_an_id(name)]
    first_named = next(i for i, name in enumerate(names) if name.strip())
    titles = columns_matching(names, TITLES)
    # pandas and R leave the first column unnamed, whether it holds ids or row numbers.
    first = {i: 1 if i == first_named else 0.5 for i in (first_named, 0) if i not in titles}
    same_name = dict.fromkeys(columns_matching(names, patterns(sought.known_as)), 2.0)
    return (dict.fromkeys(ids, 1.0) or first) | dict.fromkeys(titles, 1.0) | same_name


def find_ids(layout: Layout, columns: dict[int, Column], sought: Sought) -> int:
    """The candidate that holds the most liked items. The likes may also name their items by title."""
    names, known, weights = layout.names, sought.known, id_candidates(layout.names, sought)
    others = [i for i, name in enumerate(names) if names_an_id(name) and sought.id_column is None]
    texts = {i: set(map(as_read, columns[i].texts)) for i in [*weights, *others]}
    held = {i: len(texts[i] & known) for i in texts}
    best = max(weights, key=lambda i: (weights[i] * held[i], texts[i] != {""}))
    check_zeros(texts[best], known)
    if known and not held[best]:
        raise BadTable(
            f"none of its ids is an item of the likes. Column {names[best]!r} starts with "
            f"{[text[:40] for text in columns[best].texts[:3]]}, and the items look like {sorted(known)[:3]}. "
            "Name another with id_column=."
        )
    for i in others if known else ():
        is_as_good = held[i] > held[best] if weights[best] > 1 else held[i] >= held[best]
        if is_as_good and len(texts[i]) >= len(texts[best]) and columns[i].texts != columns[best].texts:
            warn(f"Ids are taken from {names[best]!r}, but {names[i]!r} fits too. Choose with id_column=.")
    return best


def check_zeros(ids: set[str], known: set[str]) -> None:
    """A spreadsheet saves 0195153448 as 195153448, and one item would then count as two."""
    unmatched = {text.lstrip("0"): text for text in sorted(known - ids) if text.isdecimal()}
    twins = [text for text in ids - known if text.isdecimal() and text.lstrip("0") in unmatched]
    if twin := min(twins, default=""):
        doubt = (
            f"the id {twin!r} in the table of items is {unmatched[twin.lstrip('0')]!r} in the likes, so it would "
            "count as two items. If a spreadsheet dropped the zeros, store the ids as text in both files."
        )
        if not all(any(re.fullmatch(r"0\d+", text) for text in side) for side in (ids, known)):
            raise BadTable(doubt)
        warn(f"Both files have ids that start with 0, but {doubt}")


def find_titles(layout: Layout, key: int, sought: Sought) -> int | None:
    """``track_name`` goes with ``track_id``."""
    if sought.title_column is not None:
        if (title := chosen(layout.names, sought.title_column)) == key or not layout.names[title].strip():
            raise BadTable("the titles need a named column of their own. Give another title_column=.")
        return title
    stems = [name[:-2] for name in map(simplify, (layout.names[key], sought.known_as)) if name.endswith("id")]
    own = [f"{stem}(title|name)?" for stem in patterns(*stems)]
    names = [name * (i != key) for i, name in enumerate(layout.names)]
    found = columns_matching(names, [*TITLES[:2], *own, *TITLES[2:]])
    for i in found[1:]:
        warn(f"Titles are taken from {names[found[0]]!r}, and not {names[i]!r}. Choose with title_column=.")
    return next(iter(found), None)
