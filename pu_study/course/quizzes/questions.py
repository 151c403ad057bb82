"""The two kinds of question, and what helps to write them.

All their texts are Markdown with no LaTeX, so that every platform and printer shows them.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import Self, TypeVar

import numpy as np

Option = TypeVar("Option")


@dataclass(frozen=True)
class Question:
    """A question whose answer is one number. ``working`` says how to find it."""

    text: str
    answer: float
    working: str
    tolerance: float = 0.01

    def __post_init__(self) -> None:
        if not self.tolerance > 0:
            raise ValueError(f"A question's tolerance must be above 0, not {self.tolerance!r}.")

    @property
    def decimals(self) -> int:
        """The fewest decimals with which a rounded answer is still within the tolerance."""
        return max(int(np.ceil(-np.log10(self.tolerance))), 0)

    @property
    def prompt(self) -> str:
        """The text, with how to round the answer."""
        places = {0: "a whole number", 1: "1 decimal"}.get(self.decimals, f"{self.decimals} decimals")
        return f"{self.text}\n\nRound only your answer, to {places}."

    @property
    def short_answer(self) -> str:
        """The answer, rounded as the prompt asks."""
        rounded_up = self.answer * (1 + 1e-12)  # at a half, as people do
        return f"{rounded_up:z.{self.decimals}f}"

    @property
    def solution(self) -> str:
        return f"{self.working} The answer is **{self.short_answer}**."

    @property
    def is_a_tie(self) -> bool:
        """Whether the answer lies halfway between two rounded ones, as 0.125 does for two decimals."""
        in_last_places = abs(self.answer) * 10**self.decimals
        return bool(abs(in_last_places % 1 - 0.5) < 1e-6)


@dataclass(frozen=True)
class ChoiceQuestion:
    """A question with three or more choices, of which ``answer`` is the right one.

    ``choices`` maps each choice to the reason that the solution gives against it, whenever it is a wrong one.
    ``working`` says why the right one is right.
    """

    text: str
    choices: dict[str, str]
    answer: str
    working: str

    def __post_init__(self) -> None:
        if not 3 <= len(self.choices) <= len(ascii_uppercase):
            raise ValueError(f"A question needs from 3 to 26 choices, not {len(self.choices)}.")
        if self.answer not in self.choices:
            raise ValueError(f"The answer {self.answer!r} is not one of the question's choices.")

    def shuffled(self, rng: np.random.Generator) -> Self:
        """Give the same question with its choices in a random order."""
        choices = list(self.choices.items())
        return replace(self, choices=dict(choices[i] for i in rng.permutation(len(choices))))

    @property
    def letters(self) -> dict[str, str]:
        """The letter of each choice."""
        return dict(zip(self.choices, ascii_uppercase, strict=False))

    @property
    def prompt(self) -> str:
        """The text, with a lettered line for each choice."""
        lines = [f"**{letter}.** {choice}" for choice, letter in self.letters.items()]
        return "\n\n".join([self.text, *lines])

    @property
    def short_answer(self) -> str:
        return self.letters[self.answer]

    @property
    def explanation(self) -> str:
        """Why the answer is right and each other choice wrong. It names no letter, since Canvas shows none."""
        wrong = [f"- *{choice}* {reason}" for choice, reason in self.choices.items() if choice != self.answer]
        return f"**{self.answer}** {self.working}\n\nWhy the others are wrong:\n\n" + "\n".join(wrong)

    @property
    def solution(self) -> str:
        return f"The answer is **{self.short_answer}**: {self.explanation}"


AnyQuestion = Question | ChoiceQuestion


def hundredths(rng: np.random.Generator, low: float, high: float) -> float:
    """Draw a number with two decimals, so that what is printed is exact. Both ends may come."""
    return int(rng.integers(round(100 * low), round(100 * high) + 1)) / 100


def one_of(rng: np.random.Generator, options: Sequence[Option]) -> Option:
    """Draw one of the options, each with the same chance."""
    return options[int(rng.integers(len(options)))]


def listed(values: Iterable[float]) -> str:
    """Write numbers as ``1, 2 and 3``."""
    *first, last = (f"{value:g}" for value in values)
    return f"{', '.join(first)} and {last}"
