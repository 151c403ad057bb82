"""What every learner shares: reading PU labels and rows, and answering in the caller's labels."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from pu_lib._common import Array, Matrix, Seed, compact_csr, unchanged_on_failure
from pu_lib._pickles import Migrating
from pu_lib.learners.support.degenerate import Health
from pu_lib.learners.support.text_columns import naming_text_columns


def read_labels(y: Array, pos_label: object = None, min_positives: int = 1) -> tuple[Array, Array]:
    """Return s (True where labelled positive) and the caller's labels as [unlabeled, positive]."""
    check_classification_targets(y)
    labels = np.unique(y)
    if len(labels) > 2:
        raise ValueError(
            f"Only binary classification is supported. y holds {len(labels)} labels, but PU data has "
            "two: one for labelled positives and one for unlabeled rows."
        )
    if pos_label is None and not set(labels.tolist()) <= {-1, 0, 1}:
        raise ValueError(f"y holds {labels.tolist()}. Say which is the positive class with pos_label=.")
    positive = 1 if pos_label is None else pos_label
    s = np.asarray(y == positive)
    if not s.any():
        raise ValueError(f"y holds no labelled positive ({positive!r}): it needs more than one class.")
    if s.all():
        raise ValueError("y holds no unlabeled row: it needs more than one class.")
    if s.sum() < min_positives:
        raise ValueError(f"Too few labelled positives: y holds {s.sum()}, and {min_positives} are needed.")
    first_unlabeled_row = s.argmin()
    first_positive_row = s.argmax()
    return s, y[[first_unlabeled_row, first_positive_row]]


def as_rows(X: Matrix) -> Matrix:
    """Return a sparse table as a CSR array, which can be indexed by row, and a dense one as it is."""
    return compact_csr(X) if issparse(X) else X


def presence(X: Matrix) -> Matrix:
    """Return 1 where a feature is above 0, and 0 elsewhere."""
    return (X > 0).astype(float)


def seeded_clone(estimator: BaseEstimator, random_state: Seed) -> BaseEstimator:
    """Return an unfitted copy in which every unset ``random_state``, however deep, follows ours."""
    copy = clone(estimator)
    if random_state is None:
        return copy
    if isinstance(random_state, int | np.integer):
        seed = random_state
    else:
        seed = check_random_state(random_state).randint(2**31 - 1)
    settings = copy.get_params()
    unset = [name for name in settings if name.endswith("random_state") and settings[name] is None]
    return copy.set_params(**dict.fromkeys(unset, seed))


