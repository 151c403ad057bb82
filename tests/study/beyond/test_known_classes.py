import numpy as np
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support

from pu_lib import NNPU, pu_precision_recall
from pu_study.beyond.known_classes import make_task, outcome, table_of


@pytest.mark.parametrize(
    ("name", "shape", "prior"),
    [
        ("diabetes", (442, 10), 0.25),
        ("texture", (569, 9), 0.37),
        ("eight", (1797, 16), 0.1),
        ("rare_generated", (1500, 9), 0.05),
    ],
)
def test_the_hard_tables_are_as_lesson_12_describes_them(name, shape, prior):
    X, y = table_of(name)
    assert X.shape == shape and y.mean() == pytest.approx(prior, abs=0.005)


def test_precision_is_also_estimated_with_the_models_own_prior():
    task = make_task("diabetes", 0.4, seed=0)
    result = outcome(model := NNPU(0.2), task)
    expected, _ = pu_precision_recall(task.s_test, model.predict(task.X_test), prior=0.2)
    assert result["precision_own_prior"] == expected < result["precision_estimate"]
    assert np.isnan(outcome(LogisticRegression(), task)["precision_own_prior"])


@pytest.mark.parametrize("model", [NNPU(0.2), DummyClassifier()], ids=["some yes", "no yes"])
def test_the_true_scores_are_scikit_learns(model):
    task = make_task("diabetes", 0.4, seed=0)
    result = outcome(model, task)
    says = model.predict(task.X_test)
    expected = precision_recall_fscore_support(task.y_test, says, average="binary", zero_division=0)
    assert (result["precision"], result["recall"], result["f1"]) == pytest.approx(expected[:3])
