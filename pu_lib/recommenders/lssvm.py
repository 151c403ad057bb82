"""Paper 1's direct method as a recommender for all users, with costs chosen from the data."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pu_lib._common import Array, Seed, check_positive
from pu_lib.datasets.interactions import Interactions, as_list, positions
from pu_lib.evaluation.search import best_setting
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.lssvm_design import Design
from pu_lib.recommenders.lssvm_limits import check_memory, checked_solver
from pu_lib.recommenders.lssvm_search import (
    complete,
    try_settings,
    validation_split,
    warn_if_behind_popularity,
)
from pu_lib.recommenders.lssvm_users import new_users
from pu_lib.recommenders.side_information import UNTUNED, check_power, check_weights
from pu_lib.recommenders.with_popularity import blend

BLEND_AT_ONE_PICK = 2.0  # chosen in notebook 10


class LSSVMRecommender(Recommender):
    """An exact biased LS-SVM for each user, all from one matrix inverse.

    With both costs given and no other option, a user's scores are those of ``BiasedLSSVM`` fitted
    with items as rows, the other users as columns, and the user's own items as the positives.

    Parameters
    ----------
    c_pos, c_neg : float above 0, optional
        The costs C₊ and C₋. One that is not given is chosen by nDCG@10 on a hidden fifth of each
        user's rows. If fewer than 20 users have an item to hide, it warns and takes C₋ = 0.01 and
        C₊ = 3·C₋. It also warns if popularity does better there: then see ``WithPopularity``.
    random_state : int, optional
        Seeds that validation split.
    feature_weight : float, 0 or more, optional
        Item features are further columns, times this. Like the next two, it is searched with the costs
        if it is left out. With both costs given nothing is searched, and it is 1.
    dislike_weight : float, 0 or more, optional
        Each other user's dislikes are a further column, times this. Unsearched, it is 0.
    strength_power : float from -1 to 1, optional
        A like's entry and its target's height above -1 are multiplied by its strength, over the
        geometric mean of its user's, to this power. Unsearched, it is 0.
    popularity_scaling : float
        Each item's features are divided by its like count to this power.
    popularity_weighting : float
        Each item's cost is multiplied by its like count to this power.
    memory_limit_gb : float
        ``fit`` raises ``MemoryError`` at once if the inverse would need more than this.

    Attributes
    ----------
    c_pos_, c_neg_, feature_weight_, dislike_weight_, strength_power_ : float
        The settings that were used.
    validation_ : DataFrame
        Each setting that was tried, with its ``ndcg10``. Empty if there was no search.

    References
    ----------
    P. Thakkar and K. Kotecha, "Personalized resource recommendations using learning from positive
    and unlabeled examples", section VI.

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
        feature_weight: float | None = None,
        dislike_weight: float | None = None,
        strength_power: float | None = None,
        popularity_scaling: float = 0.0,
        popularity_weighting: float = 0.0,
        memory_limit_gb: float = 4.0,
    ) -> None:
        self.c_pos = c_pos
        self.c_neg = c_neg
        self.random_state = random_state
        self.feature_weight = feature_weight
        self.dislike_weight = dislike_weight
        self.strength_power = strength_power
        self.popularity_scaling = popularity_scaling
        self.popularity_weighting = popularity_weighting
        self.memory_limit_gb = memory_limit_gb

    def learn(self, data: Interactions) -> None:
        given = {name: getattr(self, name) for name in ("c_pos", "c_neg", *UNTUNED)}
        design = self._checked_design(data, self.item_features_)
        self.validation_ = pd.DataFrame(columns=["c_pos", "c_neg", "ndcg10"])
        if self._is_searched() and (split := validation_split(data, given, self.random_state)):
            trials = try_settings(design, given, split)
            self.validation_ = pd.DataFrame(setting | {"ndcg10": ndcg} for setting, ndcg in trials)
            given |= best_setting(trials)
            warn_if_behind_popularity(self.validation_["ndcg10"].max(), split)
        setting = complete(given, {})
        self.c_pos_, self.c_neg_, self.feature_weight_, self.dislike_weight_, self.strength_power_ = (
            setting.values()
        )
        self._design = design.at(setting)
        self._solver = checked_solver(self._design, self.c_pos_, self.c_neg_)

    def score_known(self, rows: Array) -> Array:
        return self._solver.scores(self._design.known_users(np.atleast_1d(rows)))

    def score_new(self, liked: csr_array) -> Array:
        return self._solver.scores(new_users(liked))

    def _scored_batches(self, rows: Array) -> Iterator[tuple[Array, Array]]:
        if type(self) is not LSSVMRecommender:  # a subclass may have its own score_known
            return super()._scored_batches(rows)
        return self._design.scored_batches(self._solver, rows)

    def recommend_new(
        self, liked: Any, n: int = 10, popularity_weight: float | Literal["auto"] = "auto"
    ) -> pd.DataFrame:
        """List the best items for somebody who was not fitted.

        Parameters
        ----------
        liked : id or list of ids
            Their likes. With none, the list is that of popularity.
        n : int
            The length of the list.
        popularity_weight : float or "auto"
            The score is z(LS-SVM) plus this times z(like count), where z standardises over the catalogue.
            "auto" is 2 over the number of likes, and 0 gives the LS-SVM's own score: more of the same.

        Returns
        -------
        DataFrame
            ``rank``, ``item`` and ``score``.
        """
        row = self._row_of_likes(liked)
        weight = BLEND_AT_ONE_PICK / max(row.nnz, 1) if popularity_weight == "auto" else popularity_weight
        if weight != 0:
            check_positive('popularity_weight (unless 0 or "auto")', weight)
        return self._list_for(row, blend(self.score_new(row), self._design.like_counts, weight), n)

    def explain(self, user: Any, item: Any) -> pd.DataFrame:
        """Split a score exactly into what each of the user's likes adds to it.

        Parameters
        ----------
        user : id
            A fitted user.
        item : id
            Any item of the catalogue.

        Returns
        -------
        DataFrame
            ``item`` and ``contribution`` for each like, the largest first. Their sum, less 1, is the score.
        """
        if len(as_list(user)) != 1 or len(as_list(item)) != 1:
            raise ValueError("explain takes one user and one item.")
        liked, parts = self._contributions(
            self._rows_of([*as_list(user)])[0], positions(self.interactions_.items, item, "item")
        )
        table = pd.DataFrame({"item": self.interactions_.items[liked], "contribution": parts[:, 0]})
        return table.sort_values("contribution", ascending=False, kind="stable", ignore_index=True)

    def _contributions(self, row_or_likes: int | csr_array, columns: Array) -> tuple[Array, Array]:
        """A fitted or a new user's likes, and what each adds to each of these items."""
        user = (
            new_users(row_or_likes)
            if isinstance(row_or_likes, csr_array)
            else self._design.known_users(np.array([row_or_likes]))
        )
        return user.items[user.is_like], self._solver.contributions(user, columns)

    def _is_searched(self) -> bool:
        return self.c_pos is None or self.c_neg is None

    def _checked_design(self, data: Interactions, features: csr_array) -> Design:
        for name in "c_pos", "c_neg":
            if getattr(self, name) is not None:
                check_positive(name, getattr(self, name))
        check_weights(*(0 if getattr(self, name) is None else getattr(self, name) for name in UNTUNED))
        check_positive("memory_limit_gb", self.memory_limit_gb)
        check_power("popularity_scaling", self.popularity_scaling)
        check_power("popularity_weighting", self.popularity_weighting)
        design = Design(data, features, self.popularity_scaling, self.popularity_weighting)
        with_dislikes = self._is_searched() if self.dislike_weight is None else self.dislike_weight > 0
        check_memory(design, with_dislikes, self.memory_limit_gb)
        return design
