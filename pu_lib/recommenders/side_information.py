"""What a file says beyond likes, as further rows beside the users' own."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, vstack

from pu_lib._common import check_positive, compact_csr, option, warn
from pu_lib.datasets.interactions import Interactions
from pu_lib.datasets.item_features import check_features


def with_features(data: Interactions, table: pd.DataFrame | None) -> tuple[Interactions, csr_array]:
    """The data with the table's other items appended, and an items x features matrix. Unlisted items get zeros."""
    if table is None:
        return data, csr_array((len(data.items), 0))
    check_features(table, data.items)
    items = data.items.append(table.index[~table.index.isin(data.items)])
    matrix = data.matrix.copy()
    matrix.resize(len(data.users), len(items))
    features = compact_csr(table.astype(float).reindex(items, fill_value=0).to_numpy())
    log = None if data.log is None else data.log[~data.log["like"] | data.log["item"].isin(data.items)]
    return replace(data, matrix=matrix, items=items, log=log), features


def check_power(name: str, value: object) -> None:
    if not isinstance(value, Real) or not -1 <= float(value) <= 1:
        raise ValueError(f"{name} must be a number from -1 to 1, not {value!r}.")


def check_weights(feature_weight: object, dislike_weight: object, strength_power: object) -> None:
    for name, weight in {"feature_weight": feature_weight, "dislike_weight": dislike_weight}.items():
        if weight != 0:
            check_positive(f"{name} (unless 0)", weight)
    check_power("strength_power", strength_power)


def warn_of_idle_settings(given: Mapping[str, object], data: Interactions, has_features: bool) -> None:
    needs = {
        "feature_weight": (has_features, "item features"),
        "dislike_weight": (data.dislikes.nnz > 0, "dislikes"),
        "strength_power": (data.strengths is not None, "strengths"),
    }
    for name, (is_there, needed) in needs.items():
        if given.get(name) and not is_there:
            warn(f"{option(name)} has no effect, since there are no {needed}.")


def weighted_likes(data: Interactions, power: float) -> csr_array:
    """Each like's strength over the geometric mean of its user's, to this power. Without strengths, 1."""
    if not power or data.strengths is None:
        return data.matrix
    likes, sizes = data.strengths.copy(), np.diff(data.strengths.indptr)
    likes.data = np.log(likes.data)
    likes.data = np.exp(power * (likes.data - np.repeat(likes.sum(axis=1) / np.maximum(sizes, 1), sizes)))
    return likes


def stacked(likes: csr_array, *further: csr_array) -> csr_array:
    """The users' rows, and under them every row of the further matrices that is not empty."""
    filled = [rows[np.flatnonzero(np.diff(rows.indptr))] for rows in map(compact_csr, further)]
    return compact_csr(vstack([likes, *filled], format="csr"))
