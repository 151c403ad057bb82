"""Each way of solving a merged training set, against the plain LS-SVM on the full one."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from pu_lib import BiasedLSSVM
from pu_study.paper1 import merged_rows


@pytest.mark.parametrize("few_columns", [62, 0], ids=["dense", "sparse"])
def test_every_route_gives_the_plain_scores(few_columns, monkeypatch):
    monkeypatch.setattr(merged_rows, "FEW_COLUMNS", few_columns)
    rng = np.random.default_rng(0)
    X, s = (rng.random((200, 8)) < 0.2).astype(float), rng.random(200) < 0.2
    training = np.arange(200) < 150
    merged = merged_rows.MergedRows.on_columns(csr_array(X.T), np.arange(8), s & training, ~s & training)
    assert merged.X.shape[0] < len(X)
    expected = BiasedLSSVM(0.9, 0.1).fit(X[training], s[training]).decision_function(X)
    assert merged.lssvm(0.9, 0.1) == pytest.approx(expected, abs=1e-7)
