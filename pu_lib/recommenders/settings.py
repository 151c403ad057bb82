"""The one table of each model's settings: where a search starts, how it steps, and where it must stop."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import replace
from typing import Any

from sklearn.base import BaseEstimator

from pu_lib.datasets.interactions import By, Interactions, are_moments, check_times
from pu_lib.evaluation.search import Axis

# All ours, and round figures. The LS-SVM's search varies the ratio C₊/C₋, and not C₊.
COSTS = {"c_neg": Axis(0.01, 3, 1e-6, 100), "ratio": Axis(3, 3, 0.1, 1000)}
SCALING = {"popularity_scaling": Axis(0, 0.15, -1, 1, linear=True)}
HALF_LIFE = {"half_life": Axis(90, 3, 0.1, 36500)}
# Side information is what a file says beyond likes. Unsearched, features count as much as a user, dislikes
# only bar items, and strengths are ignored.
SIDE_DEFAULTS = {"feature_weight": 1.0, "dislike_weight": 0.0, "strength_power": 0.0}
SIDE_AXES = {
    "feature_weight": Axis(1, 2, 0.01, 100),
    "dislike_weight": Axis(0, 0.5, 0, 4, linear=True),
    "strength_power": Axis(0, 0.25, -1, 1, linear=True),
}
SETTINGS = {
    "Popularity": HALF_LIFE,
    "WithPopularity": {"weight": Axis(0.25, 4, high=16, zero_under=0.1)} | HALF_LIFE,
    "Neighbours": {"n_neighbors": Axis(32, 2, low=1, whole=True)} | SCALING,
    "EASE": {"regularization": Axis(100, 3)} | SCALING | SIDE_AXES,
    "LSSVMRecommender": COSTS | SCALING | SIDE_AXES,
    # Time grows with the square of the factors.
    "ALS": {"regularization": Axis(10, 3), "alpha": Axis(4, 3), "factors": Axis(64, 2, 1, 1024, whole=True)}
    | SCALING
    | SIDE_AXES,
    "BPR": {
        "factors": Axis(32, 2, 1, 256, whole=True),
        "regularization": Axis(0.01, 3, high=1),
        "learning_rate": Axis(0.01, 3, high=0.3),
    },
}


def side_axes(data: Interactions, has_features: bool) -> dict[str, Axis]:
    """The settings of side information to which this data gives a meaning."""
    present = has_features, data.dislikes.nnz > 0, data.strengths is not None
    return {name: SIDE_AXES[name] for name, is_present in zip(SIDE_AXES, present, strict=True) if is_present}


def axes_of(model: BaseEstimator, data: Interactions, has_features: bool, by: By) -> dict[str, Axis]:
    """The settings of one of our models, and of the model inside it, that can matter here."""
    kind = next(cls.__name__ for cls in type(model).__mro__ if cls.__module__.startswith("pu_lib."))
    idle = SIDE_AXES.keys() - side_axes(data, has_features)
    if not can_choose_half_life(data, by):
        idle.add("half_life")
    own = {name: axis for name, axis in SETTINGS.get(kind, {}).items() if name not in idle}
    if "factors" in own:  # this many factors can already give any table of scores
        own["factors"] = at_most(own["factors"], min(data.matrix.shape))
    inner = axes_of(model.model, data, has_features, by) if kind == "WithPopularity" else {}
    return own | {f"model__{name}": axis for name, axis in inner.items()}


def at_most(axis: Axis, limit: int) -> Axis:
    """Shorten an axis, so that it neither starts nor ends above the limit."""
    return replace(axis, start=min(axis.start, limit), high=min(axis.high, limit))


def can_choose_half_life(data: Interactions, by: By) -> bool:
    """Say whether a search can choose a half-life. That takes a split by date, and times that can be put in days."""
    return by == "date" and are_moments(check_times(data, 'by="date"')["time"])


def arguments(point: Mapping[str, Any]) -> dict[str, Any]:
    """A point of a search as a model's arguments, in which a ratio beside a C₋ has become a C₊."""
    found = dict(point)
    for prefix in [name.removesuffix("c_neg") for name in point if name.endswith("c_neg")]:
        if f"{prefix}ratio" in found:
            found[f"{prefix}c_pos"] = float(f"{found.pop(f'{prefix}ratio') * found[f'{prefix}c_neg']:.6g}")
    return found


def with_setting(model: BaseEstimator, point: Mapping[str, Any]) -> BaseEstimator:
    """A copy of the model, at a point of its search."""
    return deepcopy(model).set_params(**deepcopy(arguments(point)))
