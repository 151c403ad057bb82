"""Ranking metrics that are fair to tied scores.

Each ranking metric is the expected value over a random order of tied items. Ties broken by position
would leak the answer, because item ids often run in the order of the first user to hold them.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pu_lib._common import Array, check_count, round_for_ties


def places(relevant: ArrayLike, scores: ArrayLike) -> tuple[Array, Array]:
    """For each relevant item, count the items that beat it, and those that share its score (itself included).

    A score of minus infinity means "not listed", so infinitely many items are said to beat it.
    """
    is_relevant = np.asarray(relevant)
    values = np.asarray(scores, dtype=float)
    if is_relevant.ndim != 1 or is_relevant.shape != values.shape:
        raise ValueError(
            f"relevant and scores need one entry a candidate, not shapes {is_relevant.shape} and {values.shape}."
        )
    if is_relevant.dtype != bool and not np.isin(is_relevant, (-1, 0, 1)).all():
        raise ValueError("relevant must flag each candidate: 1 or True if relevant, else 0, -1 or False.")
    if np.isnan(values).any():
        raise ValueError("scores contains NaN.")

    of_relevant = round_for_ties(values[is_relevant == 1])
    ordered = np.sort(round_for_ties(values))
    n_lower = np.searchsorted(ordered, of_relevant, side="left")
    n_lower_or_equal = np.searchsorted(ordered, of_relevant, side="right")
    ahead = np.where(of_relevant == -np.inf, np.inf, len(ordered) - n_lower_or_equal)
    tied = n_lower_or_equal - n_lower
    return ahead, tied


def expected_hits(ahead: Array, tied: Array, n: int) -> float:
    """Give the expected number of relevant items in the top n. Tied items share the places that are left."""
    places_left = np.maximum(n - ahead, 0)
    chance_of_a_place = np.minimum(places_left / tied, 1)
    return float(chance_of_a_place.sum())


def expected_ndcg(ahead: Array, tied: Array, n: int) -> float:
    """Give the expected nDCG of the top n. Each relevant item earns the mean worth of the places of its tie."""
    # A hit at rank i is worth 1 / log2(i + 1).
    ranks = np.arange(1, n + 1)
    worth_of_first = np.r_[0, np.cumsum(1 / np.log2(ranks + 1))]  # entry k is the worth of the first k places

    before_the_tie = np.minimum(ahead, n).astype(int)
    with_the_tie = np.minimum(ahead + tied, n).astype(int)
    gains = (worth_of_first[with_the_tie] - worth_of_first[before_the_tie]) / tied

    # The ideal list has all the relevant items first.
    ideal_gain = worth_of_first[min(len(ahead), n)]
    return float(gains.sum() / ideal_gain) if ideal_gain else 0.0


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
    n_relevant = len(ahead)
    return hits / n, hits / max(n_relevant, 1)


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
    ahead, tied = places(relevant, scores)
    return expected_ndcg(ahead, tied, n)


def f_measure(precision: Any, recall: Any) -> Any:
    """Give the harmonic mean of precision and recall, as numbers or as arrays. It is 0 where both are 0."""
    return 2 * precision * recall / np.maximum(precision + recall, np.finfo(float).tiny)
