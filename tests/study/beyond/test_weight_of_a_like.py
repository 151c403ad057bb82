import json

import pytest

from pu_lib import hold_out
from pu_study.beyond import weight_of_a_like
from pu_study.simulated import taste_groups

pytest.importorskip("implicit")
# The penalty is far too high for so few likes, so that a search must move it.
TUNED = {"regularization": 500.0, "alpha": 20.0, "factors": 4, "popularity_scaling": 0.3, "iterations": 3}


@pytest.fixture(scope="module")
def split():
    data = taste_groups(n_users=60, n_items=80, n_groups=3, steepness=0.5, sizes=(10, 20), seed=0)
    return hold_out(data, random_state=0)


@pytest.mark.parametrize(("method", "weight"), [("als_weight_1", 1), ("als_tuned_weight", 20)])
def test_only_the_penalty_and_the_scaling_are_searched_again(split, method, weight):
    scores = weight_of_a_like.scores_of(method, TUNED, split, with_scaling=True)
    plain, scaled = (json.loads(text) for text in scores.groupby("scaled")["setting"].first())
    for setting in plain, scaled:
        assert (setting["alpha"], setting["factors"]) == (weight, 4)
        assert setting["regularization"] != TUNED["regularization"]
    assert plain["popularity_scaling"] == 0
    assert scores.groupby("scaled").size().tolist() == [scores["user"].nunique()] * 2
