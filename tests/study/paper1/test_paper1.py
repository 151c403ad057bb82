from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from pu_lib import BiasedLSSVM, load_delicious, load_lastfm
from pu_lib.evaluation.intervals import interval
from pu_lib.evaluation.per_user import stratified_folds
from pu_study import intervals
from pu_study.paper1 import protocol as paper1
from pu_study.paper1 import small_samples
from pu_study.paper1.experiments import Experiments, the_four
from pu_study.paper1.fast_folds import FastFold, MergedCatalogue
from pu_study.paper1.folds import Fold
from pu_study.paper1.methods import PAPER_SETTINGS, on_best_columns, plain_estimator
from pu_study.paper1.protocol import cross_validate, fast
from pu_study.simulated import simulated_delicious, simulated_lastfm

METHODS = list(PAPER_SETTINGS["lastfm"])
LASTFM, DELICIOUS = simulated_lastfm(), simulated_delicious()


def first_fold(data, column=0):
    catalogue = MergedCatalogue(data)
    s = catalogue.labels(column)
    is_test = stratified_folds(s, 3, np.random.default_rng(0)) == 0
    return FastFold(catalogue, column, s, np.flatnonzero(~is_test), np.flatnonzero(is_test))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("k", [1, 15, 100, 1000])
@pytest.mark.parametrize("data", [LASTFM, DELICIOUS], ids=["lastfm", "delicious"])
def test_the_fast_path_gives_the_plain_scores(data, method, k):
    fold = first_fold(data)
    assert fast(method, k)(fold) == pytest.approx(fold.score(plain_estimator(method, k)), abs=1e-7)


def test_the_leaky_fast_path_gives_the_plain_scores():
    fold = first_fold(LASTFM)
    plain = fold.leaky_two_step(on_best_columns(15, BiasedLSSVM(1, 1)))
    assert np.isinf(plain).any()
    assert fold.leaky_two_step_lssvm(15) == pytest.approx(plain, abs=1e-7)


def assert_fast_equals_plain(data, settings, n_users, **options):
    users = paper1.draw_users(data, n_users, seed=1)
    plain = cross_validate(data, users, {m: plain_estimator(m, k) for m, k in settings.items()}, **options)
    quick = cross_validate(
        data, users, {m: fast(m, k) for m, k in settings.items()}, use_counts=True, **options
    )
    pd.testing.assert_frame_equal(plain, quick)


@pytest.mark.parametrize(
    "options", [{"own_column": True}, {"cure_catalogue": True}, {"wrong_positives": 0.3}]
)
def test_the_fast_path_follows_every_switch(options):
    assert_fast_equals_plain(LASTFM, PAPER_SETTINGS["lastfm"], 3, **options)


@pytest.mark.parametrize(("name", "load"), [("lastfm", load_lastfm), ("delicious", load_delicious)])
def test_the_fast_path_on_real_users(real_data, name, load):
    assert_fast_equals_plain(load(), PAPER_SETTINGS[name], 4)


@pytest.mark.parametrize("method", METHODS)
def test_changing_test_labels_changes_no_score(method):
    fold = first_fold(LASTFM)
    A = LASTFM.matrix.toarray()
    A[0, fold.test] = 1 - A[0, fold.test]
    catalogue = MergedCatalogue(replace(LASTFM, matrix=A))
    flipped = replace(fold, catalogue=catalogue, s=catalogue.labels(0))
    assert (flipped.score(plain_estimator(method, 15)) == fold.score(plain_estimator(method, 15))).all()
    assert fast(method, 15)(flipped) == pytest.approx(fast(method, 15)(fold), abs=1e-12)
    assert (flipped.popularity() == fold.popularity()).all()
    assert (flipped.leaky_two_step_lssvm(15) != fold.leaky_two_step_lssvm(15)).any()


@pytest.mark.parametrize("method", METHODS)
def test_reordering_the_items_changes_no_metric(method):
    fold, order = first_fold(LASTFM), np.random.default_rng(0).permutation(len(LASTFM.items))
    catalogue, place = MergedCatalogue(replace(LASTFM, matrix=LASTFM.matrix[:, order])), np.argsort(order)
    moved = FastFold(catalogue, 0, fold.s[order], np.sort(place[fold.train]), np.sort(place[fold.test]))
    before, after = (paper1.measure(f.s[f.test], f.score(plain_estimator(method, 15))) for f in (fold, moved))
    assert before == pytest.approx(after)


def test_each_leak_does_what_it_is_said_to():
    def precision(method, **options):
        results = cross_validate(
            DELICIOUS, paper1.draw_users(DELICIOUS, 5, 0), {"m": method}, use_counts=True, **options
        )
        return results.query("n == 5")["precision"].mean()

    assert precision(fast("direct_lssvm", 15), own_column=True) == 1
    assert precision(Fold.least_popular) > 0.7
    assert precision(Fold.least_popular, cure_catalogue=True) < 0.05


def test_results_do_not_depend_on_the_number_of_workers(monkeypatch):
    def run(workers):
        monkeypatch.setenv("PU_WORKERS", workers)
        return cross_validate(
            DELICIOUS, DELICIOUS.users[:5], {m: fast(m, 100) for m in METHODS}, use_counts=True
        )

    pd.testing.assert_frame_equal(run("1"), run("2"), check_exact=True)


def test_the_tables_f_is_that_of_the_means():
    users = pd.DataFrame({"method": "m", "n": 5, "precision": [1.0, 0.2], "recall": [0.2, 1.0], "f": 1 / 3})
    assert paper1.summarise(users)["f"].item() == pytest.approx(0.6)


def test_intervals_match_the_normal_formula_and_pairing_cancels_the_user():
    values = np.random.default_rng(0).normal(size=400)
    mean, low, high = interval("x", values).values()
    assert [mean - low, high - mean] == pytest.approx([1.96 * values.std() / 20] * 2, rel=0.1)
    frame = pd.DataFrame(
        {"user": [*range(400)] * 2, "method": np.repeat(["a", "b"], 400), "x": np.r_[values, values + 1]}
    )
    assert intervals.paired(frame, [], "x", against="a").iloc[1, 1:].tolist() == pytest.approx([1, 1, 1])


def test_choosing_among_noise_is_optimistic_and_choosing_a_clear_winner_is_not():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 5)))
    assert small_samples.optimism(noise, 20, seed=0)["optimism"] == pytest.approx(
        1.16 / np.sqrt(20), rel=0.15
    )
    assert small_samples.optimism(noise + [9, 0, 0, 0, 0], 20, seed=0)["optimism"] == pytest.approx(
        0, abs=0.02
    )


def test_keeping_the_echo_users_scores_changes_no_cured_result():
    experiments = Experiments({"lastfm": LASTFM}, seed=0)
    also = {"popularity": Fold.popularity}
    uncured = experiments.run(the_four, 8)
    assert set(uncured["group"]) == {"echo", "other"}
    pd.testing.assert_frame_equal(
        experiments.run_cured(uncured, the_four, also),
        experiments.run(the_four, 8, also, cure_catalogue=True),
    )
