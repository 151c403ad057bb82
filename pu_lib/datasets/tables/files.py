"""From a text, compressed or xlsx file to numbered rows of text."""

import bz2
import codecs
import csv
import gzip
import io
import lzma
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Final

from bs4 import UnicodeDammit

from pu_lib._common import option

MAX_BYTES = 250_000_000
MAX_ROW_CHARACTERS = 10_000_000  # room for a whole novel in one value
SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384  # the most that Excel holds
LONG_ROW = f"this row holds over {MAX_ROW_CHARACTERS:,} characters, which is the limit."
SEPARATORS = {"tab": "\t", "double colon": "::", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
# chardet takes a few Western accents for one of these, which are rarer than Windows-1252.
RARE_ENCODINGS = [
    *(f"mac{script}" for script in ("roman", "latin2", "turkish", "iceland", "greek")),
    *(f"iso{dash}8859-{part}" for dash in ("", "-") for part in (1, 2, 3, 4, 9, 10, 13, 14, 15, 16)),
    *(f"cp{page}" for page in (437, 775, 850, 852, 857, 858, 860, 861, 863, 865, 875)),
    *("big5", "hp-roman8", "windows-1257"),
]
Rows = Iterator[tuple[int, list[str]]]  # each with the line on which it starts


class TableError(ValueError):
    """What is wrong with a table, on which line, and which keyword settles it."""

    def __init__(self, cause: str, line: int | None = None, keyword: str | None = None) -> None:
        super().__init__(cause)
        self.line, self.keyword = line, keyword

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the traceback, since the fault is in the file and not in the code."""
        return [f"ValueError: {self}"]


class QuoteError(TableError):
    """A double quote that makes no sense as a quote."""


@dataclass(frozen=True, eq=False)
class RowSource:
    """One way to cut a file into rows: its UTF-8 ``content`` at one separator, or one sheet, which has neither."""

    path: Path
    description: str
    rows: Callable[..., Rows]
    separator: str = ""
    content: bytes = b""


def check_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        cause = f"it holds over {MAX_BYTES // 10**6} MB once unpacked, which is the limit."
        raise TableError(f"{cause} Load it yourself, and use Interactions.from_frame.")


def unpacked(path: Path) -> bytes:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            files = [m for m in archive.infolist() if not (m.is_dir() or Path(m.filename).name[0] == ".")]
            if len(files) != 1:
                raise TableError(f"the zip holds {len(files)} files, not one. Unpack it, and name the table.")
            check_size(files[0].file_size)
            return archive.read(files[0])
    with {".gz": gzip, ".bz2": bz2, ".xz": lzma}.get(path.suffix.lower(), io).open(path, "rb") as file:
        check_size(len(content := file.read(MAX_BYTES + 1)))
    return content


def decoded(content: bytes, encoding: str | None, unicode_first: bool) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    try:
        codecs.lookup(encoding or "utf-8")
        if encoding and not unicode_first:
            return content.decode(encoding), encoding
    except LookupError:
        raise TableError(f"the encoding {encoding!r} is unknown. Some are cp1251 and shift_jis.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise TableError(f"this is not text in {encoding}.", line, "encoding") from None
    given = (encoding or "utf-8").lower()
    rare = [name for name in RARE_ENCODINGS if name != given]
    found = UnicodeDammit(content or b"\n", user_encodings=["utf-8", given], exclude_encodings=rare)
    if found.contains_replacement_characters and found.unicode_markup:
        raise TableError("it is not text in a known encoding.", keyword="encoding")
    return found.unicode_markup or "", str(found.original_encoding)


def check_text(text: str, path: Path) -> None:
    if "\0" in text:
        raise TableError("it is not text in UTF-8. Save it as CSV or as .xlsx.", keyword="encoding")
    if json := re.match(r'\s*(\[\s*)?\{\s*"', text[:1000]):
        read = f"pd.read_json({str(path)!r}, lines={not json[1]}, dtype=False)"
        raise TableError(
            f"it is JSON, not a table. Reshape it with pandas: {read}.to_csv('table.csv', index=False)"
        )
    for probe in range(0, len(text), MAX_ROW_CHARACTERS):  # a longer line would cross one of these
        start = text.rfind("\n", 0, probe) + 1
        if text.find("\n", probe) - start > MAX_ROW_CHARACTERS:
            raise TableError(LONG_ROW, text.count("\n", 0, start) + 1)


def text_rows(content: bytes, separator: str, quotes: bool = True) -> Rows:
    lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(content), "utf-8")
    if len(separator) > 1:  # csv splits at one character only
        yield from enumerate((line[:-1].split(separator) for line in lines), start=1)
        return
    quoting: Final = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    reader, line = (
        csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True, strict=True),
        1,
    )
    try:
        for row in reader:
            yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        cause = f"a double quote is not closed, or stands inside a value ({error})."
        raise QuoteError(f"{LONG_ROW} Is a quote not closed?" if "limit" in cause else cause, line) from None


def text_sources(
    path: Path, separator: str | None, encoding: str | None, unicode_first: bool
) -> list[RowSource]:
    if separator is not None and (not separator or set(separator) & set('"\r\n')):
        raise TableError(f"the separator cannot be {separator!r}.")
    text, found = decoded(unpacked(path), encoding, unicode_first)
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    check_text(text := text if text.endswith("\n") else text + "\n", path)
    if not (encoding or found.startswith("utf")):
        found += f", a guess that {option('encoding')} overrules"
    marks = (
        {repr(separator): (SEPARATORS | {"\\t": "\t"}).get(separator, separator)} if separator else SEPARATORS
    )
    content = text.encode()
    return [
        RowSource(path, f"{name}-separated, {found}", partial(text_rows, content, mark), mark, content)
        for name, mark in marks.items()
    ]


def cell_text(value: object) -> str:
    """A number too long for a spreadsheet to have kept whole comes out in E notation."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:.14E}" if abs(value) >= 1e15 else str(value).removesuffix(".0")
    return "" if value is None else " ".join(str(value).splitlines())


@contextmanager
def workbook_faults() -> Iterator[None]:
    """openpyxl has no error of its own: a workbook that it cannot parse may raise anything."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:
        cause = f"the workbook is damaged, or of a kind that cannot be read ({' '.join(str(error).split())})."
        raise TableError(f"{cause} Open it in a spreadsheet, and save it again as .xlsx or as CSV.") from None


def sheet_sources(path: Path) -> list[RowSource]:
    from openpyxl import load_workbook

    def rows(title: str) -> Rows:
        with workbook_faults():
            book[title].reset_dimensions()  # some programs write a wrong size, which would cut rows off
            yield from enumerate((list(map(cell_text, values)) for values in book[title].values), start=1)

    with zipfile.ZipFile(path) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
    with workbook_faults(), warnings.catch_warnings(action="ignore"):  # it warns of styles, which go unused
        book = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
    return [
        RowSource(path, f"sheet {sheet.title!r}", partial(rows, sheet.title)) for sheet in book.worksheets
    ]


@contextmanager
def opened(
    path: Path, separator: str | None, encoding: str | None, of_items: bool = False
) -> Iterator[list[RowSource]]:
    """The ways to cut a file into rows. A fault found within the block is given the file's name and its cure."""
    usual_limit = csv.field_size_limit(MAX_ROW_CHARACTERS)
    try:
        check_size(path.stat().st_size)
        is_workbook = path.suffix.lower() in (".xlsx", ".xlsm")
        yield sheet_sources(path) if is_workbook else text_sources(path, separator, encoding, of_items)
    except TableError as error:
        cure = f" Settle it with {option(error.keyword, 'items-' * of_items)}." if error.keyword else ""
        raise TableError(f"{path}{f', line {error.line}' if error.line else ''}: {error}{cure}") from None
    except (FileNotFoundError, IsADirectoryError, PermissionError):
        raise
    except (EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error, OSError) as error:
        raise TableError(
            f"{path}: it is damaged, cut short, or not what its ending says ({error})."
        ) from None
    finally:
        csv.field_size_limit(usual_limit)
