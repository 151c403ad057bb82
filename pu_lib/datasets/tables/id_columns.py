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


def part_of_unknown_id(ids: pd.Series, titles: pd.Series, users: pd.Series) -> str:
    """Say what a column such as ``hotel_id`` is to the titles: their "twin", their "own" ids, a "rival", or "none"."""
    n_ids = ids.nunique()
    n_titles = titles.nunique()
    is_shared = not has_one_each(ids, users)  # an item is shared between users, and a loan or an order is not
    if not is_title_of(titles, ids):
        may_be_headlines = is_named(titles.name, "title")
        return "rival" if is_shared and may_be_headlines else "none"
    if n_ids <= n_titles:
        return "twin"
    if not is_shared:
        cannot_tell = users.nunique() == 1 and n_ids < len(ids)
        return "rival" if cannot_tell else "none"
    # A few hotels may share a name. If most titles have several ids, those may be a library's copies.
    few_share_a_title = n_ids < 1.5 * n_titles
    return "own" if few_share_a_title and is_named(titles.name, ".*(title|name)") else "rival"


def with_unknown_ids(title: str, unknown_ids: list[str], rows: pd.DataFrame, user: str) -> list[str]:
    """Give the candidates for the item, where the only known name is a title, beside ids such as ``hotel_id``."""
    parts = {name: part_of_unknown_id(rows[name], rows[title], rows[user]) for name in unknown_ids}
    own_ids = [name for name in parts if parts[name] == "own"]
    rivals = [name for name in parts if parts[name] == "rival"]
    if len(own_ids) == 1:
        return own_ids
    if "twin" in parts.values() and not own_ids:  # the titles tell the items apart just as their ids do
        return [title]
    return [title, *own_ids, *rivals]
