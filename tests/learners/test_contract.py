"""What every learner promises."""

import code
import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn
from scipy import sparse
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

import pu_lib
from pu_lib import (
    NNPU,
    PEBL,
    SAREM,
    BaggingPU,
    BiasedLSSVM,
    CiKL,
    DegenerateFitWarning,
    ElkanNoto,
    NeighbourCF,
    RankAndRelabel,
    TwoStep,
    estimate_prior,
    information_gain,
    lee_liu_scorer,
)

LEARNERS = [
    NeighbourCF(3),
    BiasedLSSVM(),
    TwoStep(BiasedLSSVM(1, 1)),
    TwoStep(DecisionTreeRegressor(), random_state=0),
    PEBL(),
    ElkanNoto(random_state=0),
    CiKL(),
    CiKL("auto", "auto", random_state=0),
    NNPU(),
    NNPU(non_negative=False),
    BaggingPU(n_estimators=3, random_state=0),
    RankAndRelabel(),
    RankAndRelabel(LogisticRegression(solver="newton-cg", tol=1e-10)),
    SAREM(max_iter=5),
]
every_learner = pytest.mark.parametrize("learner", LEARNERS, ids=str)
pytestmark = pytest.mark.filterwarnings(
    "ignore::pu_lib.learners.support.degenerate.DegenerateFitWarning",  # scikit-learn's checks fit noise
    "ignore:SAREM was still improving",
)

# Their labels are other than 1 against 0 or -1, so only pos_label= could say which is positive.
NEED_POS_LABEL = {
    "check_classifiers_classes",
    "check_estimators_dtypes",
    "check_classifier_data_not_an_array",
    "check_fit2d_1feature",
}

rng = np.random.default_rng(0)
truth = np.arange(90) < 45
X = (rng.random((90, 8)) < np.where(truth[:, None] == (np.arange(8) < 4), 0.8, 0.15)).astype(float)
s = (np.arange(90) < 20).astype(int)


def scores(learner, rows=X, labels=s, test=None):
    return clone(learner).fit(rows, labels).decision_function(rows if test is None else test)


@parametrize_with_checks(LEARNERS)
def test_scikit_learns_checks(estimator, check, monkeypatch):
    if sklearn.__version__.startswith("1.6."):  # its two labels may be 2 and 3; later ones start at the least
        monkeypatch.setattr(
            "sklearn.utils.estimator_checks._enforce_estimator_tags_y",
            lambda _, y: np.where(y == y.min(), y, y.min() + 1) if y.size else y,
        )
    if check.func.__name__ in NEED_POS_LABEL:
        with pytest.raises((ValueError, AssertionError), match="pos_label"):
            check(estimator)
    else:
        check(estimator)


@every_learner
def test_hidden_positives_score_above_negatives(learner):
    fitted = scores(learner)
    assert fitted[truth & (s == 0)].mean() > fitted[~truth].mean() + 0.2


@every_learner
def test_pipeline_grid_search_and_pickle(learner):
    pipeline = make_pipeline(SelectKBest(information_gain), clone(learner))
    search = GridSearchCV(
        pipeline, {"selectkbest__k": [4, 8]}, scoring=lee_liu_scorer, cv=2, error_score="raise"
    )
    search.fit(X, s)
    assert search.best_score_ > 0
    assert (pickle.loads(pickle.dumps(search)).predict(X) == search.predict(X)).all()


def with_64_bit_indices(rows):
    rows = sparse.csr_array(rows)
    rows.indices, rows.indptr = rows.indices.astype(np.int64), rows.indptr.astype(np.int64)
    return rows


SPARSE = [
    getattr(sparse, f"{kind}_{flavour}")
    for kind in ["bsr", "coo", "csc", "csr", "dia", "dok", "lil"]
    for flavour in ("array", "matrix")
]