class PUClassifier(ClassifierMixin, Migrating):
    """The base of a classifier of positive and unlabeled rows.

    A subclass supplies ``learn`` and ``score_rows``, which get checked arrays. One that needs more control
    supplies ``fit``, starting with ``read_training``, and ``decision_function``, starting with ``read_rows``.

    Attributes
    ----------
    classes_ : array of shape (2,)
        The caller's labels, always as [unlabeled, positive].

    Examples
    --------
    >>> from pu_lib import PUClassifier
    >>> class NearTheMean(PUClassifier):
    ...     def learn(self, X, s):
    ...         self.centre_ = X[s].mean(axis=0)
    ...     def score_rows(self, X):
    ...         return X @ self.centre_ - 0.5
    ...
    >>> NearTheMean().fit([[1, 0], [1, 0], [0, 1]], [1, 0, 0]).predict([[1, 0], [0, 1]])
    array([1, 0])
    """

    pos_label: object = None

    # A subclass may replace these: the fewest labelled rows that it needs, and when its fit gets a warning.
    _min_positives = 1
    _health = Health("Try other settings, or other features.", ranks_flags=True)

    def learn(self, X: Matrix, s: Array) -> None:
        """Store what the model needs. ``fit`` calls this, once it has checked its arguments.

        Parameters
        ----------
        X : array or CSR array of shape (n_rows, n_features)
            The training rows.
        s : Boolean array of shape (n_rows,)
            True where a row is a labelled positive.
        """
        raise NotImplementedError(f"{type(self).__name__} must supply learn(X, s).")

    def score_rows(self, X: Matrix) -> Array:
        """Score rows that ``decision_function`` has checked.

        Parameters
        ----------
        X : array or CSR array of shape (n_rows, n_features)
            The rows to score.

        Returns
        -------
        array of shape (n_rows,)
            Above 0 for a positive.
        """
        raise NotImplementedError(f"{type(self).__name__} must supply score_rows(X).")

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Learn from positive and unlabeled rows, and warn if the model is of no use.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (n_rows, n_features)
            The training rows.
        y : array of shape (n_rows,)
            1 or ``pos_label`` for a labelled positive, and one other label for an unlabeled row.

        Returns
        -------
        self
            The fitted learner. A fit that fails leaves it as it was.
        """
        return self._fit(X, y)

    def _fit(self, X: Matrix, y: ArrayLike, **about_rows: ArrayLike | None) -> Self:
        """Check the arguments, learn, and check the result. ``about_rows`` goes on to ``learn``."""
        with unchanged_on_failure(self), naming_text_columns(X):
            X, s = self.read_training(X, y, self._min_positives)
            self.learn(X, s, **about_rows)
            self._health.check(type(self).__name__, self.score_rows, X, s)
        return self

    def read_training(self, X: Matrix, y: ArrayLike, min_positives: int = 1) -> tuple[Matrix, Array]:
        """Check the arguments of ``fit``, and remember the labels and the columns.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (n_rows, n_features)
            The training rows.
        y : array of shape (n_rows,)
            One label for labelled positives, and another for unlabeled rows.
        min_positives : int
            Fewer labelled positives than this are refused.

        Returns
        -------
        X : array or CSR array of floats
            The same rows.
        s : Boolean array of shape (n_rows,)
            True where a row is a labelled positive.
        """
        with naming_text_columns(X):
            X, labels = validate_data(self, X, y, accept_sparse="csr", dtype=float)
        s = self._read_labels(labels, min_positives)
        return as_rows(X), s

    def read_rows(self, X: Matrix) -> Matrix:
        """Check that the model is fitted, and that new rows have its columns.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (n_rows, n_features)
            The rows to score.

        Returns
        -------
        array or CSR array of floats
            The same rows.
        """
        check_is_fitted(self)
        with naming_text_columns(X):
            X = validate_data(self, X, accept_sparse="csr", dtype=float, reset=False)
        return as_rows(X)

    def _read_labels(self, labels: Array, min_positives: int) -> Array:
        """Return s and store ``classes_``. Refuse labels that scikit-learn's tools would read backwards."""
        s, self.classes_ = read_labels(labels, self.pos_label, min_positives)
        unlabeled, positive = self.classes_.tolist()
        if positive < unlabeled:
            raise ValueError(
                f"The positive label {positive!r} sorts before {unlabeled!r}, so scikit-learn's scorers would take "
                f"the wrong one for positive. Pass y == {positive!r} in place of y, and leave out pos_label."
            )
        if self.pos_label is not None and (unlabeled, positive) == (0, 1) and s.mean() > 0.5:
            raise ValueError(
                "pos_label=1, but most rows are 1. That happens when cross_val_predict recodes other labels as 0 "
                "and 1. Pass y == the positive label in place of y, and leave out pos_label."
            )
        return s

    def decision_function(self, X: Matrix) -> Array:
        """Score each row: the higher, the more likely a positive.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (n_rows, n_features)
            The rows to score.

        Returns
        -------
        array of shape (n_rows,)
            Above 0 where the row is predicted positive.
        """
        with naming_text_columns(X):
            return self.score_rows(self.read_rows(X))

    def predict(self, X: Matrix) -> Array:
        """Classify each row.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (n_rows, n_features)
            The rows to classify.

        Returns
        -------
        array of shape (n_rows,)
            The positive label where the score is above 0, and the other label elsewhere.
        """
        is_positive = self.decision_function(X) > 0
        return self.classes_[is_positive.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.multi_class = False
        # scikit-learn's accuracy check takes every unlabeled row for a true negative.
        tags.classifier_tags.poor_score = True
        return tags
