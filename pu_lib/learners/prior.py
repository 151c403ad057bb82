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
# Garg and others' δ, the chance that BBE's margin fails, and γ, by which it is widened.
DELTA, GAMMA = 0.1, 0.01
PRIOR_ADVICE = (
    "See whether prior_ is plausible: overlapping classes or few labels make its estimate too high."
)


def read_prior(prior: float | None, s: Array) -> float | None:
    """Check a learner's ``prior`` against its labels."""
    if prior is None:
        return None
    check_share("prior", prior, allow_zero=False)
    if (prior * len(s) + 0.5) < s.sum():
        raise ValueError(
            f"prior is {prior:.3g}, but {s.mean():.3g} of the rows are labelled positive already. "
            "It is the share of positives among all rows, labelled or not."
        )
    return float(prior)


def share_at_or_above(scores: Array, thresholds: Array) -> Array:
    return 1 - np.searchsorted(np.sort(scores), thresholds) / len(scores)


def best_bin_share(positive_scores: Array, unlabeled_scores: Array) -> float:
    """BBE: the share α of positives among the unlabeled, read off the purest bin of top scores.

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
    q_p, q_u = share_at_or_above(positive_scores, thresholds), share_at_or_above(unlabeled_scores, thresholds)
    margin = (1 + GAMMA) * sum(
        np.sqrt(np.log(4 / DELTA) / (2 * len(side))) for side in (positive_scores, unlabeled_scores)
    )
    best = np.argmin((q_u + margin) / q_p)
    return float(min(q_u[best] / q_p[best], 1))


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
    X, (labelled, _) = as_rows(X), read_labels(labels, pos_label, min_positives=2)
    if method == "tice":
        return float(labelled.mean() / tice_label_frequency(X, labelled, random_state))
    g = round_for_ties(held_out_label_probability(default_estimator(), X, labelled, random_state))
    if method == "elkan_noto":
        return float(labelled.mean() / max(g[labelled].mean(), labelled.mean()))
    return float(labelled.mean() + best_bin_share(g[labelled], g[~labelled]) * (~labelled).mean())
