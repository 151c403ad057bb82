"""``Interactions``: which users like which items, under the ids that the data came with."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype
from scipy.sparse import csr_array

from pu_lib._common import Array, Ids, check_count, compact_csr, option

PAIR = ["user", "item"]
By = Literal["random", "time", "date"]
FIRST_BELIEVABLE_SECOND = 1e8  # in 1973
LAST_BELIEVABLE_SECOND = 4.2e9  # in 2103


def as_list(ids: Ids) -> list[Any]:
    """Give one id, or several, as a list. A text is one id."""
    if isinstance(ids, Iterable) and not isinstance(ids, str | bytes):
        return list(ids)
    return [ids]


def positions(index: pd.Index, ids: Ids, kind: str) -> Array:
    """Find where one id, or each of several, stands in ``index``. An unknown id is an error."""
    wanted = as_list(ids)
    found = index.get_indexer(wanted)
    if (found < 0).any():
        first_few = np.flatnonzero(found < 0)[:5]
        unknown = [plain_id(wanted[place]) for place in first_few]
        raise ValueError(f"Unknown {kind}: {', '.join(map(repr, unknown))}. {id_hint(index, unknown[0])}")
    return found


def plain_id(value: Any) -> Any:
    """Turn NumPy's number into Python's, so that a message shows 7 and not np.int64(7)."""
    return pd.Index([value]).tolist()[0]


def id_hint(index: pd.Index, unknown: Any) -> str:
    """Write a sentence that helps with an unknown id: what the known ids look like, and whether its type is wrong."""
    examples = index[:2].tolist()
    if index.inferred_type == "string" and not isinstance(unknown, str):
        mistake = f"The ids are text (str), not {type(unknown).__name__}"
    elif is_numeric_dtype(index) and isinstance(unknown, str):
        mistake = f"The ids are numbers ({index.dtype}), not text (str)"
    else:
        return f"Known ids look like {examples}."
    written_alike = index[index.astype(str) == str(unknown)].tolist()
    if written_alike:
        return f"{mistake}: write {written_alike[0]!r}."
    return f"{mistake}, and look like {examples}."


@dataclass(frozen=True, eq=False, repr=False)
class Interactions:
    """A 0/1 matrix of users and the items that they like.

    Parameters
    ----------
    matrix : array or sparse matrix of shape (n_users, n_items)
        1 for a like. It is kept as a ``scipy.sparse.csr_array``.
    users, items : sequence
        The id of each row and of each column. They are kept as ``pandas.Index``.
    log : DataFrame, optional
        What else is known, as ``from_frame`` makes it: a row for each pair, with ``user``, ``item``,
        ``like``, and perhaps ``strength`` and ``time``. With times, a pair keeps all its rows. Its likes must
        be the matrix's. Rows of other users or items are ignored.
    cut_by : {"random", "time", "date"}
        How ``hold_out`` cut this data from the rest. A search for settings validates in the same way.

    Examples
    --------
    >>> import pandas as pd
    >>> from pu_lib import Interactions
    >>> likes = pd.DataFrame({"user": ["u1", "u1", "u2"], "item": ["jazz", "folk", "jazz"]})
    >>> Interactions.from_frame(likes)
    Interactions(2 users, 2 items, 3 pairs)
    """

    matrix: csr_array
    users: pd.Index
    items: pd.Index
    log: pd.DataFrame | None = field(default=None, kw_only=True)
    cut_by: By = field(default="random", kw_only=True)

    def __post_init__(self) -> None:
        matrix = compact_csr(self.matrix)
        users = pd.Index(self.users)
        items = pd.Index(self.items)
        if matrix.shape != (len(users), len(items)):
            raise ValueError(
                f"A matrix of shape {matrix.shape} does not fit {len(users)} users and {len(items)} items."
            )
        if not (users.is_unique and items.is_unique):
            raise ValueError("An id is repeated in users or in items.")
        if (matrix.data != 1).any():
            raise ValueError("The matrix must hold only 0 and 1.")
        if self.log is not None:
            check_log(self.log, matrix, users, items)
        for name, value in {"matrix": matrix, "users": users, "items": items}.items():
            object.__setattr__(self, name, value)  # plain assignment is barred, since the class is frozen

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        user: Hashable = "user",
        item: Hashable = "item",
        *,
        rating: Hashable = None,
        min_rating: float | None = None,
        strength: Hashable = None,
        time: Hashable = None,
    ) -> Self:
        """Build from a table with a row for each user and item.

        Parameters
        ----------
        frame : DataFrame
            A repeated pair counts once, and is a like if any of its rows is.
        user, item : column name
            The ids.
        rating : column name, optional
            Numbers, to compare with ``min_rating``.
        min_rating : float, optional
            Needed with ``rating``. A row rated lower is a dislike. It adds no user or item, and is never
            recommended.
        strength : column name, optional
            Numbers above 0, such as play counts. Those of a repeated pair add up.
        time : column name, optional
            Numbers or datetimes, for splits by time or date. A like has the time of its earliest liking row.

        Returns
        -------
        Interactions
            With sorted ids.
        """
        check_columns(frame, user=user, item=item, rating=rating, strength=strength, time=time)
        is_like = flag_likes(frame, rating, min_rating)

        # Number the users and the items that have a like, in the order of their ids.
        rows, users = pd.factorize(frame[user][is_like], sort=True)
        columns, items = pd.factorize(frame[item][is_like], sort=True)
        trues = np.ones(len(rows), dtype=bool)  # as booleans, a repeated pair still adds up to 1
        matrix = csr_array((trues, (rows, columns)), shape=(len(users), len(items)))

        has_only_likes = is_like.all() and strength is None and time is None
        log = None if has_only_likes else make_log(frame, user, item, is_like, strength, time)
        return cls(matrix, pd.Index(np.asarray(users)), pd.Index(np.asarray(items)), log=log)

    @cached_property
    def dislikes(self) -> csr_array:
        """A 0/1 matrix like ``matrix``, of the pairs that were rated under ``min_rating``."""
        if self.log is None:
            return csr_array(self.matrix.shape)
        rated_low = pairs_matrix(self.log, ~self.log["like"], self.users, self.items)
        low_and_never_liked = rated_low.sign() > self.matrix
        return compact_csr(low_and_never_liked)

    @cached_property
    def strengths(self) -> csr_array | None:
        """A matrix like ``matrix`` with each like's strength, or None if there are none."""
        if self.log is None or "strength" not in self.log:
            return None
        return pairs_matrix(self.log, self.log["strength"], self.users, self.items)

    def rows_of(self, users: Ids = None) -> Array:
        """Find users in ``matrix``. One who is unknown, or has no like, is an error.

        Parameters
        ----------
        users : id or list of ids, optional
            Everyone by default.

        Returns
        -------
        array of int
            The row of each.
        """
        if users is None:
            return np.arange(len(self.users))
        users = as_list(users)
        for user in users:
            if user not in self.users and self.log is not None and (self.log["user"] == user).any():
                raise ValueError(
                    f"User {user!r} has rows but no like, so there is no personal list for them."
                )
        return positions(self.users, users, "user")

    def most_liked(self, n: int) -> Self:
        """Keep only the most liked items, for data that is too large.

        For a test, cut the split with its own ``most_liked``, which does not look at the hidden likes.

        Parameters
        ----------
        n : int
            How many items to keep.

        Returns
        -------
        Interactions
            With every user, and the items in order of popularity.
        """
        check_count("n", n)
        like_counts = self.matrix.sum(axis=0)
        kept = np.argsort(-like_counts, kind="stable")[:n]
        return replace(self, matrix=self.matrix[:, kept], items=self.items[kept])

    def __repr__(self) -> str:
        return (
            f"Interactions({len(self.users):,} users, {len(self.items):,} items, {self.matrix.nnz:,} pairs)"
        )


