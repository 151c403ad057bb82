"""Several users' rated items, laid end to end so that one NumPy call serves them all."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap

import numpy as np
from scipy.sparse import csr_array

from pu_lib._common import Array


@dataclass(frozen=True, eq=False)
class Users:
    """A table with a row for each rated item of each user. A user's likes come first."""

    starts: Array  # where each user's rows begin, and where the last one's end
    items: Array
    is_like: Array
    heights: Array  # notebook 08's r, what is added to the target of -1; a column for each fit
    own: Array  # its s, the user's own column of X; their dislikes, if used, are a second column

    @cached_property
    def rows(self) -> list[slice]:
        return list(starmap(slice, pairwise(self.starts.tolist())))

    @cached_property
    def owner(self) -> Array:
        """For each row, which of the users it belongs to."""
        return np.repeat(np.arange(len(self.rows)), np.diff(self.starts))

    @property
    def n_likes(self) -> list[int]:
        return np.bincount(self.owner[self.is_like], minlength=len(self.rows)).tolist()

    def sums(self, factors: Array, table: Array) -> Array:
        """For each user, the sum over their rows of the factor times the table's row."""
        shape = len(self.rows), len(factors)
        return csr_array((factors, np.arange(len(factors)), self.starts), shape=shape) @ table

    def by_item(self, values: Array, n_items: int) -> csr_array:
        """A value for each row, as a users x items matrix."""
        return csr_array((values.ravel(), self.items, self.starts), shape=(len(self.rows), n_items))


def new_users(liked: csr_array) -> Users:
    """They were not fitted, so their own column is all zeros."""
    liked = liked != 0  # a sparse matrix may store zeros
    ones = np.ones((len(liked.indices), 1))
    return Users(liked.indptr, liked.indices, ones[:, 0] > 0, 2 * ones, 0 * ones)
