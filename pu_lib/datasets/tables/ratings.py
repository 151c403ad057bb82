"""From a column of ratings, of counts, or of yes and no, to the rows that are likes."""

import re

import numpy as np
import pandas as pd

from pu_lib._common import Array
from pu_lib.datasets.tables.column_names import ACTION_NAMES, COUNT_NAMES, is_named
from pu_lib.datasets.tables.values import is_number, matches, parse_numbers, texts_of
from pu_lib.datasets.tables.yes_and_no import is_yes_or_no, meanings, rows_meaning

NEGATIVE = re.compile(r"-[\d.,]+")  # such as a quantity that was returned


def as_numbers(column: pd.Series, decimal: str | None) -> Array:
    """Give a number for each row. A yes is 1, and a no is 0."""
    column = column.cat.remove_unused_categories()
    if not all(map(is_number, texts_of(column))) and is_yes_or_no(column):
        return rows_meaning(column, "yes").astype(float)
    return parse_numbers(column, decimal, are_counts=is_named(column.name, COUNT_NAMES))


def is_count(name: str) -> bool:
    """Tell by its name whether a column says how often, or when, somebody did something."""
    return is_named(name, COUNT_NAMES, ACTION_NAMES, "weight")


def unknown_words(column: pd.Series) -> list[str]:
    """Give the texts in a column of counts that are no count, date, yes or no."""
    meaning_of = meanings(list(column.unique()), column.name)
    return [text for text, meaning in meaning_of.items() if meaning == "other" and not re.search(r"\d", text)]


def says_no_like(column: pd.Series) -> Array:
    """Tell which rows of a column of counts, or of yes and no, are no likes. An empty column says nothing."""
    if rows_meaning(column, "empty").all():
        return np.zeros(len(column), dtype=bool)
    return rows_meaning(column, "no", "empty") | matches(column, NEGATIVE)
