"""Noticing a fit that has learned nothing, so that no learner fails in silence."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, issparse
from sklearn.utils import _safe_indexing as take_rows

from pu_lib._common import Array, Matrix, round_for_ties, warn

# All are ours. They decide when to warn, and change no result.
ROWS_CHECKED = 200  # of each kind, which keeps the check far cheaper than the fit
NEARLY_NONE = 0.05
NEARLY_ALL = 0.98


class DegenerateFitWarning(UserWarning):
    """The fit ended, but the model is of no use. The message says why.

    Examples
    --------
    All these rows are the same, so there is nothing to learn. Make the warning an error:

    >>> import warnings
    >>> from pu_lib import BiasedLSSVM, DegenerateFitWarning
    >>> with warnings.catch_warnings(action="error", category=DegenerateFitWarning):
    ...     try:
    ...         BiasedLSSVM().fit([[1], [1], [1]], [1, 0, 0])
    ...     except DegenerateFitWarning as warning:
    ...         print(str(warning).split(".")[0])
    ...
    BiasedLSSVM's fit is degenerate: it gives every row the same score
    """


def evenly_spaced(flagged: Array) -> Array:
    """Return the numbers of up to ``ROWS_CHECKED`` flagged rows, spread from the first to the last."""
    rows = np.flatnonzero(flagged)
    n_checked = min(len(rows), ROWS_CHECKED)
    positions = np.linspace(0, len(rows) - 1, n_checked).astype(int)
    return rows[positions]


def holds_flags(X: Matrix) -> bool:
    """Return whether every value is the number 0 or 1."""
    if isinstance(X, list | tuple):  # only rows that hold text are still a list here
        return False
    values = np.asarray(X.data if issparse(X) else X)
    is_numeric = values.dtype.kind in "biuf"
    return is_numeric and bool(((values == 0) | (values == 1)).all())


def warn_of_degenerate_fit(name: str, fault: str) -> None:
    """Give a ``DegenerateFitWarning`` that names the learner and what is wrong."""
    warn(f"{name}'s fit is degenerate: {fault}", DegenerateFitWarning)


@dataclass(frozen=True)
class Health:
    """The check that follows each fit: what a useful fit of one method looks like, and what to try if not."""

    advice: str
    least_recall: float = NEARLY_NONE  # the share of its labelled rows that it must call positive
    ranks_flags: bool = False  # it may only rank the items of a 0/1 table, where no score need pass 0

    def check(self, name: str, score: Callable[[Matrix], Array], X: Matrix, s: Array) -> None:
        """Warn if the training rows all get one score, or nearly all one class."""
        rows = np.concatenate([evenly_spaced(s), evenly_spaced(~s)])
        scores = score(take_rows(X, rows))
        labelled = s[rows]
        recall = (scores[labelled] > 0).mean()
        accepted = (scores[~labelled] > 0).mean()
        if np.ptp(round_for_ties(scores)) == 0:
            fault = "it gives every row the same score. It found nothing that sets the positives apart."
        elif self.ranks_flags and holds_flags(X):
            return
        elif recall < self.least_recall:
            fault = f"it calls {1 - recall:.0%} of its own labelled positives negative. {self.advice}"
        elif accepted >= NEARLY_ALL:
            fault = f"it calls nearly every unlabeled row positive. {self.advice}"
        else:
            return
        warn_of_degenerate_fit(name, fault)


def check_presence(learner: object, X: Matrix) -> None:
    """Warn if most columns that vary are on one side of 0, for a learner that reads only the side."""
    if holds_flags(X):
        return
    columns = csc_array(X)
    lowest = columns.min(axis=0).toarray()
    highest = columns.max(axis=0).toarray()
    n_varying = (lowest < highest).sum()
    n_crossing_zero = ((lowest <= 0) & (highest > 0)).sum()
    if n_crossing_zero < n_varying / 2:
        warn_of_degenerate_fit(
            type(learner).__name__,
            "it finds its negatives by whether each feature is above 0, and most of these continuous "
            "features never cross 0. Centre or bin them, or use RankAndRelabel.",
        )
