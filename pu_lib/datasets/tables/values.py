"""The text of one cell, as an id or as a number."""

import math
import re
import unicodedata

from pu_lib.datasets.tables.files import ERROR_CELL, BadQuotes, BadTable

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


def parse_number(text: str, role: str, separator: str | None) -> float:
    """Read 4.5 or 4,5. Where commas may be decimal, 1,234 and 1.234 could be either 1234 or about 1."""
    text = filled(text, role)
    if MAYBE_THOUSANDS.fullmatch(text):
        if "," in text or separator == ";":
            raise BadTable(
                f"the {role} {text!r} is ambiguous: its mark may be decimal, or may group thousands. "
                "Save the column with no grouping, or as .xlsx."
            )
    elif grouped := GROUPED.fullmatch(text):
        text = text.replace(grouped["mark"], "")
    if not NUMBER.fullmatch(text) or not math.isfinite(number := float(text.replace(",", "."))):
        raise BadTable(f"the {role} {text[:40]!r} is not a number.")
    return number
