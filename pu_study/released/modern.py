"""``modern``, as released notebooks call it."""

from collections.abc import Mapping

import pandas as pd

from pu_lib import Recommender
from pu_lib.evaluation.hold_out import HoldOut
from pu_lib.recommenders.settings import FURTHER, SETTINGS
from pu_study.beyond.contest import *  # noqa: F403
from pu_study.beyond.contest import FEWER_AXES, MODELS, TUNED, on_each_split

AXES = {method: SETTINGS[type(MODELS[method]).__name__] for method in TUNED if method in MODELS} | FEWER_AXES
AXES = {method: {name: axes[name] for name in axes if name not in FURTHER} for method, axes in AXES.items()}


def compare(models: Mapping[str, Recommender], split: HoldOut) -> pd.DataFrame:
    frames = [on_each_split(model, [split]).assign(method=method) for method, model in models.items()]
    return pd.concat(frames, ignore_index=True)[["method", "user", "ndcg10", "recall20", "coverage"]]
