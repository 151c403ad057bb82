"""Recommenders on Coat: their AUC on held-out likes and on the random ratings, and one search for all."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pu_lib import BPR, Interactions, Recommender
from pu_lib._common import Array, round_for_ties
from pu_lib.datasets.coat import Coat
from pu_lib.evaluation.hold_out import HoldOut
from pu_lib.evaluation.search import Axis, Setting, Trials, search
from pu_lib.recommenders.settings import SCALING, axes_of, with_setting
from pu_lib.recommenders.tuned import validation_splits
from pu_study.beyond import contest
from pu_study.movie_likes import LIKE_FROM

MODELS = {method: contest.build(method, {}) for method in ("cf", "ease", "als", "lssvm")} | {"bpr": BPR()}
MODELS |= {f"{method}_features": MODELS[method] for method in ("ease", "als", "lssvm")}
# Coat is small: more factors than it has users would add nothing. Its features get wider steps.
OWN_AXES = {"factors": Axis(32, 2, 1, 256, whole=True), "feature_weight": Axis(1, 3)}


def stars(coat: Coat, ratings: pd.DataFrame) -> Array:
    """Return the ratings as a matrix of all users by all coats, with 0 for no rating."""
    matrix = np.zeros((len(coat.user_features), len(coat.item_features)), dtype=int)
    matrix[ratings["user"], ratings["item"]] = ratings["rating"]
    return matrix


def chosen_likes(coat: Coat) -> Interactions:
    """Return the likes among the chosen ratings. Users and coats with none stay in, as the random ratings have them."""
    liked = stars(coat, coat.ratings) >= LIKE_FROM
    return Interactions(liked, coat.user_features.index, coat.item_features.index)


def front_page(coat: Coat) -> Array:
    """Return flags, of users by coats, for the coats that were on the shop's front page."""
    on_front_page = coat.item_features["onfrontpage:yes"] == 1
    n_users = len(coat.user_features)
    return np.tile(on_front_page, (n_users, 1))


def own_gender(coat: Coat) -> Array:
    """Return flags, of users by coats, for the coats that are made for the user's gender."""
    genders = ["gender:men", "gender:women"]
    n_shared_flags = coat.user_features[genders] @ coat.item_features[genders].T
    return n_shared_flags.to_numpy() == 1


def share_beaten(scores: Array, positive: Array, negative: Array) -> pd.DataFrame:
    """Return a row for each positive. Its ``auc`` is the share of its user's negatives that score lower.

    All three arguments are matrices of users by items. A tie counts half.
    """
    user_has_negative = negative.any(axis=1, keepdims=True)
    users, columns = (positive & user_has_negative).nonzero()
    scores = round_for_ties(scores)

    # Each positive's own score, beside a row of all its user's scores.
    own = scores[users, columns, None]
    rivals = scores[users]
    wins = (own > rivals) + 0.5 * (own == rivals)
    beaten = wins.mean(axis=1, where=negative[users])
    return pd.DataFrame({"user": users, "split": 0, "column": columns, "auc": beaten})


def held_out(scores: Array, split: HoldOut) -> pd.DataFrame:
    """Return the AUC of each held-out like against its user's unlabeled items.

    That is the only test that a log without random ratings allows.
    """
    hidden = split.hidden.toarray() > 0
    not_in_training = split.train.matrix.toarray() == 0
    beaten = share_beaten(scores, positive=hidden, negative=not_in_training & ~hidden)
    columns = beaten.pop("column")
    return beaten.assign(item=split.train.items[columns])


def poll(coat: Coat) -> pd.DataFrame:
    """Give the random ratings with ``liked``, less the coats that the user also chose to rate."""
    ratings = coat.random_ratings
    was_chosen = stars(coat, coat.ratings)[ratings["user"], ratings["item"]] > 0
    return ratings.assign(liked=ratings["rating"] >= LIKE_FROM)[~was_chosen]


def by_user(beaten: pd.DataFrame) -> pd.Series:
    """Return the AUC of each user who has both a positive and a negative, as a mean over the splits."""
    by_user_and_split = beaten.groupby(["user", "split"])["auc"].mean()
    return by_user_and_split.groupby("user").mean()


def user_auc(scores: Array, positive: Array, negative: Array) -> pd.Series:
    """Return each user's AUC, from three matrices of users by items."""
    return by_user(share_beaten(scores, positive, negative))


def features_for(method: str, data: Interactions, coat: Coat) -> pd.DataFrame | None:
    """Give the coats' features to a method whose name ends in ``_features``, and None to any other."""
    return coat.item_features.loc[data.items] if method.endswith("_features") else None


def fitted_scores(method: str, model: Recommender, data: Interactions, coat: Coat) -> Array:
    """Fit the model, and give its scores as a matrix of users by items."""
    return model.fit(data, features_for(method, data, coat)).scores()


class RandomOrder(Recommender):
    """Give each user the items in a random order of their own."""

    def learn(self, data: Interactions) -> None:
        self.scores_ = np.random.default_rng(0).random(data.matrix.shape)

    def score_known(self, rows: Array) -> Array:
        return self.scores_[rows]


class OwnGenderFirst(Recommender):
    """List coats by popularity, with those first that ``is_own_gender`` (users by coats) flags."""

    def __init__(self, is_own_gender: Array) -> None:
        self.is_own_gender = is_own_gender

    def learn(self, data: Interactions) -> None:
        counts = data.matrix.sum(axis=0)
        head_start = counts.max() + 1
        self.scores_ = counts + head_start * self.is_own_gender[:, data.items]

    def score_known(self, rows: Array) -> Array:
        return self.scores_[rows]


def simple_orders(coat: Coat) -> dict[str, Recommender]:
    """Give the two orders, beside popularity, that learn nothing from a user's own likes."""
    return {"random": RandomOrder(), "popularity_own_gender": OwnGenderFirst(own_gender(coat))}


def tune(coat: Coat) -> pd.DataFrame:
    """Search for every model's settings, and return all the trials.

    A trial is scored by AUC, on validation splits of the first split's training likes. It sees no random rating.
    """
    train = contest.splits_of(chosen_likes(coat), 1)[0].train
    splits = validation_splits(train)

    def trials(method: str, model: Recommender) -> Trials:
        def quality(setting: Setting) -> float:
            auc_by_split = []
            for split in splits:
                scores = fitted_scores(method, with_setting(model, setting), split.train, coat)
                auc_by_split.append(by_user(held_out(scores, split)).mean())
            return float(np.mean(auc_by_split))

        has_features = method.endswith("_features")
        usual = axes_of(model, train, has_features, "random")
        axes = {name: OWN_AXES.get(name, axis) for name, axis in usual.items() if name not in SCALING}
        return search(quality, axes, contest.BUDGET)

    tables = [contest.as_table(method, trials(method, model), "auc") for method, model in MODELS.items()]
    return pd.concat(tables)


def tuned_models(trials: pd.DataFrame) -> Mapping[str, Recommender]:
    """Return each method, unfitted, at the best of its trials."""
    best = contest.chosen_settings(trials, "auc")
    return {method: with_setting(MODELS[method], setting) for method, setting in best.items()}
