"""Choosing any recommender's settings on likes that are hidden from it."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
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
from pu_lib.evaluation.search import Quality, Setting, Trials, along, best_setting, search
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

# Ours. Fewer users than this get up to three random splits, whose mean is steadier than one.
ENOUGH_USERS, MOST_SPLITS = 1500, 3


def validation_splits(data: Interactions, by: By = "random", random_state: Randomness = 0) -> list[HoldOut]:
    seed = whole_seed(random_state)
    n_splits = min(MOST_SPLITS, -(-ENOUGH_USERS // len(data.users))) if by == "random" else 1
    return [hold_out(data, [seed, 1 + number], by=by) for number in range(n_splits)]


def validation_quality(
    model: Recommender, splits: list[HoldOut], features: pd.DataFrame | None = None
) -> Quality:
    """A function from a setting to its nDCG@10."""

    def quality(setting: Setting) -> float:
        tests = (
            evaluate(fitted_copy(with_setting(model, setting), split, features), split) for split in splits
        )
        return float(np.mean([test["ndcg10"].mean() for test in tests]))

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
        and steps towards better settings. Our own models need no space: their search has no edge.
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
        by = self.by or data.cut_by
        features, splits = self._features_of(data), validation_splits(data, by, self.random_state)
        check_enough_users(splits)
        quality = validation_quality(self.model, splits, *features)
        if self.space is not None:
            trials = try_lists(quality, self.space, self.budget)
        elif (axes := axes_of(self.model, data, bool(features), by)) or type(self.model) is Popularity:
            trials = search(quality, axes, self.budget)
        else:
            raise ValueError(
                f"Say which settings of {type(self.model).__name__} to try, as in Tuned(model, {{name: [1, 3, 10]}}). "
                f"The names are: {', '.join(self.model.get_params()) or 'none, since its __init__ takes none'}."
            )
        self.trials_ = pd.DataFrame(arguments(setting) | {"ndcg10": ndcg} for setting, ndcg in trials)
        self.best_params_ = arguments(best_setting(trials))
        self.best_model_ = with_setting(self.model, self.best_params_).fit(data, *features)

    def score_known(self, rows: Array) -> Matrix:
        return self.best_model_.score_known(rows)

    def score_new(self, liked: csr_array) -> Matrix:
        return self.best_model_.score_new(liked)

    def recommend_new(self, liked: Ids, n: int = 10) -> pd.DataFrame:
        check_is_fitted(self, "interactions_")
        return self.best_model_.recommend_new(liked, n)


def check_enough_users(splits: list[HoldOut]) -> None:
    if any(split.hidden.nnz == 0 for split in splits):
        raise ValueError("The data is too small to tune on: no like can be hidden. A user needs five rows.")
    if (n_users := len(users_tested(splits))) < USERS_TO_CHOOSE:
        warn(f"Only {n_users} users can be tested, so luck chooses the settings.")


def try_lists(quality: Quality, space: Mapping[str, Any], budget: int) -> Trials:
    if not isinstance(space, Mapping) or not all(map(as_list, space.values())):
        raise ValueError(f'space must be a dict of lists, such as {{"size": [1, 3, 10]}}, not {space!r}.')
    lists = {name: as_list(values) for name, values in space.items()}
    if len(grid := ParameterGrid(lists)) <= budget:
        trials = [(setting, quality(setting)) for setting in progress(grid, "trying settings")]
    else:
        trials = search(quality, {name: along(values) for name, values in lists.items()}, budget)
    for name, best in best_setting(trials).items():
        if is_worth_passing(name, lists[name], trials):
            warn(f"Tuned chose {name}={best}, at an end of its list. Try beyond it.")
    return trials


def is_worth_passing(name: str, values: list[Any], trials: Trials) -> bool:
    """Whether the best value is a number at an end of its list, which beats the others and does not mean "off"."""
    best = best_setting(trials)[name]
    if not isinstance(best, Real) or isinstance(best, bool) or not (best is values[0] or best is values[-1]):
        return False
    is_off = best == 0 and not any(isinstance(value, Real) and value < 0 for value in values)
    others = [ndcg for setting, ndcg in trials if setting[name] is not best]
    return not is_off and max(others, default=np.inf) < max(ndcg for _, ndcg in trials) - 1e-12
