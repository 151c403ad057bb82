"""uPU and nnPU: a linear classifier that minimises a risk which is estimated with no negative at hand.

Each row gets a score f = w·x + intercept, which can be any number. Its loss is ℓ(f) if it is a positive, and
ℓ(-f) if it is a negative, where ℓ is a falling function. A risk is a mean loss.

The prior π is the share of positives among all rows. We assume that the labelled rows P are a random sample of
the positives (SCAR), so a mean over P stands for a mean over all positives. The risk then has two parts:

    R₊ = π·mean_P ℓ(f)                       the loss on positives
    R₋ = mean_all ℓ(-f) - π·mean_P ℓ(-f)     the loss on negatives: that of all rows, less the positives' part

uPU minimises R₊ + R₋. A true loss is never below 0, so nnPU clips the second part: R₊ + max(0, R₋).

Start reading at ``NNPU.learn``, which ``fit`` calls. It builds an ``Objective``, and hands it to one of the
three ``minimise_`` functions.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit
from sklearn.utils.metaestimators import available_if

from pu_lib._common import Array, Matrix, check_positive
from pu_lib.learners.base import PUClassifier
from pu_lib.learners.prior import PRIOR_ADVICE, estimate_prior, read_prior
from pu_lib.learners.rescale import Rescale
from pu_lib.learners.support.degenerate import Health

# These numbers are our choices. They only set how exactly an optimum is found.
SOLVER_OPTIONS = {"gtol": 1e-8, "ftol": 1e-14, "maxiter": 2000}
RISK_TOLERANCE = 1e-6  # an R₋ that is this near to 0 counts as 0
LEAST_T = 1e-6  # the least weight t of R₋. At t = 0 nothing would stop the intercept from growing for ever.
T_TOLERANCE = 1e-6  # the search for t ends when t is known this well
CORNER_WIDTHS = (1e-2, 1e-3, 1e-4)  # how much the corner of max(0, R₋) is rounded, in one fit after another

LOSSES = ("logistic", "sigmoid")


def loss_of(z: Array, loss: str) -> Array:
    """Return ℓ(z). Here z is a positive's score, or minus a negative's, so a high z is a right answer."""
    if loss == "logistic":
        return np.logaddexp(0, -z)  # log(1 + exp(-z)): a wrong answer can cost any amount
    return expit(-z)  # 1 / (1 + exp(z)): a wrong answer costs 1 at most


def slope_of(z: Array, loss: str) -> Array:
    """Return ℓ'(z), the derivative of the loss."""
    if loss == "logistic":
        return -expit(-z)
    return -expit(-z) * expit(z)


def risks(scores: Array, s: Array, prior: float, loss: str = "logistic") -> tuple[float, float]:
    """Return R₊ and R₋ for the scores of all rows. ``s`` is True where a row is labelled."""
    loss_if_positive = loss_of(scores[s], loss)
    loss_if_negative = loss_of(-scores, loss)
    positive_risk = prior * loss_if_positive.mean()
    negative_risk = loss_if_negative.mean() - prior * loss_if_negative[s].mean()
    return positive_risk, negative_risk


