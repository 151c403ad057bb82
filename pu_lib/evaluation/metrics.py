"""Ranking metrics that are fair to tied scores.

Each ranking metric is the expected value over a random order of tied items. Ties broken by position
would leak the answer, because item ids often run in the order of the first user to hold them.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pu_lib._common import Array, check_count, round_for_ties


def places(relevant: ArrayLike, scores: ArrayLike) -> tuple[Array, Array]:
    """For each relevant item: how many items beat it, and how many share its score (itself included).

    A score of minus infinity means "not listed", and puts the item beyond every cut-off.
    """
    is_relevant, values = np.asarray(relevant), np.asarray(scores, dtype=float)
    if is_relevant.ndim != 1 or is_relevant.shape != values.shape:
        raise ValueError(
            f"relevant and scores need one entry a candidate, not shapes {is_relevant.shape} and {values.shape}."
        )
    if is_relevant.dtype != bool and not np.isin(is_relevant, (-1, 0, 1)).all():
        raise ValueError("relevant must flag each candidate: 1 or True if relevant, else 0, -1 or False.")
    if np.isnan(values).any():
        raise ValueError("scores contains NaN.")
    own = round_for_ties(values[is_relevant == 1])
    ordered = np.sort(round_for_ties(values))
    below, up_to = np.searchsorted(ordered, own, "left"), np.searchsorted(ordered, own, "right")
    return np.where(own == -np.inf, np.inf, len(ordered) - up_to), up_to - below


def expected_hits(ahead: Array, tied: Array, n: int) -> float:
    """The tied items share out whatever places are left in the top n."""
    return float(np.minimum(np.maximum(n - ahead, 0) / tied, 1).sum())


def expected_ndcg(ahead: Array, tied: Array, n: int) -> float:
    """Each item earns the mean discount of the places that its tie covers."""
    earned_by = np.r_[0, np.cumsum(1 / np.log2(np.arange(2, n + 2)))]
    first, last = np.minimum(ahead, n).astype(int), np.minimum(ahead + tied, n).astype(int)
    ideal = earned_by[min(len(ahead), n)]
    return float(((earned_by[last] - earned_by[first]) / tied).sum() / ideal) if ideal else 0.0


def precision_recall_at(relevant: ArrayLike, scores: ArrayLike, n: int) -> tuple[float, float]:
    """Precision and recall of the n best-scored candidates, averaged over the orders of ties.

    Parameters
    ----------
    relevant : array of shape (n_candidates,)
        1 or True where the candidate is relevant.
    scores : array of shape (n_candidates,)
        Higher is better. Scores that agree to 12 decimals tie. Minus infinity means "not listed". Such a
        candidate gets no credit, even if the list has room for it. To put it last instead, give it a low
        finite score.
    n : int
        Length of the list. Precision divides by n even if there are fewer candidates.

    Returns
    -------
    precision, recall : float
        Recall is 0 when nothing is relevant.

    Examples
    --------
    The second place goes to either of two tied items, one of which is relevant:

    >>> from pu_lib import precision_recall_at
    >>> precision_recall_at([1, 1, 0, 0], [0.9, 0.5, 0.5, 0.1], n=2)
    (0.75, 0.75)
    """
    check_count("n", n)
    ahead, tied = places(relevant, scores)
    hits = expected_hits(ahead, tied, n)
    return hits / n, hits / max(len(ahead), 1)


def ndcg_at(relevant: ArrayLike, scores: ArrayLike, n: int) -> float:
    """Normalised discounted cumulative gain of the n best-scored candidates, averaged over the orders of ties.

    Parameters
    ----------
    relevant : array of shape (n_candidates,)
        1 or True where the candidate is relevant.
    scores : array of shape (n_candidates,)
        Higher is better. Scores that agree to 12 decimals tie. Minus infinity means "not listed". Such a
        candidate gets no credit, even if the list has room for it. To put it last instead, give it a low
        finite score.
    n : int
        Length of the list.

    Returns
    -------
    float
        A hit at rank i earns 1 / log2(i + 1), and the sum is divided by the most that could be earned.
        It is 0 when nothing is relevant.

    Examples
    --------
    >>> from pu_lib import ndcg_at
    >>> round(ndcg_at([0, 1, 0], [0.9, 0.5, 0.1], n=10), 3)
    0.631
    """
    check_count("n", n)
    return expected_ndcg(*places(relevant, scores), n)


def f_measure(precision: Any, recall: Any) -> Any:
    """The harmonic mean, of numbers or of arrays. It is 0 where both are 0."""
    return 2 * precision * recall / np.maximum(precision + recall, np.finfo(float).tiny)
