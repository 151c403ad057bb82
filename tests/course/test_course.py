import json
import re

import nbformat
import pandas as pd
import pytest
from openpyxl import load_workbook

from pu_study.course.__main__ import PUBLIC, main

NAMES = [path.stem for path in sorted((PUBLIC / "source").glob("*.ipynb"))]
A, B, C, D, E = NAMES
# A plausible slip: (assignment, right code, wrong code, the check that must notice).
SLIPS = {
    "own row": (A, "ranked[ranked != user][:k]", "ranked[:k]", "neighbour_scores"),
    "constant": (A, "return (precisions * hits)", "return 5 / 6 or (precisions * hits)", "average_precision"),
    "sign of the odds": (B, "X @ np.log(p / q)", "-X @ np.log(p / q)", "log_odds"),
    "spies still labelled": (B, "log_odds(X, s & ~spies)", "log_odds(X, s)", "spy_negatives"),
    "sign of w0": (C, "+ np.r_[w0, 0]", "- np.r_[w0, 0]", "solve_primal"),
    "dual from the lesson": (C, "1 - t * (X @ w0)", "np.ones(len(t))", "solve_dual"),
    "constant weights": (C, "theta[:-1], theta[-1]", "np.array([1.5]), -0.75", "solve_primal"),
    "sizes swapped": (D, "prior * n_u / n_p", "prior * n_p / n_u", "posterior"),
    "sign around a half": (
        D,
        "np.where(divergence >= min_divergence, np.sign(p - prior)",
        "np.where(divergence >= min_divergence, np.sign(p - 0.5)",
        "reliable_labels",
    ),
    "own column left in": (E, "A[owner != owner[account]].T", "A.T", "features"),
    "test labels used": (E, "s[~is_test] @ X[~is_test] /", "s @ X /", "scores"),
}


def solved(name, right="", wrong=""):
    """The student version, with the solutions typed in."""
    notebook, source = (
        nbformat.read(PUBLIC / f"{name}.ipynb", 4),
        nbformat.read(PUBLIC / "source" / f"{name}.ipynb", 4),
    )
    assert any(right in cell.source for cell in source.cells)
    for cell, original in zip(notebook.cells, source.cells, strict=True):
        if cell.metadata.get("nbgrader", {}).get("solution"):
            cell.source = original.source.replace(right, wrong)
    return nbformat.writes(notebook)


def grade(folder, files, *options):
    for name, text in files.items():
        (folder / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "in" / name).write_text(text, encoding="utf-8")
    assert main(["grade", str(folder / "in"), "--out", str(folder / "out"), *options]) == 0
    marks = pd.read_csv(folder / "out" / "marks.csv", dtype=str, keep_default_na=False)
    return marks[marks["flags"] != "missing"].set_index("student")


def test_the_committed_student_versions_are_current_and_give_nothing_away(tmp_path):
    assert main(["release", "--out", str(tmp_path)]) == 0
    for name in NAMES:
        text = (tmp_path / f"{name}.ipynb").read_text("utf-8")
        assert text == (PUBLIC / f"{name}.ipynb").read_text("utf-8")
        for cell in nbformat.read(PUBLIC / "source" / f"{name}.ipynb", 4).cells:
            for message in re.findall(r'"([A-Z][^"]+\.)"', cell.source.partition("BEGIN HIDDEN")[2]):
                assert message not in text
        assert text.count("raise NotImplementedError") == 4


@pytest.mark.parametrize("options", [[], ["--seed", "2027"]])
def test_each_solution_earns_every_automatic_mark(tmp_path, options):
    marks = grade(tmp_path, {f"solved/{name}.ipynb": solved(name) for name in NAMES}, *options)
    assert marks["automatic"].tolist() == marks["automatic_out_of"].tolist() == ["14"] * 5
    assert set(marks["written"]) == {"unmarked"} and set(marks["total"]) == {""}
    assert marks["flags"].str.startswith("other seed").tolist() == [bool(options)] * 5