@dataclass
class Objective:
    """The penalised risk on one training set, as a function of theta: the weights w, and last the intercept."""

    X: Matrix
    s: Array
    prior: float
    penalty: float
    loss: str

    def __post_init__(self) -> None:
        # Each part of the risk is a weighted sum of the rows' losses. These are the weights.
        # A labelled row's weight as a negative is 0 or less: that is how the positives' part is taken off.
        self.weight_as_positive = self.s * self.prior / self.s.sum()
        self.weight_as_negative = 1 / len(self.s) - self.weight_as_positive

    def scores(self, theta: Array) -> Array:
        """Return f = w·x + intercept for each row."""
        return self.X @ theta[:-1] + theta[-1]

    def negative_risk(self, theta: Array) -> float:
        """Return R₋, before any clip."""
        _, negative_risk = risks(self.scores(theta), self.s, self.prior, self.loss)
        return negative_risk

    def weighted(self, theta: Array, t: float) -> tuple[float, Array]:
        """Return R₊ + t·R₋ + the penalty, and its gradient.

        The number t, from 0 to 1, says how much R₋ counts. With t = 1 this is uPU's objective.
        """
        scores = self.scores(theta)
        positive_risk, negative_risk = risks(scores, self.s, self.prior, self.loss)
        value = positive_risk + t * negative_risk + self.ridge(theta)
        return value, self.gradient(theta, scores, t)

    def softly_clipped(self, theta: Array, width: float) -> tuple[float, Array]:
        """Return nnPU's objective and its gradient, with the corner of the clip rounded over ``width``."""
        scores = self.scores(theta)
        positive_risk, negative_risk = risks(scores, self.s, self.prior, self.loss)
        # width·log(1 + exp(R₋ / width)) tends to max(0, R₋) as the width shrinks.
        clipped_risk = width * np.logaddexp(0, negative_risk / width)
        slope_of_clip = expit(negative_risk / width)
        value = positive_risk + clipped_risk + self.ridge(theta)
        # By the chain rule, the gradient of R₋ is multiplied by the clip's slope, which so plays the part of t.
        return value, self.gradient(theta, scores, t=slope_of_clip)

    def ridge(self, theta: Array) -> float:
        """Return the penalty on the weights. The intercept is free."""
        w = theta[:-1]
        return self.penalty * (w @ w) / 2

    def gradient(self, theta: Array, scores: Array, t: float) -> Array:
        """Return the gradient of R₊ + t·R₋ + the penalty."""
        # First the derivative by each row's score. R₋ holds ℓ(-f), whose derivative is -ℓ'(-f).
        from_positive_risk = self.weight_as_positive * slope_of(scores, self.loss)
        from_negative_risk = t * self.weight_as_negative * -slope_of(-scores, self.loss)
        by_score = from_positive_risk + from_negative_risk
        # Then the chain rule, through f = w·x + intercept.
        by_weight = self.X.T @ by_score + self.penalty * theta[:-1]
        by_intercept = by_score.sum()
        return np.append(by_weight, by_intercept)


def descend(function: Callable[..., tuple[float, Array]], start: Array, **fixed: float) -> Array:
    """Go downhill from ``start``, and return the theta at which ``function(theta, **fixed)`` is least."""
    # L-BFGS is a faster relative of gradient descent. jac=True says that the function returns its gradient too.
    result = minimize(partial(function, **fixed), start, method="L-BFGS-B", jac=True, options=SOLVER_OPTIONS)
    return result.x


def minimise_unbiased_risk(objective: Objective) -> Array:
    """Return uPU's theta."""
    start = np.zeros(objective.X.shape[1] + 1)
    return descend(objective.weighted, start, t=1)


def minimise_clipped_logistic_risk(objective: Objective) -> Array:
    """Return nnPU's theta for the logistic loss, which has one optimum.

    The clip max(0, R₋) has a corner, where a solver would stall. But it equals the largest t·R₋ for t from
    0 to 1. So we minimise the smooth R₊ + t·R₋, and look for a t whose fit has t·R₋ = max(0, R₋). That fit is
    nnPU's optimum too, since the two objectives are equal there, and nnPU's is nowhere the lower one.

    Each of these fits is convex, although R₋ subtracts a loss. For the logistic loss, ℓ(-f) = ℓ(f) + f. So what
    is subtracted is a share t of R₊, which leaves a convex rest, and a term that is linear in f.
    """
    # If R₋ is not negative at uPU's optimum, the clip changes nothing, and t is 1.
    theta = minimise_unbiased_risk(objective)
    if objective.negative_risk(theta) >= -RISK_TOLERANCE:
        return theta

    # If R₋ is not positive even when it hardly counts, the clip removes it, and t is 0.
    theta = descend(objective.weighted, theta, t=LEAST_T)
    if objective.negative_risk(theta) <= RISK_TOLERANCE:
        return theta

    # Otherwise the optimum is on the corner: at the t in between for which R₋ comes out as 0.
    def negative_risk_after_fit(t: float) -> float:
        nonlocal theta  # each fit starts where the last one ended, which saves time
        theta = descend(objective.weighted, theta, t=t)
        return objective.negative_risk(theta)

    # R₋ is above 0 at the least t, and below 0 at t = 1. Like bisection, brentq finds where it crosses 0.
    best_t = brentq(negative_risk_after_fit, LEAST_T, 1, xtol=T_TOLERANCE)
    return descend(objective.weighted, theta, t=best_t)


