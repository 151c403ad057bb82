"""What is run, and what the marker sees, when a student has rearranged the cells. No kernel is started."""

import base64
import copy
from contextlib import ExitStack

import pytest
from course_tools import PNG, SOURCES, A, as_bytes, blank, cell_of, new_cell, place_of, solved, write_folder

from pu_study.course.handouts.cells import is_from, read_notebook
from pu_study.course.handouts.program import assemble
from pu_study.course.marking.written import Folder, written_answers
from pu_study.course.platforms.submissions import find_submissions

WRONG = "def jaccard(A, user):\n    return A @ A[user]"


def outcome(notebook):
    """The checks that fail when the program runs here, its flags, and the tasks with no clear answer."""
    program, names, failed = assemble(read_notebook(as_bytes(notebook)), SOURCES[A]), {}, []
    assert [step.check for step in program.steps if step.check] == [check.name for check in SOURCES[A].checks]
    for step in program.steps[:-1]:
        try:
            exec(step.code, names)
        except Exception:
            failed += [step.check] * bool(step.check)
    return failed, [flag.partition(":")[0] for flag in program.flags], program.unclear


def copied(cells, at):
    cells.insert(at, copy.deepcopy(cells[at]))


def copied_with_a_comment_and_a_print(cells, at):
    cells.append(cells[at] | {"source": f"# again\n{cells[at]['source']}\nprint(jaccard(toy, 1))"})


def blank_copy_below(cells, at):
    cells.insert(at + 1, blank(A)["cells"][at])


def blank_copy_below_with_a_scribble(cells, at):
    cells.insert(at + 1, cells[at] | {"source": blank(A)["cells"][at]["source"] + "\nprint(toy)"})


def typed_again(cells, at):
    cells[at] = new_cell(cells[at]["source"])


def typed_again_at_the_end_with_a_helper(cells, at):
    answer = cells.pop(at)["source"].replace("np.maximum", "larger")
    cells += [new_cell("larger = np.maximum"), new_cell(answer)]


def typed_above_the_untouched_blank(cells, at):
    cells[at : at + 1] = [new_cell(cells[at]["source"]), blank(A)["cells"][at]]


def split_in_two(cells, at):
    answer = cells[at]["source"].replace("np.maximum", "larger")
    cells[at : at + 1] = [cells[at] | {"source": "larger = np.maximum"}, cells[at] | {"source": answer}]


def turned_into_text(cells, at):
    cells[at]["cell_type"] = "markdown"


def wrong_copy_turned_into_text(cells, at):
    cells.insert(at + 1, cells[at] | {"cell_type": "raw", "source": WRONG})


def typed_into_the_check(cells, at):
    cells[at + 1]["source"] = cells[at]["source"]
    del cells[at]


def import_added_to_the_setup(cells, at):
    cells[1]["source"] += "\nfrom numpy import maximum"
    cells[at]["source"] = cells[at]["source"].replace("np.maximum", "maximum")


def given_cells_deleted(cells, at):
    cells[:] = [cell for cell in cells if cell["metadata"].get("nbgrader", {}).get("solution")]


def check_copied(cells, at):
    copied(cells, at + 1)


def null_tags(cells, at):
    for cell in cells:
        cell["metadata"]["tags"] = None
    cells[at]["metadata"]["nbgrader"] = cells[at + 1]["metadata"]["nbgrader"]["grade_id"] = None
    cells[0]["metadata"] = cells[at]["outputs"] = None


def stripped(cells, at):
    cells[:] = [new_cell(cell["source"].replace("\n", "\r\n"), cell["cell_type"]) for cell in cells]


def names_of_the_setup_reused(cells, at):
    cells.insert(at, new_cell("toy = train = A = checks_of = expect = None"))


CLEAR = [
    copied, copied_with_a_comment_and_a_print, blank_copy_below, typed_again, typed_again_at_the_end_with_a_helper,
    blank_copy_below_with_a_scribble,
    typed_above_the_untouched_blank, split_in_two, turned_into_text, wrong_copy_turned_into_text, typed_into_the_check,
    import_added_to_the_setup, given_cells_deleted, check_copied, null_tags, stripped, names_of_the_setup_reused,
]  # fmt: skip


@pytest.mark.parametrize("edit", CLEAR)
def test_one_clear_answer_is_marked(edit):
    notebook = solved(A)
    edit(notebook["cells"], place_of(notebook, "jaccard"))
    assert outcome(notebook) == ([], [], set())


