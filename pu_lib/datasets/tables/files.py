"""From a CSV, TSV, compressed or xlsx file to numbered rows of text."""

import bz2
import codecs
import csv
import gzip
import io
import lzma
import traceback
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import charset_normalizer

MAX_BYTES = 250_000_000
MAX_ROW_CHARACTERS = 10_000_000  # room for a whole novel in one value
SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384  # the most that Excel holds
SEPARATORS = {
    "\t": "tabs",
    "::": "double colons",
    ";": "semicolons",
    "|": "bars",
    ",": "commas",
    " ": "spaces",
}
SEPARATOR_NAMES = {name[:-1]: mark for mark, name in SEPARATORS.items()} | {"\\t": "\t"}
ERROR_CELL = "\0"  # stands before a spreadsheet's error, such as #N/A; no text holds it
ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
Rows = Iterator[tuple[int, list[str]]]


class BadTable(ValueError):
    """What is wrong, and on which line if that is known."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


class BadQuotes(BadTable):
    pass


class TooWide(BadTable):
    pass


def warn(message: str) -> None:
    """Point at the caller's line, however deep in the reader the doubt arises."""
    folders = [Path(frame.filename).parent for frame in traceback.extract_stack()]
    warnings.warn(message, stacklevel=len(folders) - folders.index(folders[-1]) + 1)


@dataclass(frozen=True)
class Reading:
    """One way to cut a file into rows: by one separator, or as one sheet. Blank rows are left out."""

    description: str
    rows: Callable[[], Rows]
    separator: str | None = None
    caution: str = ""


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
    first_line, lines_read, room = 1, 0, MAX_ROW_CHARACTERS

    def lines() -> Iterator[str]:
        nonlocal lines_read, room
        while line := text.readline(room + 1):
            lines_read, room = lines_read + 1, room - len(line)
            if room < 0:
                cause = f"this row holds over {MAX_ROW_CHARACTERS:,} characters, which is the limit."
                if lines_read > first_line:
                    raise BadQuotes(f"{cause} Is a double quote not closed?", first_line)
                raise BadTable(cause, first_line)
            yield line

    source = (line.rstrip("\r\n ") + "\n" for line in lines()) if separator == " " else lines()
    rows: Iterator[list[str]] = (
        csv.reader(source, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True)
        if len(separator) == 1
        else (line.rstrip("\r\n").split(separator) for line in source)
    )
    try:
        for row in rows:
            yield first_line, row
            first_line, room = lines_read + 1, MAX_ROW_CHARACTERS
    except csv.Error as error:
        raise BadQuotes(
            f"a double quote is not closed, or stands inside a value ({error}).", first_line
        ) from None


def filled_rows(rows: Callable[..., Rows], *arguments: Any) -> Rows:
    last_filled = 0
    for line, row in rows(*arguments):
        if len(row) > SHEET_COLUMNS:
            raise TooWide(f"this row has over {SHEET_COLUMNS:,} fields, which is the limit.", line)
        if "".join(row).strip():
            last_filled = line
            yield line, row
        elif line - last_filled > SHEET_ROWS:
            raise BadTable(f"over {SHEET_ROWS:,} blank rows start here, which is the limit.", last_filled + 1)


def detected_encoding(content: bytes, other: str) -> str:
    """Unicode, or else the ``other`` encoding."""
    unicode = ["utf_8", "utf_16"]
    other = "cp1252" if other in (*unicode, "utf_8_sig") else other
    matches = charset_normalizer.from_bytes(content, cp_isolation=[*unicode, other], threshold=float("inf"))
    # The library ranks by how much the text looks like prose, which ids do not. Valid UTF-8 is UTF-8.
    texts = [match for match in matches if "\0" not in str(match)]
    if not texts:
        raise BadTable(
            f"it is not text in UTF-8, UTF-16 or {ENCODINGS.get(other, other)}. "
            "Name its encoding with encoding=, or save it as CSV (UTF-8) or as .xlsx."
        )
    return min(texts, key=lambda match: match.encoding not in unicode).encoding


def codec_name(encoding: str) -> str:
    try:
        b" ".decode(encoding, "ignore")
    except LookupError:
        raise BadTable(
            f"the encoding {encoding!r} is unknown. Some are utf-8, cp1251 and shift_jis."
        ) from None
    return codecs.lookup(encoding).name.replace("-", "_")


