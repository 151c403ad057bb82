"""Files for a spreadsheet, in which text never turns into a formula."""

import re
import tempfile
from pathlib import Path

import pandas as pd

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


def write_xlsx(frame: pd.DataFrame, path: Path) -> None:
    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        frame.to_excel(writer, index=False)
        for row in writer.book.active.iter_rows():
            for cell in row:
                if isinstance(cell.value, str):
                    cell.data_type = "s"


def save(frame: pd.DataFrame, path: Path) -> None:
    """Write .xlsx, or else CSV with the byte-order mark that Excel needs. A failure leaves an old file whole."""
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        draft = Path(scratch) / path.name
        if path.suffix.lower() == ".xlsx":
            write_xlsx(frame, draft)
        else:
            text_only(frame).to_csv(draft, index=False, encoding="utf-8-sig", lineterminator="\n")
        draft.replace(path)
