"""The sheet in which the instructor marks the written answers. Entered marks survive every rerun."""

from pathlib import Path
from zipfile import BadZipFile

import pandas as pd

from pu_study.show import spreadsheet

KEYS = ["student", "assignment", "question"]
COLUMNS = [*KEYS, "mark", "out_of", "comment", "answer", "guide"]


def read_sheet(path: Path) -> pd.DataFrame:
    if not path.exists():
        return pd.DataFrame(columns=COLUMNS).astype({"mark": float, "out_of": float})
    try:
        sheet = pd.read_excel(path, dtype=str, keep_default_na=False, usecols=COLUMNS, engine="openpyxl")
    except (ValueError, BadZipFile) as error:
        raise ValueError(f"{path} cannot be read ({error}). Restore it, or move it away.") from None
    sheet = sheet[sheet["question"] != ""]
    typed = sheet["mark"].str.strip()
    marks, out_of = (
        pd.to_numeric(text.str.replace(",", "."), errors="coerce") for text in (typed, sheet["out_of"])
    )
    if (wrong := (typed != "") & ~marks.between(0, out_of)).any():
        row = wrong.idxmax()
        raise ValueError(
            f"{path}, row {row + 2}: the mark {typed[row]!r} is not a number from 0 to {out_of[row]:g}."
        )
    if (repeated := sheet.duplicated(KEYS)).any():
        raise ValueError(f"{path}, row {repeated.idxmax() + 2}: this answer has two rows.")
    return sheet.assign(mark=marks, out_of=out_of)


def update_sheet(path: Path, earlier: pd.DataFrame, answers: list[dict]) -> pd.DataFrame:
    """Add new answers. One that changed after it was marked is unmarked again, with its old mark in the comment."""
    rows = {tuple(row[key] for key in KEYS): row for row in earlier.to_dict("records")}
    for answer in answers:
        key = tuple(answer[name] for name in KEYS)
        row = rows.get(key, {"mark": float("nan"), "comment": ""})
        if pd.notna(row["mark"]) and row["answer"].split() != answer["answer"].split():
            row = {
                "mark": float("nan"),
                "comment": f"An earlier answer got {row['mark']:g}. {row['comment']}",
            }
        rows[key] = row | answer
    sheet = pd.DataFrame(rows.values(), columns=COLUMNS).sort_values(["assignment", "question", "student"])
    spreadsheet.save(sheet, path)
    return sheet
