"""Writing the files that a platform imports, and telling the instructor what to do with them."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from math import isnan
from pathlib import Path

from pu_study.course.handouts.sources import Source
from pu_study.course.platforms import moodle
from pu_study.course.platforms.destination import Destination
from pu_study.course.platforms.gradebook import ColumnFiller, FilledColumn
from pu_study.course.platforms.history import digest
from pu_study.course.platforms.names import Student
from pu_study.course.platforms.submissions import Marked
from pu_study.course.platforms.table import Table

WHOLE_GRADEBOOK = "gradebook.csv"
FEEDBACK_ZIP = "feedback.zip"


def import_paths(out: Path, assignment: str) -> tuple[Path, Path]:
    """Return the paths of an assignment's import file, and of the second one that has no comments."""
    return out / f"import_{assignment}.csv", out / f"import_{assignment}_marks_only.csv"


def files_for_platform(out: Path, assignments: Iterable[str]) -> list[Path]:
    """Return the path of every file that a run may write for the platform."""
    paths = [out / WHOLE_GRADEBOOK, out / FEEDBACK_ZIP]
    for assignment in assignments:
        paths += import_paths(out, assignment)
    return paths


def import_table(destination: Destination, column: int, rows: list[int], *, with_comments: bool) -> Table:
    """Return the part of the gradebook that gives these rows their marks.

    All else is left out, since an import takes every cell that it is given, an old or an empty one too.
    """
    export = destination.export
    table = copy.deepcopy(export.table)
    if export.platform == "Moodle":
        moodle.date_rows(table, export, rows, destination.download.time)
        moodle.replace_zeros(table, rows, column, export.decimal_sign(column))

    columns = [*export.read_only_columns, column]
    if with_comments and export.comments_column is not None:
        columns.append(export.comments_column)
    header = 0
    return table.only([header, *sorted(rows)], sorted(columns))


def write_imports(
    destination: Destination, assignment: str, filled: FilledColumn, out: Path, *, with_comments: bool
) -> None:
    """Write an assignment's import file, and a second one if some rows must keep a teacher's comment."""
    platform, column = destination.export.platform, destination.columns[assignment]
    path, second_path = import_paths(out, assignment)

    table = import_table(destination, column, filled.rows, with_comments=with_comments)
    second_table = import_table(destination, column, filled.rows_without_comment, with_comments=False)
    has_rows = bool(filled.rows or filled.rows_without_comment)
    earlier_imports = destination.download.imports.setdefault(assignment, [])
    this_import = digest([table.rows, second_table.rows])
    if has_rows and this_import not in earlier_imports:
        earlier_imports.append(this_import)
    destination.history.save()  # first, so that no file holds a mark that the history lacks

    path.write_bytes(table.to_bytes())
    if filled.rows:
        print(f"Wrote {path}, for {platform} to import.")
    else:
        print(f"There is nothing to import in {path}.")
    if filled.rows_without_comment:
        second_path.write_bytes(second_table.to_bytes())
        print(f"Wrote {second_path}. Import it too: it has the marks of those whose comment stays.")

    if platform == "Moodle" and has_rows:
        explain_dates(destination)
        if len(earlier_imports) > 1:
            print(
                "This worksheet already gave a different import file. If you imported that one, download the "
                "worksheet again and rerun first, or Moodle will skip those students."
            )


def explain_dates(destination: Destination) -> None:
    """Say how the rows of Moodle's import are dated, and what follows from that."""
    if destination.export.modified_column is None:
        print("The worksheet has no column 'Last modified (grade)', which Moodle needs. Download it again.")
        return
    downloaded = destination.download.time
    print(
        f"Each row is dated at the worksheet's download, {downloaded:%Y-%m-%d %H:%M:%S %Z (%z)}. "
        "Moodle skips a student whose grade was touched after that."
    )
    print(
        "Import first, then upload the feedback. Then download the worksheet and rerun, to see what arrived."
    )


def write_gradebook(
    destination: Destination,
    reports: Sequence[Marked],
    sources: Mapping[str, Source],
    out: Path,
    *,
    with_feedback: bool,
) -> set[tuple[Student, str]]:
    """Fill in the gradebook and write its files. Return each student and assignment whose mark was held back."""
    export = destination.export
    is_moodle = export.platform == "Moodle"
    with_comments = with_feedback and export.comments_column is not None
    if with_feedback and is_moodle and not with_comments:
        print(
            "The worksheet has no clear column for comments. Turn on Feedback comments in Moodle to get one."
        )
    if is_moodle and destination.is_seen_before:
        print(
            "An earlier run saw a worksheet with the same content, so this one keeps that earlier time. "
            "If it is a new download, and not a copy, add --new-download."
        )

    held_back = set()
    assignments = {report.submission.assignment for report in reports} & sources.keys()
    for assignment in sorted(assignments):
        due = [report for report in reports if belongs_in_gradebook(report, assignment)]
        if assignment not in destination.columns:
            students = [report.submission.student for report in due]
            print(f"{assignment}: no column, so no mark for {', '.join(one.label for one in students)}.")
            held_back |= {(student, assignment) for student in students}
            continue

        filler = ColumnFiller(destination, sources[assignment], with_comments=with_comments)
        if arrivals := filler.check_arrivals():
            print(*arrivals, sep="\n  ")
        filled = filler.fill(due)
        print(*filled.notes, sep="\n  ")
        write_imports(destination, assignment, filled, out, with_comments=with_comments)
        held_back |= {(student, assignment) for student in filled.held_back}

    (out / WHOLE_GRADEBOOK).write_bytes(export.table.to_bytes())
    return held_back


def belongs_in_gradebook(report: Marked, assignment: str) -> bool:
    """Say whether the report's student handed in this assignment, or has a total for it."""
    if report.submission.assignment != assignment:
        return False
    return not report.submission.is_missing or not isnan(report.total)
