"""From bytes to text. The encoding is never guessed, since a wrong guess garbles names in silence."""

import codecs
import re
from contextlib import suppress

import webencodings

from pu_lib.datasets.tables.errors import TableError

NOT_TEXT = "it is not text. Save it as CSV or as .xlsx."
LINE_END = re.compile(r"\r\n?|\n")
# Text in Chinese or Japanese encodings is valid UTF-8 by chance in a few lines of a hundred.
LEAST_SHARE_OF_GOOD_LINES = 0.05


def decoded(content: bytes, name: str | None, flag_prefix: str) -> tuple[str, str]:
    """Give the text and the name of its encoding: that of a byte-order mark, or else ``name``, or UTF-8."""
    encoding = encoding_called(name or "utf-8")
    try:
        text, used = webencodings.decode(content, encoding, errors="strict")
    except UnicodeDecodeError as error:
        raise refusal(content, encoding, error, flag_prefix) from None
    if "\0" in text:
        raise TableError(NOT_TEXT, keyword="encoding")
    return text, used.name


def encoding_called(name: str) -> webencodings.Encoding:
    """Look up one of Python's text encodings."""
    try:
        " ".encode(name)  # unlike codecs.lookup, this also refuses a codec that is not for text, such as hex
    except (LookupError, UnicodeError) as error:
        raise TableError(f"{name!r} is not a text encoding ({error}).", keyword="encoding") from None
    return webencodings.Encoding(name, codecs.lookup(name))


def refusal(
    content: bytes, encoding: webencodings.Encoding, error: UnicodeDecodeError, flag_prefix: str
) -> TableError:
    """Name the first line that cannot be decoded, and the likeliest cure."""
    mark_length = len(content) - len(error.object)  # the offset counts from the end of a byte-order mark
    text_before, used = webencodings.decode(content[: mark_length + error.start], encoding)
    line = len(LINE_END.findall(text_before)) + 1
    is_utf8 = used.codec_info.name.startswith("utf-8")

    if is_utf8 and b"\0" in content:
        return TableError(NOT_TEXT, keyword="encoding")
    if mark_length or (is_utf8 and has_good_accents(content)):
        return TableError(
            f"this line is not text in {used.name.upper()}, though other lines are. Another encoding would "
            "garble those. Mend this line: type its accented letters again, and save the file.",
            line,
        )
    if not is_utf8:
        return TableError(f"this line is not text in {used.name}.", line, "encoding")
    return TableError(
        'this line is not text in UTF-8. Excel saves such files, unless you choose "CSV UTF-8". Save it again '
        "in that form, or name its encoding. In Western Europe and the Americas the usual cure is "
        f'--{flag_prefix}encoding cp1252 (in Python, encoding="cp1252").',
        line,
    )


def has_good_accents(content: bytes) -> bool:
    """Tell whether a fair share of the lines that go beyond ASCII are good UTF-8."""
    accented = [line for line in content.splitlines() if not line.isascii()]
    n_good = 0
    for line in accented:
        with suppress(UnicodeDecodeError):
            line.decode("utf-8")
            n_good += 1
    return n_good >= LEAST_SHARE_OF_GOOD_LINES * len(accented)
