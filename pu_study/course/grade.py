"""``pu-lib grade``: automatic marks from the checks, the others from the instructor, feedback and the gradebook."""

from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from itertools import product
from math import isnan
from pathlib import Path

import pandas as pd

from pu_study import spreadsheet
from pu_study.course.handouts.sources import Source, read_sources
from pu_study.course.marking.code_marks import mark_all
from pu_study.course.marking.report import Report, report
from pu_study.course.marking.sheets import OVERRIDES, WRITTEN, Sheet
from pu_study.course.marking.versions import fill_in_versions, follow_students, take_in
from pu_study.course.marking.written import Answer, Folder, written_answers
from pu_study.course.platforms import feedback, gradebook, moodle
from pu_study.course.platforms.columns import choose_assignment, choose_columns, keep_to_assignment
from pu_study.course.platforms.exports import Export, read_export
from pu_study.course.platforms.roster import Roster, find_rows
from pu_study.course.platforms.submissions import Submission, find_submissions
from pu_study.course.sandbox.kernel import Kernels
from pu_study.course.sandbox.proof import prove

ANONYMOUS_ON_CANVAS = """\
Canvas is hiding the students' names, and takes no import until it shows them. So this run writes none.
Mark as usual. Then turn off anonymous grading, download the zip and the gradebook again, and run this command
with the same --out. Your marks will follow each file."""
ANONYMOUS_ON_MOODLE = "Moodle is hiding the students' names, so they go by their numbers. Import as usual."


@dataclass
class Destination:
    """A platform's gradebook: the column for each assignment, and the rows for each student."""

    export: Export
    columns: dict[str, int]
    maximums: dict[str, float]
    roster: Roster
    fresh_until: datetime


def match_with(
    export: Export, path: Path, columns: dict[str, int], submissions: list[Submission]
) -> Destination:
    maximums = {name: gradebook.maximum_of(export, column)[0] for name, column in columns.items()}
    roster = find_rows(dict.fromkeys(one.student for one in submissions), export)
    for one in submissions:
        if row := roster.under_other_name.get(one.student):
            one.flags.append(
                f"other name: the worksheet has {export.who(row)}, so that row is left as it was"
            )
    return Destination(export, columns, maximums, roster, moodle.fresh_until(path))


def gather(
    place: Path,
    sources: dict[str, Source],
    export_file: Path | None,
    column: str | None,
    out: Path,
    zips: ExitStack,
) -> tuple[list[Submission], Destination | None]:
    export = read_export(export_file) if export_file else None
    enrolled = {id_: export.name(row) for row, id_ in export.students.items()} if export else {}
    submissions = find_submissions(place, sources, zips, leave_out=out, enrolled=enrolled)
    if any(one.student.is_hidden_by_canvas for one in submissions):
        print(ANONYMOUS_ON_CANVAS)
        export = None
    elif export and export.is_anonymous:
        print(ANONYMOUS_ON_MOODLE)
    columns = choose_columns(export, submissions, sources, column) if export else {}
    if due := choose_assignment(submissions, sources, export, column):
        submissions = keep_to_assignment(submissions, sources, due, is_named=column is not None)
    if not export or not export_file:
        return submissions, None
    return submissions, match_with(export, export_file, columns, submissions)


def keep_files(
    submissions: list[Submission], sources: dict[str, Source], out: Path
) -> list[tuple[Answer, Submission]]:
    """Copy what the instructor may need to open, and return the written answers, question by question."""
    answers = []
    for one in submissions:
        folder = Folder(out, one.student.label)
        if one.notebook:
            answers += [(answer, one) for answer in written_answers(one, sources[one.assignment], folder)]
        one.flags += [
            f"file: {folder.document(file)}" for file in dict.fromkeys(one.documents + one.unmarked)
        ]
    return sorted(answers, key=lambda pair: (pair[1].assignment, pair[0].question.name))


def for_the_platform(out: Path, assignments: set[str]) -> list[Path]:
    return [
        out / "gradebook.csv",
        out / "feedback.zip",
        *(out / f"import_{name}.csv" for name in assignments),
    ]


