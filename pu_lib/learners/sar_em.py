"""SAR-EM: learn who is positive and who gets labelled, each in turn, when labels do not fall at random.

A row has the features x and the true class y, which we do not see. We see s, which is 1 if the row is labelled.
The other letters are those of Bekker, Robberechts and Davis. Each is an array with one chance for each row.

    f = P(y = 1 | x)           the chance of being a positive
    e = P(s = 1 | y = 1, x)    the propensity: the chance that a positive is labelled
    q = P(y = 1 | x, s)        the chance of being a positive, once we know whether the row is labelled

If we knew y, then f and e would be two ordinary classifiers. So each round estimates y by q, from the present f
and e, and then fits both again as if q were the truth. Start reading at ``expectation_maximisation``, which is
the published method. ``fit_on_held_out_scores`` runs the same rounds for a model that would otherwise drift.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import hstack, issparse
from scipy.special import logit
from sklearn.base import BaseEstimator, clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils import _safe_indexing as take_rows
from sklearn.utils.class_weight import compute_sample_weight

from pu_lib._common import Array, Matrix, Seed, check_count, compact_csr, warn
from pu_lib.learners.base import seeded_clone
from pu_lib.learners.columns import AsNumbers, column_positions
from pu_lib.learners.rescale import WIDE, Rescale
from pu_lib.learners.support.degenerate import Health
from pu_lib.learners.support.folds import shuffled_folds
from pu_lib.learners.support.wrapper import (
    Wrapper,
    fit_to_flags,
    probabilities,
    require_probabilities_and_weights,
)

# These numbers are our choices.
TOLERANCE = 1e-6  # the fit has settled when a round changes the mean log-likelihood by less than this
TINY = 1e-12  # keeps a division or a logarithm away from 0
LEAST_CHANCE = 1e-4  # keeps log-odds finite where a model, such as a tree, gives a chance of 0 or 1
LABELS_PER_COLUMN = 10  # the usual rule of thumb for a logistic regression that does not overfit


def default_model(X: Matrix) -> Pipeline:
    """Return an unfitted logistic regression on standardised columns."""
    # Each round starts from the last one's weights, and Newton's method then needs a step or two.
    # With more than WIDE columns, its exact step is too slow, so "newton-cg" approximates the step.
    solver = "newton-cholesky" if X.shape[1] <= WIDE else "newton-cg"
    return make_pipeline(Rescale("spread"), LogisticRegression(solver=solver, tol=1e-6, warm_start=True))


def chances(model: BaseEstimator, X: Matrix) -> Array:
    """Return the chance of class 1 that a fitted model gives to each row."""
    return model.predict_proba(X)[:, 1]


def chance_of_positive(f: Array, e: Array, s: Array) -> Array:
    """Return q. It is 1 for a labelled row, and Bayes' rule gives f(1 - e) / (1 - fe) for an unlabeled one."""
    positive_and_unlabeled = f * (1 - e)
    unlabeled = np.maximum(1 - f * e, TINY)
    return np.where(s, 1, positive_and_unlabeled / unlabeled)


def log_likelihood(f: Array, e: Array, s: Array) -> float:
    """Return the mean logarithm of the chance that the models give to each row's label, or lack of one."""
    chance_of_label = f * e
    chance_of_outcome = np.where(s, chance_of_label, 1 - chance_of_label)
    return float(np.log(np.maximum(chance_of_outcome, TINY)).mean())


def fit_balanced(model: BaseEstimator, X: Matrix, s: Array) -> BaseEstimator:
    """Fit a model to the labelled rows against the unlabeled ones, with the same total weight on each side."""
    # fit_to_flags is model.fit(X, s, sample_weight=...), for a pipeline too. Its "flags" are the targets.
    return fit_to_flags(model, X, s, compute_sample_weight("balanced", s))


def each_row_twice(X: Matrix, n_rows: int) -> Matrix:
    """Return all the rows, followed by all the rows again."""
    return take_rows(X, np.tile(np.arange(n_rows), 2))


