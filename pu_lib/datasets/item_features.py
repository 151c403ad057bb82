"""Checks on a table of item features, which must hold numbers and be indexed by the items' ids."""

import re

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

NAME_OF_IDS = re.compile(r"^item$|id$", re.IGNORECASE)
NEARLY_AS_MANY = 0.9  # ours: row numbers can match a few more items than the true ids do, by chance


def check_features(table: pd.DataFrame, items: pd.Index) -> None:
    """Refuse a table that cannot be the features of these items."""
    check_indexed_by_item(table, items)
    if not table.index.is_unique:
        repeated = table.index[table.index.duplicated()].tolist()
        raise ValueError(f"item_features has item {repeated[0]!r} twice.")
    if not table.index.isin(items).any():
        raise ValueError(
            f"item_features has none of the items. Its ids look like {table.index[:2].tolist()}, "
            f"and theirs like {items[:2].tolist()}. If its ids are in a column, use set_index."
        )
    for name, column in table.items():
        if not is_numeric_dtype(column) or not np.isfinite(column.to_numpy(float, na_value=np.nan)).all():
            raise ValueError(f"Column {name!r} of item_features must hold finite numbers.")


def check_indexed_by_item(table: pd.DataFrame, items: pd.Index) -> None:
    """Refuse a table whose ids are still in a column.

    Its row numbers would be taken for the ids, so each item would get another item's features.
    """
    if not isinstance(table, pd.DataFrame):
        raise TypeError(f"item_features must be a DataFrame indexed by item, not {type(table).__name__}.")
    index = table.index
    may_be_row_numbers = index.name is None and is_numeric_dtype(index) and index.is_unique
    if not may_be_row_numbers:
        return
    for name, column in table.items():
        if seems_to_hold_ids(column, items):
            raise ValueError(
                f"Column {name!r} of item_features seems to hold the items' ids, which must be the index. "
                f"Pass item_features.set_index({name!r}). If that column is a feature, and the index does "
                'hold the ids, say so with item_features.rename_axis("item").'
            )


def seems_to_hold_ids(column: pd.Series, items: pd.Index) -> bool:
    """Say whether a column of a table is as likely to hold the items' ids as the table's index is."""
    if is_numeric_dtype(column):
        values = column.dropna().to_numpy(float)
        are_flags = ((values == 0) | (values == 1)).all()
        if are_flags or (values != values.round()).any():
            return False
    n_in_column = items.isin(column).sum()
    n_in_index = items.isin(column.index).sum()
    if n_in_column == 0:
        return False
    if column.is_unique and NAME_OF_IDS.search(str(column.name)):
        return True
    if n_in_index < len(items):
        return bool(n_in_column >= NEARLY_AS_MANY * n_in_index)
    # The index has every item. Doubt it only if the column has too, and the index just counts the rows.
    counts_the_rows = column.index.isin(range(len(column))).all()
    return bool(n_in_column == len(items) and counts_the_rows)
