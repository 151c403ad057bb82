"""What an instructor made with each release after the first: a private source, a class, and both sheets of marks."""

import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from course_tools import PNG, A, cell_of, enter, files_of, read_marks, solved, write_zip
from quiz import folder_of, worksheet

from pu_study.cli import main

# The release's own command, with a check that it is not today's.
COMMAND = "import os, sys, pu_study.cli as c; assert c.__file__.startswith(os.getcwd()); sys.exit(c.main())"


@pytest.mark.parametrize("commit", ["98d0c2e", "126117c", "a12abfc"])
def test_its_source_submissions_marks_overrides_and_comments_are_kept(commit, tmp_path, capsys):
    release = files_of(commit, ["pu_study", "pu_lib", "notebooks/assignments"], tmp_path / "release")
    (private := tmp_path / "private").mkdir()
    shutil.copy(release / "notebooks" / "assignments" / "source" / f"{A}.ipynb", private)
    handouts, out, options = (
        tmp_path / "handouts",
        tmp_path / "marks",
        ["--source", str(private), "--seed", "7"],
    )
    grade = ["grade", str(tmp_path / "class.zip"), *options, "--out", str(out)]

    def as_released(*arguments):
        variables = os.environ | {"PYTHONPATH": str(release)}
        subprocess.run([sys.executable, "-c", COMMAND, *arguments], cwd=release, env=variables, check=True)

    def entered():
        sheets = [
            pd.read_excel(out / f"{name}.xlsx", dtype=str).fillna("") for name in ("written", "overrides")
        ]
        return sorted(
            row for sheet in sheets for row in sheet.iloc[:, [2, 3, 5]].to_numpy().tolist() if any(row[1:])
        )

    as_released("assignments", *options, "--out", str(handouts))
    work = solved(A, handouts=handouts, sources=private)
    cell_of(work, "best_k")["source"] = f"![](data:image/png;base64,{PNG})"
    ann, paper, default = f"{folder_of('Ann', 1)}/", f"{folder_of('Bob', 2)}/", folder_of("Default group")
    files = {f"{paper}scan.pdf": b"%PDF", f"{default}/{A}.ipynb": work}
    write_zip(tmp_path / "class.zip", files | {f"{ann}{A}.ipynb": work})
    as_released(*grade)
    default = next(label for label in read_marks(out)["student"] if label.startswith("Default"))
    written = {("Ann (1)", "best_k"): (3, "Très bien"), ("Ann (1)", "fair_number"): (0, "See me")}
    enter(out / "written.xlsx", written | {(default, "best_k"): (1.5, ""), (default, "fair_number"): (1, "")})
    overrides = {("Ann (1)", "check_jaccard"): (1, "Copied"), ("Bob (2)", "total"): (12, "On paper")}
    overrides[default, "check_jaccard"] = 2, ""
    enter(out / "overrides.xlsx", overrides | {(default, "total"): (None, "A comment alone")})
    before = entered()
    assert len(before) == 8

    for name in "Ann", "Ann Lee":
        write_zip(tmp_path / "class.zip", files | {f"{folder_of(name, 1)}/{A}.ipynb": work})
        assert main(grade) == 0 and "Warning" not in capsys.readouterr().err
        marks = read_marks(out)
        assert marks[["student", "total"]].to_numpy().tolist() == [
            [f"{name} (1)", "15"], ["Bob (2)", "12"], ["Default group", "15.5"],
        ]  # fmt: skip
        assert entered() == before and "other source" not in "".join(marks["flags"])
        assert all(comment in "".join(marks["feedback"]) for *_, comment in before)

    # An earlier release kept no history, so a different mark stays until an override is entered for it.
    export = worksheet((1, "Ann Lee", "", "14.00"), (2, "Bob", "", "12.00")).replace(",4.00,", ",20.00,")
    (tmp_path / "worksheet.csv").write_text(export, "utf-8")
    grade += ["--gradebook", str(tmp_path / "worksheet.csv")]
    assert main(grade) == 0 and "mark of 14.00 stays, and ours is 15" in capsys.readouterr().out
    assert entered() == before and pd.read_csv(out / f"import_{A}.csv").empty
    enter(out / "overrides.xlsx", {("Ann Lee (1)", "total"): (15, "")})
    assert main(grade) == 0 and pd.read_csv(out / f"import_{A}.csv")["Grade"].tolist() == [15]
