"""Which column of a table of likes holds the users, the items, the ratings and the times."""

import re
from collections.abc import Mapping
from itertools import combinations

import pandas as pd

from pu_lib._common import option
from pu_lib.datasets.tables.column_names import (
    GROUPS,
    KNOWN_NAMES,
    Choice,
    called,
    chosen,
    names_an_id,
    shown,
    simplify,
)
from pu_lib.datasets.tables.errors import TableError
from pu_lib.datasets.tables.layout import Layout, likeliest_header, without_header
from pu_lib.datasets.tables.values import NO_VALUE, matches

Roles = Mapping[str, Choice]
ANSWER = re.compile(r"(?i)|\d\d?([.,]\d)?|x|yes|no")  # in a cell of a survey's grid
NO_HEADER = "header=False (--no-header)"


def columns_for(role: str, names: list[str], choice: Choice = None) -> list[str]:
    return called(names, *KNOWN_NAMES[role]) if choice is None else chosen(names, choice)


def check_not_a_grid(layout: Layout) -> None:
    """A survey saves a row for each person, and a column for each item."""
    names, source = layout.names, layout.source
    rows = [row for line, row in layout.sample.items() if line > layout.header_line]
    fixed = {i for row in rows for i, cell in enumerate(row[: len(names)]) if not ANSWER.fullmatch(cell)}
    fixed |= {0, *(names.index(name) for role in KNOWN_NAMES for name in columns_for(role, names))}
    if rows and not names[0].isdecimal() and len(names) - len(fixed) >= max(3, len(fixed)):
        user = names.index((columns_for("user", names) or [names[max(fixed)]])[0])
        read, where = ("excel", repr(source.sheet)) if source.sheet else ("csv", f"sep={source.separator!r}")
        raise TableError(
            "it looks like a grid, with a column for each item. A table of likes has a row for each user and "
            f"item. Reshape it with pandas: pd.read_{read}({str(source.path)!r}, {where}, dtype=str, "
            f"skiprows={layout.header_line - 1}).pipe(lambda grid: grid.set_index(grid.iloc[:, {user}]"
            f".rename('user')).drop(columns=grid.columns[{sorted(fixed)}])).rename_axis(columns='item')"
            ".stack().dropna().rename('rating').to_csv('table.csv')"
        )


def could_each_be(role: str, names: list[str], line: int) -> TableError:
    return TableError(
        f"{' and '.join(map(repr, names))} could each be the {role} column.", line, f"{role}_column"
    )


def headed(layouts: list[Layout], roles: Roles) -> Layout:
    def merit(row: list[str]) -> float:
        """A plural counts for less, since a summary above the table may say "Users" and "Items"."""
        found = [columns_for(role, row, roles[role]) for role in ("user", "item")]
        return sum(0.9 if simplify(names[0]).endswith("s") else 1 for names in found if names)

    layout = likeliest_header(layouts, merit)
    if roles["item"] is None and not columns_for("item", layout.names):
        check_not_a_grid(layout)
        if roles["user"] is None and not columns_for("user", layout.names):
            raise TableError(
                f"no header names a user and an item column. This row reads {shown(layout.names)}. Name them with "
                f"{option('user_column')} and {option('item_column')}, or use {NO_HEADER} or {option('separator')}.",
                layout.header_line,
            )
    return layout


def headless(layouts: list[Layout], roles: Roles) -> Layout:
    for role, number in roles.items():
        if not str(number).isdecimal() or int(str(number)) < 1:
            raise TableError(
                f"without a header, the {role} column needs a number from 1.", keyword=f"{role}_column"
            )
    positions = [int(str(number)) - 1 for number in roles.values()]
    layout = without_header(layouts, max(positions) + 1)
    (line, first), *others = layout.sample.items()
    have_digits = [re.search(r"\d", "".join(row[i : i + 1])) for _, row in others for i in positions]
    stands_out = len(others) > 1 and all(have_digits) and not re.search(r"\d", "".join(first))
    if stands_out or (columns_for("user", first) and columns_for("item", first)):
        cure = f"Leave out {NO_HEADER}, or if it is data, move it down."
        raise TableError(f"{shown(first)} looks like a header. {cure}", line)
    return layout


def find_columns(layout: Layout, roles: Roles) -> dict[str, list[str]]:
    """The column for each role. The item may have several, among which the values decide."""
    names, line, columns = layout.names, layout.header_line, {}
    taken = {name for role, choice in roles.items() if role != "strength" for name in chosen(names, choice)}
    for role, choice in {**roles, "rating": roles.get("rating")}.items():
        found = columns_for(role, [name for name in names if choice or name not in taken], choice)
        if len(found) > 1 and (choice or role != "item"):
            raise could_each_be(role, found, line)
        if found:
            columns[role] = found
        elif role in roles:
            lack = f"{role} column" if choice is None else f"column {choice!r}"
            raise TableError(f"the header has no {lack}. It reads {shown(names)}.", line, f"{role}_column")
    for one, other in combinations(columns, 2):
        if columns[one] == columns[other] and {one, other} != {"rating", "strength"}:
            raise TableError(f"one column cannot serve as both {one} and {other}.")
    return columns


def settles(finer: pd.Series, other: pd.Series) -> bool:
    """Whether each value of one column goes with a single value of the other."""
    pairs = pd.DataFrame({"finer": finer.cat.codes, "other": other.cat.codes})[~matches(other, NO_VALUE)]
    return pairs.drop_duplicates()["finer"].is_unique


def finest_item_column(table: pd.DataFrame, candidates: list[str], other_ids: list[str], line: int) -> str:
    """A track settles its artist. An id with no gap stands for its own name, however that is spelled."""
    n_gaps = {name: matches(table[name], NO_VALUE).sum() for name in candidates}
    n_values = table.nunique()
    ids = list(filter(names_an_id, candidates))
    things = [simplify(name).removesuffix("id") for name in ids if n_gaps[name] == min(n_gaps.values())]
    own_names = [f"{re.escape(thing)}(title|name)?" for thing in things]
    own_names += [".*(title|name)" for thing in things if not re.fullmatch(GROUPS, thing)]
    rivals = [name for name in candidates if name in ids or not called([name], *own_names)]
    best = max(rivals, key=lambda name: (n_values[name], -n_gaps[name], name in ids))
    unsettled = [name for name in rivals if not settles(table[best], table[name])]
    finer = [name for name in other_ids if best not in ids and n_values[best] < n_values[name] < len(table)]
    if unsettled := unsettled + [name for name in finer if settles(table[name], table[best])]:
        raise could_each_be("item", [name for name in table if name in (best, *unsettled)], line)
    return best
