import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.sparse import csr_array
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression

from pu_lib import (
    ALS,
    BPR,
    EASE,
    Interactions,
    LSSVMRecommender,
    NeighbourCF,
    Neighbours,
    Popularity,
    Recommender,
    compare,
    cross_validate_users,
    evaluate,
    hold_out,
    ndcg_at,
    precision_recall_at,
    scores_by_user,
    summarise,
)
from pu_lib.evaluation.intervals import interval
from pu_lib.evaluation.ranking import list_quality
from pu_study.paper1.protocol import cross_validate
from pu_study.simulated import simulated_delicious, simulated_lastfm, simulated_movielens, taste_groups

DATA = taste_groups(60, 300, 3, 1.0, (10, 30), seed=0)
SPLIT = hold_out(DATA)
RATINGS = simulated_movielens(40, 300).ratings
RATED = Interactions.from_frame(RATINGS, rating="rating", min_rating=3.5, time="timestamp")


@pytest.mark.parametrize("width", [7, 60, 1401])
@pytest.mark.parametrize("layout", "CF")
def test_the_quality_of_many_lists_is_that_of_each(width, layout):
    rng = np.random.default_rng(width)
    scores = np.where(rng.random((30, width)) < 0.2, -np.inf, rng.integers(width // 2, size=(30, width)))
    hidden = (rng.random(scores.shape) < 0.3) | (np.arange(width) == 0)
    expected = [
        (ndcg_at(h, s, 10), precision_recall_at(h, s, 20)[1]) for h, s in zip(hidden, scores, strict=True)
    ]
    assert list_quality(np.asarray(scores, order=layout), csr_array(hidden)) == pytest.approx(
        np.array(expected)
    )


class Given(Recommender):
    def __init__(self, table):
        self.table = table

    def learn(self, data):
        pass

    def score_known(self, rows):
        return self.table[rows]


def plain_popularity10(scores, like_counts):
    """Fill ten places from the best score down. The places that a tie fills get its mean like count."""
    places = []
    for score in sorted(set(scores) - {-np.inf}, reverse=True):
        tied = like_counts[scores == score]
        places += [tied.mean()] * len(tied)
    return np.mean(places[:10]) if places else np.nan


@pytest.mark.parametrize("n_levels", [1, 20, 10**6])
def test_popularity10_is_the_plain_one_with_ties_and_with_short_and_empty_lists(n_levels):
    train = SPLIT.train
    table = np.random.default_rng(0).integers(n_levels, size=train.matrix.shape).astype(float)
    table[0], table[1, 6:] = -np.inf, -np.inf
    unrated = np.where(train.matrix.toarray(), -np.inf, table)
    plain = [plain_popularity10(scores, train.matrix.sum(axis=0)) for scores in unrated]

    found = evaluate(Given(table).fit(train), SPLIT)["popularity10"]
    assert found.tolist() == pytest.approx(plain, nan_ok=True)
    assert found.isna().sum() == 1
    summary = summarise(scores_by_user({"given": Given(table)}, SPLIT), metric="popularity10")
    assert summary["popularity10"][0] == pytest.approx(np.nanmean(plain))
    assert summary["users"][0] == len(plain) - 1


def test_minus_infinity_gets_no_credit_and_a_low_score_does():
    assert ndcg_at([0, 1], [1, -np.inf], 10) == 0
    assert ndcg_at([0, 1], [1, -1e9], 10) == pytest.approx(1 / np.log2(3))


def test_compare_gives_paired_intervals_and_leaves_the_models_unfitted():
    models = {"popularity": Popularity(), "ease": EASE(10)}
    table = compare(models, SPLIT).set_index("method")
    assert not hasattr(models["ease"], "interactions_")
    first, second = (evaluate(model.fit(SPLIT.train), SPLIT)["ndcg10"] for model in models.values())
    assert table["ndcg10"].tolist() == pytest.approx([first.mean(), second.mean()])
    assert table.loc["ease", ["gap_low", "gap_high"]].tolist() == pytest.approx(
        stats.ttest_rel(second, first).confidence_interval()
    )


def test_intervals_over_seven_users_cover_the_mean():
    samples = np.random.default_rng(0).beta(5, 2, (1500, 7))
    bounds = pd.DataFrame(interval("x", sample) for sample in samples)
    assert 0.93 < ((bounds["x_low"] < 5 / 7) & (bounds["x_high"] > 5 / 7)).mean() < 0.97


def test_by_time_hides_each_users_latest_rows_dislikes_too():
    split = hold_out(RATED, by="time", share=0.25)
    rows = RATINGS[RATINGS["user"].isin(RATED.users)]
    size = rows.groupby("user")["item"].transform("size")
    late = rows["timestamp"] >= size - size // 4
    assert split.train.matrix.nnz == (~late & (rows["rating"] >= 3.5)).sum()
    assert split.hidden.nnz + split.dropped == (late & (rows["rating"] >= 3.5)).sum()
    assert set(zip(split.train.log["user"], split.train.log["item"], strict=True)) == set(
        zip(rows["user"][~late], rows["item"][~late], strict=True)
    )


def test_times_and_strengths_do_not_change_a_random_split():
    plain, more = (Interactions.from_frame(RATINGS, **options) for options in ({}, {"strength": "rating"}))
    assert (hold_out(plain, 3).hidden != hold_out(more, 3).hidden).nnz == 0


def test_cross_validation_is_the_studys_and_takes_any_model():
    data = simulated_lastfm()
    users = data.users[:2]
    for cure in False, True:
        pd.testing.assert_frame_equal(
            cross_validate_users({"cf": NeighbourCF()}, data, users=users, cure_catalogue=cure),
            cross_validate(data, users, {"cf": NeighbourCF()}, cure_catalogue=cure),
        )
    others = {"forest": RandomForestClassifier(3, random_state=0), "line": LinearRegression()}
    scores = cross_validate_users(others, data, n_users=2)
    assert len(scores) == 2 * 2 * 3 and (scores.groupby("method")["precision"].mean() > 0.1).all()


class WrongShape(Recommender):
    def learn(self, data):
        pass

    def score_new(self, liked):
        return np.ones(liked.shape[1])


class NotANumber(WrongShape):
    def score_new(self, liked):
        return np.full(liked.shape, np.nan)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: hold_out(RATINGS), "from_frame"),
        (lambda: hold_out(DATA, share=1), "share"),
        (lambda: hold_out(DATA, share=0), "share"),
        (lambda: hold_out(DATA, "seed"), "random_state"),
        (lambda: hold_out(DATA, by="user"), "by must"),
        (lambda: hold_out(DATA, by="time"), "time="),
        (lambda: evaluate(Popularity(), SPLIT), "not fitted"),
        (lambda: evaluate(Popularity().fit(DATA), SPLIT), "other data than split.train"),
        (lambda: evaluate(Popularity().fit(DATA), DATA), "split must"),
        (lambda: compare({"p": Popularity()}, hold_out(DATA, share=0.01)), "hides no like"),
        (lambda: compare([Popularity()], SPLIT), "models must"),
        (lambda: compare({"p": Popularity}, SPLIT), r"models\['p'\]"),
        (lambda: compare({"p": NeighbourCF()}, SPLIT), "Recommender"),
        (lambda: compare({"p": WrongShape()}, SPLIT), "WrongShape gave scores of shape"),
        (lambda: compare({"p": NotANumber()}, SPLIT), "NaN"),
        (lambda: cross_validate_users({"cf": NeighbourCF()}, DATA), "min_positives"),
        (lambda: cross_validate_users({"cf": Popularity()}, DATA), "classifier"),
        (lambda: cross_validate_users({"cf": NeighbourCF()}, DATA, users="nobody"), "'nobody'"),
        (lambda: Interactions.from_frame(RATINGS, min_rating=4), "rating="),
        (lambda: Interactions.from_frame(RATINGS, strength="timestamp"), "above 0"),
        (lambda: Interactions.from_frame(RATINGS.astype(str), time="timestamp"), "to_datetime"),
    ],
)
def test_bad_input_is_refused_by_name(call, cause):
    with pytest.raises((ValueError, TypeError, NotFittedError), match=cause):
        call()