def fit_to_soft_labels(model: BaseEstimator, X_twice: Matrix, q: Array) -> None:
    """Fit a model to each row once as a positive of weight q, and once as a negative of weight 1 - q."""
    as_positive = np.repeat([True, False], len(q))
    weights = np.concatenate([q, 1 - q])
    fit_to_flags(model, X_twice, as_positive, weights)


def expectation_maximisation(
    f_model: BaseEstimator, X_f: Matrix, e_model: BaseEstimator, X_e: Matrix, s: Array, max_iter: int
) -> int:
    """Fit the model of f to the columns X_f, and that of e to X_e, in turn. Return the number of rounds."""
    # Start as if labels fell at random: f explains all that it can, and e is one number, c.
    # The fit is balanced because a plain one would give f = P(s = 1 | x), and so c = 1, with nothing hidden.
    fit_balanced(f_model, X_f, s)
    f = chances(f_model, X_f)
    c = s.mean() / f.mean()  # because P(s = 1) = P(y = 1)·c
    # At e = 1 every unlabeled row would stay negative for ever. So c starts no higher than halfway between its
    # least possible value, which is the labelled share, and 1.
    highest_c = (1 + s.mean()) / 2
    e = np.full(len(s), min(c, highest_c))

    X_twice = each_row_twice(X_f, len(s))
    last_likelihood = -np.inf
    was_falling = False
    for n_rounds in range(1, max_iter + 1):
        # The expectation step: how likely is each row to be a positive?
        q = chance_of_positive(f, e, s)

        # The maximisation step: f learns q, and e learns s. Since e is a chance among positives only,
        # each row counts for e with the weight q, its chance of being one.
        fit_to_soft_labels(f_model, X_twice, q)
        fit_to_flags(e_model, X_e, s, weights=q)
        f = chances(f_model, X_f)
        e = chances(e_model, X_e)

        # A model with a penalty can trade likelihood for smaller weights, so the likelihood may dip for
        # some rounds. Neither a fall nor the flat bottom of that dip means that the fit has settled.
        likelihood = log_likelihood(f, e, s)
        gain = likelihood - last_likelihood
        if abs(gain) < TOLERANCE and not was_falling:
            return n_rounds
        last_likelihood = likelihood
        was_falling = gain <= -TOLERANCE

    warn("SAREM was still improving. Raise max_iter.", ConvergenceWarning)
    return max_iter


def held_out_log_odds(model: BaseEstimator, X: Matrix, s: Array, random_state: Seed) -> Array:
    """Return each row's log-odds of a label, from a balanced copy of the model that did not see the row."""
    chance = np.empty(len(s))
    for training, held_out in shuffled_folds(X, s, random_state):
        fitted = fit_balanced(clone(model), take_rows(X, training), s[training])
        chance[held_out] = chances(fitted, take_rows(X, held_out))
    return logit(np.clip(chance, LEAST_CHANCE, 1 - LEAST_CHANCE))


def rounds_on_scores(
    scores: Array, e_model: BaseEstimator, X_e: Matrix, s: Array, max_iter: int
) -> tuple[Array, int]:
    """Run the rounds with one score in the place of the rows' features. Return q and the number of rounds."""
    # The scores were learned from s, so a row scores high if f is high, but also if e is. The model of f gets
    # e's columns beside the score, so that it can subtract the part of the score that comes from e.
    X_f = compact_csr(hstack([scores[:, None], X_e])) if issparse(X_e) else np.column_stack([scores, X_e])
    f_model = default_model(X_f)
    n_rounds = expectation_maximisation(f_model, X_f, e_model, X_e, s, max_iter)
    q = chance_of_positive(chances(f_model, X_f), chances(e_model, X_e), s)
    return q, n_rounds


def fit_on_held_out_scores(
    f_model: BaseEstimator,
    X: Matrix,
    e_model: BaseEstimator,
    X_e: Matrix,
    s: Array,
    *,
    keep_e_constant: bool,
    max_iter: int,
    random_state: Seed,
) -> tuple[Array, int]:
    """Fit both models, without refitting ``f_model`` in every round. Return q and the number of rounds."""
    # 1. Sum up each row in one score, from a model that cannot have memorised the row's label.
    scores = held_out_log_odds(f_model, X, s, random_state)

    # 2. Find q by the usual rounds, in which a small logistic regression on that score stands in for f.
    if keep_e_constant:
        zeros = np.zeros((len(s), 1))  # on a column of zeros, a model can learn only its intercept
        q, n_rounds = rounds_on_scores(scores, default_model(zeros), zeros, s, max_iter)
        fit_to_flags(e_model, X_e, s, weights=q)  # the real model of e took no part in the rounds
    else:
        q, n_rounds = rounds_on_scores(scores, e_model, X_e, s, max_iter)

    # 3. Fit the real model of f once, to that q.
    fit_to_soft_labels(f_model, each_row_twice(X, len(s)), q)
    return q, n_rounds


