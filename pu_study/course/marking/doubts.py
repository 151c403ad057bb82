"""Withholding the mark of a failed check when the student's answer may be right all the same.

The marker runs a notebook once, from the top, without the student's files, keyboard or packages. Each ``..._doubt``
method below looks for one way in which that can fail a right answer. It returns a flag, or "" if it finds none.
"""

import re
from functools import cache

from pu_study.course.handouts.program import Program, Step
from pu_study.course.handouts.sources import Source
from pu_study.course.marking.automatic import Failure, Result, machine_error_in
from pu_study.course.marking.dependence import Dependence, statements_of

LONGEST_ERROR = 100
# IPython writes ``lines = !command`` as this call. In the sandbox it gives no lines, and raises no error.
SHELL_OUTPUT = "get_ipython().getoutput("
# What a right answer raises if it needs a deleted cell, or another version of Python or of a package.
WORKS_ELSEWHERE = re.compile(r"\b(NameError|SyntaxError|AttributeError|unexpected keyword argument)\b.*")


class FailedCheck:
    """A check that did not earn all its marks, with the steps before and after it.

    ``earlier`` holds the statements that ran before it, and ``needed`` the names that it depends on.
    """

    def __init__(self, name: str, program: Program, result: Result, source: Source) -> None:
        self.name = name
        self.failures = result.failures.get(name, [])
        self.message = result.messages[name]
        self.has_passed_for_student = name in program.passed_for_student
        self.cells_without_error = program.cells_without_error
        self.task_names = {task_name for part in source.parts for task_name in part.defines}
        self.statements_of = cache(statements_of)

        place = [step.check for step in program.steps].index(name)
        self.earlier_steps = program.steps[:place]
        self.later_steps = program.steps[place + 1 :]
        self.earlier = [one for step in self.earlier_steps for one in self.statements_of(step)]
        self.students_names = self.names_set_by([step for step in self.earlier_steps if step.is_students])
        self.given_names = self.names_set_by([step for step in self.earlier_steps if not step.is_students])
        self.dependence = Dependence(self.earlier, self.students_names)
        self.needed = self.dependence.needed_by(self.statements_of(program.steps[place]))

    def doubt(self) -> str:
        """Return a flag that says why the check's mark is not sure, or "" if it is."""
        return (
            self.machine_doubt()
            or self.failed_statement_doubt()
            or self.overwritten_doubt()
            or self.later_cell_doubt()
            or self.saved_output_doubt()
        )

    def names_set_by(self, steps: list[Step]) -> set[str]:
        """Return the names that some steps assign or import."""
        statements = [statement for step in steps for statement in self.statements_of(step)]
        return {name for statement in statements for name in statement.sets}

    def depends_on(self, step: Step) -> bool:
        """Whether the check needs anything that a step sets or changes."""
        return any(
            statement.may_set_any_name or self.dependence.affected_by(statement) & self.needed
            for statement in self.statements_of(step)
        )

    def machine_doubt(self) -> str:
        """Return a flag if the check, or a step that it depends on, lacked something on the marker's machine."""
        for failure in self.failures:
            error = machine_error_in(failure.error)
            if error and (failure.step.check == self.name or self.depends_on(failure.step)):
                return f"{error.flag}: {self.name} failed after {error.words[:LONGEST_ERROR]}"
        for step in self.earlier_steps:
            if SHELL_OUTPUT in step.code and self.depends_on(step):
                return f"sandbox: {self.name} failed, and needs the output of a shell command"
        return ""

    def is_error_of_the_answer(self, step: Step) -> bool:
        """Whether a failed step is the very definition or assignment that a task asks for, and so a wrong answer.

        That is not sure if its cell ran with no error for the student.
        """
        if step.cell in self.cells_without_error:
            return False
        statements = self.statements_of(step)
        return any(statement.sets & self.task_names and not statement.is_block for statement in statements)

    def students_failures(self) -> list[Failure]:
        """Return the failures of the student's own statements."""
        return [failure for failure in self.failures if failure.step.is_students]

    def failed_statement_doubt(self) -> str:
        """Return a flag if the answer needs a name that a failed statement would have set or changed."""
        for failure in self.students_failures():
            if self.depends_on(failure.step) and not self.is_error_of_the_answer(failure.step):
                error = failure.error[:LONGEST_ERROR]
                return f"failed line: {self.name} failed, and needs a line that raised {error}"
        return ""

    def overwritten_doubt(self) -> str:
        """Return a flag if a needed name was set again below an error, where Jupyter would have left the cell."""
        failed_steps = {failure.step for failure in self.students_failures()}
        failed_cells: set[int | None] = set()
        set_so_far: set[str] = set()
        forms_so_far: set[str] = set()
        for step in self.earlier_steps:
            for statement in self.statements_of(step):
                overwritten = statement.sets & set_so_far & self.needed
                if overwritten and step.cell in failed_cells and statement.form not in forms_so_far:
                    return (
                        f"failed line: {self.name} failed, and {min(overwritten)} is set again below an error"
                    )
                set_so_far |= statement.sets
                forms_so_far.add(statement.form)
            if step in failed_steps:
                failed_cells.add(step.cell)
        return ""

    def later_cell_doubt(self) -> str:
        """Return a flag if the answer needs a name from a cell below the check, which may have run first."""
        earlier_forms = {statement.form for statement in self.earlier}
        # No right answer waits for these to be set again. A second answer to a task has flags of its own.
        settled = self.given_names | (self.students_names & self.task_names)
        for step in self.later_steps:
            if step.check:
                continue
            for statement in self.statements_of(step):
                if statement.form in earlier_forms:
                    continue
                names = (self.dependence.affected_by(statement) & self.needed) - settled
                if not step.is_students:
                    names -= self.students_names
                if names:
                    return f"later cell: {self.name} failed, and needs {min(names)}, which a later cell sets"
                if statement.may_set_any_name and step.is_students and "NameError" in self.message:
                    return f"later cell: {self.name} failed, and needs a name that a later cell may set"
        return ""

    def saved_output_doubt(self) -> str:
        """Return a flag if the check raises an error here that the saved notebook does not show."""
        error = WORKS_ELSEWHERE.search(self.message)
        if error and self.has_passed_for_student:
            return f"ran for them: {self.name} has no error in their notebook, but here {error[0][:LONGEST_ERROR]}"
        return ""


def withhold_doubtful_failures(result: Result, program: Program, source: Source) -> None:
    """Withhold the mark of each failed check whose answer may be right."""
    for check in source.checks:
        if not result.lost_points(check):
            continue
        flag = FailedCheck(check.name, program, result, source).doubt()
        if flag:
            result.withhold([check.name], flag)
