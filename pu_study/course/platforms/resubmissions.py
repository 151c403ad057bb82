"""Finding the students who handed in on Moodle after the zip was downloaded.

The worksheet says when each student last handed in, and the zip dates each file by its upload.
Neither names its time zone. The worksheet is in the teacher's zone and the zip is in the server's, so the
difference between the two is worked out from the class as a whole.
"""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timedelta

MINUTE = timedelta(minutes=1)  # the worksheet gives no seconds
ZONE_STEP = timedelta(minutes=15)  # any two time zones differ by a multiple of this
LARGEST_ZONE_DIFFERENCE = timedelta(hours=26)
USUAL_TIME_TO_SAVE = timedelta(minutes=3)  # from uploading a file to pressing "Save changes"

CLOCK = re.compile(r"(?<!\d)(\d{1,2})[:.](\d\d)(?!\d)")
MORNING = re.compile(r"\ba\.?\s?m\b|上午|午前|오전", re.IGNORECASE)
AFTERNOON = re.compile(r"\bp\.?\s?m\b|下午|午後|오후", re.IGNORECASE)
ENGLISH_MONTHS = [
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
]  # fmt: skip


def possible_times(text: str) -> list[datetime]:
    """Return the times that a date such as "Thursday, 31 December 2026, 9:41 AM" may stand for.

    A month's name is read only in English. In another language there is one time for each month.
    """
    clocks = list(CLOCK.finditer(text))
    if not clocks:
        return []
    clock = clocks[-1]
    hour = int(clock[1])
    minute = int(clock[2])
    if AFTERNOON.search(text):
        hour = hour % 12 + 12
    elif MORNING.search(text):
        hour = hour % 12

    date = text[: clock.start()] + text[clock.end() :]
    numbers = [int(digits) for digits in re.findall(r"\d+", date)]
    if len(numbers) == 3:
        is_year_first = numbers[0] > 31
        year, month, day = numbers if is_year_first else numbers[::-1]
        months = [month]
    elif len(numbers) == 2:
        day, year = sorted(numbers)
        words = re.findall(r"\w+", date.casefold())
        named = [number for number, name in enumerate(ENGLISH_MONTHS, 1) if name in words]
        months = named or list(range(1, 13))
    else:
        return []

    times = []
    for month in months:
        with suppress(ValueError):  # such as 31 February
            times.append(datetime(year, month, day, hour, minute))
    return times


def read_time(text: str, uploaded: datetime) -> datetime | None:
    """Return the time of a hand-in, or None if the text is no date.

    Where the month is not known, it is the first that does not put the hand-in before the upload.
    """
    times = possible_times(text)
    earliest = uploaded - LARGEST_ZONE_DIFFERENCE
    latest = datetime.now() + LARGEST_ZONE_DIFFERENCE
    for time in times:
        if earliest <= time <= latest:
            return time
    return min(times, key=lambda time: abs(time - uploaded), default=None)


def whole_zone_steps(gap: timedelta) -> timedelta:
    """Round a gap down to a possible difference between two time zones."""
    return (gap + MINUTE) // ZONE_STEP * ZONE_STEP


def agreed_zone_difference(gaps: list[timedelta]) -> timedelta | None:
    """Return the difference between the zones that at least half of the class shows, if there is one.

    A gap is the time from a student's last upload to their hand-in. Most students save right after they
    upload, so their gap is the difference between the zones and little more.
    """
    votes: Counter[timedelta] = Counter()
    for gap in sorted(gaps):  # so that the smaller difference wins a tie
        difference = whole_zone_steps(gap)
        if gap - difference <= USUAL_TIME_TO_SAVE and abs(difference) <= LARGEST_ZONE_DIFFERENCE:
            votes[difference] += 1
    if not votes:
        return None
    difference, n_votes = votes.most_common(1)[0]
    return difference if n_votes >= len(gaps) / 2 else None


def rows_newer_than_zip(
    handed_in: Mapping[int, datetime], uploaded: Mapping[int, datetime], *, is_unpacked: bool
) -> set[int]:
    """Return the worksheet's rows whose hand-in came after everything in the zip.

    ``handed_in`` has the worksheet's time for each row. ``uploaded`` has the date of that student's newest
    file in the zip, if they have one. ``is_unpacked`` says that the files are in a folder.
    """
    gaps = {row: handed_in[row] - uploaded[row] for row in uploaded if row in handed_in}
    if not gaps:
        return set()

    difference = agreed_zone_difference(list(gaps.values()))
    if difference is None:
        # Nobody hands in before they upload, so the smallest gap is the best guess that is left.
        difference = whole_zone_steps(min(gaps.values()))
        difference = min(max(difference, timedelta(0)), LARGEST_ZONE_DIFFERENCE)
        # A time in the future was misread, as is a year of another calendar.
        latest = datetime.now() + LARGEST_ZONE_DIFFERENCE
        handed_in = {row: time for row, time in handed_in.items() if time <= latest}

    # The zip was made after its newest upload, so it holds every hand-in up to then. A file that is dated
    # after its own hand-in says nothing about that, since the instructor may have edited it.
    upload_times = [uploaded[row] for row, gap in gaps.items() if gap >= difference - MINUTE]
    newest_upload = max(upload_times or uploaded.values())
    complete_until = newest_upload + difference + MINUTE
    newer = {row for row, time in handed_in.items() if time > complete_until}
    if is_unpacked:
        # A folder may mix several downloads, so one student's upload says nothing about another's.
        newer |= {row for row in handed_in.keys() & gaps if gaps[row] > difference + USUAL_TIME_TO_SAVE}
    return newer
