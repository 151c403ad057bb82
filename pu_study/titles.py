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
    """With no case, accent or punctuation, and with the article in front."""
    letters = unicodedata.normalize("NFKD", title).casefold().replace("&", " and ")
    plain = MOVED_ARTICLE.sub(r" \2 \1 ", "".join(c for c in letters if not unicodedata.combining(c)))
    return tuple(re.findall(r"[^\W_]+", re.sub("['’]", "", plain))) or tuple(plain.split())


@cache
def in_digits(words: Words) -> Words:
    """So that "part ii", "two" and "2" are the same."""
    return tuple(NUMBERS.get(word, word) for word in words if word not in BEFORE_A_NUMBER)


def closeness_of_words(typed: Words, words: Words, name: Words) -> float:
    """``name`` is the title's words before any bracket."""
    wanted, whole = "".join(typed), "".join(words)
    if wanted in (whole, "".join(name), "".join(name[1:]) if name[:1] == ("the",) else None):
        return 104
    if wanted in whole and any("".join(words[i:]).startswith(wanted) for i in range(len(words))):
        return 103
    if all(any(word.startswith(start) for word in words) for start in typed):
        return 102
    if wanted in whole:
        return 100
    similarity = fuzz.partial_ratio if 4 < len(wanted) <= len(whole) else fuzz.ratio
    return similarity(wanted, whole, score_cutoff=LEAST_SIMILARITY)


def closeness(query: str, title: str) -> float:
    """Over 100 if words of the title start as typed, and otherwise the similarity of its nearest part."""
    forms = words_of(query), words_of(title), words_of(title.partition(" (")[0])
    score = closeness_of_words(*forms)
    typed, words, name = map(in_digits, forms)
    # A sequel's number counts for more than a year that starts with it, and for less than the exact title.
    numbers = {word for word in typed[1:] if word.isdigit()}
    if numbers and numbers <= set(words) and (as_sequel := closeness_of_words(typed, words, name)) > 100:
        return max(score, 103 + (as_sequel - 100) / 5)
    return score


def matching_titles(query: str, titles: pd.Series, limit: int) -> pd.Index:
    """The ids of the best matches, best first. Equal matches keep the order of ``titles``.

    Misspellings and the middles of words count only if there is nothing better.
    """
    if not query.strip():
        return titles.index[:limit]
    scores = pd.Series([closeness(query, str(title)) for title in titles], titles.index, dtype=float)
    found = scores[scores > (100 if (scores > 100).any() else 0)]
    return found.sort_values(ascending=False, kind="stable").index[:limit]
