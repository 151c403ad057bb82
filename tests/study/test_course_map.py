"""The map shows every lesson, can be read on a slide, and is the picture that its page shows."""

import re

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from pu_study.lesson import course_map
from pu_study.runner.locations import source_notebooks


def test_the_picture_was_drawn_by_the_present_code():
    with Image.open(course_map.PICTURE) as picture:
        assert picture.info["Source"] == course_map.source_digest(), "python -m pu_study.lesson.course_map"


def test_the_picture_and_its_page_hold_every_lesson():
    numbers = {path.name[:2] for path in source_notebooks()}
    page = course_map.PICTURE.with_suffix(".md").read_text("utf-8")
    assert set(course_map.LESSONS) == numbers
    assert set(re.findall(r"\]\((\d\d)_\w+\.ipynb\)", page)) == numbers
    assert f"]({course_map.PICTURE.name})" in page


def test_it_fits_a_slide_and_its_labels_are_large_and_stay_in_their_boxes():
    figure = course_map.draw_map()
    FigureCanvasAgg(figure).draw()
    (ax,) = figure.axes
    assert figure.bbox.width <= 1280 and figure.bbox.height <= 720
    assert min(round(text.get_size() * figure.dpi / 72) for text in ax.texts) >= 20
    labels = [text for text in ax.texts if text.get_weight() != "bold"]
    for label, box in zip(labels, ax.patches, strict=True):
        assert all(
            box.get_window_extent().contains(*corner) for corner in label.get_window_extent().corners()
        )


def test_only_the_picked_lessons_stand_out():
    (ax,) = course_map.draw_map(["02", "03"]).axes
    labels = [text.get_text() for text in ax.texts if text.get_weight() != "bold"]
    framed = [label for label, box in zip(labels, ax.patches, strict=True) if box.get_linewidth() > 1]
    assert [label.split("\n")[1][:2] for label in framed] == ["02", "03"]


def test_an_unknown_lesson_is_refused():
    with pytest.raises(ValueError, match="no lesson '2'"):
        course_map.draw_map(["2"])
