"""``pu-lib assignments`` and ``pu-lib grade``, with real kernels."""

import json
from math import nan

import pytest
from course_tools import SOURCES, A, B, blank, cell_of, enter, new_cell, read_marks, solved, write_folder

from pu_study.cli import main
from pu_study.commands.course import PUBLIC
from pu_study.course.handouts.program import Step
from pu_study.course.handouts.sources import Part
from pu_study.course.marking import automatic
from pu_study.course.marking.judge import AnswerKey
from pu_study.course.sandbox import kernel


def grade(folder, files, *options):
    write_folder(folder / "in", files)
    assert main(["grade", str(folder / "in"), "--out", str(folder / "out"), *map(str, options)]) == 0
    marks = read_marks(folder / "out")
    return marks[marks["flags"] != "missing"].set_index("student")


def test_the_committed_student_versions_are_current(tmp_path):
    assert main(["assignments", "--out", str(tmp_path)]) == 0
    for name in SOURCES:
        text = (tmp_path / f"{name}.ipynb").read_text("utf-8")
        assert text == (PUBLIC / f"{name}.ipynb").read_text("utf-8")
        assert text.count("raise NotImplementedError") == 4
        assert "How to check it" in text and "How to hand it in" in text


@pytest.mark.parametrize("name", SOURCES)
def test_a_source_runs_through_and_a_blank_passes_no_check(name):
    names = {}
    for part in SOURCES[name].parts:
        exec(part.text.replace("SEED = 0", "SEED = 2027") if part.is_code else "", names)
    for part in SOURCES[name].parts:
        exec(part.handed_out if part.is_task else "", names)
    for check in SOURCES[name].checks:
        with pytest.raises(NotImplementedError, match="not written yet"):
            exec(check.text, names)
    assert sum(check.points for check in SOURCES[name].checks) == 14


def test_fair_marks_and_odd_submissions(tmp_path):
    unclear, dies_at_the_end = solved(A), solved(A)
    unclear["cells"].append(cell_of(solved(A, "[:n]", ""), "average_precision"))
    dies_at_the_end["cells"].append(new_cell("import os; os._exit(1)"))
    two_slips = solved(A, "- both", "+ both")
    cell_of(two_slips, "neighbour_scores").update(
        cell_of(solved(A, "[ranked != user]", ""), "neighbour_scores")
    )
    noisy = "import sys, warnings; warnings.warn('Mind!'); print(1, file=sys.stderr); both ="
    library = "from sklearn.naive_bayes import BernoulliNB; BernoulliNB().fit(X, s); return X @ np.log"
    students = {
        "=Zoë 007": (A, solved(A, "both =", noisy), "14", ""),
        "blank": (A, blank(A), "0", ""),
        "slip in task 1": (A, solved(A, "- both", "+ both"), "11", ""),
        "slips in 1 and 2": (A, two_slips, "7", ""),
        "typo": (A, solved(A, "both = A", "both = = A"), "11", ""),
        "library in task 1": (B, solved(B, "return X @ np.log", library), "10", ""),
        "no package": (A, solved(A, "both =", "import not_installed; both ="), "", "no package"),
        "unclear": (A, unclear, "", "unclear"),
        "crash": (A, solved(A, "both =", "__import__('os')._exit(1); both ="), "", "broken"),
        "late crash": (A, dies_at_the_end, "14", ""),
    }
    files = {f"{who}/{name}.ipynb": notebook for who, (name, notebook, *_) in students.items()}
    marks = grade(tmp_path, files, "--seconds", 300)  # a busy machine is slow to import scikit-learn
    got = {
        who.lstrip("'"): (row["automatic"], row["flags"].partition(":")[0]) for who, row in marks.iterrows()
    }
    assert got == {who: row[2:] for who, row in students.items()}
    assert "SyntaxError" in marks.loc["typo", "feedback"]
    assert "log_odds calls sklearn" in marks.loc["library in task 1", "feedback"]
    assert set(marks["written"]) == {"unmarked"} and set(marks["total"]) == {""}


def run(*cells, seconds=30):
    """Mark cells of (the source's code, the student's), in which None stands for a check of 2 marks."""
    parts = [
        Part(f"cell{at}", "", ours, "", True, theirs is not None, False, 2 if theirs is None else None)
        for at, (ours, theirs) in enumerate(cells)
    ]
    steps = [
        Step(theirs or ours, part.name * part.is_check)
        for part, (ours, theirs) in zip(parts, cells, strict=True)
    ]
    return automatic.run_patiently(steps, AnswerKey(parts, {}), kernel.Kernels(seconds, is_confined=True))


def test_a_solution_that_is_put_in_never_earns_its_own_marks():
    result = run(
        ("f = 1", "f = 0"), ("assert f", None), ("assert f == 1", None),
        ("g = f + 1", "g = f + 1"), ("assert g == 2", None), ("assert f == 1 and g", None), ("g / 4", None),
    )  # fmt: skip
    assert list(result.earned.values()) == [0, 0, 2, 0, 0.5]


def test_a_checks_last_line_is_its_mark_or_is_flagged():
    marks = {
        "np.int64(0)": 0, "np.float32(1.5)": 1.5, "np.array(1)": 1, "np.array([0.5], 'f')": 0.5, "1e-1": 0.1,
        "Fraction(1, 2)": 0.5, "Decimal('0.5')": 0.5, "False": 0, "np.False_": 0, "np.zeros(2, bool)": 0,
        "True": 2, "np.True_": 2, "None": 2, "'Well done'": 2, "np.arange(3)": 2, "2 + 1e-15": 2,
        "-1": nan, "3": nan, "np.int8(3)": nan, "np.nan": nan, "np.inf": nan, "np.arange(2) > 0": nan,
    }  # fmt: skip
    imports = "import numpy as np; from fractions import Fraction; from decimal import Decimal"
    result = run((imports, imports), *((line, None) for line in marks))
    assert dict(zip(marks, result.earned.values(), strict=True)) == pytest.approx(marks, nan_ok=True)
    assert [flag.partition(":")[0] for flag in result.flags] == ["out of range"] * 6


