"""The handouts as a student runs them: what a failed check shows, and what the experiments print."""

import re

import nbformat
import pytest
from course_tools import SOURCES, A, B, blank, cell_of, solved
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbgrader.utils import determine_grade

from pu_study.runner.execution import KERNEL, own_kernel
from pu_study.runner.locations import source_notebooks

G = "g_als_by_date"
RAISES_IN_NUMPY = """\
def totals(A):
    return np.sum(A, axis=2)

def jaccard(A, user):
    return totals(A)"""


@pytest.fixture(scope="module")
def checks(tmp_path_factory):
    """The checks and the experiment, after a run that stops as Run All does. Only the last task is right."""
    notebook = solved(A)
    cell_of(notebook, "jaccard")["source"] = RAISES_IN_NUMPY
    cell_of(notebook, "neighbour_scores").update(cell_of(blank(A), "neighbour_scores"))
    cell_of(notebook, "average_precision")["source"] = "def average_precision(*_):\n    return 0.5"
    cell_of(notebook, "reciprocal_rank")["source"] += "\n1 / 0"
    cell_of(notebook, "experiment")["source"] = "neighbour_scores(train, 0, 5)"
    cell_of(notebook, "experiment")["metadata"]["tags"] = ["raises-exception"]
    notebook, scratch = nbformat.from_dict(notebook), tmp_path_factory.mktemp("kernel")
    with pytest.MonkeyPatch.context() as patch:
        for name, value in own_kernel(scratch).items():
            patch.setenv(name, value)
        specs = KernelSpecManager(kernel_dirs=[str(scratch / "kernels")])
        kernel = AsyncKernelManager(kernel_name=KERNEL, kernel_spec_manager=specs)
        NotebookClient(notebook, kernel).execute(cleanup_kc=True)
    return [*(cell_of(notebook, check.name) for check in SOURCES[A].checks), cell_of(notebook, "experiment")]


def test_an_experiment_with_an_unwritten_function_ends_in_one_line(checks):
    assert checks[4].outputs[0].traceback == ["This cell needs neighbour_scores, which is not written yet."]


def test_run_all_reaches_every_check_and_nbgrader_gives_a_failed_one_no_marks(checks):
    assert checks[3].outputs[0].text.startswith("Passed: reciprocal_rank")
    assert [determine_grade(check)[0] for check in checks[:4]] == [0, 0, 0, 4]


def test_a_failed_check_shows_its_case_first_and_then_only_the_students_lines(checks):
    raised, unwritten, wrong = (check.outputs[0].traceback for check in checks[:3])
    assert re.fullmatch(r"Failed: A user with two items: .* got AxisError\('axis 2 is out of .*", raised[0])
    assert raised[1:] == [
        "  in jaccard, line 5 of its cell: return totals(A)",
        "  in totals, line 2 of its cell: return np.sum(A, axis=2)",
    ]
    assert unwritten == [
        "Failed: neighbour_scores, or a function that it calls, is not written yet.",
        "  in neighbour_scores, line 3 of its cell: raise NotImplementedError()",
    ]
    assert len(wrong) == 1 and re.fullmatch(r"Failed: Hits at ranks 1 and 3: .* got 0\.5\.", wrong[0])


def printed(name, seed, capsys):
    names = {}
    for part in SOURCES[name].parts:
        if part.is_code and not part.is_check:
            exec(part.text.replace("SEED = 0", f"SEED = {seed}"), names)
    return capsys.readouterr().out


@pytest.mark.parametrize("seed", [0, 2027])
def test_the_experiment_of_b_shows_what_its_model_answer_says(seed, capsys):
    text = printed(B, seed, capsys)
    assert int(re.search(r"(\d+)% of them are under", text)[1]) > 50
    assert float(re.search(r"any row is (\d\.\d+)", text)[1]) > 0.75
    rows = re.findall(r"(\d+) +(\d+)% +(\d+)% +(\d+)%", text)
    (size, wrong, found, alarms), spies = ([int(cell) for cell in row] for row in rows[:2])
    assert spies[0] < size and spies[1] < wrong / 2 and found < 50 < spies[2] and spies[3] > alarms


@pytest.mark.parametrize("seed", [0, 2027])
def test_the_experiment_of_g_shows_what_its_model_answer_says(seed, capsys):
    at_random, by_date = (
        [float(hits) for hits in re.findall(r"(\S+) hits a user", text)]
        for text in printed(G, seed, capsys).split("By date")
    )
    assert at_random[0] > 2 * at_random[2]
    assert 1 / 2 < by_date[0] / by_date[2] < 2 and by_date[2] > 2 * at_random[2]


def test_no_lesson_holds_a_function_or_a_line_that_g_asks_for():
    lessons = "\n".join(
        cell["source"] for path in source_notebooks() for cell in blank(path.stem, path.parent)["cells"]
    )
    tasks = [part for part in SOURCES[G].parts if part.is_task]
    pieces = [f"def {task.name}(" for task in tasks]
    pieces += [line.strip() for task in tasks for line in task.text.splitlines() if len(line.strip()) > 30]
    assert [piece for piece in pieces if piece in lessons] == []
