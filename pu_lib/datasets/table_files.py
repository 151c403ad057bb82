"""From a CSV, TSV, compressed or xlsx file to numbered rows of text."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import charset_normalizer

MAX_BYTES = 250_000_000
SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}
ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
Rows = Iterator[tuple[int, list[str]]]


class BadTable(ValueError):
    """What is wrong, and on which line if that is known."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


class BadQuotes(BadTable):
    pass


@dataclass(frozen=True)
class Reading:
    """One way to cut a file into rows: by one separator, or as one sheet. Blank rows are left out."""

    description: str
    rows: Callable[[], Rows]
    separator: str | None = None


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise BadTable(
            f"it holds over {MAX_BYTES // 10**6} MB once unpacked, which is the limit. "
            "Load it yourself, and use Interactions.from_frame."
        )


def open_zipped(path: Path) -> Any:
    with zipfile.ZipFile(path) as archive:
        members = [
            m for m in archive.infolist() if not m.is_dir() and not Path(m.filename).name.startswith(".")
        ]
        if len(members) != 1:
            raise BadTable(f"the zip holds {len(members)} files, not one. Unpack it, and name the table.")
        check_size(members[0].file_size)
        return archive.open(members[0])


OPENERS: dict[str, Callable[[Path], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": open_zipped,
}


def delimited_rows(content: bytes, encoding: str, separator: str, quoting: Any) -> Rows:
    text = io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
    reader = csv.reader(text, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if "".join(row).strip():
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise BadQuotes(f"a double quote is not closed, or stands inside a value ({error}).", line) from None


def text_readings(path: Path) -> list[Reading]:
    with OPENERS.get(path.suffix.lower(), partial(open, mode="rb"))(path) as file:
        content = file.read(MAX_BYTES + 1)
    check_size(len(content))
    matches = charset_normalizer.from_bytes(content, cp_isolation=list(ENCODINGS), threshold=float("inf"))
    # The library ranks by how much the text looks like prose, which ids do not. Valid UTF-8 is UTF-8.
    decoded = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if decoded is None or "\0" in str(decoded):
        raise BadTable("it is not text in UTF-8, UTF-16 or Windows-1252. Save it as CSV (UTF-8) or as .xlsx.")
    encoding = decoded.encoding.replace("utf_8", "utf_8_sig")
    # A TSV file may use quotes as plain characters, as in "Weird Al" Yankovic.
    dialects = [(separator, csv.QUOTE_MINIMAL) for separator in SEPARATORS] + [("\t", csv.QUOTE_NONE)]
    return [
        Reading(
            f"{ENCODINGS.get(decoded.encoding, decoded.encoding)}, {SEPARATORS[separator]}",
            partial(delimited_rows, content, encoding, separator, quoting),
            separator,
        )
        for separator, quoting in dialects
    ]


def cell_text(value: object) -> str:
    """A number too long for a spreadsheet to have kept whole comes out in E notation."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:.14E}" if abs(value) >= 1e15 else str(int(value) if value == int(value) else value)
    return "" if value is None else str(value)


def sheet_rows(sheet: Any) -> Rows:
    sheet.reset_dimensions()  # some programs write a wrong size, which would cut the sheet short
    for line, values in enumerate(sheet.iter_rows(values_only=True), start=1):
        if "".join(row := [cell_text(value) for value in values]).strip():
            yield line, row


def sheet_readings(path: Path) -> list[Reading]:
    from openpyxl import load_workbook

    with zipfile.ZipFile(path) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
    book = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    return [Reading(f"sheet {sheet.title!r}", partial(sheet_rows, sheet)) for sheet in book.worksheets]


DAMAGE = (
    EOFError,
    KeyError,
    RuntimeError,
    ParseError,
    lzma.LZMAError,
    zipfile.BadZipFile,
    zlib.error,
    OSError,
)


def readings(path: Path) -> list[Reading]:
    check_size(path.stat().st_size)
    return sheet_readings(path) if path.suffix.lower() in (".xlsx", ".xlsm") else text_readings(path)