def check_interactions(data: object, needed_by: str) -> None:
    """Refuse anything but ``Interactions`` with at least one like."""
    if not isinstance(data, Interactions):
        raise TypeError(
            f"{needed_by} needs Interactions, not {type(data).__name__}. See Interactions.from_frame."
        )
    if data.matrix.nnz == 0:
        raise ValueError("The interactions are empty: no user has an item.")


def check_times(data: Interactions, needed_by: str) -> pd.DataFrame:
    """Give the data's log, or refuse data that has no times."""
    if data.log is None or "time" not in data.log:
        raise ValueError(
            f"{needed_by} needs times. Give time= to from_frame, or time_column= to read_interactions."
        )
    return data.log


def are_moments(times: pd.Series) -> bool:
    """Say whether the times are dates, or numbers that can be seconds since 1970. Numbers of weeks are neither."""
    if not is_numeric_dtype(times):
        return True
    return bool(FIRST_BELIEVABLE_SECOND < times.median() < LAST_BELIEVABLE_SECOND)


def check_columns(frame: pd.DataFrame, **columns: Hashable) -> None:
    """Refuse a table whose columns cannot play their roles. Each keyword is a role, such as ``user``."""
    for role, name in columns.items():
        is_id = role in ("user", "item")
        if name is None and not is_id:
            continue
        if name not in frame.columns:
            raise ValueError(f"The table has no column {name!r}, only {frame.columns.tolist()}.")
        missing = frame[name].isna()
        if role != "strength" and missing.any():  # a dislike needs no strength, so ``make_log`` checks those
            raise ValueError(
                f"Column {name!r} has a missing {'id' if is_id else role} in row {missing.idxmax()}."
            )
        if role == "time" and not (is_numeric_dtype(frame[name]) or is_datetime64_any_dtype(frame[name])):
            raise ValueError(f"Column {name!r} must hold numbers or datetimes. See pandas.to_datetime.")
        if role in ("rating", "strength") and not is_numeric_dtype(frame[name]):
            raise ValueError(f"Column {name!r} must hold numbers, not {frame[name].dtype}.")
    if frame.empty:
        raise ValueError("The table has no rows.")


