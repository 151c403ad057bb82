"""Each learner against an outside implementation, or a case worked by hand."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge
from sklearn.metrics import mutual_info_score
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.svm import LinearSVC

from pu_lib import PEBL, BiasedLSSVM, CiKL, ElkanNoto, NeighbourCF, TwoStep, information_gain
from pu_lib.learners.elkan_noto import positive_weight
from pu_lib.learners.lssvm import solve_dual, solve_primal
from pu_lib.learners.pebl import first_negatives


def random_problem(n_rows, n_columns):
    rng = np.random.default_rng(n_rows)
    return (rng.random((n_rows, n_columns)) < 0.3).astype(float), np.arange(n_rows) % 4 == 0


@pytest.mark.parametrize("shape", [(60, 12), (12, 60)])
@pytest.mark.parametrize("costs", [(0.9, 0.1), (1, 1), (0.01, 100)])
def test_lssvm_equals_weighted_ridge_in_primal_and_dual(shape, costs):
    X, s = random_problem(*shape)
    targets, weights = np.where(s, 1.0, -1.0), np.where(s, *costs).astype(float)
    ridge = Ridge(alpha=1).fit(X, targets, sample_weight=weights)
    model = BiasedLSSVM(*costs).fit(csr_array(X), s)
    for w, b in (
        (model.coef_, model.intercept_),
        solve_primal(X, targets, weights),
        solve_dual(X, targets, weights),
    ):
        assert [*w, b] == pytest.approx([*ridge.coef_, ridge.intercept_], abs=1e-8)


@pytest.mark.parametrize("target", [1.0, -1.0])
def test_equations_15_and_16_as_printed_learn_nothing(target):
    w, b = solve_dual(random_problem(10, 4)[0], np.full(10, target), np.full(10, 0.9))
    assert [*w, b] == pytest.approx([0, 0, 0, 0, target], abs=1e-12)


def test_information_gain_is_mutual_information_in_bits():
    X, s = random_problem(80, 10)
    X = np.c_[X, np.zeros(80), np.ones(80), s]
    expected = [mutual_info_score(column, s) / np.log(2) for column in X.T]
    assert information_gain(csr_array(X), s) == pytest.approx(expected, abs=1e-11)


def test_cf_sums_the_cosines_of_the_nearest_columns():
    X, s = random_problem(200, 10)
    cosines = cosine_similarity(X.T, s[None, :]).ravel()
    nearest = np.argsort(cosines)[-3:]
    assert NeighbourCF(3).fit(X, s).decision_function(X) == pytest.approx(X[:, nearest] @ cosines[nearest])


def test_the_later_of_tied_neighbours_wins():
    assert NeighbourCF(1).fit([[1, 1, 0], [0, 0, 1]], [1, 0]).weights_.tolist() == [0, 1, 0]


@pytest.mark.filterwarnings("ignore:.*degenerate")
def test_two_step_warns_when_no_negative_is_reliable():
    with pytest.warns(UserWarning, match="no reliable negative"):
        model = TwoStep(BiasedLSSVM()).fit(np.ones((6, 2)), [1, 1, 1, 1, 1, 0])
    assert model.reliable_negatives_.sum() == 1


def test_elkan_noto_weights():
    assert positive_weight(np.array([0, 0.2, 0.5, 1]), c=0.5) == pytest.approx([0, 0.25, 1, 1])


def test_elkan_noto_refuses_an_estimator_without_probabilities():
    with pytest.raises(ValueError, match="predict_proba"):
        ElkanNoto(LinearSVC()).fit(*random_problem(20, 3))


def test_pebl_starts_from_the_fewest_positive_features_if_no_row_has_none():
    X, s = np.array([[1, 1], [1, 1], [1, 0], [0, 1], [1, 1]]), np.arange(5) < 2
    assert first_negatives(X, s).tolist() == [False, False, True, True, False]
    assert PEBL().fit(X, s).reliable_negatives_[2:4].all()


def test_cikl_prior_sets_both_lambdas():
    model = CiKL(prior=0.4).fit(*random_problem(40, 5))
    assert model.lambda1_ == model.lambda2_ == pytest.approx(0.6 * 40 / 30)


@pytest.mark.parametrize("lam", [0, 1])
@pytest.mark.filterwarnings("ignore:.*degenerate")
def test_cikl_keeps_a_negative_and_its_labels_at_the_extremes(lam):
    X, s = random_problem(40, 5)
    labels = CiKL(lam, lam, rho=1).fit(X, s).labels_
    assert labels[s].all()
    assert (~labels).sum() == (30 if lam else 1)


def test_cikl_reads_ratings_only_where_labelled_and_one_level_is_single_class():
    X, s = random_problem(80, 6)
    stars = 3.0 + np.arange(80) % 3

    def labels(ratings):
        return CiKL(rho=0.5).fit(X, s, ratings=ratings).labels_.tolist()

    assert labels(stars) == labels(np.where(s, stars, np.nan)) != labels(None)
    assert labels(np.full(80, 4)) == labels(None)
    with pytest.raises(ValueError, match="ratings is NaN"):
        labels(np.full(80, np.nan))
