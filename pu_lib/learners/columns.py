"""Turning rows into numbers, for the steps of ``TwoStep`` and ``SAREM`` that the caller's estimator does not do.

The caller's pipeline may read text and NaN, but naive Bayes and the model of the propensity cannot.
"""

from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from sklearn.base import BaseEstimator, clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.utils import _safe_indexing as take
from sklearn.utils import check_array

from pu_lib._common import Array, Matrix
from pu_lib.learners.base import as_rows
from pu_lib.learners.support.text_columns import naming_text_columns


def column_positions(learner: BaseEstimator, columns: Any, name: str) -> list[int] | None:
    """Return the positions of the named or numbered columns. ``name`` is the setting's, for messages."""
    if columns is None:
        return None
    names = list(getattr(learner, "feature_names_in_", []))
    width = getattr(learner, "n_features_in_", 0)
    wanted = [columns] if np.ndim(columns) == 0 else list(columns)
    if not wanted:
        raise ValueError(f"{name} is empty. If labelling depends on no column, use ElkanNoto.")

    positions = []
    for column in wanted:
        is_position = isinstance(column, Integral) and not isinstance(column, bool)
        if is_position and -width <= column < width:
            positions.append(int(column) % width)  # -1 is the last column
        elif not is_position and column in names:
            positions.append(names.index(column))
        else:
            known = f" or one of {names}" if names else ""
            raise ValueError(f"{name} holds {column!r}, which is not a position under {width}{known}.")
    return positions


def holds_numbers(X: Matrix) -> bool:
    """Return whether X is a table in which every column has a numeric type."""
    kinds = X.dtypes if isinstance(X, pd.DataFrame) else [getattr(X, "dtype", object)]
    return all(map(is_numeric_dtype, kinds)) and X.ndim == 2


def as_frame(X: Matrix) -> pd.DataFrame:
    """Return X as a DataFrame in which each column has its own type, and a name that is text."""
    return pd.DataFrame(X).infer_objects().rename(columns=str)


def stored_values(X: Matrix) -> Array:
    """Return the array that holds a dense or sparse table's values. Changing it changes the table."""
    return X if isinstance(X, np.ndarray) else X.data


class AsNumbers:
    """Turn the rows, or some of their columns, into floats, with 0 for NaN.

    Rows that hold text go through all but the last step of a pipeline. If there is none, or if only
    some columns are wanted, each value of a text column becomes a flag.
    """

    def __init__(self, estimator: BaseEstimator, columns: list[int] | None = None) -> None:
        self.estimator = estimator
        self.columns = columns

    def fit(self, X: Matrix, s: Array) -> Self:
        """Learn whatever turns the text into numbers."""
        X = self._chosen(X)
        if holds_numbers(X):
            self.encoder_ = FunctionTransformer()
        elif self.columns is None and isinstance(self.estimator, Pipeline) and len(self.estimator) > 1:
            self.encoder_ = clone(self.estimator[:-1]).fit(X, s.astype(int))
        else:
            numbers = "passthrough", make_column_selector(dtype_include=["number", "bool"])
            flags = make_column_transformer(numbers, remainder=OneHotEncoder(handle_unknown="ignore"))
            self.encoder_ = make_pipeline(FunctionTransformer(as_frame), flags).fit(X)
        stored = stored_values(self._encoded(X))
        if np.isnan(stored).any() and not np.nan_to_num(stored).any():
            raise ValueError(
                "X holds only 0 and NaN, and this learner's own step counts NaN as 0. Impute it."
            )
        return self

    def transform(self, X: Matrix) -> Matrix:
        """Return the rows as a dense or CSR array."""
        with naming_text_columns(X):
            values = self._encoded(self._chosen(X))
        np.nan_to_num(stored_values(values), copy=False, nan=0, posinf=0, neginf=0)
        return values

    def _encoded(self, X: Matrix) -> Matrix:
        """Return a copy of the rows as floats, which may still hold NaN."""
        X = self.encoder_.transform(X)
        return as_rows(check_array(X, accept_sparse="csr", dtype=float, ensure_all_finite=False, copy=True))

    def _chosen(self, X: Matrix) -> Matrix:
        """Return the wanted columns of X."""
        if self.columns is None:
            return X
        table = as_frame(X) if isinstance(X, list) else X
        return take(table, self.columns, axis=1)
