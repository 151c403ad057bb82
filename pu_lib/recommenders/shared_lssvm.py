"""Every user's biased LS-SVM, from one matrix G that all users share. Lesson 08's appendix derives it.

The table X has a row x for each item, and a column for each user's likes. One user's model is a ridge
regression on that table. It gives an item the score w·x + intercept, and minimises

    |w|² + the sum over all items of  cost·(target - score)²

The user's likes have the target +1 and the cost C₊. All other items have the target -1 and the cost C₋.
The intercept has no penalty, so it can fit -1 everywhere exactly. So we fit only how far each target lies
above -1, which we call its height, and take 1 off at the end. A plain like has the height 2, and any other
item has 0.

Step 1 is in ``hat_matrix.py``. It solves the regression in which every item has the cost C₋, which is the same
for all users. Its result is the items x items matrix G. If item j's target rises by 1, then item i's score
rises by G[i, j]·C₋.

Step 2 corrects for one user's likes P, whose heights are r and whose cost is C₊. The fitted heights are
G[:, P]·v, with one unknown for each like. These unknowns v are called the dual coefficients, or the duals.
If the costs were equal, v would be C₊·r. But G leaves out the likes' extra cost C₊ - C₋, and moving that term
to the other side of the regression's equations gives v = C₊·r - (C₊ - C₋)·G[P, P]·v. So we solve

    (I + (C₊ - C₋)·G[P, P])·v = C₊·r
    scores = G[:, P]·v - 1

Step 3 takes the user's own column out of the model. That column is a copy of their labels, so a model that
could see it would cheat.

``SharedLSSVM.batches_of_scores`` puts the steps together. It calls ``_fit_without_own_columns`` for step 3,
which calls ``_fit_with_all_columns`` for step 2.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.linalg import LinAlgError, lapack
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from pu_lib._common import Array, Matrix, one_thread
from pu_lib.recommenders.hat_matrix import ItemsSide, UsersSide

LIKE_HEIGHT = 2  # from a target of -1 to one of +1
LARGEST_BLOCK = 2000  # G is not stored for a user with more items; it changes speed and memory, and no result


@dataclass(frozen=True, eq=False, kw_only=True)
class Users:
    """The rated items of several users, as one long table with a row for each user and rated item.

    The rows stand user by user, and each user's likes come before their dislikes. A user's own columns are
    the columns of X that were made from their ratings: one of likes, and one of dislikes if those are used.
    """

    starts: Array  # the row at which each user begins, and then the number of rows
    items: Array  # each row's item
    is_like: Array
    # r, as rows x fits. Each column is a set of targets, which gets a fit of its own. Scoring needs one column,
    # and explaining needs one for each item to explain.
    heights: Array
    own_columns: Array  # rows x own columns: the entries of those columns, which are 0 on all other items

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def rows_by_user(self) -> list[slice]:
        """Give the rows of each user."""
        return [slice(start, end) for start, end in pairwise(self.starts.tolist())]

    @cached_property
    def user_of_row(self) -> Array:
        """Say which of the users each row belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.starts))

    @property
    def n_likes(self) -> list[int]:
        """Count each user's likes."""
        return np.bincount(self.user_of_row[self.is_like], minlength=len(self)).tolist()

    def weighted_sums(self, values: Array, weights: Array) -> Array:
        """Add up each user's rows of ``values``, each row times its weight."""
        n_rows = len(weights)
        weights_by_user = csr_array((weights, np.arange(n_rows), self.starts), shape=(len(self), n_rows))
        return weights_by_user @ values

    def as_matrix(self, values: Array, n_items: int) -> csr_array:
        """Lay out one value for each row as a users x items matrix."""
        return csr_array((values.ravel(), self.items, self.starts), shape=(len(self), n_items))


