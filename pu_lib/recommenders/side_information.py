"""Side information: item features, dislikes and the strengths of likes, in the form that the models take."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from pu_lib._common import check_positive, compact_csr, option, warn
from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.item_features import check_features
from pu_lib.recommenders.settings import side_axes


def with_features(data: Interactions, table: pd.DataFrame | None) -> tuple[Interactions, csr_array]:
    """Give the data with the table's other items appended, and the features as an items x features matrix."""
    if table is None:
        return data, csr_array((len(data.items), 0))
    check_features(table, data.items)

    # Items that only the table has join the catalogue, with no likes.
    new_items = table.index[~table.index.isin(data.items)]
    items = data.items.append(new_items)
    matrix = data.matrix.copy()
    matrix.resize(len(data.users), len(items))

    # The log may hold likes of items that were cut from the catalogue. Those must not come back with the items.
    log = data.log
    if log is not None:
        is_like_of_cut_item = log["like"] & ~log["item"].isin(data.items)
        log = log[~is_like_of_cut_item]

    features = table.astype(float).reindex(items, fill_value=0)  # an item that the table lacks gets zeros
    return replace(data, matrix=matrix, items=items, log=log), compact_csr(features.to_numpy())


def check_power(name: str, value: object) -> None:
    """Refuse an exponent that is not from -1 to 1."""
    if not isinstance(value, Real) or not -1 <= float(value) <= 1:
        raise ValueError(f"{name} must be a number from -1 to 1, not {value!r}.")


def check_side_settings(feature_weight: object, dislike_weight: object, strength_power: object) -> None:
    """Refuse a weight under 0, or a power outside its range."""
    for name, weight in {"feature_weight": feature_weight, "dislike_weight": dislike_weight}.items():
        if weight != 0:
            check_positive(f"{name} (unless 0)", weight)
    check_power("strength_power", strength_power)


def warn_of_settings_without_effect(
    given: Mapping[str, object], data: Interactions, has_features: bool
) -> None:
    """Warn of each setting that was given for a kind of side information that the data lacks."""
    usable = side_axes(data, has_features)
    needs = {"feature_weight": "item features", "dislike_weight": "dislikes", "strength_power": "strengths"}
    for name, needed in needs.items():
        if given.get(name) and name not in usable:
            warn(f"{option(name)} has no effect, since there are no {needed}.")


def weighted_likes(data: Interactions, power: float) -> csr_array:
    """Weigh each like by (its strength / the geometric mean of its user's strengths) ** power, or else by 1."""
    if not power or data.strengths is None:
        return data.matrix

    # In logarithms, a geometric mean is a plain mean, a ratio is a difference, and a power is a product.
    log_strengths = data.strengths.copy()
    log_strengths.data = np.log(log_strengths.data)
    n_likes = np.diff(log_strengths.indptr)
    mean_by_user = log_strengths.sum(axis=1) / np.maximum(n_likes, 1)
    log_ratios = log_strengths.data - np.repeat(mean_by_user, n_likes)

    weights = log_strengths  # the same cells, with new values
    weights.data = np.exp(power * log_ratios)
    return weights


def stacked(likes: csr_array, *further: csr_array) -> csr_array:
    """Give the users' rows, and under them every row of the further matrices that is not empty."""
    parts = [likes]
    for matrix in map(compact_csr, further):
        filled_rows = np.flatnonzero(np.diff(matrix.indptr))
        parts.append(matrix[filled_rows])
    return compact_csr(vstack(parts, format="csr"))
