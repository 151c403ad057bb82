"""Working inside scikit-learn's tools, and handing inner estimators what they accept."""

import pickle
import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier, VotingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.model_selection import (
    GridSearchCV,
    RandomizedSearchCV,
    TunedThresholdClassifierCV,
    cross_val_predict,
    cross_val_score,
)
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from pu_lib import SAREM, BaggingPU, BiasedLSSVM, ElkanNoto, RankAndRelabel, TwoStep, lee_liu_scorer

rng = np.random.default_rng(0)
y = rng.random(400) < 0.4
s = y & (rng.random(400) < 0.4)
X = rng.normal(size=(400, 2)) + 3 * y[:, None] - 1.5
holed = np.where(rng.random(X.shape) < 0.1, np.nan, X)
colour = np.where(y ^ (rng.random(400) < 0.1), "red", "blue")
frame = pd.DataFrame({"a": holed[:, 0], "b": holed[:, 1], "colour": colour}, index=rng.permutation(400) + 7)
documents = [
    f"{name} coat {'warm' if value > 0 else 'thin'}" for name, value in zip(colour, X[:, 0], strict=True)
]


def by_column(numbers, text):
    columns = make_column_transformer((SimpleImputer(), numbers), (OneHotEncoder(), text))
    return make_pipeline(columns, LogisticRegression())


WRAPPERS = [
    ElkanNoto,
    TwoStep,
    RankAndRelabel,
    partial(BaggingPU, n_estimators=3),
    partial(SAREM, max_iter=5),
]
trees = HistGradientBoostingClassifier(max_iter=10, max_depth=2)
CASES = {
    "named columns": (frame, by_column(["a", "b"], ["colour"])),
    "mixed array": (frame.to_numpy(), by_column([0, 1], [2])),
    "NaN": (holed, make_pipeline(SimpleImputer(), LogisticRegression())),
    "nullable": (frame[["a", "b"]].convert_dtypes(), make_pipeline(SimpleImputer(), LogisticRegression())),
    "categories": (frame.astype({"colour": "category"}), trees),
    "documents": (documents, make_pipeline(CountVectorizer(), LogisticRegression())),
    "a Series": (pd.Series(documents, frame.index), make_pipeline(CountVectorizer(), LogisticRegression())),
}


@pytest.mark.filterwarnings("ignore:SAREM was still", "ignore:.*degenerate")
@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("case", CASES)
def test_a_wrapper_passes_on_what_its_estimator_accepts(wrapper, case):
    rows, inner = CASES[case]
    model = wrapper(inner, random_state=0).fit(rows, s)
    assert roc_auc_score(y, model.decision_function(rows)) > 0.9


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_what_the_estimator_refuses_is_still_refused(wrapper):
    with pytest.raises(ValueError, match="NaN"):
        wrapper(LogisticRegression()).fit(holed, s)
    with pytest.raises(ValueError, match="inconsistent numbers"):
        wrapper(LogisticRegression()).fit(X[1:], s)


def test_a_propensity_column_may_be_text():
    model = SAREM(CASES["named columns"][1], propensity_columns=["colour"]).fit(frame, s)
    assert model.propensity(frame)[y].mean() == pytest.approx(s[y].mean(), abs=0.1)


@pytest.mark.parametrize(("positive", "unlabeled"), [("fraud", "unknown"), (0, 1), (False, True)])
def test_a_positive_label_that_sorts_first_is_refused_and_the_cure_works(positive, unlabeled):
    labels = np.where(s, positive, unlabeled)
    with pytest.raises(ValueError, match=f"{positive!r} sorts before.*Pass y == {positive!r}"):
        BiasedLSSVM(pos_label=positive).fit(X, labels)
    assert cross_val_score(BiasedLSSVM(), X, labels == positive, scoring="roc_auc").mean() > 0.75


def test_labels_that_cross_val_predict_recodes_are_refused():
    predict = partial(cross_val_predict, X=X, method="decision_function")
    with pytest.raises(ValueError, match="cross_val_predict recodes"):
        predict(BiasedLSSVM(pos_label=1), y=np.where(s, 1, 2))
    assert roc_auc_score(y, predict(BiasedLSSVM(pos_label=1), y=s.astype(int))) > 0.9


def test_the_scorer_refuses_an_ordinary_classifiers_labels_of_that_kind_too():
    labels = np.where(s, "fraud", "unknown")
    with pytest.raises(ValueError, match="'unknown', which sorts last"):
        lee_liu_scorer(LogisticRegression().fit(X, labels), X, labels)


