"""Files for a spreadsheet, in which text never turns into a formula."""

import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd

from pu_lib.datasets.tables.files import SHEET_ROWS
from pu_study.signals import uninterrupted

CELL_CHARACTERS = 32_767  # the most that Excel holds
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
STARTS_A_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def as_text(value: object) -> object:
    """Put an apostrophe before a text that a spreadsheet would run, such as ``=1+1``. Leave all else as it is."""
    if not isinstance(value, str) or PLAIN_NUMBER.fullmatch(value):
        return value
    return f"'{value}" if STARTS_A_FORMULA.match(value) else value


def text_only(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a copy of a table in which a spreadsheet would run no cell and no title as a formula."""
    safe = frame.copy()
    for name in frame.select_dtypes(exclude="number"):
        safe[name] = frame[name].map(as_text)
    return safe.rename(columns=as_text)


def as_xlsx(frame: pd.DataFrame) -> bytes:
    """Return a table as an Excel workbook, with each text stored as text."""
    content = io.BytesIO()
    # Not in a "with", which would go on to save half a book after Ctrl-C.
    writer = pd.ExcelWriter(content, engine="openpyxl")
    frame.to_excel(writer, index=False)
    for row in writer.book.active.iter_rows():
        for cell in row:
            if isinstance(cell.value, str):
                cell.data_type = "s"
    writer.close()
    return content.getvalue()


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() == ".xlsx"


def check_fits_a_sheet(n_rows: int, texts: Iterable[object]) -> None:
    """Refuse more rows than a sheet holds, and any text that its cells cannot hold."""
    if n_rows >= SHEET_ROWS:
        raise ValueError(
            f"{n_rows:,} rows do not fit a sheet, which holds {SHEET_ROWS - 1:,} under its header. "
            "Save as .csv, or ask for fewer with -n or --user."
        )
    for text in map(str, texts):
        if NOT_IN_XML.search(text):
            raise ValueError(f"A workbook cannot hold the control character in {text[:80]!r}. Save as .csv.")
        if len(text) > CELL_CHARACTERS:
            raise ValueError(
                f"{text[:40]!r}... is over a cell's {CELL_CHARACTERS:,} characters. Save as .csv."
            )


def check_output(
    output: Path, sources: Iterable[Path | None], *, n_rows: int = 0, texts: Iterable[object] = ()
) -> None:
    """Refuse, before any long work, what ``save`` could not write or should not overwrite."""
    target = Path(os.path.realpath(output))
    inputs = [source for source in sources if source and source.expanduser().exists()]
    for source in inputs:
        if target.exists() and target.samefile(source.expanduser()):
            raise ValueError(f"--output would overwrite the input, {source}.")

    is_no_file = os.path.lexists(target) and not target.is_file()
    if is_no_file or not target.parent.is_dir():
        raise ValueError(f"--output must name a file in a folder that exists, not {output}.")
    for path in target, target.parent:
        if path.exists() and not os.access(path, os.W_OK):
            raise ValueError(f"--output {output} is read-only, or its folder is.")
    if is_workbook(output):
        check_fits_a_sheet(n_rows, texts)


def put_in_place(draft: Path, target: Path) -> None:
    """Move a finished draft to its target. A file that is there keeps its permissions, owner and hard links."""
    if not target.exists():
        draft.replace(target)
        return

    old = target.stat()
    shutil.copymode(target, draft)
    with suppress(AttributeError, PermissionError):  # Windows has no chown, and few may use it
        os.chown(draft, old.st_uid, old.st_gid)
    new = draft.stat()
    has_same_owner = (new.st_uid, new.st_gid) == (old.st_uid, old.st_gid)
    has_hard_links = old.st_nlink > 1
    if has_same_owner and not has_hard_links:
        draft.replace(target)
        return

    # Only writing into the old file keeps those.
    content = draft.read_bytes()
    draft.unlink()  # so that there is room for it, even on a disk that is nearly full
    target.write_bytes(content)


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """Give a path to write to, whose file replaces ``path`` at the end. A failure leaves the old file whole."""
    target = Path(os.path.realpath(path))  # through a symbolic link, not over it
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch) / path.name
        yield draft
        with uninterrupted():
            put_in_place(draft, target)


def write_safely(path: Path, content: bytes) -> None:
    """Write a file, so that a failure leaves the old one whole."""
    with draft_of(path) as draft:
        draft.write_bytes(content)


def save(frame: pd.DataFrame, path: Path) -> None:
    """Write .xlsx, or else CSV with the byte-order mark that Excel needs. A failure leaves an old file whole."""
    if is_workbook(path):
        text_cells = frame.select_dtypes(exclude="number").to_numpy().flat
        check_fits_a_sheet(len(frame), [*frame.columns, *text_cells])
        write_safely(path, as_xlsx(frame))
    else:
        with draft_of(path) as draft:
            text_only(frame).to_csv(draft, index=False, encoding="utf-8-sig", lineterminator="\n")
