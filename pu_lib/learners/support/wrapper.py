"""What the learners that wrap another estimator share: that estimator decides which rows are readable."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn import config_context
from sklearn.base import BaseEstimator, is_classifier
from sklearn.ensemble import StackingClassifier, StackingRegressor, VotingClassifier, VotingRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    has_fit_parameter,
    validate_data,
)

from pu_lib._common import Array, Matrix
from pu_lib.learners.base import PUClassifier, as_rows
from pu_lib.learners.support.text_columns import naming_text_columns


def weight_argument(estimator: BaseEstimator) -> str | None:
    """Return the name under which ``estimator.fit`` takes sample weights, or None if it takes none."""
    if isinstance(estimator, Pipeline):
        name, last_step = estimator.steps[-1]
        inner = weight_argument(last_step)
        return None if inner is None else f"{name}__{inner}"
    if hasattr(estimator, "param_grid") or hasattr(estimator, "param_distributions"):
        return weight_argument(estimator.estimator)  # a search hands on whatever its fit is given
    if isinstance(estimator, VotingClassifier | VotingRegressor | StackingClassifier | StackingRegressor):
        # A vote or a stack hands the weights to all its members, so each of them must take them.
        members = [member for _, member in estimator.estimators]
        members.append(getattr(estimator, "final_estimator", None))
        names = {weight_argument(member) for member in members if member not in (None, "drop")}
        return "sample_weight" if names == {"sample_weight"} else None
    return "sample_weight" if has_fit_parameter(estimator, "sample_weight") else None


def require_probabilities_and_weights(estimator: BaseEstimator) -> None:
    """Refuse an estimator that gives no probabilities, or takes no sample weights."""
    if not (hasattr(estimator, "predict_proba") and weight_argument(estimator)):
        raise ValueError(f"estimator needs predict_proba and sample_weight, and {estimator!r} lacks one.")


def fit_to_flags(
    estimator: BaseEstimator, X: Matrix, positive: Array, weights: Array | None = None
) -> BaseEstimator:
    """Fit a classifier to 1 and 0, or a regressor to +1 and -1. Weights go to one that takes them."""
    targets = positive.astype(int) if is_classifier(estimator) else np.where(positive, 1.0, -1.0)
    name = None if weights is None else weight_argument(estimator)
    if name is None:
        return estimator.fit(X, targets)
    # With routing on, every step would have to ask for the weights, or decline them.
    with config_context(enable_metadata_routing=False):
        return estimator.fit(X, targets, **{name: weights})


def signed_scores(estimator: BaseEstimator, X: Matrix) -> Array:
    """Return the finest score that a fitted estimator offers, which is above 0 where it says positive."""
    if hasattr(estimator, "decision_function"):
        return estimator.decision_function(X)
    if hasattr(estimator, "predict_proba"):
        return estimator.predict_proba(X)[:, 1] - 0.5
    threshold = 0.5 if is_classifier(estimator) else 0  # halfway between the targets of fit_to_flags
    return estimator.predict(X) - threshold


def probabilities(estimator: BaseEstimator, X: Matrix) -> Array:
    """Return the estimator's ``predict_proba``, with a clear error if a column holds text."""
    with naming_text_columns(X):
        return estimator.predict_proba(X)


def holds_objects(X: Matrix) -> bool:
    """Return whether the rows hold text or anything else that is no number."""
    if isinstance(X, list | tuple) and any(isinstance(row, str) for row in X):
        return True  # as an array, each document would take the room of the longest
    return np.asarray(X).dtype.kind in "OSU"  # objects, bytes or text


class Wrapper(PUClassifier):
    """A learner whose ``estimator``, if the caller gave one, gets DataFrames, text and NaN as they came."""

    estimator: BaseEstimator

    def read_training(self, X: Matrix, y: ArrayLike, min_positives: int = 1) -> tuple[Matrix, Array]:
        if self.estimator is None:
            return super().read_training(X, y, min_positives)
        labels = validate_data(self, y=y)
        X = self._pass_on(X, reset=True)
        check_consistent_length(X, labels)
        return X, self._read_labels(labels, min_positives)

    def read_rows(self, X: Matrix) -> Matrix:
        if self.estimator is None:
            return super().read_rows(X)
        check_is_fitted(self)
        return self._pass_on(X, reset=False)

    def _pass_on(self, X: Matrix, reset: bool) -> Matrix:
        """Check the columns of X. Return a DataFrame or text as it came, and other rows as floats."""
        if not issparse(X) and (hasattr(X, "columns") or holds_objects(X)):
            return validate_data(self, X, reset=reset, skip_check_array=True)
        X = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=float, ensure_all_finite=False)
        return as_rows(X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if self.estimator is not None:
            tags.input_tags.allow_nan = get_tags(self.estimator).input_tags.allow_nan
        return tags