def write_gradebook(
    to: Destination, reports: list[Report], sources: dict[str, Source], out: Path, *, with_feedback: bool
) -> None:
    export, is_moodle = to.export, to.export.platform == "Moodle"
    with_comments = with_feedback and export.comments is not None
    if with_feedback and is_moodle and not with_comments:
        print(
            "The worksheet has no clear column for comments. Turn on Feedback comments in Moodle to get one."
        )
    for name in sorted({one.submission.assignment for one in reports} & sources.keys()):
        due = [
            one
            for one in reports
            if one.submission.assignment == name and not (one.submission.is_missing and isnan(one.total))
        ]
        if (column := to.columns.get(name)) is None:
            print(f"{name}: no column, so no mark for {', '.join(one.row['student'] for one in due)}.")
            continue
        filled = gradebook.fill(export, column, sources[name], due, to.roster, with_comments=with_comments)
        print(*filled.notes, sep="\n  ")
        if is_moodle and datetime.now().astimezone() > to.fresh_until:
            print(
                "There is no file to import, since the worksheet was saved over an hour ago, and an import would "
                "overwrite what was entered in Moodle since. Download a fresh one, and run this command again."
            )
            continue
        table = gradebook.for_import(export, column, filled.rows, to.fresh_until, with_comments=with_comments)
        (path := out / f"import_{name}.csv").write_bytes(table.to_bytes())
        print(f"Wrote {path}, for {export.platform} to import{f' by {to.fresh_until:%H:%M}' * is_moodle}.")
    (out / "gradebook.csv").write_bytes(export.table.to_bytes())


def grade(
    place: Path,
    source: Path,
    out: Path,
    seed: int | None,
    kernels: Kernels,
    *,
    export_file: Path | None = None,
    column: str | None = None,
    with_feedback: bool = False,
) -> None:
    sources = read_sources(source, seed)
    sheets = (out / "written.xlsx", WRITTEN), (out / "overrides.xlsx", OVERRIDES)
    for path, columns in sheets:
        Sheet(path, columns)  # a slip in one should show before the long part
    downloads = [place, export_file] if export_file else [place]
    for ours, given in product(for_the_platform(out, set(sources)), downloads):
        if ours.exists() and given.exists() and given.samefile(ours):
            raise ValueError(f"This command writes {given}. Keep the platform's download somewhere else.")

    with ExitStack() as zips:
        submissions, destination = gather(place, sources, export_file, column, out, zips)
        if kernels.is_confined:
            prove(kernels, [source, out, *downloads])
        out.mkdir(parents=True, exist_ok=True)
        results = mark_all(submissions, sources, kernels, out)
        written, overrides = (Sheet(path, columns) for path, columns in sheets)
        fill_in_versions(overrides, submissions, out)
        answers = keep_files(submissions, sources, out)

    for sheet in written, overrides:
        follow_students(sheet, submissions)
    answered = [take_in(answer, one, written) for answer, one in answers]
    maximums = destination.maximums if destination else {}
    reports = [
        report(one, result, sources.get(one.assignment), written, overrides, maximums.get(one.assignment, 0))
        for one, result in zip(submissions, results, strict=True)
    ]
    written.save()
    overrides.save()
    # Whichever of these is not written again would hold old marks.
    for path in for_the_platform(out, {one.assignment for one in submissions} & sources.keys()):
        path.unlink(missing_ok=True)
    spreadsheet.save(pd.DataFrame(one.row for one in reports), out / "marks.csv")
    feedback.write_texts(reports, out / "feedback")

    for row in (one.row for one in reports if one.row["flags"]):
        print(f"{row['student']}, {row['assignment']}: {row['flags']}")
    waiting = sum(not row.is_marked for row in answered)
    print(f"Wrote {out / 'marks.csv'}. {waiting} written answers await a mark in {written.path}.")
    print(f"To change any other mark, enter it in {overrides.path}. Then run this command again.")
    if destination:
        write_gradebook(destination, reports, sources, out, with_feedback=with_feedback)
    if with_feedback:
        feedback.write_zip(reports, out / "feedback.zip")
