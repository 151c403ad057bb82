"""The log: a checked table with one row for each pair of a user and an item."""

from collections.abc import Hashable
from numbers import Real

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype
from scipy.sparse import csr_array

from pu_lib._common import Array, compact_csr


def check_columns(frame: pd.DataFrame, **columns: Hashable) -> None:
    for role, name in columns.items():
        is_id = role in ("user", "item")
        if name is None and not is_id:
            continue
        if name not in frame.columns:
            raise ValueError(f"The table has no column {name!r}, only {frame.columns.tolist()}.")
        if role != "strength" and (missing := frame[name].isna()).any():
            raise ValueError(
                f"Column {name!r} has a missing {'id' if is_id else role} in row {missing.idxmax()}."
            )
        if role == "time" and not (is_numeric_dtype(frame[name]) or is_datetime64_any_dtype(frame[name])):
            raise ValueError(f"Column {name!r} must hold numbers or datetimes. See pandas.to_datetime.")
        if role in ("rating", "strength") and not is_numeric_dtype(frame[name]):
            raise ValueError(f"Column {name!r} must hold numbers, not {frame[name].dtype}.")
    if frame.empty:
        raise ValueError("The table has no rows.")


def reaches(frame: pd.DataFrame, rating: Hashable, min_rating: float | None) -> Array:
    """Which rows are likes."""
    if min_rating is None:
        return np.ones(len(frame), dtype=bool)
    if not isinstance(min_rating, Real) or not np.isfinite(min_rating):
        raise ValueError(f"min_rating must be a finite number, not {min_rating!r}.")
    if rating is None:
        raise ValueError("min_rating needs rating=, the name of the column that holds the ratings.")
    if not (is_like := (frame[rating] >= min_rating).to_numpy(bool)).any():
        raise ValueError(f"No row has a rating of {min_rating:g} or more.")
    return is_like


def distinct_pairs(
    frame: pd.DataFrame, user: Hashable, item: Hashable, is_like: Array, strength: Hashable, time: Hashable
) -> pd.DataFrame:
    """A row for each pair: a like if any of its rows is, with those rows' summed strength and earliest time."""
    log = pd.DataFrame(
        {"user": pd.Categorical(frame[user]), "item": pd.Categorical(frame[item]), "like": is_like}
    )
    if strength is not None:
        values = frame[strength].to_numpy(float, na_value=np.nan)
        if (bad := is_like & ~(np.isfinite(values) & (values > 0))).any():
            raise ValueError(
                f"Column {strength!r} has {values[bad][0]:g} in row {frame.index[bad][0]}, "
                "and a like's strength must be above 0."
            )
        log["strength"] = np.where(is_like, values, 0)
    if time is not None:
        log["time"] = frame[time].array
        if not is_like.all():
            is_liked_pair = log.groupby(["user", "item"], observed=True)["like"].transform("max")
            log = log[is_like | ~is_liked_pair]
    merges = {
        name: how for name, how in {"like": "max", "strength": "sum", "time": "min"}.items() if name in log
    }
    return log.groupby(["user", "item"], observed=True, as_index=False).agg(merges)


def check_log(log: pd.DataFrame, matrix: csr_array, users: pd.Index, items: pd.Index) -> None:
    """Among these users and items, the log has each pair at most once, and its likes are the matrix's."""
    advice = "Leave out log=, or use Interactions.from_frame."
    if not (
        isinstance(log, pd.DataFrame) and {"user", "item", "like"} <= set(log) and is_bool_dtype(log["like"])
    ):
        raise ValueError(f"log must be a DataFrame with user, item and like (True or False). {advice}")
    cells = pairs_matrix(log, log["like"].astype(float) + 2, users, items)
    cells.data -= 2  # leaves 1 for a like, 0 for a dislike, and 2 or more for a repeated pair
    if (wrong := (cells != matrix).tocoo()).nnz:
        user, item = users[wrong.row[:1]].tolist()[0], items[wrong.col[:1]].tolist()[0]
        raise ValueError(
            f"The log contradicts the matrix, or repeats a pair, as at user {user!r} and item {item!r}. {advice}"
        )


def pairs_matrix(log: pd.DataFrame, values: pd.Series, users: pd.Index, items: pd.Index) -> csr_array:
    """A value for each row of the log, laid out as users x items. Rows with other ids are left out."""
    rows, columns = users.get_indexer(log["user"]), items.get_indexer(log["item"])
    inside = (rows >= 0) & (columns >= 0)
    cells = values.to_numpy(float)[inside], (rows[inside], columns[inside])
    return compact_csr(csr_array(cells, shape=(len(users), len(items))))
