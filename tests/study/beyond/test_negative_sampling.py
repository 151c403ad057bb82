"""Lesson 15's own code: its gradients, what its loops learn, and the search that trains them."""

import json
from functools import partial

import nbformat
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.special import log_expit, log_softmax

from pu_lib import evaluate, hold_out, load_movielens
from pu_study.beyond import contest, negative_sampling
from pu_study.movie_likes import movie_likes
from pu_study.runner.locations import SOURCE
from pu_study.simulated import taste_groups

TRIALS = SOURCE / "data" / "results" / "tuning_negative_sampling.csv"


@pytest.fixture
def lesson():
    return negative_sampling.lesson_code()


def bpr_loss(u, liked, drawn):
    return -sum(log_expit(a @ b - a @ c) for a, b, c in zip(u, liked, drawn, strict=True))


def softmax_loss(u, v, correction):
    return -sum(log_softmax(v @ user - correction[row])[row] for row, user in enumerate(u))


def numerical(loss, vectors):
    slopes = approx_fprime(vectors.ravel(), lambda numbers: loss(*numbers.reshape(vectors.shape)))
    return slopes.reshape(vectors.shape)


@pytest.mark.parametrize("seed", range(3))
def test_the_gradients_agree_with_numerical_ones(lesson, seed):
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(3, 5, 3))
    np.testing.assert_allclose(lesson["bpr_gradients"](*vectors), numerical(bpr_loss, vectors), atol=1e-5)

    log_q = np.tile(np.log(rng.random(5)), (5, 1))
    for correction in np.zeros((5, 5)), log_q, np.where(np.eye(5, k=1), np.inf, log_q):
        expected = numerical(partial(softmax_loss, correction=correction), vectors[:2])
        np.testing.assert_allclose(lesson["softmax_gradients"](*vectors[:2], correction), expected, atol=1e-5)


def test_only_the_corrected_softmax_learns_popularity(lesson):
    popularity = np.linspace(0.05, 0.6, 30)
    likes = np.random.default_rng(0).random((150, 30)) < popularity  # all users have the same taste

    def slope(train):
        U, V = lesson[train](likes, learning_rate=0.03, penalty=0.03)
        return np.polyfit(np.log(popularity), (U @ V.T).mean(axis=0), 1)[0]

    assert abs(slope("train_in_batch")) < 0.15
    assert slope("train_with_log_q") == pytest.approx(1, abs=0.25)


def test_the_search_trains_what_the_lesson_s_cells_say(monkeypatch, tmp_path):
    train = taste_groups(40, 60, 2, 0.5, (10, 15), seed=0)
    as_written = negative_sampling.tune("bpr", train, budget=1)["ndcg10"].item()

    notebook = nbformat.read(negative_sampling.LESSON, 4)
    (cell,) = (cell for cell in notebook.cells if "def bpr_gradients" in cell.source)
    cell.source = cell.source.replace("error = expit", "error = -expit")
    nbformat.write(notebook, tmp_path / "edited.ipynb")
    monkeypatch.setattr(negative_sampling, "LESSON", tmp_path / "edited.ipynb")
    assert negative_sampling.tune("bpr", train, budget=1)["ndcg10"].item() < as_written / 2


def test_every_model_had_the_same_number_of_trials_in_every_split(lesson):
    counts = pd.read_csv(TRIALS).groupby(["split", "method"]).size().unstack()
    assert set(counts) == set(lesson["MODELS"]) - {"popularity"}
    assert len(counts) == lesson["n_splits"] and (counts == negative_sampling.BUDGET).all(axis=None)


@pytest.mark.parametrize("method", ["bpr", "in_batch_log_q"])
def test_the_lesson_s_model_repeats_its_committed_trial(real_data, lesson, method):
    trials = pd.read_csv(TRIALS).query("split == 0 and method == @method")
    best = trials.loc[trials["ndcg10"].idxmax()]
    validation = hold_out(contest.splits_of(movie_likes(load_movielens()), 1)[0].train, random_state=1)
    model = lesson["MODELS"][method].set_params(**json.loads(best["setting"])).fit(validation.train)
    assert evaluate(model, validation)["ndcg10"].mean() == pytest.approx(best["ndcg10"], abs=0.001)
