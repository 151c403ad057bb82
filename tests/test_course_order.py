"""The course has one order, that of the lessons' numbers, wherever it is listed."""

import re

import nbformat
import pytest

from pu_study.runner.locations import SOURCE, source_notebooks

CLOSING_PAGE = "your_own_problem.md"


def text_of(notebook):
    cells = nbformat.read(notebook, 4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


TEXTS = {path.name: text_of(path) for path in source_notebooks()}
TITLES = {name: text.splitlines()[0].removeprefix("# ") for name, text in TEXTS.items()}
LESSONS = [name for name, title in TITLES.items() if title.startswith(f"{name[:2]}. ")]
NUMBERS = [name[:2] for name in LESSONS]
WITH_APPENDICES = sorted(TEXTS, key=lambda name: (name[:2], name not in LESSONS))
every_lesson = pytest.mark.parametrize("name", LESSONS)


def page(path):
    return (SOURCE / path).read_text("utf-8")


def syllabus():
    """Pairs such as ("1", "00, 01")."""
    return re.findall(r"(?m)^\| (\d+) \| ([\d, ]+) \|", page("docs/teaching.md"))


def test_each_number_has_one_lesson_and_every_other_notebook_is_its_appendix():
    assert [int(number) for number in NUMBERS] == list(range(len(NUMBERS)))
    for name in TEXTS.keys() - LESSONS:
        assert TITLES[name].startswith(f"Appendix to {name[:2]}. ")


def test_the_syllabus_takes_the_lessons_in_order_in_ten_weeks():
    assert [int(week) for week, _ in syllabus()] == list(range(1, 11))
    assert ", ".join(lessons for _, lessons in syllabus()) == ", ".join(NUMBERS)


def test_the_reading_list_has_the_weeks_of_the_syllabus():
    headings = re.findall(r"(?m)^## Week (\d+): .* \(lessons? ([\d, ]+)\)$", page("notebooks/reading.md"))
    assert headings == syllabus()


def test_the_start_page_lists_every_lesson_and_appendix_in_order_by_its_title():
    links = re.findall(r"\[([^]]+)\]\((\d\d_\w+\.ipynb)\)", page("notebooks/start_here.md"))
    titles = {name: re.sub(r"^Appendix to \d\d\. ", "", title) for name, title in TITLES.items()}
    assert links == [(titles[name], name) for name in WITH_APPENDICES]


def test_the_book_goes_from_the_map_through_the_lessons_to_the_closing_page():
    listed = re.findall(r"(?m)^notebooks/(\w+)$", page("docs/site/contents.md"))
    course = ["map", *(name.partition(".")[0] for name in [*WITH_APPENDICES, CLOSING_PAGE])]
    assert listed[: len(course)] == course


@pytest.mark.parametrize("name", TEXTS)
def test_next_leads_to_the_next_number(name):
    following = [*LESSONS, CLOSING_PAGE][NUMBERS.index(name[:2]) + 1]
    links = re.findall(r"\*\*Next:\*\*[^[\n]*\[([^]]+)\]\(([^)]+)\)", TEXTS[name])
    if name in LESSONS or links:  # an appendix need not have a Next
        ((title, target),) = links
        assert target == following
        assert following == CLOSING_PAGE or title == TITLES[following]


@every_lesson
def test_a_lesson_asks_only_for_earlier_ones_to_be_read_first(name):
    (line,) = re.findall(r"\*\*Read first:\*\*.*", TEXTS[name])
    assert [number for number in re.findall(r"\]\((\d\d)_", line) if number >= name[:2]] == []


@every_lesson
def test_a_lesson_says_where_it_fits_and_what_we_learned(name):
    headings = re.findall(r"(?m)^## (.*)", TEXTS[name])
    assert headings[0] == "Where this lesson fits" and "What we learned" in headings
