"""``scores_on_ratings`` beside a plain version that is made of scikit-learn's measures."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import ndcg_score, roc_auc_score

from pu_lib import EASE, Interactions, Neighbours, Popularity, Recommender, scores_on_ratings, summarise

POPULARITY = {"popularity": Popularity()}
TRAIN = Interactions([[1, 0, 0], [1, 1, 0]], [1, 2], [10, 20, 30])


def table(*rows):
    return pd.DataFrame(rows, columns=["user", "item", "liked"])


def plain(model, log, ratings):
    fitted = clone(model).fit(Interactions.from_frame(log, rating="stars", min_rating=3))
    known = set(zip(log["user"], log["item"], strict=True))
    for user, rows in ratings.groupby("user"):
        rows = rows[[(user, item) not in known for item in rows["item"]]]
        if user in fitted.interactions_.users and rows["liked"].nunique() == 2:
            score_of = dict(zip(fitted.interactions_.items, fitted.scores(user)[0], strict=True))
            scores = [round(max(score_of.get(item, -1e6), -1e6), 12) for item in rows["item"]]
            yield user, roc_auc_score(rows["liked"], scores), ndcg_score([rows["liked"]], [scores], k=10)


@pytest.mark.parametrize("model", [Popularity(), Neighbours(2), EASE(3)], ids=repr)
@pytest.mark.parametrize("seed", range(3))
def test_it_agrees_with_a_plain_version(model, seed):
    rng = np.random.default_rng(seed)

    def pairs(n, n_items):
        drawn = {"user": rng.integers(20, size=n), "item": [f"i{i}" for i in rng.integers(n_items, size=n)]}
        return pd.DataFrame(drawn).drop_duplicates()

    log = pairs(160, 50).assign(stars=lambda rows: rng.integers(1, 6, len(rows)))
    train = Interactions.from_frame(log, rating="stars", min_rating=3)
    ratings = pairs(400, 60).assign(liked=lambda rows: rng.random(len(rows)) < 0.2)
    ratings = ratings[ratings["user"].isin(train.users)]

    found = scores_on_ratings({"model": model}, train, ratings)
    expected = list(plain(model, log, ratings))
    assert list(found) == ["method", "user", "auc", "ndcg10"]
    np.testing.assert_allclose(found[["user", "auc", "ndcg10"]], expected)
    assert found.attrs["left_out"] == {"unknown": 0, "one_class": ratings["user"].nunique() - len(expected)}
    assert summarise(found, metric="auc")["auc"].item() == pytest.approx(found["auc"].mean())
    assert not hasattr(model, "interactions_")


def test_unlisted_and_unknown_items_tie_at_the_bottom_and_still_earn_their_place():
    class ListsOne(Recommender):
        def learn(self, data):
            pass

        def score_new(self, liked):
            return np.tile([0, -5, -np.inf], (liked.shape[0], 1))

    found = scores_on_ratings({"one": ListsOne()}, TRAIN, table((1, 20, 0), (1, 30, 1), (1, 99, 0)))
    assert found["auc"].item() == 0.25
    assert found["ndcg10"].item() == pytest.approx((1 / np.log2(3) + 1 / np.log2(4)) / 2)


def test_features_let_a_model_rank_new_items():
    train = Interactions(np.kron(np.eye(2), np.ones((3, 2))), range(6), list("abcd"))
    features = pd.DataFrame({"jazz": [1, 1, 0, 0, 1, 0], "punk": [0, 0, 1, 1, 0, 1]}, list("abcdxy"))
    ratings = table((0, "x", True), (0, "y", False), (5, "x", False), (5, "y", True))
    assert scores_on_ratings({"ease": EASE(1)}, train, ratings)["auc"].tolist() == [0.5, 0.5]
    found = scores_on_ratings({"ease": EASE(1)}, train, ratings, item_features=features)
    assert found["auc"].tolist() == [1, 1]


def test_users_who_cannot_be_judged_are_counted():
    ratings = table((1, 20, 1), (1, 20, 1), (1, 30, 0), (2, 20, 1), (2, 30, 0), (3, 20, 1), (3, 30, 0))
    with pytest.warns(UserWarning, match="not in train are left out: 1 of 3"):
        found = scores_on_ratings(POPULARITY, TRAIN, ratings)
    assert found["user"].tolist() == [1]
    assert found.attrs["left_out"] == {"unknown": 1, "one_class": 1}


@pytest.mark.parametrize(
    ("ratings", "message"),
    [
        (table((1, 20, 5), (1, 30, 1)), "True and False"),
        (table((1, 20, "yes"), (1, 30, "no")), "True and False"),
        (table((1, 20, 1), (1, 30, None)), "missing value in row 1"),
        (table((1, 20, 1), (1, 20, 0)), "both likes and does not like item 20"),
        (table((1, "20", 1), (1, "30", 0)), "write 20"),
        (table(("1", 20, 1), ("1", 30, 0)), "write 1"),
        (table((1, 10, 1), (1, 30, 0)), "No user of ratings can be judged"),
        (table((7, 20, 1), (7, 30, 0)), "1 are not in train"),
        (table((1, 20, 1)).drop(columns="liked"), "the columns"),
        (table(), "with rows"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(ratings, message):
    with pytest.raises(ValueError, match=message):
        scores_on_ratings(POPULARITY, TRAIN, ratings)
