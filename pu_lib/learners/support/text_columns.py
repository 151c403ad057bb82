"""Saying which column holds text, where NumPy says only "could not convert string to float"."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from pu_lib._common import Matrix

# What NumPy, pandas and scikit-learn say of text where they need numbers.
ABOUT_TEXT = re.compile(r"could not convert string|Cannot cast \w+ dtype to float|arrays of bytes/strings")


def first_texts(X: Matrix) -> dict[object, str]:
    """Return, for each column that has one, the first text that cannot be read as a number."""
    other_columns = pd.DataFrame(X).select_dtypes(exclude=["number", "bool"]).astype(object)
    examples = {}
    for name, column in other_columns.items():
        texts = column[[isinstance(value, str) for value in column]]
        unreadable = texts[pd.to_numeric(texts, errors="coerce").isna()]
        if len(unreadable):
            examples[name] = str(unreadable.iloc[0])
    return examples


@contextmanager
def naming_text_columns(X: Matrix) -> Iterator[None]:
    """Reword an error about text in X, whether it is ours or an inner estimator's."""
    try:
        yield
    except ValueError as error:
        if not ABOUT_TEXT.search(str(error)):
            raise
        examples = first_texts(X)
        if not examples:
            raise
        # A pipeline may read some of the text columns. The error then quotes the one that it cannot.
        quoted = [name for name, text in examples.items() if repr(text) in str(error)]
        name = quoted[0] if quoted else next(iter(examples))
        raise ValueError(
            f"Column {name!r} of X holds text, such as {examples[name][:40]!r}, where numbers are needed. "
            "Drop that column, or turn it into numbers, as pandas.get_dummies and OneHotEncoder do."
        ) from error
