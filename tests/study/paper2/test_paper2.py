import nbformat
import numpy as np
import pandas as pd
import pytest

from pu_lib import CiKL, ElkanNoto, load_movielens
from pu_lib.datasets.sources import SOURCES, DamagedData, data_home
from pu_study.cli import main
from pu_study.paper2 import protocol as paper2
from pu_study.paper2.fast_fits import FastCiKL
from pu_study.runner import run as runner
from pu_study.simulated import simulated_movielens

MOVIES = simulated_movielens()


def test_merging_worked_by_hand():
    genres = pd.DataFrame({"Drama": [0, 0, 0, 1, 1, 1], "War": [1, 1, 1, 0, 0, 1]})
    ratings = pd.Series([4.0, 4.5, 1.0, 5.0, 2.0, 3.0])
    rows = paper2.merge_equal_genres(ratings, genres, offered=pd.Index([0, 1, 2, 3]), like_from=3)
    assert rows["movies"].tolist() == [3, 2, 1]
    assert rows["like"].tolist() == [True, False, True]  # a draw is no majority
    assert rows["labelled"].tolist() == [True, False, False]
    assert rows["rating"][0] == 4.5


@pytest.mark.parametrize("after_merge", [False, True])
def test_labelled_rows_are_likes_and_no_test_row_trains(after_merge):
    (task,) = paper2.user_tasks(MOVIES, 1, [0], label_after_merge=after_merge)
    assert task.y[task.s].all() and np.isfinite(task.ratings[task.s]).all()
    assert not set(map(tuple, task.X)) & set(map(tuple, task.X_test))
    assert (~task.s).sum() - len(task.y_test) in (0, 1)


def test_always_like_and_the_count_of_skipped_runs():
    runs, skipped = paper2.run(
        MOVIES, [1, 2], {"always_like": paper2.METHODS["always_like"]}, 10, list_size=8
    )
    assert 0 < skipped == 20 - len(runs)
    assert runs["f1"].tolist() == pytest.approx(2 * runs["precision"] / (1 + runs["precision"]))
    assert set(runs["auc"]) == {0.5}


def test_the_filter_on_the_real_data(real_data):
    movies, users = paper2.as_in_the_paper(load_movielens(), "ml-latest-small")
    assert (len(movies.titles), len(users)) == (3649, 7)
    assert (movies.ratings.groupby("user").size() >= 500).sum() == 38


def test_the_papers_own_users_on_generated_files_in_the_25m_format(tmp_path, monkeypatch):
    folder, rng = data_home() / "ml-25m", np.random.default_rng(0)
    folder.mkdir(parents=True)
    genres = MOVIES.genres.iloc[:600]
    names = ["|".join(genres.columns[row == 1]) or "(no genres listed)" for row in genres.to_numpy()]
    pd.DataFrame({"movieId": genres.index, "title": "Generated, The (1999)", "genres": names}).to_csv(
        folder / "movies.csv", index=False
    )
    pairs = pd.MultiIndex.from_product(
        [[*range(1000), *paper2.PAPER_USERS], genres.index], names=["userId", "movieId"]
    )
    ratings = pairs.to_frame().assign(rating=rng.integers(1, 11, len(pairs)) / 2, timestamp=0)
    ratings.to_csv(folder / "ratings.csv", index=False)

    with pytest.raises(DamagedData, match="600 rows, and the published file has 62,423"):
        load_movielens("ml-25m")

    # Here and in the notebooks' kernels, a file of any length now counts as whole.
    any_length = "from pu_lib.datasets.sources import SOURCES\n"
    any_length += "for table in SOURCES['ml-25m'].tables.values(): vars(table)['rows'] = 0"
    for table in SOURCES["ml-25m"].tables.values():
        monkeypatch.setitem(vars(table), "rows", 0)
    for path in runner.select(
        ["05", "06_more_figures"]
    ):  # paper 1's figures are slow to draw, and do not use this data
        notebook = nbformat.read(path, 4)
        notebook.cells = [cell for cell in notebook.cells if "thakkar_fig" not in cell.source]
        notebook.cells.insert(0, nbformat.v4.new_code_cell(any_length))
        nbformat.write(notebook, tmp_path / path.name)
    monkeypatch.setattr(runner, "source_notebooks", lambda: sorted(tmp_path.glob("*.ipynb")))

    options = ["--quick", "--data", "real", "-p", "movielens", "ml-25m", "-p", "list_size", "200"]
    assert main(["figures", "05", "06", *options, "--out", str(tmp_path / "out")]) == 0
    table = pd.read_csv(tmp_path / "out" / "figures" / "tables" / "herrebout_table1.csv", index_col="method")
    assert list(table)[:7] == [str(user) for user in paper2.PAPER_USERS]
    assert table.loc["golden_standard", "paper_20055"] == 0.69


@pytest.fixture
def task():
    rng = np.random.default_rng(0)
    X, y = 1.0 * (rng.random((160, 12)) < 0.3), rng.random(160) < 0.6
    s, ratings = y & (X[:, 0] + X[:, 1] > 0), rng.integers(3, 6, 160)
    return paper2.Task(X[:120], s[:120], y[:120], ratings[:120], X[120:], y[120:])


def assert_same_scores(fast, plain, task):
    scores = [paper2.quietly(fit, task).decision_function(task.X_test) for fit in (fast, plain)]
    assert scores[0] == pytest.approx(scores[1], abs=1e-7)


@pytest.mark.parametrize("rho", [0.1, 1])
@pytest.mark.parametrize("lam", [0, 0.37, 1])
@pytest.mark.parametrize("is_rated", [False, True])
def test_the_fast_cikl_gives_cikl_s_scores(task, lam, rho, is_rated):
    ratings = task.ratings if is_rated else None
    assert_same_scores(
        lambda task: FastCiKL(task.X, task.s, lam, rho, ratings),
        lambda task: CiKL(lam, lam, rho).fit(task.X, task.s, ratings),
        task,
    )


@pytest.mark.parametrize(
    ("name", "plain"),
    [
        ("elkan_noto_estimated", ElkanNoto(random_state=0)),
        ("cikl_prior", CiKL(prior=paper2.PAPER_PRIOR)),
        ("cikl_auto", CiKL("auto", "auto", random_state=0)),
    ],
)
def test_a_fast_method_gives_the_library_s_scores(task, name, plain):
    assert_same_scores(paper2.METHODS[name], lambda task: plain.fit(task.X, task.s), task)
