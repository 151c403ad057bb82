"""What an ``LSSVMRecommender`` that an earlier release pickled needs, to give the same scores today."""

from collections.abc import Mapping
from typing import Any

from scipy.sparse import csr_array

from pu_lib.recommenders.lssvm_design import Design
from pu_lib.recommenders.settings import SIDE_DEFAULTS


def later_attributes(stored: Mapping[str, Any]) -> dict[str, object]:
    """Give values for the fitted attributes that ``stored``, the attributes of an unpickled model, may lack."""
    added: dict[str, object] = {f"{name}_": value for name, value in SIDE_DEFAULTS.items()}
    added["popularity_weight_"] = 0
    added["half_life_"] = None
    added["best_params_"] = {}
    added["like_counts_"] = stored["interactions_"].matrix.sum(axis=0)

    is_of_first_release = "_design" not in stored  # release a78b13c
    if is_of_first_release:
        shrink_first_table(stored["_solver"].hat)
        added["_design"] = design_of_first_release(stored)
    return added


def shrink_first_table(hat: object) -> None:
    """Keep only G among the popular items. The first release's ``UsersSide`` had it in a corner of ``table``."""
    attributes = vars(hat)
    if "table" in attributes:
        n_columns = attributes["Z"].shape[1]
        table = attributes.pop("table")
        attributes["G_of_popular"] = table[n_columns:, n_columns:].copy()


def design_of_first_release(stored: Mapping[str, Any]) -> Design:
    """Make a ``Design`` with no features, and with the items' scale that the first release kept in its solver."""
    data = stored["interactions_"]
    no_features = csr_array((len(data.items), 0))
    design = Design(data, no_features, stored["popularity_scaling"], stored["popularity_weighting"])
    vars(design)["scale"] = stored["_solver"].scale  # fills the cached property, since the class is frozen
    return design
