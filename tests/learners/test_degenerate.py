"""A useless fit warns, and a healthy one does not."""

import warnings

import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from pu_lib import (
    NNPU,
    PEBL,
    SAREM,
    BaggingPU,
    BiasedLSSVM,
    CiKL,
    ElkanNoto,
    NeighbourCF,
    RankAndRelabel,
    TwoStep,
)
from pu_lib.learners.support.degenerate import DegenerateFitWarning

rng = np.random.default_rng(0)
y = rng.random(400) < 0.4
s = y & (rng.random(400) < 0.4)
flags = (rng.random((400, 12)) < np.where(y[:, None] == (np.arange(12) < 6), 0.8, 0.15)).astype(float)
clouds = rng.normal(size=(400, 12)) + y[:, None]

FOR_ANY_TABLE = [
    BiasedLSSVM(),
    ElkanNoto(),
    NNPU(),
    BaggingPU(n_estimators=3, random_state=0),
    RankAndRelabel(),
    SAREM(propensity_columns=[0]),
]
FOR_FLAGS = [NeighbourCF(3), TwoStep(LogisticRegression()), PEBL(), CiKL()]


@pytest.mark.parametrize("learner", FOR_ANY_TABLE + FOR_FLAGS, ids=str)
def test_columns_that_say_nothing_warn(learner):
    with pytest.warns(DegenerateFitWarning, match=f"{type(learner).__name__}'s fit is degenerate"):
        learner.fit(np.ones((400, 3)), s)


@pytest.mark.parametrize("learner", FOR_ANY_TABLE + FOR_FLAGS, ids=str)
def test_a_healthy_fit_is_silent(learner):
    with warnings.catch_warnings(action="error"):
        learner.fit(flags, s)
        if learner in FOR_ANY_TABLE:
            learner.fit(clouds, s)


@pytest.mark.parametrize("learner", [PEBL(), TwoStep(SVC()), CiKL()], ids=str)
def test_features_that_never_cross_zero_warn(learner):
    X, kind = load_wine(return_X_y=True)
    with pytest.warns(DegenerateFitWarning) as caught:
        learner.fit(X, (kind == 1) & (np.arange(len(X)) % 2 == 0))
    assert "never cross 0" in str(caught[0].message)


@pytest.mark.parametrize(
    ("learner", "cause"),
    [
        (NNPU(1), "nearly every unlabeled row positive"),
        (RankAndRelabel(prior=1), "nearly every unlabeled row positive"),
        (BiasedLSSVM(c_pos=0.001), "100% of its own labelled positives negative"),
    ],
    ids=str,
)
def test_one_answer_for_all_rows_warns(learner, cause):
    with pytest.warns(DegenerateFitWarning, match=cause):
        learner.fit(clouds, s)


def test_pebl_warns_when_one_first_negative_leads_to_no_more():
    X = rng.normal(size=(400, 60)) + 0.3 * y[:, None]
    with pytest.warns(DegenerateFitWarning, match="nearly every unlabeled row positive"):
        assert PEBL().fit(X, s).reliable_negatives_.sum() < 5


def test_a_ranking_of_items_is_healthy_though_no_score_passes_zero():
    with warnings.catch_warnings(action="error"):
        assert not BiasedLSSVM(c_pos=0.001).fit(flags, s).predict(flags).any()


@pytest.mark.parametrize("kind", [NNPU, RankAndRelabel])
def test_a_prior_under_the_labelled_share_is_refused(kind):
    with pytest.raises(ValueError, match="labelled positive already"):
        kind(prior=0.05).fit(clouds, s)
