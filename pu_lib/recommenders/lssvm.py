"""Paper 1's direct method as a recommender for all users, with costs chosen from the data."""

import warnings
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from pu_lib._common import Array, Seed, check_count, check_positive
from pu_lib.datasets.interactions import Interactions, positions
from pu_lib.evaluation.hold_out import hold_out
from pu_lib.evaluation.ranking import best_of_each_row
from pu_lib.evaluation.search import Axis, Setting, best_setting, search
from pu_lib.evaluation.validation import evaluate_rows
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.hat_matrix import bytes_needed
from pu_lib.recommenders.shared_lssvm import SharedLSSVM

STATED_C_NEG, STATED_RATIO = 0.01, 3.0
COST_AXES = {"c_neg": Axis(STATED_C_NEG, 3, 1e-6, 100), "ratio": Axis(STATED_RATIO, 3, 0.1, 1000)}
COST_TRIALS = 14
MIN_VALIDATION_USERS, MAX_VALIDATION_USERS = 20, 1000
BLEND_AT_ONE_PICK = 2.0  # chosen in notebook 10


def standardise(values: Array) -> Array:
    """Mean 0 and standard deviation 1 over the catalogue, or all 0 if the values are equal."""
    spread = values.std(axis=-1, keepdims=True)
    return (values - values.mean(axis=-1, keepdims=True)) / np.where(spread > 1e-12, spread, np.inf)


def blend(scores: Array, like_counts: Array, weight: float) -> Array:
    return standardise(scores) + weight * standardise(like_counts) if weight else scores


