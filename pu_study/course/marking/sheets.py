"""The two sheets in which the instructor enters marks. What was entered survives every rerun."""

import re
import warnings
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import pandas as pd

from pu_study import spreadsheet
from pu_study.course.platforms.names import current_label, id_in
from pu_study.course.platforms.submissions import Submission

Rows = dict[tuple[str, str, str], dict[str, Any]]
# The first three columns name a row, and the instructor fills in "mark" and "comment".
WRITTEN = ["student", "assignment", "question", "mark", "out_of", "comment", "answer", "guide", "notebook"]
OVERRIDES = ["student", "assignment", "part", "mark", "out_of", "comment", "earned", "work"]
MAY_BE_ABSENT = {"notebook", "work"}
UNMARKED = {"mark": float("nan"), "comment": ""}
STUDENTS_FOLDER = re.compile("handed_in/[^/]*/")


def key_of(row: dict[str, Any], columns: list[str]) -> tuple[str, str, str]:
    return row[columns[0]], row[columns[1]], row[columns[2]]


def our_sheet(path: Path, columns: list[str]) -> str:
    """It is named after its file. An older one is Sheet1, and one that was renamed is known by its columns."""
    if not path.exists():
        return path.stem
    headers = pd.read_excel(path, sheet_name=None, nrows=0, engine="openpyxl")
    fitting = [name for name, sheet in headers.items() if len(set(columns) & set(sheet)) > len(columns) / 2]
    for names in [path.stem], ["Sheet1"], fitting, list(headers):
        if len(names) == 1 and names[0] in (fitting or headers):
            return names[0]
    raise ValueError(f"it is unclear which sheet holds the marks, so call that one {path.stem!r}")


def read_sheet(path: Path, columns: list[str]) -> Rows:
    if not path.exists():
        return {}
    try:
        sheet = pd.read_excel(
            path, our_sheet(path, columns), dtype=str, keep_default_na=False, engine="openpyxl"
        )
        if lacking := [name for name in columns if name not in sheet and name not in MAY_BE_ABSENT]:
            raise ValueError(f"it has no column {lacking[0]!r}")
    except (ValueError, KeyError, BadZipFile) as error:
        raise ValueError(f"{path} cannot be read ({error}). Restore it, or move it away.") from None
    sheet = sheet[sheet[columns[2]] != ""]
    sheet = sheet.assign(student=sheet["student"].map(current_label))
    typed = sheet["mark"].str.strip()
    marks, out_of = (
        pd.to_numeric(text.str.replace(",", "."), errors="coerce") for text in (typed, sheet["out_of"])
    )
    if (wrong := (typed != "") & ~marks.between(0, out_of)).any():
        row = wrong.idxmax()
        raise ValueError(
            f"{path}, row {row + 2}: the mark {typed[row]!r} is not a number from 0 to {out_of[row]:g}."
        )
    if (repeated := sheet.duplicated(columns[:3])).any():
        raise ValueError(f"{path}, row {repeated.idxmax() + 2}: this {columns[2]} has two rows.")
    return {key_of(row, columns): row for row in sheet.assign(mark=marks, out_of=out_of).to_dict("records")}


def follow_ids(rows: Rows, submissions: list[Submission], path: Path) -> Rows:
    """The rows, with those of a student whose name has changed under the new name."""
    labels = {
        (one.student.id, one.assignment): one.student.label for one in submissions if one.student.platform
    }
    present, rows = {one.student.label for one in submissions}, dict(rows)
    for old, assignment, part in list(rows):
        new = labels.get((id_in(old) or "", assignment))
        if new is None or old in present:
            continue
        earlier, later = rows[old, assignment, part], rows.get((new, assignment, part), UNMARKED)
        if pd.notna(later["mark"]) and pd.notna(earlier["mark"]) and later["mark"] != earlier["mark"]:
            warnings.warn(
                f"{path} has two marks for {part}. That of {new} counts: delete the row of {old}.",
                stacklevel=1,
            )
            continue
        comment = " ".join(dict.fromkeys(filter(None, [earlier["comment"], later["comment"]])))
        marked = later if pd.notna(later["mark"]) else earlier
        rows[new, assignment, part] = marked | {"student": new, "comment": comment}
        del rows[old, assignment, part]
    return rows


def gist_of(answer: str) -> list[str]:
    """Its words. The path of a picture holds the student's name, which is no part of the answer."""
    return STUDENTS_FOLDER.sub("", answer).split()


def update_written(path: Path, rows: Rows, answers: list[dict[str, Any]]) -> Rows:
    """Add new answers. One that changed after it was marked is unmarked again, with its old mark in the comment."""
    for answer in answers:
        key = key_of(answer, WRITTEN)
        row = rows.get(key, UNMARKED)
        if pd.notna(row["mark"]) and gist_of(row["answer"]) != gist_of(answer["answer"]):
            # A row with no "notebook" is from a sheet that showed only the answer's own cell.
            if not row.get("notebook") and row["answer"].split() == answer["in_its_cell"].split():
                warnings.warn(
                    f"{', '.join(key)}: the mark stays, but {path} now shows more of it.", stacklevel=1
                )
            else:
                row = UNMARKED | {"comment": f"An earlier answer got {row['mark']:g}. {row['comment']}"}
        rows[key] = row | answer
    sheet = pd.DataFrame(rows.values(), columns=WRITTEN).sort_values(["assignment", "question", "student"])
    spreadsheet.save(sheet, path, sheet=our_sheet(path, WRITTEN))
    return rows


def update_overrides(path: Path, earlier: Rows, parts: list[dict[str, Any]]) -> None:
    """A row for each mark of this run, and the rows of other runs in which something was entered."""
    rows = {key_of(part, OVERRIDES): earlier.get(key_of(part, OVERRIDES), UNMARKED) | part for part in parts}
    kept = {
        key: row | {"earned": pd.to_numeric(row["earned"], errors="coerce")}
        for key, row in earlier.items()
        if key not in rows and (pd.notna(row["mark"]) or row["comment"])
    }
    sheet = pd.DataFrame([*rows.values(), *kept.values()], columns=OVERRIDES)
    spreadsheet.save(sheet, path, sheet=our_sheet(path, OVERRIDES))
