"""uPU and nnPU: logistic regression on a risk that is estimated with no negative at hand."""

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit

from pu_lib._common import Array, Matrix, check_positive
from pu_lib.learners.base import PUClassifier
from pu_lib.learners.prior import PRIOR_ADVICE, estimate_prior, read_prior
from pu_lib.learners.rescale import Rescale
from pu_lib.learners.support.degenerate import Health

# Ours. They only set how exactly the one optimum is found.
SOLVER = {"gtol": 1e-8, "ftol": 1e-14, "maxiter": 2000}
LEAST_TRUST = 1e-6


def risks(scores: Array, s: Array, prior: float) -> tuple[float, float]:
    """The logistic loss due to positives, and to negatives: that of all rows, less the positives' part."""
    if_positive, if_negative = np.logaddexp(0, -scores[s]), np.logaddexp(0, scores)
    return prior * if_positive.mean(), if_negative.mean() - prior * if_negative[s].mean()


def minimise_risk(X: Matrix, s: Array, prior: float, penalty: float, non_negative: bool) -> Array:
    """The weights, and last the intercept.

    The clip max(0, r) is the largest t·r for t from 0 to 1, and for each such t the risk is smooth
    and convex. So if uPU (t = 1) ends with r below 0, nnPU's optimum is at the t where r comes out 0.
    """
    theta, labelled_weight = np.zeros(X.shape[1] + 1), s * prior / s.sum()

    def risk_and_gradient(theta: Array, trust: float) -> tuple[float, Array]:
        w, scores = theta[:-1], X @ theta[:-1] + theta[-1]
        positive_risk, negative_risk = risks(scores, s, prior)
        slopes = trust * (1 / len(s) - labelled_weight) * expit(scores) - labelled_weight * expit(-scores)
        risk = positive_risk + trust * negative_risk + penalty * (w @ w) / 2
        return risk, np.append(X.T @ slopes + penalty * w, slopes.sum())

    def solve(trust: float) -> float:
        """Move theta to the optimum for this t, and return the negatives' risk there."""
        theta[:] = minimize(risk_and_gradient, theta, (trust,), "L-BFGS-B", jac=True, options=SOLVER).x
        return risks(X @ theta[:-1] + theta[-1], s, prior)[1]

    if solve(1) < -LEAST_TRUST and non_negative and solve(LEAST_TRUST) > LEAST_TRUST:
        solve(brentq(solve, LEAST_TRUST, 1, xtol=LEAST_TRUST))
    return theta


class NNPU(PUClassifier):
    """A linear classifier that minimises the non-negative PU risk, or the unbiased one.

    With the logistic loss ℓ and the prior π, the risk is ``π·mean_P ℓ(f) + [mean_all ℓ(-f) - π·mean_P ℓ(-f)]``.
    The bracket estimates the loss on negatives, if every positive has the same chance of being labelled
    (SCAR). Columns are standardised inside. For a curved boundary, put ``RBFSampler`` in front.

    Parameters
    ----------
    prior : float in (0, 1], optional
        P(y = 1) over all rows, labelled or not. By default BBE estimates it.
    non_negative : bool
        Clip the bracket at 0 (nnPU). Without the clip (uPU), a flexible model overfits.
    C : float above 0
        The ridge penalty is ``|w|²·π / (2C·n_labelled)``. When every positive is labelled, that is the
        penalty of ``LogisticRegression(C=C)``, and it grows as labels get fewer. The default is ours:
        it did best of 0.1, 0.3 and 1 on thirteen trial tasks, none of them notebook 12's.
    pos_label : optional
        The label of positives, if it is not 1 or True. It must sort after the other.

    Attributes
    ----------
    prior_ : float
        The prior that was used.
    coef_ : array of shape (n_features,)
        The weights of the standardised columns.
    intercept_ : float
        The score where they are all 0.
    negative_risk_ : float
        The bracket on the training rows, before any clip.

    References
    ----------
    M. du Plessis, G. Niu and M. Sugiyama, "Convex formulation for learning from positive and unlabeled
    data", ICML 2015.

    R. Kiryo, G. Niu, M. du Plessis and M. Sugiyama, "Positive-unlabeled learning with non-negative risk
    estimator", NeurIPS 2017.

    Examples
    --------
    >>> from pu_lib import NNPU
    >>> X, s = [[5]] * 50 + [[0]] * 50, [1] * 10 + [0] * 90
    >>> NNPU(prior=0.5).fit(X, s).predict([[5], [0]])
    array([1, 0])
    """

    _health = Health(PRIOR_ADVICE)

    def __init__(
        self,
        prior: float | None = None,
        *,
        non_negative: bool = True,
        C: float = 0.3,
        pos_label: object = None,
    ) -> None:
        self.prior = prior
        self.non_negative = non_negative
        self.C = C
        self.pos_label = pos_label

    def learn(self, X: Matrix, s: Array) -> None:
        check_positive("C", self.C)
        if not isinstance(self.non_negative, bool | np.bool_):
            raise ValueError(f"non_negative must be True or False, not {self.non_negative!r}.")
        self.scaler_ = Rescale("spread").fit(X)
        Z = self.scaler_.transform(X)
        self.prior_ = read_prior(self.prior, s) or estimate_prior(Z, s, "bbe", random_state=0)
        theta = minimise_risk(Z, s, self.prior_, self.prior_ / (self.C * s.sum()), self.non_negative)
        self.coef_, self.intercept_ = theta[:-1], float(theta[-1])
        self.negative_risk_ = float(risks(self.score_rows(X), s, self.prior_)[1])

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
        scores = self.decision_function(X)
        return np.c_[expit(-scores), expit(scores)]

    def score_rows(self, X: Matrix) -> Array:
        return self.scaler_.transform(X) @ self.coef_ + self.intercept_
