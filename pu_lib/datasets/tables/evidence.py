"""What the values of two columns say about how they are related."""

import numpy as np
import pandas as pd

from pu_lib.datasets.tables.values import NO_VALUE, matches

CHANCE = 0.05  # a pattern that luck gives more often than this is no evidence
FIRST_ROWS = 10_000  # nearly every column that varies does so here, which saves a look at millions of rows


def has_one_each(key: pd.Series, column: pd.Series) -> bool:
    """Tell whether each value of ``key`` goes with a single value of ``column``. Empty keys do not count."""
    if len(key) > FIRST_ROWS and not has_one_each(key.iloc[:FIRST_ROWS], column.iloc[:FIRST_ROWS]):
        return False
    has_key = ~matches(key, NO_VALUE)
    keys = key.cat.codes.to_numpy()[has_key]
    values = column.cat.codes.to_numpy()[has_key]
    one_value_of = np.zeros(len(key.cat.categories), dtype=values.dtype)
    one_value_of[keys] = values
    return bool((one_value_of[keys] == values).all())


def describes(column: pd.Series, key: pd.Series, other_key: pd.Series) -> bool:
    """Tell whether a column is a fact about ``key``, as a parcel's weight is about the item.

    It must be the same in all of a key's rows, and that must be more than luck. ``other_key`` is the user if
    ``key`` is the item, and the other way round: a pair that is merely repeated is no evidence.
    """
    if not has_one_each(key, column):
        return False
    pairs = pd.DataFrame({"key": key.cat.codes, "other": other_key.cat.codes})
    pairs = pairs[~matches(key, NO_VALUE)].drop_duplicates()
    n_agreements = len(pairs) - pairs["key"].nunique()
    shares = column.value_counts(normalize=True)
    chance_that_two_rows_agree = (shares**2).sum()
    return bool(chance_that_two_rows_agree**n_agreements < CHANCE)


def describes_users_or_items(column: pd.Series, users: list[pd.Series], items: list[pd.Series]) -> bool:
    """Tell whether a column is a fact about the user or the item, whichever of the candidates hold those."""
    return all(
        describes(column, item, user) or describes(column, user, item) for user in users for item in items
    )


def describes_any(column: pd.Series, keys: list[pd.Series], other_keys: list[pd.Series]) -> bool:
    """Tell whether a column is a fact about any of the candidates for one part, such as the item."""
    return any(describes(column, key, other_key) for key in keys for other_key in other_keys)
