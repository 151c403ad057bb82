"""Which part of each check is judged outside a student's kernel, and which has to run beside their code.

A function of cases under ``@checks_of`` can be judged outside, as long as it uses nothing that the student wrote.
Its cases are recorded once, from the source. The student's kernel then sees their arguments, and no right result.
"""

import ast
from collections.abc import Iterable
from dataclasses import dataclass

from pu_study.course.handouts.sources import Part
from pu_study.course.handouts.statements import MAGIC, names_in, statements_in

RECORDER = "_record_cases"
# Through these, code can reach what a student wrote without naming it.
WAYS_TO_ANY_NAME = {"globals", "vars", "locals", "dir", "eval", "exec", "get_ipython", "In", "Out"}


@dataclass(frozen=True)
class SplitCheck:
    """The two forms of a check whose cases are judged outside.

    ``recording`` runs in a kernel of the source, and has ``RECORDER`` in the place of ``checks_of``.
    ``beside`` is what is left to run beside the student's code.
    """

    recording: str
    beside: str


@dataclass(frozen=True)
class ParsedCell:
    """A cell of the source. ``checked`` leads from each function of cases to the code of what it checks."""

    part: Part
    statements: list[ast.stmt]
    checked: dict[ast.stmt, str]


def as_code(statements: Iterable[ast.stmt]) -> str:
    """Write parsed statements as code again."""
    return "\n".join(map(ast.unparse, statements))


def checks_of_call(statement: ast.stmt) -> ast.Call | None:
    """Return the decorator of a function that has ``@checks_of(...)`` as its only one, or else None."""
    match statement:
        case ast.FunctionDef(decorator_list=[ast.Call(args=[_]) as call]):
            decorator = ast.unparse(call.func).split(".")[-1]
            if decorator == "checks_of":
                return call
    return None


def names_read_by_cases(function: ast.stmt) -> set[str]:
    """Return the notebook's names that a function of cases reads, apart from its decorator."""
    _decorator, _, rest = ast.unparse(function).partition("\n")
    return names_in(rest).read


def hand_to_recorder(call: ast.Call) -> str:
    """Turn ``checks_of(f)`` into ``RECORDER("f", f)`` in place, and return the code of ``f``."""
    (function,) = call.args
    code = ast.unparse(function)
    call.func = ast.Name(RECORDER)
    call.args = [ast.Constant(code), function]
    return code


def parse_cells(parts: list[Part]) -> tuple[list[ParsedCell], set[str]]:
    """Parse the cells of code, and hand every function of cases that can be judged outside to the recorder.

    Also returns the students' names: those that a task sets, and all that are computed from them.
    """
    students_names = set(WAYS_TO_ANY_NAME)
    for part in parts:
        students_names |= part.defines

    cells = []
    for part in parts:
        if not part.is_code:
            continue
        code = part.code if part.is_check else MAGIC.sub("", part.code)
        cell = ParsedCell(part, statements_in(code) or [], checked={})
        for statement in cell.statements:
            names = names_in(ast.unparse(statement))
            call = checks_of_call(statement) if part.is_check else None
            if call and not names_read_by_cases(statement) & students_names:
                cell.checked[statement] = hand_to_recorder(call)
            elif part.is_task or names.read & students_names:
                students_names |= names.assigned
        cells.append(cell)
    return cells, students_names


def code_beside_student(cell: ParsedCell, students_names: set[str], needed_in_kernel: set[str]) -> str:
    """Return what the student's kernel runs of a check whose cases are judged outside.

    The rest of the cell may hold right results. So only its imports go in, unless the rest tests the student's
    code too, or sets a name that the kernel needs.
    """
    rest = as_code(ast.Pass() if statement in cell.checked else statement for statement in cell.statements)
    names = names_in(rest)
    if names.read & students_names or names.assigned & needed_in_kernel:
        return rest
    imports = [
        statement for statement in cell.statements if isinstance(statement, ast.Import | ast.ImportFrom)
    ]
    return as_code(imports)


def split_checks(parts: list[Part]) -> dict[str, SplitCheck]:
    """Split the checks that have cases to judge outside. Any other check runs whole beside the student's code."""
    cells, students_names = parse_cells(parts)

    # Going from the last cell to the first, we know what the cells below need from each one.
    split = {}
    needed_in_kernel: set[str] = set()
    for cell in reversed(cells):
        in_kernel = cell.part.code
        if cell.checked:
            for function in cell.checked.values():
                needed_in_kernel |= names_in(function).read
            in_kernel = code_beside_student(cell, students_names, needed_in_kernel)
            split[cell.part.name] = SplitCheck(recording=as_code(cell.statements), beside=in_kernel)
        needed_in_kernel |= names_in(in_kernel).read
    return split
