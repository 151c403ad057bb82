"""Estimating the class prior: what share of all rows is positive?"""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_X_y

from pu_lib._common import Array, Matrix, Seed, check_share, round_for_ties
from pu_lib.learners.base import as_rows, read_labels
from pu_lib.learners.elkan_noto import default_estimator, held_out_label_probability
from pu_lib.learners.support.text_columns import naming_text_columns
from pu_lib.learners.tice import tice_label_frequency

METHODS = ("elkan_noto", "tice", "bbe")
# Both numbers are those of Garg and others.
DELTA = 0.1  # δ, the chance that BBE's allowance for sampling error is too small
GAMMA = 0.01  # γ, the share by which that allowance is widened
PRIOR_ADVICE = (
    "See whether prior_ is plausible: overlapping classes or few labels make its estimate too high."
)


def read_prior(prior: float | None, s: Array) -> float | None:
    """Check a learner's ``prior`` against its labels, and return it as a float, or None if it is not given."""
    if prior is None:
        return None
    check_share("prior", prior, allow_zero=False)
    n_positives = prior * len(s)
    if n_positives + 0.5 < s.sum():  # half a row allows for a prior that was rounded
        raise ValueError(
            f"prior is {prior:.3g}, but {s.mean():.3g} of the rows are labelled positive already. "
            "It is the share of positives among all rows, labelled or not."
        )
    return float(prior)


def share_at_or_above(scores: Array, thresholds: Array) -> Array:
    """Return, for each threshold, the share of the scores that reach it."""
    n_below = np.searchsorted(np.sort(scores), thresholds)
    return 1 - n_below / len(scores)


def sampling_error(n_rows: int) -> float:
    """Return how far a share that is measured on this many rows may be off: √(log(4/δ) / 2n)."""
    return np.sqrt(np.log(4 / DELTA) / (2 * n_rows))


def best_bin_share(positive_scores: Array, unlabeled_scores: Array) -> float:
    """Estimate the share α of positives among the unlabeled rows, by best bin estimation (BBE).

    A bin holds all rows whose score reaches a threshold. If only positives get there, the share of the
    unlabeled rows in the bin is α times the share of the labelled rows in it.

    Parameters
    ----------
    positive_scores, unlabeled_scores : array
        The scores of labelled and of unlabeled rows, from a model that was not fitted to them.

    Returns
    -------
    float
        From 0 to 1.

    References
    ----------
    S. Garg and others, "Mixture proportion estimation and PU learning: a modern approach", NeurIPS 2021.
    """
    thresholds = np.unique(positive_scores)
    positives_in_bin = share_at_or_above(positive_scores, thresholds)  # the paper's q_p
    unlabeled_in_bin = share_at_or_above(unlabeled_scores, thresholds)  # the paper's q_u

    # Negatives in a bin raise q_u / q_p above α, so the best bin has the lowest ratio. A small bin can
    # have a low ratio by luck, so each bin is judged with an allowance for sampling error.
    allowance = (1 + GAMMA) * (sampling_error(len(positive_scores)) + sampling_error(len(unlabeled_scores)))
    upper_bounds = (unlabeled_in_bin + allowance) / positives_in_bin
    best = np.argmin(upper_bounds)
    alpha = unlabeled_in_bin[best] / positives_in_bin[best]
    return float(min(alpha, 1))


def best_bin_prior(scores: Array, s: Array) -> float:
    """Estimate the prior from held-out scores: the labelled share, plus BBE's share α of the other rows."""
    alpha = best_bin_share(scores[s], scores[~s])
    return float(s.mean() + alpha * (~s).mean())


def estimate_prior(
    X: Matrix, s: ArrayLike, method: str = "bbe", random_state: Seed = None, *, pos_label: object = None
) -> float:
    """Estimate P(y = 1) over all rows, labelled or not.

    Every method assumes that positives are labelled at random, and that some region holds positives
    alone. Where the classes overlap everywhere, the estimate is too high.

    Parameters
    ----------
    X : array or sparse matrix of shape (n_rows, n_features)
        The rows. "tice" makes them dense.
    s : array of shape (n_rows,)
        1 or True for a labelled positive.
    method : {"bbe", "elkan_noto", "tice"}
        The best bin of a logistic regression's scores, their mean on labelled rows, or a tree's purest node.
    random_state : int, optional
        Seeds the folds, which are always shuffled.
    pos_label : optional
        The label of positives, if it is not 1 or True.

    Returns
    -------
    float
        Between the labelled share and 1.

    References
    ----------
    Elkan and Noto, KDD 2008. Bekker and Davis, AAAI 2018 (TIcE). Garg and others, NeurIPS 2021 (BBE).

    Examples
    --------
    Half the rows are positive, and only a fifth of those are labelled:

    >>> from pu_lib import estimate_prior
    >>> X, s = [[5]] * 100 + [[0]] * 100, [1] * 20 + [0] * 180
    >>> round(estimate_prior(X, s, method="bbe", random_state=0), 2)
    0.5
    """
    if method not in METHODS:
        raise ValueError(f"method must be one of {METHODS}, not {method!r}.")
    with naming_text_columns(X):
        X, labels = check_X_y(X, s, accept_sparse="csr", dtype=float)
    X = as_rows(X)
    labelled, _ = read_labels(labels, pos_label, min_positives=2)

    # Two of the methods estimate the label frequency c. The prior follows from P(s = 1) = prior·c.
    labelled_share = labelled.mean()
    if method == "tice":
        c = tice_label_frequency(X, labelled, random_state)
        return float(labelled_share / c)

    g = held_out_label_probability(default_estimator(), X, labelled, random_state)
    g = round_for_ties(g)
    if method == "elkan_noto":
        c = max(g[labelled].mean(), labelled_share)  # a lower c would give a prior above 1
        return float(labelled_share / c)
    return best_bin_prior(g, labelled)
