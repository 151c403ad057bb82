"""Lesson 11, run as Run All may run it: every cell in one namespace, even after a cell has failed."""

import nbformat
import pytest

from pu_study.lesson.own_file import LessonStopped
from pu_study.runner.locations import source_notebooks

(LESSON,) = [path for path in source_notebooks() if path.name.startswith("11")]
CELLS = {cell.id: cell.source for cell in nbformat.read(LESSON, 4).cells if cell.cell_type == "code"}
AFTER_READING = list(CELLS)[list(CELLS).index("read") + 1 :]
GOOD = 'path = "good.csv"; min_rating = 4'


def run(names, settings, cells=CELLS):
    """Run cells with these lines added to the settings, and give the error of each cell that failed."""
    errors = {}
    for cell in cells:
        try:
            exec(CELLS[cell] + (f"\n{settings}" if cell == "parameters" else ""), names)
        except Exception as error:
            errors[cell] = error
    return errors


@pytest.fixture
def after_a_good_file(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [f"u{user},film{(user + step) % 9},5" for user in range(6) for step in range(3)]
    (tmp_path / "good.csv").write_text("\n".join(["user,item,rating", *rows, "u0,film8,1"]))
    (tmp_path / "refused.csv").write_text("colour,size\nred,big\n")
    names = {}
    assert run(names, GOOD) == {}
    assert "Kept 18 likes" in capsys.readouterr().out
    return names


@pytest.mark.parametrize(
    ("settings", "cure"),
    [
        ('path = "refused.csv"', "user_column"),
        ('path = "god.csv"', "check the spelling of path"),
        ('path = "."', "check the spelling of path"),
        ('path = "good.csv"; min_rating = "4"', "with no quotes, such as 4 or 3.5"),
        ('path = "good.csv"; min_rating = 3,5', "such as 4 or 3.5"),
    ],
)
def test_a_mistake_gets_one_line_with_its_cure_and_no_later_cell_shows_anything(
    after_a_good_file, capsys, settings, cure
):
    errors = run(after_a_good_file, settings)
    assert list(errors) == ["read", *AFTER_READING]
    assert all(isinstance(error, LessonStopped) for error in errors.values())
    (shown,) = errors["read"]._render_traceback_()
    assert cure in shown and "\n" not in shown
    assert capsys.readouterr().out == ""


def test_settings_that_python_cannot_read_do_not_bring_back_the_last_file(after_a_good_file, capsys):
    errors = run(after_a_good_file, r'path = "C:\Users\new.csv"')
    assert list(errors) == ["parameters", "read", *AFTER_READING]
    assert capsys.readouterr().out == ""


def test_running_from_the_settings_down_forgets_the_last_file_too(after_a_good_file):
    errors = run(after_a_good_file, 'path = "god.csv"', ["parameters", "read", *AFTER_READING])
    assert list(errors) == ["read", *AFTER_READING]


def test_a_new_user_gets_the_next_best_method_when_als_wins(tmp_path, monkeypatch, capsys):
    pytest.importorskip("implicit")
    monkeypatch.chdir(tmp_path)
    names = {"display": print}
    assert run(names, "budget = 1", ["imports", "parameters", "read", "look-first"]) == {}
    compare = names["compare"]
    scores = {"popularity": 0.1, "cf": 0.2, "ease": 0.4, "lssvm": 0.3, "als": 0.5}

    def with_als_first(models, split):
        summary = compare(models, split)
        ndcg = summary["method"].map(scores)
        return summary.assign(ndcg10=ndcg, ndcg10_low=ndcg, ndcg10_high=ndcg)

    names["compare"] = with_als_first
    assert run(names, "", ["compare-methods", "recommend", "recommend-new"]) == {}
    assert names["model"] is names["models"]["als"]
    assert names["for_new_users"] is names["models"]["ease"]
    assert "this list is by: EASE" in capsys.readouterr().out
