"""Which column of a table tells the likes from the other rows, if any does."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pu_lib._common import Array, option
from pu_lib.datasets.tables.column_names import (
    ACTION_NAMES,
    CLASS_NAMES,
    COUNT_NAMES,
    DATE_PART_WORDS,
    LOG_WORDS,
    OPINION_NAMES,
    RATING_NAMES,
    RATING_WORDS,
    TIME_NAMES,
    has_word,
    is_named,
    main_word,
    matching_names,
    names_an_id,
)
from pu_lib.datasets.tables.doubts import Candidates, Doubt, column_flag, with_examples
from pu_lib.datasets.tables.errors import quoted_and_joined
from pu_lib.datasets.tables.evidence import describes_any, describes_users_or_items
from pu_lib.datasets.tables.ratings import as_numbers, is_count, unknown_words
from pu_lib.datasets.tables.values import NO_MEASUREMENT, is_number, matches, number_in, rows_where
from pu_lib.datasets.tables.yes_and_no import is_yes_or_no, meanings, meanings_in, rows_meaning

# The kinds of name that tell likes, the most direct first.
TELLING_NAMES = [RATING_NAMES, f"{OPINION_NAMES}|{ACTION_NAMES}", f"weight|{COUNT_NAMES}", CLASS_NAMES]
TOP_OF_ANY_SCALE = 100
TOP_OF_A_FINE_SCALE = 10  # above it, a number with cents is a price or a length, and no rating
SPELLED_RATING = re.compile(r"(?i)\d\d?([.,]\d)? ?(/ ?(5|10)|stars?|out of \d+.*)|\d{1,3} ?%|[★☆⭐]+")
ALL_LIKES = "all_likes=True (--all-likes)"


def rough_number(text: str) -> float:
    """Read a number with either decimal sign, only to judge its size."""
    return float(np.fmin(number_in(text, "."), number_in(text, ",")))


def is_on_a_scale(text: str) -> bool:
    """Tell whether a text could be a rating: a number up to 100, or the like of ``4/5`` and ``4 stars``."""
    size = abs(rough_number(text))
    has_cents = round(size, 1) != size
    top = TOP_OF_A_FINE_SCALE if has_cents else TOP_OF_ANY_SCALE
    return size <= top or bool(SPELLED_RATING.fullmatch(text))


def has_another_job(name: str) -> bool:
    """Tell whether a name is that of an id, a part of a date, or a usual column of a log, such as a price.

    Their values alone cannot be told from ratings: a weekday, too, goes from 1 to 7.
    """
    if names_an_id(name) or is_named(name, TIME_NAMES) or re.fullmatch(DATE_PART_WORDS, main_word(name)):
        return True
    return bool(re.fullmatch(LOG_WORDS, main_word(name))) and not has_word(name, RATING_WORDS)


def is_worth_a_look(name: str, first_cells: list[str]) -> bool:
    """Tell from its name and its first cells whether a column could tell likes, and so must be read whole."""
    if is_named(name, *TELLING_NAMES):
        return True
    if has_another_job(name):
        return False
    meaning_of = meanings(first_cells, name)
    misfits = [cell for cell in first_cells if meaning_of[cell] == "other" and not is_on_a_scale(cell)]
    return 2 * len(misfits) <= len(first_cells)


def holds_rating_values(column: pd.Series) -> bool:
    """Tell whether a column holds yes and no, or numbers on a scale, and not all alike."""
    if column.nunique() < 2:
        return False
    if is_yes_or_no(column):
        return True
    filled = column[~matches(column, NO_MEASUREMENT)]
    answers_in_words = rows_meaning(filled, "yes", "no") & rows_where(filled, str.isalpha)
    if meanings_in(filled[answers_in_words]) == {"yes", "no"} and answers_in_words.mean() > 0.5:
        return True  # yes and no, beside a third answer such as "maybe"
    is_numeric = rows_where(filled, lambda text: is_number(text) or SPELLED_RATING.fullmatch(text))
    # A few words, such as "unrated", or a few codes, such as 999, leave it a column of ratings.
    if 2 * is_numeric.sum() <= len(filled):
        return False
    return bool(rows_where(filled, is_on_a_scale)[is_numeric].mean() >= 0.95)


def numbers_in(column: pd.Series) -> Array:
    """Give a column's distinct numbers, roughly and in order. A yes is 1, and a no is 0."""
    if is_yes_or_no(column):
        return np.array([0.0, 1.0])
    numbers = np.array([rough_number(text) for text in column.unique()])
    return np.sort(numbers[~np.isnan(numbers)])


