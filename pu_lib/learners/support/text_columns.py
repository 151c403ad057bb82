"""Saying which column holds text, where NumPy says only "could not convert string to float"."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from pu_lib._common import Matrix

# What NumPy, pandas and scikit-learn say of text where they need numbers.
ABOUT_TEXT = re.compile(r"could not convert string|Cannot cast \w+ dtype to float|arrays of bytes/strings")


def first_words(X: Matrix) -> dict[object, str]:
    """For each column that has one, the first text that is no number."""
    words = {}
    for name, column in pd.DataFrame(X).select_dtypes(exclude=["number", "bool"]).astype(object).items():
        texts = column[[isinstance(value, str) for value in column]]
        if len(unreadable := texts[pd.to_numeric(texts, errors="coerce").isna()]):
            words[name] = str(unreadable.iloc[0])
    return words


@contextmanager
def naming_text_columns(X: Matrix) -> Iterator[None]:
    """Reword an error about text in X, whether it is ours or an inner estimator's."""
    try:
        yield
    except ValueError as error:
        if not (ABOUT_TEXT.search(str(error)) and (words := first_words(X))):
            raise
        # A pipeline may read some of the text columns. The error then quotes the one that it cannot.
        name = next((name for name in words if repr(words[name]) in str(error)), next(iter(words)))
        raise ValueError(
            f"Column {name!r} of X holds text, such as {words[name][:40]!r}, where numbers are needed. "
            "Drop that column, or turn it into numbers, as pandas.get_dummies and OneHotEncoder do."
        ) from error
