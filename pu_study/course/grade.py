"""``pu-lib grade``: automatic marks from the checks, the others from the instructor, feedback and the gradebook."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from pu_study import spreadsheet
from pu_study.course.handouts.sources import Source, read_sources
from pu_study.course.marking.automatic import Result
from pu_study.course.marking.code_marks import mark_all
from pu_study.course.marking.paper_work import add_students_without_upload, list_absent, relabel_group_members
from pu_study.course.marking.report import Report, make_report
from pu_study.course.marking.sheets import OVERRIDES, WRITTEN, Sheet
from pu_study.course.marking.versions import fill_in_versions, follow_students, record_answer
from pu_study.course.marking.written import Answer, Folder, written_answers
from pu_study.course.platforms import feedback
from pu_study.course.platforms.columns import choose_assignment, choose_columns, keep_to_assignment
from pu_study.course.platforms.destination import (
    Destination,
    find_newer_hand_ins,
    flag_if_outdated,
    match_with_gradebook,
)
from pu_study.course.platforms.exports import read_export
from pu_study.course.platforms.history import History
from pu_study.course.platforms.imports import FEEDBACK_ZIP, files_for_platform, write_gradebook
from pu_study.course.platforms.submissions import Submission, find_submissions
from pu_study.course.sandbox.kernel import Kernels
from pu_study.course.sandbox.proof import prove

ANONYMOUS_ON_CANVAS = """\
Canvas is hiding the students' names, and takes no import until it shows them. So this run writes none.
Mark as usual. Then turn off anonymous grading, download the zip and the gradebook again, and run this command
with the same --out. Your marks will follow each file."""
ANONYMOUS_ON_MOODLE = "Moodle is hiding the students' names, so they go by their numbers. Import as usual."


def open_sheets(out: Path) -> tuple[Sheet, Sheet]:
    """Read the sheet of written answers and the sheet of overrides."""
    return Sheet(out / "written.xlsx", WRITTEN), Sheet(out / "overrides.xlsx", OVERRIDES)


def refuse_to_overwrite(downloads: list[Path], outputs: list[Path]) -> None:
    """Refuse a download that is one of the files which the run writes."""
    for download in downloads:
        for output in outputs:
            if output.exists() and download.exists() and download.samefile(output):
                raise ValueError(
                    f"This command writes {download}. Keep the platform's download somewhere else."
                )


def read_downloads(
    place: Path,
    sources: dict[str, Source],
    out: Path,
    zips: ExitStack,
    *,
    export_file: Path | None,
    column: str | None,
    is_new_download: bool,
) -> tuple[list[Submission], Destination | None]:
    """Return the submissions in ``place``, and the gradebook that their marks go to, if there is one."""
    export = read_export(export_file) if export_file else None
    enrolled = {id_: export.name(row) for row, id_ in export.students.items()} if export else {}
    submissions = find_submissions(place, sources, zips, leave_out=out, enrolled=enrolled)
    if any(submission.student.is_hidden_by_canvas for submission in submissions):
        print(ANONYMOUS_ON_CANVAS)
        export = None
    elif export and export.is_anonymous:
        print(ANONYMOUS_ON_MOODLE)

    columns = choose_columns(export, submissions, sources, column) if export else {}
    if due := choose_assignment(submissions, sources, export, column):
        submissions = keep_to_assignment(submissions, sources, due, is_named=column is not None)
    if not export or not export_file:
        return submissions, None

    destination = match_with_gradebook(
        submissions, export, export_file, columns, History(out), is_new_download=is_new_download
    )
    find_newer_hand_ins(destination, submissions, place, is_new_download=is_new_download)
    return submissions, destination


def copy_files_and_answers(
    submissions: list[Submission], sources: dict[str, Source], out: Path
) -> list[tuple[Answer, Submission]]:
    """Copy what the instructor may need to open, and return the written answers, question by question."""
    answers = []
    for submission in submissions:
        folder = Folder(out, submission.student.label)
        if submission.notebook:
            for answer in written_answers(submission, sources[submission.assignment], folder):
                answers.append((answer, submission))
        for file in dict.fromkeys(submission.documents + submission.unmarked):
            submission.flags.append(f"file: {folder.save_document(file)}")

    def assignment_and_question(pair: tuple[Answer, Submission]) -> tuple[str, str]:
        answer, submission = pair
        return submission.assignment, answer.question.name

    return sorted(answers, key=assignment_and_question)


def add_up_marks(
    submissions: list[Submission],
    results: list[Result],
    sources: Mapping[str, Source],
    written: Sheet,
    overrides: Sheet,
    destination: Destination | None,
) -> list[Report]:
    """Return a report for each submission, and for each student who has a total without one."""
    absent = []
    if destination:
        relabel_group_members(overrides, destination)
        absent = list_absent(destination)
    follow_students(overrides, submissions + absent)

    def report_on(submission: Submission, result: Result) -> Report:
        maximum = 0.0
        if destination:
            flag_if_outdated(submission, destination)
            maximum = destination.maximum_for(submission.assignment)
        source = sources.get(submission.assignment)
        return make_report(submission, result, source, written, overrides, maximum)

    reports = [report_on(submission, result) for submission, result in zip(submissions, results, strict=True)]
    for submission in add_students_without_upload(submissions, absent, overrides, destination, sources):
        reports.append(report_on(submission, Result()))
    return reports


def print_flags_and_unused_rows(
    reports: list[Report], sheets: list[Sheet], sources: Mapping[str, Source]
) -> None:
    """Print each student's flags, and each row that the instructor filled in to no effect."""
    for report in reports:
        if flags := report.row["flags"]:
            print(f"{report.row['student']}, {report.row['assignment']}: {flags}")
    submissions = [report.submission for report in reports]
    for sheet in sheets:
        for line in sheet.describe_unused_rows(submissions, sources):
            print(line)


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
    is_new_download: bool = False,
) -> None:
    """Mark the submissions in the zip or folder ``place``, and write all results to the folder ``out``."""
    sources = read_sources(source, seed)
    open_sheets(out)  # so that a slip in one is refused before the long part
    downloads = [place, export_file] if export_file else [place]
    refuse_to_overwrite(downloads, files_for_platform(out, sources))

    # 1. Run the students' code, and copy their files while the zips are open.
    with ExitStack() as zips:
        submissions, destination = read_downloads(
            place, sources, out, zips, export_file=export_file, column=column, is_new_download=is_new_download
        )
        if kernels.is_confined:
            prove(kernels, [source, out, *downloads])
        out.mkdir(parents=True, exist_ok=True)
        results = mark_all(submissions, sources, kernels, out)
        written, overrides = open_sheets(out)  # again, since the instructor may have gone on marking
        fill_in_versions(overrides, submissions, out)
        answers = copy_files_and_answers(submissions, sources, out)

    # 2. Add what the instructor has entered.
    follow_students(written, submissions)
    answer_rows = [record_answer(answer, submission, written) for answer, submission in answers]
    reports = add_up_marks(submissions, results, sources, written, overrides, destination)
    written.save()
    overrides.save()

    # 3. Write the marks. A file for the platform that is not written again would hold old ones.
    assignments = {submission.assignment for submission in submissions} & sources.keys()
    for path in files_for_platform(out, assignments):
        path.unlink(missing_ok=True)
    spreadsheet.save(pd.DataFrame(report.row for report in reports), out / "marks.csv")
    feedback.write_texts(reports, out / "feedback")

    print_flags_and_unused_rows(reports, [written, overrides], sources)
    n_waiting = sum(not row.is_marked for row in answer_rows)
    print(f"Wrote {out / 'marks.csv'}. {n_waiting} written answers await a mark in {written.path}.")
    print(f"To change any other mark, enter it in {overrides.path}. Then run this command again.")

    # 4. Write the files for the platform.
    held_back = set()
    if destination:
        held_back = write_gradebook(destination, reports, sources, out, with_feedback=with_feedback)
    if with_feedback:
        feedback.write_zip(reports, out / FEEDBACK_ZIP, held_back)