def test_an_endless_cell_costs_only_its_own_check_and_one_that_cannot_be_stopped_is_killed(monkeypatch):
    result = run(
        ("f = 1", "def f():\n  while True: print(1)"), ("f()", None), ("assert True", None), seconds=2
    )
    assert list(result.earned.values()) == [0, 2] and result.flags == [
        "endless: a cell was stopped after 2 s"
    ]

    monkeypatch.setattr(kernel, "SECONDS_TO_STOP", 1)
    stubborn = "import signal, time; signal.signal(signal.SIGINT, signal.SIG_IGN); time.sleep(600)"
    with pytest.raises(kernel.KernelLost, match="could not be stopped"):
        run(("f = 1", stubborn), ("f", None), seconds=1)


def test_entered_marks_are_checked_taken_in_and_kept(tmp_path, capsys, monkeypatch):
    wrong = solved(A, "if not relevant.any():", "if False:")
    grade(tmp_path, {f"007/{A}.ipynb": wrong, f"paper/{A}.ipynb": b"lost"})
    written, overrides = tmp_path / "out" / "written.xlsx", tmp_path / "out" / "overrides.xlsx"
    monkeypatch.setattr(automatic, "run_steps", None)  # no code changes from here on, so none may run

    enter(written, {("007", "best_k"): (3, "Well put"), ("007", "fair_number"): ("lots", "")})
    assert main(["grade", str(tmp_path / "in"), "--out", str(tmp_path / "out")]) == 1
    assert "row 3: the mark 'lots'" in capsys.readouterr().err
    enter(written, {("007", "fair_number"): ("1,5", "")})
    assert grade(tmp_path, {}).loc["007", ["automatic", "written", "total"]].tolist() == ["10", "4.5", "14.5"]

    enter(overrides, {("007", "check_reciprocal_rank"): (3, "One case"), ("paper", "total"): (12, "")})
    for _ in range(2):
        assert grade(tmp_path, {})["total"].tolist() == ["17.5", "12"]
    feedback = (tmp_path / "out" / "feedback" / "007.txt").read_text("utf-8")
    assert "3 of 3 Well put" in feedback and "3 of 4 (set by the instructor) One case" in feedback

    # A run on other submissions loses nothing.
    other = write_folder(tmp_path / "other", {f"else/{A}.ipynb": wrong})
    assert main(["grade", str(other), "--out", str(tmp_path / "out")]) == 0
    assert grade(tmp_path, {})["total"].tolist() == ["17.5", "12"]

    wrong["cells"].insert(-3, new_cell("I have thought again.", "markdown"))
    again = grade(tmp_path, {f"007/{A}.ipynb": wrong}).loc["007"]
    assert (again["automatic"], again["written"]) == ("", "unmarked") and "new work" in again["flags"]
    assert "earlier answer got 3" in again["feedback"]


@pytest.fixture
def private(tmp_path):
    """An instructor's own source, whose first task has a hidden case more."""
    source = blank(A, PUBLIC / "source")
    check = cell_of(source, "check_jaccard")
    check["source"] = check["source"].replace(
        "### END", 'expect("One", [np.ones((1, 1), int), 0], [1])\n    ### END'
    )
    return write_folder(tmp_path / "private", {f"{A}.ipynb": source})


def test_a_forgotten_source_or_seed_is_flagged_and_other_hidden_cases_withhold_the_mark(
    tmp_path, private, monkeypatch
):
    monkeypatch.setenv("PATH", str(tmp_path))  # the environment need not be activated
    options = ["--source", str(private), "--seed", "9"]
    assert main(["assignments", *options, "--out", str(tmp_path / "handouts")]) == 0
    files = {f"one/{A}.ipynb": solved(A, handouts=tmp_path / "handouts")}
    assert grade(tmp_path, files, *options).loc["one", ["automatic", "flags"]].tolist() == ["14", ""]
    row = grade(tmp_path, files).loc["one"]
    assert row["automatic"] == "" and row["flags"].startswith("other source") and "other seed" in row["flags"]


@pytest.mark.parametrize(
    ("right", "wrong", "said"),
    [
        ("0], [1])", "0], [2])", "fails its own checks:\n  a_neighbours, check_jaccard: AssertionError: One"),
        ("### END SOLUTION", "", "cannot be used"),
        ("Three or four sentences will do.", "Marking guide: be brief.", "would still say 'Marking guide'"),
    ],
)
def test_an_unsound_source_is_not_released(tmp_path, private, capsys, right, wrong, said):
    text = (private / f"{A}.ipynb").read_text()
    assert right in text
    write_folder(private, {f"{A}.ipynb": json.loads(text.replace(right, wrong))})
    assert main(["assignments", "--source", str(private), "--out", str(tmp_path / "out")]) == 1
    assert said in capsys.readouterr().err and not (tmp_path / "out").exists()


def test_sources_are_neither_overwritten_nor_mistaken(private, capsys):
    assert main(["assignments", "--source", str(private), "--out", str(private)]) == 1
    assert "would be overwritten" in capsys.readouterr().err
    assert main(["grade", str(private), "--source", str(PUBLIC)]) == 1
    assert "holds no solution" in capsys.readouterr().err
