"""What an instructor made with release a78b13c: private sources, notebooks released from them, and marks."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from course_tools import (
    SOURCES,
    B,
    blank,
    enter,
    files_of,
    new_cell,
    place_of,
    read_marks,
    solved,
    write_folder,
)

from pu_study.cli import main

FOLDER = "Student Two_2_assignsubmission_file_"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    return files_of(
        "a78b13c", ["course", "pu_lib", "notebooks/assignments"], tmp_path_factory.mktemp("release")
    )


def test_its_source_submissions_and_marks_keep_working(release, tmp_path, capsys):
    def as_released(*arguments):
        command = [sys.executable, "-m", "course", *map(str, arguments)]
        subprocess.run(command, cwd=release, env=os.environ | {"PYTHONPATH": str(release)}, check=True)

    (private := tmp_path / "private").mkdir()
    shutil.copy(release / "notebooks" / "assignments" / "source" / f"{B}.ipynb", private)
    handouts, out, options = (
        tmp_path / "handouts",
        tmp_path / "marks",
        ["--source", str(private), "--seed", "7"],
    )
    as_released("release", *options, "--out", handouts)
    slip = solved(B, " + np.log(s.sum() / (~s).sum())", "", handouts, private)
    more = solved(B, handouts=handouts, sources=private)
    more["cells"].insert(place_of(more, "threshold") + 1, new_cell("A second thought.", "markdown"))
    write_folder(tmp_path / "in", {f"007/{B}.ipynb": slip, f"{FOLDER}/{B}.ipynb": more})
    as_released("grade", tmp_path / "in", *options, "--out", out)
    assert read_marks(out)["automatic"].tolist() == ["6", "14"]
    entered = {
        ("007", "threshold"): (3, "Très bien"),
        ("007", "assumption"): (0, "see me"),
        (FOLDER, "threshold"): (1.5, ""),
        (FOLDER, "assumption"): (None, "Ask about this"),
    }
    enter(out / "written.xlsx", entered)

    for run in range(2):
        assert main(["grade", str(tmp_path / "in"), *options, "--out", str(out)]) == 0
        assert ("now shows more" in capsys.readouterr().err) == (run == 0)
        assert read_marks(out)[["student", "automatic", "total", "flags"]].to_numpy().tolist() == [
            ["007", "10", "13", ""],  # task 2 no longer falls with task 1
            ["Student Two (2)", "14", "", ""],
        ]
        sheet = pd.read_excel(out / "written.xlsx", dtype=str, keep_default_na=False)
        assert sheet[["mark", "comment"]].to_numpy().tolist() == [
            ["0", "see me"], ["", "Ask about this"], ["3", "Très bien"], ["1.5", ""],
        ]  # fmt: skip
        assert "A second thought." in sheet["answer"][3]

    assert main(["assignments", *options, "--out", str(tmp_path / "again")]) == 0
    again = blank(B, tmp_path / "again")["cells"]
    for cell in again:
        cell["metadata"].pop("tags", None)  # those that let Run All go on
    assert again == blank(B, handouts)["cells"]


def test_its_public_assignments_earn_as_much_from_todays_checks_but_are_withheld(release, tmp_path):
    old = release / "notebooks" / "assignments"
    names = [path.stem for path in old.glob("*.ipynb")]
    write_folder(
        tmp_path / "in", {f"one/{name}.ipynb": solved(name, "", "", old, old / "source") for name in names}
    )
    assert main(["grade", str(tmp_path / "in"), "--out", str(tmp_path / "out")]) == 0
    marks = read_marks(tmp_path / "out")
    assert marks["automatic"].tolist() == [""] * 5 and marks["flags"].str.startswith("other source").all()
    earned = pd.read_excel(tmp_path / "out" / "overrides.xlsx").groupby("assignment")["earned"].sum()
    assert earned.tolist() == [14] * 5
    sheet = pd.read_excel(tmp_path / "out" / "written.xlsx")
    reworded, same = sheet[sheet["assignment"] == B], sheet[sheet["assignment"] != B]
    assert same["answer"].tolist() == same["guide"].tolist()
    as_released = "".join("".join(cell["source"]) for cell in blank(B, old / "source")["cells"])
    assert len(reworded) > 1 and all(answer in as_released for answer in reworded["answer"])
    for name in names:
        before = [
            (cell["id"], cell["metadata"].get("nbgrader", {}).get("grade_id", ""))
            for cell in blank(name, old)["cells"]
        ]
        assert before == [(part.cell_id, part.name) for part in SOURCES[name].parts[: len(before)]]
