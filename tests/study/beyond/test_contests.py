import json

import numpy as np
import pandas as pd
import pytest

from pu_lib import Interactions
from pu_lib.recommenders.settings import SIDE_AXES, with_setting
from pu_study.beyond import contest, more_than_likes
from pu_study.beyond.contest import DirectMethod
from pu_study.paper1.methods import plain_estimator
from pu_study.simulated import simulated_movielens, taste_groups

DATA = taste_groups(60, 300, 3, 1.0, (10, 30), seed=0)


def test_the_papers_method_is_the_pipeline_of_notebook_04():
    A = DATA.matrix.toarray()
    expected = plain_estimator("direct_lssvm", 15).fit(A[1:].T, A[0]).decision_function(A[1:].T)
    assert DirectMethod(15).fit(DATA).scores(DATA.users[0])[0] == pytest.approx(expected)


def test_the_cut_down_als_is_the_smallest_that_is_level(monkeypatch):
    def scores(models, splits):
        too_small = models["als"].factors < 64 or models["als"].iterations < 5
        return pd.DataFrame(
            {"user": range(100), "ndcg10": np.random.default_rng(0).random(100) - 0.1 * too_small}
        )

    monkeypatch.setattr(contest, "scores_by_user", scores)
    setting = contest.cheapest_level(DATA, {"regularization": 10, "alpha": 4, "factors": 512})
    assert (setting["factors"], setting["iterations"]) == (64, 5)


def test_no_peer_gets_fewer_trials_or_less_information(monkeypatch):
    movies, tried = simulated_movielens(30, 100), {}
    data = Interactions.from_frame(movies.ratings, rating="rating", min_rating=3.5, strength="rating")

    def quality(model, splits, features):
        def of_setting(point):
            tried.setdefault(type(model).__name__, []).append(
                setting := with_setting(model, point).get_params()
            )
            return -sum(abs(value - 0.7) for value in setting.values() if isinstance(value, int | float))

        return of_setting

    monkeypatch.setattr(more_than_likes, "validation_quality", quality)
    for method in more_than_likes.METHODS:
        chosen = more_than_likes.tune(method, data, movies.genres, "random", 8)
        steps = dict(zip(chosen["information"], map(json.loads, chosen["setting"]), strict=True))
        assert list(steps) == ["likes", "features", "dislikes", "all"]
        assert [steps["likes"][name] for name in SIDE_AXES] == [0, 0, 0]
        assert all(steps["all"][name] > 0 for name in SIDE_AXES)
    assert len(tried["ALS"]) >= len(tried["LSSVMRecommender"]) == len(tried["EASE"]) == 8 + 3 * 5
