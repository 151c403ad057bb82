"""The shared solver against each user's own dense weighted Ridge."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge

from pu_lib import Interactions, LSSVMRecommender, NeighbourCF, Neighbours, load_lastfm
from pu_lib.recommenders.ease import EASE

COSTS = st.sampled_from([0.01, 0.1, 0.9, 10, 100])
SIZES = st.sampled_from([0, 3, 2000])


def interactions(A):
    return Interactions(A, range(A.shape[0]), range(A.shape[1]))


def ridge_scores(X, own, c_pos, c_neg, weight=1):
    return Ridge(alpha=1).fit(X, 2 * own - 1, sample_weight=np.where(own, c_pos, c_neg) * weight).predict(X)


def awkward_matrix(n_users, n_items, seed):
    """With duplicate users, and users who have no item, one item and all items."""
    A = np.random.default_rng(seed).random((n_users, n_items)) < 0.3
    return np.vstack([A, A[0], np.zeros(n_items), np.eye(n_items)[0], np.ones(n_items)])


@given(st.integers(1, 12), st.integers(2, 24), st.integers(0, 999), COSTS, COSTS, SIZES, SIZES)
@example(3, 21, 0, 0.01, 10, 0, 0)
@example(3, 21, 0, 10, 0.01, 0, 0)
@example(3, 21, 0, 10, 10, 0, 0)
@example(3, 21, 0, 100, 10, 0, 0)
@example(3, 21, 0, 0.01, 100, 0, 0)
@example(3, 21, 0, 100, 100, 0, 0)
def test_known_and_new_users_on_both_sides(n_users, n_items, seed, c_pos, c_neg, cached, few):
    A = awkward_matrix(n_users, n_items, seed)
    with patch.multiple("pu_lib.recommenders.hat_matrix", CACHED_ITEMS=cached, FEW_ITEMS=few):
        model = LSSVMRecommender(c_pos, c_neg).fit(interactions(A))
        scores = model.scores()
    expected = [ridge_scores(np.delete(A, user, 0).T, own, c_pos, c_neg) for user, own in enumerate(A)]
    assert np.abs(scores - expected).max() < (1e-8 if c_neg <= 10 else 1e-6)  # see docs/recommenders.md

    new = (np.arange(n_items) % 3 == 0).astype(float)
    listed = model.recommend_new(np.flatnonzero(new), n=n_items, popularity_weight=0)
    assert len(listed) == (new == 0).sum()
    assert np.abs(listed["score"] - ridge_scores(A.T, new, c_pos, c_neg)[listed["item"]]).max() < 1e-8


@pytest.mark.parametrize("shape", [(6, 40), (40, 15)])
@pytest.mark.parametrize("largest_block", [2, 2000])
def test_scaling_weighting_and_the_path_for_heavy_users(shape, largest_block, monkeypatch):
    monkeypatch.setattr("pu_lib.recommenders.shared_lssvm.LARGEST_BLOCK", largest_block)
    monkeypatch.setattr("pu_lib.recommenders.gram.BLOCK", 4)
    monkeypatch.setattr("pu_lib.recommenders.base.SCORES_PER_BATCH", 3000)
    A = awkward_matrix(*shape, seed=1)
    counts = A.sum(axis=0)
    model = LSSVMRecommender(0.9, 0.1, popularity_scaling=0.3, popularity_weighting=0.2).fit(interactions(A))
    expected = [
        ridge_scores((np.delete(A, user, 0) / counts**0.3).T, own, 0.9, 0.1, counts**0.2)
        for user, own in enumerate(A)
    ]
    assert np.abs(model.scores() - expected).max() < 1e-8


@pytest.mark.parametrize("shape", [(9, 40), (20, 15)])
@pytest.mark.parametrize(("batch", "together"), [(1, 1), (2, 3), (5, 400)])
def test_users_get_their_own_scores_however_they_are_grouped(shape, batch, together, monkeypatch):
    monkeypatch.setattr("pu_lib.recommenders.base.SCORES_PER_BATCH", 1000 * batch)
    monkeypatch.setattr("pu_lib.recommenders.lssvm_design.SOLVED_TOGETHER", together)
    A = awkward_matrix(*shape, seed=3)
    users = [*np.random.default_rng(0).permutation(len(A)), 0]
    expected = np.array([ridge_scores(np.delete(A, user, 0).T, A[user], 0.9, 0.1) for user in users])
    model = LSSVMRecommender(0.9, 0.1).fit(interactions(A))
    assert model.scores(users) == pytest.approx(expected, abs=1e-9)
    assert model.score_known(np.array(users)) == pytest.approx(expected, abs=1e-9)
    assert model.score_known(np.arange(0)).shape == model.scores([]).shape == (0, shape[1])


def test_a_real_listener(real_data):
    data = load_lastfm()
    A = data.matrix.toarray()
    scores = LSSVMRecommender(0.9, 0.1).fit(data).scores(data.users[:1])[0]
    assert np.abs(scores - ridge_scores(A[1:].T, A[0], 0.9, 0.1)).max() < 1e-8


@pytest.mark.parametrize("shape", [(6, 20), (20, 6)])
def test_ease_is_a_ridge_for_each_item(shape):
    A = awkward_matrix(*shape, seed=2)
    others = [np.delete(A, item, 1) for item in range(A.shape[1])]
    expected = [
        Ridge(5, fit_intercept=False).fit(X, own).predict(X) for X, own in zip(others, A.T, strict=True)
    ]
    assert np.abs(EASE(5).fit(interactions(A)).scores().T - expected).max() < 1e-10


@pytest.mark.filterwarnings("ignore:.*fit is degenerate")
@pytest.mark.parametrize("k", [1, 4, 500])
@pytest.mark.parametrize("overlaps_per_batch", [1, 200, 10**6])
def test_neighbours_are_those_of_a_classifier_for_each_user_ties_included(k, overlaps_per_batch, monkeypatch):
    monkeypatch.setattr("pu_lib.recommenders.baselines.OVERLAPS_PER_BATCH", overlaps_per_batch)
    A = awkward_matrix(60, 8, seed=5)
    model = Neighbours(k).fit(interactions(A))
    known, new = model.scores(), model.score_new(csr_array(A))
    for user in np.flatnonzero(A.any(axis=1) & ~A.all(axis=1)):
        for found, X in (known, np.delete(A, user, 0).T), (new, A.T):
            plain = X @ NeighbourCF(k).fit(X, A[user]).weights_
            assert found[user] == pytest.approx(np.where(plain > 0, plain, -np.inf))
    assert (known[~A.any(axis=1)] == -np.inf).all()


@pytest.mark.parametrize("model", [LSSVMRecommender(0.9, 0.1), EASE(5), Neighbours(3)])
def test_a_stored_zero_is_no_like(model):
    model.fit(interactions(awkward_matrix(6, 20, seed=4)))
    liked = csr_array(np.eye(20)[[2]] + np.eye(20)[[5]])
    liked[0, 5] = 0
    assert liked.nnz == 2
    assert model.score_new(liked) == pytest.approx(model.score_new(csr_array(liked.toarray())))
