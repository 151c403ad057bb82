"""``cold_start``, as the first release's notebook 10 calls it."""

import numpy as np

from pu_lib import Recommender
from pu_lib.recommenders.with_popularity import blend
from pu_study.beyond.cold_start import *  # noqa: F403
from pu_study.beyond.cold_start import WITH_GENRES, Scorer
from pu_study.beyond.cold_start_settings import tune as tune

AXES = [method for method in WITH_GENRES if method != "genres_blend"]


def blended(model: Recommender, weight_at_one_pick: float = 0) -> Scorer:
    counts = model.interactions_.matrix.sum(axis=0)
    return lambda picks: blend(
        model.score_new(picks), counts, weight_at_one_pick / np.maximum(picks.sum(axis=1), 1)[:, None]
    )
