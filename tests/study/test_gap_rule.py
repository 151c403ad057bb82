import pandas as pd
import pytest

from pu_study.intervals import judge_gap

RIVAL = pd.Series([0.1, 0.2, 0.3, 0.2], index=list("abcd"))
NOISE = pd.Series([0.001, -0.001, 0.001, -0.001], index=list("abcd"))


@pytest.mark.parametrize(
    ("lead", "by_search", "verdict"),
    [
        (0.011, [0.01, 0.02, 0.003], "real"),
        (0.009, [0.01, 0.02, 0.003], "real but small"),
        (-0.011, [-0.01, -0.02], "real"),
        (-0.009, [-0.01, -0.02], "real but small"),
        (0.05, [0.1, 0.1, -0.001], "not shown"),
        (0.05, [0.1, 0.0], "not shown"),
        (0.001, [0.001, 0.001], "not shown"),
        (0.011, [], "real (one search)"),
        (0.009, [0.009], "real but small (one search)"),
        (0.001, [], "not shown (one search)"),
    ],
)
def test_a_gap_needs_its_interval_and_every_search(lead, by_search, verdict):
    found = judge_gap(RIVAL + NOISE + lead, RIVAL, by_search)
    assert found["verdict"] == verdict
    assert found["gap"] == pytest.approx(lead)
    assert found["share"] == pytest.approx(abs(lead) / 0.2)


def test_users_are_paired_by_name_and_those_with_one_score_are_left_out():
    scores = pd.concat([(RIVAL + NOISE + 0.02)[::-1], pd.Series({"e": 1.0})])
    found = judge_gap(scores, pd.concat([RIVAL, pd.Series({"f": 1.0})]))
    assert found["gap"] == pytest.approx(0.02)
    assert found["gap_high"] - found["gap_low"] < 0.004
    assert found["share"] == pytest.approx(0.1)


def test_one_user_shows_nothing():
    assert judge_gap(RIVAL[:1] + 0.5, RIVAL[:1])["verdict"] == "not shown (one search)"
