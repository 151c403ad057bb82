"""CiKL, reconstructed from the summary in paper 2, section 3.3. The formulas are this project's.

1. Score how much each row resembles the labelled positives, by naive Bayes.
2. Take the most similar unlabeled rows as reliable positives, and then the least similar as reliable negatives.
3. Fit a logistic regression to those rows, and let it label the rest.
4. To classify a new row, let its nearest training rows vote.
"""

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr
from sklearn.metrics import pairwise_distances_chunked
from sklearn.naive_bayes import BernoulliNB
from sklearn.utils import check_random_state

from pu_lib._common import Array, Matrix, Seed, check_share, floor_share, round_for_ties
from pu_lib.learners.base import PUClassifier, presence
from pu_lib.learners.elkan_noto import default_estimator
from pu_lib.learners.prior import best_bin_share
from pu_lib.learners.support.degenerate import Health, check_presence

N_VOTERS = 5  # ours, and scikit-learn's default for nearest neighbours
N_GENERATED = 5000  # ours: enough that BBE's allowance for the generated rows is only 0.02
NUDGE = 1e-9  # more than a rounding error, and less than any real difference


def feature_rates(X: Matrix) -> Array:
    """Estimate how often each feature is present, with Laplace smoothing: one-class naive Bayes.

    Parameters
    ----------
    X : array or CSR array of shape (n_rows, n_features)
        The rows of one class.

    Returns
    -------
    array of shape (n_features,)
        Each rate is above 0 and under 1.
    """
    n_present = presence(X).sum(axis=0)
    n_rows = X.shape[0]
    return (n_present + 1) / (n_rows + 2)


def log_ratio(X: Matrix, positive_rates: Array, overall_rates: Array) -> Array:
    """Score how much likelier each row is among the positives than among all rows, by naive Bayes.

    The score is log NB_P(x) / NB_all(x), which rises and falls with the single-class signed KL divergence.

    Parameters
    ----------
    X : array or CSR array of shape (n_rows, n_features)
        The rows to score.
    positive_rates, overall_rates : array of shape (n_features,)
        The ``feature_rates`` of the positives, and of all rows.

    Returns
    -------
    array of shape (n_rows,)
        Higher for a row that is more like the positives.
    """
    if_present = np.log(positive_rates / overall_rates)
    if_absent = np.log((1 - positive_rates) / (1 - overall_rates))
    # Start from a row that has no feature, and correct for each feature that it does have.
    scores = presence(X) @ (if_present - if_absent) + if_absent.sum()
    return round_for_ties(scores)


def resemblance(X: Matrix, positives: Array, levels: Array) -> tuple[Array, Array]:
    """Return how much each row resembles the positives, and the rating level that fits it best."""
    has_one_level = np.ptp(levels[positives]) == 0
    if has_one_level:
        scores = log_ratio(X, feature_rates(X[positives]), feature_rates(X))
        return scores, np.zeros_like(levels)

    # KL(P(level | x) ‖ P(level)): a row resembles the positives if it says much about their rating level.
    bayes = BernoulliNB(alpha=1).fit(X[positives], levels[positives])
    chances_given_row = bayes.predict_proba(X)
    chances_overall = np.exp(bayes.class_log_prior_)
    divergence = rel_entr(chances_given_row, chances_overall).sum(axis=1)
    return round_for_ties(divergence), bayes.predict(X)


def lowest_rows(scores: Array, among: Array, count: int) -> Array:
    """Return the numbers of the ``count`` flagged rows with the lowest scores. The earlier row wins a tie."""
    rows = np.flatnonzero(among)
    lowest_first = np.argsort(scores[rows], kind="stable")
    return rows[lowest_first[:count]]


