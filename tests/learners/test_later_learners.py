"""Oracles and limiting cases of nnPU, bagging, rank and relabel, and SAR-EM."""

import weakref

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_moons
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from pu_lib import NNPU, SAREM, BaggingPU, ElkanNoto, RankAndRelabel
from pu_lib.learners.nnpu import Objective


def clouds(n_rows, n_columns, shift, prior=0.4, c=0.3):
    rng = np.random.default_rng(0)
    y = rng.random(n_rows) < prior
    return scale(rng.normal(size=(n_rows, n_columns)) + shift * y[:, None]), y & (rng.random(n_rows) < c), y


@pytest.mark.parametrize("non_negative", [False, True])
@pytest.mark.parametrize("C", [0.1, 1])
def test_with_every_positive_labelled_the_pu_risk_is_logistic_regressions(non_negative, C):
    X, _, y = clouds(300, 4, 1)
    model = NNPU(y.mean(), non_negative=non_negative, C=C).fit(X, y)
    logistic = LogisticRegression(tol=1e-10).fit(X, y, sample_weight=np.full(len(y), C))
    assert model.predict_proba(X) == pytest.approx(logistic.predict_proba(X), abs=1e-5)


def test_nnpu_finds_the_optimum_of_the_clipped_risk_where_upu_goes_negative():
    X, s, _ = clouds(80, 20, 0.5)

    def parts(theta):
        f = X @ theta[:20] + theta[20]
        penalty = theta[:20] @ theta[:20] * 0.4 / (2 * s.sum())
        bracket = np.log1p(np.exp(f)).mean() - 0.4 * np.log1p(np.exp(f[s])).mean()
        return 0.4 * np.log1p(np.exp(-f[s])).mean() + penalty, bracket

    # The last unknown stands for the clipped bracket: it may be under neither 0 nor the bracket.
    limits = {"type": "ineq", "fun": lambda theta: [theta[21], theta[21] - parts(theta)[1]]}
    best = minimize(lambda theta: parts(theta)[0] + theta[21], np.zeros(22), constraints=limits, tol=1e-12)
    assert NNPU(0.4, non_negative=False, C=1).fit(X, s).negative_risk_ < -0.1
    model = NNPU(0.4, C=1).fit(X, s)
    assert np.r_[model.coef_, model.intercept_] == pytest.approx(best.x[:21], abs=1e-3)
    assert model.negative_risk_ == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("loss", ["logistic", "sigmoid"])
@pytest.mark.parametrize(("form", "setting"), [("weighted", 1), ("weighted", 0.3), ("softly_clipped", 0.5)])
def test_the_gradient_of_the_pu_risk_agrees_with_a_numerical_one(loss, form, setting):
    X, s, _ = clouds(60, 4, 1)
    function = getattr(Objective(X, s, prior=0.4, penalty=0.1, loss=loss), form)
    theta = np.random.default_rng(1).normal(size=5)
    numerical = approx_fprime(theta, lambda theta: function(theta, setting)[0])
    assert function(theta, setting)[1] == pytest.approx(numerical, abs=1e-6)


def test_with_the_sigmoid_loss_nnpu_finds_an_optimum_of_the_clipped_risk():
    X, s, _ = clouds(80, 20, 0.5)

    def parts(theta):
        f = X @ theta[:20] + theta[20]
        penalty = theta[:20] @ theta[:20] * 0.4 / (2 * 3 * s.sum())
        return 0.4 * expit(-f[s]).mean() + penalty, expit(f).mean() - 0.4 * expit(f[s]).mean()

    limits = {"type": "ineq", "fun": lambda theta: [theta[21], theta[21] - parts(theta)[1]]}
    best = minimize(lambda theta: parts(theta)[0] + theta[21], np.zeros(22), constraints=limits, tol=1e-12)
    assert NNPU(0.4, non_negative=False, loss="sigmoid", C=3).fit(X, s).negative_risk_ < -0.02
    model = NNPU(0.4, loss="sigmoid", C=3).fit(X, s)
    assert np.r_[model.coef_, model.intercept_] == pytest.approx(best.x[:21], abs=0.01)
    assert model.negative_risk_ == pytest.approx(0, abs=1e-3)


def test_the_sigmoid_loss_gives_no_probabilities_and_other_losses_are_refused():
    X, s, y = clouds(300, 4, 2)
    model = NNPU(0.4, loss="sigmoid").fit(X, s)
    assert f1_score(y, model.predict(X)) > 0.9
    assert not hasattr(model, "predict_proba") and hasattr(NNPU(), "predict_proba")
    with pytest.raises(ValueError, match="loss must be one of"):
        NNPU(loss="hinge").fit(X, s)


def test_bagging_averages_fits_to_all_positives_and_as_many_unlabeled_rows():
    X, s = np.r_[[2.0, 4, 9], np.zeros(20)][:, None], np.arange(23) < 3
    balanced = LinearRegression().fit(X[:6], [1, 1, 1, -1, -1, -1])  # every sample of U is the same
    assert BaggingPU(LinearRegression()).fit(X, s).decision_function(X) == pytest.approx(balanced.predict(X))


