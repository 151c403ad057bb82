"""The map of the course, drawn for ``notebooks/map.md`` and for the slides.

After a change here, renew the page's picture with ``python -m pu_study.lesson.course_map``.
"""

import hashlib
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from pu_study.lesson.style import BLACK, BLUE, GREEN, GREY, ORANGE, PURPLE, RED
from pu_study.runner.locations import SOURCE

PICTURE = SOURCE / "notebooks" / "map.png"

# Lengths are in pixels. The picture fits under a title on a slide of 1280 by 720.
WIDTH, HEIGHT, DPI = 1200, 560, 100
LABEL_PIXELS = 20
HEADING_WIDTH = 228
COLUMN_WIDTH = 243
GAP = 10


class Topic(NamedTuple):
    """One box of the map."""

    name: str
    lessons: tuple[str, ...]
    papers: str = ""
    columns: int = 1


class Row(NamedTuple):
    heading: str
    colour: str
    topics: list[Topic]


THE_IDEA = "Chance of a recorded like = chance of a like × chance of being recorded"
ROWS = [
    Row("The idea", GREY, [Topic(THE_IDEA, ("00", "01"), columns=4)]),
    Row(
        "If all likes have\nthe same chance\n(SCAR)",
        BLUE,
        [
            Topic("Ignore missing likes", ("02",), "paper 1"),
            Topic("Weight the likes", ("04", "05"), "both papers"),
            Topic("Estimate the prior", ("09",)),
            Topic("Correct the loss", ("12",)),
        ],
    ),
    Row("If the classes\nlie apart", GREEN, [Topic("Reliable negatives", ("03", "05"), "both papers")]),
    Row(
        "If the chance\ndiffers (SAR)",
        RED,
        [Topic("Model the chance", ("13",)), Topic("Find missing tags", ("16",))],
    ),
    Row(
        "Neighbouring\nfields",
        ORANGE,
        [
            Topic("Matrix factorisation", ("08",)),
            Topic("Cold start", ("10",)),
            Topic("Side information", ("14",)),
            Topic("Negative sampling", ("15",)),
        ],
    ),
    Row(
        "Testing",
        PURPLE,
        [
            Topic("Repeat a paper", ("06",), "both papers"),
            Topic("Test its claims", ("07",), "both papers"),
            Topic("Use your own data", ("11",)),
        ],
    ),
]
ROW_HEIGHT = HEIGHT / len(ROWS)
LESSONS = sorted({lesson for row in ROWS for topic in row.topics for lesson in topic.lessons})


def write(ax: Axes, x: float, y: float, text: str, colour: str = BLACK, weight: str = "normal") -> None:
    """Write a label that is centred on (x, y)."""
    points = LABEL_PIXELS * 72 / DPI
    ax.text(x, y, text, size=points, color=colour, weight=weight, ha="center", va="center")


def draw_topic(ax: Axes, topic: Topic, left: float, top: float, colour: str, picked: Collection[str]) -> None:
    """Draw one box. If lessons are picked, it stands out when it holds one of them, and fades when not."""
    stands_out = any(lesson in picked for lesson in topic.lessons)
    fades = bool(picked) and not stands_out
    width = topic.columns * COLUMN_WIDTH - GAP
    height = ROW_HEIGHT - GAP
    box = Rectangle(
        (left, top),
        width,
        height,
        facecolor=to_rgba(colour, 0.05 if fades else 0.22),
        edgecolor=BLACK if stands_out else to_rgba(colour, 0.3 if fades else 1),
        linewidth=3 if stands_out else 1,
    )
    ax.add_patch(box)

    numbers = ", ".join(topic.lessons)
    where = f"{numbers} · {topic.papers}" if topic.papers else numbers
    ink = "#666666" if fades else BLACK
    write(ax, left + width / 2, top + height / 2, f"{topic.name}\n{where}", ink)


def draw_map(picked: Collection[str] = ()) -> Figure:
    """Draw the map, with the lessons in ``picked``, such as ``["02", "03"]``, standing out."""
    if unknown := sorted(set(picked) - set(LESSONS)):
        raise ValueError(f"The map has no lesson {unknown[0]!r}. Choose from {', '.join(LESSONS)}.")
    with matplotlib.style.context("default"):  # the same picture, whichever style a lesson has set
        figure = Figure(figsize=(WIDTH / DPI, HEIGHT / DPI), dpi=DPI)
        ax = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(HEIGHT, 0))
        ax.set_axis_off()
        for number, row in enumerate(ROWS):
            middle = (number + 0.5) * ROW_HEIGHT
            top = number * ROW_HEIGHT + GAP / 2
            write(ax, HEADING_WIDTH / 2, middle, row.heading, weight="bold")
            left = HEADING_WIDTH
            for topic in row.topics:
                draw_topic(ax, topic, left, top, row.colour, picked)
                left += topic.columns * COLUMN_WIDTH
    return figure


def source_digest() -> str:
    """A digest of this file. The picture carries it, so that a test can tell when the picture is stale."""
    return hashlib.sha256(Path(__file__).read_text("utf-8").encode()).hexdigest()


if __name__ == "__main__":
    draw_map().savefig(PICTURE, metadata={"Software": None, "Source": source_digest()})
