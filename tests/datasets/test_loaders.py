import pandas as pd
import pytest

from pu_lib import Interactions, load_artist_names, load_delicious, load_lastfm, load_movielens
from pu_study.simulated import simulated_lastfm


def test_lastfm(real_data):
    data = load_lastfm()
    assert (data.matrix.shape, data.matrix.nnz) == ((1889, 17503), 92198)
    names = load_artist_names()
    assert len(names) == 17632 and {"Ke$ha", "Björk", '"Weird Al" Yankovic'} <= set(names)


def test_play_counts_come_on_request_with_the_same_likes(real_data):
    for load in load_lastfm, simulated_lastfm:
        plain, counted = load(), load(plays=True)
        assert plain.strengths is None and (plain.matrix != counted.matrix).nnz == 0
        assert counted.strengths.nnz == plain.matrix.nnz and counted.strengths.data.min() >= 2


def test_delicious(real_data):
    data = load_delicious()
    assert (data.matrix.shape, data.matrix.nnz) == ((1867, 69223), 104799)


def test_movielens(real_data):
    data = load_movielens()
    assert (len(data.ratings), data.genres.shape, data.titles[1]) == (100836, (9742, 19), "Toy Story (1995)")


def test_a_loader_never_substitutes_data():
    with pytest.raises(OSError, match="by hand"):
        load_lastfm()


@pytest.mark.parametrize(
    ("columns", "cause"),
    [({"user": [1]}, "no column 'item'"), ({"user": [1, None], "item": [1, 2]}, "missing id in row 1")],
)
def test_a_bad_frame_names_its_cause(columns, cause):
    with pytest.raises(ValueError, match=cause):
        Interactions.from_frame(pd.DataFrame(columns))


def test_a_pair_repeated_many_times_counts_once():
    assert Interactions.from_frame(
        pd.DataFrame({"user": [1] * 256, "item": 2})
    ).matrix.toarray().tolist() == [[1]]
