"""Noticing a fit that has learned nothing, so that no learner fails in silence."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.sparse import csc_array
from sklearn.utils import _safe_indexing as take_rows

from pu_lib._common import Array, Matrix, round_for_ties

# All are ours. They decide when to warn, and change no result.
ROWS_CHECKED = 200  # of each kind, which keeps the check far cheaper than the fit
NEARLY_NONE, NEARLY_ALL = 0.05, 0.98


class DegenerateFitWarning(UserWarning):
    """The fit ended, but the model is of no use. The message says why.

    Examples
    --------
    All these rows are the same, so there is nothing to learn. Make the warning an error:

    >>> import warnings
    >>> from pu_lib import BiasedLSSVM
    >>> with warnings.catch_warnings(action="error", category=DegenerateFitWarning):
    ...     try:
    ...         BiasedLSSVM().fit([[1], [1], [1]], [1, 0, 0])
    ...     except DegenerateFitWarning as warning:
    ...         print(str(warning).split(".")[0])
    BiasedLSSVM's fit is degenerate: it gives every row the same score
    """


def warn(learner: object, what: str) -> None:
    message = f"{type(learner).__name__}'s fit is degenerate: {what}"
    warnings.warn(message, DegenerateFitWarning, stacklevel=5)


def evenly_spaced(flagged: Array) -> Array:
    rows = np.flatnonzero(flagged)
    return rows[np.linspace(0, len(rows) - 1, min(len(rows), ROWS_CHECKED)).astype(int)]


def check_answers(
    learner: object,
    score: Callable[[Matrix], Array],
    X: Matrix,
    s: Array,
    advice: str,
    *,
    least_recall: float = NEARLY_NONE,
    ranks: bool = False,
) -> None:
    """Warn if the training rows all get one score or, unless the learner only ``ranks``, one class."""
    rows = np.r_[evenly_spaced(s), evenly_spaced(~s)]
    scores, labelled = score(take_rows(X, rows)), s[rows]
    recall, accepted = (scores[labelled] > 0).mean(), (scores[~labelled] > 0).mean()
    if np.ptp(round_for_ties(scores)) == 0:
        warn(learner, "it gives every row the same score. It found nothing that sets the positives apart.")
    elif not ranks and recall < least_recall:
        warn(learner, f"it calls {1 - recall:.0%} of its own labelled positives negative. {advice}")
    elif not ranks and accepted >= NEARLY_ALL:
        warn(learner, f"it calls nearly every unlabeled row positive. {advice}")


def holds_flags(X: Matrix) -> bool:
    """Paper 1's learners rank the items of a 0/1 table. There it is normal that no score passes 0."""
    values = X if isinstance(X, np.ndarray) else X.data
    return bool(((values == 0) | (values == 1)).all())


def check_presence(learner: object, X: Matrix) -> None:
    """Warn if most columns that vary are on one side of 0, for a learner that reads only the side."""
    if holds_flags(X):
        return
    columns = csc_array(X)
    low, high = columns.min(axis=0).toarray(), columns.max(axis=0).toarray()
    varies, crosses = (low < high).sum(), ((low <= 0) & (high > 0)).sum()
    if 2 * crosses < varies:
        warn(
            learner,
            "it finds its negatives by whether each feature is above 0, and most of these continuous "
            "features never cross 0. Centre or bin them, or use RankAndRelabel.",
        )
