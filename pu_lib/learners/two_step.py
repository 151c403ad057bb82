"""Find reliable negatives, then learn from them: paper 1, Algorithms 1 and 2."""

from sklearn.base import BaseEstimator
from sklearn.naive_bayes import BernoulliNB
from sklearn.utils import _safe_indexing as take_rows

from pu_lib._common import Array, Matrix, Seed, round_for_ties, warn
from pu_lib.learners.base import seeded_clone
from pu_lib.learners.columns import AsNumbers
from pu_lib.learners.lssvm import BiasedLSSVM
from pu_lib.learners.support.degenerate import DegenerateFitWarning, Health, check_presence
from pu_lib.learners.support.wrapper import Wrapper, fit_to_flags, signed_scores


def reliable_from_log_odds(log_odds: Array, unlabeled: Array) -> Array:
    """Flag the unlabeled rows whose log-odds are below 0, which is where P(1|row) is below 0.5."""
    reliable = unlabeled & (round_for_ties(log_odds) < 0)
    if not reliable.any():
        warn("Naive Bayes found no reliable negative, so all unlabeled rows serve.", DegenerateFitWarning)
        return unlabeled
    return reliable


def find_reliable_negatives(X: Matrix, s: Array) -> Array:
    """Algorithm 1: flag the unlabeled rows that naive Bayes, fitted on P against U, calls negative."""
    log_joint = BernoulliNB(alpha=1).fit(X, s).predict_joint_log_proba(X)
    log_odds = log_joint[:, 1] - log_joint[:, 0]
    return reliable_from_log_odds(log_odds, ~s)


class TwoStep(Wrapper):
    """Fit any model on the positives against the reliable negatives that naive Bayes finds.

    For naive Bayes a feature is present where it is above 0, and absent where it is NaN.

    Parameters
    ----------
    estimator : classifier, regressor or pipeline, optional
        The second step. A copy is fitted, on targets 1 and 0 for a classifier and +1 and -1 for a
        regressor. It gets X as it came. Put feature selection inside it. By default it is a linear LS-SVM
        with both costs at 1.
    random_state : int, optional
        Seeds every part of ``estimator`` that has no seed of its own.
    pos_label : optional
        The label of positives, if it is not 1 or True. It must sort after the other.

    Attributes
    ----------
    reliable_negatives_ : Boolean array of shape (n_rows,)
        Flags the training rows that served as negatives.
    estimator_ : estimator
        The fitted second step.

    References
    ----------
    P. Thakkar and K. Kotecha, "Personalized resource recommendations using learning from positive
    and unlabeled examples", section V.

    Examples
    --------
    >>> from pu_lib import TwoStep
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> X = [[1, 0], [1, 0], [1, 0], [0, 1], [0, 1]]
    >>> TwoStep(DecisionTreeRegressor()).fit(X, [1, 1, 0, 0, 0]).reliable_negatives_
    array([False, False, False,  True,  True])
    """

    _health = Health(
        "Its negatives may be poor. On continuous features, use RankAndRelabel.",
        least_recall=0.5,
        ranks_flags=True,
    )

    def __init__(
        self, estimator: BaseEstimator | None = None, random_state: Seed = None, *, pos_label: object = None
    ) -> None:
        self.estimator = estimator
        self.random_state = random_state
        self.pos_label = pos_label

    def learn(self, X: Matrix, s: Array) -> None:
        given = BiasedLSSVM(1, 1) if self.estimator is None else self.estimator
        second_step = seeded_clone(given, self.random_state)

        # Step 1: naive Bayes finds the reliable negatives.
        numbers = AsNumbers(second_step).fit(X, s).transform(X)
        self.reliable_negatives_ = find_reliable_negatives(numbers, s)

        # Step 2: learn from them and the positives, and leave out the other unlabeled rows.
        kept = s | self.reliable_negatives_
        self.estimator_ = fit_to_flags(second_step, take_rows(X, kept), s[kept])
        check_presence(self, numbers)

    def score_rows(self, X: Matrix) -> Array:
        return signed_scores(self.estimator_, X)
