import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy.sparse import csr_array

from pu_lib._common import floor_share
from pu_lib.evaluation.hold_out import hide_share
from pu_lib.evaluation.per_user import stratified_folds


@given(arrays(bool, st.integers(3, 40)), st.integers(2, 5), st.integers(0, 99))
def test_folds_are_even_in_size_and_in_each_class(s, n_folds, seed):
    folds = stratified_folds(s, n_folds, np.random.default_rng(seed))
    for part in folds, folds[s], folds[~s]:
        assert np.ptp(np.bincount(part, minlength=n_folds)) <= 1
    assert (folds == stratified_folds(s, n_folds, np.random.default_rng(seed))).all()


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=15)), st.integers(0, 99))
def test_hiding_parts_each_row_and_leaves_the_input_alone(dense, seed):
    matrix = csr_array(dense.astype(float))
    kept, hidden = hide_share(matrix, 0.2, np.random.default_rng(seed))
    assert ((kept + hidden).toarray() == dense).all()
    assert (hidden.sum(axis=1) == dense.sum(axis=1) // 5).all()
    assert (matrix.toarray() == dense).all()


def test_a_floor_is_guarded_against_rounding():
    assert floor_share(0.29, 100) == 29
