"""Which column of a table of likes holds the users, and which the items."""

import re

import pandas as pd

from pu_lib.datasets.tables.column_names import (
    COLLECTIONS,
    SINGLE_THINGS,
    is_named,
    names_an_id,
    simplify,
)
from pu_lib.datasets.tables.evidence import has_one_each
from pu_lib.datasets.tables.values import NO_VALUE, matches
from pu_lib.datasets.tables.yes_and_no import has_both_answers


def is_named_as_title_of(name: str, key: str) -> bool:
    """Tell by their names whether one column may spell out another, as ``song`` does ``song_id``."""
    thing = simplify(key).removesuffix("id")
    is_id = names_an_id(key)
    if is_named(name, "title", "username", f"{re.escape(thing)}(title|name)"):
        return True
    if is_id and is_named(name, re.escape(thing)):
        return True
    # An isbn or an item_id goes with any kind of title. An artist_id does not go with a track's.
    return not re.fullmatch(COLLECTIONS, thing) and is_named(name, f"({SINGLE_THINGS})(title|name)")


def is_title_of(title: pd.Series, key: pd.Series) -> bool:
    """Tell whether each id in ``key`` has one title, and no row with a title lacks its id."""
    has_title = ~matches(title, NO_VALUE)
    lacks_an_id = (matches(key, NO_VALUE) & has_title).any()
    return not lacks_an_id and has_one_each(key[has_title], title[has_title])


def without_titles(names: list[str], rows: pd.DataFrame) -> list[str]:
    """Drop each column that only spells out another, since the two stand for the same users or items."""
    kept = list(names)
    for name in names:
        keys = [key for key in kept if key != name and is_named_as_title_of(name, key)]
        # Of title and movie_title, only the second can be the key.
        keys = [key for key in keys if not is_named(key, "title")]
        if any(is_title_of(rows[name], rows[key]) for key in keys):
            kept.remove(name)
    return kept


def id_candidates(names: list[str], rows: pd.DataFrame) -> list[str]:
    """Of the columns that are named like users, or like items, give those that are true rivals."""
    if len(names) < 2:
        return names
    not_flags = [name for name in names if not is_flag(rows[name])]
    return without_titles(not_flags or names, rows)


def is_flag(column: pd.Series) -> bool:
    """Tell whether a column such as ``member`` holds yes and no in words, and so holds no ids."""
    return has_both_answers(column) and column.iloc[0].isalpha()


def with_unknown_ids(title: str, unknown_ids: list[str], rows: pd.DataFrame, user: str) -> list[str]:
    """Give the candidates for the item, where the only known name is a title, beside ids such as ``hotel_id``."""
    titles, n_titles = rows[title], rows[title].nunique()
    rivals, own_ids = [], []
    for name in unknown_ids:
        ids, n_ids = rows[name], rows[name].nunique()
        # An order's number belongs to one user. An item is shared, or at least comes again.
        is_shared = not has_one_each(ids, rows[user])
        if not is_title_of(titles, ids):
            if is_shared and is_named(title, "title"):  # the titles may be the headlines of reviews
                rivals.append(name)
        elif n_titles < n_ids < len(rows):  # two hotels have one name, or a library has two copies
            is_mostly_one_to_one = n_ids < 1.5 * n_titles
            (own_ids if is_shared and is_mostly_one_to_one else rivals).append(name)
        elif n_ids == n_titles:  # the titles tell the items apart just as their ids do
            return [title]
    return own_ids if len(own_ids) == 1 else [title, *own_ids, *rivals]
