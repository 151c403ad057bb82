"""Taking a file's bytes out of its compression, within the reader's limits."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pu_lib.datasets.tables.errors import TableError

MAX_BYTES = 250_000_000
MAX_ROW_CHARACTERS = 10_000_000  # room for a whole novel in one value
SHEET_ROWS = 1_048_576  # the most that Excel holds
SHEET_COLUMNS = 16_384
LONG_ROW = f"this row holds over {MAX_ROW_CHARACTERS:,} characters, which is the limit."
# Parsers split at one character only. This one stands for a cell's border, or for a longer separator.
BORDER = "\x1f"
COMPRESSIONS = {".gz": gzip, ".bz2": bz2, ".xz": lzma}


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
        """The options for both ``csv``, which checks the rows, and pandas, which reads them."""
        quoting = csv.QUOTE_MINIMAL if self.has_quotes else csv.QUOTE_NONE
        return {"delimiter": self.separator, "quoting": quoting, "skipinitialspace": True}


@contextmanager
def allowing_long_fields() -> Iterator[None]:
    """Raise the ``csv`` module's limit on a field to ours, within the block."""
    usual_limit = csv.field_size_limit(MAX_ROW_CHARACTERS)
    try:
        yield
    finally:
        csv.field_size_limit(usual_limit)


def check_size(n_bytes: int) -> None:
    """Refuse a file that is over the limit."""
    if n_bytes > MAX_BYTES:
        cause = f"it holds over {MAX_BYTES // 10**6} MB once unpacked, which is the limit."
        raise TableError(f"{cause} Load it yourself, and use Interactions.from_frame.")


def unzipped(path: Path) -> bytes:
    """Read the one file in a zip. Hidden files, such as those that a Mac adds, do not count."""
    with zipfile.ZipFile(path) as archive:
        files = [member for member in archive.infolist() if not member.is_dir()]
        visible = [member for member in files if not Path(member.filename).name.startswith(".")]
        if len(visible) != 1:
            raise TableError(f"the zip holds {len(visible)} files, not one. Unpack it, and name the table.")
        check_size(visible[0].file_size)
        return archive.read(visible[0])


def unpacked(path: Path) -> bytes:
    """Read a file's bytes, and undo the compression that its ending names."""
    ending = path.suffix.lower()
    if ending == ".zip":
        return unzipped(path)
    opener = COMPRESSIONS.get(ending, io)
    with opener.open(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    check_size(len(content))
    return content
