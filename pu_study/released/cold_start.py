"""``cold_start``, as the first release's notebook 10 calls it."""

from collections.abc import Sequence

import numpy as np

from pu_lib import Recommender
from pu_lib.evaluation.search import Setting
from pu_lib.recommenders.with_popularity import blend
from pu_study.beyond import cold_start_settings
from pu_study.beyond.cold_start import *  # noqa: F403
from pu_study.beyond.cold_start import WITH_GENRES, Newcomers, Scorer

AXES = [method for method in WITH_GENRES if method != "genres_blend"]


def tune(method: str, group: Newcomers, ks: Sequence[int], budget: int) -> Setting:
    return cold_start_settings.tune(method, [group], ks, budget, genres=None, tested=[])


def blended(model: Recommender, weight_at_one_pick: float = 0) -> Scorer:
    counts = model.interactions_.matrix.sum(axis=0)
    return lambda picks: blend(
        model.score_new(picks), counts, weight_at_one_pick / np.maximum(picks.sum(axis=1), 1)[:, None]
    )
