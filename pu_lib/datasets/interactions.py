"""Who has what, under the ids that the data came with."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pu_lib._common import Array, compact_csr


def positions(index: pd.Index, ids: Any, kind: str) -> Array:
    """Where one id, or each of several, stands in ``index``. An unknown id is an error."""
    wanted = list(ids) if isinstance(ids, Iterable) and not isinstance(ids, str | bytes) else [ids]
    found = index.get_indexer(wanted)
    if (found < 0).any():
        unknown = [pd.Index([wanted[i]]).tolist()[0] for i in np.flatnonzero(found < 0)[:5]]
        raise ValueError(
            f"Unknown {kind}: {', '.join(map(repr, unknown))}. Known ids look like {index[:2].tolist()}."
        )
    return found


@dataclass(frozen=True, eq=False, repr=False)
class Interactions:
    """A 0/1 matrix of users and the items that they have.

    Attributes
    ----------
    matrix : scipy.sparse.csr_array of shape (n_users, n_items)
    users, items : pandas.Index
        The id of each row and of each column.

    Examples
    --------
    >>> likes = pd.DataFrame({"user": ["u1", "u1", "u2"], "item": ["jazz", "folk", "jazz"]})
    >>> Interactions.from_frame(likes)
    Interactions(2 users, 2 items, 3 pairs)
    """

    matrix: csr_array
    users: pd.Index
    items: pd.Index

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
        for name, value in {"matrix": matrix, "users": users, "items": items}.items():
            object.__setattr__(self, name, value)

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, user: Hashable = "user", item: Hashable = "item") -> Self:
        """Build from a table with a row for each (user, item) pair. Repeats count once; ids are sorted."""
        for column in user, item:
            if column not in frame.columns:
                raise ValueError(f"The table has no column {column!r}, only {frame.columns.tolist()}.")
            if frame[column].isna().any():
                raise ValueError(
                    f"Column {column!r} has a missing id in row {frame[column].isna().idxmax()}."
                )
        if frame.empty:
            raise ValueError("The table has no rows.")
        (rows, users), (columns, items) = (pd.factorize(frame[column], sort=True) for column in (user, item))
        pairs = csr_array((np.ones(len(frame), dtype=bool), (rows, columns)), shape=(len(users), len(items)))
        return cls(pairs, pd.Index(np.asarray(users)), pd.Index(np.asarray(items)))

    def __repr__(self) -> str:
        return (
            f"Interactions({len(self.users):,} users, {len(self.items):,} items, {self.matrix.nnz:,} pairs)"
        )
