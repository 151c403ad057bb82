"""What Moodle's import needs, so that it takes every mark and every comment whole."""

import html
import re
from datetime import datetime, timedelta
from pathlib import Path

from pu_study.course.platforms.exports import Export, Table, as_number

FRESH_FOR = timedelta(hours=1)
# To Moodle a 0 is no change from a comment with no grade. This is one, and is stored as 0.
NEARLY_ZERO = "0{point}000001"
UP_TO_THE_TOTAL = re.compile(r".*total: [\d.]+ of [\d.]+( \([^()]* in the gradebook\))?", re.DOTALL)


def fresh_until(worksheet: Path) -> datetime:
    saved = min(datetime.fromtimestamp(worksheet.stat().st_mtime), datetime.now())
    return (saved.astimezone() + FRESH_FOR).replace(microsecond=0)


def make_it_arrive(export: Export, table: Table, rows: list[int], point: str, until: datetime) -> None:
    """Moodle skips a row in silence if the grade was touched after the row's date. Any import or upload touches it.

    The date is the end of the worksheet's hour, and not now, since this run's feedback may be uploaded first.
    """
    (grade,) = export.marks
    for row in rows:
        if export.modified is not None:
            table.put(row, export.modified, until.isoformat())
        if (number := as_number(table.get(row, grade))) and number[0] == 0:
            table.put(row, grade, NEARLY_ZERO.format(point=point))


def squeezed(text: str) -> str:
    return "".join(text.split())


def with_feedback(comment: str, feedback: str) -> tuple[str, bool]:
    """The teacher's comment with our feedback after it, and whether that replaces different feedback.

    Moodle exports a comment as text, with no line breaks, and imports it as HTML.
    """
    before, heading, rest = comment.partition(feedback.partition("\n")[0])
    # What follows the feedback is the teacher's too.
    if same := re.match(r"\s*".join(map(re.escape, squeezed(feedback))), heading + rest):
        after = (heading + rest)[same.end() :]
    else:
        after = UP_TO_THE_TOTAL.sub("", rest, count=1) if UP_TO_THE_TOTAL.match(rest) else ""
        if after.startswith(" (set by the instructor)") or squeezed(after) in squeezed(feedback):
            after = ""
    text = "\n".join(filter(None, [before.strip(), after.strip(), feedback]))
    return html.escape(text, quote=False).replace("\n", "<br>"), bool(heading) and not same
