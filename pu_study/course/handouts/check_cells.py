"""Which part of each check is judged outside a student's kernel, and which has to run beside their code."""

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
    """``recording`` is the cell with ``RECORDER`` for ``checks_of``. ``beside`` is what the student's kernel gets."""

    recording: str
    beside: str


def as_code(statements: Iterable[ast.stmt]) -> str:
    return "\n".join(map(ast.unparse, statements))


def hand_to_recorder(statement: ast.stmt, theirs: set[str]) -> str | None:
    """If it is a function of cases that owe nothing to a student, redecorate it, and return what it checks."""
    match statement:
        case ast.FunctionDef(decorator_list=[ast.Call(args=[checked]) as call]):
            read = names_in(ast.unparse(statement).partition("\n")[2]).read
            if ast.unparse(call.func).rpartition(".")[2] == "checks_of" and not read & theirs:
                call.func, call.args = ast.Name(RECORDER), [ast.Constant(ast.unparse(checked)), checked]
                return ast.unparse(checked)
    return None


def split_checks(parts: list[Part]) -> dict[str, SplitCheck]:
    """The checks that have cases to judge outside. Any other check runs whole beside the student's code."""
    theirs = WAYS_TO_ANY_NAME.union(*(part.defines for part in parts))
    cells = []
    for part in (part for part in parts if part.is_code):
        statements = statements_in(part.code if part.is_check else MAGIC.sub("", part.code)) or []
        checked: dict[ast.stmt, str] = {}
        for statement in statements:
            names = names_in(ast.unparse(statement))
            if part.is_check and (function := hand_to_recorder(statement, theirs)):
                checked[statement] = function
            elif part.is_task or names.read & theirs:
                theirs |= names.assigned
        cells.append((part, statements, checked))

    # The rest of such a cell may hold expected values. Only its imports go in, unless the kernel needs more of it.
    split: dict[str, SplitCheck] = {}
    needed: set[str] = set()
    for part, statements, checked in reversed(cells):
        beside = part.code
        if checked:
            needed |= names_in("\n".join(checked.values())).read
            beside = as_code(ast.Pass() if one in checked else one for one in statements)
            names = names_in(beside)
            if not (names.read & theirs or names.assigned & needed):
                beside = as_code(one for one in statements if isinstance(one, ast.Import | ast.ImportFrom))
            split[part.name] = SplitCheck(as_code(statements), beside)
        needed |= names_in(beside).read
    return split
