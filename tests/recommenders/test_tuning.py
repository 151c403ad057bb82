import json

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import ndcg_score

from pu_lib import evaluate, hold_out
from pu_lib._common import to_significant_digits
from pu_lib.evaluation.ranking import list_quality
from pu_lib.evaluation.search import Axis, along, best_setting, search
from pu_lib.recommenders.ease import EASE
from pu_study.beyond import contest
from pu_study.runner.locations import SOURCE
from pu_study.simulated import taste_groups

DATA = taste_groups(60, 300, 3, 1.0, (3, 30), seed=0)


def test_the_hold_out_accounts_for_every_pair():
    split = hold_out(DATA, np.random.default_rng(0))
    assert split.train.matrix.nnz + split.hidden.nnz + split.dropped == DATA.matrix.nnz
    assert split.dropped > 0 and (split.train.matrix * split.hidden).nnz == 0
    assert split.train.matrix.sum(axis=0).min() >= 1


def test_ndcg_equals_scikit_learns():
    split = hold_out(DATA, np.random.default_rng(0))
    model, rows = EASE(10).fit(split.train), split.tested_rows
    scores = np.where(split.train.matrix.toarray() > 0, -99, model.scores().round(12))
    expected = ndcg_score(split.hidden.toarray()[rows], scores[rows], k=10)
    assert evaluate(model, split)["ndcg10"].mean() == pytest.approx(expected)


def test_an_empty_list_counts_as_zero():
    assert list_quality(np.full((1, 5), -np.inf), csr_array([[1, 0, 0, 0, 0]])).tolist() == [[0, 0]]


def test_the_search_walks_past_any_edge_within_its_budget():
    axes = {"a": Axis(1, 2), "b": Axis(0, 1, linear=True)}
    trials = search(lambda s: -((np.log2(s["a"]) - 7) ** 2) - (s["b"] + 3) ** 2, axes, 30)
    assert best_setting(trials) == {"a": 128, "b": -3}
    assert len({json.dumps(setting) for setting, _ in trials}) == len(trials) == 30


def test_settings_are_rounded_as_they_are_printed():
    rng = np.random.default_rng(0)
    values = [0.0, 3 * 0.1, 0.1**3, 999.5, 0.9995, *(rng.normal(size=300) * 10.0 ** rng.integers(-9, 9, 300))]
    for digits in 2, 3, 6:
        rounded = [to_significant_digits(value, digits) for value in values]
        assert rounded == [float(f"{value:.{digits}g}") for value in values]


def test_a_short_search_reaches_its_last_axis_which_may_be_a_list():
    axes = {"a": Axis(0, 1, linear=True), "b": Axis(0, 1, linear=True), "c": along(["x", "y", "z"])}
    trials = search(lambda s: -abs(s["a"] - 1) - abs(s["b"] - 1) + (s["c"] == "z"), axes, 6)
    assert best_setting(trials) == {"a": 1, "b": 1, "c": "z"}


def test_every_method_was_searched_in_every_split_and_past_its_choice():
    trials = pd.read_csv(SOURCE / "data" / "results" / "tuning_trials.csv")
    searches = trials.groupby(["dataset", "method", "split"])
    assert searches.ngroups == 3 * len(contest.TUNED) * contest.N_SPLITS
    for (dataset, method, split), rows in searches:
        tried = pd.DataFrame(map(json.loads, rows["setting"]))
        assert len(tried) <= (contest.ALS_BUDGET if method == "als" else contest.BUDGET)
        for name, value in contest.chosen_settings(rows)[method].items():
            axis = contest.axes(method, DATA)[name]
            inside = tried[name].min() < value < tried[name].max()
            assert inside or value in (axis.low, axis.high) or axis.step == 1, (dataset, method, split, name)
