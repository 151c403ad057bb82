import numpy as np
import pytest
from sklearn.metrics import precision_score, recall_score

from pu_lib import pu_precision_recall

rng = np.random.default_rng(0)
y = rng.random(100_000) < 0.3
predicted = rng.random(len(y)) < np.where(y, 0.8, 0.2)


@pytest.mark.parametrize(("c", "tolerance"), [(1, 1e-12), (0.2, 0.015)])
def test_the_estimates_are_the_true_values_when_labels_fall_at_random(c, tolerance):
    s = y & (rng.random(len(y)) < c)
    truth = precision_score(y, predicted), recall_score(y, predicted)
    assert pu_precision_recall(s, predicted, y.mean()) == pytest.approx(truth, abs=tolerance)


@pytest.mark.parametrize(
    ("predicted", "expected"), [([0, 0, 0, 0], (0, 0)), ([1, 1, 1, 1], (0.5, 1)), ([1, -1, -1, -1], (1, 1))]
)
def test_the_extremes(predicted, expected):
    assert pu_precision_recall([1, 0, 0, 0], predicted, 0.5) == expected


@pytest.mark.parametrize(
    ("s", "predicted", "prior", "cause"),
    [
        ([0, 0], [1, 0], 0.5, "no labelled positive"),
        ([1, 0], [0.9, 0.2], 0.5, "predicted needs one flag"),
        (["a", "b"], [1, 0], 0.5, "s needs one flag"),
        ([1, 0], [1], 0.5, "2 rows"),
        ([1, 0], [1, 0], 38, "prior"),
    ],
)
def test_bad_input_names_its_cause(s, predicted, prior, cause):
    with pytest.raises(ValueError, match=cause):
        pu_precision_recall(s, predicted, prior)
