"""What the LS-SVM refuses: an inverse too large for memory, and costs at which rounding spoils the scores."""

import math
from dataclasses import replace

import numpy as np

from pu_lib.recommenders.hat_matrix import bytes_on_each_side
from pu_lib.recommenders.lssvm_design import Design
from pu_lib.recommenders.shared_lssvm import SharedLSSVM

LARGEST_ERROR = 1e-6  # ours: neighbouring scores in a top 10 differ by far more
# Within these the errors stay under 1e-8 in the tests, so nothing is checked.
SAFE_COST, SAFE_RATIO = 10, 1000
CHECKED_SCORES = 4_000_000
ADVISED_SHARE_OF_MEMORY = 0.2  # leaves room for the data, and keeps a search to minutes


def check_memory(design: Design, with_dislikes: bool, limit_gb: float) -> None:
    shape = design.data.matrix.shape
    n_dislikers = np.count_nonzero(np.diff(design.data.dislikes.indptr)) if with_dislikes else 0
    gigabytes = min(bytes_on_each_side(shape[0] + n_dislikers + design.features.shape[1], shape[1])) / 1e9
    if gigabytes > limit_gb:
        n_items = max(math.isqrt(round(ADVISED_SHARE_OF_MEMORY * limit_gb * 1e9 / 8)), 1)
        n_items, enough = round(n_items, 2 - len(str(n_items))), math.ceil(gigabytes * 10) / 10
        raise MemoryError(
            f"{shape[0]:,} users and {shape[1]:,} items need {gigabytes:.3g} GB for the inverse, and the limit is "
            f"{limit_gb:g} GB. Keep only the most liked items, with most_liked({n_items}) or --max-items {n_items}. "
            f"If you have the memory, set memory_limit_gb={enough:g} or --memory-limit-gb {enough:g} instead."
        )


def checked_solver(design: Design, c_pos: float, c_neg: float) -> SharedLSSVM:
    """At extreme costs, solve twice. Columns 3 times as long at a ninth of the costs differ only in rounding."""
    largest_entry = np.abs(design.X.data).max(initial=0)
    if max(c_pos, c_neg) * largest_entry**2 <= SAFE_COST and 1 / SAFE_RATIO <= c_pos / c_neg <= SAFE_RATIO:
        return design.solver(c_pos, c_neg)

    n_users, n_items = design.data.matrix.shape
    by_activity = np.argsort(np.diff(design.likes.indptr), kind="stable")
    n_checked = min(n_users, max(CHECKED_SCORES // n_items, 2))
    rows = by_activity[np.linspace(0, n_users - 1, n_checked).round().astype(int)]
    twin = replace(design, stretch=3)
    try:
        expected = twin.solver(c_pos / 9, c_neg / 9).scores(twin.known_users(rows))
        solver = design.solver(c_pos, c_neg)
        error = np.abs(solver.scores(design.known_users(rows)) - expected).max()
    except np.linalg.LinAlgError:
        error = np.inf
    if not error <= LARGEST_ERROR:
        raise np.linalg.LinAlgError(
            f"At c_pos={c_pos:g} and c_neg={c_neg:g}, rounding spoils the scores on this data (by {error:.1g}). "
            "Choose costs that are smaller or closer together, and scale down any large features."
        )
    return solver
