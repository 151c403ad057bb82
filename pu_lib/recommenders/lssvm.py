"""Paper 1's direct method as a recommender for all users, with costs chosen from the data."""

from collections.abc import Hashable, Iterable
from typing import Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pu_lib._common import Array, Ids, Seed, check_positive, progress
from pu_lib.datasets.interactions import By, Interactions, as_list, check_interactions, positions
from pu_lib.evaluation.hold_out import HoldOut
from pu_lib.evaluation.search import Setting, best_setting
from pu_lib.evaluation.validation import Batches
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.baselines import Popularity, popularity
from pu_lib.recommenders.lssvm_design import Design, check_memory, checked_solver
from pu_lib.recommenders.lssvm_search import best_popularity_weight, complete, try_settings, validation_split
from pu_lib.recommenders.settings import SIDE_DEFAULTS, can_choose_half_life
from pu_lib.recommenders.shared_lssvm import Users, new_users
from pu_lib.recommenders.side_information import check_power, check_weights, with_features
from pu_lib.recommenders.tuned import Tuned
from pu_lib.recommenders.with_popularity import blend, spread, standardise

BLEND_AT_ONE_PICK = 2.0  # chosen in lesson 10's appendix
N_REASONS = 3


class LSSVMRecommender(Recommender):
    """An exact biased LS-SVM for each user, all from one matrix inverse.

    With both costs given and no other option, a user's scores are those of ``BiasedLSSVM`` fitted
    with items as rows, the other users as columns, and the user's own items as the positives.

    Parameters
    ----------
    c_pos, c_neg : float above 0, optional
        The costs C₊ and C₋. One that is not given is chosen by nDCG@10 on a hidden fifth of each
        user's rows. If fewer than 20 users have an item to hide, it warns and takes C₋ = 0.01 and
        C₊ = 3·C₋.
    random_state : int, optional
        Seeds that validation split.
    popularity_weight : float, 0 or more, optional
        Above 0, a fitted user's score is z(LS-SVM) + this · z(popularity), as in ``WithPopularity``. Like the
        next four, it is searched if it is left out. With both costs given nothing is searched, and it is 0.
    half_life : float above 0, optional
        In days, as for ``Popularity``. It is searched only by date.
    feature_weight : float, 0 or more, optional
        Item features are further columns, times this. Unsearched, it is 1.
    dislike_weight : float, 0 or more, optional
        Each other user's dislikes are a further column, times this. Unsearched, it is 0.
    strength_power : float from -1 to 1, optional
        A like's entry and its target's height above -1 are multiplied by its strength, over the
        geometric mean of its user's, to this power. Unsearched, it is 0.
    popularity_scaling : float
        Each item's features are divided by its like count to this power.
    popularity_weighting : float
        Each item's cost is multiplied by its like count to this power.
    by : {"random", "time", "date"}, optional
        How the search hides rows. By default it is as the data was cut from its test, or else at random.
    memory_limit_gb : float
        ``fit`` raises ``MemoryError`` at once if the inverse would need more than this.

    Attributes
    ----------
    c_pos_, c_neg_, popularity_weight_, half_life_, feature_weight_, dislike_weight_, strength_power_ : float
        The settings that were used.
    best_params_ : dict
        What the search chose. Give these to get the same model with no search.
    validation_ : DataFrame
        Each setting of the LS-SVM that was tried, with its ``ndcg10``. Empty if there was no search.

    References
    ----------
    P. Thakkar and K. Kotecha, "Personalized resource recommendations using learning from positive
    and unlabeled examples", section VI.

    Examples
    --------
    >>> import pandas as pd
    >>> from pu_lib import Interactions, LSSVMRecommender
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
        popularity_weight: float | None = None,
        half_life: float | None = None,
        feature_weight: float | None = None,
        dislike_weight: float | None = None,
        strength_power: float | None = None,
        popularity_scaling: float = 0.0,
        popularity_weighting: float = 0.0,
        by: By | None = None,
        memory_limit_gb: float = 4.0,
    ) -> None:
        self.c_pos = c_pos
        self.c_neg = c_neg
        self.random_state = random_state
        self.popularity_weight = popularity_weight
        self.half_life = half_life
        self.feature_weight = feature_weight
        self.dislike_weight = dislike_weight
        self.strength_power = strength_power
        self.popularity_scaling = popularity_scaling
        self.popularity_weighting = popularity_weighting
        self.by = by
        self.memory_limit_gb = memory_limit_gb

    def learn(self, data: Interactions) -> None:
        design, given = self._checked_design(data, self.item_features_), self._given()
        self.validation_, self.best_params_ = pd.DataFrame(columns=["c_pos", "c_neg", "ndcg10"]), {}
        by = self.by or data.cut_by
        if self._is_searched() and (split := validation_split(data, given, self.random_state, by)):
            self.best_params_ = self._search(design, given, split)
        known = given | self.best_params_
        setting = complete(known, {})
        self.c_pos_, self.c_neg_, self.feature_weight_, self.dislike_weight_, self.strength_power_ = (
            setting.values()
        )
        self.popularity_weight_, self.half_life_ = known.get("popularity_weight", 0), known.get("half_life")
        self.like_counts_ = popularity(data, self.half_life_)
        self._design = design.weighted(setting)
        self._solver = checked_solver(self._design, self.c_pos_, self.c_neg_)

    def score_known(self, rows: Array) -> Array:
        own = self._solver.scores(self._design.known_users(np.atleast_1d(rows)))
        return blend(own, self.like_counts_, self.popularity_weight_)

    def score_new(self, liked: csr_array) -> Array:
        return self._solver.scores(new_users(liked))

    def recommend(
        self, users: Ids = None, n: int = 10, exclude: Ids = (), *, why: bool = False
    ) -> pd.DataFrame:
        """List each user's best items, among those that they have neither liked nor disliked.

        Parameters
        ----------
        users : id or list of ids, optional
            Everyone by default.
        n : int
            The length of a list. It is shorter if too few items are left.
        exclude : id or list of ids
            Items for nobody's list. Those that the catalogue lacks are ignored.
        why : bool
            Add ``because``, a list of up to three likes that add most to the score and share a user or a
            feature with the item. Also add ``mostly_popular``, which says whether popularity raises the
            score, and by more than all the likes together, as ``explain`` counts them.

        Returns
        -------
        DataFrame
            ``user``, ``rank``, ``item`` and ``score``.
        """
        lists = super().recommend(users, n, exclude)
        if not why:
            return lists
        firsts = np.flatnonzero(lists["rank"] == 1)
        rows = progress(self._rows_of(lists["user"].iloc[firsts]), "finding reasons")
        owners = (self._design.known_users(np.array([row])) for row in rows)
        return self._with_reasons(lists, owners, self.popularity_weight_)

    def recommend_new(
        self,
        liked: Ids,
        n: int = 10,
        popularity_weight: float | Literal["auto"] = "auto",
        *,
        why: bool = False,
    ) -> pd.DataFrame:
        """List the best items for somebody who was not fitted.

        Parameters
        ----------
        liked : id or list of ids
            Their likes. With none, the list is that of popularity.
        n : int
            The length of the list.
        popularity_weight : float or "auto"
            In the place of the fitted users' weight. "auto" is 2 over the number of likes, and 0 gives the
            LS-SVM's own score: more of the same.
        why : bool
            As for ``recommend``.

        Returns
        -------
        DataFrame
            ``rank``, ``item`` and ``score``.
        """
        row = self._row_of_likes(liked)
        weight = BLEND_AT_ONE_PICK / max(row.nnz, 1) if popularity_weight == "auto" else popularity_weight
        if weight != 0:
            check_positive('popularity_weight (unless 0 or "auto")', weight)
        listed = self._list_for(row, blend(self.score_new(row), self.like_counts_, weight), n)
        return self._with_reasons(listed, [new_users(row)], weight) if why else listed

    def explain(self, user: Hashable, item: Hashable) -> pd.DataFrame:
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
            ``item`` and ``contribution`` for each like, the largest first. If the model leans, "popularity" is
            among them, and the last row is a "constant" that every item gets. The sum, less 1, is the score.
        """
        if len(as_list(user)) != 1 or len(as_list(item)) != 1:
            raise ValueError("explain takes one user and one item.")
        owner = self._design.known_users(self._rows_of(as_list(user)))
        items = self.interactions_.items
        column = positions(items, item, "item")
        parts = pd.Series(self._solver.contributions(owner, column)[:, 0], items[owner.items[owner.is_like]])
        if self.popularity_weight_:
            own = self._solver.scores(owner)
            lean = self.popularity_weight_ * standardise(self.like_counts_)[column]
            parts = pd.concat([parts / spread(own).item(), pd.Series(lean, ["popularity"])])
        parts = parts.sort_values(ascending=False, kind="stable")
        if self.popularity_weight_:
            constant = 1 - (1 + own.mean()) / spread(own).item()
            parts = pd.concat([parts, pd.Series(constant, ["constant"])])
        return parts.rename_axis("item").reset_index(name="contribution")

    def check_size(self, interactions: Interactions, item_features: pd.DataFrame | None = None) -> None:
        """Raise at once the ``MemoryError`` that ``fit`` would, as is useful before a long comparison.

        Parameters
        ----------
        interactions : Interactions
            As for ``fit``.
        item_features : DataFrame, optional
            As for ``fit``.
        """
        check_interactions(interactions, "check_size")
        self._checked_design(*with_features(interactions, item_features))

    def _search(self, design: Design, given: Setting, split: HoldOut) -> Setting:
        trials = try_settings(design, given, split)
        self.validation_ = pd.DataFrame(setting | {"ndcg10": ndcg} for setting, ndcg in trials)
        chosen, data = best_setting(trials), design.data
        if self.half_life is None and can_choose_half_life(data, split.train.cut_by):
            chosen |= Tuned(Popularity(), by="date").fit(data).best_params_
        if self.popularity_weight is None:
            known = given | chosen
            weight = best_popularity_weight(design, complete(known, {}), known.get("half_life"), split)
            chosen["popularity_weight"] = weight
        return chosen

    def _with_reasons(self, lists: pd.DataFrame, owners: Iterable[Users], weight: float) -> pd.DataFrame:
        items = self.interactions_.items
        columns, because = items.get_indexer(lists["item"]), []
        from_likes: list[float] = []
        of_each_list = np.split(columns, np.flatnonzero(lists["rank"] == 1))[1:]
        for listed, owner in zip(of_each_list, owners, strict=False):
            own = owner.items[owner.is_like]
            likes, X = items[own].tolist(), self._design.X
            is_linked = (X[own] @ X[listed].T).toarray() != 0
            for parts in (is_linked * self._solver.contributions(owner, listed)).round(12).T:
                strongest = np.argsort(-parts, kind="stable")[:N_REASONS]
                because.append([likes[i] for i in strongest if parts[i] > 0])
            scores = self._solver.scores(owner) if weight else np.zeros((1, len(items)))
            from_likes.extend((scores[0, listed] + 1) / spread(scores).item())
        lean = weight * standardise(self.like_counts_)[columns]
        return lists.assign(because=because, mostly_popular=lean > np.maximum(from_likes, 0))

    def _scored_batches(self, rows: Array) -> Batches:
        if type(self) is not LSSVMRecommender:  # a subclass may have its own score_known
            return super()._scored_batches(rows)
        batches = self._design.scored_batches(self._solver, rows)
        return ((batch, blend(own, self.like_counts_, self.popularity_weight_)) for batch, own in batches)

    def _given(self) -> Setting:
        names = "c_pos", "c_neg", "popularity_weight", "half_life", *SIDE_DEFAULTS
        return {name: value for name in names if (value := getattr(self, name)) is not None}

    def _is_searched(self) -> bool:
        return self.c_pos is None or self.c_neg is None

    def _checked_design(self, data: Interactions, features: csr_array) -> Design:
        given = self._given()
        for name in given.keys() & {"c_pos", "c_neg", "half_life"}:
            check_positive(name, given[name])
        if given.get("popularity_weight", 0) != 0:
            check_positive("popularity_weight (unless 0)", self.popularity_weight)
        check_weights(*(given.get(name, 0) for name in SIDE_DEFAULTS))
        check_positive("memory_limit_gb", self.memory_limit_gb)
        check_power("popularity_scaling", self.popularity_scaling)
        check_power("popularity_weighting", self.popularity_weighting)
        design = Design(data, features, self.popularity_scaling, self.popularity_weighting)
        with_dislikes = self._is_searched() if self.dislike_weight is None else self.dislike_weight > 0
        check_memory(design, with_dislikes, self.memory_limit_gb)
        return design

    def _added_attributes(self) -> dict[str, object]:
        data, added = self.interactions_, super()._added_attributes()
        added |= {f"{name}_": value for name, value in SIDE_DEFAULTS.items()}
        added |= {"popularity_weight_": 0, "half_life_": None, "best_params_": {}}
        added["like_counts_"] = data.matrix.sum(axis=0)
        if hasattr(self, "_design"):
            return added
        # Release a78b13c kept the items' scale in the solver, and a larger table on the users' side.
        hat = vars(self._solver.hat)
        if "table" in hat:
            n = hat["Z"].shape[1]
            hat["G_of_popular"] = hat.pop("table")[n:, n:].copy()
        design = Design(data, added["item_features_"], self.popularity_scaling, self.popularity_weighting)
        vars(design)["scale"] = vars(self._solver)["scale"]
        return added | {"_design": design}
