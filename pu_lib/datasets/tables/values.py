"""A column of text, as ids or as numbers. A column is a categorical Series, with line numbers as its index."""

import re
import unicodedata
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from pu_lib._common import Array
from pu_lib.datasets.tables.errors import TableError

NUMBER_WITH = {  # by its decimal mark. Another mark may group the thousands.
    mark: re.compile(
        rf"[+-]?(?=[{mark}]?\d)([1-9]\d{{0,2}}([{other}'’\s]\d{{3}})+|\d*)([{mark}]\d*)?([eE][+-]?\d\d?)?"
    )
    for mark, other in (".,", ",.")
}
# Those with a # are a spreadsheet's errors.
NO_VALUE = re.compile(r"|NULL|\\N|N/A|n/a|NaN|<NA>|-{3,}|#(N/A|NV|[A-Z/0]+[!?])")
WHOLE = re.compile(r"(-?\d+)([.,]00?)?")
ROUNDED_ID = re.compile(r"\d[.,]\d+[eE]\+\d\d")


def tidy(text: str) -> str:
    """With no spaces or invisible marks around it, and each space and accent spelled one way."""
    return unicodedata.normalize("NFC", text.strip().strip("\ufeff\u200b").strip().replace("\xa0", " "))


def respelled(codes: Array, texts: Iterable[str], spell: Callable[[str], str]) -> pd.Categorical:
    """Row i holds ``spell(texts[codes[i]])``."""
    new_codes, distinct = pd.factorize(np.fromiter(map(spell, texts), dtype=object))
    return pd.Categorical.from_codes(new_codes.astype(np.int32)[codes], distinct)


def texts_of(column: pd.Series) -> list[str]:
    return column.cat.categories.tolist()


def matches(column: pd.Series, pattern: re.Pattern[str]) -> Array:
    return np.array([bool(pattern.fullmatch(text)) for text in texts_of(column)])[column.cat.codes]


def refusal(column: pd.Series, text: str, cause: str, keyword: str | None = None) -> TableError:
    cell = repr(text[:40]) if text else "the cell"
    return TableError(f"{cell} in column {column.name!r} {cause}", (column == text).idxmax(), keyword)


def parse_ids(column: pd.Series) -> pd.Categorical:
    """pandas saves whole numbers as 1.0 if one is missing, so among whole numbers 1.0 is 1."""
    for text in (texts := texts_of(column)):
        if "\n" in text:
            raise refusal(column, text, "runs over several lines. Is a double quote not closed?")
        if ROUNDED_ID.fullmatch(text):
            raise refusal(column, text, "is a long id that a spreadsheet rounded. Store ids as text.")
    ids = respelled(column.cat.codes, texts, plain_id if all(map(WHOLE.fullmatch, texts)) else str)
    return ids.reorder_categories(ids.categories.sort_values())


def plain_id(text: str) -> str:
    return whole[1] if (whole := WHOLE.fullmatch(text)) else text


def only_reading(
    column: pd.Series, readings: list[Array], is_likely: Callable[[Array], bool], kind: str, keyword: str
) -> Array:
    """A value for each row. Each reading has one for each text, and all likely ones that fit must agree."""
    texts = texts_of(column)
    if not (fitting := [values for values in readings if not pd.isna(values).any()]):
        misfit = min(map(pd.isna, readings), key=np.sum).argmax()
        if all(pd.isna(values[misfit]) for values in readings):
            raise refusal(column, texts[misfit], f"is not a {kind}.", None if kind == "number" else keyword)
        raise refusal(column, texts[misfit], f"is written unlike the other {kind}s. Write them all alike.")
    best, *others = list(filter(is_likely, fitting)) or fitting
    for other in others:
        if len(differing := np.flatnonzero(other != best)):
            meanings = " or ".join(sorted(str(values[differing[0]])[:10] for values in (best, other)))
            raise refusal(column, texts[differing[0]], f"is ambiguous: it may be {meanings}.", keyword)
    return best[column.cat.codes]


def is_number(text: str) -> bool:
    return any(pattern.fullmatch(text) for pattern in NUMBER_WITH.values())


def number_readings(texts: list[str], decimal: str | None) -> list[Array]:
    if all(map(str.isdecimal, texts)) and max(map(len, texts)) < 300:  # for speed: epoch times all differ
        return [np.array(texts, dtype=float)]

    def number(text: str, mark: str) -> float:
        digits = re.sub(rf"[^\d{mark}eE+-]", "", text).replace(mark, ".")
        return float(digits) if len(text) < 200 and NUMBER_WITH[mark].fullmatch(text) else np.nan

    return [np.array([number(text, mark) for text in texts]) for mark in decimal or NUMBER_WITH]


def parse_numbers(column: pd.Series, decimal: str | None = None, are_counts: bool = False) -> Array:
    """Whether 1.200 is 1.2 or 1200 is settled once, for the whole column. Counts are whole numbers."""
    readings = number_readings(texts_of(column), decimal)
    return only_reading(
        column, readings, lambda numbers: are_counts and not (numbers % 1).any(), "number", "decimal"
    )