@dataclass(frozen=True, eq=False)
class RatingSearch:
    """Finds the column of ratings among those that have no other part, or asks for it.

    ``users`` and ``items`` hold one column each, or several while those are in doubt themselves.
    """

    rows: pd.DataFrame
    all_names: list[str]
    users: list[pd.Series]
    items: list[pd.Series]
    min_rating: float | None
    strength: str | None
    decimal: str | None

    def among(self, unused: list[str]) -> Candidates:
        """Take a column only if no other could be the rating."""
        # Step 1: the columns whose names say that they tell likes.
        named = matching_names([name for name in unused if self.may_serve(name)], *TELLING_NAMES)
        suspect = {name: reason for name in named if (reason := self.why_suspect(name))}
        trusted = [name for name in named if name not in suspect]

        # Step 2: other columns that could be the rating. A rating or an opinion outranks them. A count does not.
        others = [name for name in unused if name not in named and name != self.strength]
        if any(is_named(name, RATING_NAMES, OPINION_NAMES) and self.can_reach(name) for name in trusted):
            others = [
                name for name in others if has_word(name, RATING_WORDS) and not has_word(name, "votes?")
            ]
        elif trusted and self.min_rating is None:
            others = [name for name in others if not is_count(name)]
        rivals = [name for name in others if self.could_be_rating(name)]

        # Step 3: take the only one, or ask.
        if len(trusted) == 1 and not rivals:
            return self.confirmed(trusted[0])
        if not (named or rivals) and self.min_rating is None:
            return Candidates([])
        return Candidates([], self.doubt(trusted, suspect, rivals))

    def may_serve(self, name: str) -> bool:
        """Tell whether a column's values leave its name any meaning."""
        if is_named(name, CLASS_NAMES):
            return is_yes_or_no(self.rows[name])
        return self.min_rating is not None or meanings_in(self.rows[name]) != {"empty"}

    def why_suspect(self, name: str) -> str:
        """Say why a column may not be what its name suggests, or give an empty text."""
        if name == self.strength:  # the caller has said what it holds
            return ""
        if describes_any(self.rows[name], self.items, self.users):
            return f"{name!r} is the same in all of an item's rows, so it may describe the item."
        if describes_any(self.rows[name], self.users, self.items):
            return f"{name!r} is the same in all of a user's rows, so it may describe the user."
        return ""

    def can_reach(self, name: str) -> bool:
        """Tell whether ``min_rating`` could be meant for this column."""
        numbers = numbers_in(self.rows[name])
        return self.min_rating is None or not len(numbers) or numbers[-1] >= self.min_rating

    def could_be_rating(self, name: str) -> bool:
        """Tell by its values whether a column could be the rating. It must vary within a user and an item."""
        column = self.rows[name]
        if not holds_rating_values(column) or not self.can_reach(name) or self.numbers_the_rows(name):
            return False
        return not describes_users_or_items(column, self.users, self.items)

    def numbers_the_rows(self, name: str) -> bool:
        """Tell whether a column counts 0, 1, 2 and on, as the index that pandas saves does."""
        column = self.rows[name]
        is_first = name == self.all_names[0]
        return (
            column.is_unique and (is_first or len(column) > 10) and (np.diff(numbers_in(column)) == 1).all()
        )

    def needs_a_minimum(self, name: str) -> bool:
        """Tell whether a column's values, unlike counts or yes and no, cannot tell likes by themselves."""
        column = self.rows[name]
        if self.min_rating is not None or name == self.strength or is_count(name):
            return False
        return not is_yes_or_no(column) and meanings_in(column) != {"empty"}

    def confirmed(self, name: str) -> Candidates:
        """Take this column, but ask if it does not say which of its rows are likes."""
        column = self.rows[name]
        if self.needs_a_minimum(name):
            has_value = ~matches(column, NO_MEASUREMENT)
            ratings = as_numbers(column[has_value], self.decimal)
            low = ratings.min()
            high = ratings.max()
            question = (
                f"column {name!r} holds ratings from {low:g} to {high:g}. Give the lowest that is a like with "
                f"{option('min_rating')}. With {low:g}, every {'row' if has_value.all() else 'rated row'} is a like."
            )
            return Candidates([name], Doubt(question))
        if self.min_rating is None and (words := unknown_words(column)):
            question = (
                f"column {name!r} holds words such as {words[0][:30]!r}, which could mean yes or no. Write them "
                f"as yes and no, or as counts. If every row is a like, give {ALL_LIKES}."
            )
            return Candidates([name], Doubt(question))
        return Candidates([name])

    def doubt(self, trusted: list[str], suspect: dict[str, str], rivals: list[str]) -> Doubt:
        """Say why no column was taken, and give the options for each that could be meant."""
        possible = trusted + rivals
        reasons = list(suspect.values())
        if len(possible) > 1:
            reasons.append(f"{quoted_and_joined(possible)} could each be the rating column.")
        elif possible:
            reasons.append(f"{possible[0]!r} could be the rating column.")
        why = " ".join(reasons) or "the header has no rating column."

        offered = [name for name in [*possible, *suspect] if self.can_reach(name)]
        answers = dict(self.answer_for(name) for name in offered)
        cure = f"Name the ratings with {option('rating_column')}"
        if any(map(self.needs_a_minimum, offered)):
            cure += f", and the lowest that you count as a like with {option('min_rating')}"
        has_named_rating = any(is_named(name, RATING_NAMES, OPINION_NAMES) for name in trusted)
        if self.min_rating is None and not has_named_rating:
            cure += f". Or give {ALL_LIKES}"
            answers["--all-likes"] = "every row is a like"
        elif not possible:
            cure += f", or leave out {option('min_rating')}"
        return Doubt(f"{why} {cure}", answers)

    def answer_for(self, name: str) -> tuple[str, str]:
        """Give the options that make this column the rating, and a few of its values."""
        column = self.rows[name]
        options = column_flag("rating", name, self.all_names)
        examples = with_examples(column)
        is_readable = (
            is_yes_or_no(column)
            or rows_where(column, lambda text: is_number(text) or NO_MEASUREMENT.fullmatch(text)).all()
        )
        if not is_readable and not is_count(name):
            examples += "; first write them all as plain numbers"
        numbers = numbers_in(column)
        if self.needs_a_minimum(name) and len(numbers):
            # Only an example: the lowest rating in the top third of the scale, which is 4 for five stars.
            top_third = numbers[numbers >= numbers[-1] - (numbers[-1] - numbers[0]) / 3]
            options += f" --min-rating {top_third[0]:g}"
            examples += f", from {numbers[0]:g} to {numbers[-1]:g}"
        return options, examples
