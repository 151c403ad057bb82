"""Why the LS-SVM lists an item. Its score is a sum with a term for each like, so the reasons are exact.

    LS-SVM score = sum of the likes' terms - 1

A model that leans on popularity standardises that score, with its mean and its spread over all items:

    score = (LS-SVM score - mean) / spread + weight · z(popularity)

So each like's term is divided by the spread, popularity adds a term, and the rest is a constant.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from pu_lib._common import Array, round_for_ties
from pu_lib.recommenders.lssvm_design import Design
from pu_lib.recommenders.shared_lssvm import SharedLSSVM, Users
from pu_lib.recommenders.with_popularity import spread, standardise

N_REASONS = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class Reasons:
    """Explains a fitted model's scores. Each ``user`` below is a table of ``Users`` that holds just one."""

    design: Design
    solver: SharedLSSVM
    like_counts: Array
    popularity_weight: float

    @cached_property
    def from_popularity(self) -> Array:
        """Give what popularity adds to each item's score."""
        return self.popularity_weight * standardise(self.like_counts)

    def terms(self, user: Users, column: int) -> pd.Series:
        """Split one item's score into its terms, the largest first. They add up to the score plus 1."""
        liked_ids = self.design.data.items[user.items[user.is_like]]
        contributions = self.solver.contributions(user, np.array([column]))
        of_likes = pd.Series(contributions[:, 0], index=liked_ids)
        if not self.popularity_weight:
            return of_likes.sort_values(ascending=False, kind="stable")

        scores = self.solver.scores(user)
        its_spread = spread(scores).item()
        of_popularity = pd.Series({"popularity": self.from_popularity[column]})
        constant = pd.Series({"constant": 1 - (1 + scores.mean()) / its_spread})
        terms = pd.concat([of_likes / its_spread, of_popularity])
        return pd.concat([terms.sort_values(ascending=False, kind="stable"), constant])

    def add_to(self, lists: pd.DataFrame, users: Iterable[Users]) -> pd.DataFrame:
        """Add the columns ``because`` and ``mostly_popular`` to the lists of these users, who are in order."""
        columns = self.design.data.items.get_indexer(lists["item"])
        list_starts = np.flatnonzero(lists["rank"] == 1)
        columns_by_list = np.split(columns, list_starts)[1:]  # nothing stands before the first start

        because: list[list[Hashable]] = []
        mostly_popular: list[bool] = []
        for listed, user in zip(columns_by_list, users, strict=False):  # a new user's list may be empty
            because.extend(self._strongest_likes(user, listed))
            mostly_popular.extend(self._is_mostly_popular(user, listed))
        return lists.assign(because=because, mostly_popular=np.array(mostly_popular, dtype=bool))

    def _strongest_likes(self, user: Users, listed: Array) -> list[list[Hashable]]:
        """For each listed item, give the ids of the few likes that add most to its score."""
        liked = user.items[user.is_like]
        liked_ids = self.design.data.items[liked].tolist()

        # A like can raise an item through the intercept alone. That is no reason to give a person, so a like
        # counts only if it shares a user or a feature with the item.
        X = self.design.X
        is_linked = (X[liked] @ X[listed].T).toarray() != 0
        terms = round_for_ties(is_linked * self.solver.contributions(user, listed))

        reasons = []
        for terms_of_item in terms.T:
            strongest = np.argsort(-terms_of_item, kind="stable")[:N_REASONS]
            reasons.append([liked_ids[like] for like in strongest if terms_of_item[like] > 0])
        return reasons

    def _is_mostly_popular(self, user: Users, listed: Array) -> Array:
        """For each listed item, say whether popularity raises its score, and by more than all the likes do."""
        if not self.popularity_weight:
            return np.zeros(len(listed), dtype=bool)
        scores = self.solver.scores(user)
        from_likes = (scores[0, listed] + 1) / spread(scores).item()
        return self.from_popularity[listed] > np.maximum(from_likes, 0)
