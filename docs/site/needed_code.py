"""The part of a lesson that one statement depends on, so that the book need not run the experiments."""

import ast
import symtable
from collections.abc import Iterator


def symbols(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    """Yield the names of a scope, and those of every scope inside it."""
    yield from table.get_symbols()
    for inner in table.get_children():
        yield from symbols(inner)


class Statement:
    """One statement of a lesson, with the global names that it reads, imports, assigns and alters."""

    def __init__(self, node: ast.stmt) -> None:
        self.code = ast.unparse(node)
        scope = symtable.symtable(self.code, "", "exec")
        shared = [name for name in symbols(scope) if name.is_global()]
        self.reads = {name.get_name() for name in shared if name.is_referenced()}
        self.imports = {name.get_name() for name in shared if name.is_imported()}
        self.assigns = {name.get_name() for name in shared if name.is_assigned()} | self.imports
        # Defining a function runs none of its body.
        self.alters = set() if isinstance(node, ast.FunctionDef) else set(altered_in_place(node))


def altered_in_place(statement: ast.stmt) -> Iterator[str]:
    """Yield the ``x`` of ``x[0] = 1``, ``x.a = 1`` and a bare ``x.fit()``."""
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
    """Return the last statement, after all that set or alter a name which it reads, however indirectly."""
    *earlier, last = [Statement(node) for node in ast.parse(source).body]

    # Calls such as plots.dots(...) and study.save(...) only show or save something.
    never_altered = {"study"}
    for statement in earlier:
        never_altered |= statement.imports

    def changes(statement: Statement) -> set[str]:
        return statement.assigns | (statement.alters - never_altered)

    # A statement that is kept reads further names, so go round until no new name turns up.
    needed = set(last.reads)
    while True:
        kept = [statement for statement in earlier if changes(statement) & needed]
        read = {name for statement in kept for name in statement.reads}
        if read <= needed:
            return "\n".join(statement.code for statement in [*kept, last])
        needed |= read
