"""Files for a spreadsheet, in which text never turns into a formula."""

import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import pandas as pd

from pu_lib.datasets.tables.files import SHEET_ROWS
from pu_study.signals import uninterrupted

CELL_CHARACTERS = 32_767  # the most that Excel holds
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
STARTS_A_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
PLAIN_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def text_only(frame: pd.DataFrame) -> pd.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would run, such as ``=1+1``."""

    def defuse(value: object) -> object:
        runs = isinstance(value, str) and STARTS_A_FORMULA.match(value) and not PLAIN_NUMBER.fullmatch(value)
        return f"'{value}" if runs else value

    safe = frame.copy()
    for name in frame.select_dtypes(exclude="number"):
        safe[name] = frame[name].map(defuse)
    return safe.rename(columns=defuse)


def as_xlsx(frame: pd.DataFrame) -> bytes:
    # Not in a "with", which would go on to save half a book after Ctrl-C.
    writer = pd.ExcelWriter(content := io.BytesIO(), engine="openpyxl")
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
    for source in sources:
        if (
            source
            and target.exists()
            and source.expanduser().exists()
            and target.samefile(source.expanduser())
        ):
            raise ValueError(f"--output would overwrite the input, {source}.")
    if not target.parent.is_dir() or (os.path.lexists(target) and not target.is_file()):
        raise ValueError(f"--output must name a file in a folder that exists, not {output}.")
    if not all(os.access(path, os.W_OK) for path in (target, target.parent) if path.exists()):
        raise ValueError(f"--output {output} is read-only, or its folder is.")
    if is_workbook(output):
        check_fits_a_sheet(n_rows, texts)


def put_in_place(draft: Path, target: Path) -> None:
    """A file that is there already keeps its permissions, its owner and its other names."""
    if target.exists():
        old = target.stat()
        shutil.copymode(target, draft)
        with suppress(AttributeError, PermissionError):  # Windows has no chown, and few may use it
            os.chown(draft, old.st_uid, old.st_gid)
        if old.st_nlink > 1 or (draft.stat().st_uid, draft.stat().st_gid) != (old.st_uid, old.st_gid):
            content = draft.read_bytes()
            draft.unlink()  # so that there is room for it, even on a disk that is nearly full
            target.write_bytes(content)
            return
    draft.replace(target)


def write_safely(path: Path, content: bytes) -> None:
    """Write a file by way of a draft beside it, so that a failure leaves the old file whole."""
    target = Path(os.path.realpath(path))  # through a symbolic link, not over it
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch) / target.name
        draft.write_bytes(content)
        with uninterrupted():
            put_in_place(draft, target)


def save(frame: pd.DataFrame, path: Path) -> None:
    """Write .xlsx, or else CSV with the byte-order mark that Excel needs. A failure leaves an old file whole."""
    target = Path(os.path.realpath(path))  # through a symbolic link, not over it
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft = Path(scratch) / path.name
        if is_workbook(path):
            check_fits_a_sheet(
                len(frame), [*frame.columns, *frame.select_dtypes(exclude="number").to_numpy().flat]
            )
            draft.write_bytes(as_xlsx(frame))
        else:
            text_only(frame).to_csv(draft, index=False, encoding="utf-8-sig", lineterminator="\n")
        with uninterrupted():
            put_in_place(draft, target)
