"""`make grade`: automatic marks from nbgrader, written marks from the instructor, and feedback."""

import re
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
from joblib import Memory, cpu_count
from nbformat import NotebookNode
from nbgrader.utils import determine_grade, is_grade, is_solution

from pu_lib._common import progress
from pu_study.course import written
from pu_study.course.nbgrader_calls import autograde, generate, read_sources
from pu_study.course.submissions import Submission, find_submissions, graded_cells
from pu_study.show import spreadsheet

STOPPED = {"KeyboardInterrupt", "CellTimeoutError"}


def plain(text: str, limit: int) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\ud800-\udfff]", "", text)[:limit]


def errors(cell: NotebookNode) -> list[NotebookNode]:
    return [output for output in cell.get("outputs", []) if output.output_type == "error"]


def run_checks(
    template: Path, name: str, notebook: NotebookNode, source: NotebookNode, seconds: int
) -> dict[str, Any]:
    """The marks, flags and feedback of one notebook. Feedback gives a check's message, and never its code."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        graded = autograde(shutil.copytree(template, Path(scratch) / "course"), name, notebook, seconds)
    cells, total, feedback = dict(graded_cells(graded)), 0.0, []
    for check, original in graded_cells(source):
        if is_grade(original) and not is_solution(original):
            earned, possible = determine_grade(cells[check])
            causes = "".join(
                f" ({error.ename}: {plain(error.evalue, 300)})" for error in errors(cells[check])
            )
            total += earned
            feedback.append(f"{check}: {earned:g} of {possible:g}{causes.replace('AssertionError: ', '')}")
    was_stopped = any(error.ename in STOPPED for cell in graded.cells for error in errors(cell))
    return {
        "automatic": total,
        "feedback": feedback,
        "flags": [f"endless: a cell was stopped after {seconds} s"] * was_stopped,
    }


def written_answers(submission: Submission, source: NotebookNode) -> list[dict[str, Any]]:
    theirs = dict(graded_cells(submission.notebook)) if submission.notebook else {}
    return [
        {
            "student": submission.student,
            "assignment": submission.assignment,
            "question": question,
            "out_of": cell.metadata.nbgrader.points,
            "answer": plain(theirs[question].source, 30_000),
            "guide": cell.source,
        }
        for question, cell in graded_cells(source)
        if is_grade(cell) and is_solution(cell) and question in theirs
    ]


def report(
    submission: Submission, result: dict[str, Any], source: NotebookNode | None, sheet: pd.DataFrame
) -> dict[str, Any]:
    """A row of marks.csv. What could not be marked is left empty, and is never 0."""
    cells = [cell for cell in source.cells if is_grade(cell)] if source else []
    points = [
        sum(cell.metadata.nbgrader.points for cell in cells if is_solution(cell) == kind)
        for kind in (False, True)
    ]
    answers = sheet[(sheet["student"] == submission.student) & (sheet["assignment"] == submission.assignment)]
    automatic, by_hand = result.get("automatic"), answers["mark"].sum(skipna=False)
    is_marked = pd.notna(by_hand) and submission.notebook is not None
    comments = [
        f"{row.question}: {mark} {row.comment}".strip()
        for row in answers.itertuples()
        for mark in ["unmarked" if pd.isna(row.mark) else f"{row.mark:g} of {row.out_of:g}"]
    ]
    return {
        "student": submission.student,
        "assignment": submission.assignment,
        "automatic": "" if automatic is None else f"{automatic:g}",
        "automatic_out_of": points[0],
        "written": f"{by_hand:g}" if is_marked else "unmarked",
        "written_out_of": points[1],
        "total": f"{automatic + by_hand:g}" if is_marked and automatic is not None else "",
        "flags": "; ".join(submission.flags + result.get("flags", [])),
        "feedback": "\n".join(result.get("feedback", []) + comments),
    }


def write_feedback(marks: pd.DataFrame, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for student, rows in marks.groupby("student"):
        parts = (
            "\n".join(filter(None, [row.assignment, row.flags, row.feedback])) for row in rows.itertuples()
        )
        (folder / f"{student}.txt").write_text("\n\n".join(parts) + "\n", encoding="utf-8")


def grade(folder: Path, source: Path, out: Path, seed: int | None, seconds: int) -> None:
    sources = read_sources(source, seed)
    submissions = find_submissions(folder, sources)
    written.read_sheet(out / "written.xlsx")  # a slip there should show before the long part
    out.mkdir(parents=True, exist_ok=True)
    # A rerun, to take in written marks, runs only the notebooks that changed.
    remembered = Memory(out / ".cache", verbose=0).cache(run_checks, ignore=["template"])

    def mark(submission: Submission) -> dict[str, Any]:
        name = submission.assignment
        if submission.notebook is None:
            return {}
        try:
            return remembered(Path(scratch, name), name, submission.notebook, sources[name], seconds)
        except TimeoutError:
            return {"flags": ["endless: it could not be stopped, and was killed"]}
        except RuntimeError as error:
            return {"flags": [f"broken: nbgrader could not run it ({plain(str(error), 200)})"]}

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(cpu_count()) as pool:
        due = {submission.assignment for submission in submissions if submission.notebook}
        list(pool.map(lambda name: generate(Path(scratch, name), name, sources[name]), due))
        results = list(progress(pool.map(mark, submissions), "marking", len(submissions)))

    answers = [
        answer
        for one in submissions
        if one.notebook
        for answer in written_answers(one, sources[one.assignment])
    ]
    sheet = written.update_sheet(out / "written.xlsx", written.read_sheet(out / "written.xlsx"), answers)
    marks = pd.DataFrame(
        report(one, result, sources.get(one.assignment), sheet)
        for one, result in zip(submissions, results, strict=True)
    )
    spreadsheet.save(marks, out / "marks.csv")
    write_feedback(marks, out / "feedback")
    for row in marks[marks["flags"] != ""].itertuples():
        print(f"{row.student}, {row.assignment}: {row.flags}")
    print(
        f"Wrote {out / 'marks.csv'}. "
        f"{sheet['mark'].isna().sum()} written answers await a mark in {out / 'written.xlsx'}."
    )
