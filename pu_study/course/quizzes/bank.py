"""Finding the questions, and drawing variants of them."""

import inspect
import runpy
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pu_study.runner.locations import SOURCE

BANK = SOURCE / "notebooks" / "quizzes"


@dataclass(frozen=True)
class Question:
    """``text`` and ``working`` are Markdown, with no LaTeX, so that every platform and printer shows them."""

    text: str
    answer: float
    working: str
    tolerance: float = 0.01

    @property
    def decimals(self) -> int:
        return max(int(np.ceil(-np.log10(self.tolerance))), 0)

    @property
    def prompt(self) -> str:
        example = f"{0.123456789:.{self.decimals}f}"
        rounding = f"Round only your answer, to {self.decimals} decimals"
        return f"{self.text}\n\n{rounding}. Use a decimal point, as in {example}."

    @property
    def solution(self) -> str:
        rounded_up = self.answer * (1 + 1e-12)  # at a half, as people do
        return f"{self.working} The answer is **{rounded_up:z.{self.decimals}f}**."


Maker = Callable[[np.random.Generator], Question]


def hundredths(rng: np.random.Generator, low: float, high: float) -> float:
    """A number with two decimals, so that what is printed is exact. Both ends may come."""
    return int(rng.integers(round(100 * low), round(100 * high) + 1)) / 100


def listed(values: Iterable[float]) -> str:
    *first, last = (f"{value:g}" for value in values)
    return f"{', '.join(first)} and {last}"


def makers(lessons: Sequence[str] = (), folder: Path = BANK) -> dict[str, Maker]:
    """Each function of ``rng`` in the files ``lesson_NN.py``, under a name such as "05 always like"."""
    files = {path.stem.removeprefix("lesson_"): path for path in sorted(folder.glob("lesson_*.py"))}
    if not files:
        raise ValueError(f"{folder} holds no file of questions, such as lesson_02.py.")
    wanted = [lesson.zfill(2) for lesson in lessons] or list(files)
    if unknown := [lesson for lesson in wanted if lesson not in files]:
        raise ValueError(f"Lesson {unknown[0]} has no questions. Choose from {', '.join(files)}.")
    return {
        f"{lesson} {name.replace('_', ' ')}": value
        for lesson in wanted
        for name, value in runpy.run_path(str(files[lesson])).items()
        if inspect.isfunction(value) and list(inspect.signature(value).parameters) == ["rng"]
    }


def draw(bank: dict[str, Maker], seed: int, n_variants: int) -> dict[str, list[Question]]:
    """A question's variants depend on its name and the seed, and not on which others are drawn."""
    return {
        name: [make(np.random.default_rng([zlib.crc32(name.encode()), n, seed])) for n in range(n_variants)]
        for name, make in bank.items()
    }


def check_yourself(lesson: str, seed: int = 0) -> None:
    """Show a lesson's questions, each with its solution folded. Another seed gives new numbers."""
    from IPython.display import Markdown, display

    for number, (question,) in enumerate(draw(makers([lesson]), seed, 1).values(), start=1):
        fold = f"<details><summary>Solution {number}</summary>\n\n{question.solution}\n\n</details>"
        display(Markdown(f"**Question {number}.** {question.prompt}\n\n{fold}"))
