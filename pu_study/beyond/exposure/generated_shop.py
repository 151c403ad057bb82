"""A generated shop, in which we know every like and set how strongly the shop steers who sees what."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

from pu_lib import Interactions, LSSVMRecommender, Popularity, Recommender, WithPopularity, hold_out
from pu_lib._common import Array
from pu_study.beyond.exposure.coat_scores import by_user, held_out, user_auc

# These numbers are our choices. The sizes and the share recorded are near Coat's.
N_ITEMS = 300
N_TASTES = 3
SHARE_RECORDED = 0.15
USERS = (300, 3000)
AISLE_BIASES = (0, 0.5, 1, 1.5, 2, 2.5)
N_SHOPS = 5  # for each number of users and each bias
COST = 0.001
POPULARITY_WEIGHT = 0.5


@dataclass(frozen=True, eq=False)
class Shop:
    """Three matrices of users by items: the true likes, their chances of being recorded, and the recorded likes.

    The first half of the users and of the items are in one aisle, and the rest are in the other.
    """

    likes: Array
    propensity: Array
    recorded: Array


def make_shop(n_users: int, aisle_bias: float, seed: int = 0) -> Shop:
    """Generate a shop in which a like in one's own aisle is exp(``aisle_bias``) times as likely to be recorded.

    The bias changes what is recorded, and never what is liked.
    """
    rng = np.random.default_rng(seed)
    item_tastes = rng.normal(size=(N_ITEMS, N_TASTES))
    quality, fame = rng.normal(size=(2, N_ITEMS))
    user_tastes = rng.normal(size=(n_users, N_TASTES))

    # f, the chance of a like, rises with the item's quality and with its match to the user's tastes.
    match = user_tastes @ item_tastes.T
    chance_of_like = expit(0.6 * match + 0.7 * quality - 2)
    likes = rng.random(match.shape) < chance_of_like

    # e, the chance of being recorded, rises with the item's fame, and in the user's own aisle.
    user_in_first_aisle = np.arange(n_users) < n_users / 2
    item_in_first_aisle = np.arange(N_ITEMS) < N_ITEMS / 2
    same_aisle = np.equal.outer(user_in_first_aisle, item_in_first_aisle)
    exposure = np.exp(0.5 * fame + aisle_bias * same_aisle)
    propensity = np.minimum(SHARE_RECORDED * exposure / exposure.mean(), 1)

    is_seen = rng.random(likes.shape) < propensity
    return Shop(likes, propensity, recorded=likes & is_seen)


def gains(shop: Shop, seed: int) -> dict[str, float]:
    """Return the blended LS-SVM's AUC minus popularity's, in each test. The last entry is for the LS-SVM alone."""
    log = Interactions(shop.recorded, range(len(shop.recorded)), range(N_ITEMS))
    popularity = Popularity()
    alone = LSSVMRecommender(COST, COST)
    blended = WithPopularity(alone, weight=POPULARITY_WEIGHT)

    # The test that a real shop can make: hold out some recorded likes. Each table has a row for each of them.
    split = hold_out(log, seed)
    baseline = held_out(popularity.fit(split.train).scores(), split)
    ours = held_out(blended.fit(split.train).scores(), split)

    def weighted_gain(propensity: Array) -> float:
        """Return the mean gain of the held-out likes, each with a weight of 1 over its propensity."""
        of_every_pair = np.broadcast_to(propensity, shop.likes.shape)
        weights = 1 / of_every_pair[ours["user"], ours["item"]]
        return np.average(ours["auc"] - baseline["auc"], weights=weights)

    def true_auc(model: Recommender) -> float:
        """Return the AUC in the test that only we can make: the unrecorded likes against the true dislikes."""
        scores = model.fit(log).scores()
        return user_auc(scores, positive=shop.likes & ~shop.recorded, negative=~shop.likes).mean()

    true_baseline = true_auc(popularity)
    return {
        "gain_hold_out": (by_user(ours) - by_user(baseline)).mean(),
        "gain_true": true_auc(blended) - true_baseline,
        "gain_by_propensity": weighted_gain(shop.propensity),
        "gain_by_like_count": weighted_gain(shop.recorded.sum(axis=0)),
        "gain_true_alone": true_auc(alone) - true_baseline,
    }


def every_shop() -> pd.DataFrame:
    """Return the gains for each size, aisle bias and seed. ``make tune`` saves them, with the bias as ``pull``."""
    rows = []
    for n_users, aisle_bias, seed in product(USERS, AISLE_BIASES, range(N_SHOPS)):
        shop = make_shop(n_users, aisle_bias, seed)
        rows.append({"users": n_users, "pull": aisle_bias, "seed": seed, **gains(shop, seed)})
    return pd.DataFrame(rows)
