"""Finding a title from what somebody types."""

import re
import unicodedata
from functools import cache

import pandas as pd
from rapidfuzz import fuzz

# MovieLens writes "The Matrix" as "Matrix, The (1999)".
MOVED_ARTICLE = re.compile(
    r"([^()]+), (the|an?|l[aeo]s?|l'|el|il|i|une?|una|der|die|das|de[nt]?|het|os?)\s*(?=[()]|$)"
)
LEAST_SIMILARITY = 80  # out of 100: about one slip in five letters
# Closeness is that similarity, or one of these better kinds of match.
INSIDE_A_WORD = 100
WORDS_IN_ANY_ORDER = 102
WORDS_IN_ORDER = 103
WHOLE_TITLE = 104
NUMBERS = {
    word: str(number)
    for words in (
        "i ii iii iv v vi vii viii ix x xi xii xiii",
        "one two three four five six seven eight nine ten eleven twelve thirteen",
    )
    for number, word in enumerate(words.split(), start=1)
}
BEFORE_A_NUMBER = {"part", "episode", "vol", "volume", "chapter"}
Words = tuple[str, ...]


@cache
def words_of(title: str) -> Words:
    """Split a title into words with no case, accent or punctuation, and with its article in front."""
    decomposed = unicodedata.normalize("NFKD", title).casefold().replace("&", " and ")
    unaccented = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    plain = MOVED_ARTICLE.sub(r" \2 \1 ", unaccented)
    words = re.findall(r"[^\W_]+", re.sub("['’]", "", plain))
    return tuple(words or plain.split())  # a title such as "$" has no letters


@cache
def in_digits(words: Words) -> Words:
    """Write a sequel's number in digits, so that "part ii", "two" and "2" are the same."""
    return tuple(NUMBERS.get(word, word) for word in words if word not in BEFORE_A_NUMBER)


def closeness_of_words(typed: Words, words: Words, name: Words) -> float:
    """Score how well typed words fit a title's ``words``. ``name`` is the title's words before any bracket."""
    wanted = "".join(typed)
    whole = "".join(words)
    name_without_the = name[1:] if name[:1] == ("the",) else name
    if wanted in (whole, "".join(name), "".join(name_without_the)):
        return WHOLE_TITLE
    if wanted in whole and any("".join(words[i:]).startswith(wanted) for i in range(len(words))):
        return WORDS_IN_ORDER
    if all(any(word.startswith(start) for word in words) for start in typed):
        return WORDS_IN_ANY_ORDER
    if wanted in whole:
        return INSIDE_A_WORD
    similarity = fuzz.partial_ratio if 4 < len(wanted) <= len(whole) else fuzz.ratio
    return similarity(wanted, whole, score_cutoff=LEAST_SIMILARITY)


def closeness(query: str, title: str) -> float:
    """Score a title: over 100 if its words start as typed, and otherwise by the similarity of its nearest part."""
    before_bracket = title.partition(" (")[0]
    typed = words_of(query)
    words = words_of(title)
    name = words_of(before_bracket)
    score = closeness_of_words(typed, words, name)

    typed = in_digits(typed)
    words = in_digits(words)
    name = in_digits(name)
    typed_numbers = {word for word in typed[1:] if word.isdigit()}
    if not typed_numbers or not typed_numbers <= set(words):
        return score
    as_sequel = closeness_of_words(typed, words, name)
    if as_sequel <= INSIDE_A_WORD:
        return score
    # A sequel's number counts for more than a year that starts with it, and for less than the whole title.
    return max(score, WORDS_IN_ORDER + (as_sequel - INSIDE_A_WORD) / 5)


def matching_titles(query: str, titles: pd.Series, limit: int) -> pd.Index:
    """Give the ids of the best matches, best first. Equal matches keep the order of ``titles``.

    Misspellings and the middles of words count only if there is nothing better.
    """
    if not query.strip():
        return titles.index[:limit]
    scores = pd.Series([closeness(query, str(title)) for title in titles], titles.index, dtype=float)
    found = scores[scores > INSIDE_A_WORD]
    if found.empty:
        found = scores[scores > 0]
    return found.sort_values(ascending=False, kind="stable").index[:limit]
