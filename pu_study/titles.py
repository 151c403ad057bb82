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


@cache
def words_of(title: str) -> tuple[str, ...]:
    """With no case, accent or punctuation, and with the article in front."""
    letters = unicodedata.normalize("NFKD", title).casefold().replace("&", " and ")
    plain = MOVED_ARTICLE.sub(r" \2 \1 ", "".join(c for c in letters if not unicodedata.combining(c)))
    return tuple(re.findall(r"[^\W_]+", re.sub("['’]", "", plain))) or tuple(plain.split())


def closeness(query: str, title: str) -> float:
    """Over 100 if words of the title start as typed, and otherwise the similarity of its nearest part."""
    typed, words = words_of(query), words_of(title)
    wanted, whole = "".join(typed), "".join(words)
    name = words_of(title.partition(" (")[0])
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


def matching_titles(query: str, titles: pd.Series, limit: int) -> pd.Index:
    """The ids of the best matches, best first. Equal matches keep the order of ``titles``.

    Misspellings and the middles of words count only if there is nothing better.
    """
    if not query.strip():
        return titles.index[:limit]
    scores = pd.Series([closeness(query, str(title)) for title in titles], titles.index, dtype=float)
    found = scores[scores > (100 if (scores > 100).any() else 0)]
    return found.sort_values(ascending=False, kind="stable").index[:limit]
