"""Reading Python code without running it: a cell's statements, and the notebook's names that each one uses.

Call these functions from the main thread only. Python 3.11 can fail when two threads parse at once.
"""

import ast
import re
import symtable
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from IPython.core.inputtransformer2 import TransformerManager

from pu_study.course.handouts.sources import HARMLESS_MAGICS, defined_in

MAGIC = re.compile(r"^[%!].*", re.MULTILINE)
LINE_END = re.compile(r"\r\n?|\n")
# Code with one of these can set a name without spelling it out. IPython writes %run as run_line_magic('run', ...).
SETS_ANY_NAME = re.compile(
    r"import \*|\b(exec|globals|vars|locals|setattr)\(|_magic\('(run|store|time|pylab)'"
)
BLOCKS = (ast.If, ast.For, ast.While, ast.Try, ast.With, ast.Match)


def statements_in(code: str) -> list[ast.stmt] | None:
    """Parse code into its top-level statements, or return None if it is not valid Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            statements = ast.parse(code).body
        for statement in statements:
            ast.unparse(statement)  # code can be parsed, and still be nested too deeply to be read
        return statements
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def as_python(cell: str) -> str:
    """Return a cell as the Python that IPython runs, in which ``!ls`` and ``%cd`` have become calls."""
    if statements_in(cell) is not None:
        return cell
    try:
        with warnings.catch_warnings(action="ignore"):
            # Under %%time, a whole cell would be one call.
            return TransformerManager().transform_cell(HARMLESS_MAGICS.sub("", cell))
    except Exception:  # a cell may hold anything, and the kernel will say what is wrong with it
        return cell


def split_into_statements(cell: str) -> list[str]:
    """Return the code of each top-level statement of a cell. A cell that cannot be parsed stays whole."""
    code = as_python(cell)
    statements = statements_in(code)
    if statements is None:
        return [cell]

    # A statement keeps its own text, with its comments, since a check may read a function's source.
    lines = LINE_END.split(code)
    pieces = []
    n_lines_used = 0
    for statement, following in zip(statements, [*statements[1:], None], strict=False):
        ends_its_line = following is None or following.lineno != statement.end_lineno
        if statement.col_offset == 0 and ends_its_line:
            pieces.append("\n".join(lines[n_lines_used : statement.end_lineno]).strip())
        else:  # a semicolon joins it to another
            pieces.append(ast.unparse(statement))
        n_lines_used = statement.end_lineno or statement.lineno
    return pieces


def global_symbols(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    """Yield the symbols that belong to the notebook, and not to a function or a class."""
    is_top_level = table.get_name() == "top"
    for symbol in table.get_symbols():
        if is_top_level or symbol.is_global():
            yield symbol
    for child in table.get_children():
        yield from global_symbols(child)


@dataclass(frozen=True)
class Names:
    """The notebook's names that some code reads, assigns and imports, inside its functions too."""

    read: set[str]
    assigned: set[str]
    imported: set[str]


def names_in(code: str) -> Names:
    """Find the names that code uses. If it is not valid Python, any word in it may be read or assigned."""
    try:
        with warnings.catch_warnings(action="ignore"):
            symbols = list(global_symbols(symtable.symtable(code, "cell", "exec")))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        words = set(re.findall(r"\w+", code))
        return Names(read=words, assigned=words, imported=set())
    return Names(
        read={symbol.get_name() for symbol in symbols if symbol.is_referenced()},
        assigned={symbol.get_name() for symbol in symbols if symbol.is_assigned()},
        imported={symbol.get_name() for symbol in symbols if symbol.is_imported()},
    )


def base_names(expressions: list[ast.expr]) -> set[str]:
    """Return the names that some expressions start from, such as ``x`` for ``x.rows[0]``."""
    names = set()
    for expression in expressions:
        while isinstance(expression, ast.Subscript | ast.Attribute):
            expression = expression.value
        if isinstance(expression, ast.Name):
            names.add(expression.id)
    return names


def assigned_in_part(statement: ast.stmt) -> set[str]:
    """Return the names of which a statement sets an entry or an attribute, as in ``x[0] = 1``."""
    parts = [node for node in ast.walk(statement) if isinstance(node, ast.Subscript | ast.Attribute)]
    return base_names([part for part in parts if isinstance(part.ctx, ast.Store)])


def changed_by_calls(statement: ast.stmt) -> set[str]:
    """Return the names whose objects a statement may change, as in ``x.sort()``, ``fill(x)`` or ``y = x.pop()``."""
    targets: list[ast.expr] = []
    for node in ast.walk(statement):
        match node:
            case ast.Expr(value=ast.Call(func=ast.Name(id="print" | "display"))):
                pass
            case ast.Expr(value=ast.Call() as call):  # its result is dropped, so it is called for its effect
                targets += [call.func, *call.args]
            case ast.Assign(value=ast.Call() as call):
                targets.append(call.func)
    return base_names(targets)


@dataclass(frozen=True)
class Statement:
    """A top-level statement, and what it does to the notebook's names.

    ``form`` is the same for two statements that differ only in layout and comments.
    ``sets`` holds the names that it assigns or imports, and ``changes`` those whose objects its calls may change.
    ``defines`` is the name of the function or class that it defines, if it does.
    ``is_block`` is True for an ``if``, a loop or the like.
    """

    form: str
    reads: set[str]
    sets: set[str]
    imports: set[str]
    changes: set[str]
    defines: str = ""
    is_block: bool = False
    may_set_any_name: bool = False


def read_statement(code: str) -> Statement:
    """Describe one of the pieces that ``split_into_statements`` gives."""
    parsed = statements_in(code)
    if not parsed:
        return Statement(code, reads=set(), sets=defined_in(code), imports=set(), changes=set())

    node = parsed[0]
    names = names_in(code)
    reads = names.read
    if isinstance(node, ast.AugAssign):  # symtable does not count ``x += 1`` as reading x
        reads = reads | names.assigned
    return Statement(
        form=ast.dump(node),
        reads=reads,
        sets=names.assigned | names.imported | (assigned_in_part(node) & names.read),
        imports=names.imported,
        changes=changed_by_calls(node) & names.read,
        defines=node.name if isinstance(node, ast.FunctionDef | ast.ClassDef) else "",
        is_block=isinstance(node, BLOCKS),
        may_set_any_name=bool(SETS_ANY_NAME.search(code)),
    )