@pytest.mark.parametrize(
    "model",
    [Popularity(), Neighbours(), EASE(), LSSVMRecommender(0.1, 0.03), ALS(8), BPR(factors=8)],
    ids=str,
)
def test_no_recommender_lists_what_a_user_has_rated(model):
    if isinstance(model, ALS | BPR):
        pytest.importorskip("implicit")
    # With features, items that were only ever disliked join the catalogue too.
    features = pd.DataFrame({"flag": 1}, index=range(1, 301))
    lists = model.fit(RATED, features).recommend(n=300, exclude=[7, "no such item"])
    assert len(lists) > 1000 and lists.merge(RATINGS).empty and 7 not in set(lists["item"])


class LeastPopular(NeighbourCF):
    def decision_function(self, X):
        return -X.sum(axis=1)


def test_the_catalogue_leaks_only_if_the_papers_protocol_is_asked_for():
    control, data = {"control": LeastPopular()}, simulated_delicious()
    cured, leaky = (
        cross_validate_users(control, data, n_users=5, **options).query("n == 5")["precision"].mean()
        for options in ({}, {"cure_catalogue": False})
    )
    assert cured < 0.02 and leaky > 0.9


def test_the_interval_of_a_share_stays_between_0_and_1_and_that_of_a_gap_need_not():
    assert interval("recall", [1, 1, 0.5])["recall_high"] == 1 and interval("f1", [0, 0, 0.5])["f1_low"] == 0
    assert interval("gap", [0, 0, 0.5])["gap_low"] < 0
