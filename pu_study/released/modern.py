"""``modern``, as released notebooks call it."""

from collections.abc import Mapping

import pandas as pd

from pu_lib import Recommender
from pu_lib.evaluation.hold_out import HoldOut
from pu_lib.recommenders.settings import COSTS, FURTHER, SETTINGS
from pu_study.beyond.contest import *  # noqa: F403
from pu_study.beyond.contest import MODELS, TUNED, on_each_split

AXES = {
    method: {
        name: axis for name, axis in SETTINGS[type(MODELS[method]).__name__].items() if name not in FURTHER
    }
    if method in MODELS
    else COSTS
    for method in TUNED
}


def compare(models: Mapping[str, Recommender], split: HoldOut) -> pd.DataFrame:
    frames = [on_each_split(model, [split]).assign(method=method) for method, model in models.items()]
    return pd.concat(frames, ignore_index=True)[["method", "user", "ndcg10", "recall20", "coverage"]]
