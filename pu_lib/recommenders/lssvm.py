"""Paper 1's direct method as a recommender for all users, with costs chosen from the data.

Paper 1 is that of Thakkar and Kotecha. It gives each user a least-squares SVM (LS-SVM), which is a ridge
regression on targets of +1 and -1. It is called biased because an error on a like has a cost of its own.
The top of ``shared_lssvm.py`` states the model, and is the best place to start.

``learn`` has the method's steps. Each part has a file of its own:

- ``lssvm_design.py`` builds the table of items by users.
- ``hat_matrix.py`` and ``shared_lssvm.py`` solve every user's LS-SVM from one inverse.
- ``lssvm_search.py`` chooses the settings that were not given.
- ``lssvm_reasons.py`` says why an item is listed.
- ``lssvm_limits.py`` refuses what would not fit in memory, or would be spoilt by rounding.
- ``lssvm_migration.py`` opens the pickles of earlier releases.
"""

from collections.abc import Hashable
from typing import Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from pu_lib._common import Array, Ids, Seed, check_positive, progress
from pu_lib.datasets.interactions import By, Interactions, as_list, check_interactions, positions
from pu_lib.evaluation.search import Setting
from pu_lib.evaluation.validation import Batches
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.baselines import popularity
from pu_lib.recommenders.lssvm_design import Design
from pu_lib.recommenders.lssvm_limits import check_memory, checked_solver
from pu_lib.recommenders.lssvm_migration import later_attributes
from pu_lib.recommenders.lssvm_reasons import Reasons
from pu_lib.recommenders.lssvm_search import choose_settings, complete, needs_search
from pu_lib.recommenders.settings import LSSVM_AXES, SIDE_DEFAULTS
from pu_lib.recommenders.shared_lssvm import new_users
from pu_lib.recommenders.side_information import check_power, check_side_settings, with_features
from pu_lib.recommenders.with_popularity import blend

# The weight of popularity for a new user with one like. It was chosen in lesson 10's appendix.
BLEND_AT_ONE_PICK = 2.0
SEARCHABLE = ("c_pos", "c_neg", "popularity_weight", "half_life", *SIDE_DEFAULTS)


