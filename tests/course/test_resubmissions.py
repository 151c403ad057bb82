"""A student who hands in after the zip was downloaded gets no mark for their older work."""

import os
from datetime import datetime, timedelta
from zipfile import ZipFile, ZipInfo

import pytest
from course_tools import as_bytes, shared_case, write_folder
from made_up_moodle import Moodle, class_of_three
from quiz import folder_of

from pu_study.course.platforms.resubmissions import read_time

ZONES = [timedelta(hours=hours) for hours in (0, 1, -8, 5.75, 13)]


@pytest.mark.parametrize(
    ("zone", "language", "minutes"),
    [(zone, "en", minutes) for zone in ZONES for minutes in (0, 56)]
    + [(ZONES[1], "de", 5), (ZONES[2], "de", 20 * 24 * 60)],
)
def test_only_the_student_who_handed_in_again_is_withheld_in_any_zone(quiz, zone, language, minutes):
    moodle = class_of_three(quiz, zone=zone, language=language)
    moodle.wait(minutes)  # 56 puts the two uploads exactly an hour apart, as another zone would
    moodle.hand_in("Bob")
    said = moodle.round()
    assert moodle.grades == [100, None, None] and not moodle["Bob"].feedback_file
    assert said.count("old zip") == 1 and "Download the zip again" in said
    moodle.download_zip()
    assert "old zip" not in moodle.round() and moodle.grades == [100, 100, None]


def test_an_override_of_the_older_work_is_withheld_too(quiz):
    moodle = class_of_three(quiz)
    moodle.download_worksheet()
    moodle.mark()
    moodle.override("Bob (2)", 1)
    moodle.override("Cem (3)", 0)
    moodle.hand_in("Bob")
    moodle.hand_in("Cem")
    said = moodle.round()
    assert moodle.grades == [100, None, None] and said.count("old zip") == 2


def test_a_first_upload_that_the_zip_lacks_is_not_called_missing(quiz):
    moodle = class_of_three(quiz)
    moodle.hand_in("Cem")
    said = moodle.round()
    assert "Cem (3), one: old zip" in said and "No submission" not in said


def test_a_late_press_of_submit_is_accepted_once_a_new_zip_has_the_same_files(quiz):
    moodle = class_of_three(quiz)
    moodle["Bob"].handed_in = moodle.wait(40)
    moodle.download_worksheet()
    assert "old zip" in moodle.mark("--new-download")  # the zip is still the old one
    moodle.download_zip()
    assert "old zip" in moodle.mark() and "old zip" not in moodle.mark("--new-download")
    assert "old zip" not in moodle.round() and moodle.grades == [100, 0, None]
    moodle.hand_in("Bob")
    assert "old zip" in moodle.round()


@pytest.mark.parametrize("zone", ZONES)
def test_a_press_of_submit_before_somebody_elses_upload_is_in_the_zip(quiz, zone):
    moodle = Moodle(quiz, "Ann", "Bob", zone=zone)
    moodle.hand_in("Ann")
    moodle["Ann"].handed_in = moodle.wait(100)
    moodle.hand_in("Bob")
    moodle.download_zip()
    moodle.round()
    assert moodle.grades == [100, 100]


def test_a_folder_that_mixes_two_downloads_hides_no_newer_work(quiz):
    moodle = class_of_three(quiz)
    uploads = {name: moodle[name].uploaded for name in ("Ann", "Bob")}
    moodle.wait(20)
    moodle.hand_in("Bob")
    moodle.hand_in("Cem")
    moodle.zip = quiz.home / "unpacked"
    for name, time in (uploads | {"Cem": moodle.now}).items():
        path = f"{folder_of(name, moodle[name].id)}/one.ipynb"
        os.utime(write_folder(moodle.zip, {path: quiz.answer()}) / path, (time.timestamp(),) * 2)
    moodle.round()
    assert moodle.grades == [100, None, 100]


def test_a_zip_whose_files_are_dated_by_its_download_is_read_too(quiz):
    moodle = class_of_three(quiz)
    moodle.wait(3 * 24 * 60)
    moodle.download_zip(is_dated_by_upload=False)
    moodle.hand_in("Bob")
    moodle.round()
    assert moodle.grades == [100, None, None]


def test_the_worksheet_that_moodle_wrote_after_a_second_upload(quiz):
    with ZipFile(place := quiz.home / "class.zip", "w") as archive:
        for id_ in 1, 3, 4, 5, 6, 7, 8:
            member = ZipInfo(f"{folder_of(f'Student {id_}', id_)}/one.ipynb", (2026, 12, 31, 9, 32, 40))
            archive.writestr(member, as_bytes(quiz.answer()))
    assert quiz.run("grade", place, "--gradebook", shared_case("moodle/worksheet_resubmitted.csv")) == 0
    assert quiz.said.count("old zip") == 1 and "Student 8 (8), one: old zip" in quiz.said


@pytest.mark.parametrize(
    ("text", "hour"),
    [
        ("Tuesday, 3 March 2026, 2:09 PM", 14),
        ("Tuesday, March 3, 2026, 12:09 AM", 0),
        ("Dienstag, 3. März 2026, 14:09", 14),
        ("martes, 3 de marzo de 2026, 2:09 p. m.", 14),
        ("tiistai 3. maaliskuuta 2026, 14.09", 14),
        ("2026年03月3日 星期二 下午2:09", 14),
        ("03.03.2026, 14:09", 14),
    ],
)
def test_dates_are_read_in_other_languages(text, hour):
    assert read_time(text, uploaded=datetime(2026, 2, 20)) == datetime(2026, 3, 3, hour, 9)