@every_learner
@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
def test_every_container_gives_the_same_scores(learner):
    expected = scores(learner)
    for container in [
        *SPARSE,
        with_64_bit_indices,
        pd.DataFrame,
        np.ndarray.tolist,
        lambda rows: rows.astype(bool),
    ]:
        assert scores(learner, container(X)) == pytest.approx(expected, abs=1e-7), container
    assert scores(learner, X, test=sparse.csr_array(X)) == pytest.approx(expected, abs=1e-7)
    assert scores(learner, sparse.csr_array(X), test=X) == pytest.approx(expected, abs=1e-7)


@every_learner
@pytest.mark.parametrize(
    ("unlabeled", "positive", "pos_label"),
    [(-1, 1, None), (False, True, None), (0.0, 1.0, None), ("blank", "liked", "liked"), (1, 2, 2)],
)
def test_predict_answers_in_the_callers_labels(learner, unlabeled, positive, pos_label):
    labels = np.where(s == 1, positive, unlabeled)
    model = clone(learner).set_params(pos_label=pos_label).fit(X, pd.Series(labels))
    assert model.decision_function(X) == pytest.approx(scores(learner))
    assert model.predict(X).tolist() == np.where(scores(learner) > 0, positive, unlabeled).tolist()


@every_learner
def test_a_handful_of_positives_works(learner):
    assert np.isfinite(scores(learner, labels=np.arange(90) < 3)).all()


@every_learner
@pytest.mark.parametrize(
    ("rows", "labels", "cause"),
    [
        (X, 0 * s, "no labelled positive"),
        (X, 0 * s + 1, "no unlabeled row"),
        (np.where(X == 1, np.nan, 0), s, "NaN"),
        (X, np.where(s == 1, 1, np.nan), "NaN"),
        (X, np.where(s == 1, "a", "b"), "pos_label"),
        (X, np.arange(90) % 3, "3 labels"),
    ],
)
def test_bad_data_names_its_cause(learner, rows, labels, cause):
    with pytest.raises(ValueError, match=cause):
        clone(learner).fit(rows, labels)


@pytest.mark.parametrize("learner", [ElkanNoto(), CiKL(), NNPU(), RankAndRelabel()], ids=str)
def test_too_few_positives(learner):
    with pytest.raises(ValueError, match="Too few"):
        learner.fit(X, np.arange(90) < 1)


@pytest.mark.parametrize(
    ("kind", "name", "values"),
    [
        (BiasedLSSVM, "c_pos", [0, -1, np.inf, np.nan, "1"]),
        (BiasedLSSVM, "c_neg", [0, None]),
        (NeighbourCF, "n_neighbors", [0, 2.5]),
        (ElkanNoto, "label_frequency", [0, 1.1]),
        (CiKL, "lambda1", [-0.1, 1.1, "automatic"]),
        (CiKL, "lambda2", [np.nan]),
        (CiKL, "rho", [0, 2]),
        (CiKL, "prior", [0, 38]),
        (NNPU, "prior", [0, 38, "0.5"]),
        (NNPU, "C", [0, np.inf]),
        (NNPU, "non_negative", ["no"]),
        (RankAndRelabel, "prior", [-0.1, np.nan]),
        (BaggingPU, "n_estimators", [0, 2.5]),
        (SAREM, "max_iter", [0]),
        (SAREM, "propensity_columns", [[], [8], [0.5], ["age"], [True, False]]),
    ],
)
def test_a_setting_out_of_range_is_named(kind, name, values):
    for value in values:
        with pytest.raises(ValueError, match=name):
            kind(**{name: value}).fit(X, s)


@pytest.mark.parametrize("wrapper", [TwoStep, ElkanNoto, BaggingPU, RankAndRelabel, SAREM])
def test_a_seed_reaches_inner_estimators_which_stay_unfitted(wrapper):
    inner = make_pipeline(SelectKBest(information_gain, k=6), RandomForestClassifier(5))
    first, again, other = (scores(wrapper(inner, random_state=seed)) for seed in (1, 1, 2))
    assert (first == again).all() and (first != other).any()
    wrapper(inner, random_state=1).fit(X, s)
    assert not hasattr(inner[-1], "estimators_") and inner[-1].random_state is None


