"""Judging a classifier with no true negative at hand. Both measures assume labels at random (SCAR)."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import make_scorer

from pu_lib._common import Array, check_share


def read_flags(name: str, values: ArrayLike) -> Array:
    """Turn labels or predictions into True for a positive and False for the rest."""
    flags = np.asarray(values)
    if flags.ndim != 1 or not set(flags.tolist()) <= {-1, 0, 1}:
        raise ValueError(
            f"{name} needs one flag a row: 1 or True for a positive, else 0, -1 or False. "
            f"For other labels, pass {name} == the positive one."
        )
    return np.asarray(flags == 1)


def labelled_recall(labelled: Array, predicted: Array) -> float:
    """Give the share of the labelled positives that are predicted positive."""
    if not labelled.any():
        raise ValueError("These rows hold no labelled positive, so recall is unknown. Use stratified folds.")
    return float(predicted[labelled].mean())


def pu_precision_recall(s: ArrayLike, predicted: ArrayLike, prior: float) -> tuple[float, float]:
    """Estimate a classifier's true precision and recall from positive and unlabeled rows.

    Recall is the share of the labelled positives that are predicted positive. Precision is
    ``prior`` times recall, divided by the share of all rows that are predicted positive.

    Parameters
    ----------
    s : array of shape (n_rows,)
        1 or True for a labelled positive. Use rows that the classifier was not fitted on.
    predicted : array of shape (n_rows,)
        1 or True where the classifier says positive.
    prior : float in (0, 1]
        P(y = 1) over all rows, labelled or not. Precision is wrong by the same factor as this is.
        Do not pass the classifier's own ``prior_``: precision would then only repeat recall.

    Returns
    -------
    precision : float
        Cut off at 1, which chance or too high a prior can pass. It is 0 if no row is predicted positive.
    recall : float
        It does not depend on the prior.

    References
    ----------
    J. Bekker and J. Davis, "Learning from positive and unlabeled data: a survey", 2020.

    Examples
    --------
    Both labelled rows are found. Half of all rows are predicted positive, but only a quarter are:

    >>> from pu_lib import pu_precision_recall
    >>> pu_precision_recall([1, 1, 0, 0, 0, 0, 0, 0], [1, 1, 1, 1, 0, 0, 0, 0], prior=0.25)
    (0.5, 1.0)
    """
    check_share("prior", prior, allow_zero=False)
    labelled = read_flags("s", s)
    says_yes = read_flags("predicted", predicted)
    if len(labelled) != len(says_yes):
        raise ValueError(f"s has {len(labelled)} rows, and predicted has {len(says_yes)}.")
    recall = labelled_recall(labelled, says_yes)
    if not says_yes.any():
        return 0.0, recall

    # Bayes' rule: P(y = 1 | yes) = P(y = 1) · P(yes | y = 1) / P(yes)
    precision = prior * recall / says_yes.mean()
    return float(min(precision, 1)), recall


def lee_liu(y: ArrayLike, predicted: ArrayLike) -> float:
    """Give recall² / P(predicted positive), which ``lee_liu_scorer`` explains."""
    labels, counts = np.unique(y, return_counts=True)
    are_flags = set(labels.tolist()) <= {-1, 0, 1}
    positive = 1 if are_flags else labels.tolist()[-1]
    last_is_the_majority = counts[-1] > counts[:-1].sum()
    if positive != 1 and last_is_the_majority:
        raise ValueError(
            f"scikit-learn takes {positive!r}, which sorts last, for the positive label, but most rows have it. "
            "Pass y == the positive label in place of y."
        )
    says_yes = np.asarray(predicted) == positive
    recall = labelled_recall(np.asarray(y) == positive, says_yes)
    return float(recall**2 / says_yes.mean()) if says_yes.any() else 0.0


lee_liu_scorer = make_scorer(lee_liu)
lee_liu_scorer.__doc__ = """Recall² / P(predicted positive): a ``scoring=`` function that needs no true negatives.

If the labelled positives are a random sample of all positives, this estimates precision * recall / P(y = 1),
which is high where F1 is. Saying yes to everything scores 1, and to nothing 0. As any of scikit-learn's
scorers, it is called with a fitted classifier, the rows and their labels.

References
----------
W. S. Lee and B. Liu, "Learning with positive and unlabeled examples using weighted logistic
regression", ICML 2003.

Examples
--------
>>> from pu_lib import BiasedLSSVM, lee_liu_scorer
>>> X, s = [[3], [3], [3], [0], [0], [0]], [1, 1, 0, 0, 0, 0]
>>> lee_liu_scorer(BiasedLSSVM().fit(X, s), X, s)
2.0
"""
