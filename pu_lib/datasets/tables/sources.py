"""The ways in which a file could be cut into fields: one for each separator, or for each sheet."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable
from pathlib import Path

from pu_lib.datasets.tables.decoding import decoded
from pu_lib.datasets.tables.errors import TableError
from pu_lib.datasets.tables.files import (
    BORDER,
    LONG_ROW,
    MAX_ROW_CHARACTERS,
    SHEET_ROWS,
    Source,
    check_size,
    unpacked,
)

SEPARATORS = {"tab": "\t", "double colon": "::", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
START_OF_JSON = re.compile(r'\s*(?P<list>\[\s*)?\{\s*"')
LARGEST_EXACT_NUMBER = 1e15  # a spreadsheet keeps 15 digits


def sources_of(
    path: Path, separator: str | None, encoding: str | None, flag_prefix: str = ""
) -> list[Source]:
    """Open a file, and list the ways in which it could be cut into fields."""
    check_size(path.stat().st_size)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return sheet_sources(path)
    text, encoding_name = decoded(unpacked(path), encoding, flag_prefix)
    text = with_plain_line_ends(text)
    check_not_json(text, path)
    check_line_lengths(text)
    return text_sources(path, text.encode(), separator, encoding_name)


def with_plain_line_ends(text: str) -> str:
    """End every line, the last one too, with a line feed alone."""
    text = text.removeprefix("\ufeff")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if text.endswith("\n") else text + "\n"


def check_not_json(text: str, path: Path) -> None:
    """Refuse JSON, with the line of pandas that turns it into a table."""
    start = START_OF_JSON.match(text[:1000])
    if start:
        has_a_record_on_each_line = not start["list"]
        reading = f"pd.read_json({str(path)!r}, lines={has_a_record_on_each_line}, dtype=False)"
        raise TableError(
            f"it is JSON, not a table. Reshape it with pandas: {reading}.to_csv('table.csv', index=False)"
        )


def check_line_lengths(text: str) -> None:
    """Refuse a line over the limit. Such a line must cross a multiple of the limit, so only those are tried."""
    for position in range(0, len(text), MAX_ROW_CHARACTERS):
        line_start = text.rfind("\n", 0, position) + 1
        line_end = text.find("\n", position)
        if line_end - line_start > MAX_ROW_CHARACTERS:
            raise TableError(LONG_ROW, text.count("\n", 0, position) + 1)


def separators_to_try(given: str | None) -> dict[str, str]:
    """Give the usual separators by name, or only the one that the user chose."""
    if given is None:
        return SEPARATORS
    if not given or set(given) & set('"\r\n'):
        raise TableError(f"the separator cannot be {given!r}.")
    by_name = SEPARATORS | {"\\t": "\t"}
    return {repr(given): by_name.get(given, given)}


def text_sources(path: Path, content: bytes, given_separator: str | None, encoding_name: str) -> list[Source]:
    """Make a source for each separator to try."""
    sources = []
    for name, separator in separators_to_try(given_separator).items():
        description = f"{name}-separated, {encoding_name}"
        if len(separator.encode()) == 1:
            sources.append(Source(path, description, content, separator, has_quotes=True))
        else:
            with_borders = content.replace(separator.encode(), BORDER.encode())
            sources.append(Source(path, description, with_borders))
    return sources


def cell_text(value: object) -> str:
    """Write a workbook's cell as one line of text.

    A number too long for a spreadsheet to have kept whole comes out in E notation, and so is refused as an id.
    """
    if value is None:
        return ""
    if isinstance(value, bool) or not isinstance(value, int | float):
        return " ".join(str(value).splitlines())
    if abs(value) >= LARGEST_EXACT_NUMBER:
        return f"{value:.14E}"
    return str(value).removesuffix(".0")


def sheet_content(rows: Iterable[Iterable[object]]) -> bytes:
    """Write a sheet as lines of text, so that it is read like any other table."""
    content = io.BytesIO()
    for line, row in enumerate(rows, start=1):
        if line > SHEET_ROWS:
            raise TableError(f"a sheet has over {SHEET_ROWS:,} rows, which is the limit.")
        text = BORDER.join(cell_text(value) for value in row)
        content.write(f"{text}\n".encode())
        check_size(content.tell())
    return content.getvalue()


def sheet_sources(path: Path) -> list[Source]:
    """Make a source for each sheet of a workbook."""
    from openpyxl import load_workbook

    with zipfile.ZipFile(path) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
    sources = []
    try:
        with warnings.catch_warnings(action="ignore"):  # it warns of styles, which go unused
            book = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs write a wrong size, which would cut rows off
            content = sheet_content(sheet.values)
            sources.append(Source(path, f"sheet {sheet.title!r}", content, sheet=sheet.title))
    except (MemoryError, TableError):
        raise
    except Exception as error:  # openpyxl has no error of its own
        detail = " ".join(str(error).split())
        cause = f"the workbook is damaged, or of a kind that cannot be read ({detail})."
        raise TableError(f"{cause} Open it in a spreadsheet, and save it again as .xlsx or as CSV.") from None
    return sources
