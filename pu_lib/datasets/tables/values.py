"""The text of cells, as ids or as numbers."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable

from pu_lib.datasets.tables.files import ERROR_CELL, BadQuotes, BadTable, warn

NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[.,'’\s])\d{3}((?P=mark)\d{3})*((?!(?P=mark))[.,]\d+)?")
ROUNDED_ID = re.compile(r"\d[.,]\d+[eE]\+\d\d")
INVISIBLE = "\ufeff\u200b"


def as_read(text: str) -> str:
    """An id as the readers keep it: with no spaces around it, and each accent spelled one way."""
    return unicodedata.normalize("NFC", text.strip().strip(INVISIBLE).strip())


def filled(text: str, role: str) -> str:
    if not (text := as_read(text)):
        raise BadTable(f"the {role} is empty.")
    if text.startswith(ERROR_CELL):
        raise BadTable(
            f"the {role} in this row is the spreadsheet error {text[1:]}, not a value. Mend the cell."
        )
    return text


def parse_id(text: str, role: str) -> str:
    text = filled(text, role)
    if "\n" in text or "\r" in text:
        raise BadQuotes(f"the {role} runs over several lines. Is a double quote not closed?")
    if ROUNDED_ID.fullmatch(text):
        raise BadTable(
            f"the {role} {text} looks like a long id that a spreadsheet rounded. Store ids as text."
        )
    return text


def is_number(text: str) -> bool:
    return bool(NUMBER.fullmatch(text) or GROUPED.fullmatch(text))


def decimal_marks(texts: Iterable[str], separator: str | None) -> set[str]:
    """The marks that some number shows to be decimal. Both 4,5 and 1.234.567 show a comma."""
    shown = set()
    for text in texts:
        is_number_cell = separator is None and "," not in text and not text.endswith("0")
        is_clear = is_number_cell or not MAYBE_THOUSANDS.fullmatch(text)
        if is_clear and is_number(text) and (marks := re.findall("[.,]", text)):
            shown.add(marks[-1] if marks.count(marks[-1]) == 1 else ".,".replace(marks[-1], ""))
    return shown


def number_parser(texts: Iterable[str], role: str, separator: str | None) -> Callable[[str], float]:
    """How to read the numbers of one column. Whether 1.200 is 1.2 or 1200 is settled once, by its other rows."""
    texts = list(map(as_read, texts))
    doubtful = list(filter(MAYBE_THOUSANDS.fullmatch, texts))
    marks = decimal_marks(texts, separator) if doubtful else set()
    doubt = "is ambiguous: its mark may be decimal, or may group thousands, and no row settles it."
    cure = "Save the column with no grouping, or as number cells in .xlsx."
    # The releases read these as decimals, and refused the others.
    kept = {text for text in doubtful if role == "time" or ("." in text and separator != ";")}
    if kept and len(marks) != 1:
        warn(f"The {role} {min(kept)!r} {doubt} It is read as decimal. {cure}")

    def parse(text: str) -> float:
        if text.isdecimal() and len(text) < 20:  # for speed: epoch times are nearly all different
            return float(text)
        text = filled(text, role)
        if MAYBE_THOUSANDS.fullmatch(text):
            if len(marks) == 1 and text[-4] not in marks:
                text = text.replace(text[-4], "")
            elif len(marks) != 1 and text not in kept:
                raise BadTable(f"the {role} {text!r} {doubt} {cure}")
        elif grouped := GROUPED.fullmatch(text):
            text = text.replace(grouped["mark"], "")
        if not NUMBER.fullmatch(text) or not math.isfinite(number := float(text.replace(",", "."))):
            raise BadTable(f"the {role} {text[:40]!r} is not a number.")
        return number

    return parse
