"""Copies of a row share an inner fold, unless chance explains them."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import StratifiedKFold
from sklearn.preprocessing import scale

from pu_lib import NNPU, ElkanNoto, RankAndRelabel, estimate_prior
from pu_lib.learners import tice
from pu_lib.learners.support.copies import copy_groups
from pu_lib.learners.support.folds import shuffled_folds

N = 1000
SAMPLE = np.random.default_rng(0).integers(N, size=N)  # a bootstrap sample's row numbers


def one_hot(codes):
    return pd.get_dummies(pd.DataFrame(codes).astype(str)).to_numpy(float)


def tables_that_chance_does_not_copy():
    rng = np.random.default_rng(1)
    yield "continuous", rng.normal(size=(N, 3))
    yield "rounded", rng.normal(size=(N, 8)).round(1)
    yield "sparse", csr_array(rng.random((N, 300)) * (rng.random((N, 300)) < 0.08))
    yield "with NaN", np.c_[rng.normal(size=(N, 3)), np.where(rng.random(N) < 0.3, np.nan, 1)]
    yield "mixed", pd.DataFrame(rng.normal(size=(N, 2))).assign(town=rng.choice(["Ely", "Ayr", None], N))
    yield "documents", pd.Series([" ".join(map(str, words)) for words in rng.integers(99, size=(N, 9))])


def tables_that_chance_copies():
    rng = np.random.default_rng(1)
    codes = rng.integers(5, size=(N, 4))
    yield "one-hot", one_hot(codes)
    yield "standardised one-hot", scale(one_hot(codes))
    yield "codes", rng.integers(20, size=(N, 3)).astype(float)
    yield "names", pd.DataFrame(rng.integers(20, size=(N, 2))).astype(str)
    yield "sparse flags", csr_array(rng.random((N, 300)) < 0.005, dtype=float)
    yield "an age and flags", np.c_[rng.integers(18, 80, N), one_hot(codes[:, :2])]
    yield "a few products' measures", rng.normal(size=(40, 6))[rng.integers(40, size=N)]


def cases(tables):
    return pytest.mark.parametrize("X", [pytest.param(X, id=name) for name, X in tables])


@cases(tables_that_chance_does_not_copy())
def test_the_copies_in_a_bootstrap_sample_share_a_fold(X):
    sample = X.iloc[SAMPLE] if hasattr(X, "iloc") else X[SAMPLE]
    folds = shuffled_folds(sample, SAMPLE < 100, 0)
    assert sorted(np.concatenate([held_out for _, held_out in folds])) == list(range(N))
    for training, held_out in folds:
        assert not set(SAMPLE[training]) & set(SAMPLE[held_out])


@cases(tables_that_chance_copies())
def test_a_table_of_flags_or_categories_keeps_its_folds(X):
    s = np.arange(N) < 100
    plain = StratifiedKFold(5, shuffle=True, random_state=0).split(s, s)
    for (_, held_out), (_, expected) in zip(shuffled_folds(X, s, 0), plain, strict=True):
        assert held_out.tolist() == expected.tolist()


def test_a_one_hot_table_keeps_its_prior():
    rng = np.random.default_rng(2)
    codes = rng.integers(10, size=(3000, 2))
    y = codes[:, 0] < 3
    s = y & (rng.random(3000) < 0.4)
    assert estimate_prior(one_hot(codes), s, random_state=0) == pytest.approx(y.mean(), abs=0.03)


@pytest.mark.parametrize(
    "estimate",
    [
        lambda X, s: estimate_prior(X, s, "bbe", 0),
        lambda X, s: NNPU().fit(X, s).prior_,
        lambda X, s: RankAndRelabel().fit(X, s).prior_,
        lambda X, s: s.mean() / ElkanNoto(ExtraTreesClassifier(20), None, 0).fit(X, s).label_frequency_,
    ],
    ids=["bbe", "nnpu", "rank and relabel", "elkan-noto"],
)
@pytest.mark.filterwarnings("ignore::pu_lib.DegenerateFitWarning")
def test_a_bootstrap_sample_gives_about_the_whole_tables_prior(estimate):
    rng = np.random.default_rng(3)
    y = rng.random(N) < 0.3
    X = rng.normal(size=(N, 60)) + 2 * np.outer(y, np.arange(60) < 10)
    s = y & (rng.random(N) < 0.3)
    assert estimate(X[SAMPLE], s[SAMPLE]) == pytest.approx(estimate(X, s), rel=0.3)


def test_tice_does_not_grow_its_tree_on_copies_of_the_rows_that_it_counts(monkeypatch):
    crossing = []

    def tree_nodes(X, s, grows_tree, guess, delta):
        crossing.append(len(set(SAMPLE[grows_tree]) & set(SAMPLE[~grows_tree])))
        yield s

    monkeypatch.setattr(tice, "tree_nodes", tree_nodes)
    estimate_prior(np.random.default_rng(4).normal(size=(N, 3))[SAMPLE], SAMPLE < 100, "tice", 0)
    assert crossing == [0] * 10


def test_a_list_of_documents_is_read_as_one_column():
    documents = [f"this is the text of review {number}" for number in (1, 2, 1, 3)]
    assert copy_groups(documents).tolist() == [0, 1, 0, 2]
