"""Making up what students hand in."""

import io
import json
import subprocess
import zipfile
from functools import cache

import nbformat
import pandas as pd
import pytest
from openpyxl import load_workbook

from pu_lib._common import CHECKOUT
from pu_study.commands.course import PUBLIC
from pu_study.course.handouts.sources import read_sources

SOURCES = read_sources(PUBLIC / "source", None)
A, B, C, D, E, F, *_ = SOURCES
SHARED_CASES = CHECKOUT.parent / "shared" / "cases"
# A picture of one pixel.
PNG = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


@cache
def text_of(path):
    return nbformat.writes(nbformat.read(path, 4), split_lines=False)


def blank(name, handouts=PUBLIC):
    return json.loads(text_of(handouts / f"{name}.ipynb"))


def solved(name, right="", wrong="", handouts=PUBLIC, sources=PUBLIC / "source"):
    """The student version with the model answers typed in, and one piece of them replaced."""
    notebook, source = blank(name, handouts), blank(name, sources)
    assert any(right in cell["source"] for cell in source["cells"])
    for cell, original in zip(notebook["cells"], source["cells"], strict=True):
        if cell["metadata"].get("nbgrader", {}).get("solution"):
            cell["source"] = original["source"].replace(right, wrong)
    return notebook


def place_of(notebook, name):
    tags = [((cell["metadata"] or {}).get("nbgrader") or {}).get("grade_id") for cell in notebook["cells"]]
    return tags.index(name)


def cell_of(notebook, name):
    return notebook["cells"][place_of(notebook, name)]


def new_cell(source, kind="code", **more):
    return {"cell_type": kind, "metadata": {}, "source": source} | more


def as_bytes(content):
    return content if isinstance(content, bytes) else json.dumps(content).encode()


def write_folder(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, as_bytes(content))
    return path


def files_of(release, paths, folder):
    archive = subprocess.run(
        ["git", "archive", "--format=zip", release, *paths], cwd=CHECKOUT, capture_output=True
    )
    if archive.returncode:
        pytest.skip("This checkout lacks the history.")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(folder)
    return folder


def shared_case(name):
    if not (path := SHARED_CASES / name).exists():
        pytest.skip("The shared cases are not beside this checkout.")
    return path


def unzipped(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def read_marks(out):
    return pd.read_csv(out / "marks.csv", dtype=str, keep_default_na=False)


def enter(sheet, entries):
    """Type into a sheet. ``entries`` maps (student, question or part) to (mark, comment)."""
    book = load_workbook(sheet)
    rows = {(row[0].value, row[2].value): row for row in book.active.iter_rows(min_row=2)}
    for key, (mark, comment) in entries.items():
        rows[key][3].value, rows[key][5].value = mark, comment
    book.save(sheet)