def minimise_clipped_sigmoid_risk(objective: Objective) -> Array:
    """Return nnPU's theta for the sigmoid loss: the local optimum that is reached from all zeros.

    This loss is not convex, so a search for t could jump between optima. We round the clip's corner
    instead, and make it sharper from one fit to the next.
    """
    theta = np.zeros(objective.X.shape[1] + 1)
    for width in CORNER_WIDTHS:
        theta = descend(objective.softly_clipped, theta, width=width)
    return theta


def gives_probabilities(model: "NNPU") -> bool:
    """Return True for the logistic loss, whose scores are log-odds. For another, raise an error that says so."""
    if model.loss != "logistic":
        raise AttributeError('Only loss="logistic" gives probabilities. Rank rows by decision_function.')
    return True


class NNPU(PUClassifier):
    """A linear classifier that minimises the non-negative PU risk, or the unbiased one.

    With the loss ℓ and the prior π, the risk is ``π·mean_P ℓ(f) + [mean_all ℓ(-f) - π·mean_P ℓ(-f)]``.
    The bracket estimates the loss on negatives, if every positive has the same chance of being labelled
    (SCAR). Columns are standardised inside. For a curved boundary, put ``RBFSampler`` in front.

    Parameters
    ----------
    prior : float in (0, 1], optional
        P(y = 1) over all rows, labelled or not. By default ``estimate_prior`` finds it, by best bin
        estimation (BBE).
    non_negative : bool
        Clip the bracket at 0 (nnPU). Without the clip (uPU), a flexible model overfits.
    loss : {"logistic", "sigmoid"}
        The logistic loss is convex and gives probabilities, but with the clip it suffers from a prior that
        is too high. The sigmoid loss is that of Kiryo and others, and suffers less. It is not convex, has
        no ``predict_proba``, and may call nothing positive where positives are rare: then raise ``C``.
    C : float above 0
        The ridge penalty is ``|w|²·π / (2C·n_labelled)``. When every positive is labelled, that is the
        penalty of ``LogisticRegression(C=C)``, and it grows as labels get fewer. The default is ours:
        with the logistic loss it did best of 0.1, 0.3 and 1 on thirteen trial tasks, none of them lesson 12's.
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

    # The advice in the warning that ``fit`` gives if nearly all rows end up in one class.
    _health = Health(f'{PRIOR_ADVICE} If loss="sigmoid" calls too few rows positive, raise C.')

    def __init__(
        self,
        prior: float | None = None,
        *,
        non_negative: bool = True,
        loss: Literal["logistic", "sigmoid"] = "logistic",
        C: float = 0.3,
        pos_label: object = None,
    ) -> None:
        self.prior = prior
        self.non_negative = non_negative
        self.loss = loss
        self.C = C
        self.pos_label = pos_label

    def learn(self, X: Matrix, s: Array) -> None:
        check_positive("C", self.C)
        if not isinstance(self.non_negative, bool | np.bool_):
            raise ValueError(f"non_negative must be True or False, not {self.non_negative!r}.")
        if self.loss not in LOSSES:
            raise ValueError(f"loss must be one of {LOSSES}, not {self.loss!r}.")

        self.scaler_ = Rescale("spread").fit(X)
        standardised = self.scaler_.transform(X)
        prior = read_prior(self.prior, s)
        if prior is None:
            prior = estimate_prior(standardised, s, "bbe", random_state=0)

        # For a mean loss over n rows, logistic regression's penalty is 1 / (C·n). Here n is n_labelled / π, the
        # size of a fully labelled table that would hold as many known positives as ours.
        penalty = prior / (self.C * s.sum())
        objective = Objective(standardised, s, prior, penalty, self.loss)
        if not self.non_negative:
            theta = minimise_unbiased_risk(objective)
        elif self.loss == "logistic":
            theta = minimise_clipped_logistic_risk(objective)
        else:
            theta = minimise_clipped_sigmoid_risk(objective)

        self.prior_ = prior
        self.coef_ = theta[:-1]
        self.intercept_ = float(theta[-1])
        self.negative_risk_ = float(objective.negative_risk(theta))

    @available_if(gives_probabilities)
    def predict_proba(self, X: Matrix) -> Array:
        """Estimate the chance of each true class. Only the logistic loss has this method.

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
