import numpy as np

from pu_lib import Interactions, Neighbours


def test_the_sparse_and_the_dense_sum_give_the_same_scores(monkeypatch):
    likes = np.random.default_rng(0).random((60, 40)) < 0.2
    model = Neighbours(5).fit(Interactions(likes, range(60), range(40)))
    dense = model.score_known(np.arange(60))
    monkeypatch.setattr("pu_lib.recommenders.baselines.FEW_NEIGHBOURS", 1)
    assert np.isfinite(dense).any() and np.array_equal(model.score_known(np.arange(60)), dense)
