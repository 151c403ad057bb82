"""Lesson 13's experiments: recommenders on Coat before two judges, and the generated shop."""

from collections.abc import Mapping

import pandas as pd

from pu_lib import Recommender, hold_out, scores_on_ratings
from pu_lib._common import Array
from pu_lib.datasets.coat import Coat
from pu_study.beyond.exposure import coat_scores
from pu_study.beyond.exposure.coat_scores import simple_orders, tuned_models, user_auc
from pu_study.beyond.exposure.coat_summaries import (
    by_number_of_likes,
    labelling,
    side_by_side,
    summary,
    weighted_hold_out,
)
from pu_study.beyond.exposure.generated_shop import make_shop
from pu_study.parallel import Records, collect

__all__ = [
    "by_number_of_likes",
    "labelling",
    "make_shop",
    "matrices",
    "repeat_both_tests",
    "side_by_side",
    "simple_orders",
    "summary",
    "tuned_models",
    "user_auc",
    "weighted_hold_out",
]


def matrices(coat: Coat) -> tuple[Array, Array, Array, Array]:
    """Return four matrices of users by coats.

    They hold the stars given by choice, the stars given at random, and flags for front page and for own gender.
    """
    chosen = coat_scores.stars(coat, coat.ratings)
    polled = coat_scores.stars(coat, coat.random_ratings)
    return chosen, polled, coat_scores.front_page(coat), coat_scores.own_gender(coat)


def repeat_both_tests(
    models: Mapping[str, Recommender], coat: Coat, n_splits: int
) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """Repeat lesson 13's experiment for its appendix, which weights each held-out like.

    Give the table of ``side_by_side``, and for each method a table with the AUC of every held-out like.
    """
    likes = coat_scores.chosen_likes(coat)
    everybody = simple_orders(coat) | dict(models)

    def one_split(seed: int) -> Records:
        split = hold_out(likes, seed)
        tables = []
        for method, model in everybody.items():
            scores = coat_scores.fitted_scores(method, model, split.train, coat)
            tables.append(coat_scores.held_out(scores, split).assign(method=method, split=seed))
        return pd.concat(tables).to_dict("records")

    by_like = collect(one_split, range(n_splits), "splits")
    held_out = by_like.groupby(["method", "user", "split"], as_index=False)["auc"].mean()

    poll = coat_scores.poll(coat)
    on_poll = []
    for method, model in everybody.items():
        features = coat_scores.features_for(method, likes, coat)
        on_poll.append(scores_on_ratings({method: model}, likes, poll, item_features=features))

    hidden = {method: rows.reset_index(drop=True) for method, rows in by_like.groupby("method", sort=False)}
    return side_by_side(pd.concat(on_poll), held_out), hidden