@pytest.mark.parametrize(("n_labelled", "kind"), [(1000, "SVC"), (1001, "HistGradientBoostingClassifier")])
def test_bagging_leaves_the_svm_before_it_grows_slow(n_labelled, kind):
    X, _, y = clouds(4000, 2, 3, prior=0.3)
    model = BaggingPU(n_estimators=1, random_state=0).fit(X, y & (y.cumsum() <= n_labelled))
    assert type(model.estimators_[0][-1]).__name__ == kind
    assert f1_score(y, model.predict(X)) > 0.9


def test_bagging_does_not_hold_every_members_scores_at_once():
    made, alive = [], []

    class Watched(LogisticRegression):
        def decision_function(self, X):
            alive.append(sum(earlier() is not None for earlier in made))
            made.append(weakref.ref(scores := super().decision_function(X)))
            return scores

    X, s, _ = clouds(100, 2, 3)
    BaggingPU(Watched(), n_estimators=6, random_state=0).fit(X, s).predict(X)
    assert len(alive) >= 6 and max(alive) <= 1


def test_baggings_samples_differ_and_more_of_them_steady_it():
    X, s, _ = clouds(300, 4, 1)

    def gap(n_estimators):
        models = (
            BaggingPU(LinearRegression(), n_estimators=n_estimators, random_state=seed) for seed in (0, 1)
        )
        return np.abs(np.subtract(*(model.fit(X, s).decision_function(X) for model in models))).mean()

    assert 0 < gap(50) < gap(1) / 3


@pytest.mark.parametrize("inner", [SVC(), LogisticRegression()], ids=str)
def test_on_separate_classes_relabelling_gives_the_supervised_model(inner):
    X, s, y = clouds(400, 3, 8)
    model = RankAndRelabel(inner, prior=y.mean()).fit(X, s)
    assert (model.labels_ == y).all() and (model.predict(X) == inner.fit(X, y).predict(X)).all()


@pytest.mark.parametrize(
    "learner", [RankAndRelabel(), NNPU(), BaggingPU(n_estimators=3, random_state=0)], ids=str
)
def test_the_defaults_ignore_units_and_constant_columns(learner):
    X, s, _ = clouds(300, 3, 2)
    in_other_units = np.c_[X * [1e-6, 1, 1e6] + [0, 1e4, -1e7], np.full(300, 0.1)]
    expected = learner.fit(X, s).decision_function(X)
    assert learner.fit(in_other_units, s).decision_function(in_other_units) == pytest.approx(
        expected, abs=0.01
    )


def tables():
    rng = np.random.default_rng(1)
    X, y = make_moons(600, noise=0.1, random_state=0)
    yield "curved", X, y == 1
    X, _, y = clouds(1500, 6, 2.5, prior=0.04)
    yield "rare", X, y
    X, _, y = clouds(600, 6, 2)
    yield "heavy tails", np.exp(4 * X), y
    yield "sorted by class", X[np.argsort(y)], np.sort(y)
    rates = np.where(y[:, None] == (np.arange(600) < 300), 0.08, 0.01)
    yield "sparse", csr_array(rng.poisson(rates)), y


@pytest.mark.parametrize("size_limit", [5000, 100], ids=["SVM", "as if large"])
@pytest.mark.parametrize(("X", "y"), [pytest.param(X, y, id=name) for name, X, y in tables()])
def test_rank_and_relabel_finds_the_hidden_positives_and_their_number(X, y, size_limit, monkeypatch):
    monkeypatch.setattr("pu_lib.learners.support.default_classifiers.MAX_SVM_ROWS", size_limit)
    monkeypatch.setattr("pu_lib.learners.support.default_classifiers.N_LANDMARKS", 100)
    model = RankAndRelabel().fit(X, y & (np.random.default_rng(2).random(len(y)) < 0.4))
    assert size_limit == 5000 or not isinstance(model.estimator_[-1], SVC)
    assert f1_score(y, model.predict(X)) > 0.9 and model.prior_ == pytest.approx(y.mean(), rel=0.2)


@pytest.mark.parametrize("learner", [RankAndRelabel(), NNPU()], ids=str)
def test_a_wide_table_of_zeros_gives_the_same_scores_dense_or_sparse(learner):
    _, X, y = list(tables())[-1]
    s = y & (np.arange(len(y)) % 3 == 0)
    assert learner.fit(X, s).decision_function(X.toarray()) == pytest.approx(
        learner.fit(X.toarray(), s).decision_function(X)
    )


