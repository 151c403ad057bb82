import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import eye_array
from sklearn.exceptions import NotFittedError

from pu_lib import Interactions, LSSVMRecommender, NeighbourCF
from pu_lib.evaluation.ranking import best_of_each_row
from pu_lib.recommenders.baselines import Neighbours, Popularity
from pu_lib.recommenders.ease import EASE
from pu_lib.recommenders.lssvm import BLEND_AT_ONE_PICK
from pu_study.simulated import taste_groups

TINY = Interactions.from_frame(
    pd.DataFrame({"user": ["ab", "ab", "b", "b", "b", "c", "c"], "item": list("xyxyzvx")})
)
GROUPS = taste_groups(60, 200, 3, 1.0, (10, 20), seed=0)


@pytest.fixture
def model():
    return LSSVMRecommender(0.9, 0.1).fit(TINY)


@pytest.mark.parametrize(
    "recommender", [LSSVMRecommender(0.1, 0.03), Popularity(), Neighbours(), EASE()], ids=str
)
def test_lists_are_the_best_scores_among_items_neither_owned_nor_excluded(recommender):
    excluded = GROUPS.items[:20]
    lists = recommender.fit(GROUPS).recommend(n=5, exclude=excluded)
    scores = np.where(GROUPS.matrix.toarray() > 0, -np.inf, recommender.scores())
    scores[:, :20] = -np.inf
    assert list(lists) == ["user", "rank", "item", "score"]
    assert lists["rank"].tolist() == [1, 2, 3, 4, 5] * 60
    cells = GROUPS.users.get_indexer(lists["user"]), GROUPS.items.get_indexer(lists["item"])
    assert scores[cells] == pytest.approx(-np.sort(-scores)[:, :5].ravel())
    assert lists["score"].to_numpy() == pytest.approx(scores[cells])


def test_a_short_list_is_not_padded(model):
    assert model.recommend("ab", n=10)["item"].tolist() == ["z", "v"]
    assert model.recommend("b", exclude="v").empty
    assert model.recommend([]).empty
    assert model.recommend_new(list("xyzv")).empty


def test_an_unknown_id_is_named(model):
    for call in model.scores, model.recommend, model.recommend_new:
        with pytest.raises(ValueError, match="Unknown .*'nobody'"):
            call(["nobody"])


def test_a_new_user_is_blended_with_popularity():
    model, liked = LSSVMRecommender(0.1, 0.03).fit(GROUPS), GROUPS.items[[3, 9]]
    auto = model.recommend_new(liked)
    assert list(auto) == ["rank", "item", "score"]
    pd.testing.assert_frame_equal(
        auto, model.recommend_new([*liked, liked[0]], popularity_weight=BLEND_AT_ONE_PICK / 2)
    )
    assert auto["item"].tolist() != model.recommend_new(liked, popularity_weight=0)["item"].tolist()
    assert model.recommend_new([], n=1)["item"][0] == GROUPS.items[GROUPS.matrix.sum(axis=0).argmax()]
    with pytest.raises(ValueError, match="popularity_weight"):
        model.recommend_new(liked, popularity_weight="some")


def test_missing_costs_are_chosen_on_validation_and_exposed():
    model = LSSVMRecommender().fit(GROUPS)
    best = model.validation_.loc[model.validation_["ndcg10"].idxmax()]
    assert (model.c_pos_, model.c_neg_) == (best["c_pos"], best["c_neg"])
    assert model.validation_["ndcg10"].nunique() > 5
    assert (model.scores() == LSSVMRecommender(**model.best_params_).fit(GROUPS).scores()).all()
    assert (pickle.loads(pickle.dumps(model)).scores() == LSSVMRecommender().fit(GROUPS).scores()).all()
    assert set(LSSVMRecommender(c_pos=0.5).fit(GROUPS).validation_["c_pos"]) == {0.5}


def test_data_too_small_to_split_gets_the_stated_costs():
    with pytest.warns(UserWarning, match="too small"):
        model = LSSVMRecommender().fit(TINY)
    assert (model.c_pos_, model.c_neg_) == (0.03, 0.01)


def test_an_inverse_past_the_limit_is_refused_with_its_size():
    huge = Interactions(eye_array(100_000), range(100_000), range(100_000))
    with pytest.raises(MemoryError, match="80 GB.*memory_limit_gb"):
        LSSVMRecommender().fit(huge)


def test_misuse_names_its_cause(model):
    with pytest.raises(NotFittedError):
        LSSVMRecommender().recommend()
    with pytest.raises(TypeError, match="from_frame"):
        LSSVMRecommender().fit(pd.DataFrame())
    with pytest.raises(ValueError, match="c_neg"):
        LSSVMRecommender(1, 0).fit(TINY)
    with pytest.raises(ValueError, match="n must"):
        model.recommend(n=0)


def test_neighbours_for_everyone_equal_the_learner():
    A = GROUPS.matrix.toarray()
    expected = NeighbourCF(5).fit(A[1:].T, A[0]).decision_function(A[1:].T)
    assert np.maximum(Neighbours(5).fit(GROUPS).scores()[0], 0) == pytest.approx(expected)


@pytest.mark.parametrize("layout", "CF")
@pytest.mark.parametrize("levels", [3, 1000, 10**9])
def test_the_shortcut_to_a_top_equals_a_full_sort(layout, levels):
    scores = np.asarray(np.random.default_rng(0).integers(levels, size=(20, 1003)), float, order=layout)
    assert (best_of_each_row(scores, 5)[2] == np.argsort(-scores, kind="stable")[:, :5].ravel()).all()


def test_a_subclass_of_the_lssvm_is_ranked_by_its_own_scores():
    class Reversed(LSSVMRecommender):
        def score_known(self, rows):
            return -super().score_known(rows)

    expected = np.where(GROUPS.matrix.toarray(), np.inf, LSSVMRecommender(0.9, 0.1).fit(GROUPS).scores())
    listed = Reversed(0.9, 0.1).fit(GROUPS).recommend(n=1)
    assert listed["score"].tolist() == pytest.approx(-expected.min(axis=1))
