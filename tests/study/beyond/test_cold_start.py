import json

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from pu_lib import Interactions, LSSVMRecommender
from pu_lib.recommenders.lssvm import BLEND_AT_ONE_PICK
from pu_study.beyond.first_picks import choice_lists, cold_start, cold_start_by_time, cold_start_settings
from pu_study.runner.locations import SOURCE
from pu_study.simulated import simulated_movielens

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
    setting = {"c_pos": 0.03, "c_neg": 0.01, "blend": BLEND_AT_ONE_PICK}
    top_ten = cold_start.top_ten(cold_start.scorer("lssvm", setting, GROUP.known), picks)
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


DATED = cold_start_by_time.with_simulated_dates(simulated_movielens())


def test_by_time_nothing_from_after_a_newcomers_arrival_is_known():
    ratings, periods = DATED.ratings, cold_start_by_time.periods(DATED.ratings, seed=0)
    assert len(periods) > 2
    for period in periods:
        known = period.known
        arrival = ratings.loc[ratings["user"].isin(period.users), "timestamp"].min()
        rows, columns = known.matrix.nonzero()
        pairs = pd.DataFrame({"user": known.users[rows], "item": known.items[columns]}).merge(ratings)
        assert pairs["timestamp"].max() < arrival


def test_a_settings_half_life_is_in_years():
    year = 365.25 * 24 * 3600
    rows = {"user": range(4), "item": [0, 1, 1, 2], "time": 1e9 - year * np.array([0, 2, 2, 4])}
    known = Interactions.from_frame(pd.DataFrame(rows), time="time")
    score = cold_start.scorer("popularity_recent", {"half_life": 2}, known)
    assert score(csr_array((1, 3)))[0] == pytest.approx([1, 1, 0.25])


def test_each_search_covers_the_settings_that_make_tune_stored():
    stored = pd.read_csv(SOURCE / "data" / "results" / "tuned_cold_start.csv")
    for row in stored[stored["method"] != "lssvm_default"].itertuples():
        assert list(cold_start_settings.axes(row.method, GROUP.known)) == list(json.loads(row.setting))


def test_a_folds_setting_ignores_its_own_newcomers(monkeypatch):
    def measure(method, setting, *_):
        # User 0 wants a long half-life, and wants it badly. User 1 wants a short one.
        return pd.DataFrame({"user": [0, 1], "ndcg10": np.array([100, -1]) * setting["half_life"]})

    monkeypatch.setattr(cold_start, "measure", measure)
    first, second = (
        cold_start_settings.tune("popularity_recent", [GROUP], [1], 4, None, [u]) for u in (0, 1)
    )
    assert first["half_life"] < 1 < second["half_life"]
