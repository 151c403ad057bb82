"""Which column of a table of likes holds the users, the items, the ratings and the times."""

import re
from collections.abc import Mapping
from itertools import combinations

import pandas as pd

from pu_lib._common import option
from pu_lib.datasets.tables import column_names
from pu_lib.datasets.tables.column_names import KNOWN_NAMES, columns_matching, names_an_id, shown, simplify
from pu_lib.datasets.tables.files import TableError
from pu_lib.datasets.tables.layout import Layout, likeliest_header, without_header
from pu_lib.datasets.tables.values import NO_VALUE, matches

Roles = Mapping[str, str | int | None]  # the column that the user named for each role, or None to find it
ANSWER = re.compile(r"(?i)|\d\d?([.,]\d)?|x|yes|no")  # in a cell of a survey's grid
NO_HEADER = "header=False (--no-header)"


def columns_for(role: str, row: list[str], roles: Roles, plural: bool = True) -> list[int]:
    if roles.get(role) is not None:
        return column_names.columns_called(row, roles[role])
    plurals = [f"({name})s" for name in KNOWN_NAMES[role] if plural and role in ("user", "item")]
    return columns_matching(row, KNOWN_NAMES[role] + plurals)


def check_not_a_grid(layout: Layout) -> None:
    """A survey saves a row for each person, and a column for each item."""
    names, source = [name or f"Unnamed: {i}" for i, name in enumerate(layout.names)], layout.source
    rows = [row for line, row in layout.sample.items() if line > layout.header_line]
    fixed = {i for row in rows for i, cell in enumerate(row[: len(names)]) if not ANSWER.fullmatch(cell)}
    fixed |= {0, *(i for role in KNOWN_NAMES for i in columns_for(role, names, {}))}
    if rows and not names[0].isdecimal() and len(names) - len(fixed) >= max(3, len(fixed)):
        user = names[(columns_for("user", names, {}) or [max(fixed)])[0]]
        read = "read_csv" if source.separator else "read_excel"
        where = (
            f"sep={source.separator!r}" if source.separator else source.description.replace(" ", "_name=", 1)
        )
        raise TableError(
            "it looks like a grid, with a column for each item. A table of likes has a row for each user and "
            f"item. Reshape it with pandas: pd.{read}({str(source.path)!r}, {where}, "
            f"skiprows={layout.header_line - 1}, dtype=str)"
            f".melt({[names[i] for i in sorted(fixed)]}, var_name='item', value_name='rating')"
            f".dropna(subset='rating').rename(columns={{{user!r}: 'user'}}).to_csv('table.csv', index=False)"
        )


def could_each_be(role: str, positions: list[int], layout: Layout) -> TableError:
    listed = " and ".join(repr(layout.names[i]) for i in sorted(positions))
    return TableError(f"{listed} could each be the {role} column.", layout.header_line, f"{role}_column")


def columns_by_name(layout: Layout, roles: Roles, needed: set[str]) -> dict[str, list[int]]:
    names, line, columns = layout.names, layout.header_line, dict[str, list[int]]()
    if not columns_for("item", names, roles) and roles["item"] is None:
        check_not_a_grid(layout)
        if not columns_for("user", names, roles) and roles["user"] is None:
            raise TableError(
                f"no header names a user and an item column. This row reads {shown(names)}. Name them with "
                f"{option('user_column')} and {option('item_column')}, or use {NO_HEADER} or {option('separator')}.",
                line,
            )
    chosen = {simplify(name) for role, name in roles.items() if name and role != "strength"}
    free = [name * (simplify(name) not in chosen) for name in names]
    for role, name in roles.items():
        if found := columns_for(role, names if name else free, roles):
            columns[role] = found
        elif role in needed:
            lack = f"{role} column" if name is None else f"column {name!r}"
            raise TableError(f"the header has no {lack}. It reads {shown(names)}.", line, f"{role}_column")
        if len(found) > 1 and (name or role != "item"):  # the values decide among the items' columns
            raise could_each_be(role, found, layout)
    return columns


