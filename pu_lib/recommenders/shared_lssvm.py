"""Every user's biased LS-SVM from one shared matrix G. Lesson 08's appendix derives it.

A user's targets are -1 everywhere, which the intercept fits exactly, plus a height on each like.
The fit of those heights is G times a few *pulls*, one for each item in the user's own columns.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, starmap

import numpy as np
from scipy.linalg import LinAlgError, lapack
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from pu_lib._common import Array, Matrix, one_thread
from pu_lib.recommenders.hat_matrix import ItemsSide, UsersSide

LARGEST_BLOCK = 2000  # it changes speed and memory, and no result


@dataclass(frozen=True, eq=False)
class Users:
    """A table with a row for each rated item of each user. A user's likes come first."""

    starts: Array  # where each user's rows begin, and where the last one's end
    items: Array
    is_like: Array
    heights: Array  # the appendix's r, what is added to the target of -1; a column for each fit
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


@dataclass(frozen=True, eq=False)
class SharedLSSVM:
    """The exact solver, in row numbers. An item's cost is multiplied by ``weight``, which is 1 in paper 1."""

    hat: ItemsSide | UsersSide
    c_pos: float
    c_neg: float
    weight: Array

    def scores(self, users: Users) -> Array:
        """A row for each user, over all items."""
        return next(self.batches_of_scores(users, len(users.rows) or 1), np.empty((0, len(self.weight))))

    def batches_of_scores(self, users: Users, size: int) -> Iterator[Array]:
        pulls, _, own_part = self._without_own_columns(users)
        fits = self.hat.combine(users.by_item(pulls, len(self.weight)), size, offset=-1)
        for first, scores in zip(range(0, len(users.rows), size), fits, strict=True):
            rows = slice(*users.owner.searchsorted([first, first + size]))
            scores[users.owner[rows] - first, users.items[rows]] -= own_part[rows, 0]
            yield scores

    def contributions(self, user: Users, items: Array) -> Array:
        """For one user, likes x ``items``: what each like adds to each item's score.

        In the user's model, a pull on a like moves an item as far as a pull on the item moves the like.
        So one fit for each item, with a height of 1/cost on it alone, serves all the likes.
        """
        rated, (n,) = np.r_[user.items, np.setdiff1d(items, user.items)], user.n_likes
        is_like, own = np.arange(len(rated)) < n, np.pad(user.own, [(0, len(rated) - len(user.own)), (0, 0)])
        costs = self._costs(rated, is_like)
        pulled = Users(np.array([0, len(rated)]), rated, is_like, (rated[:, None] == items) / costs, own)
        _, fit, own_part = self._without_own_columns(pulled)
        return (fit - own_part)[:n] * costs[:n] * user.heights[:n]

    def _pulls(self, G: Matrix, heights: Array, costs: Array, n: int) -> Array:
        """Step 2 for n likes: (I + d·G)·v = C₊·r, divided by C₊ to give v/cost + extra·G·v = heights.

        Any later rows are dislikes, or items to explain. G assumes their cost, so their v is cost·height.
        """
        extra = (self.c_pos - self.c_neg) / self.c_pos
        pulls, right_side = np.zeros(heights.shape), heights[:n]
        if n < len(heights):
            pulls[n:] = costs[n:] * heights[n:]
            right_side = right_side - extra * (G @ pulls)[:n]
        if n:
            solve = solve_directly if isinstance(G, np.ndarray) else solve_by_iteration
            pulls[:n] = solve(G, extra, 1 / costs[:n, 0], right_side)
        return pulls

    def _with_own_columns(self, users: Users, heights: Array, costs: Array) -> tuple[Array, Array]:
        """Step 2 for each user in turn: the pulls, and their fit on the rated items."""
        pulls, fit = np.empty(heights.shape), np.empty(heights.shape)
        # On such small systems threads only wait for each other, and on a busy machine for very long.
        with one_thread():
            for rows, n_likes, G in zip(users.rows, users.n_likes, self._blocks(users), strict=True):
                pulls[rows] = self._pulls(G, heights[rows], costs[rows], n_likes)
                fit[rows] = G @ pulls[rows]
        return pulls, fit

    def _without_own_columns(self, users: Users) -> tuple[Array, Array, Array]:
        """Step 3. For each column of heights: the pulls, their fit, and the part of it that is the own columns'.

        Adding γ times an own column to the heights, with γ such that the column gets weight γ, is the
        same as deleting it. A column's weight is the cost-weighted sum of the errors on its items.
        With plain likes, ``of_heights`` is 2q, so γ = 2q/(1 - q). With dislikes too, q is 2 x 2.
        """
        n_fits, costs = users.heights.shape[1], self._costs(users.items, users.is_like)
        both = np.hstack([users.heights, users.own])
        pulls, fit = self._with_own_columns(users, both, costs)
        errors = costs * (both - fit)
        column_weights = np.stack([users.sums(column, errors) for column in users.own.T], axis=1)
        of_heights, q = np.split(column_weights, [n_fits], axis=2)  # small matrices, a pair for each user
        gamma = np.linalg.solve(np.eye(q.shape[1]) - q, of_heights)[users.owner]

        def times_gamma(columns: Array) -> Array:
            return (columns[..., None] * gamma).sum(axis=1)

        return (
            pulls[:, :n_fits] + times_gamma(pulls[:, n_fits:]),
            fit[:, :n_fits] + times_gamma(fit[:, n_fits:]),
            times_gamma(users.own),
        )

    def _costs(self, items: Array, is_like: Array) -> Array:
        return (np.where(is_like, self.c_pos, self.c_neg) * self.weight[items])[:, None]

    def _blocks(self, users: Users) -> Iterator[Matrix]:
        """G among each user's items. One that is too large to hold is applied without being stored."""
        item_sets = [users.items[rows] for rows in users.rows]
        held = self.hat.blocks([items for items in item_sets if len(items) <= LARGEST_BLOCK])
        for items in item_sets:
            yield next(held) if len(items) <= LARGEST_BLOCK else self._unstored_block(items)

    def _unstored_block(self, items: Array) -> LinearOperator:
        def fit(pulls: Array) -> Array:
            row = csr_array((pulls.ravel(), items, [0, len(items)]), shape=(1, len(self.weight)))
            return next(self.hat.combine(row, 1))[0, items]

        return LinearOperator((len(items),) * 2, fit, dtype=float)


def solve_directly(G: Array, extra: float, diagonal: Array, right_side: Array) -> Array:
    n = len(diagonal)
    system = (extra * G[:n, :n]).ravel()
    system[:: n + 1] += diagonal
    _, pulls, failed = lapack.dposv(system.reshape(n, n).T, right_side, lower=True, overwrite_a=True)
    if failed:
        raise LinAlgError("A user's system is numerically singular: bring the two costs closer.")
    return pulls


def solve_by_iteration(G: LinearOperator, extra: float, diagonal: Array, right_side: Array) -> Array:
    n, padding = len(diagonal), np.zeros(G.shape[0] - len(diagonal))
    system = LinearOperator((n, n), lambda v: diagonal * v + extra * (G @ np.r_[v, padding])[:n], dtype=float)
    solved = [cg(system, column, rtol=1e-14) for column in right_side.T]
    if any(failed for _, failed in solved):
        raise LinAlgError("A user's system did not converge: bring the two costs closer.")
    return np.column_stack([pulls for pulls, _ in solved])
