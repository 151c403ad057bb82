"""The questions that the reader asks where a table can be read in two ways, with the options that answer them."""

import re
from dataclasses import dataclass, field

import pandas as pd

from pu_lib._common import option
from pu_lib.datasets.tables.column_names import chosen_columns
from pu_lib.datasets.tables.errors import TableError, quoted_and_joined

N_EXAMPLES = 3
SAFE_IN_ANY_SHELL = re.compile(r"\w[\w .-]*")


@dataclass(frozen=True)
class Doubt:
    """One question. ``answers`` maps the options to add to the case in which they are right."""

    question: str
    answers: dict[str, str] = field(default_factory=dict)

    def __str__(self) -> str:
        width = max(map(len, self.answers), default=0)
        lines = [f"  {options.ljust(width)}   {case}" for options, case in self.answers.items()]
        return "\n".join([self.question.removesuffix(".") + (":" if lines else "."), *lines])


@dataclass(frozen=True)
class Candidates:
    """The columns that could play one part, such as the item, and the doubt if the user must choose."""

    names: list[str]
    doubt: Doubt | None = None


def column_flag(role: str, name: str, all_names: list[str]) -> str:
    """Write the option that picks a column: by its name if that is safe to paste, and otherwise by its number."""
    if not SAFE_IN_ANY_SHELL.fullmatch(name) or chosen_columns(all_names, name) != [name]:
        return f"--{role}-column {all_names.index(name) + 1}"
    return f'--{role}-column "{name}"' if " " in name else f"--{role}-column {name}"


def with_examples(column: pd.Series) -> str:
    """Name a column, with its first few different values."""
    examples = [repr(text[:30]) for text in column.unique()[:N_EXAMPLES]]
    return f"{column.name!r} has {', '.join(examples)}"


def choice_among(
    role: str,
    names: list[str],
    rows: pd.DataFrame,
    all_names: list[str],
    why: str = "",
    flag_prefix: str = "",
) -> Doubt:
    """Ask which of these columns plays a part. By default the reason is that each of them could."""
    why = why or f"{quoted_and_joined(names)} could each be the {role} column."
    cure = f"Name the right one with {option(f'{role}_column', flag_prefix)}"
    answers = {column_flag(flag_prefix + role, name, all_names): with_examples(rows[name]) for name in names}
    return Doubt(f"{why} {cure}", answers)


def refusal_for(doubts: list[Doubt], line: int) -> TableError:
    """Put every doubt in one message, so that one more try is enough."""
    paragraphs = [str(doubts[0])] + [f"Also, {doubt}" for doubt in doubts[1:]]
    if len(doubts) > 1:
        paragraphs.append(f"Settle these {len(doubts)} things together, and try again.")
    return TableError("\n\n".join(paragraphs), line)
