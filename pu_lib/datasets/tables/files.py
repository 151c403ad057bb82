"""From a text, compressed or xlsx file to rows of text."""

import bz2
import csv
import gzip
import io
import lzma
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pu_lib._common import option

MAX_BYTES = 250_000_000
MAX_ROW_CHARACTERS = 10_000_000  # room for a whole novel in one value
SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384  # the most that Excel holds
LONG_ROW = f"this row holds over {MAX_ROW_CHARACTERS:,} characters, which is the limit."
SEPARATORS = {"tab": "\t", "double colon": "::", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
BORDER = "\x1f"  # stands for a cell's border, or a separator of several characters: parsers split at one only
# chardet takes a few Western accents for one of these, which are rarer than Windows-1252.
RARE_ENCODINGS = {
    *(f"mac{script}" for script in ("roman", "latin2", "turkish", "iceland", "greek")),
    *(f"iso{dash}8859-{part}" for dash in ("", "-") for part in (1, 2, 3, 4, 9, 10, 13, 14, 15, 16)),
    *(f"cp{page}" for page in (437, 775, 850, 852, 857, 858, 860, 861, 863, 865, 875)),
    *("big5", "hp-roman8", "windows-1257"),
}


class TableError(ValueError):
    """What is wrong with a table, on which line, and which keyword settles it."""

    def __init__(self, cause: str, line: int | None = None, keyword: str | None = None) -> None:
        super().__init__(cause)
        self.line, self.keyword = line, keyword

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of the traceback, since the fault is in the file and not in the code."""
        return [f"ValueError: {self}"]


@contextmanager
def blaming(path: Path, flag_prefix: str = "") -> Iterator[None]:
    """A fault found within the block is given the file's name, and its cure."""
    usual_limit = csv.field_size_limit(MAX_ROW_CHARACTERS)
    try:
        yield
    except ValueError as error:
        line, keyword = getattr(error, "line", None), getattr(error, "keyword", None)
        cure = f" Settle it with {option(keyword, flag_prefix)}." if keyword else ""
        raise TableError(f"{path}{f', line {line}' if line else ''}: {error}{cure}") from None
    except (FileNotFoundError, IsADirectoryError, PermissionError):
        raise
    except (EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error, OSError) as error:
        raise TableError(f"{path}: it is damaged, or not what its ending says ({error}).") from None
    finally:
        csv.field_size_limit(usual_limit)


@dataclass(frozen=True, eq=False)
class Source:
    """One way to cut a file into fields: its text, in UTF-8, at one separator; or one of its sheets."""

    path: Path
    description: str
    content: bytes
    separator: str = BORDER
    has_quotes: bool = False
    sheet: str | None = None

    @property
    def dialect(self) -> dict[str, Any]:
        """For both ``csv``, which checks the rows, and pandas, which reads them."""
        quoting = csv.QUOTE_MINIMAL if self.has_quotes else csv.QUOTE_NONE
        return {"delimiter": self.separator, "quoting": quoting, "skipinitialspace": True}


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
    """The text, and what to say of its encoding."""
    from bs4 import UnicodeDammit

    given = (encoding or "utf-8").lower()
    try:
        " ".encode(given)
        if encoding and not unicode_first:
            return content.decode(encoding), encoding
    except (LookupError, UnicodeError) as error:
        raise TableError(f"it is not text in {encoding} ({error}).", keyword="encoding") from None
    rare = RARE_ENCODINGS - {given}
    found = UnicodeDammit(content or b"\n", user_encodings=["utf-8", given], exclude_encodings=rare)
    text, name = found.unicode_markup or "", str(found.original_encoding)
    if text and found.contains_replacement_characters:
        raise TableError("it is not text in a known encoding.", keyword="encoding")
    return text, name if encoding or "utf" in name else f"{name}, a guess that {option('encoding')} overrules"


def text_sources(path: Path, separator: str | None, text: str, encoding: str) -> list[Source]:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n") + "\n"
    if "\0" in text:
        raise TableError("it is not text. Save it as CSV or as .xlsx.", keyword="encoding")
    if json := re.match(r'\s*(\[\s*)?\{\s*"', text[:1000]):
        cure = (
            f"pd.read_json({str(path)!r}, lines={not json[1]}, dtype=False).to_csv('table.csv', index=False)"
        )
        raise TableError(f"it is JSON, not a table. Reshape it with pandas: {cure}")
    for probe in range(0, len(text), MAX_ROW_CHARACTERS):  # a longer line would cross one of these
        if text.find("\n", probe) - text.rfind("\n", 0, probe) - 1 > MAX_ROW_CHARACTERS:
            raise TableError(LONG_ROW, text.count("\n", 0, probe) + 1)
    if separator is not None and (not separator or set(separator) & set('"\r\n')):
        raise TableError(f"the separator cannot be {separator!r}.")
    by_name = SEPARATORS | {"\\t": "\t"}
    marks = {repr(separator): by_name.get(separator, separator)} if separator else SEPARATORS
    content = text.encode()
    return [
        Source(path, f"{name}-separated, {encoding}", content, mark, has_quotes=True)
        if len(mark.encode()) == 1
        else Source(path, f"{name}-separated, {encoding}", content.replace(mark.encode(), BORDER.encode()))
        for name, mark in marks.items()
    ]


def cell_text(value: object) -> str:
    """A number too long for a spreadsheet to have kept whole comes out in E notation."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return f"{value:.14E}" if abs(value) >= 1e15 else str(value).removesuffix(".0")
    return "" if value is None else " ".join(str(value).splitlines())


def sheet_sources(path: Path) -> Iterator[Source]:
    from openpyxl import load_workbook

    with zipfile.ZipFile(path) as archive:
        check_size(sum(member.file_size for member in archive.infolist()))
    try:
        with warnings.catch_warnings(action="ignore"):  # it warns of styles, which go unused
            book = load_workbook(io.BytesIO(path.read_bytes()), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # some programs write a wrong size, which would cut rows off
            content = io.BytesIO()
            for line, row in enumerate(sheet.values, start=1):
                if line > SHEET_ROWS:
                    raise TableError(f"a sheet has over {SHEET_ROWS:,} rows, which is the limit.")
                content.write(f"{BORDER.join(map(cell_text, row))}\n".encode())
                check_size(content.tell())
            yield Source(path, f"sheet {sheet.title!r}", content.getvalue(), sheet=sheet.title)
    except (MemoryError, TableError):
        raise
    except Exception as error:  # openpyxl has no error of its own
        cause = f"the workbook is damaged, or of a kind that cannot be read ({' '.join(str(error).split())})."
        raise TableError(f"{cause} Open it in a spreadsheet, and save it again as .xlsx or as CSV.") from None


def sources_of(path: Path, separator: str | None, encoding: str | None, unicode_first: bool) -> list[Source]:
    check_size(path.stat().st_size)
    if path.suffix.lower() in (".xlsx", ".xlsm"):
        return list(sheet_sources(path))
    return text_sources(path, separator, *decoded(unpacked(path), encoding, unicode_first))
