"""The LS-SVM's two refusals: an inverse that is too large for memory, and costs at which rounding spoils it."""

import math
from dataclasses import replace

import numpy as np

from pu_lib._common import Array, to_significant_digits
from pu_lib.recommenders.hat_matrix import BYTES_PER_NUMBER, bytes_on_each_side
from pu_lib.recommenders.lssvm_design import Design
from pu_lib.recommenders.shared_lssvm import SharedLSSVM

ADVISED_SHARE_OF_MEMORY = 0.2  # leaves room for the data, and keeps a search to minutes
LARGEST_ERROR = 1e-6  # ours: neighbouring scores in a top 10 differ by far more
# Within these two the errors stay under 1e-8 in the tests, so nothing is checked.
SAFE_COST = 10
SAFE_RATIO = 1000
CHECKED_SCORES = 4_000_000


def check_memory(design: Design, with_dislikes: bool, limit_gb: float) -> None:
    """Raise ``MemoryError``, with two cures, if the inverse would pass the limit."""
    n_users, n_items = design.data.matrix.shape
    n_columns = n_users + design.features.shape[1]
    if with_dislikes:
        dislikes_by_user = np.diff(design.data.dislikes.indptr)
        n_columns += int(np.count_nonzero(dislikes_by_user))
    needed_gb = min(bytes_on_each_side(n_columns, n_items)) / 1e9
    if needed_gb <= limit_gb:
        return

    # The inverse for m items holds m² numbers.
    advised_numbers = round(ADVISED_SHARE_OF_MEMORY * limit_gb * 1e9 / BYTES_PER_NUMBER)
    most_items = max(math.isqrt(advised_numbers), 1)
    advised_items = int(to_significant_digits(most_items, 2))
    enough_gb = math.ceil(needed_gb * 10) / 10
    raise MemoryError(
        f"{n_users:,} users and {n_items:,} items need {needed_gb:.3g} GB for the inverse, and the limit is "
        f"{limit_gb:g} GB. Keep only the most liked items, with most_liked({advised_items}) or "
        f"--max-items {advised_items}. If you have the memory, set memory_limit_gb={enough_gb:g} or "
        f"--memory-limit-gb {enough_gb:g} instead."
    )


def checked_solver(design: Design, c_pos: float, c_neg: float) -> SharedLSSVM:
    """Give the solver for these costs, unless rounding spoils its scores.

    At extreme costs we solve twice. A table that is 3 times as large, at a ninth of the costs, is the same
    model with different rounding. So the two sets of scores differ by about the error of rounding.
    """
    if are_safe_costs(design, c_pos, c_neg):
        return design.solver(c_pos, c_neg)

    rows = users_to_check(design)
    stretched = replace(design, stretch=3)
    try:
        # Only the scores of the first solver are kept, so two inverses are never held at once.
        expected = stretched.solver(c_pos / 9, c_neg / 9).scores(stretched.known_users(rows))
        solver = design.solver(c_pos, c_neg)
        found = solver.scores(design.known_users(rows))
        error = np.abs(found - expected).max()
    except np.linalg.LinAlgError:
        error = np.inf
    if not error <= LARGEST_ERROR:  # written so that NaN fails too
        raise np.linalg.LinAlgError(
            f"At c_pos={c_pos:g} and c_neg={c_neg:g}, rounding spoils the scores on this data (by {error:.1g}). "
            "Choose costs that are smaller or closer together, and scale down any large features."
        )
    return solver


def are_safe_costs(design: Design, c_pos: float, c_neg: float) -> bool:
    """Say whether the costs are so small, and so close together, that rounding needs no check."""
    largest_entry = np.abs(design.X.data).max(initial=0)
    are_small = max(c_pos, c_neg) * largest_entry**2 <= SAFE_COST
    are_close = 1 / SAFE_RATIO <= c_pos / c_neg <= SAFE_RATIO
    return are_small and are_close


def users_to_check(design: Design) -> Array:
    """Choose rows of users, evenly from the one with the fewest likes to the one with the most."""
    n_users, n_items = design.data.matrix.shape
    n_checked = min(n_users, max(CHECKED_SCORES // n_items, 2))
    by_number_of_likes = np.argsort(np.diff(design.likes.indptr), kind="stable")
    places = np.linspace(0, n_users - 1, n_checked).round().astype(int)
    return by_number_of_likes[places]
