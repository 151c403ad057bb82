"""Which names of a notebook a check depends on, and which of them a statement could have affected.

This is read from the code, so it errs towards dependence. That can only withhold a mark, and never gives one.
"""

from collections import defaultdict

from pu_study.course.handouts.program import Step
from pu_study.course.handouts.statements import Statement, read_statement, split_into_statements


def statements_of(step: Step) -> list[Statement]:
    """Describe each top-level statement of a step."""
    return [read_statement(code) for code in split_into_statements(step.code)]


def reachable(start: set[str], links: dict[str, set[str]]) -> set[str]:
    """Return the names in ``start``, and all that can be reached from them along the links."""
    found = set(start)
    waiting = list(start)
    while waiting:
        new = links.get(waiting.pop(), set()) - found
        found |= new
        waiting += new
    return found


class Dependence:
    """How the names of some statements depend on each other. ``students_names`` are those that the student set."""

    def __init__(self, statements: list[Statement], students_names: set[str]) -> None:
        self.functions = {statement.defines: statement for statement in statements if statement.defines}
        modules = {name for statement in statements for name in statement.imports}
        # Only these are taken to be changed by a call. np.save(...) changes no module, help(jaccard) no function,
        # and a try with jaccard(toy, 0) none of the given data.
        self.students_data = students_names - modules - self.functions.keys()
        self.calls = {name: function.reads for name, function in self.functions.items()}

        # A name is made from whatever is read by the statements that affect it.
        self.made_from: dict[str, set[str]] = defaultdict(set)
        for statement in statements:
            for name in self.affected_by(statement):
                self.made_from[name] |= statement.reads

    def affected_by(self, statement: Statement) -> set[str]:
        """Return the names that a statement sets or changes, itself or through the functions that it calls."""
        if statement.defines:  # its body does not run yet
            return {statement.defines}

        assigned = set(statement.sets)
        changed = set(statement.changes)
        for name in reachable(statement.reads, self.calls) & self.functions.keys():
            function = self.functions[name]
            assigned |= function.sets - {name}  # through ``global``
            changed |= function.changes
        return assigned | (changed & self.students_data)

    def needed_by(self, check: list[Statement]) -> set[str]:
        """Return the names that the statements of a check read, and all that those are made from."""
        read = {name for statement in check for name in statement.reads}
        imported = {name for statement in check for name in statement.imports}
        return reachable(read - imported, self.made_from)
