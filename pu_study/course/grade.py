"""``pu-lib grade``: automatic marks from the checks, the others from the instructor, feedback and the gradebook."""

from contextlib import ExitStack
from math import isnan
from pathlib import Path
from typing import Any

import pandas as pd

from pu_study import spreadsheet
from pu_study.course.handouts.sources import Source, read_sources
from pu_study.course.marking import sheets
from pu_study.course.marking.code_marks import mark_all
from pu_study.course.marking.report import Report, report
from pu_study.course.marking.versions import fill_in_versions
from pu_study.course.marking.written import Folder, written_answers
from pu_study.course.platforms import feedback, gradebook
from pu_study.course.platforms.columns import choose_columns, choose_slot, keep_to_slot
from pu_study.course.platforms.exports import Export, read_export
from pu_study.course.platforms.roster import Roster, find_rows
from pu_study.course.platforms.submissions import Submission, find_submissions


def match_with(export: Export, submissions: list[Submission], columns: dict[str, int]) -> Roster:
    for column in columns.values():
        gradebook.maximum_of(export, column)  # an unclear one should show before the long part
    roster = find_rows(dict.fromkeys(one.student for one in submissions), export)
    for one in submissions:
        if row := roster.strangers.get(one.student):
            one.flags.append(
                f"other name: the worksheet has {export.who(row)}, so that row is left as it was"
            )
    return roster


def keep_files(submissions: list[Submission], sources: dict[str, Source], out: Path) -> list[dict[str, Any]]:
    """Copy what the instructor may need to open, and return the written answers."""
    answers = []
    for one in submissions:
        folder = Folder(out, one.student.label)
        answers += written_answers(one, sources[one.assignment], folder) if one.notebook else []
        one.flags += [
            f"file: {folder.document(file)}" for file in dict.fromkeys(one.documents + one.unmarked)
        ]
    return answers


def write_gradebook(
    export: Export,
    columns: dict[str, int],
    roster: Roster,
    reports: list[Report],
    sources: dict[str, Source],
    out: Path,
    *,
    with_feedback: bool,
) -> None:
    with_comments = with_feedback and export.comments is not None
    if with_feedback and not with_comments and export.platform == "Moodle":
        print(
            "The worksheet has no clear column for comments. Turn on Feedback comments in Moodle to get one."
        )
    for name in sorted({one.submission.assignment for one in reports} & sources.keys()):
        due = [
            one
            for one in reports
            if one.submission.assignment == name and not (one.submission.is_missing and isnan(one.total))
        ]
        if name not in columns:
            print(f"{name}: no column, so no mark for {', '.join(one.row['student'] for one in due)}.")
            continue
        filled = gradebook.fill(
            export, columns[name], sources[name], due, roster, with_comments=with_comments
        )
        print(*filled.notes, sep="\n  ")
        table = gradebook.for_import(export, columns[name], filled.rows, with_comments=with_comments)
        (path := out / f"import_{name}.csv").write_bytes(table.to_bytes())
        print(f"Wrote {path}, for {export.platform} to import.")
    (out / "gradebook.csv").write_bytes(export.table.to_bytes())


def grade(
    place: Path,
    source: Path,
    out: Path,
    seed: int | None,
    seconds: int,
    *,
    export_file: Path | None = None,
    column: str | None = None,
    with_feedback: bool = False,
) -> None:
    sources = read_sources(source, seed)
    written_file, overrides_file = out / "written.xlsx", out / "overrides.xlsx"
    # A slip in any of these files should show before the long part.
    sheets.read_sheet(written_file, sheets.WRITTEN)
    sheets.read_sheet(overrides_file, sheets.OVERRIDES)
    export = read_export(export_file) if export_file else None
    for name in "gradebook.csv", "feedback.zip", *(f"import_{name}.csv" for name in sources):
        for given in filter(None, [export_file, place]):
            if (out / name).exists() and given.exists() and given.samefile(out / name):
                raise ValueError(f"This command writes {given}. Keep the platform's download somewhere else.")

    with ExitStack() as open_zips:
        submissions = find_submissions(place, sources, open_zips, leave_out=out)
        columns = choose_columns(export, submissions, sources, column) if export else {}
        if slot := choose_slot(submissions, sources, export, column):
            submissions = keep_to_slot(submissions, sources, slot, is_named=column is not None)
        roster = match_with(export, submissions, columns) if export else Roster()
        out.mkdir(parents=True, exist_ok=True)
        results = mark_all(submissions, sources, seconds, out)

        overrides = sheets.read_sheet(overrides_file, sheets.OVERRIDES)
        fill_in_versions(overrides, submissions, out)
        answers = keep_files(submissions, sources, out)

    overrides = sheets.follow_ids(overrides, submissions, overrides_file)
    written = sheets.follow_ids(sheets.read_sheet(written_file, sheets.WRITTEN), submissions, written_file)
    written = sheets.update_written(written_file, written, answers)
    reports = [
        report(one, result, sources.get(one.assignment), written, overrides)
        for one, result in zip(submissions, results, strict=True)
    ]
    sheets.update_overrides(overrides_file, overrides, [part for one in reports for part in one.parts])
    marks = pd.DataFrame(one.row for one in reports)
    spreadsheet.save(marks, out / "marks.csv")
    feedback.write_texts(reports, out / "feedback")

    for row in marks[marks["flags"] != ""].itertuples():
        print(f"{row.student}, {row.assignment}: {row.flags}")
    waiting = sum(isnan(written[sheets.key_of(answer, sheets.WRITTEN)]["mark"]) for answer in answers)
    print(f"Wrote {out / 'marks.csv'}. {waiting} written answers await a mark in {written_file}.")
    print(f"To change any other mark, enter it in {overrides_file}. Then run this command again.")
    if export:
        write_gradebook(export, columns, roster, reports, sources, out, with_feedback=with_feedback)
    if with_feedback:
        feedback.write_zip(reports, out / "feedback.zip")