def columns_by_number(roles: Roles, needed: set[str]) -> dict[str, list[int]]:
    numbers = {"user": 1, "item": 2} | {role: number for role, number in roles.items() if number is not None}
    for role in sorted(needed):
        if not str(numbers.get(role)).isdecimal() or int(numbers[role]) < 1:
            cause = f"without a header, the {role} column needs a number, counting from 1."
            raise TableError(cause, keyword=f"{role}_column")
    return {role: [int(number) - 1] for role, number in numbers.items()}


def check_first_row_is_data(layout: Layout, positions: list[int]) -> None:
    (line, first), *others = layout.sample.items()
    have_digits = [re.search(r"\d", "".join(row[i : i + 1])) for _, row in others for i in positions]
    stands_out = len(others) > 1 and all(have_digits) and not re.search(r"\d", "".join(first))
    if stands_out or (columns_for("user", first, {}) and columns_for("item", first, {})):
        cure = f"Leave out {NO_HEADER}, or if it is data, move it down."
        raise TableError(f"{shown(first)} looks like a header. {cure}", line)


def find_columns(
    layouts: list[Layout], roles: Roles, needed: set[str], header: bool
) -> tuple[Layout, dict[str, list[int]]]:
    """The layout, and the columns for each role. Only the item may have several, and only the rating none."""

    def merit(row: list[str]) -> int:
        """Plurals count for less, since a summary above the table may say "Users" and "Items"."""
        n_named = [
            sum(bool(columns_for(r, row, roles, plural)) for r in ("user", "item"))
            for plural in (False, True)
        ]
        return n_named[1] + (n_named[0] == 2)

    if header:
        layout = likeliest_header(layouts, merit)
        columns = columns_by_name(layout, roles, needed)
    else:
        columns = columns_by_number(roles, needed)
        layout = without_header(layouts, max(max(columns.values())) + 1)
        check_first_row_is_data(layout, sum(columns.values(), []))
    for one, other in combinations(columns, 2):
        if columns[one] == columns[other] and {one, other} != {"rating", "strength"}:
            raise TableError(f"one column cannot serve as both {one} and {other}.")
    return layout, columns


def unusual_ids(layout: Layout, candidates: dict[str, list[int]]) -> list[int]:
    """Columns such as ``wine_id``, which may tell two items of one title apart."""
    ids = {i for i, name in enumerate(layout.names) if names_an_id(name)}
    return [] if ids >= set(candidates["item"]) else sorted(ids.difference(*candidates.values()))


def settles(finer: pd.Series, other: pd.Series) -> bool:
    """Whether each value of one column goes with a single value of the other."""
    pairs = pd.DataFrame({"finer": finer.cat.codes, "other": other.cat.codes})[~matches(other, NO_VALUE)]
    return pairs.drop_duplicates()["finer"].is_unique


def finest_item_column(
    table: pd.DataFrame, layout: Layout, candidates: list[int], other_ids: list[int]
) -> int:
    """A track settles its artist. An id with no gap stands for its own name, however that is spelled."""
    names, n_gaps = layout.names, {i: matches(table[i], NO_VALUE).sum() for i in candidates}
    ids = [i for i in candidates if names_an_id(names[i])]
    things = [simplify(names[i]).removesuffix("id") for i in ids if n_gaps[i] == min(n_gaps.values())]
    own_names = [f"{re.escape(thing)}(title|name)?" for thing in things]
    own_names += [".*(title|name)" for thing in things if not re.fullmatch(column_names.GROUPS, thing)]
    rivals = [i for i in candidates if i in ids or not columns_matching([names[i]], own_names)]
    best = max(rivals, key=lambda i: (table[i].nunique(), -n_gaps[i], i in ids))
    unsettled = [i for i in rivals if i != best and not settles(table[best], table[i])]
    finer = [
        i for i in other_ids if best not in ids and table[best].nunique() < table[i].nunique() < len(table)
    ]
    if unsettled := unsettled + [i for i in finer if settles(table[i], table[best])]:
        raise could_each_be("item", [best, *unsettled], layout)
    return best