def flag_likes(frame: pd.DataFrame, rating: Hashable, min_rating: float | None) -> Array:
    """Flag the rows that are likes: those that reach ``min_rating``, or all if there are no ratings."""
    if min_rating is None and rating is None:
        return np.ones(len(frame), dtype=bool)
    if min_rating is None:
        lowest = float(frame[rating].min())
        highest = float(frame[rating].max())
        raise ValueError(
            f"The ratings in {rating!r} go from {lowest:g} to {highest:g}. Say from which one a row is a like, "
            f"with {option('min_rating')}. With {lowest:g}, every row is."
        )
    if not isinstance(min_rating, Real) or not np.isfinite(min_rating):
        raise ValueError(f"min_rating must be a finite number, not {min_rating!r}.")
    if rating is None:
        raise ValueError("min_rating needs rating=, the name of the column that holds the ratings.")
    is_like = (frame[rating] >= min_rating).to_numpy(bool)
    if not is_like.any():
        raise ValueError(f"No row has a rating of {min_rating:g} or more.")
    return is_like


def make_log(
    frame: pd.DataFrame, user: Hashable, item: Hashable, is_like: Array, strength: Hashable, time: Hashable
) -> pd.DataFrame:
    """Make ``Interactions.log``. A pair's rows are merged, unless they have times: a cut may fall between those."""
    log = pd.DataFrame(
        {"user": pd.Categorical(frame[user]), "item": pd.Categorical(frame[item]), "like": is_like}
    )
    if strength is not None:
        values = frame[strength].to_numpy(float, na_value=np.nan)
        is_positive = np.isfinite(values) & (values > 0)
        bad = is_like & ~is_positive
        if bad.any():
            raise ValueError(
                f"Column {strength!r} has {values[bad][0]:g} in row {frame.index[bad][0]}, "
                "and a like's strength must be above 0."
            )
        log["strength"] = np.where(is_like, values, 0)
    if time is not None:
        return log.assign(time=frame[time].array).sort_values(PAIR, kind="stable", ignore_index=True)
    return merge_repeated_pairs(log)


def merge_repeated_pairs(log: pd.DataFrame) -> pd.DataFrame:
    """Give one row for each pair, with the sum of its strengths. It is a like if any of its rows is.

    This is four times as fast as ``groupby``.
    """
    # Write each pair as one number, from the codes of its two categories.
    users = log["user"].array
    items = log["item"].array
    pair_codes = users.codes.astype(np.int64) * len(items.categories) + items.codes
    _, first_row_of_pair, pair_of_row = np.unique(pair_codes, return_index=True, return_inverse=True)

    sums = {name: np.bincount(pair_of_row, weights=log[name]) for name in log.columns.drop(PAIR)}
    merged = log.iloc[first_row_of_pair].assign(**sums)
    return merged.astype({"like": bool}).reset_index(drop=True)


def first_rows(log: pd.DataFrame) -> pd.DataFrame:
    """Give the row that stands for each pair: its earliest like, or else its earliest row."""
    if "time" not in log:
        return log
    early_likes_first = log.sort_values(["like", "time"], ascending=[False, True], kind="stable")
    return early_likes_first.drop_duplicates(PAIR).sort_index()


def check_log(log: pd.DataFrame, matrix: csr_array, users: pd.Index, items: pd.Index) -> None:
    """Refuse a log whose likes differ from the matrix's, or which has no times and yet repeats a pair."""
    advice = "Leave out log=, or use Interactions.from_frame."
    has_the_columns = isinstance(log, pd.DataFrame) and {"user", "item", "like"} <= set(log)
    if not has_the_columns or not is_bool_dtype(log["like"]):
        raise ValueError(f"log must be a DataFrame with user, item and like (True or False). {advice}")

    likes_of_log = pairs_matrix(log, log["like"], users, items).sign()
    is_wrong = likes_of_log != matrix
    if "time" not in log:
        rows_per_pair = pairs_matrix(log, pd.Series(1, log.index), users, items)
        is_wrong += rows_per_pair > 1
    if is_wrong.nnz:
        wrong_cells = is_wrong.tocoo()
        user = plain_id(users[wrong_cells.row[0]])
        item = plain_id(items[wrong_cells.col[0]])
        raise ValueError(
            f"The log contradicts the matrix, or repeats a pair, as at user {user!r} and item {item!r}. {advice}"
        )


def pairs_matrix(log: pd.DataFrame, values: pd.Series, users: pd.Index, items: pd.Index) -> csr_array:
    """Add up a value for each row of the log, as users x items. Rows with other ids are left out."""
    rows = users.get_indexer(log["user"]).astype(np.int32)
    columns = items.get_indexer(log["item"]).astype(np.int32)
    is_known = (rows >= 0) & (columns >= 0)
    cells = (rows[is_known], columns[is_known])
    sums = csr_array((values.to_numpy(float)[is_known], cells), shape=(len(users), len(items)))
    return compact_csr(sums)