class LSSVMRecommender(Recommender):
    """An exact biased LS-SVM for each user, all from one matrix inverse.

    With both costs given and no other option, a user's scores are those of ``BiasedLSSVM`` fitted
    with items as rows, the other users as columns, and the user's own items as the positives.

    Parameters
    ----------
    c_pos, c_neg : float above 0, optional
        The costs C₊ and C₋. One that is not given is chosen by nDCG@10 on a hidden fifth of each
        user's items. If fewer than 20 users have an item to hide, it warns and takes C₋ = 0.01 and
        C₊ = 3·C₋.
    random_state : int, optional
        Seeds that validation split.
    popularity_scaling : float
        Each item's features are divided by its like count to this power.
    popularity_weighting : float
        Each item's cost is multiplied by its like count to this power.
    memory_limit_gb : float
        ``fit`` raises ``MemoryError`` at once if the inverse would need more than this.

    Attributes
    ----------
    c_pos_, c_neg_ : float
        The costs that were used.
    validation_ : DataFrame
        Each pair of costs that was tried, with its ``ndcg10``. Empty if there was no search.

    Examples
    --------
    >>> likes = pd.DataFrame({"user": list("aabbbcc"), "item": list("xyxyzvw")})
    >>> model = LSSVMRecommender(c_pos=0.9, c_neg=0.1).fit(Interactions.from_frame(likes))
    >>> model.recommend("a", n=1)[["user", "rank", "item"]]
      user  rank item
    0    a     1    z
    >>> model.recommend_new(["v"], n=1, popularity_weight=0)["item"].tolist()
    ['w']
    """

    def __init__(
        self,
        c_pos: float | None = None,
        c_neg: float | None = None,
        random_state: Seed = 0,
        *,
        popularity_scaling: float = 0.0,
        popularity_weighting: float = 0.0,
        memory_limit_gb: float = 4.0,
    ) -> None:
        self.c_pos = c_pos
        self.c_neg = c_neg
        self.random_state = random_state
        self.popularity_scaling = popularity_scaling
        self.popularity_weighting = popularity_weighting
        self.memory_limit_gb = memory_limit_gb

    def learn(self, data: Interactions) -> None:
        self._check_options()
        self._check_memory(*data.matrix.shape)
        self.validation_ = pd.DataFrame(columns=["c_pos", "c_neg", "ndcg10"])
        costs = self._choose_costs(data) if self.c_pos is None or self.c_neg is None else self._costs({})
        self.c_pos_, self.c_neg_ = costs["c_pos"], costs["c_neg"]
        self._like_counts = data.matrix.sum(axis=0)
        popularity = np.maximum(self._like_counts, 1)
        scale, weight = popularity**-self.popularity_scaling, popularity**self.popularity_weighting
        self._solver = SharedLSSVM(data.matrix, self.c_pos_, self.c_neg_, scale, weight)

    def score_known(self, rows: Array) -> Array:
        return self._solver.scores(self.interactions_.matrix[rows], own_column_fitted=True)

    def score_new(self, liked: csr_array) -> Array:
        return self._solver.scores(liked, own_column_fitted=False)

    def recommend_new(
        self, liked: Any, n: int = 10, popularity_weight: float | Literal["auto"] = "auto"
    ) -> pd.DataFrame:
        """The n best items for somebody who was not fitted, as a table of ``rank``, ``item`` and ``score``.

        The score is z(LS-SVM) + ``popularity_weight`` * z(like count), where z standardises over the
        catalogue. "auto" is 2 over the number of ``liked`` items, and 0 gives the LS-SVM's own score.
        With nothing liked, the list is that of popularity.
        """
        check_is_fitted(self, "interactions_")
        check_count("n", n)
        catalogue = self.interactions_.items
        items = np.unique(positions(catalogue, liked, "item"))
        weight = BLEND_AT_ONE_PICK / max(len(items), 1) if popularity_weight == "auto" else popularity_weight
        if weight != 0:
            check_positive('popularity_weight (unless 0 or "auto")', weight)
        row = csr_array((np.ones(len(items)), items, [0, len(items)]), shape=(1, len(catalogue)))
        scores = blend(self._score_new(row), self._like_counts, weight)
        scores[0, items] = -np.inf
        _, rank, column = best_of_each_row(scores, n)
        return pd.DataFrame({"rank": rank, "item": catalogue[column], "score": scores[0, column]})

    def _costs(self, setting: Setting) -> Setting:
        """Complete the given costs from a point of the search, which varies C₋ and the ratio C₊/C₋."""
        ratio = setting.get("ratio", STATED_RATIO)
        c_neg = self.c_neg or (self.c_pos / ratio if self.c_pos else setting.get("c_neg", STATED_C_NEG))
        return {"c_pos": float(self.c_pos or f"{ratio * c_neg:.6g}"), "c_neg": float(c_neg)}

    def _choose_costs(self, data: Interactions) -> Setting:
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        split = hold_out(data, rng)
        rows = np.sort(rng.permutation(split.tested_rows)[:MAX_VALIDATION_USERS])
        if len(rows) < MIN_VALIDATION_USERS:
            costs = self._costs({})
            warnings.warn(
                f"The data is too small to choose costs: {len(rows)} users have an item to validate on, and "
                f"{MIN_VALIDATION_USERS} are needed. Using c_pos={costs['c_pos']:g} and c_neg={costs['c_neg']:g}.",
                stacklevel=4,
            )
            return costs

        def quality(setting: Setting) -> float:
            model = clone(self).set_params(**self._costs(setting)).fit(split.train)
            return float(evaluate_rows(model, split, rows)["ndcg10"].mean())

        axes = {"ratio": COST_AXES["ratio"]} if self.c_pos or self.c_neg else COST_AXES
        trials = search(quality, axes, COST_TRIALS)
        self.validation_ = pd.DataFrame([self._costs(setting) | {"ndcg10": ndcg} for setting, ndcg in trials])
        return self._costs(best_setting(trials))

    def _check_options(self) -> None:
        for name in "c_pos", "c_neg":
            if getattr(self, name) is not None:
                check_positive(name, getattr(self, name))
        check_positive("memory_limit_gb", self.memory_limit_gb)
        for name in "popularity_scaling", "popularity_weighting":
            if not isinstance(power := getattr(self, name), Real) or not -1 <= float(power) <= 1:
                raise ValueError(f"{name} must be a number from -1 to 1, not {power!r}.")

    def _check_memory(self, n_users: int, n_items: int) -> None:
        gigabytes = bytes_needed(n_users, n_items) / 1e9
        if gigabytes > self.memory_limit_gb:
            raise MemoryError(
                f"{n_users:,} users and {n_items:,} items need {gigabytes:.3g} GB for the inverse, and the limit is "
                f"{self.memory_limit_gb:g} GB. Drop rare items or light users, or raise memory_limit_gb."
            )
