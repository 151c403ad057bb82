"""Putting columns on one scale, so that a learner's defaults do not depend on a table's units."""

from typing import Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize

from pu_lib._common import Array, Matrix, compact_csr, dense

# Ours. A table is kept sparse if it is this wide and this empty, whichever container it came in.
WIDE = 200  # columns
MOSTLY_ZEROS = 0.9
# A knot is a value at which a column is measured. Values between two knots are placed by interpolation.
N_KNOTS = {"range": 2, "rank": 101}  # the least and the greatest value, or every percentile


def n_nonzero(X: Matrix) -> int:
    """Count the entries of a dense or sparse table that are not 0."""
    return int((X != 0).sum())


def is_wide_and_empty(X: Matrix) -> bool:
    """Return whether a table has so many columns, and so many zeros, that it should be kept sparse."""
    n_rows, n_columns = X.shape
    return n_columns > WIDE and n_nonzero(X) < (1 - MOSTLY_ZEROS) * n_rows * n_columns


def with_levels(knots: Array) -> tuple[Array, Array]:
    """Return the distinct knots, and where each stands among them all, from 0 to 1."""
    distinct, counts = np.unique(knots, return_counts=True)
    mean_position = counts.cumsum() - (counts + 1) / 2  # equal knots share the mean of their positions
    last_position = len(knots) - 1
    return distinct, mean_position / last_position


class Rescale(TransformerMixin, BaseEstimator):
    """Rescale and centre each column.

    A wide table of mostly zeros is not centred, which would fill it. Its columns are divided by their
    largest size, and "rank" then takes square roots and gives each row length 1, as is usual for text.

    Parameters
    ----------
    by : {"spread", "range", "rank"}
        "spread" gives each column variance 1. "range" keeps a column's shape, so that rare extremes
        stand out, and "rank" evens it, so that they cannot swamp the rest. After those two, the
        columns' variances add up to 1.
    """

    def __init__(self, by: Literal["spread", "range", "rank"]) -> None:
        self.by = by

    def fit(self, X: Matrix, y: object = None) -> Self:
        """Measure the columns of a checked array of floats, dense or CSR."""
        self.sparse_ = is_wide_and_empty(X)
        X = self._in_own_format(X)
        if self.sparse_:
            largest = abs(X).max(axis=0).toarray().ravel()
            self.factors_ = np.divide(1, largest, out=np.zeros_like(largest), where=largest > 0)
        elif self.by != "spread":
            quantiles = np.linspace(0, 1, N_KNOTS[self.by])
            knots_by_column = np.quantile(X, quantiles, axis=0).T
            self.knots_ = [with_levels(knots) for knots in knots_by_column]
        levelled = self._levelled(X)
        self.mean_ = levelled.mean(axis=0)
        self.scale_ = self._scale_of(levelled)
        return self

    def transform(self, X: Matrix) -> Matrix:
        """Return the rescaled rows."""
        levelled = self._levelled(self._in_own_format(X))
        centred = levelled if self.sparse_ else levelled - self.mean_
        return centred / self.scale_

    def _in_own_format(self, X: Matrix) -> Matrix:
        """Return X as a sparse or a dense array, whichever ``fit`` chose."""
        return compact_csr(X) if self.sparse_ else np.ascontiguousarray(dense(X))

    def _levelled(self, X: Matrix) -> Matrix:
        """Return X with its values brought to sizes from 0 to 1. "spread" leaves a dense table as it is."""
        if self.sparse_:
            X = compact_csr(X * self.factors_)
            if self.by != "rank":
                return X
            square_roots = X.sign() * abs(X).sqrt()
            return compact_csr(normalize(square_roots))
        if self.by == "spread":
            return X
        columns = []
        for column, (knots, levels) in zip(X.T, self.knots_, strict=True):
            columns.append(np.interp(column, knots, levels))
        return np.column_stack(columns)

    def _scale_of(self, levelled: Matrix) -> Array | float:
        """Return what to divide by: one number for each column, or one for the whole table."""
        if self.sparse_:
            mean_squares = (levelled * levelled).mean(axis=0)
            variances = mean_squares - self.mean_**2
        else:
            variances = levelled.var(axis=0)

        if self.by != "spread":
            total_variance = variances.sum()
            return np.sqrt(total_variance) if total_variance > 1e-12 else 1
        if self.sparse_:
            return 1
        varies = np.ptp(levelled, axis=0) > 0
        return np.where(varies, np.sqrt(variances), np.inf)  # a constant column becomes 0
