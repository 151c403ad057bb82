"""What people call the columns of a table."""

import re
import unicodedata

THINGS = "item|movie|artist|bookmark|product|book|song|track|album|film|video|show|anime|game|article|recipe|business"
PEOPLE = "user|customer|listener|reviewer|member|visitor"
COUNTS = "weight|plays|playcount"
ITEM_IDS = ["item|(item|movie|artist|bookmark|product|book)id", f"({THINGS})id|iid|asin|isbn(10|13)?|sku"]
ITEM_NAMES = "movie|artist|product|book|song|track|title|itemname"
PARTS = {"albumid": ["song|track"], "businessid": ["product"]}  # an album's id is not its songs' id
TITLES = ["title", "name", f"({THINGS})(title|name)", THINGS]
Names = dict[str, list[str]]
# The first pattern that some column matches decides. An id comes before a name, which two may share.
# Add a name only at the end of its list, so that no file that reads now reads otherwise.
KNOWN_NAMES: Names = {
    "user": ["user|userid", f"({PEOPLE})id|uid", "username|customer|listener"],
    "item": [*ITEM_IDS, ITEM_NAMES],
    "rating": [
        "rating",
        "ratings|score|stars",
        r"(?!.*(av(era)?g|mean|content|age|ope)).+rating|rating(value|\(.*\))|(user|review)score|overall",
        COUNTS,
        "(?!.*(av(era)?g|mean)|(content|(min)?age|(co)?ope)rating).+rating",
    ],
    "time": ["timestamp", "date", "time|datetime|(rat(ed|ing)|created|review(ed)?)(at|date|time)"],
}
PLURAL_NAMES: Names = {role: [f"({name})s?" for name in names] for role, names in KNOWN_NAMES.items()}
# What the first release knew. Its choice is the second choice now, so that every file that it read still reads.
FIRST_NAMES: Names = KNOWN_NAMES | {
    "user": ["user|userid", "username|customer|customerid|listener"],
    "item": [ITEM_IDS[0], ITEM_NAMES],
    "rating": ["rating", f"ratings|score|stars|{COUNTS}"],
}
TYPE_SUFFIX = r":(token|float)(_seq)?\s*$"  # as in RecBole's user_id:token


def simplify(name: object) -> str:
    return re.sub(rf"{TYPE_SUFFIX}|[\s_\-.#\ufeff]", "", unicodedata.normalize("NFC", str(name))).casefold()


def columns_matching(row: list[str], patterns: list[str]) -> list[int]:
    names = [simplify(cell[:200]) for cell in row]
    found = ([i for i, name in enumerate(names) if re.fullmatch(pattern, name)] for pattern in patterns)
    return next(filter(None, found), [])


def columns_named(
    row: list[str], role: str, name: str | int | None = None, known: Names = KNOWN_NAMES
) -> list[int]:
    """The columns called ``name``, or with no name, those with the best of the role's usual names."""
    return columns_matching(row, known[role] if name is None else [re.escape(simplify(name))])


def names_an_id(name: str) -> bool:
    """True of ``imdbId`` and ``order_id``, and not of ``paid``."""
    name = re.sub(TYPE_SUFFIX, "", name).strip()
    ends_in_id = re.search(r"(^|[\W_])(?i:id)$|[a-z]I[dD]$", name)
    return bool(ends_in_id or re.fullmatch(f"{ITEM_IDS[1]}|(imdb|tmdb|mb|uu|gu)id", simplify(name)))
