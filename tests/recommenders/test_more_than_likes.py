"""Features, dislikes, strengths and reasons, against each user's own dense weighted Ridge."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import Ridge

from pu_lib import ALS, EASE, Interactions, LSSVMRecommender, Tuned, WithPopularity, compare, hold_out
from pu_lib.recommenders.hat_matrix import bytes_on_each_side
from pu_study.simulated import simulated_movielens

SHAPES = {"users side": (5, 60), "items side": (30, 12)}


def world(shape):
    """Stars from 0 (unrated) to 5, play counts, and features that lack item 0 and add two items."""
    rng = np.random.default_rng(0)
    stars = rng.integers(1, 6, shape) * (rng.random(shape) < 0.6)
    stars[:, 1], stars[0] = 5, 4  # every user has a like, and so has every item
    plays = rng.integers(1, 500, shape)
    user, item = stars.nonzero()
    frame = pd.DataFrame({"user": user, "item": item, "stars": stars[user, item], "plays": plays[user, item]})
    data = Interactions.from_frame(frame, rating="stars", min_rating=4, strength="plays")
    features = pd.DataFrame(rng.normal(size=(shape[1] + 1, 3)), index=range(1, shape[1] + 2))
    wider = [(0, 0), (0, 2)]
    return data, features, np.pad(stars, wider), np.pad(plays, wider, constant_values=1)


@pytest.fixture(params=[(2000, 200), (2000, 3), (3, 200)], ids=["light users", "heavy users", "by iteration"])
def each_path(request, monkeypatch):
    monkeypatch.setattr("pu_lib.recommenders.shared_lssvm.LARGEST_BLOCK", request.param[0])
    monkeypatch.setattr("pu_lib.recommenders.hat_matrix.FEW_ITEMS", request.param[1])
    monkeypatch.setattr("pu_lib.recommenders.hat_matrix.CACHED_ITEMS", 7)


@pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
@pytest.mark.parametrize(
    ("feature", "dislike", "power", "scaling"),
    [(2, 0, 0, 0), (0, 0.7, 0, 0), (0, 0, 0.3, 0), (0.5, 1.5, -0.2, 0.3)],
)
def test_scores_and_reasons_are_those_of_ridge(each_path, shape, feature, dislike, power, scaling):
    data, features, stars, plays = world(shape)
    model = LSSVMRecommender(
        0.9,
        0.1,
        feature_weight=feature,
        dislike_weight=dislike,
        strength_power=power,
        popularity_scaling=scaling,
        popularity_weighting=scaling,
    ).fit(data, features)
    liked, disliked = stars >= 4, (stars > 0) & (stars < 4)
    centre = (np.log(plays) * liked).sum(axis=1, keepdims=True) / liked.sum(axis=1, keepdims=True)
    heights, popularity = liked * np.exp(power * (np.log(plays) - centre)), np.maximum(liked.sum(axis=0), 1)
    for user in range(4):
        others = [np.delete(part, user, 0) for part in (heights, dislike * disliked)]
        X = (np.vstack([*others, feature * np.r_[np.zeros((1, 3)), features].T]) / popularity**scaling).T
        costs = np.where(liked[user], 0.9, 0.1) * popularity**scaling
        expected = Ridge(1).fit(X, 2 * heights[user] - 1, costs).predict(X)
        assert model.scores(user)[0] == pytest.approx(expected, abs=1e-9)

        each_like_alone = Ridge(1).fit(X, np.diag(2 * heights[user]), costs).predict(X)
        for item in {1, disliked[user].argmax(), shape[1] + 1}:
            reasons = model.explain(user, item)
            assert sorted(reasons["item"]) == np.flatnonzero(liked[user]).tolist()
            assert reasons["contribution"].to_numpy() == pytest.approx(
                each_like_alone[item, reasons["item"]], abs=1e-9
            )
            assert reasons["contribution"].is_monotonic_decreasing


def test_with_both_costs_given_dislikes_only_bar_items():
    data = world((5, 60))[0]
    model = LSSVMRecommender(0.9, 0.1).fit(data)
    likes_alone = LSSVMRecommender(0.9, 0.1).fit(Interactions(data.matrix, data.users, data.items))
    assert (model.scores() == likes_alone.scores()).all() and model.validation_.empty
    assert len(model.recommend(n=60)) == len(likes_alone.recommend(n=60)) - data.dislikes.nnz


def test_what_is_left_out_is_searched_and_can_be_given_back():
    movies = simulated_movielens(60, 200)
    data = Interactions.from_frame(movies.ratings, rating="rating", min_rating=3.5, strength="rating")
    model = LSSVMRecommender(strength_power=0.1).fit(data, movies.genres)
    assert list(model.validation_) == ["c_pos", "c_neg", "feature_weight", "dislike_weight", "ndcg10"]
    assert (model.validation_.nunique() > 1).all()
    names = "c_pos", "c_neg", "feature_weight", "dislike_weight", "strength_power", "popularity_weight"
    again = LSSVMRecommender(**{name: getattr(model, f"{name}_") for name in names}).fit(data, movies.genres)
    assert (again.scores() == model.scores()).all() and model.strength_power_ == 0.1


@pytest.mark.parametrize("peer", [EASE(5), ALS(8, 1)], ids=str)
def test_the_peers_use_features_too(peer):
    if isinstance(peer, ALS):
        pytest.importorskip("implicit")
    rng = np.random.default_rng(0)
    genre = np.arange(600) % 3
    data = Interactions((rng.random((90, 600)) < 0.06) & (genre == genre[:90, None]), range(90), range(600))
    flags, split = pd.DataFrame(np.eye(3)[genre]), hold_out(data)
    without, with_flags = (
        compare({"peer": peer}, split, item_features=table)["ndcg10"][0] for table in (None, flags)
    )
    assert with_flags != without
    assert (
        compare({"peer": clone(peer).set_params(feature_weight=0)}, split, item_features=flags)["ndcg10"][0]
        == without
    )


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (np.ones((60, 2)), "DataFrame"),
        (pd.DataFrame({"a": [1, 2]}, index=[1, 1]), "item 1 twice"),
        (pd.DataFrame({"a": [1]}, index=["1"]), "none of the items"),
        (pd.DataFrame({"genre": ["Drama"]}), "'genre'"),
        (pd.DataFrame({"year": [np.nan]}), "'year'"),
    ],
)
def test_bad_features_are_named(table, cause):
    with pytest.raises((TypeError, ValueError), match=cause):
        LSSVMRecommender(0.9, 0.1).fit(world((5, 60))[0], table)


def likes_of(items):
    return Interactions(np.random.default_rng(0).random((40, len(items))) < 0.4, range(40), items)


@pytest.mark.parametrize("name", ["movieId", "film"])
@pytest.mark.parametrize(
    "ids", [range(1, 31), range(30), range(5, 95, 3), [f"m{i}" for i in range(30)]], ids=str
)
@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -1), slice(8, None)], ids=str)
def test_ids_that_are_still_in_a_column_are_refused_and_the_advice_works(name, ids, rows):
    data, length = likes_of(ids), np.random.default_rng(0).random(30)
    table = pd.DataFrame({"length": length, name: ids})[rows]
    with pytest.raises(ValueError, match=rf"set_index\('{name}'\)"):
        EASE().fit(data, table)
    with pytest.raises(ValueError, match=rf"set_index\('{name}'\)"):
        compare({"ease": EASE()}, hold_out(data), item_features=table)
    fitted = EASE().fit(data, table.set_index(name))
    assert fitted.item_features_.toarray()[rows, 0].tolist() == length[rows].tolist()


@pytest.mark.parametrize("first_id", [0, 1])
def test_whole_numbers_that_are_features_are_not_taken_for_ids(first_id):
    data, rng = likes_of(range(first_id, first_id + 30)), np.random.default_rng(0)
    columns = {
        "rank": rng.permutation(30) + 1,
        "brand_id": rng.integers(5, size=30),
        "paid": np.arange(30) % 2,
    }
    table = pd.DataFrame(columns, index=data.items)
    assert (EASE().fit(data, table).item_features_.toarray() == table.to_numpy()).all()


def test_a_named_index_is_trusted_however_deep_the_model_is():
    data = likes_of(range(30))
    table = pd.DataFrame({"rank": np.arange(30)[::-1]}).rename_axis("item")
    nested = Tuned(WithPopularity(EASE()), budget=1).fit(data, table)
    assert nested.best_model_.model_.item_features_.toarray()[:, 0].tolist() == table["rank"].tolist()


@pytest.mark.parametrize("name", ["feature_weight", "dislike_weight", "strength_power"])
@pytest.mark.parametrize("empty", ["", []])
def test_only_none_stands_for_a_setting_that_was_left_out(name, empty):
    with pytest.raises((TypeError, ValueError), match=name):
        LSSVMRecommender(0.9, 0.1, **{name: empty}).fit(world((5, 60))[0])


def test_a_nearly_square_matrix_is_inverted_on_the_cheaper_side():
    assert min(bytes_on_each_side(4999, 5000)) == min(bytes_on_each_side(5000, 5000)) == 8 * 5000**2
    assert min(bytes_on_each_side(11_900, 12_000)) < 1.2e9


@pytest.mark.parametrize("shape", [(12, 300), (60, 25)])
def test_costs_are_refused_exactly_where_rounding_spoils_the_scores(shape):
    A = np.random.default_rng(0).random(shape) < 0.3
    data, refused = Interactions(A, range(shape[0]), range(shape[1])), []
    for costs in product([1e-6, 1e-3, 1, 100, 1e4, 1e6, 1e9], repeat=2):
        exact = [
            Ridge(1, solver="svd")
            .fit(X := np.delete(A, user, 0).T, 2.0 * own - 1, np.where(own, *costs))
            .predict(X)
            for user, own in enumerate(A[:6])
        ]
        try:
            assert np.abs(LSSVMRecommender(*costs).fit(data).scores(range(6)) - exact).max() < 1e-5, costs
        except np.linalg.LinAlgError as error:
            assert f"c_pos={costs[0]:g}" in str(error)
            refused.append(costs)
    assert (1e9, 1e-6) in refused and not {(100, 100), (1e-6, 1e-6), (100, 1e-3), (1e-3, 100)} & set(refused)
