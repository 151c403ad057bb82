"""Every user's biased LS-SVM from one shared matrix G. Notebook 08 derives this step by step.

A user's targets are -1 everywhere, which the intercept fits exactly, plus a height on each like.
The fit of those heights is G times a few *pulls*, one for each item that the user has rated.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.linalg import LinAlgError, lapack
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, cg

from pu_lib._common import Array, Matrix, one_thread
from pu_lib.recommenders.hat_matrix import ItemsSide, UsersSide

LARGEST_BLOCK = 2000  # it changes speed and memory, and no result


@dataclass(frozen=True, eq=False)
class User:
    """``items`` starts with the ``n_likes`` likes. ``targets`` and ``own``, their own columns, have a row for each."""

    items: Array
    n_likes: int
    targets: Array
    own: Array


@dataclass(frozen=True, eq=False)
class SharedLSSVM:
    """The exact solver, in row numbers. An item's cost is multiplied by ``weight``, which is 1 in paper 1."""

    hat: ItemsSide | UsersSide
    c_pos: float
    c_neg: float
    weight: Array

    def scores(self, users: list[User]) -> Array:
        """A row for each user, over all items."""
        # On such small systems threads only wait for each other, and on a busy machine for very long.
        with one_thread():
            solved = [self._solve(user, G) for user, G in zip(users, self._blocks(users), strict=True)]
        pulls, own_part = (np.concatenate(parts).ravel() for parts in zip(*solved, strict=True))
        items = np.concatenate([user.items for user in users])
        starts = np.cumsum([0] + [len(user.items) for user in users])
        pulls_by_user = csr_array((pulls, items, starts), shape=(len(users), len(self.weight)))
        scores = self.hat.combine(pulls_by_user, offset=-1)
        scores[np.repeat(np.arange(len(users)), np.diff(starts)), items] -= own_part
        return scores

    def contributions(self, user: User, items: Array) -> Array:
        """Likes x ``items``: what each like adds to each item's score.

        The user's own G is symmetric, so a pull on the item moves a like as a pull on the like moves the item.
        """
        further, n = np.setdiff1d(items, user.items), user.n_likes
        rated = np.r_[user.items, further]
        costs = self._costs(rated, n)[:, None]
        pulled = User(
            rated, n, (rated[:, None] == items) / costs, np.pad(user.own, [(0, len(further)), (0, 0)])
        )
        with one_thread():
            (G,) = self._blocks([pulled])
            pulls, own_part = self._solve(pulled, G)
            return (G @ pulls - own_part)[:n] * costs[:n] * user.targets[:n]

    def _solve(self, user: User, G: Matrix) -> tuple[Array, Array]:
        """For each column of targets: the pulls, and the part of their fit that is the own columns'.

        Adding γ times an own column to the targets, with γ such that the column gets weight γ, is the
        same as deleting it. A column's weight is the cost-weighted sum of the errors on its items.
        """
        m, costs = user.targets.shape[1], self._costs(user.items, user.n_likes)
        both = np.concatenate([user.targets, user.own], axis=1)
        pulls = self._pulls(G, both, costs, user.n_likes)
        weights = (user.own.T * costs) @ (both - G @ pulls)
        if len(weights) == 1:
            gamma = weights[:, :m] / (1 - weights[0, m])
        else:
            gamma = np.linalg.solve(np.eye(len(weights)) - weights[:, m:], weights[:, :m])
        return pulls[:, :m] + pulls[:, m:] @ gamma, user.own @ gamma

    def _pulls(self, G: Matrix, targets: Array, costs: Array, n_likes: int) -> Array:
        """The v in v/cost + (1 - C₋/C₊)·G·v = targets. G already assumes C₋, so off the likes v is cost·target."""
        n, extra = n_likes, 1 - self.c_neg / self.c_pos
        pulls, right_side = np.zeros(targets.shape), targets[:n]
        if n < len(targets):
            pulls[n:] = costs[n:, None] * targets[n:]
            right_side = right_side - extra * (G @ pulls)[:n]
        if n:
            solve = solve_directly if isinstance(G, np.ndarray) else solve_by_iteration
            pulls[:n] = solve(G, extra, 1 / costs[:n], right_side)
        return pulls

    def _costs(self, items: Array, n_likes: int) -> Array:
        costs = self.c_pos * self.weight[items]
        if n_likes < len(items):
            costs[n_likes:] *= self.c_neg / self.c_pos
        return costs

    def _blocks(self, users: list[User]) -> Iterator[Matrix]:
        """G among each user's items. One that is too large to hold is applied without being stored."""
        held = self.hat.blocks(
            [user.items if len(user.items) <= LARGEST_BLOCK else user.items[:0] for user in users]
        )
        for user, G in zip(users, held, strict=True):
            yield G if len(G) == len(user.items) else self._unstored_block(user.items)

    def _unstored_block(self, items: Array) -> LinearOperator:
        def fit(pulls: Array) -> Array:
            row = csr_array((pulls.ravel(), items, [0, len(items)]), shape=(1, len(self.weight)))
            return self.hat.combine(row)[0, items]

        return LinearOperator((len(items),) * 2, fit, dtype=float)


def solve_directly(G: Array, extra: float, diagonal: Array, right_side: Array) -> Array:
    n = len(diagonal)
    system = extra * G[:n, :n]
    system.flat[:: n + 1] += diagonal
    _, pulls, failed = lapack.dposv(system.T, right_side, lower=True, overwrite_a=True)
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
