"""Rank the unlabeled rows, call the best of them positive, and fit an ordinary classifier."""

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import roc_auc_score
from sklearn.utils import _safe_indexing as take_rows
from sklearn.utils.class_weight import compute_sample_weight

from pu_lib._common import Array, Matrix, Seed, round_for_ties
from pu_lib.learners.base import seeded_clone
from pu_lib.learners.prior import PRIOR_ADVICE, best_bin_prior, read_prior
from pu_lib.learners.support.default_classifiers import default_classifiers
from pu_lib.learners.support.degenerate import Health
from pu_lib.learners.support.folds import Folds, shuffled_folds
from pu_lib.learners.support.wrapper import Wrapper, fit_to_flags, signed_scores, weight_argument

# Ours. Many of the ranker's "negatives" are positives, so it trusts each row half as much as usual.
RANKING_WEIGHT = 0.5


def held_out_scores(estimator: BaseEstimator, X: Matrix, s: Array, folds: Folds) -> Array:
    """Score each row by a balanced classifier of labelled against unlabeled rows that did not see it."""
    scores = np.empty(len(s))
    for training, held_out in folds:
        weights = RANKING_WEIGHT * compute_sample_weight("balanced", s[training])
        ranker = fit_to_flags(clone(estimator), take_rows(X, training), s[training], weights)
        scores[held_out] = signed_scores(ranker, take_rows(X, held_out))
    return round_for_ties(scores)


def relabel(scores: Array, s: Array, n_hidden: int) -> Array:
    """Return new labels, in which the ``n_hidden`` best-scored unlabeled rows have joined the positives."""
    unlabeled = np.flatnonzero(~s)
    best_first = unlabeled[np.argsort(-scores[unlabeled], kind="stable")]
    n_hidden = min(n_hidden, len(unlabeled) - 1)  # leave at least one negative
    labels = s.copy()
    labels[best_first[:n_hidden]] = True
    return labels


class RankAndRelabel(Wrapper):
    """Guess which unlabeled rows are positive, then learn as usual. Try this first on an ordinary table.

    It assumes that every positive has the same chance of being labelled (SCAR). The recipe is this
    project's, and is related to the two methods below.

    Parameters
    ----------
    estimator : classifier or pipeline, optional
        It ranks the rows, with balancing weights, and then learns the new labels, so it must take
        ``sample_weight``. By default it is whichever candidate ranks held-out labelled rows best: logistic
        regression, an RBF SVM or, past 5,000 rows or on very wide tables, boosted trees or an approximate kernel.
    prior : float in (0, 1], optional
        P(y = 1) over all rows, labelled or not. By default BBE estimates it from the ranking.
    random_state : int, optional
        Shuffles the folds, and seeds every unseeded part of ``estimator``. Without it the folds are fixed.
    pos_label : optional
        The label of positives, if it is not 1 or True. It must sort after the other.

    Attributes
    ----------
    prior_ : float
        The prior that was used.
    labels_ : Boolean array of shape (n_rows,)
        The class that each training row was given.
    estimator_ : classifier
        The one that was fitted to ``labels_``.

    References
    ----------
    C. Northcutt, T. Wu and I. Chuang, "Learning with confident examples: rank pruning for robust
    classification with noisy labels", UAI 2017.

    S. Garg and others, "Mixture proportion estimation and PU learning: a modern approach", NeurIPS 2021.

    Examples
    --------
    >>> from pu_lib import RankAndRelabel
    >>> X, s = [[5]] * 50 + [[0]] * 50, [1] * 10 + [0] * 90
    >>> model = RankAndRelabel().fit(X, s)
    >>> round(model.prior_, 2), model.predict([[5], [0]])
    (0.5, array([1, 0]))
    """

    _min_positives = 2
    _health = Health(PRIOR_ADVICE)

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        *,
        prior: float | None = None,
        random_state: Seed = None,
        pos_label: object = None,
    ) -> None:
        self.estimator = estimator
        self.prior = prior
        self.random_state = random_state
        self.pos_label = pos_label

    def learn(self, X: Matrix, s: Array) -> None:
        prior = read_prior(self.prior, s)
        if self.estimator is not None and not weight_argument(self.estimator):
            raise ValueError(
                f"RankAndRelabel cannot pass sample_weight to this {type(self.estimator).__name__}, so the many "
                "unlabeled rows would outweigh the labelled ones. Use a classifier that takes it (alone, last in a "
                "pipeline, or in a search), or use BaggingPU, which needs no weights."
            )
        given = default_classifiers(X, len(s)) if self.estimator is None else [self.estimator]
        candidates = [seeded_clone(estimator, self.random_state) for estimator in given]

        # Step 1: rank the rows by each candidate, and keep the best ranking.
        folds = shuffled_folds(X, s, self.random_state)
        rankings = [held_out_scores(candidate, X, s, folds) for candidate in candidates]
        # Under SCAR, the AUC against s rises and falls with the AUC against the true classes.
        aucs = [round_for_ties(roc_auc_score(s, scores)) for scores in rankings]
        best = int(np.argmax(aucs))
        scores = rankings[best]

        # Step 2: the prior says how many positives are hidden among the unlabeled rows.
        self.prior_ = best_bin_prior(scores, s) if prior is None else prior
        n_positives = round(self.prior_ * len(s))
        n_hidden = max(n_positives - s.sum(), 0)

        # Step 3: call that many rows positive, and learn from the new labels.
        self.labels_ = relabel(scores, s, n_hidden)
        self.estimator_ = fit_to_flags(candidates[best], X, self.labels_)

    def score_rows(self, X: Matrix) -> Array:
        return signed_scores(self.estimator_, X)
