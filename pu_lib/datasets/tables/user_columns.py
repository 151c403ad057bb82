"""Giving each part a column: the user, the item, the rating, the strength and the time.

The rule is the same for every part. The reader takes a column by itself only if no other could play that part.
Otherwise it asks, and one message holds all its questions.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from pu_lib._common import option
from pu_lib.datasets.tables.column_names import (
    LOG_WORDS,
    RATING_NAMES,
    TIME_NAMES,
    chosen_columns,
    id_columns_by_name,
    is_named,
    names_an_id,
)
from pu_lib.datasets.tables.dates import parse_times
from pu_lib.datasets.tables.doubts import Candidates, Doubt, choice_among, refusal_for
from pu_lib.datasets.tables.errors import TableError, shortened
from pu_lib.datasets.tables.id_columns import id_candidates, with_unknown_ids
from pu_lib.datasets.tables.layout import Layout
from pu_lib.datasets.tables.left_out import only_rows, rows_of_no_data
from pu_lib.datasets.tables.rating_column import RatingSearch, is_worth_a_look
from pu_lib.datasets.tables.ratings import as_numbers
from pu_lib.datasets.tables.rows import read_columns
from pu_lib.datasets.tables.time_column import may_hold_times, time_candidates
from pu_lib.datasets.tables.user_header import NO_HEADER, Choices, layout_with_header, layout_without_header
from pu_lib.datasets.tables.values import NO_MEASUREMENT, NO_VALUE, is_number, matches

MOST_OFFERED = 8  # columns, where no name gives a hint
MAY_SHARE_A_COLUMN = [{"rating", "strength"}, {"rating", "time"}]  # as a date of purchase does


@dataclass(frozen=True)
class Request:
    """What the caller of ``read_interactions`` said. ``choices`` has only the columns that they named."""

    choices: Choices
    header: bool
    min_rating: float | None
    all_likes: bool
    need_time: bool
    time_format: str | None
    decimal: str | None


class ColumnFinder:
    """Reads every column that could play a part, and then looks for each part in turn."""

    def __init__(self, layout: Layout, request: Request) -> None:
        self.layout = layout
        self.request = request
        self.names = layout.names
        self.chosen = {role: chosen_columns(self.names, choice) for role, choice in request.choices.items()}

        # A column of strengths may be the rating too, so it stays free.
        taken = [name for role, names in self.chosen.items() if role != "strength" for name in names]
        self.free = [name for name in self.names if name not in taken]
        self.by_name = {role: self.named_like(role) for role in ("user", "item")}
        self.unknown_ids = self.ids_beside_titles()
        self.maybe_ratings: list[str] = []
        if not request.all_likes and "rating" not in self.chosen:
            self.maybe_ratings = self.screened(is_worth_a_look)
        self.maybe_times: list[str] = []
        if request.need_time and "time" not in self.chosen:
            self.maybe_times = self.screened(may_hold_times)

        wanted = [*self.unknown_ids, *self.maybe_ratings, *self.maybe_times]
        for names in *self.chosen.values(), *self.by_name.values():
            wanted += names or self.free[:MOST_OFFERED]
        self.table = read_columns(layout, wanted)
        self.rows = self.rows_to_judge_by()

    def named_like(self, role: str) -> list[str]:
        """Give the columns that the caller chose for the users or the items, or else those with such a name."""
        return self.chosen[role] if role in self.chosen else id_columns_by_name(role, self.free)

    def ids_beside_titles(self) -> list[str]:
        """Give columns such as ``hotel_id``, if the only columns named like items hold no ids."""
        if "item" in self.chosen or any(map(names_an_id, self.by_name["item"])):
            return []
        ids = [name for name in self.free if names_an_id(name) and not id_columns_by_name("user", [name])]
        return [name for name in ids if not is_named(name, f"({LOG_WORDS})id")]

    def screened(self, could_play: Callable[[str, list[str]], bool]) -> list[str]:
        """Give the free columns that pass a quick test on their first cells. Only those are read whole."""
        ids = id_columns_by_name("user", self.free) + id_columns_by_name("item", self.free)
        return [
            name for name in self.free if name not in ids and could_play(name, self.layout.first_cells(name))
        ]

    def rows_to_judge_by(self) -> pd.DataFrame:
        """Give the table without totals and repeated headers, whose cells say nothing about their columns."""
        has_no_id = np.zeros(len(self.table), dtype=bool)
        for names in filter(None, self.by_name.values()):
            has_no_id |= np.all([matches(self.table[name], NO_VALUE) for name in names], axis=0)
        is_no_data = np.any(list(rows_of_no_data(self.table, has_no_id).values()), axis=0)
        return self.table if is_no_data.all() else only_rows(self.table, ~is_no_data)

    def find_all(self) -> dict[str, Candidates]:
        """Look for each part that the request needs."""
        user = self.one_of("user", self.id_names("user"), besides=self.by_name["item"])
        item = self.one_of("item", self.item_names(user.names), besides=user.names)
        found = {"user": user, "item": item}
        for role in "strength", "time":
            if role in self.chosen:
                found[role] = self.one_of(role, self.chosen[role], besides=user.names + item.names)

        users = [self.rows[name] for name in user.names]
        items = [self.rows[name] for name in item.names]
        if not self.request.all_likes:
            found["rating"] = self.rating(users, items, found.get("strength"))
        if self.request.need_time and "time" not in found:
            found["time"] = time_candidates(self.maybe_times, self.rows, self.names, users, items)
        return found

    def id_names(self, role: str) -> list[str]:
        """Give the columns that could hold the users, or the items, by their names."""
        return self.chosen[role] if role in self.chosen else id_candidates(self.by_name[role], self.rows)

    def item_names(self, user_names: list[str]) -> list[str]:
        """Give the columns that could hold the items, among them ids of a kind that we have no name for."""
        names = self.id_names("item")
        if len(names) == 1 and user_names and self.unknown_ids:
            return with_unknown_ids(names[0], self.unknown_ids, self.rows, user_names[0])
        return names

    def one_of(self, role: str, names: list[str], besides: list[str]) -> Candidates:
        """Take the only column for a part. With several, or with none, ask."""
        if len(names) == 1:
            return Candidates(names)
        if names:
            return Candidates(names, choice_among(role, names, self.rows, self.names))
        unused = [name for name in self.free[:MOST_OFFERED] if name not in besides]
        unused = [name for name in unused if not is_named(name, RATING_NAMES, TIME_NAMES)]
        # A user or an item stands in several rows, so a column with no repeated value goes last.
        unused.sort(key=lambda name: self.rows[name].is_unique)
        choice = self.request.choices.get(role)
        lack = f"{role} column" if choice is None else f"column {choice!r}"
        why = f"the header has no {lack}. It reads {shortened(self.names)}."
        offered = unused if choice is None else []  # for a mistyped name, the header is help enough
        # Until the user answers, the first unused column stands in, so that the other parts can be looked for.
        return Candidates(unused[:1], choice_among(role, offered, self.rows, self.names, why))

    def rating(
        self, users: list[pd.Series], items: list[pd.Series], strength: Candidates | None
    ) -> Candidates:
        """Look for the column that tells the likes."""
        request = self.request
        strength_name = strength.names[0] if strength and strength.names else None
        search = RatingSearch(
            self.rows, self.names, users, items, request.min_rating, strength_name, request.decimal
        )
        ids = [column.name for column in users + items]
        if "rating" not in self.chosen:
            return search.among([name for name in self.maybe_ratings if name not in ids])
        chosen = self.one_of("rating", self.chosen["rating"], besides=ids)
        return chosen if chosen.doubt else search.confirmed(chosen.names[0])

    def doubts(self, found: dict[str, Candidates]) -> list[Doubt]:
        """List the doubts about columns. If there are any, add those about the values of the sure columns."""
        doubts = [candidates.doubt for candidates in found.values() if candidates.doubt]
        if not doubts:
            return []
        for role in "rating", "strength", "time":
            if role in found and found[role].names and not found[role].doubt:
                doubts += self.doubts_about_values(role, self.rows[found[role].names[0]])
        return doubts

    def doubts_about_values(self, role: str, column: pd.Series) -> list[Doubt]:
        """Ask now what the next try would ask, such as whether the day or the month comes first."""
        filled = column[~matches(column, NO_MEASUREMENT)].cat.remove_unused_categories()
        try:
            if role == "time" and len(filled):
                parse_times(filled, self.request.time_format, self.request.decimal)
            elif len(filled) and (role == "strength" or self.request.min_rating is not None):
                as_numbers(filled, self.request.decimal)
        except TableError as error:
            cure = f" Settle it with {option(error.keyword)}." if error.keyword else ""
            return [Doubt(f"on line {error.line}, {error}{cure}")]
        return []


def numbered_from_one(request: Request) -> Request:
    """With no header, the user and the item are the first two columns unless the caller says otherwise."""
    return replace(request, header=False, choices={"user": 1, "item": 2, **request.choices})


def unknown_header(layouts: list[Layout], layout: Layout, request: Request) -> TableError:
    """Refuse a table that names neither a user nor an item, with the doubts that the next try would meet."""
    opening = f"no header names a user and an item column. This row reads {shortened(layout.names)}."
    cure = (
        f"Name them with {option('user_column')} and {option('item_column')}, "
        f"or use {NO_HEADER} or {option('separator')}."
    )
    further: list[Doubt] = []
    with suppress(TableError):  # the table is refused in any case, and its rows may make no sense yet
        words = " ".join(layout.sample[layout.header_line]).split()
        if any(map(is_number, words)):  # a header would hold no numbers
            request = numbered_from_one(request)
            finder = ColumnFinder(layout_without_header(layouts, request.choices), request)
        else:
            finder = ColumnFinder(layout, request)
        found = finder.find_all()
        further = finder.doubts({role: each for role, each in found.items() if role not in ("user", "item")})
    return refusal_for([Doubt(f"{opening} {cure}"), *further], layout.header_line)


def find_columns(layouts: list[Layout], request: Request) -> tuple[Layout, pd.DataFrame, dict[str, str]]:
    """Give a table's layout, its cells, and the name of the column for each part. Refuse it if any is in doubt."""
    if request.header:
        layout = layout_with_header(layouts, request.choices)
        if not any(
            role in request.choices or id_columns_by_name(role, layout.names) for role in ("user", "item")
        ):
            raise unknown_header(layouts, layout, request)
    else:
        request = numbered_from_one(request)
        layout = layout_without_header(layouts, request.choices)

    finder = ColumnFinder(layout, request)
    found = finder.find_all()
    if doubts := finder.doubts(found):
        raise refusal_for(doubts, layout.header_line)

    order = "user", "item", "rating", "strength", "time"
    columns = {role: found[role].names[0] for role in order if role in found and found[role].names}
    for one, other in combinations(columns, 2):
        if columns[one] == columns[other] and {one, other} not in MAY_SHARE_A_COLUMN:
            raise TableError(f"one column cannot serve as both {one} and {other}.")
    return layout, finder.table, columns
