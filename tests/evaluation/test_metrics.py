from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import ndcg_score

from pu_lib import precision_recall_at
from pu_lib.evaluation.metrics import f_measure, ndcg_at

candidates = st.lists(st.tuples(st.booleans(), st.integers(0, 3)), min_size=2, max_size=6)


@pytest.mark.parametrize(
    ("relevant", "scores", "n", "expected"),
    [
        ([1, 0, 1, 1], [4, 3, 2, 1], 2, (1 / 2, 1 / 3)),
        ([1, 0], [2, 1], 5, (1 / 5, 1)),
        ([0, 0], [2, 1], 1, (0, 0)),
        ([1, 0, 0, 0], [7, 7, 7, 7], 2, (1 / 4, 1 / 2)),
        ([1, -1], [0.1 + 0.2, 0.3], 1, (1 / 2, 1 / 2)),
        ([1, 1], [1, -np.inf], 2, (1 / 2, 1 / 2)),
    ],
)
def test_cases_worked_by_hand(relevant, scores, n, expected):
    assert precision_recall_at(relevant, scores, n) == pytest.approx(expected)


@given(candidates, st.integers(1, 7))
def test_ties_count_as_the_average_over_all_orders(pairs, n):
    hits = np.mean(
        [sum(hit for hit, _ in sorted(order, key=lambda pair: -pair[1])[:n]) for order in permutations(pairs)]
    )
    relevant, scores = zip(*pairs, strict=True)
    assert precision_recall_at(relevant, scores, n) == pytest.approx((hits / n, hits / max(sum(relevant), 1)))


@given(candidates, st.integers(1, 7))
def test_ndcg_equals_scikit_learns(pairs, n):
    relevant, scores = zip(*pairs, strict=True)
    assert ndcg_at(relevant, scores, n) == pytest.approx(ndcg_score([relevant], [scores], k=n))


@given(candidates, st.randoms(use_true_random=False))
def test_reordering_the_items_changes_no_metric(pairs, random):
    before, after = list(zip(*pairs, strict=True)), list(zip(*random.sample(pairs, len(pairs)), strict=True))
    assert precision_recall_at(*before, 2) == pytest.approx(precision_recall_at(*after, 2))
    assert ndcg_at(*before, 2) == pytest.approx(ndcg_at(*after, 2))


@pytest.mark.parametrize(
    ("relevant", "scores", "n", "cause"),
    [
        ([1], [1, 2], 1, "shapes"),
        ([1, 0], [np.nan, 1], 1, "NaN"),
        ([3, 7], [1, 2], 1, "flag"),
        ([1], [1], 0, "n must"),
    ],
)
def test_bad_input_names_its_cause(relevant, scores, n, cause):
    with pytest.raises(ValueError, match=cause):
        precision_recall_at(relevant, scores, n)


def test_f_measure():
    assert f_measure(np.array([0.5, 0]), np.array([1, 0])) == pytest.approx([2 / 3, 0])
