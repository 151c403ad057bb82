"""Paper 1's four methods as plain estimators, and the settings of its tables."""

from typing import Any

from sklearn.feature_selection import SelectKBest
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.tree import DecisionTreeRegressor

from pu_lib import BiasedLSSVM, NeighbourCF, PUClassifier, TwoStep, information_gain
from pu_lib._common import Array, Matrix

PAPER_SETTINGS = {
    "delicious": {"cf": 30, "two_step_cart": 1000, "two_step_lssvm": 1000, "direct_lssvm": 1000},
    "lastfm": {"cf": 10, "two_step_cart": 10, "two_step_lssvm": 15, "direct_lssvm": 15},
}
PAPER_COSTS = (0.9, 0.1)  # C₊ and C₋. These and the settings above are those of Tables I and II.


class MostPopular(PUClassifier):
    """The baseline that the paper lacks. It ignores the labels, and counts the other users who have an item."""

    def learn(self, X: Matrix, s: Array) -> None:
        pass

    def score_rows(self, X: Matrix) -> Array:
        return X.sum(axis=1)


def regression_tree() -> DecisionTreeRegressor:
    """Return an unfitted CART, which is the second step of one of the two-step methods."""
    # The paper gives no stopping rule. Without one, a tree on Delicious often spends 900 levels peeling
    # negatives off a leaf that is 99.9% negative already. docs/methods.md gives the effect on precision.
    return DecisionTreeRegressor(min_impurity_decrease=1e-7, random_state=0)


def on_best_columns(k: int, model: Any) -> Pipeline:
    """Return a pipeline that gives the model only the k columns of highest information gain."""
    return make_pipeline(SelectKBest(information_gain, k=k), model)


def plain_estimator(method: str, k: int) -> Any:
    """Return one of the four methods, unfitted. ``k`` counts neighbours for CF, and features for the others."""
    return {
        "cf": NeighbourCF(k),
        "two_step_cart": TwoStep(on_best_columns(k, regression_tree())),
        "two_step_lssvm": TwoStep(on_best_columns(k, BiasedLSSVM(1, 1))),
        "direct_lssvm": on_best_columns(k, BiasedLSSVM(*PAPER_COSTS)),
    }[method]
