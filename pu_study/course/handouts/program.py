"""What is run to mark a notebook: the student's code in their order, with the source's checks put in."""

import ast
import re
import warnings
from dataclasses import dataclass, field

from pu_study.course.handouts.cells import Cell, Notebook, is_as_given, origins
from pu_study.course.handouts.sources import Part, Source, defined_in

MAGIC = re.compile(r"^[%!].*", re.MULTILINE)


@dataclass(frozen=True)
class Step:
    code: str
    check: str = ""


@dataclass
class Program:
    """``unclear`` names the tasks that have no one clear answer."""

    steps: list[Step] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    unclear: set[str] = field(default_factory=set)


def gist(code: str, names: set[str]) -> str:
    """How the code defines these names, whatever its comments, its layout and its other lines."""
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = [ast.unparse(one) for one in ast.parse(MAGIC.sub("", code)).body]
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return " ".join(code.split())
    return "\n".join(one for one in statements if not names or defined_in(one) & names)


def attempts_at(task: Part, cells: list[Cell], came_from: list[Part | None]) -> list[int]:
    """The places of the cells that answer a task. The task's own cell counts even if it was turned into text."""
    blank = gist(task.handed_out, task.defines)
    own = [at for at, part in enumerate(came_from) if part is task]
    defining = [
        at
        for at, cell in enumerate(cells)
        if (cell.is_code or at in own) and defined_in(cell.text) & task.defines
        if gist(cell.text, task.defines) != blank
    ]
    in_code = [at for at in defining if cells[at].is_code]
    return in_code or defining or [at for at in own if not is_as_given(cells[at], task)][-1:]


def assemble(notebook: Notebook, source: Source) -> Program:
    cells, came_from, program = notebook.cells, origins(notebook, source), Program()
    # A given cell that was changed is run too, for the imports that it may have gained, and the source's follows it.
    theirs = {
        at
        for at, (cell, part) in enumerate(zip(cells, came_from, strict=True))
        if cell.is_code and not (part and (part.is_locked or part.is_task) and is_as_given(cell, part))
    }
    ours: list[tuple[int, Step]] = []
    place = -1
    for part in source.parts:
        found = [at for at, origin in enumerate(came_from) if origin is part]
        if part.is_task and (attempts := attempts_at(part, cells, came_from)):
            theirs |= set(attempts)
            # A copy that still holds the blank would undo the answer, so the answer is run again after it.
            blanks = [at for at in theirs - set(attempts) if defined_in(cells[at].text) & part.defines]
            ours += [(at, Step(cells[attempts[-1]].text)) for at in blanks if at > attempts[-1]]
            in_own_cell = [at for at in attempts if at in found]
            if len({gist(cells[at].text, part.defines) for at in attempts}) == 1:
                found = attempts[:1]
            elif len(in_own_cell) == 1:
                found = in_own_cell
                program.flags.append(f"redefined: a new cell also answers {part.name}, and they ran in order")
            else:
                found = attempts[-1:]
                program.unclear.add(part.name)
        elif part.is_task and not found:
            program.flags.append(f"unanswered: no cell answers {part.name}")
        # Nothing of ours runs before the answer that it needs, wherever that was typed.
        place = max([place, *found[:1]])
        if part.is_code and (part.is_locked or not theirs.intersection(found)):
            code = part.handed_out if part.is_task else part.text
            ours.append((place, Step(code, part.name if part.is_check else "")))
    steps = [(at, Step(cells[at].text)) for at in theirs] + ours
    program.steps = [step for _, step in sorted(steps, key=lambda placed: placed[0])]
    return program


def model_answer(parts: list[Part]) -> list[Step]:
    return [Step(part.text, part.name if part.is_check else "") for part in parts if part.is_code]
