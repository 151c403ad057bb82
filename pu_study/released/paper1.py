"""``pu_lib.study.paper1``, as released notebooks call it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pu_lib import Interactions
from pu_study.paper1.folds import Fold
from pu_study.paper1.protocol import *  # noqa: F403
from pu_study.paper1.protocol import cross_validate, draw_users


def on_a_sample(
    datasets: Mapping[str, Interactions], methods: Mapping[Any, Any], n_users: int, seed: int, **options: Any
) -> pd.DataFrame:
    """``cross_validate`` on a seeded draw of users from each data set, with popularity beside the methods."""
    methods = {**methods, ("popularity", 0): Fold.popularity}
    return pd.concat(
        cross_validate(data, draw_users(data, n_users, seed), methods, seed=seed, **options).assign(
            dataset=name
        )
        for name, data in datasets.items()
    )