def test_a_positive_label_that_sorts_last_does_not_warn():
    with warnings.catch_warnings(action="error"):
        BiasedLSSVM(pos_label="yes").fit(X, np.where(s, "yes", "unknown"))


@pytest.mark.filterwarnings("ignore:.*degenerate")
@pytest.mark.parametrize(("positive", "unlabeled"), [(1, 0), (1, -1), ("yes", "no")])
def test_a_threshold_can_be_tuned_by_lee_and_lius_score(positive, unlabeled):
    labels, timid = np.where(s, positive, unlabeled), BiasedLSSVM(0.1, 0.1, pos_label=positive)
    tuned = pickle.loads(pickle.dumps(TunedThresholdClassifierCV(timid, scoring=lee_liu_scorer))).fit(
        X, labels
    )
    assert f1_score(y, timid.fit(X, labels).predict(X) == positive) < 0.5
    assert f1_score(y, tuned.predict(X) == positive) > 0.9
    assert lee_liu_scorer(tuned, X, labels) == pytest.approx(tuned.best_score_, rel=0.1)


WEIGHING = [partial(ElkanNoto, label_frequency=0.4), RankAndRelabel, partial(SAREM, max_iter=2)]
piped = make_pipeline(SimpleImputer(), LogisticRegression())
AROUND_LOGISTIC = {
    "grid": GridSearchCV(LogisticRegression(), {"tol": [1e-4]}, cv=2),
    "random search": RandomizedSearchCV(LogisticRegression(), {"tol": [1e-4]}, n_iter=1, cv=2),
    "grid of a pipeline": GridSearchCV(piped, {"logisticregression__tol": [1e-4]}, cv=2),
    "pipeline of a grid": make_pipeline(GridSearchCV(LogisticRegression(), {"tol": [1e-4]}, cv=2)),
    "vote": VotingClassifier([("only", LogisticRegression()), ("none", "drop")], voting="soft"),
}


@pytest.mark.filterwarnings("ignore:SAREM was still")
@pytest.mark.parametrize("wrapper", WEIGHING)
@pytest.mark.parametrize("case", AROUND_LOGISTIC)
def test_weights_reach_a_wrapped_classifier(wrapper, case):
    bare, wrapped = (wrapper(inner).fit(X, s) for inner in (LogisticRegression(), AROUND_LOGISTIC[case]))
    assert getattr(wrapped, "prior_", None) == pytest.approx(getattr(bare, "prior_", None))
    assert (wrapped.predict(X) == bare.predict(X)).all()


@pytest.mark.parametrize(
    "inner",
    [
        KNeighborsClassifier(),
        GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [5]}, cv=2),
        TunedThresholdClassifierCV(LogisticRegression(), cv=2, thresholds=5),
        VotingClassifier([("piped", piped)], voting="soft"),
        StackingClassifier([("only", LogisticRegression())], KNeighborsClassifier(), cv=2),
    ],
    ids=lambda inner: type(inner).__name__,
)
def test_weights_that_cannot_arrive_are_never_dropped_in_silence(inner):
    for wrapper in ElkanNoto, SAREM, RankAndRelabel:
        with pytest.raises(ValueError, match="sample_weight"):
            wrapper(inner).fit(X, s)


@pytest.mark.filterwarnings("ignore:SAREM was still", "ignore:.*degenerate")
@pytest.mark.parametrize(
    "learner",
    [
        *(wrapper(piped, random_state=0) for wrapper in WRAPPERS),
        RankAndRelabel(),
        RankAndRelabel(AROUND_LOGISTIC["grid"]),
        SAREM(max_iter=5),
        GridSearchCV(BiasedLSSVM(), {"c_pos": [0.1, 1]}, scoring=lee_liu_scorer, error_score="raise"),
        TunedThresholdClassifierCV(BiasedLSSVM(), scoring=lee_liu_scorer, thresholds=10),
    ],
    ids=lambda learner: type(learner).__name__,
)
def test_metadata_routing_changes_no_result(learner):
    expected = learner.fit(X, s).decision_function(X)
    with config_context(enable_metadata_routing=True):
        assert (learner.fit(X, s).decision_function(X) == expected).all()


def test_the_text_column_that_a_pipeline_does_not_read_is_the_one_named():
    columns = make_column_transformer((OneHotEncoder(), ["colour"]), remainder="passthrough")
    with pytest.raises(ValueError, match="Column 'size' of X holds text, such as 'big'"):
        RankAndRelabel(make_pipeline(columns, LogisticRegression())).fit(
            frame[["colour"]].assign(size="big"), s
        )
