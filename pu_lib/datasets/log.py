"""The log: a checked table of who rated what, how strongly and when."""

from collections.abc import Hashable
from numbers import Real

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype
from scipy.sparse import csr_array

from pu_lib._common import Array, compact_csr, option

PAIR = ["user", "item"]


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
    if min_rating is None and rating is None:
        return np.ones(len(frame), dtype=bool)
    if min_rating is None:
        lowest, highest = float(frame[rating].min()), float(frame[rating].max())
        raise ValueError(
            f"The ratings in {rating!r} go from {lowest:g} to {highest:g}. Say from which one a row is a like, "
            f"with {option('min_rating')}. With {lowest:g}, every row is."
        )
    if not isinstance(min_rating, Real) or not np.isfinite(min_rating):
        raise ValueError(f"min_rating must be a finite number, not {min_rating!r}.")
    if rating is None:
        raise ValueError("min_rating needs rating=, the name of the column that holds the ratings.")
    if not (is_like := (frame[rating] >= min_rating).to_numpy(bool)).any():
        raise ValueError(f"No row has a rating of {min_rating:g} or more.")
    return is_like


def make_log(
    frame: pd.DataFrame, user: Hashable, item: Hashable, is_like: Array, strength: Hashable, time: Hashable
) -> pd.DataFrame:
    """The rows of a repeated pair are merged, unless they have times: a cut may fall between those."""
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
        return log.assign(time=frame[time].array).sort_values(PAIR, kind="stable", ignore_index=True)
    merges = {name: how for name, how in {"like": "max", "strength": "sum"}.items() if name in log}
    return log.groupby(PAIR, observed=True, as_index=False).agg(merges)


def first_rows(log: pd.DataFrame) -> pd.DataFrame:
    """The row that stands for each pair: its earliest like, or else its earliest row."""
    if "time" not in log:
        return log
    ordered = log.sort_values(["like", "time"], ascending=[False, True], kind="stable")
    return ordered.drop_duplicates(PAIR).sort_index()


def check_log(log: pd.DataFrame, matrix: csr_array, users: pd.Index, items: pd.Index) -> None:
    """Among these users and items, the log's likes are the matrix's. Only with times may it repeat a pair."""
    advice = "Leave out log=, or use Interactions.from_frame."
    if not (
        isinstance(log, pd.DataFrame) and {"user", "item", "like"} <= set(log) and is_bool_dtype(log["like"])
    ):
        raise ValueError(f"log must be a DataFrame with user, item and like (True or False). {advice}")
    wrong = pairs_matrix(log, log["like"], users, items).sign() != matrix
    if "time" not in log:
        wrong += pairs_matrix(log, pd.Series(1, log.index), users, items) > 1
    if (wrong := wrong.tocoo()).nnz:
        user, item = users[wrong.row[:1]].tolist()[0], items[wrong.col[:1]].tolist()[0]
        raise ValueError(
            f"The log contradicts the matrix, or repeats a pair, as at user {user!r} and item {item!r}. {advice}"
        )


def pairs_matrix(log: pd.DataFrame, values: pd.Series, users: pd.Index, items: pd.Index) -> csr_array:
    """A value for each row of the log, added up as users x items. Rows with other ids are left out."""
    rows, columns = users.get_indexer(log["user"]), items.get_indexer(log["item"])
    inside = (rows >= 0) & (columns >= 0)
    cells = values.to_numpy(float)[inside], (rows[inside], columns[inside])
    return compact_csr(csr_array(cells, shape=(len(users), len(items))))
