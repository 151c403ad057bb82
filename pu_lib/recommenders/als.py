"""Matrix factorisation, by alternating least squares and by pairwise ranking, from the ``implicit`` package."""

from importlib import import_module
from importlib.util import find_spec
from numbers import Integral
from typing import Any

import numpy as np
from joblib import cpu_count
from scipy.sparse import csr_array, csr_matrix
from threadpoolctl import threadpool_limits

from pu_lib._common import Array, check_count, check_positive
from pu_lib.datasets.interactions import Interactions
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.baselines import rarity
from pu_lib.recommenders.settings import ALS_AXES, BPR_AXES
from pu_lib.recommenders.side_information import check_side_settings, stacked, weighted_likes


def has_implicit() -> bool:
    """Say whether the package ``implicit`` is installed."""
    return find_spec("implicit") is not None


def from_implicit(module: str) -> Any:
    """Import "als" or "bpr" from ``implicit``, or say how to install it."""
    try:
        return import_module(f"implicit.cpu.{module}")
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{module.upper()} needs the package implicit, which is this project's als extra: pip install implicit"
        ) from error


def usable_threads(threads: int) -> int:
    """Give a number of threads from 1 to that of the cores. ``implicit`` crashes on a negative or huge one."""
    if not isinstance(threads, Integral) or threads < -1:
        raise ValueError(f"threads must be a whole number, or -1 for all cores, not {threads!r}.")
    return min(threads, cpu_count()) if threads > 0 else cpu_count()


def factor_scores(model: Any, rows: Array) -> Array:
    """Score every item by the dot product of the user's factors and the item's."""
    user_factors = model.user_factors[np.atleast_1d(rows)]
    return (user_factors @ model.item_factors.T).astype(float)


class ALS(Recommender):
    """Alternating least squares: give each user and item a vector of factors, whose dot product is the score.

    The vectors are fitted to 1 on likes and 0 on all other pairs, by weighted least squares. It needs the
    ``als`` extra, and serves fitted users only. The defaults are round figures, so tune them.

    Parameters
    ----------
    factors : int
        The length of the vectors.
    regularization : float above 0
        The ridge penalty on them.
    alpha : float above 0
        The weight of a like, against 1 for an unlabeled pair. The paper calls it the confidence.
        ``feature_weight``, ``dislike_weight`` and ``strength_power`` multiply it, but never take it under 1.
    threads : int
        How many to use, or -1 for all cores.
    iterations : int
        The rounds of alternation. The default is ``implicit``'s.
    feature_weight : float, 0 or more
        Each column of ``item_features`` becomes a further user, whose likes are its values times this.
        Its negative values make a second user, who likes the items at that end of the scale.
    dislike_weight : float, 0 or more
        Each user's dislikes become a further user, who likes those items this much.
    strength_power : float from -1 to 1
        A like's strength is divided by the geometric mean of its user's strengths, and raised to this power.
        The like then counts that much.
    popularity_scaling : float from -1 to 1
        Each item's score is divided by its like count to this power, which favours rare items. It is ours.

    References
    ----------
    Y. Hu, Y. Koren and C. Volinsky, "Collaborative filtering for implicit feedback datasets", ICDM 2008.

    Examples
    --------
    >>> from pu_lib import ALS, Interactions
    >>> data = Interactions([[1, 0, 0], [1, 0, 1]], ["u1", "u2"], ["jazz", "punk", "soul"])
    >>> ALS(2, regularization=1).fit(data).recommend("u1", n=1)["item"].tolist()  # doctest: +SKIP
    ['soul']
    """

    _search_axes = ALS_AXES

    def __init__(
        self,
        factors: int = 128,
        regularization: float = 10.0,
        alpha: float = 4.0,
        threads: int = 1,
        *,
        iterations: int = 15,
        feature_weight: float = 1.0,
        dislike_weight: float = 0.0,
        strength_power: float = 0.0,
        popularity_scaling: float = 0.0,
    ) -> None:
        self.factors = factors
        self.regularization = regularization
        self.alpha = alpha
        self.threads = threads
        self.iterations = iterations
        self.feature_weight = feature_weight
        self.dislike_weight = dislike_weight
        self.strength_power = strength_power
        self.popularity_scaling = popularity_scaling

    def learn(self, data: Interactions) -> None:
        check_count("factors", self.factors)
        check_positive("regularization", self.regularization)
        check_count("iterations", self.iterations)
        check_positive("alpha", self.alpha)
        check_side_settings(self.feature_weight, self.dislike_weight, self.strength_power)
        self.scale_ = rarity(data, self.popularity_scaling)
        confidence = self._confidence(data)
        als = from_implicit("als")
        # implicit runs its own threads, and asks that BLAS run none.
        with threadpool_limits(1, "blas"):
            self.model_ = als.AlternatingLeastSquares(
                factors=self.factors,
                regularization=self.regularization,
                alpha=self.alpha,
                iterations=self.iterations,
                num_threads=usable_threads(self.threads),
                random_state=0,
            )
            self.model_.fit(csr_matrix(confidence, dtype=np.float32), show_progress=False)

    def score_known(self, rows: Array) -> Array:
        return factor_scores(self.model_, rows) * self.scale_

    def _confidence(self, data: Interactions) -> csr_array:
        """Give the weight of each like, before ``implicit`` multiplies it by alpha. Side information adds rows."""
        likes = weighted_likes(data, self.strength_power)
        dislikes = self.dislike_weight * data.dislikes

        # A weight cannot be negative, so a feature's positive and negative values get a row each.
        features = self.feature_weight * self.item_features_.T
        confidence = stacked(likes, dislikes, features.maximum(0), (-features).maximum(0))

        # If alpha times an entry were under 1, it would count for less than an unlabeled pair.
        least = min(1 / self.alpha, 1)
        confidence.data = np.maximum(confidence.data, least)
        return confidence

    def _added_attributes(self) -> dict[str, object]:
        return super()._added_attributes() | {"scale_": 1.0}


