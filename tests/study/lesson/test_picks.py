import pandas as pd

from pu_lib import Interactions
from pu_study.lesson import find_picks

TITLES = pd.Series(
    ["Heat (1972)", "Heat (1995)", "Matrix, The (1999)", "Unloved (2009)", "1917 (2019)", "Ke$ha <b>"],
    index=[10, 20, 30, 40, 50, 60],
)
LIKES = Interactions([[1, 1, 1, 1, 1], [0, 1, 0, 0, 0]], ["ann", "bo"], [10, 20, 30, 50, 60])


def test_five_titles_give_five_picks_in_their_order_and_each_match_is_shown(capsys):
    written = ["the matrix", "heat 1972", "heat", 1917, "ke$ha"]
    assert find_picks(written, TITLES, LIKES) == [30, 10, 20, 50, 60]
    shown = capsys.readouterr().out
    assert '"the matrix" is Matrix, The (1999).' in shown
    assert '"heat" is Heat (1995).\n    Other matches: Heat (1972)' in shown
    assert "Ke$ha <b>" in shown


def test_a_title_that_cannot_be_used_is_left_out_with_the_reason(capsys):
    assert find_picks(["matrix", "Matrix", "unloved", "zzzzz", " "], TITLES, LIKES) == [30]
    _, again, unloved, unknown, blank = capsys.readouterr().out.splitlines()
    assert "again" in again and "No known user likes it" in unloved
    assert "matches no title" in unknown and "matches no title" in blank


def test_one_title_needs_no_list():
    assert find_picks("matrix", TITLES, LIKES) == [30]
