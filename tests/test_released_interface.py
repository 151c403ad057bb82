"""Programs as they were written against release a78b13c. CI also runs its notebooks."""

import numpy as np
import pytest

from pu_lib import Interactions, LSSVMRecommender
from pu_lib.learners.base import PUClassifier
from pu_lib.recommenders.base import Recommender
from pu_lib.recommenders.ease import EASE
from pu_lib.recommenders.validation import evaluate, hold_out

DATA = Interactions(np.random.default_rng(0).random((20, 30)) < 0.4, range(20), range(30))


def test_a_recommender_with_the_released_hooks():
    class Counts(Recommender):
        def _fit(self, data):
            self.counts_ = data.matrix.sum(axis=0)

        def _score_new(self, liked):
            return np.tile(self.counts_, (liked.shape[0], 1))

    split = hold_out(DATA, np.random.default_rng(0))
    model = Counts().fit(split.train)
    assert (model.scores() == split.train.matrix.sum(axis=0)).all()
    assert len(evaluate(model, split, split.tested_rows[:3])) == 3


def test_a_released_hook_can_wrap_one_of_our_models():
    class Reversed(EASE):
        def _score_new(self, liked):
            return -super()._score_new(liked)

    assert Reversed().fit(DATA).scores() == pytest.approx(-EASE().fit(DATA).scores())


@pytest.mark.parametrize("hook", ["_score_known", "score_known"])
def test_a_subclass_of_the_lssvm_is_ranked_by_its_own_scores(hook):
    def reverse(self, rows):
        return -getattr(LSSVMRecommender, hook)(self, rows)

    model = type("Reversed", (LSSVMRecommender,), {hook: reverse})(0.9, 0.1).fit(DATA)
    expected = np.where(DATA.matrix.toarray(), np.inf, LSSVMRecommender(0.9, 0.1).fit(DATA).scores())
    assert model.recommend(n=1)["item"].tolist() == expected.argmin(axis=1).tolist()


def test_a_classifier_with_the_released_helpers():
    class Mean(PUClassifier):
        def fit(self, X, y):
            X, s = self._read_training(X, y)
            self.mean_ = X[s].mean(axis=0)
            return self

        def decision_function(self, X):
            return self._read_rows(X) @ self.mean_

    assert Mean().fit([[1], [-1]], [1, 0]).predict([[2], [-2]]).tolist() == [1, 0]


def test_released_modules_are_forwarded():
    from pu_lib.cli import main
    from pu_lib.metrics import f_measure, lee_liu_scorer
    from pu_lib.splits import stratified_folds
    from pu_lib.study import paper1
    from pu_lib.study.context import Study

    assert all(map(callable, [main, f_measure, lee_liu_scorer, stratified_folds, paper1.on_a_sample, Study]))
