"""What people call the columns of a table. The patterns match a name as ``simplify`` leaves it."""

import re
import unicodedata

Choice = str | int | None  # a column's name, or its number from 1, or None to find it

# Users and items.
PEOPLE = "user|customer|listener|reviewer|member|visitor"
USER_NAMES = f"({PEOPLE})(id)?|uid|username"
COLLECTIONS = (
    "artist|album|show|business"  # one of these may hold several of the things that a table is about
)
SINGLE_THINGS = "item|movie|bookmark|product|book|song|track|film|video|episode|anime|game|article|recipe"
THINGS = f"{SINGLE_THINGS}|{COLLECTIONS}"
ITEM_IDS = f"({THINGS})id|iid|asin|isbn(10|13)?|sku"
ITEM_NAMES = f"{ITEM_IDS}|title|({THINGS})(title|name)?"
TITLES = ["title", "name", f"({THINGS})(title|name)", THINGS]  # the likeliest first

# Columns that tell the likes from the other rows.
RATING_NAMES = (
    r"ratings?|score|stars|overall|(user|review)score|rating(value|\(.*\))"
    r"|(?!.*(avg|average|mean|imdb)|(content|(min)?age|mpaa)rating).+rating"
)
OPINION_NAMES = "(is)?(liked?|favou?rited?|recommended|thumbs?(up)?)"
ACTION_NAMES = "(is|has)?(clicked|purchased|bought|watched|played)"  # yes or no, a count, or a date
COUNT_NAMES = "(n|num|total)?(play|listen|view|click)(s|counts?)|counts?|quantity|qty"
CLASS_NAMES = "label|likes"  # these tell the likes only if they hold yes and no

TIME_NAMES = "timestamp|date|time|datetime|(rat(ed|ing)|created|review(ed)?)(at|date|time)"

# These match one word of a name, as ``words_of`` gives them.
RATING_WORDS = "ratings?|scores?|stars?|grade|points|votes?"
TIME_WORDS = "time|timestamp|date|datetime|ts|at|on|when"
DATE_PART_WORDS = "year|quarter|month|week|weekday|weekend|dow|dayof[a-z]+|day|hour|minute|second"
LOG_WORDS = "[a-z]*price|cost|discount|age|order|invoice|session|line|row|position|device|platform|category"
TRAILING_WORDS = "number|num|no|nr|index|type|code|paid|usd|eur|gbp"  # as in order_no and price_usd

TYPE_SUFFIX = r":(token|float)(_seq)?\s*$"  # as in RecBole's user_id:token
TWIN_NUMBER = r" #\d+$"  # which Layout.names adds to a name that is repeated
PUNCTUATION = r"[\s_\-.#?\ufeff\u200b]"


def simplify(name: object) -> str:
    """Drop a name's case and punctuation, so that ``User ID`` and ``user_id`` are both ``userid``."""
    text = unicodedata.normalize("NFC", str(name)[:200])
    return re.sub(f"{TYPE_SUFFIX}|{TWIN_NUMBER}|{PUNCTUATION}", "", text).casefold()


def words_of(name: str) -> list[str]:
    """Split a name such as ``avgRating`` or ``unit_price`` into its words, in lower case."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:200])
    return re.findall(r"[a-z]+", spaced.lower())


def has_word(name: str, pattern: str) -> bool:
    """Tell whether any word of a name matches the pattern."""
    return any(re.fullmatch(pattern, word) for word in words_of(name))


def main_word(name: str) -> str:
    """Give the word that says what a column holds: ``price`` in ``unit_price_usd``, ``day`` in ``day_of_week``."""
    words = words_of(name)
    if "of" in words:
        words = words[: words.index("of")]
    while len(words) > 1 and re.fullmatch(TRAILING_WORDS, words[-1]):
        words.pop()
    return re.sub("(number|num|no|nr)$", "", words[-1]) if words else ""


def is_named(name: str, *patterns: str) -> bool:
    """Tell whether a name matches any of the patterns."""
    simple = simplify(name)
    return any(re.fullmatch(pattern, simple) for pattern in patterns)


def matching_names(names: list[str], *patterns: str) -> list[str]:
    """Give the names that match the first pattern, or if none does, the second, and so on."""
    for pattern in patterns:
        found = [name for name in names if is_named(name, pattern)]
        if found:
            return found
    return []


def id_columns_by_name(role: str, names: list[str]) -> list[str]:
    """Give the columns that are named like users, or like items. A plural counts only if there is no singular."""
    singular = {"user": USER_NAMES, "item": ITEM_NAMES}[role]
    return matching_names(names, singular, f"({singular})s")


def chosen_columns(names: list[str], choice: Choice) -> list[str]:
    """Give the columns that the user's choice stands for: by name, or else by number from 1."""
    if not choice:
        return []
    by_name = matching_names(names, re.escape(simplify(choice)))
    by_number = [name for number, name in enumerate(names, start=1) if str(number) == str(choice)]
    return by_name or by_number


def names_an_id(name: str) -> bool:
    """Tell whether a name is that of an id: ``imdbId`` and ``order_id`` are, and ``paid`` is not."""
    bare = re.sub(TYPE_SUFFIX, "", name).strip()
    ends_in_id = re.search(r"(^|[\W_])(?i:id)$|[a-z]I[dD]$", bare)
    return bool(ends_in_id) or is_named(name, ITEM_IDS, f"({PEOPLE}|u|imdb|tmdb|mb|uu|gu)id")
