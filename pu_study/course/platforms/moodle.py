"""What Moodle's import needs, so that it takes our marks and harms nothing that a teacher entered."""

import html
from datetime import datetime

from pu_study.course.platforms.exports import Export, as_number
from pu_study.course.platforms.history import digest
from pu_study.course.platforms.table import Table

# Moodle sees no change between a comment with no grade and a grade of 0, and so it drops the 0.
# This number is a change, and Moodle stores it as 0.
NEARLY_ZERO = "0.000001"


def date_rows(table: Table, export: Export, rows: list[int], downloaded: datetime) -> None:
    """Set "Last modified (grade)" in the rows to the time of the worksheet's download.

    Moodle skips a row whose grade was touched after that time. This is its only guard for a newer mark.
    """
    if export.modified_column is None:
        return
    for row in rows:
        table.put(row, export.modified_column, downloaded.isoformat(timespec="seconds"))


def replace_zeros(table: Table, rows: list[int], column: int, decimal_sign: str) -> None:
    """Write each mark of 0 in the rows as a number that Moodle does not drop."""
    for row in rows:
        if as_number(table.get(row, column)) == 0:
            table.put(row, column, NEARLY_ZERO.replace(".", decimal_sign))


def as_html(feedback: str) -> str:
    """Return feedback as Moodle imports a comment, which is as HTML."""
    return html.escape(feedback, quote=False).replace("\n", "<br>")


def comment_digest(text: str) -> str:
    """Return a digest by which a comment is known again. Moodle's export drops its line breaks."""
    return digest("".join(text.split()))
