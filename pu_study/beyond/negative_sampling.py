"""The search for lesson 15's settings. It trains the code in the lesson's own cells, so there is no second copy."""

from collections.abc import Mapping
from typing import Any

import nbformat
import pandas as pd

from pu_lib import Interactions, hold_out
from pu_lib.evaluation.search import Axis, Setting, search
from pu_lib.recommenders.settings import SCALING
from pu_lib.recommenders.tuned import validation_quality
from pu_study.beyond import contest
from pu_study.runner.locations import SOURCE

LESSON = SOURCE / "notebooks" / "15_negative_sampling.ipynb"

# These numbers are our choices.
# Every model has two settings and the same number of trials, and the sampled ones start at the same point.
BUDGET = 20
DESCENT = {"learning_rate": Axis(0.03, 2, high=0.3), "penalty": Axis(0.06, 2, high=1)}
AXES = {
    "ease": {"regularization": Axis(100, 3)} | SCALING,
    "bpr": DESCENT,
    "in_batch": DESCENT,
    "in_batch_log_q": DESCENT,
}


def lesson_code() -> dict[str, Any]:
    """Run the lesson's cells that are tagged ``parameters`` or ``method``, and give the names that they define."""
    names: dict[str, Any] = {"__name__": LESSON.stem}
    for cell in nbformat.read(LESSON, as_version=4).cells:
        if {"parameters", "method"}.intersection(cell.metadata.get("tags", [])):
            exec(cell.source, names)
    return names


def tune(method: str, train: Interactions, budget: int = BUDGET) -> pd.DataFrame:
    """Give every trial of one method, scored on a validation split of the training likes."""
    model = lesson_code()["MODELS"][method]
    quality = validation_quality(model, [hold_out(train, random_state=1)])
    return contest.as_table(method, search(quality, AXES[method], budget))


def best_settings(trials: pd.DataFrame) -> list[Mapping[str, Setting]]:
    """For each split, give each method's best setting in that split's own search."""
    return [contest.chosen_settings(rows) for _, rows in trials.groupby("split")]
