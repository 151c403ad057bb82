"""Finding the questions, and drawing variants of them."""

import inspect
import runpy
import zlib
from collections.abc import Callable, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np

from pu_study.course.quizzes.questions import AnyQuestion, ChoiceQuestion, Question
from pu_study.runner.locations import SOURCE

BANK = SOURCE / "notebooks" / "quizzes"
MOST_TRIES = 200  # for a variant with no flaw; some questions have none
Maker = Callable[[np.random.Generator], AnyQuestion]
Quiz = dict[str, list[AnyQuestion]]  # the variants of each question, by its name


def question_files(folder: Path) -> dict[str, Path]:
    """Give the files ``lesson_NN.py`` in a folder, by the lesson's number."""
    files = {path.stem.removeprefix("lesson_"): path for path in sorted(folder.glob("lesson_*.py"))}
    if not files:
        raise ValueError(f"{folder} holds no file of questions, such as lesson_02.py.")
    return files


def without_questions(lessons: Sequence[str], folder: Path = BANK) -> list[str]:
    """Give those of these lessons that have no questions. A number that is no lesson at all is refused."""
    files = question_files(folder)
    lacking = [lesson.zfill(2) for lesson in lessons if lesson.zfill(2) not in files]
    in_the_course = {path.name[:2] for path in (SOURCE / "notebooks").glob("[0-9][0-9]_*.ipynb")}
    cure = f"Choose from {', '.join(files)}."
    for lesson in lacking:
        if lesson not in in_the_course:
            raise ValueError(f"There is no lesson {lesson}. {cure}")
    if lacking and len(lacking) == len(lessons):
        raise ValueError(f"Lesson {lacking[0]} has no questions. {cure}")
    return lacking


def is_maker(value: object) -> bool:
    """Tell whether something is a function of ``rng`` alone, which is how a question is written."""
    return inspect.isfunction(value) and list(inspect.signature(value).parameters) == ["rng"]


def makers(lessons: Sequence[str] = (), folder: Path = BANK) -> dict[str, Maker]:
    """Give the function that makes each question of these lessons, under a name such as "05 always like"."""
    files = question_files(folder)
    lacking = without_questions(lessons, folder)
    wanted = [lesson.zfill(2) for lesson in lessons] or list(files)
    found = {}
    for lesson in wanted:
        if lesson not in lacking:
            for name, value in runpy.run_path(str(files[lesson])).items():
                if is_maker(value):
                    found[f"{lesson} {name.replace('_', ' ')}"] = value
    return found


def share_an_answer(one: AnyQuestion, other: AnyQuestion) -> bool:
    """Tell whether a student who copied the answer to one variant could be right on the other."""
    if isinstance(one, Question) and isinstance(other, Question):
        return abs(one.answer - other.answer) <= one.tolerance + other.tolerance
    return one.short_answer == other.short_answer


def flaws(variant: AnyQuestion, others: Sequence[AnyQuestion]) -> tuple[int, int, int]:
    """Count what is wrong with a variant, the worst kind first, beside those that it should differ from."""
    is_a_tie = isinstance(variant, Question) and variant.is_a_tie
    n_same_answers = sum(share_an_answer(variant, other) for other in others)
    n_same_choices = sum(variant.answer == other.answer for other in others)
    return int(is_a_tie), n_same_answers, n_same_choices


def draw_variant(make: Maker, rng: np.random.Generator, others: Sequence[AnyQuestion] = ()) -> AnyQuestion:
    """Draw until a variant has no flaw, or else take the one with the fewest."""
    tried = []
    for _ in range(MOST_TRIES):
        variant = make(rng)
        if isinstance(variant, ChoiceQuestion):
            variant = variant.shuffled(rng)
        if not any(flaws(variant, others)):
            return variant
        tried.append(variant)
    return min(tried, key=lambda variant: flaws(variant, others))


def draw(bank: dict[str, Maker], seed: int, n_variants: int, *, apart_from: int = 0) -> Quiz:
    """Draw each question's variants. They depend on its name and the seed, and not on the other questions.

    Each variant's answer differs, if it can, from those of the ``apart_from`` variants before it.
    """
    quiz: Quiz = {}
    for name, make in bank.items():
        variants: list[AnyQuestion] = []
        for number in range(n_variants):
            rng = np.random.default_rng([zlib.crc32(name.encode()), number, seed])
            earlier = variants[max(number - apart_from, 0) :]
            variants.append(draw_variant(make, rng, earlier))
        quiz[name] = variants
    return quiz


def with_shared_answers(quiz: Quiz) -> list[str]:
    """Name the questions for which two variants have the same answer."""
    return [
        name
        for name, variants in quiz.items()
        if any(share_an_answer(one, other) for one, other in combinations(variants, 2))
    ]


def check_yourself(lesson: str, seed: int = 0) -> None:
    """Show a lesson's questions, each with its solution folded. Another seed gives new numbers and situations."""
    from IPython.display import Markdown, display

    quiz = draw(makers([lesson]), seed, n_variants=1)
    for number, (question,) in enumerate(quiz.values(), start=1):
        fold = f"<details><summary>Solution {number}</summary>\n\n{question.solution}\n\n</details>"
        display(Markdown(f"**Question {number}.** {question.prompt}\n\n{fold}"))
