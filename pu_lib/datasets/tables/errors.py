"""How the reader refuses a table, and the small pieces of its messages."""

import lzma
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pu_lib._common import option


class TableError(ValueError):
    """What is wrong with a table, on which line, and which keyword settles it."""

    def __init__(self, cause: str, line: int | None = None, keyword: str | None = None) -> None:
        super().__init__(cause)
        self.line = line
        self.keyword = keyword

    def _render_traceback_(self) -> list[str]:
        """Give IPython one line to show in place of the traceback, since the fault is in the file."""
        return [f"ValueError: {self}"]


@contextmanager
def naming_the_file(path: Path, flag_prefix: str = "") -> Iterator[None]:
    """Add the file's name, the line and the option that cures it to any fault found within the block."""
    try:
        yield
    except ValueError as error:
        line = getattr(error, "line", None)
        keyword = getattr(error, "keyword", None)
        place = f"{path}, line {line}" if line else str(path)
        cure = f" Settle it with {option(keyword, flag_prefix)}." if keyword else ""
        raise TableError(f"{place}: {error}{cure}") from None
    except (FileNotFoundError, IsADirectoryError, PermissionError):
        raise
    except (EOFError, RuntimeError, lzma.LZMAError, zipfile.BadZipFile, zlib.error, OSError) as error:
        raise TableError(f"{path}: it is damaged, or not what its ending says ({error}).") from None


def shortened(cells: list[str]) -> list[str]:
    """Cut a row down to what fits in a message."""
    return [cell[:40] for cell in cells[:20]]


def quoted_and_joined(names: Iterable[str]) -> str:
    """Write ``["a", "b"]`` as ``'a' and 'b'``."""
    return " and ".join(repr(name) for name in names)


def counted(number: int, noun: str) -> str:
    """Write ``1 row``, or ``1,200 rows``."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
