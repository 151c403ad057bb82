"""Tuned, PerUser and WithPopularity, around our models and around a reader's."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import eye_array
from scipy.stats import zscore
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from pu_lib import (
    ALS,
    BPR,
    EASE,
    BiasedLSSVM,
    Interactions,
    LSSVMRecommender,
    Neighbours,
    PerUser,
    Popularity,
    Recommender,
    Tuned,
    TwoStep,
    WithPopularity,
    compare,
    evaluate,
    hold_out,
    scores_by_user,
)
from pu_lib.evaluation.search import best_setting, search
from pu_lib.recommenders.settings import axes_of
from pu_lib.recommenders.tuned import validation_splits
from pu_study.simulated import simulated_movielens, taste_groups

DATA = taste_groups(40, 90, 3, 1.0, (8, 16), seed=0)
MOVIES = simulated_movielens(40, 80)
ROWS = MOVIES.ratings.assign(seconds=1e9 + np.random.default_rng(0).random(len(MOVIES.ratings)) * 3e7)
RATED = Interactions.from_frame(ROWS, rating="rating", min_rating=3, time="seconds")
APPEAL = 0.4 / np.arange(1, 401) ** 0.6
NO_TASTE = Interactions(np.random.default_rng(0).random((80, 400)) < APPEAL, range(80), range(400))


class Noisy(Recommender):
    """EASE, with more noise the further ``a`` is from 7 and ``b`` from 2."""

    def __init__(self, a=0, b=2):
        self.a, self.b = a, b

    def learn(self, data):
        self.ease_ = EASE(10).fit(data)

    def score_new(self, liked):
        noise = np.random.default_rng(0).normal(size=liked.shape)
        return self.ease_.score_new(liked) + 0.04 * (abs(self.a - 7) + abs(self.b - 2)) * noise


def test_tuned_tries_a_small_grid_whole_and_refits_the_best():
    tuned = Tuned(given := Noisy(), {"a": [0, 7, 20]}).fit(DATA)
    plain = [
        np.mean([evaluate(Noisy(a).fit(s.train), s)["ndcg10"].mean() for s in validation_splits(DATA)])
        for a in (0, 7, 20)
    ]
    assert tuned.trials_["ndcg10"].tolist() == pytest.approx(plain)
    assert tuned.best_params_ == {"a": 7} and vars(given) == {"a": 0, "b": 2}
    assert (tuned.scores() == Noisy(7).fit(DATA).scores()).all()
    assert clone(tuned).get_params()["model__b"] == 2


def test_tuned_walks_a_large_grid_of_nested_settings_within_its_budget():
    space = {"model__a": range(-9, 12, 4), "model__b": [-6, -2, 2, 6, 10]}
    tuned = Tuned(WithPopularity(Noisy(), weight=0), space, budget=9).fit(DATA)
    assert len(tuned.trials_) == 9 and tuned.best_params_ == {"model__a": 7, "model__b": 2}


def test_a_best_value_at_an_end_warns():
    with pytest.warns(UserWarning, match="a=7, at an end"):
        Tuned(Noisy(), {"a": [-9, 0, 7]}).fit(DATA)


@pytest.mark.parametrize("budget", [2, 12])
def test_lists_may_hold_any_objects_and_only_a_number_warns(budget):
    space = {"model": [Noisy(-9), Noisy(20), Noisy(0), Noisy(7)], "weight": [0]}
    with warnings.catch_warnings(action="error"):
        tuned = Tuned(WithPopularity(Noisy()), space, budget=budget).fit(DATA)
    assert tuned.best_params_["model"].a == (7 if budget > 2 else 0)
    assert not any(hasattr(model, "ease_") for model in space["model"])


@pytest.mark.parametrize("space", [{"a": [7, 14, 21], "b": [2]}, {"a": [7], "b": [0, 9, 20]}, {"a": [6, 8]}])
def test_no_advice_past_an_off_switch_or_a_tie(space):
    is_a_real_end = space["a"][0] == 7 and len(space["a"]) > 1
    with warnings.catch_warnings(record=True, action="always") as caught:
        Tuned(Noisy(), space).fit(DATA)
    assert len(caught) == is_a_real_end


@pytest.mark.parametrize("by", ["time", "date"])
def test_a_search_validates_as_the_test_was_cut_however_deep_it_is(by):
    train = hold_out(RATED, by=by).train
    nested = WithPopularity(Tuned(EASE(), budget=2)).fit(train, MOVIES.genres).model_
    told, at_random = (Tuned(EASE(), budget=2, by=way).fit(train, MOVIES.genres) for way in (by, "random"))
    assert nested.trials_.equals(told.trials_) and not nested.trials_.equals(at_random.trials_)
    own, told, at_random = (LSSVMRecommender(by=way).fit(train).validation_ for way in (None, by, "random"))
    assert own.equals(told) and not own.equals(at_random)


def test_our_models_need_no_space_and_search_what_the_data_has():
    def searched(model, data, *features, by="random"):
        return set(Tuned(model, budget=1, by=by).fit(data, *features).best_params_)

    assert searched(LSSVMRecommender(), DATA) == {"c_pos", "c_neg", "popularity_scaling"}
    assert searched(EASE(), RATED, MOVIES.genres) - searched(EASE(), DATA) == {
        "feature_weight",
        "dislike_weight",
    }
    assert searched(WithPopularity(Neighbours()), RATED, by="date") == {
        "weight",
        "half_life",
        "model__n_neighbors",
        "model__popularity_scaling",
    }
    assert searched(WithPopularity(Noisy()), RATED) == {"weight"}
    assert (searched(Popularity(), RATED, by="date"), searched(Popularity(), RATED)) == ({"half_life"}, set())


@pytest.mark.filterwarnings("ignore:Only .* users", "ignore:The data is too small")
def test_times_that_are_plain_steps_are_compared_by_date_with_no_half_life():
    weeks = Interactions.from_frame(ROWS.assign(week=(ROWS["seconds"] - 1e9) // 604800), time="week")
    models = {
        "popularity": Popularity(),
        "recent": Tuned(Popularity()),
        "ease": Tuned(WithPopularity(EASE()), budget=2),
        "lssvm": LSSVMRecommender(),
    }
    scores = scores_by_user(models, hold_out(weeks, by="date"))
    assert not any("half_life" in settings for settings in scores["settings"])
    means = scores.groupby("method")["ndcg10"].mean()
    assert means["recent"] == means["popularity"] and (means > 0).all()


@pytest.mark.parametrize("model", [ALS(), BPR(), WithPopularity(ALS())], ids=str)
@pytest.mark.parametrize("shape", [(96, 77), (12, 500), (2000, 3000)])
def test_a_search_tries_no_more_factors_than_the_table_can_use(model, shape):
    data = Interactions(eye_array(*shape), range(shape[0]), range(shape[1]))
    (axis,) = (axis for name, axis in axes_of(model, data, False, "random").items() if "factors" in name)

    def chosen(quality):
        return best_setting(search(lambda setting: quality(setting["n"]), {"n": axis}, 30))["n"]

    assert chosen(lambda n: n) == min(*shape, 256 if isinstance(model, BPR) else 1024)
    assert chosen(lambda n: -n) == 1


def test_features_reach_the_innermost_model():
    inner = EASE(3, feature_weight=2)
    wrapped = Tuned(WithPopularity(inner, weight=0), {"weight": [0]}).fit(RATED, MOVIES.genres)
    assert wrapped.scores() == pytest.approx(inner.fit(RATED, MOVIES.genres).scores())


@pytest.mark.filterwarnings("error")
def test_where_popularity_wins_the_lssvm_leans_on_it_and_never_twice():
    model = LSSVMRecommender().fit(NO_TASTE)
    alone = LSSVMRecommender(model.c_pos_, model.c_neg_)
    plain = WithPopularity(alone, weight=model.popularity_weight_).fit(NO_TASTE).scores()
    assert model.popularity_weight_ >= 1 and alone.fit(NO_TASTE).popularity_weight_ == 0
    assert model.scores() == pytest.approx(plain) == model.score_known(np.arange(80))
    assert LSSVMRecommender(**model.best_params_).fit(NO_TASTE).scores() == pytest.approx(plain)

    wrapped = WithPopularity(LSSVMRecommender(), weight=model.popularity_weight_).fit(NO_TASTE)
    assert wrapped.scores() == pytest.approx(plain)
    pd.testing.assert_frame_equal(model.recommend_new([3, 9]), alone.recommend_new([3, 9]))
    with pytest.raises(ValueError, match="twice"):
        WithPopularity(LSSVMRecommender(popularity_weight=1)).fit(NO_TASTE)


@pytest.mark.parametrize("weight", [0.1, 4])
def test_the_reasons_of_a_model_that_leans_add_up_and_name_popularity(weight):
    model = LSSVMRecommender(0.1, 0.03, popularity_weight=weight).fit(DATA)
    counts = pd.Series(zscore(DATA.matrix.sum(axis=0)), DATA.items)
    for row in model.recommend(DATA.users[:3], n=4, why=True).itertuples():
        parts = model.explain(row.user, row.item).set_index("item")["contribution"]
        assert parts.sum() - 1 == pytest.approx(row.score)
        assert parts["popularity"] == pytest.approx(weight * counts[row.item])
        assert row.because == parts.drop(["popularity", "constant"]).loc[lambda x: x > 0].index[:3].tolist()


@pytest.mark.parametrize("weight", [0.25, 1])
def test_mostly_popular_agrees_with_explain(weight):
    model = LSSVMRecommender(0.1, 0.03, popularity_weight=weight).fit(DATA)
    lists = model.recommend(DATA.users[:4], n=40, why=True)
    for row in lists.itertuples():
        parts = model.explain(row.user, row.item).set_index("item")["contribution"]
        from_likes = parts.drop(["popularity", "constant"]).sum()
        assert row.mostly_popular == (parts["popularity"] > max(from_likes, 0))
    assert lists["mostly_popular"].nunique() == 2


def test_a_like_that_nobody_else_has_is_never_a_reason():
    likes = Interactions([[1, 1, 0, 0], [0, 1, 1, 0], [0, 0, 1, 1], [0, 1, 0, 0]], range(4), [*"abcd"])
    model = LSSVMRecommender(0.9, 0.1).fit(likes)
    assert model.explain(0, "d").set_index("item")["contribution"]["a"] > 0
    assert not any("a" in reasons for reasons in model.recommend(0, why=True)["because"])


@pytest.mark.parametrize("kind", [EASE, partial(LSSVMRecommender, 1, 1)])
@pytest.mark.parametrize("name", ["feature_weight", "dislike_weight", "strength_power"])
def test_a_setting_with_nothing_to_act_on_warns(kind, name):
    with pytest.warns(UserWarning, match=f"{name}.* has no effect"):
        kind(**{name: 0.5}).fit(DATA)
    with warnings.catch_warnings(action="error"):
        kind(feature_weight=0.5, dislike_weight=0.5).fit(RATED, MOVIES.genres)


@pytest.mark.parametrize("inner", [EASE(10), Neighbours(3)], ids=str)
@pytest.mark.parametrize("half_life", [None, 30])
def test_the_blend_is_the_plain_one(inner, half_life):
    likes = ROWS[ROWS["rating"] >= 3]
    ages = (ROWS["seconds"].max() - likes["seconds"]) / 86400
    counts = (0.5 ** (ages / (half_life or np.inf))).groupby(likes["item"]).sum()
    own = clone(inner).fit(RATED).scores()
    floored = [np.maximum(row, row[np.isfinite(row)].min()) for row in own]
    blended = WithPopularity(inner, weight=2, half_life=half_life).fit(RATED)
    assert blended.scores() == pytest.approx(zscore(floored, axis=1) + 2 * zscore(counts.to_numpy()))
    assert (WithPopularity(inner, weight=0).fit(RATED).scores() == own).all()
    dates = ROWS.assign(date=pd.to_datetime(ROWS["seconds"], unit="s", utc=True))
    for data in RATED, Interactions.from_frame(dates, rating="rating", min_rating=3, time="date"):
        assert Popularity(half_life=half_life).fit(data).scores()[0] == pytest.approx(counts.to_numpy())


@pytest.mark.parametrize("unit", [1000, 1 / 86400])
def test_times_that_cannot_be_seconds_are_refused(unit):
    data = Interactions.from_frame(ROWS.assign(seconds=ROWS["seconds"] * unit), time="seconds")
    with pytest.raises(ValueError, match="not seconds since 1970.*to_datetime"):
        Popularity(half_life=30).fit(data)


@pytest.mark.parametrize("years", [[1], [63], [2, 9, 9], [-100, 5]])
def test_mistyped_years_do_not_set_the_clock(years):
    strays = pd.DataFrame(
        {"user": range(len(years)), "item": 999, "seconds": 1.03e9 + 3.2e7 * np.array(years)}
    )
    clean, mistyped = (
        Popularity(half_life=10).fit(Interactions.from_frame(rows, time="seconds")).scores()[0]
        for rows in (ROWS, pd.concat([ROWS, strays]))
    )
    assert mistyped[:-1] == pytest.approx(clean, abs=1e-6)
    assert mistyped[-1] == pytest.approx(sum(year > 0 for year in years))


@pytest.mark.parametrize("n_returning", [6, 60])
@pytest.mark.parametrize("n_mistyped", [0, 12])
def test_after_a_real_pause_the_half_life_is_the_plain_formula(n_returning, n_mistyped):
    rng = np.random.default_rng(0)
    before = pd.DataFrame(
        {"user": range(2000), "item": rng.integers(3, size=2000), "day": rng.random(2000) * 180}
    )
    after = pd.DataFrame({"user": range(n_returning), "item": 3, "day": 225 + 7 * rng.random(n_returning)})
    mistyped = pd.DataFrame({"user": range(n_mistyped), "item": 4, "day": 1000 + 365 * np.arange(n_mistyped)})
    real = pd.concat([before, after])
    plain = (0.5 ** ((real["day"].max() - real["day"]) / 30)).groupby(real["item"]).sum()

    rows = pd.concat([real, mistyped])
    data = Interactions.from_frame(rows.assign(date=pd.to_datetime(rows["day"], unit="D")), time="date")
    assert Popularity(half_life=30).fit(data).scores(0)[0, :4] == pytest.approx(plain.to_numpy())


@pytest.mark.parametrize("half_life", [0.1, 10])
def test_likes_of_long_ago_keep_their_order(half_life):
    days = np.random.default_rng(0).permutation(200) * 20
    rows = pd.DataFrame({"user": 0, "item": range(200), "date": pd.to_datetime(days, unit="D")})
    model = Popularity(half_life=half_life).fit(Interactions.from_frame(rows, time="date"))
    assert model.recommend_new([], n=200)["item"].tolist() == np.argsort(-days).tolist()


def test_a_biased_lssvm_for_each_user_is_the_recommender():
    slow, quick = PerUser(BiasedLSSVM(0.7, 0.05)).fit(DATA), LSSVMRecommender(0.7, 0.05).fit(DATA)
    assert np.abs(slow.scores() - quick.scores()).max() < 1e-8
    pd.testing.assert_frame_equal(
        slow.recommend_new(DATA.items[:3]), quick.recommend_new(DATA.items[:3], 10, 0)
    )


def test_any_classifier_enters_compare():
    classifiers = {
        "two_step": TwoStep(),
        "dense_only": GaussianNB(),
        "tree": DecisionTreeClassifier(max_depth=2),
    }
    table = compare({name: PerUser(classifier) for name, classifier in classifiers.items()}, hold_out(DATA))
    assert (table["ndcg10"] > 0.05).all()


def test_users_without_a_classifier_get_popularity_and_one_warning():
    A = DATA.matrix.toarray()
    A[0], A[1] = 0, 1
    with pytest.warns(UserWarning, match="2 of 40 users") as caught:
        model = PerUser(BiasedLSSVM()).fit(Interactions(A, DATA.users, DATA.items))
    assert len(caught) == 1 and (model.scores()[:2] == A.sum(axis=0)).all()


@pytest.mark.filterwarnings("ignore:No classifier")
@pytest.mark.parametrize(
    "model",
    [
        Popularity(),
        Neighbours(),
        EASE(),
        PerUser(BiasedLSSVM()),
        Tuned(EASE(), budget=1),
        WithPopularity(EASE()),
    ],
    ids=str,
)
def test_any_model_serves_a_newcomer_and_one_row(model):
    scores = model.fit(DATA).score_new(row := DATA.matrix[[0]])[0]
    listed = model.recommend_new(DATA.items[row.indices], n=3)
    assert listed["score"].tolist() == pytest.approx(sorted(np.delete(scores, row.indices))[:-4:-1])
    assert model.recommend_new([])["item"].equals(Popularity().fit(DATA).recommend_new([])["item"])
    assert model.score_known(3) == pytest.approx(model.scores(DATA.users[3]))


def test_the_lssvm_with_no_likes_and_no_blend_lists_the_most_liked():
    model = LSSVMRecommender(0.9, 0.1).fit(DATA)
    assert model.recommend_new([], 5, 0)["item"].equals(model.recommend_new([], 5)["item"])
    assert model.score_known(3) == pytest.approx(model.scores(DATA.users[3]))


@pytest.mark.parametrize("model", [EASE(10), Neighbours(5), ALS(4, 1)], ids=str)
def test_each_rival_can_divide_its_scores_by_a_power_of_popularity(model):
    if isinstance(model, ALS):
        pytest.importorskip("implicit")
    expected = model.fit(DATA).scores() / DATA.matrix.sum(axis=0) ** 0.3
    assert clone(model).set_params(popularity_scaling=0.3).fit(DATA).scores() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("model", "refused"),
    [
        (LSSVMRecommender(0.1, 0.03), {"c_pos": 1e9, "c_neg": 1e-9}),
        (EASE(), {"regularization": 1e-300}),
        (WithPopularity(EASE()), {"model__regularization": -1}),
    ],
    ids=str,
)
def test_a_refused_refit_leaves_the_old_model(model, refused):
    before = model.fit(DATA).recommend()
    twins = Interactions(np.tile(DATA.matrix.toarray()[:9], (2, 1)), range(18), DATA.items)
    with pytest.raises(ValueError):
        model.set_params(**refused).fit(twins)
    pd.testing.assert_frame_equal(model.recommend(), before)


def test_excluding_an_id_of_the_wrong_type_is_refused():
    as_text = Interactions(DATA.matrix, DATA.users, DATA.items.astype(str))
    with pytest.raises(ValueError, match="cannot be excluded.*text"):
        Popularity().fit(as_text).recommend(exclude=[DATA.items[2]])


@pytest.mark.parametrize("model", [LSSVMRecommender(), Tuned(EASE(), budget=3), BPR(iterations=2)], ids=str)
def test_a_numpy_seed_is_the_same_seed(model):
    if isinstance(model, BPR):
        pytest.importorskip("implicit")
    plain, numpy = (
        clone(model).set_params(random_state=seed).fit(DATA).scores() for seed in (7, np.int64(7))
    )
    assert (plain == numpy).all()


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (Tuned(Noisy()), "which settings of Noisy"),
        (Tuned(PerUser(BiasedLSSVM())), "classifier__c_pos"),
        (Tuned(EASE), "instance of a Recommender"),
        (Tuned(EASE(), {"regularization": []}), "dict of lists"),
        (Tuned(EASE(), {"lambda": [1, 2]}), "lambda"),
        (Tuned(EASE(), budget=0), "budget"),
        (Tuned(ALS(), by="date"), "needs times"),
        (WithPopularity(EASE(), weight=-1), "weight"),
        (WithPopularity(TwoStep()), "Recommender"),
        (Popularity(half_life=30), "half_life needs times"),
        (PerUser(TwoStep), "instance"),
        (PerUser(BiasedLSSVM(-1)), "No user's classifier.*c_pos"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_is_refused_by_name(model, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        model.fit(DATA)
