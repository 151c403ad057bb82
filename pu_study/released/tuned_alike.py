"""``tuned_alike``, as the released notebook 11 calls it."""

import pandas as pd

from pu_lib import Interactions, Popularity, Recommender, Tuned
from pu_lib.evaluation.hold_out import By
from pu_lib.evaluation.validation import too_small_to_compare as too_small_to_compare
from pu_lib.recommenders.als import has_implicit
from pu_study.beyond.contest import MODELS


def tuned_models(
    train: Interactions, features: pd.DataFrame | None = None, by: By = "random", budget: int = 12
) -> dict[str, Recommender]:
    """``compare`` now tunes each model as it fits it, so the data is not needed here."""
    methods = ["cf", "ease", "lssvm", *(["als"] if has_implicit() else [])]
    return {"popularity": Popularity()} | {
        name: Tuned(MODELS[name], budget=budget, by=by) for name in methods
    }
