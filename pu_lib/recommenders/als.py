"""Matrix factorisation, by alternating least squares and by pairwise ranking, from the ``implicit`` package."""

from importlib import import_module
from importlib.util import find_spec
from numbers import Integral
from typing import Any

import numpy as np
from joblib import cpu_count
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from pu_lib._common import Array, check_count, check_positive
from pu_lib.datasets.interactions import Interactions
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.baselines import rarity
from pu_lib.recommenders.side_information import check_weights, stacked, weighted_likes


def has_implicit() -> bool:
    return find_spec("implicit") is not None


def from_implicit(module: str) -> Any:
    try:
        return import_module(f"implicit.cpu.{module}")
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{module.upper()} needs the package implicit, which is this project's als extra: pip install implicit"
        ) from error


def usable_threads(threads: int) -> int:
    """``implicit`` crashes on a negative number, and on a huge one."""
    if not isinstance(threads, Integral) or threads < -1:
        raise ValueError(f"threads must be a whole number, or -1 for all cores, not {threads!r}.")
    return min(threads, cpu_count()) if threads > 0 else cpu_count()


def factor_scores(model: Any, rows: Array) -> Array:
    return (model.user_factors[np.atleast_1d(rows)] @ model.item_factors.T).astype(float)


class ALS(Recommender):
    """Give each user and item a vector of factors, fitted by weighted least squares. Needs the ``als`` extra.

    It serves fitted users only. The defaults are round figures, so tune them.

    Parameters
    ----------
    factors : int
        The length of the vectors.
    regularization : float above 0
        The ridge penalty on them.
    alpha : float above 0
        The confidence in a like, against 1 for an unlabeled pair. The last three options multiply it, but never
        take it under that.
    threads : int
        How many to use, or -1 for all cores.
    iterations : int
        The rounds of alternation. The default is ``implicit``'s.
    feature_weight : float, 0 or more
        Each column of ``item_features`` is a further user, who has each item this much. Its negative
        values make a second user, who has the items at that end of the scale.
    dislike_weight : float, 0 or more
        Each user's dislikes are a further user, likewise.
    strength_power : float from -1 to 1
        A like counts its strength, over the geometric mean of its user's, to this power.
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
        check_weights(self.feature_weight, self.dislike_weight, self.strength_power)
        self.scale_ = rarity(data, self.popularity_scaling)
        likes = weighted_likes(data, self.strength_power)
        features = self.feature_weight * self.item_features_.T
        confidence = stacked(
            likes, self.dislike_weight * data.dislikes, features.maximum(0), (-features).maximum(0)
        )
        # implicit multiplies these by alpha, and would trust a product under 1 less than an unlabeled pair.
        confidence.data = np.maximum(confidence.data, min(1 / self.alpha, 1))
        als = from_implicit("als")
        # implicit runs its own threads, and asks that BLAS run none.
        with threadpool_limits(1, "blas"):
            self.model_ = als.AlternatingLeastSquares(
                self.factors,
                self.regularization,
                self.alpha,
                iterations=self.iterations,
                num_threads=usable_threads(self.threads),
                random_state=0,
            )
            self.model_.fit(csr_matrix(confidence, dtype=np.float32), show_progress=False)

    def score_known(self, rows: Array) -> Array:
        return factor_scores(self.model_, rows) * self.scale_

    def _added_attributes(self) -> dict[str, object]:
        return super()._added_attributes() | {"scale_": 1.0}


class BPR(Recommender):
    """Factors that are fitted to rank each like above a sampled unlabeled item. Needs the ``als`` extra.

    ``implicit`` draws each such item in proportion to its likes, where the paper draws them evenly.
    It serves fitted users only. The defaults are ``implicit``'s.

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
            self.factors,
            self.learning_rate,
            self.regularization,
            iterations=self.iterations,
            num_threads=1,
            random_state=self.random_state,
        )
        self.model_.fit(csr_matrix(data.matrix, dtype=np.float32), show_progress=False)

    def score_known(self, rows: Array) -> Array:
        return factor_scores(self.model_, rows)
