"""What people call the columns of a table. Each list of patterns has the best first."""

import re
import unicodedata

GROUPS = "artist|album|show|business"  # these may hold several of the things that a table is about
THINGS = f"item|movie|bookmark|product|book|song|track|film|video|episode|anime|game|article|recipe|{GROUPS}"
PEOPLE = "user|customer|listener|reviewer|member|visitor"
ITEM_IDS = f"({THINGS})id|iid|asin|isbn(10|13)?|sku"
ITEM_NAMES = f"title|({THINGS})(title|name)?"
YES_OR_NO = "(is)?(liked?|favou?rited?|recommended|thumbs?(up)?)"
DEEDS = "(is|has)?(clicked|purchased|bought|watched|played)"  # these may hold a count or a date too
COUNTS = "(n|num|total)?(play|listen|view|click)(s|counts?)|counts?|quantity|qty"
VAGUE = "label|likes"  # a 0 in these is no like, whatever else they hold
KNOWN_NAMES = {
    "user": ["user|userid", f"({PEOPLE})id|uid", "username|customer|listener", PEOPLE, f"({PEOPLE})(id)?s"],
    "item": ["item|itemid", f"{ITEM_IDS}|{ITEM_NAMES}", f"({ITEM_IDS}|{ITEM_NAMES})s"],
    "rating": [
        "rating",
        "ratings|score|stars",
        rf"(my|your|user|review|star|{THINGS})rating|rating(value|\(.*\))|(user|review)score|overall",
        "(?!.*(avg|average|mean|imdb)|(content|(min)?age|mpaa)rating).+rating",
        f"{YES_OR_NO}|{DEEDS}",
        f"weight|{COUNTS}",
        VAGUE,
    ],
    "time": ["timestamp", "date", "time|datetime|(rat(ed|ing)|created|review(ed)?)(at|date|time)"],
}
TITLES = ["title", "name", f"({THINGS})(title|name)", THINGS]
TYPE_SUFFIX = r":(token|float)(_seq)?\s*$"  # as in RecBole's user_id:token
Choice = str | int | None  # a column's name, or its number from 1, or None to find it


def simplify(name: object) -> str:
    """With no case or punctuation, and without the number that tells twin columns apart."""
    text = unicodedata.normalize("NFC", str(name)[:200])
    return re.sub(rf"{TYPE_SUFFIX}| #\d+$|[\s_\-.#?\ufeff\u200b]", "", text).casefold()


def called(names: list[str], *patterns: str) -> list[str]:
    """The names that match the first pattern that any of them matches."""
    simple = {name: simplify(name) for name in names}
    found = ([name for name in simple if re.fullmatch(pattern, simple[name])] for pattern in patterns)
    return next(filter(None, found), [])


def chosen(names: list[str], choice: Choice) -> list[str]:
    numbered = [name for number, name in enumerate(names, start=1) if str(number) == str(choice)]
    return (called(names, re.escape(simplify(choice))) or numbered) if choice else []


def shown(cells: list[str]) -> list[str]:
    """Short enough for a message."""
    return [cell[:40] for cell in cells[:20]]


def names_an_id(name: str) -> bool:
    """True of ``imdbId`` and ``order_id``, and not of ``paid``."""
    ends_in_id = re.search(r"(^|[\W_])(?i:id)$|[a-z]I[dD]$", re.sub(TYPE_SUFFIX, "", name).strip())
    return bool(ends_in_id) or bool(called([name], f"{ITEM_IDS}|(imdb|tmdb|mb|uu|gu)id"))
