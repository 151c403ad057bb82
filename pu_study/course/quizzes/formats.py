"""A drawn quiz as files, by name: for Moodle, for Canvas, or for paper."""

from collections.abc import Callable, Iterator
from math import ceil, floor
from pathlib import Path

import jinja2
import mistune

from pu_study.course.quizzes.bank import Quiz
from pu_study.course.quizzes.questions import AnyQuestion, ChoiceQuestion, Question

# A platform reads a typed number by the rules of the student's own language.
DECIMAL_SIGN = "Write it as this site's language does: with a point in English, and with a comma in German."
CANVAS_STEP = 0.0001  # Canvas's format keeps four decimals, and no range may end at 0
markdown_to_html = mistune.create_markdown(escape=True, plugins=["table"])


def plain_number(value: float, question: Question) -> str:
    """Write a number with no exponent, and exactly enough for the question's tolerance."""
    text = f"{value:z.{question.decimals + 4}f}"
    return text.rstrip("0").removesuffix(".")


def text_for_platform(question: AnyQuestion) -> str:
    """Give the text without its choices, which a platform lays out itself."""
    if isinstance(question, ChoiceQuestion):
        return question.text
    return f"{question.prompt} {DECIMAL_SIGN}" if question.decimals else question.prompt


def feedback_for_platform(question: AnyQuestion) -> str:
    return question.explanation if isinstance(question, ChoiceQuestion) else question.solution


TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True)
TEMPLATES.filters.update(
    html=markdown_to_html,
    number=plain_number,
    platform_text=text_for_platform,
    feedback=feedback_for_platform,
)
TEMPLATES.tests["choice"] = lambda question: isinstance(question, ChoiceQuestion)


def for_moodle(quiz: Quiz) -> dict[str, bytes]:
    """Write Moodle XML, with a category of variants for each question."""
    return {"quiz.xml": TEMPLATES.get_template("moodle.xml").render(quiz=quiz).encode()}


def for_text2qti(markdown: str) -> str:
    """Give text2qti finished HTML on one line. It would take ``<b and c>`` for a tag, and ``$`` for a formula."""
    html = str(markdown_to_html(markdown)).strip()
    for character in "$\\`\n":
        html = html.replace(character, f"&#{ord(character)};")
    return f"<div>{html}</div>"


def canvas_range(question: Question) -> str:
    """Write the range of right answers. Its ends are rounded outwards, so that it never shuts one out."""
    low = floor(round((question.answer - question.tolerance) / CANVAS_STEP, 6)) or -1
    high = ceil(round((question.answer + question.tolerance) / CANVAS_STEP, 6)) or 1
    return f"[{low * CANVAS_STEP:.4f}, {high * CANVAS_STEP:.4f}]"


def text2qti_lines(quiz: Quiz) -> Iterator[str]:
    """Write the quiz in text2qti's own format."""
    yield "Quiz title: PU learning"
    yield "Show correct answers: false"  # this hides the responses too, and with them the solutions
    for name, variants in quiz.items():
        yield "GROUP\npick: 1\npoints per question: 1"
        distinct = {variant.text: variant for variant in variants}  # text2qti refuses a repeat
        for variant in distinct.values():
            yield f"Title: {name}"
            yield f"1.  {for_text2qti(text_for_platform(variant))}"
            yield f"... {for_text2qti(feedback_for_platform(variant))}"
            if isinstance(variant, Question):
                yield f"=   {canvas_range(variant)}"
                continue
            for choice, letter in variant.letters.items():
                star = "*" if choice == variant.answer else ""
                yield f"{star}{letter})  {for_text2qti(choice)}"
        yield "END_GROUP"


def for_canvas(quiz: Quiz) -> dict[str, bytes]:
    """Write a QTI zip, with a group of variants for each question."""
    try:
        from text2qti import config, qti
        from text2qti import quiz as parser
    except ImportError as error:
        raise RuntimeError(
            "Canvas's format needs text2qti. Install pu-lib with its `teach` extra."
        ) from error
    parsed = parser.Quiz("\n".join(text2qti_lines(quiz)), config=config.Config())
    parsed.points_possible = len(quiz)  # text2qti counts every variant, though a student gets one of each
    return {"quiz.zip": qti.QTI(parsed).zip_bytes()}


def for_paper(quiz: Quiz) -> dict[str, bytes]:
    """Write an exam and its key for each variant, as pages to print."""
    template = TEMPLATES.get_template("paper.html")
    files = {}
    for number, questions in enumerate(zip(*quiz.values(), strict=True), start=1):
        for kind in "exam", "key":
            page = template.render(questions=questions, number=number, is_key=kind == "key")
            files[f"{kind}_{number}.html"] = page.encode()
    return files


FORMATS: dict[str, Callable[[Quiz], dict[str, bytes]]] = {
    "moodle": for_moodle,
    "canvas": for_canvas,
    "paper": for_paper,
}
