"""The part of a lesson that one statement depends on, so that the book need not run the experiments."""

import ast
import symtable
from collections.abc import Iterator


def symbols(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    yield from table.get_symbols()
    for inner in table.get_children():
        yield from symbols(inner)


class Statement:
    def __init__(self, node: ast.stmt) -> None:
        self.code = ast.unparse(node)
        shared = [name for name in symbols(symtable.symtable(self.code, "", "exec")) if name.is_global()]
        self.reads = {name.get_name() for name in shared if name.is_referenced()}
        self.imports = {name.get_name() for name in shared if name.is_imported()}
        self.assigns = {name.get_name() for name in shared if name.is_assigned()} | self.imports
        self.alters = set() if isinstance(node, ast.FunctionDef) else set(altered_in_place(node))


def altered_in_place(statement: ast.stmt) -> Iterator[str]:
    """The ``x`` of ``x[0] = 1``, ``x.a = 1`` and a bare ``x.fit()``."""
    for node in ast.walk(statement):
        match node:
            case (
                ast.Subscript(owner, ctx=ast.Store())
                | ast.Attribute(owner, ctx=ast.Store())
                | ast.Expr(ast.Call(ast.Attribute(owner)))
            ):
                while isinstance(owner, ast.Attribute | ast.Subscript):
                    owner = owner.value
                if isinstance(owner, ast.Name):
                    yield owner.id


def needed_code(source: str) -> str:
    """The last statement, after all that set or alter a name which it reads, however indirectly."""
    *earlier, last = map(Statement, ast.parse(source).body)
    # Calls such as plots.dots(...) and study.save(...) only show or save something.
    unaltered = {"study"}.union(*(statement.imports for statement in earlier))
    needed: set[str] = set()
    kept: list[Statement] = []
    while missing := last.reads.union(*(statement.reads for statement in kept)) - needed:
        needed |= missing
        kept = [one for one in earlier if needed & (one.assigns | one.alters - unaltered)]
    return "\n".join(statement.code for statement in [*kept, last])