def test_sar_em_recovers_the_class_and_the_propensity_where_elkan_noto_cannot():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(4000, 2)), columns=["fit", "shown"])
    f, e = expit(3 * X["fit"] + 2 * X["shown"] - 0.5), expit(1.5 * X["shown"] - 1.5)
    s = rng.random(4000) < f * e
    model = SAREM(propensity_columns=["shown"]).fit(X, s)
    error, of_elkan_noto = (abs(m.predict_proba(X)[:, 1] - f).mean() for m in (model, ElkanNoto().fit(X, s)))
    assert error < of_elkan_noto / 3 and abs(model.propensity(X) - e).mean() < 0.04


def test_with_a_constant_propensity_column_sar_em_finds_the_label_frequency():
    X, s, y = clouds(1000, 2, 3)
    model = SAREM(propensity_columns=[2]).fit(X := np.c_[X, np.ones(1000)], s)
    assert model.propensity(X) == pytest.approx(s[y].mean(), abs=0.03)
    assert model.prior_ == pytest.approx(y.mean(), abs=0.03)


def reviews_from_two_regions():
    """Positives use some words more. Half of them are labelled in one region, and a tenth in the other."""
    rng = np.random.default_rng(0)
    y, region = rng.random(2000) < 0.21, rng.integers(2, size=2000)
    rates = np.tile(np.arange(1, 501) ** -0.7, (2000, 1))
    rates[y, 20:80] *= 2.5
    counts = rng.multinomial(30, rates / rates.sum(axis=1, keepdims=True))
    words = np.array([f"w{number}" for number in range(500)])
    table = pd.DataFrame({"text": [" ".join(words.repeat(row)) for row in counts], "region": region})
    return table, counts, y & (rng.random(2000) < np.where(region, 0.5, 0.1)), y


@pytest.mark.parametrize("kind", ["penalised pipeline", "default on a wide table"])
def test_sar_em_finds_the_prior_with_a_model_that_is_penalised_or_wide(kind):
    X, counts, s, y = reviews_from_two_regions()
    estimator = None
    if kind == "penalised pipeline":
        words = make_column_transformer((TfidfVectorizer(), "text"), remainder="passthrough")
        estimator = make_pipeline(words, LogisticRegression())
    else:
        X = np.c_[counts, X["region"]]
    model = SAREM(estimator, propensity_columns=[-1], random_state=0).fit(X, s)
    assert model.prior_ == pytest.approx(y.mean(), abs=0.06)
    assert roc_auc_score(y, model.decision_function(X)) > 0.85
    assert np.unique(model.propensity(X)) == pytest.approx([0.1, 0.5], abs=0.15)


def test_with_no_column_named_sar_em_does_not_explain_a_wide_table_by_propensity():
    table, _, _, y = reviews_from_two_regions()
    s = y & (np.random.default_rng(1).random(len(y)) < 0.4)
    model = SAREM(make_pipeline(TfidfVectorizer(), LogisticRegression())).fit(table["text"], s)
    assert model.prior_ == pytest.approx(y.mean(), abs=0.06)
    assert roc_auc_score(y, model.decision_function(table["text"])) > 0.9
    assert model.propensity(table["text"]).mean() == pytest.approx(0.4, abs=0.15)


def test_sar_em_finds_hidden_positives_with_a_forest_that_can_memorise_the_labels():
    table, _, s, y = reviews_from_two_regions()
    X = np.c_[np.random.default_rng(1).normal(size=(2000, 3)) + 2 * y[:, None], table["region"]]
    model = SAREM(RandomForestClassifier(30), propensity_columns=[3], random_state=0).fit(X, s)
    assert 2 * s.mean() < model.prior_ < y.mean()  # a forest's noisy scores leave it somewhat low


@pytest.mark.parametrize(
    ("likelihoods", "n_rounds"),
    [
        ([-3, -4, -2, -1, -1, 0], 5),
        ([-3, -4, -4, -2, -2, 0], 5),
        ([-3, -4, -4, -4, 0, 0], 4),
    ],
    ids=["a dip", "a dip with a flat bottom", "settling after a fall"],
)
def test_sar_em_does_not_take_a_fall_for_convergence(likelihoods, n_rounds, monkeypatch):
    values = iter(likelihoods)
    monkeypatch.setattr("pu_lib.learners.sar_em.log_likelihood", lambda f, e, s: next(values))
    X, s, _ = clouds(200, 2, 3)
    assert SAREM().fit(X, s).n_iter_ == n_rounds


def test_rank_and_relabel_finds_rare_positives():
    def outcome(seed):
        rng = np.random.default_rng(seed)
        rare = rng.random(4000) < 0.05
        rows, labelled = (
            rng.normal(size=(4000, 5)) + np.outer(rare, [3, 0, 0, 0, 0]),
            rare & (rng.random(4000) < 0.3),
        )
        says = RankAndRelabel().fit(rows[:2000], labelled[:2000]).predict(rows[2000:])
        return says.mean(), f1_score(rare[2000:], says)

    share, f1 = np.mean([outcome(seed) for seed in range(4)], axis=0)
    assert share < 0.09 and f1 > 0.62
