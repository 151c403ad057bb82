"""What every recommender shares: ids in, batches of scores in between, ranked lists out."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse
from sklearn.utils.validation import check_is_fitted

from pu_lib._common import Array, Ids, Matrix, check_count, progress, unchanged_on_failure
from pu_lib._pickles import Migrating, default_parameters
from pu_lib.datasets.interactions import (
    Interactions,
    as_list,
    check_interactions,
    id_hint,
    positions,
)
from pu_lib.evaluation.ranking import best_of_each_row
from pu_lib.evaluation.search import Axis
from pu_lib.evaluation.validation import Batches, join_batches, without_rated
from pu_lib.recommenders.gram import blocks
from pu_lib.recommenders.settings import SIDE_DEFAULTS
from pu_lib.recommenders.side_information import warn_of_settings_without_effect, with_features

SCORES_PER_BATCH = 1_200_000  # about 10 MB; it changes no result


def users_per_batch(n_items: int) -> int:
    """Say how many users to score at a time, so that their scores take little memory."""
    return max(1, SCORES_PER_BATCH // max(n_items, 1000))


def excluded_columns(items: pd.Index, excluded: list[Any]) -> Array:
    """Find the columns of the items to exclude. Unknown ids are ignored, unless only their type is wrong."""
    unknown = [item for item in excluded if item not in items]
    ids_as_text = set(items.astype(str)) if unknown else set()
    for item in unknown:
        if str(item) in ids_as_text:
            raise ValueError(f"{item!r} cannot be excluded. {id_hint(items, item)}")
    return np.flatnonzero(items.isin(excluded))


class Recommender(Migrating):
    """The base of a model that ranks items for all users.

    A subclass supplies ``learn`` and ``score_new``. If it scores the users that it was fitted to in another way
    than new ones, it supplies ``score_known`` too.

    Attributes
    ----------
    interactions_ : Interactions
        What was fitted. Items that only ``item_features`` has come last.
    item_features_ : sparse matrix of shape (n_items, n_features)
        Ready when ``learn`` is called. It has no columns if no features were given.

    Examples
    --------
    >>> from pu_lib import Interactions, Recommender
    >>> class LikedTogether(Recommender):
    ...     def learn(self, data):
    ...         self.together_ = data.matrix.T @ data.matrix
    ...     def score_new(self, liked):
    ...         return liked @ self.together_
    ...
    >>> data = Interactions([[1, 0, 0], [1, 0, 1]], ["u1", "u2"], ["jazz", "punk", "soul"])
    >>> LikedTogether().fit(data).recommend("u1", n=1)["item"].tolist()
    ['soul']
    """

    # What ``Tuned`` searches if it is given no space. ``settings.py`` has the tables.
    _search_axes: ClassVar[Mapping[str, Axis]] = {}

    def learn(self, data: Interactions) -> None:
        """Store what the model needs. ``fit`` calls this, once it has checked the data.

        Parameters
        ----------
        data : Interactions
            The likes of all users.
        """
        raise NotImplementedError(f"{type(self).__name__} must supply learn(data).")

    def score_new(self, liked: csr_array) -> Matrix:
        """Score every item for users of whom only their likes are known.

        Parameters
        ----------
        liked : sparse matrix of shape (n_users, n_items)
            A 0/1 row for each user, over the fitted items.

        Returns
        -------
        array or sparse matrix of the same shape
            Higher is better. An item that scores minus infinity is never listed.
        """
        raise NotImplementedError(
            f"{type(self).__name__} has no score_new(liked), so it serves only fitted users."
        )

    def score_known(self, rows: Array) -> Matrix:
        """Score every item for users who were fitted. By default they are served as new ones.

        Parameters
        ----------
        rows : array of int
            Their rows in ``interactions_.matrix``.

        Returns
        -------
        array or sparse matrix of shape (len(rows), n_items)
            As for ``score_new``.
        """
        return self.score_new(self.interactions_.matrix[np.atleast_1d(rows)])

    def fit(self, interactions: Interactions, item_features: pd.DataFrame | None = None) -> Self:
        """Learn from all users at once.

        Parameters
        ----------
        interactions : Interactions
            The likes, and whatever else is known.
        item_features : DataFrame, optional
            Numbers, indexed by item id. An item that this table lacks gets zeros, and one that only this table
            has joins the catalogue. A model with no ``feature_weight`` uses only the table's ids.

        Returns
        -------
        self
            The fitted model. A fit that fails leaves the model as it was.
        """
        check_interactions(interactions, "fit")
        with unchanged_on_failure(self):
            data, self.item_features_ = with_features(interactions, item_features)
            self.learn(data)
            has_features = self.item_features_.shape[1] > 0
            warn_of_settings_without_effect(self._changed_side_settings(), data, has_features)
        self.interactions_ = data
        return self

    def scores(self, users: Ids = None) -> Array:
        """Score every item, those that a user has rated too.

        Parameters
        ----------
        users : id or list of ids, optional
            Everyone by default.

        Returns
        -------
        array of shape (n_users, n_items)
            In the order of ``interactions_.items``.
        """
        rows = self._rows_of(users)
        scores = np.empty((len(rows), len(self.interactions_.items)))
        n_done = 0
        for batch, batch_scores in self._scored_batches(rows):
            scores[n_done : n_done + len(batch)] = batch_scores
            n_done += len(batch)
        return scores

    def recommend(self, users: Ids = None, n: int = 10, exclude: Ids = ()) -> pd.DataFrame:
        """List each user's best items, among those that they have neither liked nor disliked.

        Parameters
        ----------
        users : id or list of ids, optional
            Everyone by default.
        n : int
            The length of a list. It is shorter if too few items are left.
        exclude : id or list of ids
            Items for nobody's list. Those that the catalogue lacks are ignored.

        Returns
        -------
        DataFrame
            ``user``, ``rank``, ``item`` and ``score``.
        """
        check_count("n", n)
        rows = self._rows_of(users)
        data = self.interactions_
        excluded = excluded_columns(data.items, as_list(exclude))

        no_rows = rows[:0]
        lists = [(no_rows, no_rows, no_rows, np.empty(0))]  # so that no users give an empty table
        for batch, scores in without_rated(self._scored_batches(rows), data):
            scores[:, excluded] = -np.inf
            row, rank, column = best_of_each_row(scores, n)
            lists.append((batch[row], rank, column, scores[row, column]))
        row, rank, column, score = join_batches(lists)
        return pd.DataFrame(
            {"user": data.users[row], "rank": rank, "item": data.items[column], "score": score}
        )

    def recommend_new(self, liked: Ids, n: int = 10) -> pd.DataFrame:
        """List the best items for somebody who was not fitted. The model must supply ``score_new``.

        Parameters
        ----------
        liked : id or list of ids
            Their likes. With none, the list is that of popularity.
        n : int
            The length of the list.

        Returns
        -------
        DataFrame
            ``rank``, ``item`` and ``score``.
        """
        row = self._row_of_likes(liked)
        scores = self._checked_scores(self.score_new(row), n_users=1)
        return self._list_for(row, scores, n)

    def _row_of_likes(self, liked: Ids) -> csr_array:
        """Turn the ids of a new user's likes into a 0/1 matrix of one row."""
        check_is_fitted(self, "interactions_")
        catalogue = self.interactions_.items
        columns = np.unique(positions(catalogue, liked, "item"))
        ones = np.ones(len(columns))
        return csr_array((ones, columns, [0, len(columns)]), shape=(1, len(catalogue)))

    def _list_for(self, liked: csr_array, scores: Array, n: int) -> pd.DataFrame:
        """Make a new user's list, from their one row of likes and their one row of scores."""
        check_count("n", n)
        has_nothing_to_go_on = liked.nnz == 0 and np.allclose(scores, scores[0, 0], rtol=0)
        if has_nothing_to_go_on:
            like_counts = self.interactions_.matrix.sum(axis=0)
            scores = like_counts.reshape(1, -1)
        scores[0, liked.indices] = -np.inf
        _, rank, column = best_of_each_row(scores, n)
        return pd.DataFrame(
            {"rank": rank, "item": self.interactions_.items[column], "score": scores[0, column]}
        )

    def _fit_inner(self, model: "Recommender", data: Interactions) -> "Recommender":
        """Fit a model that is inside this one, and pass on the item features if there are any."""
        features = self._feature_table(data)
        return model.fit(data) if features is None else model.fit(data, features)

    def _feature_table(self, data: Interactions) -> pd.DataFrame | None:
        """Give the item features as a table again, or None if there are none."""
        if self.item_features_.shape[1] == 0:
            return None
        return pd.DataFrame(self.item_features_.toarray(), index=data.items.rename("item"))

    def _changed_side_settings(self) -> dict[str, object]:
        """Collect the settings of side information that differ from this class's defaults."""
        changed = {}
        for name, default in default_parameters(type(self)).items():
            if name in SIDE_DEFAULTS and getattr(self, name, default) != default:
                changed[name] = getattr(self, name)
        return changed

    def _scored_batches(self, rows: Array) -> Batches:
        """Score fitted users, and give pairs of some of ``rows`` and their scores."""
        batch_size = users_per_batch(len(self.interactions_.items))
        for batch in progress(blocks(len(rows), batch_size), "scoring users"):
            batch_rows = rows[batch]
            yield batch_rows, self._checked_scores(self.score_known(batch_rows), len(batch_rows))

    def _checked_scores(self, scores: Matrix, n_users: int) -> Array:
        """Turn what a subclass returned into a plain array of floats that we may write to, and check its shape."""
        if issparse(scores):
            scores = csr_array(scores).toarray()
        scores = np.require(scores, dtype=float, requirements=["WRITEABLE", "ENSUREARRAY"])
        shape = (n_users, len(self.interactions_.items))
        if scores.shape != shape:
            raise ValueError(
                f"{type(self).__name__} gave scores of shape {scores.shape}, not users x items, {shape}."
            )
        return scores

    def _rows_of(self, users: Ids) -> Array:
        """Find the rows of fitted users. None stands for all of them."""
        check_is_fitted(self, "interactions_")
        return self.interactions_.rows_of(users)

    def _added_attributes(self) -> dict[str, object]:
        """Give values for the attributes that a model pickled by an earlier release may lack."""
        return {"item_features_": csr_array((len(self.interactions_.items), 0))}