def reliable_rows(
    X: Matrix, s: Array, levels: Array, lambda1: float, lambda2: float, rho: float
) -> tuple[Array, Array]:
    """Pick the reliable positives and negatives among the unlabeled rows.

    Return two arrays of flags: the positives, labelled or reliable, and all rows whose class is now decided.
    """
    n_unlabeled = int((~s).sum())

    # A share 1 - λ₁ of the unlabeled rows is taken to be positive. Pick the surest part ρ of them.
    n_positives = int(floor_share(rho * (1 - lambda1), n_unlabeled))
    n_positives = min(n_positives, n_unlabeled - 1)  # leave a row to be a negative
    scores, best_level = resemblance(X, s, levels)
    positives = s.copy()
    positives[lowest_rows(-scores, ~s, n_positives)] = True

    # A share λ₂ is taken to be negative. Score again with the new positives, and pick the surest part ρ.
    n_negatives = int(floor_share(rho * lambda2, n_unlabeled))
    n_negatives = max(1, n_negatives)
    known_or_guessed_levels = np.where(s, levels, best_level)
    scores, _ = resemblance(X, positives, known_or_guessed_levels)
    decided = positives.copy()
    decided[lowest_rows(scores, ~positives, n_negatives)] = True
    return positives, decided


def generate_instances(rates: Array, n: int, random_state: Seed) -> Array:
    """Draw n rows in which each feature is present at its own rate.

    Parameters
    ----------
    rates : array of shape (n_features,)
        The chance of each feature.
    n : int
        How many rows to draw.
    random_state : int or None
        Seeds the draw.

    Returns
    -------
    Boolean array of shape (n, n_features)
        True where a feature is present.
    """
    draws = check_random_state(random_state).random_sample((n, len(rates)))
    return draws < rates


def negative_share(prior: float, s: Array) -> float:
    """Return λ, the share of negatives among the unlabeled rows, from the prior. No negative is labelled."""
    n_negatives = (1 - prior) * len(s)
    return min(1.0, float(n_negatives / (~s).sum()))


def estimate_negative_share(X: Matrix, s: Array, random_state: Seed) -> float:
    """Estimate λ, by comparing the unlabeled rows with rows that are generated from the positives' model."""
    positive_rates = feature_rates(X[s])
    overall_rates = feature_rates(X)
    generated = generate_instances(positive_rates, N_GENERATED, random_state)
    generated_scores = log_ratio(generated, positive_rates, overall_rates)
    unlabeled_scores = log_ratio(X[~s], positive_rates, overall_rates)
    return 1 - best_bin_share(generated_scores, unlabeled_scores)


def read_rating_levels(ratings: ArrayLike | None, s: Array) -> Array:
    """Number the labelled rows' ratings 0, 1, ... Other rows' ratings are never looked at."""
    levels = np.zeros(len(s), dtype=int)
    if ratings is not None:
        values = np.asarray(ratings, dtype=float)
        if values.shape != s.shape:
            raise ValueError(
                f"ratings needs one entry for each of the {len(s)} rows, not shape {values.shape}."
            )
        if not np.isfinite(values[s]).all():
            raise ValueError("ratings is NaN or infinite for a labelled positive.")
        _, level_of_rating = np.unique(values[s], return_inverse=True)
        levels[s] = level_of_rating
    return levels