@pytest.mark.parametrize("c", [None, 0.01, 0.5, 1])
@pytest.mark.parametrize(
    "inner", [None, LogisticRegression(class_weight={0: 1e6, 1: 1e6}), RandomForestClassifier(5)], ids=str
)
def test_probabilities_are_probabilities(inner, c):
    probabilities = ElkanNoto(inner, c, random_state=0).fit(X, s).predict_proba(X)
    assert ((probabilities >= 0) & (probabilities <= 1)).all()
    assert probabilities.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("wrapper", [TwoStep, ElkanNoto, BaggingPU, RankAndRelabel, SAREM])
def test_a_numpy_seed_is_the_same_seed(wrapper):
    plain, numpys = (
        scores(wrapper(RandomForestClassifier(2), random_state=seed)) for seed in (7, np.int64(7))
    )
    assert (plain == numpys).all()


@every_learner
def test_a_refused_fit_leaves_the_old_model_or_none(learner):
    frame, model = pd.DataFrame(X, columns=list("abcdefgh")), clone(learner)
    with pytest.raises(ValueError, match="no labelled positive"):
        model.fit(frame, 0 * s)
    with pytest.raises(NotFittedError):
        model.predict(frame)

    before = model.fit(frame, s).decision_function(frame)
    # This refusal comes in the last step of fit, when all else has been replaced.
    with warnings.catch_warnings(action="error", category=DegenerateFitWarning), pytest.raises(Warning):
        model.fit(pd.DataFrame({"other": np.ones(90)}), 2 * s - 1)
    assert (model.decision_function(frame) == before).all()
    assert model.classes_.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("learner", "rows"),
    [(BiasedLSSVM(), 0 * X), (SAREM(max_iter=1), X)],
    ids=["degenerate", "rounds"],
)
def test_a_warning_points_at_the_callers_line(learner, rows):
    with pytest.warns() as caught:
        learner.fit(rows, s)
    assert caught[0].filename == __file__


NAMED = pd.DataFrame(X, columns=list("abcdefgh"))
WITH_TEXT = NAMED.assign(c=np.where(X[:, 2], "red", "blue"))


@pytest.mark.parametrize(
    "learner", [*LEARNERS, ElkanNoto(LogisticRegression()), SAREM(LogisticRegression(), max_iter=2)], ids=str
)
def test_a_text_column_is_named_with_its_cure(learner):
    with pytest.raises(ValueError, match="Column 'c' of X holds text.*get_dummies"):
        clone(learner).fit(WITH_TEXT, s)
    with pytest.raises(ValueError, match="Column 'c' of X holds text"):
        clone(learner).fit(NAMED, s).predict(WITH_TEXT)


@pytest.mark.parametrize("read", [estimate_prior, information_gain, BiasedLSSVM().fit])
@pytest.mark.parametrize(
    ("rows", "name"),
    [
        (WITH_TEXT.astype({"c": "category"}), "'c'"),
        (WITH_TEXT.astype("string"), "'c'"),
        (NAMED.assign(c=[*X[1:, 2], "n/a"]), "'c'"),
        (WITH_TEXT.to_numpy(str), "2"),
        (WITH_TEXT.to_numpy().tolist(), "2"),
    ],
)
def test_text_is_named_in_any_container(read, rows, name):
    with pytest.raises(ValueError, match=f"Column {name} of X holds text"):
        read(rows, s)


@pytest.mark.parametrize(
    "name",
    [name for name in pu_lib.__all__ if "learners" in getattr(getattr(pu_lib, name), "__module__", "")],
)
def test_an_example_runs_when_it_is_pasted_at_the_plain_prompt(name, capsys):
    """Unlike doctest, the prompt ends a block at its first blank line, and only there."""
    lines = [line.strip() for line in getattr(pu_lib, name).__doc__.splitlines()]
    console = code.InteractiveConsole()
    waits_for_more = [console.push(line[4:]) for line in lines if line.startswith((">>>", "..."))]
    assert not waits_for_more[-1]
    assert capsys.readouterr().err == ""
