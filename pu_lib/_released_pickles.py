"""Models that an earlier release pickled get, as they load, what later releases added to them."""

from functools import cache
from inspect import signature
from typing import Any

import numpy as np
from scipy.sparse import csr_array


class ReleasedPickles:
    def __setstate__(self, state: dict[str, Any]) -> None:
        ours = [base for base in type(self).__mro__ if base.__module__.startswith("pu_lib.")]
        for base in ours:
            state = default_parameters(base) | state
        if "interactions_" in state:
            for base in ours:
                if upgrade := UPGRADES.get(base.__name__):
                    state = upgrade(state) | state
        super().__setstate__(state)  # type: ignore[misc]


@cache
def default_parameters(model: Any) -> dict[str, Any]:
    """A new parameter's default must do what the model did without it."""
    parameters = signature(model.__init__).parameters.values()
    return {each.name: each.default for each in parameters if each.default is not each.empty}


def added_to_every_recommender(state: dict[str, Any]) -> dict[str, Any]:
    return {"item_features_": csr_array((len(state["interactions_"].items), 0))}


def added_to_ease(state: dict[str, Any]) -> dict[str, Any]:
    data = state["interactions_"]
    return {"likes_": data.matrix, "scale_": np.ones(len(data.items))}


def added_to_the_lssvm(state: dict[str, Any]) -> dict[str, Any]:
    unblended = {"popularity_weight_": 0, "half_life_": None, "best_params_": {}}
    return unblended | {"like_counts_": state["interactions_"].matrix.sum(axis=0)} | added_design(state)


def added_design(state: dict[str, Any]) -> dict[str, Any]:
    """Release a78b13c kept the items' scale in the solver, and a larger table on the users' side."""
    if "_like_counts" not in state or "_design" in state:
        return {}
    from pu_lib.recommenders.lssvm_design import Design  # it imports this module
    from pu_lib.recommenders.settings import SIDE_DEFAULTS

    solver = state["_solver"]
    if hasattr(solver.hat, "table"):
        n = solver.hat.Z.shape[1]
        solver.hat.G_of_popular = vars(solver.hat).pop("table")[n:, n:].copy()
    features = added_to_every_recommender(state)["item_features_"]
    powers = state["popularity_scaling"], state["popularity_weighting"]
    design = Design(state["interactions_"], features, *powers)
    vars(design)["scale"] = solver.scale
    return {"_design": design} | {f"{name}_": value for name, value in SIDE_DEFAULTS.items()}


# By class name, what gives the attributes that a fitted model may lack.
UPGRADES = {
    "Recommender": added_to_every_recommender,
    "EASE": added_to_ease,
    "LSSVMRecommender": added_to_the_lssvm,
}