class CiKL(PUClassifier):
    """Label every training row, starting from the surest, then let near neighbours vote.

    This is a reconstruction from paper 2's summary: the original article was not available.
    A feature counts as present where it is above 0.

    Parameters
    ----------
    lambda1, lambda2 : float in [0, 1], or "auto"
        The share of negatives among the unlabeled rows, as assumed when picking reliable positives
        and reliable negatives. "auto" estimates it from generated positives. The default is
        the middle of the range.
    rho : float in (0, 1]
        The part of each assumed class that is picked as reliable. We chose the default because it
        gives paper 2's flat curve over λ.
    prior : float in (0, 1], optional
        P(y = 1) over all rows. If given, it determines both λs.
    random_state : int, optional
        Seeds the rows that "auto" generates.
    pos_label : optional
        The label of positives, if it is not 1 or True. It must sort after the other.

    Attributes
    ----------
    lambda1_, lambda2_ : float
        The values that were used.
    labels_ : Boolean array of shape (n_rows,)
        The class that each training row was given.

    References
    ----------
    M. Herrebout and F. Cammaerts, "Capita Selecta: AI PU Learning", 2021, sections 3.3 and 4.

    Examples
    --------
    >>> from pu_lib import CiKL
    >>> X, s = [[1, 0]] * 10 + [[0, 1]] * 10, [1] * 4 + [0] * 16
    >>> CiKL().fit(X, s).predict([[1, 0], [0, 1]])
    array([1, 0])
    """

    _min_positives = 2
    _health = Health("The classes may overlap too much, or the λs be wrong.")

    def __init__(
        self,
        lambda1: float | Literal["auto"] = 0.5,
        lambda2: float | Literal["auto"] = 0.5,
        rho: float = 0.1,
        prior: float | None = None,
        random_state: Seed = None,
        *,
        pos_label: object = None,
    ) -> None:
        self.lambda1 = lambda1
        self.lambda2 = lambda2
        self.rho = rho
        self.prior = prior
        self.random_state = random_state
        self.pos_label = pos_label

    def fit(self, X: Matrix, y: ArrayLike, ratings: ArrayLike | None = None) -> Self:
        """Label the rows.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (n_rows, n_features)
            The training rows.
        y : array of shape (n_rows,)
            1 or ``pos_label`` for a labelled positive, and one other label for an unlabeled row.
        ratings : array of shape (n_rows,), optional
            Read only where a row is labelled. Each rating is then a class of its own.

        Returns
        -------
        self
            The fitted learner.
        """
        return self._fit(X, y, ratings=ratings)

    def learn(self, X: Matrix, s: Array, ratings: ArrayLike | None = None) -> None:
        check_share("rho", self.rho, allow_zero=False)
        levels = read_rating_levels(ratings, s)
        self.lambda1_, self.lambda2_ = self._lambdas(X, s)
        positives, decided = reliable_rows(X, s, levels, self.lambda1_, self.lambda2_, self.rho)

        # A classifier that learns from the decided rows labels all the others.
        logistic = default_estimator().set_params(class_weight="balanced")
        logistic.fit(X[decided], positives[decided])
        looks_positive = round_for_ties(logistic.decision_function(X)) > 0
        self.labels_ = np.where(decided, positives, looks_positive)
        self.rows_ = X.copy()
        check_presence(self, X)

    def _lambdas(self, X: Matrix, s: Array) -> tuple[float, float]:
        """Return λ₁ and λ₂: from the prior if there is one, and otherwise as given or estimated."""
        given = {"lambda1": self.lambda1, "lambda2": self.lambda2}
        for name, value in given.items():
            if value != "auto":
                check_share(f'{name} (unless "auto")', value)
        if self.prior is not None:
            check_share("prior", self.prior, allow_zero=False)
            share = negative_share(self.prior, s)
            return share, share
        estimate = np.nan
        if "auto" in given.values():
            estimate = estimate_negative_share(X, s, self.random_state)
        lambda1 = estimate if self.lambda1 == "auto" else float(self.lambda1)
        lambda2 = estimate if self.lambda2 == "auto" else float(self.lambda2)
        return lambda1, lambda2

    def score_rows(self, X: Matrix) -> Array:
        # The share of likes among the nearest training rows, less a half. Rows are taken in chunks, to save memory.
        votes = pairwise_distances_chunked(
            X, self.rows_, metric="euclidean", squared=True, reduce_func=self._vote, working_memory=64
        )
        share_of_likes = np.concatenate(list(votes))
        return share_of_likes - 0.5 + NUDGE  # so that a tied vote is a like

    def _vote(self, distances: Array, _first_row: int) -> Array:
        """Return the share of positives among each row's nearest training rows. All that tie for last vote."""
        last_place = min(N_VOTERS, distances.shape[1]) - 1
        furthest_voter = np.partition(distances, last_place, axis=1)[:, [last_place]]
        is_voter = distances <= furthest_voter + NUDGE
        n_likes = (is_voter & self.labels_).sum(axis=1)
        return n_likes / is_voter.sum(axis=1)
