"""A deck's Markdown as a list of slides, and the rules that every deck keeps."""

import re
from collections.abc import Iterator
from typing import NamedTuple

FEWEST_SLIDES, MOST_SLIDES = 15, 25
FEWEST_QUESTIONS, MOST_QUESTIONS = 2, 3
MOST_WORDS = 60  # on one slide, apart from its title and its exhibit

HEADING = re.compile(r"^##? (.+)\n", re.MULTILINE)
# An exhibit is what a slide shows beside its words: a picture, an equation or a table.
EXHIBIT = re.compile(
    r"""
    ^```\{image\} [^\n]* \n (?::.*\n)* ```   # a picture with its options
    | ^\$\$ [^$]+ \$\$                       # an equation
    | (?:^\|.*\n?)+                          # the lines of a table
    """,
    re.MULTILINE | re.VERBOSE,
)
LATEX = re.compile(r"[$\\^{}]|\b[A-Za-z]_\w")


class Slide(NamedTuple):
    title: str
    body: str
    notes: str


def slides_in(text: str) -> list[Slide]:
    """Split a deck at its headings. In each slide, all that follows "Notes:" is for the speaker."""
    _, *parts = HEADING.split(text)
    slides = []
    for title, content in zip(parts[0::2], parts[1::2], strict=True):
        body, _, notes = f"\n{content}".partition("\nNotes:")
        slides.append(Slide(title, body.strip(), notes.strip()))
    return slides


def for_sphinx(slides: list[Slide]) -> str:
    """Write the slides as sphinx-revealjs wants them. The first one's title is that of the deck."""
    parts = []
    for number, slide in enumerate(slides):
        level = "#" if number == 0 else "##"
        parts += [f"{level} {slide.title}", slide.body, f"```{{revealjs-notes}}\n{slide.notes}\n```"]
    return "\n\n".join(parts) + "\n"


def faults_of_slide(slide: Slide) -> Iterator[str]:
    """Yield each rule that one slide breaks."""
    if not slide.notes:
        yield "it has no notes"
    if LATEX.search(slide.notes):
        yield "its notes hold LaTeX, which the speaker would see raw"
    if len(EXHIBIT.findall(slide.body)) > 1:
        yield "it has more than one picture, equation or table"
    prose = EXHIBIT.sub("", slide.body)
    words = re.sub(r"\$[^$]+\$", "formula", prose).split()
    if len(words) > MOST_WORDS:
        yield f"it has {len(words)} words, and may have {MOST_WORDS}"


def faults_of_deck(slides: list[Slide]) -> Iterator[str]:
    """Yield each rule that a deck, or one of its slides, breaks."""
    if not FEWEST_SLIDES <= len(slides) <= MOST_SLIDES:
        yield f"it has {len(slides)} slides, and needs {FEWEST_SLIDES} to {MOST_SLIDES}"
    if not slides or ":alt: The map of the course" not in slides[0].body:
        yield "it does not open with the map of the course"

    questions = [place for place, slide in enumerate(slides) if slide.title.startswith("Question: ")]
    answers = [place for place, slide in enumerate(slides) if slide.title.startswith("Answer: ")]
    if not FEWEST_QUESTIONS <= len(questions) <= MOST_QUESTIONS:
        yield f"it has {len(questions)} questions, and needs {FEWEST_QUESTIONS} or {MOST_QUESTIONS}"
    if answers != [place + 1 for place in questions]:
        yield "each question needs its answer on the next slide"

    titles = [slide.title for slide in slides]
    for number, slide in enumerate(slides, start=1):
        if titles.count(slide.title) > 1:
            yield f"slide {number}: another slide has the same title"
        for fault in faults_of_slide(slide):
            yield f"slide {number} ({slide.title}): {fault}"