def test_each_blank_earns_nothing(tmp_path):
    marks = grade(
        tmp_path, {f"blank/{name}.ipynb": (PUBLIC / f"{name}.ipynb").read_text("utf-8") for name in NAMES}
    )
    assert marks["automatic"].tolist() == ["0"] * 5


def test_plausible_wrong_answers_lose_marks(tmp_path):
    marks = grade(
        tmp_path,
        {
            f"{slip}/{name}.ipynb": solved(name, right, wrong)
            for slip, (name, right, wrong, _) in SLIPS.items()
        },
    )
    for slip, (*_, check) in SLIPS.items():
        assert 0 < float(marks.loc[slip, "automatic"]) < 14, slip
        assert f"check_{check}: 0 of" in marks.loc[slip, "feedback"], slip


def test_odd_submissions_are_flagged_and_stop_nobody_else(tmp_path):
    stripped = json.loads(solved(A))
    for cell in stripped["cells"]:
        cell["metadata"] = {}
    files = {
        f"cut/{A}.ipynb": solved(A)[:500],
        f"stripped/{A}.ipynb": json.dumps(stripped),
        "renamed/final (1).ipynb": solved(A),
        f"endless/{A}.ipynb": solved(
            A, "if not relevant.any():", "while not relevant.any():\n        pass\n    if False:"
        ),
        f"crash/{A}.ipynb": solved(A, "both = A @ A[user]", "__import__('os')._exit(1)"),
        f"=Zoë 007/{A}.ipynb": solved(A),
    }
    marks = grade(tmp_path, files, "--seconds", "8")
    kinds = marks["flags"].str.partition(":")[0]
    assert kinds[["cut", "stripped", "crash"]].tolist() == ["broken"] * 3
    assert kinds[["renamed", "endless", "'=Zoë 007"]].tolist() == ["renamed", "endless", ""]
    assert marks.loc[["cut", "stripped", "renamed", "endless", "'=Zoë 007"], "automatic"].tolist() == [
        "",
        "",
        "14",
        "10",
        "14",
    ]


def test_written_marks_are_taken_in_checked_and_kept(tmp_path, capsys):
    grade(tmp_path, {f"007/{A}.ipynb": solved(A)})

    def enter(*marks):
        book = load_workbook(sheet := tmp_path / "out" / "written.xlsx")
        book.active["D2"], book.active["D3"], book.active["F2"] = *marks, "Well put"
        book.save(sheet)

    enter(3, "lots")
    assert main(["grade", str(tmp_path / "in"), "--out", str(tmp_path / "out")]) == 1
    assert "row 3: the mark 'lots'" in capsys.readouterr().err
    enter(3, "1,5")
    assert grade(tmp_path, {}).loc["007", ["written", "total"]].tolist() == ["4.5", "18.5"]
    assert "3 of 3 Well put" in (tmp_path / "out" / "feedback" / "007.txt").read_text("utf-8")

    again = grade(tmp_path, {f"007/{A}.ipynb": solved(A, "One neighbour knows", "Another answer")})
    assert (
        again.loc["007", "written"] == "unmarked" and "earlier answer got 3" in again.loc["007", "feedback"]
    )


@pytest.fixture
def private(tmp_path):
    """An instructor's own source folder, with one assignment."""
    folder = tmp_path / "private"
    folder.mkdir()
    (folder / "mine.ipynb").write_bytes((PUBLIC / "source" / f"{A}.ipynb").read_bytes())
    return folder


def test_a_private_source_with_a_new_seed(tmp_path, private):
    options = ["release", "--source", str(private), "--seed", "9", "--out"]
    assert main([*options, str(tmp_path / "out")]) == 0
    assert "SEED = 9" in (tmp_path / "out" / "mine.ipynb").read_text("utf-8")
    assert main([*options, str(private)]) == 1


def test_the_environment_need_not_be_activated(tmp_path, private, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert main(["release", "--source", str(private), "--out", str(tmp_path / "out")]) == 0
    assert (tmp_path / "out" / "mine.ipynb").exists()
