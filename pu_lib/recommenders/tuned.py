"""Choosing any recommender's settings on likes that are hidden from it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from math import ceil
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.model_selection import ParameterGrid
from sklearn.utils.validation import check_is_fitted

from pu_lib._common import Array, Ids, Matrix, Randomness, check_count, progress, warn, whole_seed
from pu_lib.datasets.interactions import By, Interactions, as_list
from pu_lib.evaluation.hold_out import HoldOut, hold_out
from pu_lib.evaluation.search import Axis, Quality, Setting, Trials, along, best_setting, search
from pu_lib.evaluation.validation import (
    USERS_TO_CHOOSE,
    check_recommender,
    evaluate,
    fitted_copy,
    users_tested,
)
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.baselines import Popularity
from pu_lib.recommenders.settings import arguments, axes_of, with_setting

# Both ours. Data with fewer users gets up to three random splits, whose mean is steadier than one split.
ENOUGH_USERS = 1500
MOST_SPLITS = 3


def validation_splits(data: Interactions, by: By = "random", random_state: Randomness = 0) -> list[HoldOut]:
    """Make the splits on which settings are compared. Only random splits can differ, so the others are one."""
    seed = whole_seed(random_state)
    n_splits = min(MOST_SPLITS, ceil(ENOUGH_USERS / len(data.users))) if by == "random" else 1
    return [hold_out(data, [seed, 1 + number], by=by) for number in range(n_splits)]


def validation_quality(
    model: Recommender, splits: list[HoldOut], features: pd.DataFrame | None = None
) -> Quality:
    """Make the function that a search calls: it takes a setting, and gives its mean nDCG@10 over the splits."""

    def ndcg_in(split: HoldOut, setting: Setting) -> float:
        fitted = fitted_copy(with_setting(model, setting), split, features)
        return evaluate(fitted, split)["ndcg10"].mean()

    def quality(setting: Setting) -> float:
        return float(np.mean([ndcg_in(split, setting) for split in splits]))

    return quality


@dataclass(eq=False, repr=False)
class Tuned(Recommender):
    """Any recommender, at the settings that do best on a validation split of the data that it is fitted to.

    A validation split hides a fifth of the training rows. So inside ``compare`` the test plays no part in the
    choice. Each trial fits the model at one setting and measures nDCG@10. The best is then fitted to all rows.

    Parameters
    ----------
    model : Recommender
        It is copied. The parameters that are not searched keep its values.
    space : dict of parameter to list of values, optional
        Each list is in order, and it warns if the best number is at an end. ``model__name`` is a parameter of
        a model inside ``model``. If the budget cannot cover every combination, the search starts in the middle
        and steps towards better settings. Our own models need no space: they know their settings, and the
        search goes on in any direction that helps.
    budget : int
        The most trials. Give rivals the same.
    by : {"random", "time", "date"}, optional
        How to split, as in ``hold_out``. By default it is as the data was cut from its test, or else at random.
    random_state : int
        Seeds the split.

    Attributes
    ----------
    best_params_ : dict
        The chosen setting.
    best_model_ : Recommender
        The model at that setting, fitted to all the data.
    trials_ : DataFrame
        Each setting that was tried, in order, with its ``ndcg10``.

    Examples
    --------
    >>> import numpy as np
    >>> from pu_lib import Interactions, Neighbours, Tuned
    >>> two_tastes = Interactions(np.kron(np.eye(2), np.ones((30, 10))), range(60), range(20))
    >>> Tuned(Neighbours(), budget=3).fit(two_tastes).trials_["n_neighbors"].tolist()
    [32, 64, 16]
    """

    model: Recommender
    space: Mapping[str, Any] | None = None
    _: KW_ONLY
    budget: int = 12
    by: By | None = None
    random_state: int = 0

    def learn(self, data: Interactions) -> None:
        check_recommender(self.model, "model")
        check_count("budget", self.budget)

        # 1. Hide some likes, to compare settings on.
        by = self.by or data.cut_by
        splits = validation_splits(data, by, self.random_state)
        check_enough_users(splits)

        # 2. Try settings.
        features = self._feature_table(data)
        quality = validation_quality(self.model, splits, features)
        if self.space is None:
            axes = self._own_axes(data, has_features=features is not None, by=by)
            trials = search(quality, axes, self.budget)
        else:
            trials = try_lists(quality, self.space, self.budget)
        self.trials_ = pd.DataFrame(arguments(setting) | {"ndcg10": ndcg} for setting, ndcg in trials)

        # 3. Fit the best one to all the data.
        self.best_params_ = arguments(best_setting(trials))
        self.best_model_ = self._fit_inner(with_setting(self.model, self.best_params_), data)

    def score_known(self, rows: Array) -> Matrix:
        return self.best_model_.score_known(rows)

    def score_new(self, liked: csr_array) -> Matrix:
        return self.best_model_.score_new(liked)

    def recommend_new(self, liked: Ids, n: int = 10) -> pd.DataFrame:
        check_is_fitted(self, "interactions_")
        return self.best_model_.recommend_new(liked, n)

    def _own_axes(self, data: Interactions, has_features: bool, by: By) -> dict[str, Axis]:
        """Give the axes of one of our models. For any other model, ask for a space."""
        axes = axes_of(self.model, data, has_features, by)
        if axes or type(self.model) is Popularity:  # with no dates, popularity has nothing to choose
            return axes
        names = ", ".join(self.model.get_params()) or "none, since its __init__ takes none"
        raise ValueError(
            f"Say which settings of {type(self.model).__name__} to try, as in Tuned(model, {{name: [1, 3, 10]}}). "
            f"The names are: {names}."
        )


def check_enough_users(splits: list[HoldOut]) -> None:
    """Refuse splits that test nobody, and warn if they test too few users to choose well."""
    if any(split.hidden.nnz == 0 for split in splits):
        raise ValueError("The data is too small to tune on: no like can be hidden. A user needs five rows.")
    n_users = len(users_tested(splits))
    if n_users < USERS_TO_CHOOSE:
        warn(f"Only {n_users} users can be tested, so luck chooses the settings.")


def try_lists(quality: Quality, space: Mapping[str, Any], budget: int) -> Trials:
    """Try settings from the caller's lists: every combination if the budget allows, and else by a search."""
    if not isinstance(space, Mapping) or not all(map(as_list, space.values())):
        raise ValueError(f'space must be a dict of lists, such as {{"size": [1, 3, 10]}}, not {space!r}.')
    lists = {name: as_list(values) for name, values in space.items()}
    grid = ParameterGrid(lists)
    if len(grid) <= budget:
        trials = [(setting, quality(setting)) for setting in progress(grid, "trying settings")]
    else:
        axes = {name: along(values) for name, values in lists.items()}
        trials = search(quality, axes, budget)

    for name, best in best_setting(trials).items():
        if needs_a_longer_list(name, lists[name], trials):
            warn(f"Tuned chose {name}={best}, at an end of its list. Try beyond it.")
    return trials


def needs_a_longer_list(name: str, values: list[Any], trials: Trials) -> bool:
    """Say whether a better value of this setting may lie beyond the end of its list."""
    best = best_setting(trials)[name]
    is_number = isinstance(best, Real) and not isinstance(best, bool)
    is_at_an_end = best is values[0] or best is values[-1]
    if not (is_number and is_at_an_end):
        return False

    # In a list with no negative number, 0 means "off", and nothing lies beyond it.
    has_negatives = any(isinstance(value, Real) and value < 0 for value in values)
    if best == 0 and not has_negatives:
        return False

    # If another value did just as well, the scores are not rising towards the end.
    best_ndcg = max(ndcg for _, ndcg in trials)
    of_other_values = [ndcg for setting, ndcg in trials if setting[name] is not best]
    return bool(of_other_values) and max(of_other_values) < best_ndcg - 1e-12