class SAREM(Wrapper):
    """Expectation-maximisation for labels whose chance depends on the row (selected at random, SAR).

    A row is labelled with chance f(x)·e(x), where f(x) = P(y = 1 | x), and the propensity
    e(x) = P(s = 1 | y = 1, x). The data shows only that product, so name the columns that e may use.

    The published method refits the model of f in every round. If that model has a strong penalty, or can
    memorise rows, the rounds drift to e = 1 and find no hidden positive. So if you name the columns, and
    either give an ``estimator`` or have under ten labelled rows for each column of X, the rounds run on
    the model's held-out scores. The model is then fitted once to their result. That step is ours. It is also
    taken, with a constant e during the rounds, if you name no column in a table of over 200.

    Parameters
    ----------
    estimator : classifier or pipeline, optional
        The model of f. It needs ``predict_proba`` and ``sample_weight``.
        By default it is logistic regression on standardised columns.
    propensity_columns : list of positions or of a DataFrame's names, optional
        The columns on which labelling depends. The model of e is a logistic regression on them. By
        default it gets all columns, and f and e are then told apart only by where they start,
        so ``prior_`` and the chances cannot be trusted.
    max_iter : int
        The most rounds. A few hundred are usual.
    random_state : int, optional
        Shuffles the folds, and seeds every unseeded part of ``estimator``. Without it the folds are fixed.
    pos_label : optional
        The label of positives, if it is not 1 or True. It must sort after the other.

    Attributes
    ----------
    estimator_, propensity_estimator_ : classifier
        The fitted models of f and of e.
    prior_ : float
        The estimated share of positives among the training rows.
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

    # The advice in the warning that ``fit`` gives if nearly all rows end up in one class.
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
        given = default_model(X) if self.estimator is None else self.estimator
        f_model = seeded_clone(given, self.random_state)
        require_probabilities_and_weights(f_model)

        # X_e holds the columns that e may use. ``reader_`` picks them out, and turns any text into numbers.
        columns = column_positions(self, self.propensity_columns, "propensity_columns")
        self.reader_ = AsNumbers(f_model, columns).fit(X, s)
        X_e = self.reader_.transform(X)
        e_model = default_model(X_e)

        if self._needs_held_out_scores(X_e, s):
            # If no column is named, e has all those of a wide table, and could explain every label by itself.
            q, n_rounds = fit_on_held_out_scores(
                f_model,
                X,
                e_model,
                X_e,
                s,
                keep_e_constant=columns is None,
                max_iter=self.max_iter,
                random_state=self.random_state,
            )
            prior = q.mean()  # a model that memorises, such as a forest, misjudges its own training rows
        else:
            n_rounds = expectation_maximisation(f_model, X, e_model, X_e, s, self.max_iter)
            prior = chances(f_model, X).mean()

        self.estimator_ = f_model
        self.propensity_estimator_ = e_model
        self.prior_ = float(prior)
        self.n_iter_ = n_rounds

    def _needs_held_out_scores(self, X_e: Matrix, s: Array) -> bool:
        """Return whether refitting the models to the rows in every round could drift far from the truth."""
        if min(s.sum(), (~s).sum()) < 2:
            return False  # there is no row to hold out
        if self.propensity_columns is None:
            return X_e.shape[1] > WIDE
        if self.estimator is not None:
            return True  # we cannot know how strong its penalty is, or how much it can memorise
        return bool(s.sum() < LABELS_PER_COLUMN * self.n_features_in_)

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
        return probabilities(self.estimator_, X)[:, 1] - 0.5  # a score above 0 must mean a positive
