"""What is run to mark a notebook: the student's code in their order, with the source's checks put in."""

import ast
from dataclasses import dataclass, field

from pu_study.course.handouts.cells import Cell, Notebook, is_as_given, origins
from pu_study.course.handouts.sources import Part, Source, defined_in
from pu_study.course.handouts.statements import MAGIC, split_into_statements, statements_in


@dataclass(frozen=True)
class Step:
    """Code that a kernel runs at once: a statement of the student's, or a whole cell of the source.

    ``check`` is the name of the check that it is, and ``cell`` the place of the student's cell that it is from.
    With ``stands_in``, the code is a solution, and the student's kernel gets only these names of it.
    """

    code: str
    check: str = ""
    stands_in: tuple[str, ...] = ()
    cell: int | None = None

    @property
    def is_students(self) -> bool:
        return self.cell is not None


@dataclass
class Program:
    """The steps that mark one notebook, and what was noticed while they were put together.

    ``unclear`` names the tasks that have no one clear answer. ``passed_for_student`` names the checks whose
    saved output shows that they ran with no error.
    """

    steps: list[Step] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    unclear: set[str] = field(default_factory=set)
    passed_for_student: set[str] = field(default_factory=set)


def steps_of_cell(cell: Cell, place: int) -> list[Step]:
    """Make a step of each statement in a student's cell, so that one that fails does not stop the others."""
    return [Step(code, cell=place) for code in split_into_statements(cell.text)]


def definition(code: str, names: set[str]) -> str:
    """How the code defines these names, whatever its comments, its layout and its other lines."""
    if (statements := statements_in(MAGIC.sub("", code))) is None:
        return " ".join(code.split())
    return "\n".join(one for one in map(ast.unparse, statements) if not names or defined_in(one) & names)


def attempts_at(task: Part, cells: list[Cell], came_from: list[Part | None]) -> list[int]:
    """The places of the cells that answer a task. The task's own cell counts even if it was turned into text."""
    blank = definition(task.handed_out, task.defines)
    own = [place for place, part in enumerate(came_from) if part is task]
    defining = [
        place
        for place, cell in enumerate(cells)
        if (cell.is_code or place in own) and defined_in(cell.text) & task.defines
        if definition(cell.text, task.defines) != blank
    ]
    in_code = [place for place in defining if cells[place].is_code]
    return in_code or defining or [place for place in own if not is_as_given(cells[place], task)][-1:]


def is_their_code(cell: Cell, part: Part | None) -> bool:
    """A given cell that was changed is theirs too, for the imports that it may have gained."""
    return cell.is_code and not (part and (part.is_locked or part.is_task) and is_as_given(cell, part))


def choose_attempt(task: Part, attempts: dict[int, Cell], own: list[int], program: Program) -> int:
    """The place after which a task is checked. A doubt is noted in the program."""
    if len({definition(cell.text, task.defines) for cell in attempts.values()}) == 1:
        return min(attempts)
    in_own_cell = [place for place in attempts if place in own]
    if len(in_own_cell) == 1:
        program.flags.append(f"redefined: a new cell also answers {task.name}, and they ran in order")
        return in_own_cell[0]
    program.unclear.add(task.name)
    return max(attempts)


def after_blank_copies(
    task: Part, attempts: dict[int, Cell], theirs: dict[int, Cell]
) -> list[tuple[int, Step]]:
    """A later copy that still holds the blank would undo the answer, so the answer is run again after it."""
    last = max(attempts)
    return [
        (place, step)
        for place, cell in theirs.items()
        if place > last and defined_in(cell.text) & task.defines
        for step in steps_of_cell(attempts[last], last)
    ]


def step_of(part: Part) -> Step:
    return Step(part.code, part.name if part.is_check else "")


def checks_that_passed(cells: list[Cell], came_from: list[Part | None]) -> set[str]:
    """Name the checks that the student ran with no error. One with only hidden tests shows nothing."""
    return {
        part.name
        for cell, part in zip(cells, came_from, strict=True)
        if part and part.is_check and cell.ran_without_error and split_into_statements(cell.text)
    }


def assemble(notebook: Notebook, source: Source) -> Program:
    cells, came_from, program = notebook.cells, origins(notebook, source), Program()
    theirs = {place: cell for place, cell in enumerate(cells) if is_their_code(cell, came_from[place])}
    ours: list[tuple[int, Step]] = []
    reached = -1
    for part in source.parts:
        found = [place for place, origin in enumerate(came_from) if origin is part]
        if part.is_task and (attempts := {one: cells[one] for one in attempts_at(part, cells, came_from)}):
            theirs |= attempts
            ours += after_blank_copies(part, attempts, theirs)
            found = [choose_attempt(part, attempts, found, program)]
        elif part.is_task and not found:
            program.flags.append(f"unanswered: no cell answers {part.name}")
        # Nothing of ours runs before the answer that it needs, wherever that was typed.
        reached = max([reached, *found[:1]])
        if part.is_code and (part.is_locked or theirs.keys().isdisjoint(found)):
            ours.append((reached, Step(part.handed_out) if part.is_task else step_of(part)))
    steps = []
    for place, cell in theirs.items():
        origin = came_from[place]
        if origin and is_as_given(cell, origin):  # a given cell runs whole, even if it is not locked
            steps.append((place, Step(cell.text)))
        else:
            steps += [(place, step) for step in steps_of_cell(cell, place)]
    steps += ours
    program.steps = [step for _, step in sorted(steps, key=lambda placed: placed[0])]
    program.passed_for_student = checks_that_passed(cells, came_from)
    return program


def model_answer(parts: list[Part]) -> list[Step]:
    return [step_of(part) for part in parts if part.is_code]
