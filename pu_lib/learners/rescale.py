"""Putting columns on one scale, so that a learner's defaults do not depend on a table's units."""

from typing import Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import normalize

from pu_lib._common import Array, Matrix, compact_csr, dense

# Ours. A table is kept sparse if it is this wide and this empty, whichever container it came in.
WIDE, MOSTLY_ZEROS = 200, 0.9
N_KNOTS = {"range": 2, "rank": 101}  # the least and the greatest value, or every percentile


def n_nonzero(X: Matrix) -> int:
    return int((X != 0).sum())


def with_levels(knots: Array) -> tuple[Array, Array]:
    """The distinct knots, and where each stands among them all, from 0 to 1. Equals share their mean."""
    distinct, counts = np.unique(knots, return_counts=True)
    return distinct, (counts.cumsum() - (counts + 1) / 2) / (len(knots) - 1)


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
        self.sparse_ = X.shape[1] > WIDE and n_nonzero(X) < (1 - MOSTLY_ZEROS) * X.shape[0] * X.shape[1]
        X = self._contained(X)
        if self.sparse_:
            largest = abs(X).max(axis=0).toarray().ravel()
            self.factors_ = np.divide(1, largest, out=np.zeros_like(largest), where=largest > 0)
        elif self.by != "spread":
            knots = np.quantile(X, np.linspace(0, 1, N_KNOTS[self.by]), axis=0).T
            self.knots_ = [with_levels(column) for column in knots]
        Z = self._shaped(X)
        self.mean_ = Z.mean(axis=0)
        variances = (Z * Z).mean(axis=0) - self.mean_**2 if self.sparse_ else Z.var(axis=0)
        if self.by != "spread":
            self.scale_ = np.sqrt(variances.sum()) if variances.sum() > 1e-12 else 1
        else:
            self.scale_ = 1 if self.sparse_ else np.where(np.ptp(Z, axis=0) > 0, np.sqrt(variances), np.inf)
        return self

    def transform(self, X: Matrix) -> Matrix:
        """The rescaled rows."""
        Z = self._shaped(self._contained(X))
        return (Z if self.sparse_ else Z - self.mean_) / self.scale_

    def _contained(self, X: Matrix) -> Matrix:
        return compact_csr(X) if self.sparse_ else np.ascontiguousarray(dense(X))

    def _shaped(self, X: Matrix) -> Matrix:
        if self.sparse_:
            X = compact_csr(X * self.factors_)
            return compact_csr(normalize(X.sign() * abs(X).sqrt())) if self.by == "rank" else X
        if self.by == "spread":
            return X
        return np.column_stack([np.interp(x, *knots) for x, knots in zip(X.T, self.knots_, strict=True)])
