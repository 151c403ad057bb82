import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from pu_lib import LSSVMRecommender
from pu_lib.recommenders.lssvm import BLEND_AT_ONE_PICK
from pu_study.beyond import choice_lists, cold_start
from pu_study.runner.simulated import simulated_movielens

LIKES = simulated_movielens().ratings.query("rating >= 4")
FOLDS = cold_start.user_folds(LIKES, seed=0)
GROUP = cold_start.newcomers(LIKES, FOLDS[0], seed=0)


def test_tested_users_are_absent_from_models_and_from_tuning():
    tuning = cold_start.validation_newcomers(LIKES, FOLDS, 0, seed=0)
    assert not set(GROUP.users) & {*GROUP.known.users, *tuning.users, *tuning.known.users}
    assert not set(tuning.users) & set(tuning.known.users)


def test_picks_are_k_likes_and_can_follow_time():
    assert (GROUP.first(5).sum(axis=1) == 5).all() and GROUP.likes[GROUP.first(5)].all()
    group = cold_start.newcomers(LIKES, FOLDS[0], seed=0, by_time=True)
    theirs = LIKES[(LIKES["user"] == group.users[0]) & LIKES["item"].isin(group.known.items)]
    assert set(group.known.items[group.first(3)[0]]) == set(theirs.nsmallest(3, "timestamp")["item"])


def test_the_protocol_scores_what_recommend_new_lists():
    model, picks = LSSVMRecommender(0.03, 0.01).fit(GROUP.known), GROUP.first(3)
    top_ten = cold_start.top_ten(cold_start.blended(model, BLEND_AT_ONE_PICK), picks)
    assert (
        GROUP.known.items[top_ten[0]].tolist()
        == model.recommend_new(GROUP.known.items[picks[0]])["item"].tolist()
    )


def test_a_pick_earns_nothing_and_an_oracle_earns_everything():
    picks = GROUP.first(5)
    assert cold_start.ndcg(lambda _: GROUP.likes * 1.0, GROUP, picks).tolist() == pytest.approx(
        [1] * len(picks)
    )
    assert cold_start.ndcg(csr_array.toarray, GROUP, picks).mean() < 0.1


def test_a_longer_list_gives_more_picks_and_the_same_test():
    popularity = {"popularity": cold_start.scorer("popularity", {}, GROUP.known)}
    means = (
        pd.DataFrame(choice_lists.compare(popularity, GROUP, [10, 100], 0))
        .groupby(["list", "length"])[["picks", "ndcg10"]]
        .mean()
    )
    assert np.ptp(means["ndcg10"]) == 0
    assert (means["picks"].unstack().diff(axis=1)[100] > 0).all()
