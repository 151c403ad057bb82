"""Paper 1's idea for any classifier: one for each user, with items as rows and the other users as columns."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator
from sklearn.utils import get_tags

from pu_lib._common import Array, compact_csr, progress, warn
from pu_lib.datasets.interactions import Interactions
from pu_lib.evaluation.per_user import fit_and_score
from pu_lib.recommenders.base import Recommender


class PerUser(Recommender):
    """Any classifier as a recommender. Each user's likes are the positives of a classifier of their own.

    It is slow, and it keeps every user's scores, at 8 bytes for each user and item. A user for whom no
    classifier can be fitted gets popularity's order, and one warning counts such users.

    Parameters
    ----------
    classifier : classifier
        A PU learner, or any of scikit-learn's. It is copied for each user. Items are ranked by its
        ``decision_function``, or else by ``predict_proba``. ``Tuned`` calls its settings ``classifier__name``.

    References
    ----------
    P. Thakkar and K. Kotecha, "Personalized resource recommendations using learning from positive
    and unlabeled examples".

    Examples
    --------
    >>> from pu_lib import BiasedLSSVM, Interactions, PerUser
    >>> data = Interactions([[1, 0, 0], [1, 0, 1]], ["u1", "u2"], ["jazz", "punk", "soul"])
    >>> PerUser(BiasedLSSVM()).fit(data).recommend("u1", n=1)["item"].tolist()
    ['soul']
    """

    def __init__(self, classifier: BaseEstimator) -> None:
        self.classifier = classifier

    def learn(self, data: Interactions) -> None:
        if isinstance(self.classifier, type) or not hasattr(self.classifier, "predict"):
            raise TypeError(
                f"classifier must be an instance of one, such as TwoStep(), not {self.classifier!r}."
            )
        self.scores_, failures = self._score_each(data.matrix, data.matrix, are_fitted=True)
        if len(failures) == len(data.users):
            raise ValueError(f"No user's classifier could be fitted. The first said: {failures[0]}")
        warn_of_failures(failures, len(data.users))

    def score_known(self, rows: Array) -> Array:
        return self.scores_[np.atleast_1d(rows)]

    def score_new(self, liked: csr_array) -> Array:
        scores, failures = self._score_each(csr_array(liked), self.interactions_.matrix, are_fitted=False)
        warn_of_failures(failures, liked.shape[0])
        return scores

    def _score_each(self, liked: csr_array, known: csr_array, are_fitted: bool) -> tuple[Array, list[str]]:
        """Fit a classifier for each row of ``liked``. Give the scores, and the message of each fit that failed.

        ``known`` holds the fitted users' likes. If ``are_fitted``, the rows of ``liked`` are those same users.
        """
        # A user whose fit fails keeps the like counts as their scores.
        scores = np.tile(known.sum(axis=0), (liked.shape[0], 1))
        failures = []
        takes_sparse = get_tags(self.classifier).input_tags.sparse
        for row in progress(range(liked.shape[0]), "fitting users"):
            # X has a row for each item and a column for each other user. The labels s are this user's likes.
            others = known[np.arange(known.shape[0]) != row] if are_fitted else known
            X = compact_csr(others.T) if takes_sparse else others.T.toarray()
            s = liked[[row]].toarray()[0] > 0
            if s.all() or not s.any():
                failures.append("The user likes every item or none.")
                continue
            try:
                scores[row] = fit_and_score(self.classifier, X, s, X)
            except ValueError as error:
                failures.append(str(error))
        return scores, failures


def warn_of_failures(failures: list[str], n_users: int) -> None:
    """Say for how many users no classifier could be fitted, if there are any."""
    if failures:
        warn(
            f"No classifier could be fitted for {len(failures):,} of {n_users:,} users, who get popularity's "
            f"order. The first said: {failures[0]}"
        )
