"""The settings that a search tries for each model: where each starts, how it steps, and where it must stop.

A model names its table of axes in its ``_search_axes``. All the figures are ours, and are round ones.
"""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

from sklearn.base import BaseEstimator

from pu_lib._common import to_significant_digits
from pu_lib.datasets.interactions import By, Interactions, are_moments, check_times
from pu_lib.evaluation.search import Axis

# The LS-SVM's search varies C₋ and the ratio C₊/C₋, and not C₊ itself.
COSTS = {
    "c_neg": Axis(start=0.01, step=3, low=1e-6, high=100),
    "ratio": Axis(start=3, step=3, low=0.1, high=1000),
}
SCALING = {"popularity_scaling": Axis(start=0, step=0.15, low=-1, high=1, linear=True)}
HALF_LIFE = {"half_life": Axis(start=90, step=3, low=0.1, high=36500)}

# Side information is what the data says beyond likes. With no search, a feature counts as much as a user,
# dislikes only keep items off lists, and strengths are ignored.
SIDE_DEFAULTS = {"feature_weight": 1.0, "dislike_weight": 0.0, "strength_power": 0.0}
SIDE_AXES = {
    "feature_weight": Axis(start=1, step=2, low=0.01, high=100),
    "dislike_weight": Axis(start=0, step=0.5, low=0, high=4, linear=True),
    "strength_power": Axis(start=0, step=0.25, low=-1, high=1, linear=True),
}

WITH_POPULARITY_AXES = {"weight": Axis(start=0.25, step=4, high=16, zero_under=0.1), **HALF_LIFE}
NEIGHBOURS_AXES = {"n_neighbors": Axis(start=32, step=2, low=1, whole=True), **SCALING}
EASE_AXES = {"regularization": Axis(start=100, step=3), **SCALING, **SIDE_AXES}
LSSVM_AXES = {**COSTS, **SCALING, **SIDE_AXES}
ALS_AXES = {
    "regularization": Axis(start=10, step=3),
    "alpha": Axis(start=4, step=3),
    "factors": Axis(start=64, step=2, low=1, high=1024, whole=True),  # time grows with their square
    **SCALING,
    **SIDE_AXES,
}
BPR_AXES = {
    "factors": Axis(start=32, step=2, low=1, high=256, whole=True),
    "regularization": Axis(start=0.01, step=3, high=1),
    "learning_rate": Axis(start=0.01, step=3, high=0.3),
}


def axes_of(model: BaseEstimator, data: Interactions, has_features: bool, by: By) -> dict[str, Axis]:
    """Give the axes to search for a model, and for the model inside it, as far as they matter on this data."""
    without_effect = SIDE_AXES.keys() - side_axes(data, has_features).keys()
    if not can_choose_half_life(data, by):
        without_effect.add("half_life")
    all_axes = getattr(model, "_search_axes", {})
    axes = {name: axis for name, axis in all_axes.items() if name not in without_effect}

    # With as many factors as it has users, or items, a model can already give any table of scores.
    if "factors" in axes:
        axes["factors"] = at_most(axes["factors"], min(data.matrix.shape))

    if getattr(model, "_is_searched_with_its_model", False):
        for name, axis in axes_of(model.model, data, has_features, by).items():
            axes[f"model__{name}"] = axis
    return axes


def side_axes(data: Interactions, has_features: bool) -> dict[str, Axis]:
    """Give the axes of the kinds of side information that this data has."""
    is_present = {
        "feature_weight": has_features,
        "dislike_weight": data.dislikes.nnz > 0,
        "strength_power": data.strengths is not None,
    }
    return {name: axis for name, axis in SIDE_AXES.items() if is_present[name]}


def at_most(axis: Axis, limit: int) -> Axis:
    """Shorten an axis, so that it neither starts nor ends above the limit."""
    return replace(axis, start=min(axis.start, limit), high=min(axis.high, limit))


def can_choose_half_life(data: Interactions, by: By) -> bool:
    """Say whether a search can choose a half-life. That takes a split by date, and times that can be put in days."""
    if by != "date":
        return False
    log = check_times(data, 'by="date"')
    return are_moments(log["time"])


def c_pos_at(ratio: float, c_neg: float) -> float:
    """Give C₊ = ratio · C₋. It is rounded, so that 3 times 0.1 is reported as 0.3, and not 0.30000000000000004."""
    return to_significant_digits(ratio * c_neg, 6)


def arguments(point: Mapping[str, Any]) -> dict[str, Any]:
    """Turn a point of a search into a model's arguments: a ``ratio`` beside a ``c_neg`` becomes a ``c_pos``."""
    found = dict(point)
    for name, c_neg in point.items():
        prefix = name.removesuffix("c_neg")  # "model__" for a model inside another
        if name.endswith("c_neg") and f"{prefix}ratio" in found:
            ratio = found.pop(f"{prefix}ratio")
            found[f"{prefix}c_pos"] = c_pos_at(ratio, c_neg)
    return found


def with_setting(model: BaseEstimator, point: Mapping[str, Any]) -> BaseEstimator:
    """Give a copy of the model, set to a point of its search."""
    setting = deepcopy(arguments(point))  # a value may itself be a model, which must not be fitted in place
    return deepcopy(model).set_params(**setting)
