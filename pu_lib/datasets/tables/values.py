"""A column of text, as ids or as numbers. A column is a categorical Series, with line numbers as its index."""

import math
import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from pu_lib._common import Array
from pu_lib.datasets.tables.files import TableError

NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[.,'’\s])\d{3}((?P=mark)\d{3})*((?!(?P=mark))[.,]\d+)?")
DECIMAL_OR_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
NO_VALUE = re.compile(
    r"|NULL|\\N|N/A|n/a|NaN|<NA>|-{3,}|#(N/A|NV|[A-Z/0]+[!?])"
)  # the last are a spreadsheet's errors
WHOLE = re.compile(r"-?\d+([.,]00?)?")
ROUNDED_ID = re.compile(r"\d[.,]\d+[eE]\+\d\d")


def tidy(text: str) -> str:
    """With no spaces or invisible marks around it, and each space and accent spelled one way."""
    return unicodedata.normalize("NFC", text.strip().strip("\ufeff\u200b").strip().replace("\xa0", " "))


def as_categorical(codes: Array, texts: Iterable[str], sort: bool = False) -> pd.Categorical:
    """Row i holds ``texts[codes[i]]``, and texts may repeat."""
    new_codes, distinct = pd.factorize(np.fromiter(texts, dtype=object), sort=sort)
    return pd.Categorical.from_codes(new_codes.astype(np.int32)[codes], distinct)


def texts_of(column: pd.Series) -> list[str]:
    return column.cat.categories.tolist()


def by_row(column: pd.Series, values: Iterable[object]) -> Array:
    """From a value for each of the column's texts to one for each row."""
    return np.asarray(values)[column.cat.codes]


def matches(column: pd.Series, pattern: re.Pattern[str]) -> Array:
    return by_row(column, [bool(pattern.fullmatch(text)) for text in texts_of(column)])


def refusal(column: pd.Series, text: str, role: str, cause: str, keyword: str | None = None) -> TableError:
    cause = f"the {role} {text[:40]!r} {cause}" if text else f"the {role} is empty."
    return TableError(cause, (column == text).idxmax(), keyword if text else None)


def plain_ids(texts: list[str]) -> list[str]:
    """pandas saves whole numbers as 1.0 if one is missing, so among whole numbers 1.0 is 1."""
    return [re.split("[.,]", text)[0] for text in texts] if all(map(WHOLE.fullmatch, texts)) else texts


def parse_ids(column: pd.Series, role: str) -> pd.Categorical:
    for text in texts_of(column):
        if "\n" in text:
            raise refusal(column, text, role, "runs over several lines. Is a double quote not closed?")
        if ROUNDED_ID.fullmatch(text):
            raise refusal(column, text, role, "is a long id that a spreadsheet rounded. Store ids as text.")
    return as_categorical(column.cat.codes.to_numpy(), plain_ids(texts_of(column)), sort=True)


def is_number(text: str) -> bool:
    return bool(NUMBER.fullmatch(text) or GROUPED.fullmatch(text))


def decimal_marks(texts: list[str], in_sheet: bool) -> set[str]:
    """The marks that some number shows to be decimal. Both 4,5 and 1.234.567 show a comma."""
    shown = set()
    for text in texts:
        is_number_cell = in_sheet and "," not in text and not text.endswith("0")
        is_clear = is_number_cell or not DECIMAL_OR_GROUPED.fullmatch(text)
        if is_clear and is_number(text) and (marks := re.findall("[.,]", text)):
            shown.add(marks[-1] if marks.count(marks[-1]) == 1 else ".,".replace(marks[-1], ""))
    return shown


def parse_numbers(
    column: pd.Series, role: str, in_sheet: bool, decimal: str | None = None, are_counts: bool = False
) -> Array:
    """A number for each text. Whether 1.200 is 1.2 or 1200 is settled once, for the whole column."""
    texts = texts_of(column)
    if all(map(str.isdecimal, texts)) and max(map(len, texts)) < 300:  # for speed: epoch times all differ
        return np.array(texts, dtype=float)
    marks = {decimal} if decimal else decimal_marks(texts, in_sheet)
    # Some programs write every number with three decimals, and counts then all end in 000.
    are_whole = are_counts and not marks and not all(text[-4:] in (".000", ",000") for text in texts)

    def parse(text: str) -> float:
        plain, grouped = text, GROUPED.fullmatch(text)
        if DECIMAL_OR_GROUPED.fullmatch(text) and not (len(marks) == 1 or are_whole):
            cause = "is ambiguous: its mark may be decimal, or may group thousands, and no row settles it."
            raise refusal(column, text, role, cause, "decimal")
        if grouped and not (DECIMAL_OR_GROUPED.fullmatch(text) and grouped["mark"] in marks):
            plain = text.replace(grouped["mark"], "")
        if not NUMBER.fullmatch(plain) or not math.isfinite(number := float(plain.replace(",", "."))):
            raise refusal(column, text, role, "is not a number. Correct it, or rename the column.")
        return number

    return np.array([parse(text) for text in texts])
