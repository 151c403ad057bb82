"""Leaning on popularity, which knows more than a personal model where users have few likes."""

from copy import deepcopy

import numpy as np
from scipy.sparse import csr_array

from pu_lib._common import Array, check_positive
from pu_lib.datasets.interactions import Interactions
from pu_lib.evaluation.validation import Batches, check_recommender
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.baselines import popularity
from pu_lib.recommenders.settings import WITH_POPULARITY_AXES


def spread(values: Array) -> Array:
    """Give each row's standard deviation. In the place of 0 it gives infinity, so that dividing by it gives 0."""
    deviation = values.std(axis=-1, keepdims=True)
    return np.where(deviation > 1e-12, deviation, np.inf)


def standardise(values: Array) -> Array:
    """Give z = (value - mean) / standard deviation, within each row. A row of equal values becomes all 0.

    Minus infinity counts as the row's lowest finite value.
    """
    is_unlisted = values == -np.inf
    if is_unlisted.any():
        lowest = values.min(axis=-1, keepdims=True, where=~is_unlisted, initial=np.inf)
        lowest = np.nan_to_num(lowest, posinf=0)  # for a row with no finite value
        values = np.where(is_unlisted, lowest, values)
    mean = values.mean(axis=-1, keepdims=True)
    return (values - mean) / spread(values)


def blend(scores: Array, like_counts: Array, weight: float | Array) -> Array:
    """Give z(scores) + weight · z(like counts). At a weight of 0 the scores are left as they are."""
    if not np.any(weight):
        return scores
    return standardise(scores) + weight * standardise(like_counts)


def without_own_popularity(model: Recommender) -> Recommender:
    """Copy a model, and switch off any weight of popularity that it would choose, since ours would add to it."""
    copy = deepcopy(model)
    innermost = copy
    while isinstance(getattr(innermost, "model", None), Recommender):
        innermost = innermost.model
    if getattr(innermost, "popularity_weight", None):
        raise ValueError("The model would lean on popularity twice. Leave out its own popularity_weight.")
    if hasattr(innermost, "popularity_weight"):
        innermost.popularity_weight = 0
    return copy


class WithPopularity(Recommender):
    """Any recommender, leaning on popularity: the score is z(model) + weight · z(popularity).

    z subtracts the mean over the catalogue and divides by the standard deviation, so that scores of different
    units can be added. An item that the model would not list counts as its lowest score.

    Parameters
    ----------
    model : Recommender
        It is copied. An ``LSSVMRecommender`` then does not lean by itself.
    weight : float, 0 or more
        At 0 the scores are the model's own, and at 16 the order is nearly popularity's. ``Tuned`` can choose it.
    half_life : float above 0, optional
        In days, as for ``Popularity``.

    Attributes
    ----------
    model_ : Recommender
        The fitted copy.

    Examples
    --------
    >>> from pu_lib import Interactions, Neighbours, WithPopularity
    >>> likes = [[1, 0, 0], [1, 1, 0], [0, 0, 1], [0, 0, 1]]
    >>> data = Interactions(likes, range(4), ["jazz", "soul", "pop"])
    >>> WithPopularity(Neighbours(), weight=4).fit(data).recommend(0)["item"].tolist()
    ['pop', 'soul']
    """

    _search_axes = WITH_POPULARITY_AXES
    _is_searched_with_its_model = True

    def __init__(self, model: Recommender, *, weight: float = 1.0, half_life: float | None = None) -> None:
        self.model = model
        self.weight = weight
        self.half_life = half_life

    def learn(self, data: Interactions) -> None:
        check_recommender(self.model, "model")
        if self.weight != 0:
            check_positive("weight (unless 0)", self.weight)
        self.like_counts_ = popularity(data, self.half_life)
        self.model_ = self._fit_inner(without_own_popularity(self.model), data)
        chosen = getattr(self.model_, "best_params_", {})
        self.best_params_ = {f"model__{name}": value for name, value in chosen.items()}

    def score_known(self, rows: Array) -> Array:
        scores = self.model_._checked_scores(self.model_.score_known(rows), np.size(rows))
        return blend(scores, self.like_counts_, self.weight)

    def score_new(self, liked: csr_array) -> Array:
        scores = self.model_._checked_scores(self.model_.score_new(liked), liked.shape[0])
        return blend(scores, self.like_counts_, self.weight)

    def _scored_batches(self, rows: Array) -> Batches:
        """Blend the inner model's own batches, since the LS-SVM makes those faster than ``score_known`` does."""
        if type(self) is not WithPopularity:  # a subclass may have its own score_known
            return super()._scored_batches(rows)
        batches = self.model_._scored_batches(rows)
        return ((batch, blend(scores, self.like_counts_, self.weight)) for batch, scores in batches)
