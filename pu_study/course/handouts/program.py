"""What is run to mark a notebook: the student's code in their order, with the source's checks put in."""

import ast
from collections import defaultdict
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

    ``unclear`` names the tasks that have no one clear answer. By the outputs that were saved in the notebook,
    ``passed_for_student`` names the checks that ran with no error, and ``cells_without_error`` holds the places
    of all cells that did.
    """

    steps: list[Step] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    unclear: set[str] = field(default_factory=set)
    passed_for_student: set[str] = field(default_factory=set)
    cells_without_error: set[int] = field(default_factory=set)


def step_of(part: Part) -> Step:
    """Make a step of a whole cell of the source."""
    return Step(part.code, check=part.name if part.is_check else "")


def model_answer(parts: list[Part]) -> list[Step]:
    """Return the steps of the source itself, with its solutions."""
    return [step_of(part) for part in parts if part.is_code]


def steps_of_cell(cell: Cell, place: int) -> list[Step]:
    """Make a step of each statement in a student's cell, so that one that fails does not stop the others."""
    return [Step(code, cell=place) for code in split_into_statements(cell.text)]


def definition(code: str, names: set[str]) -> str:
    """Return how code defines these names, without its comments, its layout and its other statements."""
    statements = statements_in(MAGIC.sub("", code))
    if statements is None:
        return " ".join(code.split())
    texts = [ast.unparse(statement) for statement in statements]
    if names:
        texts = [text for text in texts if defined_in(text) & names]
    return "\n".join(texts)


def places_of(part: Part, came_from: list[Part | None]) -> list[int]:
    """Return the places of the notebook's cells that came from a part. A copied cell gives several."""
    return [place for place, origin in enumerate(came_from) if origin is part]


def attempts_at(task: Part, cells: list[Cell], came_from: list[Part | None]) -> list[int]:
    """Return the places of the cells that answer a task."""
    blank = definition(task.handed_out, task.defines)
    own_places = places_of(task, came_from)

    def defines_an_answer(cell: Cell) -> bool:
        return bool(defined_in(cell.text) & task.defines) and definition(cell.text, task.defines) != blank

    # First choice: any cell of code that defines what the task asks for.
    in_code = [place for place, cell in enumerate(cells) if cell.is_code and defines_an_answer(cell)]
    if in_code:
        return in_code
    # Second: the task's own cell, which the student has turned into text.
    in_text = [place for place in own_places if defines_an_answer(cells[place])]
    if in_text:
        return in_text
    # Third: the last of its own cells that the student changed in any way.
    changed = [place for place in own_places if not is_as_given(cells[place], task)]
    return changed[-1:]


def runs_from_the_notebook(cell: Cell, origin: Part | None) -> bool:
    """Whether a cell is run as the notebook has it. An untouched locked cell or task comes from the source.

    A locked cell that was changed runs in both forms, since the student may have added imports to it.
    """
    if not cell.is_code:
        return False
    if origin and (origin.is_locked or origin.is_task):
        return not is_as_given(cell, origin)
    return True


def checks_that_passed(cells: list[Cell], came_from: list[Part | None]) -> set[str]:
    """Name the checks that the student ran with no error. One with only hidden tests shows nothing."""
    return {
        origin.name
        for cell, origin in zip(cells, came_from, strict=True)
        if origin and origin.is_check and cell.ran_without_error and split_into_statements(cell.text)
    }


class Assembly:
    """Puts a program together. A "place" is the index of a cell in the student's notebook.

    ``from_notebook`` holds the places of the cells that are run. ``inserted`` holds the other steps, under the
    place after which they run, which is -1 for the very start.
    """

    def __init__(self, notebook: Notebook, source: Source) -> None:
        self.source = source
        self.cells = notebook.cells
        self.came_from = origins(notebook, source)
        self.program = Program(
            passed_for_student=checks_that_passed(self.cells, self.came_from),
            cells_without_error={place for place, cell in enumerate(self.cells) if cell.ran_without_error},
        )
        self.inserted: dict[int, list[Step]] = defaultdict(list)
        self.from_notebook = {
            place
            for place, cell in enumerate(self.cells)
            if runs_from_the_notebook(cell, self.came_from[place])
        }

    def choose_attempt(self, task: Part, attempts: list[int]) -> int:
        """Return the place of the answer after which a task is checked, and note any doubt about it."""
        definitions = {definition(self.cells[place].text, task.defines) for place in attempts}
        if len(definitions) == 1:
            return attempts[0]

        in_own_cell = [place for place in attempts if self.came_from[place] is task]
        if len(in_own_cell) == 1:
            self.program.flags.append(
                f"redefined: a new cell also answers {task.name}, and they ran in order"
            )
            return in_own_cell[0]

        self.program.unclear.add(task.name)
        return attempts[-1]

    def repeat_after_blank_copies(self, task: Part, answer_place: int) -> None:
        """Run an answer again after each later cell that still holds the blank, which would undo it."""
        for place in self.from_notebook:
            if place > answer_place and defined_in(self.cells[place].text) & task.defines:
                self.inserted[place] += steps_of_cell(self.cells[answer_place], answer_place)

    def find_answer(self, task: Part) -> list[int]:
        """Return the place of a task's answer, or else the places of its blank, and have the answer run."""
        attempts = attempts_at(task, self.cells, self.came_from)
        if attempts:
            self.from_notebook.update(attempts)
            self.repeat_after_blank_copies(task, attempts[-1])
            return [self.choose_attempt(task, attempts)]

        blanks = places_of(task, self.came_from)
        if not blanks:
            self.program.flags.append(f"unanswered: no cell answers {task.name}")
        return blanks

    def insert_source_cells(self) -> None:
        """Put back the locked cells and the checks, and any other cell of code that the notebook lacks."""
        furthest_place = -1
        for part in self.source.parts:
            places = self.find_answer(part) if part.is_task else places_of(part, self.came_from)
            # No cell of the source runs before an answer that it follows, wherever that answer was typed.
            if places:
                furthest_place = max(furthest_place, places[0])

            is_missing = self.from_notebook.isdisjoint(places)
            if part.is_code and (part.is_locked or is_missing):
                step = Step(part.handed_out) if part.is_task else step_of(part)
                self.inserted[furthest_place].append(step)

    def steps_at(self, place: int) -> list[Step]:
        """Return the steps of one of the notebook's cells. A given cell runs whole, even if it is not locked."""
        if place not in self.from_notebook:
            return []
        cell = self.cells[place]
        origin = self.came_from[place]
        if origin and is_as_given(cell, origin):
            return [Step(cell.text)]
        return steps_of_cell(cell, place)


def assemble(notebook: Notebook, source: Source) -> Program:
    """Return the program that marks a notebook."""
    assembly = Assembly(notebook, source)
    assembly.insert_source_cells()
    for place in range(-1, len(notebook.cells)):
        assembly.program.steps += assembly.steps_at(place)
        assembly.program.steps += assembly.inserted[place]
    return assembly.program
