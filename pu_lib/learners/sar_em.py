"""SAR-EM: learn who is positive and who gets labelled, each in turn, when labels do not fall at random."""

from collections.abc import Sequence

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import _safe_indexing as take_rows
from sklearn.utils.class_weight import compute_sample_weight

from pu_lib._common import Array, Matrix, Seed, check_count, warn
from pu_lib.learners.base import seeded_clone
from pu_lib.learners.columns import AsNumbers, column_positions
from pu_lib.learners.rescale import WIDE, Rescale
from pu_lib.learners.support.degenerate import Health
from pu_lib.learners.support.wrapper import (
    Wrapper,
    fit_to_flags,
    probabilities,
    require_probabilities_and_weights,
)

TOLERANCE = 1e-6  # ours: the least gain in a row's mean log-likelihood that earns another round
TINY = 1e-12


def logistic(X: Matrix) -> Pipeline:
    # Each round starts from the last one's weights, and Newton's method then needs a step or two.
    solver = "newton-cholesky" if X.shape[1] <= WIDE else "newton-cg"
    return make_pipeline(Rescale("spread"), LogisticRegression(solver=solver, tol=1e-6, warm_start=True))


def chance_of_positive(f: Array, e: Array, s: Array) -> Array:
    """The E step: P(y = 1 | x, s), by Bayes' rule."""
    return np.where(s, 1, f * (1 - e) / np.maximum(1 - f * e, TINY))


def log_likelihood(f: Array, e: Array, s: Array) -> float:
    return float(np.log(np.maximum(np.where(s, f * e, 1 - f * e), TINY)).mean())


class SAREM(Wrapper):
    """Expectation-maximisation for labels whose chance depends on the row (selected at random, SAR).

    A row is labelled with chance f(x)·e(x), where f(x) = P(y = 1 | x), and the propensity
    e(x) = P(s = 1 | y = 1, x). The data shows only that product, so name the columns that e may use.

    Parameters
    ----------
    estimator : classifier or pipeline, optional
        The model of f. It needs ``predict_proba`` and ``sample_weight``, and should be too stiff to
        memorise rows. By default it is logistic regression on standardised columns.
    propensity_columns : list of positions or of a DataFrame's names, optional
        The columns on which labelling depends. The model of e is a logistic regression on them. By
        default it gets all columns, and f and e are then told apart only by where they start.
    max_iter : int
        The most rounds. A few hundred are usual.
    random_state : int, optional
        Seeds every unseeded part of ``estimator``.
    pos_label : optional
        The label of positives, if it is not 1 or True. It must sort after the other.

    Attributes
    ----------
    estimator_, propensity_estimator_ : classifier
        The fitted models of f and of e.
    prior_ : float
        The mean of f over the training rows.
    n_iter_ : int
        The rounds that it took.

    References
    ----------
    J. Bekker, P. Robberechts and J. Davis, "Beyond the selected completely at random assumption for
    learning from positive and unlabeled data", ECML PKDD 2019.

    Examples
    --------
    The first column makes a positive. The second raises its chance of a label from 0.2 to 0.8.

    >>> import numpy as np
    >>> from pu_lib import SAREM
    >>> rng = np.random.default_rng(0)
    >>> X = np.c_[rng.normal(size=2000), rng.integers(2, size=2000)]
    >>> s = (X[:, 0] > 0) & (rng.random(2000) < 0.2 + 0.6 * X[:, 1])
    >>> model = SAREM(propensity_columns=[1]).fit(X, s)
    >>> model.predict([[1, 0], [-1, 1]]), model.propensity([[1, 0], [1, 1]]).round(1)
    (array([ True, False]), array([0.2, 0.8]))
    """

    _health = Health("Name fewer propensity_columns, or try other features.")

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        *,
        propensity_columns: Sequence[int | str] | None = None,
        max_iter: int = 1000,
        random_state: Seed = None,
        pos_label: object = None,
    ) -> None:
        self.estimator = estimator
        self.propensity_columns = propensity_columns
        self.max_iter = max_iter
        self.random_state = random_state
        self.pos_label = pos_label

    def learn(self, X: Matrix, s: Array) -> None:
        check_count("max_iter", self.max_iter)
        classifier = seeded_clone(
            logistic(X) if self.estimator is None else self.estimator, self.random_state
        )
        require_probabilities_and_weights(classifier)
        columns = column_positions(self, self.propensity_columns, "propensity_columns")
        self.reader_ = AsNumbers(classifier, columns).fit(X, s)
        X_e = self.reader_.transform(X)
        labeller = logistic(X_e)
        # A soft label q is a positive of weight q, and a negative of weight 1 - q.
        twice, halves = take_rows(X, np.tile(np.arange(len(s)), 2)), np.repeat([True, False], len(s))

        # Start as if labels fell at random: f explains all that it can, and e is one number.
        f = fit_to_flags(classifier, X, s, compute_sample_weight("balanced", s)).predict_proba(X)[:, 1]
        e, fits = np.full(len(s), min(s.mean() / f.mean(), (1 + s.mean()) / 2)), [-np.inf]
        for _ in range(self.max_iter):
            q = chance_of_positive(f, e, s)
            f = fit_to_flags(classifier, twice, halves, np.r_[q, 1 - q]).predict_proba(X)[:, 1]
            e = fit_to_flags(labeller, X_e, s, q).predict_proba(X_e)[:, 1]
            fits.append(log_likelihood(f, e, s))
            if fits[-1] - fits[-2] < TOLERANCE:
                break
        else:
            warn("SAREM was still improving. Raise max_iter.", ConvergenceWarning)
        self.estimator_, self.propensity_estimator_ = classifier, labeller
        self.prior_, self.n_iter_ = float(f.mean()), len(fits) - 1

    def predict_proba(self, X: Matrix) -> Array:
        """Estimate the chance of each true class.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (n_rows, n_features)
            The rows to score.

        Returns
        -------
        array of shape (n_rows, 2)
            P(y = 0 | x) and P(y = 1 | x), in the order of ``classes_``.
        """
        X = self.read_rows(X)
        return probabilities(self.estimator_, X)

    def propensity(self, X: Matrix) -> Array:
        """Estimate the chance that each row would be labelled, if it were a positive.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (n_rows, n_features)
            Rows with all the columns that ``fit`` saw.

        Returns
        -------
        array of shape (n_rows,)
            P(s = 1 | y = 1, x).
        """
        X = self.read_rows(X)
        return self.propensity_estimator_.predict_proba(self.reader_.transform(X))[:, 1]

    def score_rows(self, X: Matrix) -> Array:
        return probabilities(self.estimator_, X)[:, 1] - 0.5
