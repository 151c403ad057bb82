import pandas as pd
import pytest

from pu_lib import Interactions, LSSVMRecommender, Popularity
from pu_lib.datasets.interactions import first_rows


def test_a_like_has_the_time_of_its_earliest_liking_row():
    rows = [("x", 1, 10), ("x", 5, 40), ("x", 4, 30), ("y", 2, 25), ("y", 1, 20), ("z", 5, 5), ("z", 1, 1)]
    frame = pd.DataFrame(rows, columns=["item", "stars", "day"], index=[7] * 7).assign(user="a", plays=2)
    data = Interactions.from_frame(frame, rating="stars", min_rating=4, time="day", strength="plays")
    pairs = first_rows(data.log)[["item", "like", "time"]]
    assert pairs.to_numpy().tolist() == [["x", True, 30], ["y", False, 20], ["z", True, 5]]
    assert data.strengths.toarray().tolist() == [[4, 2]] and data.dislikes.nnz == 0


def test_ratings_need_a_threshold_and_the_lowest_makes_every_row_a_like():
    frame = pd.DataFrame({"user": "a", "item": list("xyz"), "stars": [0.5, 3, 5]})
    with pytest.raises(ValueError, match=r"from 0\.5 to 5.*min_rating.*With 0\.5, every row"):
        Interactions.from_frame(frame, rating="stars")
    assert Interactions.from_frame(frame, rating="stars", min_rating=0.5).matrix.nnz == 3


def test_a_user_with_only_dislikes_is_not_called_unknown():
    frame = pd.DataFrame({"user": ["fan", "grump"], "item": "x", "stars": [5, 1]})
    with pytest.raises(ValueError, match="'grump' has rows but no like"):
        Popularity().fit(Interactions.from_frame(frame, rating="stars", min_rating=4)).recommend("grump")


@pytest.mark.parametrize(
    ("users", "asked", "message"),
    [
        (["1", "2"], 1, r"Unknown user: 1\. The ids are text \(str\), not int: write '1'"),
        (["1", "2"], 3, r"text \(str\), not int, and look like \['1', '2'\]"),
        ([1, 2], "1", r"Unknown user: '1'\. The ids are numbers \(int64\), not text \(str\): write 1\."),
        ([1, 2], 3, r"Unknown user: 3\. Known ids look like \[1, 2\]"),
    ],
)
def test_an_id_of_the_wrong_type_is_called_that(users, asked, message):
    model = Popularity().fit(Interactions.from_frame(pd.DataFrame({"user": users, "item": ["x", "y"]})))
    with pytest.raises(ValueError, match=message):
        model.recommend(asked)


LOG = pd.DataFrame({"user": list("aabb"), "item": list("xyyz"), "like": [True, False, True, True]})
MATRIX = [[1, 0, 0], [0, 1, 1]]


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (LOG.iloc[1:], "user 'a' and item 'x'"),
        (LOG.assign(like=True), "user 'a' and item 'y'"),
        (LOG.assign(like=[True, False, True, False]), "user 'b' and item 'z'"),
        (LOG.assign(item=list("xxyz")), "user 'a' and item 'x'"),
        (LOG.iloc[[0, 1, 1, 2, 3]], "repeats a pair, as at user 'a' and item 'y'"),
        (LOG.assign(user=[1, 1, 2, 2]), "contradicts"),
        (LOG.assign(like=[1, 0, 1, 1]), "True or False"),
        (LOG.drop(columns="like"), "user, item and like"),
    ],
)
def test_a_log_that_contradicts_the_matrix_is_refused(log, cause):
    with pytest.raises(ValueError, match=cause):
        Interactions(MATRIX, list("ab"), list("xyz"), log=log)


def test_a_part_of_the_matrix_may_keep_the_whole_log():
    part = Interactions([[1, 0], [0, 1]], list("ab"), list("xy"), log=LOG)
    assert part.dislikes.toarray().tolist() == [[0, 1], [0, 0]]
    features = pd.DataFrame({"jazz": [1, 0, 1]}, list("xyz"))
    assert sorted(LSSVMRecommender(1, 1).fit(part, features).recommend("b")["item"]) == ["x", "z"]
