"""What people call the columns of a table."""

import re
import unicodedata

THINGS = "item|movie|artist|bookmark|product|book|song|track|album|film|video|show|anime|game|article|recipe|business"
PEOPLE = "user|customer|listener|reviewer|member|visitor"
COUNTS = "weight|plays|playcount"
ITEM_IDS = ["item|(item|movie|artist|bookmark|product|book)id", f"({THINGS})id|iid|asin|isbn(10|13)?|sku"]
TITLES = ["title", "name", f"({THINGS})(title|name)", THINGS]
# The first pattern that some column matches decides. An id comes before a name, which two may share.
KNOWN_NAMES = {
    "user": ["user|userid", f"({PEOPLE})id|uid", "username|customer|listener"],
    "item": [*ITEM_IDS, "movie|artist|product|book|song|track|title|itemname"],
    "rating": [
        "rating",
        "ratings|score|stars",
        r"(?!.*(av(era)?g|mean|content|age|ope)).+rating|rating(value|\(.*\))|(user|review)score|overall",
        COUNTS,
    ],
    "time": ["timestamp", "date", "time|datetime|(rat(ed|ing)|created|review(ed)?)(at|date|time)"],
}
TYPE_SUFFIX = r":(token|float)(_seq)?\s*$"  # as in RecBole's user_id:token


def simplify(name: object) -> str:
    return re.sub(rf"{TYPE_SUFFIX}|[\s_\-.#\ufeff]", "", unicodedata.normalize("NFC", str(name))).casefold()


def columns_matching(row: list[str], patterns: list[str]) -> list[int]:
    names = [simplify(cell[:200]) for cell in row]
    found = ([i for i, name in enumerate(names) if re.fullmatch(pattern, name)] for pattern in patterns)
    return next(filter(None, found), [])


def names_an_id(name: str) -> bool:
    """True of ``imdbId`` and ``order_id``, and not of ``paid``."""
    name = re.sub(TYPE_SUFFIX, "", name).strip()
    ends_in_id = re.search(r"(^|[\W_])(?i:id)$|[a-z]I[dD]$", name)
    return bool(ends_in_id or re.fullmatch(f"{ITEM_IDS[1]}|(imdb|tmdb|mb|uu|gu)id", simplify(name)))
