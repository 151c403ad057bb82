"""``pu-lib grade``: automatic marks from the checks, the others from the instructor, feedback and the gradebook."""

import warnings
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from math import isnan
from pathlib import Path

import pandas as pd
from joblib import Memory

from pu_study.course import gradebook, sheets
from pu_study.course.automatic import Result, own_failures, run_checks, sections, side_by_side
from pu_study.course.exports import Export, read_export
from pu_study.course.kernel import KernelLost
from pu_study.course.program import Program, assemble
from pu_study.course.report import Report, report, write_feedback
from pu_study.course.sources import Source, read_sources
from pu_study.course.submissions import Submission, find_submissions
from pu_study.course.written import Folder, written_answers
from pu_study.show import spreadsheet


def mark_code(program: Program, source: Source, run: Callable[..., Result]) -> Result:
    try:
        result = run(program.steps, source.parts)
    except KernelLost as error:
        return Result(flags=[*program.flags, str(error)])
    result.flags += program.flags
    for tasks, checks in sections(source.parts):
        if unclear := [task.name for task in tasks if task.name in program.unclear]:
            earned = sum(result.earned.pop(check.name) for check in checks)
            result.flags.append(
                f"unclear: several cells answer {', '.join(unclear)} differently; the last would earn {earned:g}"
            )
    return result


def mark_all(
    submissions: list[Submission], sources: dict[str, Source], seconds: int, out: Path
) -> list[Result]:
    memory = Memory(out / ".cache", verbose=0)  # a rerun, to take in marks, runs only the code that changed
    run, try_source = (partial(memory.cache(work), seconds=seconds) for work in (run_checks, own_failures))
    due = sorted({one.assignment for one in submissions if one.notebook})
    failures = side_by_side(lambda name: try_source(sources[name].parts), due, "checking")
    for name, found in zip(due, failures, strict=True):
        for failure in found:
            warnings.warn(f"The source of {name} fails its own check. {failure}", stacklevel=1)
    # Assembled here, since Python 3.11 can fail if two threads parse code at once.
    jobs = [
        one.notebook and (assemble(one.notebook, sources[one.assignment]), sources[one.assignment])
        for one in submissions
    ]
    return side_by_side(lambda job: mark_code(*job, run) if job else Result(), jobs, "marking")


def write_gradebook(
    export: Export,
    columns: dict[str, int],
    marked: list[tuple[Submission, Report]],
    sources: dict[str, Source],
    path: Path,
) -> None:
    for name in sorted({one.assignment for one, _ in marked} & sources.keys()):
        totals = {
            one.student: marks.total
            for one, marks in marked
            if one.assignment == name and ("missing" not in one.flags or not isnan(marks.total))
        }
        if name in columns:
            print(*gradebook.fill(export, columns[name], sources[name], totals), sep="\n  ")
        else:
            print(f"{name}: no column, so no mark for {', '.join(student.label for student in totals)}.")
    path.write_bytes(export.table.to_bytes())
    print(f"Wrote {path}, for {export.platform} to import.")


def grade(
    place: Path,
    source: Path,
    out: Path,
    seed: int | None,
    seconds: int,
    *,
    export_file: Path | None = None,
    column: str | None = None,
) -> None:
    sources = read_sources(source, seed)
    written_file, overrides_file, filled_file = (
        out / "written.xlsx",
        out / "overrides.xlsx",
        out / "gradebook.csv",
    )
    # A slip in any of these files should show before the long part.
    sheets.read_sheet(written_file, sheets.WRITTEN)
    sheets.read_sheet(overrides_file, sheets.OVERRIDES)
    export = read_export(export_file) if export_file else None
    if export_file and filled_file.exists() and filled_file.samefile(export_file):
        raise ValueError(f"The filled copy goes to {filled_file}. Keep the platform's export somewhere else.")

    with ExitStack() as open_zips:
        submissions = find_submissions(place, sources, open_zips, leave_out=out)
        columns = gradebook.choose_columns(export, submissions, sources, column) if export else {}
        out.mkdir(parents=True, exist_ok=True)
        answers = []
        for one in submissions:
            folder = Folder(out, one.student.label)
            answers += written_answers(one, sources[one.assignment], folder) if one.notebook else []
            one.flags += [f"file: {folder.document(file)}" for file in one.documents]
    results = mark_all(submissions, sources, seconds, out)

    written = sheets.update_written(written_file, answers)
    overrides = sheets.read_sheet(overrides_file, sheets.OVERRIDES)
    reports = [
        report(one, result, sources.get(one.assignment), written, overrides)
        for one, result in zip(submissions, results, strict=True)
    ]
    sheets.update_overrides(overrides_file, overrides, [part for one in reports for part in one.parts])
    marks = pd.DataFrame(one.row for one in reports)
    spreadsheet.save(marks, out / "marks.csv")
    write_feedback(marks, out / "feedback")

    for row in marks[marks["flags"] != ""].itertuples():
        print(f"{row.student}, {row.assignment}: {row.flags}")
    waiting = sum(isnan(written[sheets.key_of(answer, sheets.WRITTEN)]["mark"]) for answer in answers)
    print(f"Wrote {out / 'marks.csv'}. {waiting} written answers await a mark in {written_file}.")
    print(f"To change any other mark, enter it in {overrides_file}. Then run this command again.")
    if export:
        write_gradebook(export, columns, list(zip(submissions, reports, strict=True)), sources, filled_file)