def checked_encoding(content: bytes, encoding: str) -> str:
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, "replace").count("\n") + 1
        raise BadTable(f"this is not text in {encoding}. Name another with encoding=.", line) from None
    if "\0" in text:
        raise BadTable(f"it is not text in {encoding}. Name another with encoding=.")
    return encoding


def text_readings(
    path: Path, separator: str | None, encoding: str | None, unless_unicode: bool
) -> list[Reading]:
    if separator is not None and (not separator or set(separator) & set('"\r\n')):
        raise BadTable(f"the separator cannot be {separator!r}.")
    with OPENERS.get(path.suffix.lower(), partial(open, mode="rb"))(path) as file:
        content = file.read(MAX_BYTES + 1)
    check_size(len(content))
    find = checked_encoding if encoding and not unless_unicode else detected_encoding
    codec = find(content, codec_name(encoding or "cp1252"))
    is_a_guess = codec == "cp1252" and not encoding
    marks = [SEPARATOR_NAMES.get(separator, separator)] if separator else list(SEPARATORS)
    # A TSV file may use quotes as plain characters, as in "Weird Al" Yankovic.
    dialects = [(mark, csv.QUOTE_MINIMAL) for mark in marks] + [("\t", csv.QUOTE_NONE)] * ("\t" in marks)
    return [
        Reading(
            f"{ENCODINGS.get(codec, codec)}, {SEPARATORS.get(mark, repr(mark))}",
            partial(
                filled_rows, delimited_rows, content, {"utf_8": "utf_8_sig"}.get(codec, codec), mark, quoting
            ),
            mark,
            " If letters look wrong, name the encoding with encoding=." if is_a_guess else "",
        )
        for mark, quoting in dialects
    ]


def cell_text(cell: Any) -> str:
    """A number too long for a spreadsheet to have kept whole comes out in E notation."""
    value = cell.value
    if cell.data_type == "e":
        return f"{ERROR_CELL}{value}"
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:.14E}" if abs(value) >= 1e15 else str(int(value) if value == int(value) else value)
    return "" if value is None else str(value)


@contextmanager
def workbook_faults() -> Iterator[None]:
    """openpyxl has no error of its own: a workbook that it cannot parse may raise anything."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        raise BadTable(
            f"the workbook is damaged, or of a kind that cannot be read ({' '.join(str(error).split())}). "
            "Open it in a spreadsheet, and save it again as .xlsx or as CSV."
        ) from None


def sheet_rows(sheet: Any) -> Rows:
    with workbook_faults():
        sheet.reset_dimensions()  # some programs write a wrong size, which would cut the sheet short
        for line, cells in enumerate(sheet.iter_rows(), start=1):
            yield line, [cell_text(cell) for cell in cells]


def sheet_readings(path: Path) -> list[Reading]:
    from openpyxl import load_workbook

    with zipfile.ZipFile(path) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
    with workbook_faults(), warnings.catch_warnings(action="ignore"):  # it warns of styles, which go unused
        book = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    return [
        Reading(f"sheet {sheet.title!r}", partial(filled_rows, sheet_rows, sheet))
        for sheet in book.worksheets
    ]


@contextmanager
def opened(
    path: Path, separator: str | None, encoding: str | None, unless_unicode: bool = False
) -> Iterator[list[Reading]]:
    """The ways to read a file. A fault found within the block becomes a ValueError with its file and line."""
    usual_limit = csv.field_size_limit(MAX_ROW_CHARACTERS)
    try:
        check_size(path.stat().st_size)
        is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
        yield (
            sheet_readings(path) if is_workbook else text_readings(path, separator, encoding, unless_unicode)
        )
    except BadTable as error:
        raise ValueError(f"{path}{f', line {error.line}' if error.line else ''}: {error}") from None
    except (FileNotFoundError, IsADirectoryError, PermissionError):
        raise
    except (EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error, OSError) as error:
        raise ValueError(
            f"{path}: it is damaged, cut short, or not what its ending says ({error})."
        ) from None
    finally:
        csv.field_size_limit(usual_limit)
