"""A column of text, as ids or as numbers.

Throughout the reader, a column is a categorical Series with line numbers as its index. It keeps each distinct
text once, and a code for each row. So a text is parsed once, however many rows hold it.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from pu_lib._common import Array
from pu_lib.datasets.tables.errors import TableError

SPREADSHEET_ERROR = r"#(N/A|NV|[A-Z/0]+[!?])"
NO_VALUE = re.compile(rf"|NULL|\\N|N/A|n/a|NaN|<NA>|-{{3,}}|{SPREADSHEET_ERROR}")
# These could be somebody's name, but not a number or a date.
NO_MEASUREMENT = re.compile(rf"{NO_VALUE.pattern}|(?i:na|nan|nat|null|none)|-|0000-00-00.*")
WHOLE_NUMBER = re.compile(r"(-?\d+)([.,]00?)?")
ROUNDED_ID = re.compile(r"\d[.,]\d+[eE]\+\d\d")
LONGEST_NUMBER = 200  # in characters; a much longer one would overflow a float


def number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    """Match a number with this decimal sign. Apostrophes and spaces may group its thousands too."""
    has_a_digit = rf"(?=[{decimal}]?\d)"
    grouped = rf"[1-9]\d{{0,2}}([{thousands}'’\s]\d{{3}})+"
    fraction = rf"([{decimal}]\d*)?"
    exponent = r"([eE][+-]?\d\d?)?"
    return re.compile(rf"[+-]?{has_a_digit}({grouped}|\d*){fraction}{exponent}")


NUMBER_WITH = {".": number_pattern(".", ","), ",": number_pattern(",", ".")}


def tidy(text: str) -> str:
    """Drop spaces and invisible characters around a text, and spell each space and accent in one way."""
    bare = text.strip().strip("\ufeff\u200b").strip()
    return unicodedata.normalize("NFC", bare.replace("\xa0", " "))


def respelled(codes: Array, texts: Iterable[str], spell: Callable[[str], str]) -> pd.Categorical:
    """Make a column whose row i holds ``spell(texts[codes[i]])``. Texts that become equal are merged."""
    new_texts = np.fromiter(map(spell, texts), dtype=object)
    new_code_of, distinct = pd.factorize(new_texts)
    return pd.Categorical.from_codes(new_code_of.astype(np.int32)[codes], distinct)


def texts_of(column: pd.Series) -> list[str]:
    """Give a column's distinct texts."""
    return column.cat.categories.tolist()


def rows_where(column: pd.Series, holds: Callable[[str], object]) -> Array:
    """Tell for each row whether ``holds`` is true of its text."""
    by_text = np.fromiter(map(bool, map(holds, texts_of(column))), dtype=bool)
    if not by_text.any():  # the usual case, which needs no look at the rows
        return np.zeros(len(column), dtype=bool)
    return by_text[column.cat.codes]


def matches(column: pd.Series, pattern: re.Pattern[str]) -> Array:
    """Tell for each row whether its whole text matches."""
    return rows_where(column, pattern.fullmatch)


def refusal(column: pd.Series, text: str, cause: str, keyword: str | None = None) -> TableError:
    """Make the error for a bad cell, with the first line that holds its text."""
    cell = repr(text[:40]) if text else "the cell"
    first_line = (column == text).idxmax()
    return TableError(f"{cell} in column {column.name!r} {cause}", first_line, keyword)


def plain_id(text: str) -> str:
    """Drop the ``.0`` from a whole number."""
    whole = WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def parse_ids(column: pd.Series) -> pd.Categorical:
    """Give a column's ids, as text, with sorted categories."""
    texts = texts_of(column)
    for text in texts:
        if "\n" in text:
            raise refusal(column, text, "runs over several lines. Is a double quote not closed?")
        if ROUNDED_ID.fullmatch(text):
            raise refusal(column, text, "is a long id that a spreadsheet rounded. Store ids as text.")
    # pandas saves whole numbers as 1.0 if one is missing, so among whole numbers 1.0 is 1.
    are_whole_numbers = all(map(WHOLE_NUMBER.fullmatch, texts))
    ids = respelled(column.cat.codes, texts, plain_id if are_whole_numbers else str)
    return ids.reorder_categories(ids.categories.sort_values())


def only_reading(
    column: pd.Series, readings: list[Array], is_likely: Callable[[Array], bool], kind: str, keyword: str
) -> Array:
    """Give a value for each row, if the column can be read in only one way.

    A reading, such as "the day comes first", has a value for each distinct text, and NaN where it fails. Of the
    readings that never fail, the likely ones must all agree. ``keyword`` is the option that settles a doubt.
    """
    texts = texts_of(column)
    failures = [pd.isna(values) for values in readings]
    fitting = [values for values, failed in zip(readings, failures, strict=True) if not failed.any()]
    if not fitting:
        fewest_failures = min(failures, key=np.sum)
        misfit = fewest_failures.argmax()
        if all(failed[misfit] for failed in failures):
            raise refusal(column, texts[misfit], f"is not a {kind}.", None if kind == "number" else keyword)
        raise refusal(column, texts[misfit], f"is written unlike the other {kind}s. Write them all alike.")

    likely = [values for values in fitting if is_likely(values)]
    best, *others = likely or fitting
    for other in others:
        differing = np.flatnonzero(other != best)
        if len(differing):
            first = differing[0]
            meanings = sorted([str(best[first])[:10], str(other[first])[:10]])
            raise refusal(column, texts[first], f"is ambiguous: it may be {' or '.join(meanings)}.", keyword)
    return best[column.cat.codes]


def is_number(text: str) -> bool:
    """Tell whether a text is a number, with either decimal sign."""
    return any(pattern.fullmatch(text) for pattern in NUMBER_WITH.values())


def number_in(text: str, decimal: str) -> float:
    """Read a number that has this decimal sign, or give NaN."""
    if len(text) >= LONGEST_NUMBER or not NUMBER_WITH[decimal].fullmatch(text):
        return np.nan
    ungrouped = re.sub(rf"[^\d{decimal}eE+-]", "", text)
    return float(ungrouped.replace(decimal, "."))


def number_readings(texts: list[str], decimal: str | None) -> list[Array]:
    """Read the texts with the given decimal sign, or else once with each."""
    # A column of epoch times has as many texts as rows, so plain digits take a quick way.
    if all(map(str.isdecimal, texts)) and max(map(len, texts)) < LONGEST_NUMBER:
        return [np.array(texts, dtype=float)]
    signs = [decimal] if decimal else list(NUMBER_WITH)
    return [np.array([number_in(text, sign) for text in texts]) for sign in signs]


def parse_numbers(column: pd.Series, decimal: str | None = None, are_counts: bool = False) -> Array:
    """Give a number for each row. Whether 1.200 is 1.2 or 1200 is settled once, for the whole column."""

    def is_likely(numbers: Array) -> bool:
        return are_counts and not (numbers % 1).any()

    readings = number_readings(texts_of(column), decimal)
    return only_reading(column, readings, is_likely, "number", "decimal")
