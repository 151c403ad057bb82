"""Notebook 13's experiments: recommenders on Coat before two judges, and the generated shop."""

from collections.abc import Mapping

import pandas as pd

from pu_lib import Recommender, hold_out
from pu_lib._common import Array
from pu_lib.datasets.coat import Coat
from pu_study.beyond.exposure import coat_scores
from pu_study.beyond.exposure.coat_scores import tuned_models, user_auc
from pu_study.beyond.exposure.coat_summaries import (
    by_number_of_likes,
    judged_twice,
    labelling,
    summary,
    weighted_hold_out,
)
from pu_study.beyond.exposure.generated_shop import make_shop
from pu_study.parallel import Records, collect

__all__ = [
    "by_number_of_likes",
    "judge_twice",
    "labelling",
    "make_shop",
    "matrices",
    "summary",
    "tuned_models",
    "user_auc",
    "weighted_hold_out",
]


def matrices(coat: Coat) -> tuple[Array, Array, Array, Array]:
    """People by coats: the stars given by choice and at random, and flags for front page and own gender."""
    chosen, polled = (coat_scores.stars(coat, ratings) for ratings in (coat.ratings, coat.random_ratings))
    return chosen, polled, coat_scores.front_page(coat), coat_scores.own_gender(coat)


def judge_twice(
    models: Mapping[str, Recommender], coat: Coat, n_splits: int
) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """Each person's AUC by both judges, and for each method and control, the AUC of every held-out like."""
    likes = coat_scores.chosen_likes(coat)

    def one_split(seed: int) -> Records:
        split = hold_out(likes, seed)
        return pd.concat(
            coat_scores.held_out(scores, split).assign(method=method, split=seed)
            for method, scores in coat_scores.with_controls(models, split.train, coat).items()
        ).to_dict("records")

    found = collect(one_split, range(n_splits), "splits").groupby("method", sort=False)
    hidden = {method: rows.reset_index(drop=True) for method, rows in found}
    on_all = coat_scores.with_controls(models, likes, coat)
    polls = {method: coat_scores.on_the_poll(scores, coat) for method, scores in on_all.items()}
    return judged_twice(polls, hidden), hidden
