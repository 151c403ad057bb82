import pandas as pd
import pytest

from pu_lib import Interactions, Popularity


def test_a_like_has_the_time_of_its_earliest_liking_row():
    rows = [("x", 1, 10), ("x", 5, 40), ("x", 4, 30), ("y", 2, 25), ("y", 1, 20), ("z", 5, 5), ("z", 1, 1)]
    frame = pd.DataFrame(rows, columns=["item", "stars", "day"], index=[7] * 7).assign(user="a", plays=2)
    log = Interactions.from_frame(frame, rating="stars", min_rating=4, time="day", strength="plays").log
    assert log.drop(columns="user").to_numpy().tolist() == [
        ["x", True, 4, 30],
        ["y", False, 0, 20],
        ["z", True, 2, 5],
    ]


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
