import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV

from pu_lib import BiasedLSSVM, CiKL, ElkanNoto, estimate_prior, lee_liu_scorer


def gaussians(distance, seed, n=2000):
    rng = np.random.default_rng(seed)
    y = rng.random(n) < 0.4
    return rng.normal(size=(n, 2)) + distance * y[:, None] / np.sqrt(2), y & (rng.random(n) < 0.3), y


@pytest.mark.parametrize(("method", "tolerance"), [("bbe", 0.03), ("elkan_noto", 0.1), ("tice", 0.1)])
def test_far_gaussians_give_the_true_prior(method, tolerance):
    samples = [gaussians(6, seed) for seed in range(5)]
    assert np.mean([abs(estimate_prior(X, s, method, 0) - y.mean()) for X, s, y in samples]) < tolerance


@pytest.mark.parametrize("method", ["bbe", "elkan_noto", "tice"])
def test_the_estimate_is_seeded_and_in_range_even_on_noise(method):
    X, s, _ = gaussians(0, 0, n=200)
    estimate = estimate_prior(X, s, method, random_state=3)
    assert s.mean() <= estimate <= 1
    assert estimate_prior(X, s, method, random_state=np.int64(3)) == estimate
    assert estimate_prior(csr_array(X), np.where(s, 1, -1), method, random_state=3) == pytest.approx(estimate)


def test_an_unknown_method_lists_the_known_ones():
    with pytest.raises(ValueError, match="tice"):
        estimate_prior([[0], [1]], [0, 1], "km2")


@pytest.mark.parametrize("prior", [0.2, 0.5, 0.8])
def test_automatic_lambda_on_data_that_fits_its_model(prior):
    rng = np.random.default_rng(0)
    y = rng.random(2000) < prior
    X = rng.random((2000, 16)) < np.where(y[:, None] == (np.arange(16) < 8), 0.75, 0.25)
    s = y & (rng.random(2000) < 0.3)
    assert CiKL("auto", "auto", random_state=0).fit(X, s).lambda1_ == pytest.approx(1 - y[~s].mean(), abs=0.1)


@pytest.mark.filterwarnings("ignore:.*degenerate")
def test_lee_and_liu_pick_a_better_model_than_accuracy():
    X, s, y = gaussians(3, 0)
    by_accuracy, by_lee_liu = (
        f1_score(
            y, GridSearchCV(BiasedLSSVM(), {"c_pos": [0.1, 1, 50]}, scoring=scoring).fit(X, s).predict(X)
        )
        for scoring in ("accuracy", lee_liu_scorer)
    )
    assert by_accuracy < 0.3 and by_lee_liu > 0.85


@pytest.mark.parametrize(
    "estimate",
    [
        lambda X, s: estimate_prior(X, s, "bbe"),
        lambda X, s: estimate_prior(X, s, "elkan_noto"),
        lambda X, s: estimate_prior(X, s, "tice", random_state=0),
        lambda X, s: s.mean() / ElkanNoto().fit(X, s).label_frequency_,
    ],
    ids=["bbe", "elkan_noto", "tice", "ElkanNoto"],
)
def test_rows_sorted_by_class_give_the_estimate_of_shuffled_rows(estimate):
    X, s, y = gaussians(4, 0)
    order = np.argsort(y, kind="stable")
    assert estimate(X[order], s[order]) == pytest.approx(estimate(X, s), abs=0.025)
