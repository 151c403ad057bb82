"""A drawn quiz as files, by name: for Moodle, for Canvas, or for paper."""

from collections.abc import Callable, Iterator
from pathlib import Path
from textwrap import indent

import jinja2
import mistune

from pu_study.course.quizzes.bank import Question

Quiz = dict[str, list[Question]]
TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
TEMPLATES.filters["html"] = mistune.create_markdown(escape=True, plugins=["table"])


def for_moodle(quiz: Quiz) -> dict[str, bytes]:
    return {"quiz.xml": TEMPLATES.get_template("moodle.xml").render(quiz=quiz).encode()}


def qti_lines(quiz: Quiz) -> Iterator[str]:
    yield "Quiz title: PU learning"
    for name, variants in quiz.items():
        yield "GROUP\npick: 1\npoints per question: 1"
        for variant in {variant.text: variant for variant in variants}.values():  # text2qti refuses a repeat
            yield f"Title: {name}\n1.  {indent(variant.prompt, '    ').strip()}"
            yield f"... {indent(variant.solution, '    ').strip()}"
            # It also refuses a range that ends within 0.0001 of 0.
            low, high = (round(variant.answer + sign * variant.tolerance, 4) for sign in (-1, 1))
            yield f"=   [{low or -0.0001:.4f}, {high or 0.0001:.4f}]"
        yield "END_GROUP"


def for_canvas(quiz: Quiz) -> dict[str, bytes]:
    try:
        from text2qti import config, qti
        from text2qti import quiz as parser
    except ImportError as error:
        raise RuntimeError(
            "Canvas's format needs text2qti. Install pu-lib with its `teach` extra."
        ) from error
    parsed = parser.Quiz("\n".join(qti_lines(quiz)), config=config.Config())
    return {"quiz.zip": qti.QTI(parsed).zip_bytes()}


def for_paper(quiz: Quiz) -> dict[str, bytes]:
    page = TEMPLATES.get_template("paper.html")
    return {
        f"{kind}_{number}.html": page.render(
            questions=questions, number=number, is_key=kind == "key"
        ).encode()
        for number, questions in enumerate(zip(*quiz.values(), strict=True), start=1)
        for kind in ("exam", "key")
    }


FORMATS: dict[str, Callable[[Quiz], dict[str, bytes]]] = {
    "moodle": for_moodle,
    "canvas": for_canvas,
    "paper": for_paper,
}
