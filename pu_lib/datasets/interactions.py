"""Who has what, under the ids that the data came with."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.sparse import csr_array

from pu_lib._common import Array, check_count, compact_csr
from pu_lib.datasets.log import check_columns, check_log, make_log, pairs_matrix, reaches

By = Literal["random", "time", "date"]


def as_list(ids: Any) -> list[Any]:
    return list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str | bytes) else [ids]


def positions(index: pd.Index, ids: Any, kind: str) -> Array:
    """Where one id, or each of several, stands in ``index``. An unknown id is an error."""
    wanted = as_list(ids)
    found = index.get_indexer(wanted)
    if (found < 0).any():
        unknown = [pd.Index([wanted[i]]).tolist()[0] for i in np.flatnonzero(found < 0)[:5]]
        raise ValueError(f"Unknown {kind}: {', '.join(map(repr, unknown))}. {id_hint(index, unknown[0])}")
    return found


def id_hint(index: pd.Index, unknown: Any) -> str:
    examples, are_text = index[:2].tolist(), index.inferred_type == "string"
    if are_text and not isinstance(unknown, str):
        mistake = f"The ids are text (str), not {type(unknown).__name__}"
    elif is_numeric_dtype(index) and isinstance(unknown, str):
        mistake = f"The ids are numbers ({index.dtype}), not text (str)"
    else:
        return f"Known ids look like {examples}."
    same = index[index.astype(str) == str(unknown)].tolist()
    return f"{mistake}: write {same[0]!r}." if same else f"{mistake}, and look like {examples}."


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
        matrix, users, items = compact_csr(self.matrix), pd.Index(self.users), pd.Index(self.items)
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
            object.__setattr__(self, name, value)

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
        is_like = reaches(frame, rating, min_rating)
        (rows, users), (columns, items) = (
            pd.factorize(frame[name][is_like], sort=True) for name in (user, item)
        )
        pairs = csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=(len(users), len(items)))
        likes_alone = is_like.all() and strength is None and time is None
        log = None if likes_alone else make_log(frame, user, item, is_like, strength, time)
        return cls(pairs, pd.Index(np.asarray(users)), pd.Index(np.asarray(items)), log=log)

    @cached_property
    def dislikes(self) -> csr_array:
        """A 0/1 matrix like ``matrix``, of the pairs that were rated under ``min_rating``."""
        if self.log is None:
            return csr_array(self.matrix.shape)
        rated_low = pairs_matrix(self.log, ~self.log["like"], self.users, self.items)
        return compact_csr(rated_low.sign() > self.matrix)

    @cached_property
    def strengths(self) -> csr_array | None:
        """A matrix like ``matrix`` with each like's strength, or None if there are none."""
        if self.log is None or "strength" not in self.log:
            return None
        return pairs_matrix(self.log, self.log["strength"], self.users, self.items)

    def rows_of(self, users: Any = None) -> Array:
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
        kept = np.argsort(-self.matrix.sum(axis=0), kind="stable")[:n]
        return replace(self, matrix=self.matrix[:, kept], items=self.items[kept])

    def __repr__(self) -> str:
        return (
            f"Interactions({len(self.users):,} users, {len(self.items):,} items, {self.matrix.nnz:,} pairs)"
        )


def check_interactions(data: object, needed_by: str) -> None:
    if not isinstance(data, Interactions):
        raise TypeError(
            f"{needed_by} needs Interactions, not {type(data).__name__}. See Interactions.from_frame."
        )
    if data.matrix.nnz == 0:
        raise ValueError("The interactions are empty: no user has an item.")


def check_times(data: Interactions, needed_by: str) -> pd.DataFrame:
    """The log, if it has times."""
    if data.log is None or "time" not in data.log:
        raise ValueError(
            f"{needed_by} needs times. Give time= to from_frame, or time_column= to read_interactions."
        )
    return data.log
