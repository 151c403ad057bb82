"""A generated shop, in which we know every like and set how strongly the shop steers who sees what."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

from pu_lib import Interactions, LSSVMRecommender, Popularity, WithPopularity, hold_out
from pu_lib._common import Array
from pu_study.beyond.exposure.coat_scores import by_user, held_out, user_auc

# All ours. The sizes and the share recorded are near Coat's.
N_ITEMS, N_TASTES, SHARE_RECORDED = 300, 3, 0.15
USERS, PULLS, N_SHOPS = (300, 3000), (0, 0.5, 1, 1.5, 2, 2.5), 5
COST, POPULARITY_WEIGHT = 0.001, 0.5


@dataclass(frozen=True, eq=False)
class Shop:
    """Matrices of users by items. The first half of each is in one aisle, and the rest in the other."""

    likes: Array
    propensity: Array
    recorded: Array


def make_shop(n_users: int, pull: float, seed: int = 0) -> Shop:
    """A like in one's own aisle is exp(``pull``) times as likely to be recorded. The pull changes no like."""
    rng = np.random.default_rng(seed)
    item_tastes, (quality, fame) = rng.normal(size=(N_ITEMS, N_TASTES)), rng.normal(size=(2, N_ITEMS))
    match = rng.normal(size=(n_users, N_TASTES)) @ item_tastes.T
    likes = rng.random(match.shape) < expit(0.6 * match + 0.7 * quality - 2)
    same_aisle = np.equal.outer(np.arange(n_users) < n_users / 2, np.arange(N_ITEMS) < N_ITEMS / 2)
    exposure = np.exp(0.5 * fame + pull * same_aisle)
    propensity = np.minimum(SHARE_RECORDED * exposure / exposure.mean(), 1)
    return Shop(likes, propensity, likes & (rng.random(likes.shape) < propensity))


def gains(shop: Shop, seed: int) -> dict[str, float]:
    """The blended LS-SVM's AUC minus popularity's, by each judge. The last is for the LS-SVM alone."""
    log = Interactions(shop.recorded, range(len(shop.recorded)), range(N_ITEMS))
    split, alone = hold_out(log, seed), LSSVMRecommender(COST, COST)
    models = Popularity(), WithPopularity(alone, weight=POPULARITY_WEIGHT)
    baseline, ours = (held_out(model.fit(split.train).scores(), split) for model in models)
    true_baseline, true_ours, true_alone = (
        user_auc(model.fit(log).scores(), shop.likes & ~shop.recorded, ~shop.likes).mean()
        for model in (*models, alone)
    )

    def weighted_by(propensity: Array) -> float:
        weights = 1 / np.broadcast_to(propensity, shop.likes.shape)[ours["user"], ours["item"]]
        return np.average(ours["auc"] - baseline["auc"], weights=weights)

    return {
        "gain_hold_out": (by_user(ours) - by_user(baseline)).mean(),
        "gain_true": true_ours - true_baseline,
        "gain_by_propensity": weighted_by(shop.propensity),
        "gain_by_like_count": weighted_by(shop.recorded.sum(axis=0)),
        "gain_true_alone": true_alone - true_baseline,
    }


def every_shop() -> pd.DataFrame:
    """What ``make tune`` measures for lesson 13: a row for each size, pull and seed."""
    return pd.DataFrame(
        {"users": n_users, "pull": pull, "seed": seed} | gains(make_shop(n_users, pull, seed), seed)
        for n_users, pull, seed in product(USERS, PULLS, range(N_SHOPS))
    )
