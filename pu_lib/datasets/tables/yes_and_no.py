"""Columns that say yes or no for each row, in any of the ways that people write those."""

import re

import pandas as pd

from pu_lib._common import Array
from pu_lib.datasets.tables.column_names import ACTION_NAMES, OPINION_NAMES, is_named, simplify
from pu_lib.datasets.tables.values import NO_MEASUREMENT, texts_of

# A spreadsheet writes TRUE and FALSE in its own language.
YES = re.compile(
    r"(?i)1([.,]00?)?|true|t|yes|y|x|(thumbs?[ _])?up|liked?|positive|ja|wahr|oui|vrai|s[ií]|verdadero"
)
NO = re.compile(
    r"(?i)0*[.,]?0+|-1([.,]00?)?|false|f|no|n|(thumbs?[ _])?down|disliked?|negative|nein|falsch|non|faux|falso"
)
DENIAL = re.compile(r"(?i)not[ _](.+)")


def meanings(texts: list[str], name: str) -> dict[str, str]:
    """Give "yes", "no", "empty" or "other" for each text of the column called ``name``.

    ``Purchased`` is a yes if the column has that name, or if it also holds ``Not purchased``.
    """
    denials = {text: DENIAL.fullmatch(text) for text in texts}
    affirmed = {simplify(name)} | {simplify(denial[1]) for denial in denials.values() if denial}

    def meaning(text: str) -> str:
        if NO_MEASUREMENT.fullmatch(text):
            return "empty"
        if NO.fullmatch(text) or denials[text]:
            return "no"
        if YES.fullmatch(text) or (text[0].isalpha() and simplify(text) in affirmed):
            return "yes"
        return "other"

    return {text: meaning(text) for text in texts}


def meanings_in(column: pd.Series) -> set[str]:
    """Give the meanings that occur in a column."""
    return set(meanings(list(column.unique()), column.name).values())


def has_both_answers(column: pd.Series) -> bool:
    """Tell whether a column has a yes and a no, and nothing else but empty cells."""
    return meanings_in(column) - {"empty"} == {"yes", "no"}


def is_yes_or_no(column: pd.Series) -> bool:
    """Tell whether a column holds yes and no. With only one of them, a 1 or a 0 could be a rating."""
    found = meanings_in(column) - {"empty"}
    if not found or "other" in found:
        return False
    is_in_words = not any(character.isdigit() for text in column.unique() for character in text)
    return len(found) == 2 or is_in_words or is_named(column.name, OPINION_NAMES, ACTION_NAMES)


def rows_meaning(column: pd.Series, *wanted: str) -> Array:
    """Tell for each row whether it has one of the wanted meanings."""
    meaning_of = meanings(texts_of(column), column.name)
    return column.isin([text for text, meaning in meaning_of.items() if meaning in wanted]).to_numpy()
