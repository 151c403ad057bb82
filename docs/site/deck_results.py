"""What a deck may quote: the saved results, and the outputs of the executed lessons."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import nbformat
import pandas as pd

from pu_study.lesson import style, tables

ROOT = Path(__file__).resolve().parent.parent.parent
RESULT_FOLDERS = [ROOT / "figures" / "tables", ROOT / "data" / "results"]


class DeckError(Exception):
    """A deck asks for something that is not there, or that a room could not read."""


def results(name: str, /, **where: Any) -> pd.DataFrame:
    """Read a saved table, and keep the rows whose columns have the given values."""
    paths = [folder / f"{name}.csv" for folder in RESULT_FOLDERS]
    saved = [path for path in paths if path.is_file()]
    if not saved:
        raise DeckError(f"There is no saved result {name!r}.")
    frame = pd.read_csv(saved[0])
    for column, value in where.items():
        frame = frame[frame[column] == value]
    if frame.empty:
        raise DeckError(f"The result {name!r} has no row with {where}.")
    return frame


def row(name: str, /, **where: Any) -> dict[str, Any]:
    """Return the one row of a saved table that has the given values."""
    records = results(name, **where).to_dict("records")
    if len(records) > 1:
        raise DeckError(f"The result {name!r} has {len(records)} rows with {where}, and one was expected.")
    return records[0]


@functools.cache
def cells_of(lesson: str) -> dict[str, nbformat.NotebookNode]:
    """Return a lesson's cells by their ids. ``lesson`` is its file's name, without the ending."""
    path = ROOT / "notebooks" / f"{lesson}.ipynb"
    if not path.is_file():
        raise DeckError(f"There is no lesson {lesson!r}.")
    return {cell.id: cell for cell in nbformat.read(path, 4).cells}


def outputs_of(lesson: str, cell: str, kind: str) -> list[nbformat.NotebookNode]:
    """Return those outputs of a lesson's cell that are of one kind, such as "image/png"."""
    if cell not in cells_of(lesson):
        raise DeckError(f"{lesson} has no cell with the id {cell!r}.")
    outputs = cells_of(lesson)[cell].get("outputs", [])
    found = [output for output in outputs if kind in output.get("data", {})]
    if not found:
        raise DeckError(f"The cell {cell!r} of {lesson} shows no {kind}.")
    return found


def said(lesson: str, cell: str, pattern: str) -> str:
    """Quote from the sentences that a cell showed with ``say``: the group in brackets of ``pattern``."""
    sentences = [output.data["text/markdown"] for output in outputs_of(lesson, cell, "text/markdown")]
    text = " ".join(sentences).replace("**", "")
    match = re.search(pattern, text)
    if not match:
        raise DeckError(f"The cell {cell!r} of {lesson} says nothing like {pattern!r}. It says: {text}")
    return match[1]


def lesson_table(lesson: str, cell: str) -> pd.DataFrame:
    """Return the table that a cell showed, as text. Its first column holds the names of the rows."""
    html = outputs_of(lesson, cell, "text/html")[-1].data["text/html"]
    start, end = html.index("<table"), html.index("</table>")
    page = ElementTree.fromstring(html[start:end] + "</table>")
    headings = [heading.text or "" for heading in page.findall(".//thead/tr[1]/th")]
    rows = [[entry.text or "" for entry in line] for line in page.findall(".//tbody/tr")]
    return pd.DataFrame(rows, columns=headings)


def table(frame: pd.DataFrame, headings: Sequence[str] | None = None) -> str:
    """Write a table as Markdown, with methods and data sets under their readable names."""
    shown = tables.readable(frame)
    for column in {"method", "rival", "dataset"} & set(shown):
        shown[column] = [style.look(key).label for key in shown[column]]
    if headings:
        shown = shown.set_axis(headings, axis="columns")
    return tables.to_markdown(shown)


def decimals(number: float | str, digits: int = 2) -> str:
    """Write a number with so many decimals, a comma between thousands, and a true minus sign."""
    rounded = round(float(number), digits) + 0  # adding 0 turns -0.0 into 0.0
    return f"{rounded:,.{digits}f}".replace("-", "−")


def percent(share: float | str, digits: int = 0) -> str:
    """Write a share such as 0.25 as "25%"."""
    return decimals(100 * float(share), digits) + "%"
