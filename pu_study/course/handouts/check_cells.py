"""Which part of each check is judged outside a student's kernel, and which has to run beside their code."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from pu_study.course.handouts.sources import Part

RECORDER = "_record_cases"
MAGIC = re.compile(r"^[%!].*", re.MULTILINE)
# Through these, code can reach what a student wrote without naming it.
WAYS_TO_ANY_NAME = {"globals", "vars", "locals", "dir", "eval", "exec", "get_ipython", "In", "Out"}


@dataclass(frozen=True)
class SplitCheck:
    """``recording`` is the cell with ``RECORDER`` for ``checks_of``. ``beside`` is what the student's kernel gets."""

    recording: str
    beside: str


def statements_in(code: str) -> list[ast.stmt] | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def as_code(statements: Iterable[ast.stmt]) -> str:
    return "\n".join(map(ast.unparse, statements))


def names_in(code: str) -> tuple[set[str], set[str]]:
    """The notebook's names that code reads, and those that it assigns. For code with magics, any word may be."""

    def globals_of(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
        yield from (one for one in table.get_symbols() if one.is_global() or table.get_name() == "top")
        for child in table.get_children():
            yield from globals_of(child)

    try:
        with warnings.catch_warnings(action="ignore"):
            symbols = list(globals_of(symtable.symtable(code, "cell", "exec")))
    except SyntaxError:
        words = set(re.findall(r"\w+", code))
        return words, words
    read = {one.get_name() for one in symbols if one.is_referenced()}
    return read, {one.get_name() for one in symbols if one.is_assigned()}


def hand_to_recorder(statement: ast.stmt, theirs: set[str]) -> str | None:
    """If it is a function of cases that owe nothing to a student, redecorate it, and return what it checks."""
    match statement:
        case ast.FunctionDef(decorator_list=[ast.Call(args=[checked]) as call]):
            read, _ = names_in(ast.unparse(statement).partition("\n")[2])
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
            read, assigned = names_in(ast.unparse(statement))
            if part.is_check and (function := hand_to_recorder(statement, theirs)):
                checked[statement] = function
            elif part.is_task or read & theirs:
                theirs |= assigned
        cells.append((part, statements, checked))

    # The rest of such a cell may hold expected values. Only its imports go in, unless the kernel needs more of it.
    split: dict[str, SplitCheck] = {}
    needed: set[str] = set()
    for part, statements, checked in reversed(cells):
        beside = part.code
        if checked:
            needed |= names_in("\n".join(checked.values()))[0]
            beside = as_code(ast.Pass() if one in checked else one for one in statements)
            read, assigned = names_in(beside)
            if not (read & theirs or assigned & needed):
                beside = as_code(one for one in statements if isinstance(one, ast.Import | ast.ImportFrom))
            split[part.name] = SplitCheck(as_code(statements), beside)
        needed |= names_in(beside)[0]
    return split