def new_users(liked: csr_array) -> Users:
    """Describe users who were not fitted. X has no column of theirs, so their own column is all zeros."""
    liked = liked != 0  # a sparse matrix may store zeros
    n_rows = len(liked.indices)
    return Users(
        starts=liked.indptr,
        items=liked.indices,
        is_like=np.ones(n_rows, dtype=bool),
        heights=np.full((n_rows, 1), LIKE_HEIGHT, dtype=float),
        own_columns=np.zeros((n_rows, 1)),
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class Solution:
    """The result of step 3. Each array has a row for each row of ``Users``, and a column for each fit."""

    duals: Array  # v, for the heights plus γ times the own columns
    fitted: Array  # G·v, on the rated items
    own_part: Array  # the part of ``fitted`` that the user's own columns add, which must be taken off


@dataclass(frozen=True, eq=False)
class SharedLSSVM:
    """The exact solver. It knows items by their numbers, and not by their ids."""

    hat: ItemsSide | UsersSide  # step 1: it gives any part of G
    c_pos: float
    c_neg: float
    weight: Array  # each item's cost is multiplied by this, which is 1 in paper 1

    @property
    def n_items(self) -> int:
        return len(self.weight)

    def scores(self, users: Users) -> Array:
        """Score every item, in a row for each user."""
        if len(users) == 0:
            return np.empty((0, self.n_items))
        return next(self.batches_of_scores(users, batch_size=len(users)))

    def batches_of_scores(self, users: Users, batch_size: int) -> Iterator[Array]:
        """Solve for all these users at once, and give their scores a batch at a time."""
        solution = self._fit_without_own_columns(users)

        # scores = G[:, P]·v - 1, less what the user's own columns add on the rated items.
        duals = users.as_matrix(solution.duals, self.n_items)
        batches = self.hat.combine(duals, batch_size, offset=-1)
        for first_user, scores in zip(range(0, len(users), batch_size), batches, strict=True):
            end_user = min(first_user + batch_size, len(users))
            rows = slice(users.starts[first_user], users.starts[end_user])
            user_in_batch = users.user_of_row[rows] - first_user
            scores[user_in_batch, users.items[rows]] -= solution.own_part[rows, 0]
            yield scores

    def contributions(self, user: Users, items: Array) -> Array:
        """Give what each like of one user adds to the score of each of ``items``, as likes x items.

        The plain way needs a fit for each like, with a height on that like alone. But the effects are
        symmetric: a height of 1/cost on item i moves the score of j just as a height of 1/cost on j moves
        the score of i. So one fit for each of the few ``items`` serves all the likes.
        """
        # Give the items to explain a row each, after those that the user has rated.
        n_likes = user.n_likes[0]
        unrated = np.setdiff1d(items, user.items)
        all_items = np.concatenate([user.items, unrated])
        is_like = np.arange(len(all_items)) < n_likes
        own_columns = np.pad(user.own_columns, [(0, len(unrated)), (0, 0)])

        # Fit number k has a height of 1/cost on items[k], and of 0 elsewhere.
        costs = self._costs(all_items, is_like)
        is_item_of_fit = all_items[:, None] == items
        one_fit_an_item = Users(
            starts=np.array([0, len(all_items)]),
            items=all_items,
            is_like=is_like,
            heights=is_item_of_fit / costs,
            own_columns=own_columns,
        )
        solution = self._fit_without_own_columns(one_fit_an_item)

        # By the symmetry, this is also the effect of a height of 1/cost on each like. Scale it to the true height.
        effect = (solution.fitted - solution.own_part)[:n_likes]  # the likes are the first rows
        return effect * costs[:n_likes] * user.heights[:n_likes]

    def _duals(self, G: Matrix, *, heights: Array, costs: Array, n_likes: int) -> Array:
        """Do step 2 for one user: find v. Here ``G`` has only the rows and columns of their rated items."""
        # Divided by C₊, the system is  v/cost + extra_share·G·v = r.  That form also holds for weighted costs.
        extra_share = (self.c_pos - self.c_neg) / self.c_pos  # of C₊, the share that G leaves out
        duals = np.zeros(heights.shape)
        right_side = heights[:n_likes]

        # Any later rows are dislikes, or items to explain. They have the cost that G assumes, so their v is
        # simply cost·height. Being known, it moves to the right side. (A dislike has a height only in step 3,
        # where the user's column of dislikes is itself a target.)
        if n_likes < len(heights):
            duals[n_likes:] = costs[n_likes:] * heights[n_likes:]
            right_side = right_side - extra_share * (G @ duals)[:n_likes]

        if n_likes > 0:
            solve = solve_directly if isinstance(G, np.ndarray) else solve_by_iteration
            diagonal = 1 / costs[:n_likes, 0]
            duals[:n_likes] = solve(G, extra_share=extra_share, diagonal=diagonal, right_side=right_side)
        return duals

    def _fit_with_all_columns(self, users: Users, *, heights: Array, costs: Array) -> tuple[Array, Array]:
        """Do step 2 for each user in turn. Give v, and the fitted heights G·v on the rated items."""
        duals = np.empty(heights.shape)
        fitted = np.empty(heights.shape)
        # On such small systems threads only wait for each other, and on a busy machine for very long.
        with one_thread():
            for rows, n_likes, G in zip(users.rows_by_user, users.n_likes, self._blocks(users), strict=True):
                duals[rows] = self._duals(G, heights=heights[rows], costs=costs[rows], n_likes=n_likes)
                fitted[rows] = G @ duals[rows]
        return duals, fitted

    def _fit_without_own_columns(self, users: Users) -> Solution:
        """Do step 3: find the fit that each user would get if X lacked their own columns.

        Dropping a column would change G, so we keep it and make it useless. Add γ times the own column to the
        heights. If the fit then gives that column a weight of exactly γ, the same amount is in each target and
        in each score, so it cancels in every error. The other columns then face the true heights alone, and
        get the weights that they would have without it.

        A fit is linear in its heights, so we can find that γ from two fits: one of the heights, and one of the
        own column itself.
        """
        n_fits = users.heights.shape[1]
        costs = self._costs(users.items, users.is_like)

        # Do both fits at once, side by side.
        targets = np.hstack([users.heights, users.own_columns])
        duals, fitted = self._fit_with_all_columns(users, heights=targets, costs=costs)
        duals_of_heights, duals_of_own = np.hsplit(duals, [n_fits])
        fitted_heights, fitted_own = np.hsplit(fitted, [n_fits])

        # At the optimum the derivative by each weight is 0. So a column's weight is the sum of
        # entry · cost · error over its items, which is paper 1's equation 10.
        costly_errors = costs * (targets - fitted)
        weights_by_column = [users.weighted_sums(costly_errors, column) for column in users.own_columns.T]
        weights = np.stack(weights_by_column, axis=1)  # users x own columns x targets
        weight_from_heights = weights[:, :, :n_fits]
        m = weights[:, :, n_fits:]  # the own column's weight when it is itself the target

        # We need  weight_from_heights + m·γ = γ.  With plain likes the heights are twice the own column, so
        # weight_from_heights is 2m, and γ = 2m / (1 - m).
        # With dislikes a user has two own columns, so m is a 2 x 2 matrix.
        identity = np.eye(m.shape[1])
        gamma_by_user = np.linalg.solve(identity - m, weight_from_heights)
        gamma = gamma_by_user[users.user_of_row]

        def times_gamma(columns: Array) -> Array:
            """Multiply each own column by its γ, and add them up."""
            return (columns[:, :, None] * gamma).sum(axis=1)

        return Solution(
            duals=duals_of_heights + times_gamma(duals_of_own),
            fitted=fitted_heights + times_gamma(fitted_own),
            own_part=times_gamma(users.own_columns),
        )

    def _costs(self, items: Array, is_like: Array) -> Array:
        """Give the cost of an error on each of these items, as a column."""
        costs = np.where(is_like, self.c_pos, self.c_neg) * self.weight[items]
        return costs[:, None]

    def _blocks(self, users: Users) -> Iterator[Matrix]:
        """Give each user's block of G: its entries among their rated items."""
        item_sets = [users.items[rows] for rows in users.rows_by_user]
        stored_blocks = self.hat.blocks([items for items in item_sets if len(items) <= LARGEST_BLOCK])
        for items in item_sets:
            if len(items) <= LARGEST_BLOCK:
                yield next(stored_blocks)
            else:
                yield self._unstored_block(items)

    def _unstored_block(self, items: Array) -> LinearOperator:
        """Stand in for a block of G that is too large to store, with an object that can multiply a vector."""

        def times(vector: Array) -> Array:
            as_row = csr_array((vector.ravel(), items, [0, len(items)]), shape=(1, self.n_items))
            on_all_items = next(self.hat.combine(as_row, batch_size=1))
            return on_all_items[0, items]

        return LinearOperator((len(items), len(items)), matvec=times, dtype=float)


def solve_directly(G: Array, *, extra_share: float, diagonal: Array, right_side: Array) -> Array:
    """Solve (diag(diagonal) + extra_share·G)·v = right_side among the likes, which are G's first rows."""
    n_likes = len(diagonal)
    cells = (extra_share * G[:n_likes, :n_likes]).ravel()
    cells[:: n_likes + 1] += diagonal  # in a flattened matrix, every (n + 1)th cell is on the diagonal
    system = cells.reshape(n_likes, n_likes)

    # This is scipy.linalg.solve by Cholesky's method, without the checks, which take longer than a small system.
    # The system is symmetric. Its transpose is stored by columns, as LAPACK wants, and so needs no copy.
    _, duals, failed = lapack.dposv(system.T, right_side, lower=True, overwrite_a=True)
    if failed:
        raise LinAlgError("A user's system is numerically singular: bring the two costs closer.")
    return duals


def solve_by_iteration(G: LinearOperator, *, extra_share: float, diagonal: Array, right_side: Array) -> Array:
    """Solve the same system by conjugate gradients, which needs only products of G with a vector."""
    n_likes = len(diagonal)
    zeros_for_other_rows = np.zeros(G.shape[0] - n_likes)

    def left_side(duals: Array) -> Array:
        fitted = G @ np.concatenate([duals, zeros_for_other_rows])
        return diagonal * duals + extra_share * fitted[:n_likes]

    system = LinearOperator((n_likes, n_likes), matvec=left_side, dtype=float)
    columns = []
    for column in right_side.T:
        duals, failed = cg(system, column, rtol=1e-14)
        if failed:
            raise LinAlgError("A user's system did not converge: bring the two costs closer.")
        columns.append(duals)
    return np.column_stack(columns)