class BPR(Recommender):
    """Bayesian personalised ranking: factors that are fitted to rank each like above a sampled unlabeled item.

    ``implicit`` draws each such item in proportion to its likes, where the paper draws them evenly.
    It needs the ``als`` extra, and serves fitted users only. The defaults are ``implicit``'s.

    Parameters
    ----------
    factors : int
        The length of the vectors.
    regularization : float above 0
        The ridge penalty on them.
    learning_rate : float above 0
        The size of a gradient step.
    iterations : int
        The number of passes over the likes.
    random_state : int
        Seeds the start and the sampled unlabeled items.

    References
    ----------
    S. Rendle, C. Freudenthaler, Z. Gantner and L. Schmidt-Thieme, "BPR: Bayesian personalized ranking
    from implicit feedback", UAI 2009.

    Examples
    --------
    >>> from pu_lib import BPR, Interactions
    >>> likes = [[1, 0, 0, 0]] + [[1, 1, 0, 0]] * 20 + [[0, 0, 1, 1]] * 20
    >>> data = Interactions(likes, range(41), ["jazz", "soul", "punk", "metal"])
    >>> BPR(factors=2, learning_rate=0.1).fit(data).recommend(0, n=1)["item"].tolist()  # doctest: +SKIP
    ['soul']
    """

    _search_axes = BPR_AXES

    def __init__(
        self,
        *,
        factors: int = 100,
        regularization: float = 0.01,
        learning_rate: float = 0.01,
        iterations: int = 100,
        random_state: int = 0,
    ) -> None:
        self.factors = factors
        self.regularization = regularization
        self.learning_rate = learning_rate
        self.iterations = iterations
        self.random_state = random_state

    def learn(self, data: Interactions) -> None:
        check_count("factors", self.factors)
        check_count("iterations", self.iterations)
        check_positive("regularization", self.regularization)
        check_positive("learning_rate", self.learning_rate)
        # With more threads than one, the steps race and a refit differs.
        self.model_ = from_implicit("bpr").BayesianPersonalizedRanking(
            factors=self.factors,
            learning_rate=self.learning_rate,
            regularization=self.regularization,
            iterations=self.iterations,
            num_threads=1,
            random_state=self.random_state,
        )
        self.model_.fit(csr_matrix(data.matrix, dtype=np.float32), show_progress=False)

    def score_known(self, rows: Array) -> Array:
        return factor_scores(self.model_, rows)