class LSSVMRecommender(Recommender):
    """An exact biased least-squares SVM (LS-SVM) for each user, all from one matrix inverse.

    With both costs given and no other option, a user's scores are those of ``BiasedLSSVM`` fitted
    with items as rows, the other users as columns, and the user's own items as the positives.

    Parameters
    ----------
    c_pos, c_neg : float above 0, optional
        The costs C₊ and C₋ of an error on a like and on any other item. One that is not given is chosen by
        nDCG@10 on a hidden fifth of each user's rows. If fewer than 20 users have an item to hide, it warns
        and takes C₋ = 0.01 and C₊ = 3·C₋.
    random_state : int, optional
        Seeds that validation split.
    popularity_weight : float, 0 or more, optional
        Above 0, a fitted user's score is z(LS-SVM) + this · z(popularity), as in ``WithPopularity``, where
        z standardises over the items. Like the next four, it is searched if it is left out. With both costs
        given nothing is searched, and it is 0.
    half_life : float above 0, optional
        In days, as for ``Popularity``. It is searched only in a split by date, and only if the times are dates.
    feature_weight : float, 0 or more, optional
        Item features become further columns, multiplied by this. With no search it is 1.
    dislike_weight : float, 0 or more, optional
        Each other user's dislikes become a further column, multiplied by this. With no search it is 0.
    strength_power : float from -1 to 1, optional
        A like's strength is divided by the geometric mean of its user's strengths, and raised to this power.
        That multiplies the like's entry in the table, and its target's height above -1. With no search it is 0.
    popularity_scaling : float from -1 to 1
        Each item's row is divided by its like count to this power.
    popularity_weighting : float from -1 to 1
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

    _search_axes = LSSVM_AXES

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
        # 1. The table has a row for each item, and a column for each user.
        design = self._checked_design(data, self.item_features_)

        # 2. Choose the settings that were not given, on likes that are hidden for the purpose.
        given = self._given_settings()
        by = self.by or data.cut_by  # by default, hide them as the data's own test was hidden
        self.best_params_, self.validation_ = choose_settings(design, given, by, self.random_state)
        known = given | self.best_params_
        setting = complete(known)  # what was neither given nor searched gets its default
        self.c_pos_ = setting["c_pos"]
        self.c_neg_ = setting["c_neg"]
        self.feature_weight_ = setting["feature_weight"]
        self.dislike_weight_ = setting["dislike_weight"]
        self.strength_power_ = setting["strength_power"]
        self.popularity_weight_ = known.get("popularity_weight", 0)
        self.half_life_ = known.get("half_life")

        # 3. Count each item's likes, for the blend with popularity.
        self.like_counts_ = popularity(data, self.half_life_)

        # 4. Compute the one inverse. A user's own small system is solved only when they are scored.
        self._design = design.with_side_settings(setting)
        self._solver = checked_solver(self._design, self.c_pos_, self.c_neg_)

    def score_known(self, rows: Array) -> Array:
        users = self._design.known_users(np.atleast_1d(rows))
        return self._with_popularity(self._solver.scores(users))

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
        rows = self._rows_of(lists.loc[lists["rank"] == 1, "user"])
        each_user = (self._design.known_users(np.array([row])) for row in progress(rows, "finding reasons"))
        return self._reasons(self.popularity_weight_).add_to(lists, each_user)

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
        n_likes = max(row.nnz, 1)
        weight = BLEND_AT_ONE_PICK / n_likes if popularity_weight == "auto" else popularity_weight
        if weight != 0:
            check_positive('popularity_weight (unless 0 or "auto")', weight)
        scores = blend(self.score_new(row), self.like_counts_, weight)
        listed = self._list_for(row, scores, n)
        if not why:
            return listed
        return self._reasons(weight).add_to(listed, [new_users(row)])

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
            ``item`` and ``contribution`` for each like, the largest first. If the model leans on popularity,
            a row "popularity" is among them, and the last row is a "constant" that every item gets. The sum,
            less 1, is the score.
        """
        if len(as_list(user)) != 1 or len(as_list(item)) != 1:
            raise ValueError("explain takes one user and one item.")
        rows = self._rows_of(as_list(user))
        (column,) = positions(self.interactions_.items, item, "item")
        terms = self._reasons(self.popularity_weight_).terms(self._design.known_users(rows), column)
        return terms.rename_axis("item").reset_index(name="contribution")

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
        data, features = with_features(interactions, item_features)
        self._checked_design(data, features)

    def _with_popularity(self, scores: Array) -> Array:
        """Blend fitted users' scores with popularity, at the weight that was given or chosen."""
        return blend(scores, self.like_counts_, self.popularity_weight_)

    def _scored_batches(self, rows: Array) -> Batches:
        """Give the scores of ``score_known`` faster, by solving several batches together."""
        if type(self) is not LSSVMRecommender:  # a subclass may have its own score_known
            return super()._scored_batches(rows)
        batches = self._design.scored_batches(self._solver, rows)
        return ((batch, self._with_popularity(scores)) for batch, scores in batches)

    def _reasons(self, popularity_weight: float) -> Reasons:
        """Prepare to explain scores that lean this far on popularity."""
        return Reasons(
            design=self._design,
            solver=self._solver,
            like_counts=self.like_counts_,
            popularity_weight=popularity_weight,
        )

    def _given_settings(self) -> Setting:
        """Collect the settings that the caller fixed, of those that a search could choose."""
        return {name: getattr(self, name) for name in SEARCHABLE if getattr(self, name) is not None}

    def _checked_design(self, data: Interactions, features: csr_array) -> Design:
        """Check the settings and the memory, and give the table to learn from."""
        given = self._given_settings()
        for name in ("c_pos", "c_neg", "half_life"):
            if name in given:
                check_positive(name, given[name])
        if given.get("popularity_weight", 0) != 0:
            check_positive("popularity_weight (unless 0)", self.popularity_weight)
        check_side_settings(**{name: given.get(name, 0) for name in SIDE_DEFAULTS})
        check_positive("memory_limit_gb", self.memory_limit_gb)
        check_power("popularity_scaling", self.popularity_scaling)
        check_power("popularity_weighting", self.popularity_weighting)

        design = Design(data, features, self.popularity_scaling, self.popularity_weighting)
        may_use_dislikes = needs_search(given) if self.dislike_weight is None else self.dislike_weight > 0
        check_memory(design, may_use_dislikes, self.memory_limit_gb)
        return design

    def _added_attributes(self) -> dict[str, object]:
        """Give values for the attributes that a model pickled by an earlier release may lack."""
        return super()._added_attributes() | later_attributes(vars(self))