def test_copies_that_differ_are_unclear_and_a_new_cell_runs_in_order():
    notebook = solved(A)
    at, cells = place_of(notebook, "jaccard"), notebook["cells"]
    assert outcome({"cells": [*cells, cells[at] | {"source": WRONG}]})[2] == {"jaccard"}
    assert outcome({"cells": [*cells[:at], new_cell(WRONG), *cells[at:]]}) == ([], ["redefined"], set())


def test_a_deleted_answer_is_flagged_and_an_emptied_check_is_put_back():
    notebook = solved(A, "min(n, np.sum(relevant))", "n")
    cell_of(notebook, "check_average_precision")["source"] = "pass"
    notebook["cells"].remove(cell_of(notebook, "reciprocal_rank"))
    assert outcome(notebook) == (["check_average_precision", "check_reciprocal_rank"], ["unanswered"], set())


def test_with_no_fingerprint_the_given_cells_tell_the_source():
    def is_ours(notebook):
        return is_from(read_notebook(as_bytes({"cells": notebook["cells"]})), SOURCES[A])

    notebook = solved(A)
    cell_of(notebook, "check_jaccard")["source"] = "pass"
    notebook["cells"][2]["source"] += "\n\nA note of my own."
    assert is_ours(notebook)
    notebook["cells"][2]["source"] = notebook["cells"][2]["source"].replace("Jaccard", "Dice")
    assert not is_ours(notebook)


@pytest.fixture
def shown(tmp_path):
    def answers(notebook, **files):
        write_folder(tmp_path / "in" / "one", {f"{A}.ipynb": notebook} | files)
        with ExitStack() as stack:
            (submission,) = find_submissions(tmp_path / "in", SOURCES, stack)
            rows = written_answers(submission, SOURCES[A], Folder(tmp_path / "out", "one"))
        return [row.text for row in rows]

    return answers


@pytest.mark.parametrize("edit", [lambda cells, at: None, copied, null_tags, stripped])
def test_an_answer_is_shown_once_and_with_no_given_text(shown, edit):
    notebook = blank(A)
    cell_of(notebook, "best_k")["source"], cell_of(notebook, "fair_number")["source"] = "First.", "Second."
    edit(notebook["cells"], place_of(notebook, "best_k") if edit is copied else place_of(notebook, "jaccard"))
    assert [text.removeprefix("[added nearby]\n") for text in shown(notebook)] == ["First.", "Second."]


@pytest.mark.parametrize("kind", ["markdown", "raw", "code"])
@pytest.mark.parametrize("place", [slice(0, 0), slice(1, 1), slice(0, 1)], ids=["above", "below", "instead"])
def test_an_answer_in_a_new_cell_goes_to_its_question(shown, kind, place):
    notebook = solved(A)
    cell_of(notebook, "best_k")["source"], at = "YOUR ANSWER HERE", place_of(notebook, "best_k")
    notebook["cells"][at + place.start : at + place.stop] = [new_cell("# Twenty does best.", kind)]
    first, second = shown(notebook)
    assert first == "[added nearby]\n# Twenty does best." and "Twenty" not in second


def test_an_answer_under_the_questions_text_or_far_away_is_shown(shown):
    notebook = blank(A)
    notebook["cells"][place_of(notebook, "fair_number") - 1]["source"] += " It was tuned on the test."
    notebook["cells"].insert(0, new_cell("Question 1: twenty.", "markdown"))
    first, second = shown(notebook)
    assert "[added elsewhere]\nQuestion 1: twenty." in first
    assert second.startswith("[added nearby]\nIt was tuned on the test.")


@pytest.mark.parametrize(
    ("cell", "files"),
    [
        (new_cell("![](attachment:a.png)", "markdown", attachments={"a.png": {"image/png": PNG}}), {}),
        (new_cell(f'<img src="data:image/png;base64,{PNG}">', "markdown"), {}),
        (
            new_cell("plot()", outputs=[{"output_type": "display_data", "data": {"image/png": PNG + "\n"}}]),
            {},
        ),
        (new_cell("![](photo.png)", "markdown"), {"photo.png": base64.b64decode(PNG)}),
        (new_cell("", "markdown"), {"photo.png": base64.b64decode(PNG)}),
    ],
    ids=["pasted", "inline", "plotted", "linked", "only uploaded"],
)
def test_a_picture_is_saved_and_named_in_the_answer(shown, tmp_path, cell, files):
    notebook = blank(A)
    cell_of(notebook, "best_k").update(cell | {"metadata": cell_of(notebook, "best_k")["metadata"]})
    answer = shown(notebook, **files)[0]
    (picture,) = (tmp_path / "out").rglob("*.png")
    assert picture.read_bytes() == base64.b64decode(PNG)
    assert picture.relative_to(tmp_path / "out").as_posix() in answer and PNG not in answer
