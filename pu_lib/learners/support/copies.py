"""Finding copies of rows that chance cannot explain, such as those in a bootstrap sample.

A model has in effect seen a held-out row if it was trained on a copy of it, so such copies must share a
fold. But in a table of flags or categories, different people have equal rows by chance. Those are separate
observations, and holding them all out together would hide their category from the model.
"""

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype
from scipy.sparse import csc_array, issparse

from pu_lib._common import Array, Matrix, compact_csr

# These limits are our choices.
MOST_LEVELS = 12  # a column of numbers with no more different values than this is a flag or a category
MOST_ROWS_PER_KIND = 10  # a table whose rows are repeated more often, on average, is a table of categories
MOST_WORDS_IN_A_NAME = 5  # a longer text is a document, and not the name of a category
RARE = 0.01  # a row is rare if chance would give it fewer copies than this
TIMES_CHANCE = 10  # rare rows must be copied this many times more often than chance would have it


def copy_groups(X: Matrix) -> Array:
    """Return a group number for each row, counting from 0. Only copies that chance cannot explain share one."""
    table, holds_text, has_document = encode(X)
    n_rows = table.shape[0]
    groups = np.arange(n_rows)

    kind_of_row = number_equal_rows(table)
    _, first_rows, counts = np.unique(kind_of_row, return_index=True, return_counts=True)
    if len(counts) == n_rows or counts.mean() > MOST_ROWS_PER_KIND:
        return groups

    # How many copies of each kind of row would chance give? Nobody writes a whole document again by chance.
    expected_copies = n_rows * chance_of_each_row(table[first_rows], holds_text)
    expected_copies[has_document[first_rows]] = 0
    is_rare = expected_copies < RARE
    is_unexplained = is_rare & (counts > 1)
    if is_unexplained.sum() <= TIMES_CHANCE * expected_copies[is_rare].sum():
        return groups

    # Each unexplained copy joins the group of the first row of its kind.
    joins = is_unexplained[kind_of_row]
    groups[joins] = first_rows[kind_of_row[joins]]
    return pd.factorize(groups)[0]


def encode(X: Matrix) -> tuple[Matrix, Array, Array]:
    """Return X as numbers, flags for the columns that held text, and flags for the rows that hold a document."""
    if issparse(X) or (isinstance(X, np.ndarray) and X.dtype == float and X.ndim == 2):
        table = compact_csr(X) if issparse(X) else X
        return table, np.zeros(X.shape[1], dtype=bool), np.zeros(X.shape[0], dtype=bool)

    frame = pd.DataFrame(X).infer_objects()
    table = np.empty(frame.shape)
    holds_text = np.zeros(frame.shape[1], dtype=bool)
    has_document = np.zeros(len(frame), dtype=bool)
    for position, (_, column) in enumerate(frame.items()):
        if is_numeric_dtype(column):
            table[:, position] = column.to_numpy(dtype=float, na_value=np.nan)
            continue
        codes, texts = pd.factorize(pd.Series([str(value) for value in column]))
        table[:, position] = codes
        holds_text[position] = True
        if not isinstance(column.dtype, pd.CategoricalDtype):
            n_words = np.array([len(text.split()) for text in texts])
            is_document = n_words > MOST_WORDS_IN_A_NAME
            # A question's few possible answers may be long too, but they are repeated far more often.
            if len(column) <= MOST_ROWS_PER_KIND * len(texts):
                has_document |= is_document[codes]
    return table, holds_text, has_document


def number_equal_rows(table: Matrix) -> Array:
    """Number the different rows of a dense or CSR table 0, 1, ..., and return each row's number."""
    if isinstance(table, np.ndarray):
        contents = (row.tobytes() for row in table)
    else:
        spans = map(slice, table.indptr[:-1], table.indptr[1:])
        contents = (table.indices[span].tobytes() + table.data[span].tobytes() for span in spans)
    hashes = np.array([hash(content) for content in contents])
    return pd.factorize(hashes)[0]


def share_of_equals(values: Array, total: int) -> Array:
    """Return, for each value, the number of values that equal it, divided by ``total``."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[inverse] / total


def chance_of_each_row(distinct_rows: Matrix, holds_text: Array) -> Array:
    """Estimate the chance that a new row equals each of these rows.

    The flags and categories count together as one variable, because they may depend on each other, as
    one-hot columns do. Each other column counts as independent. Its zeros are ignored, since they are common.
    """
    n_rows = distinct_rows.shape[0]
    columns = csc_array(distinct_rows)
    chance = np.ones(n_rows)
    is_category = np.ones(columns.shape[1], dtype=bool)
    has_many_entries = np.diff(columns.indptr) > MOST_LEVELS
    for position in np.flatnonzero(has_many_entries & ~holds_text):
        span = slice(columns.indptr[position], columns.indptr[position + 1])
        values = columns.data[span]
        if len(np.unique(values)) > MOST_LEVELS:
            is_category[position] = False
            chance[columns.indices[span]] *= share_of_equals(values, n_rows)

    combination = number_equal_rows(compact_csr(columns[:, is_category]))
    return chance * share_of_equals(combination, n_rows)
