"""Lesson 13's measures, on the stand-in for Coat."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from pu_lib import BPR, Interactions, Popularity, hold_out
from pu_study.beyond import exposure
from pu_study.beyond.exposure import coat_scores, coat_summaries
from pu_study.simulated import simulated_coat

coat = simulated_coat(n_users=60, n_coats=80)
likes = coat_scores.chosen_likes(coat)


def baseline_scores(train):
    models = exposure.simple_orders(coat) | {"popularity": Popularity()}
    return {method: model.fit(train).scores() for method, model in models.items()}


def test_the_true_auc_is_scikit_learns_on_random_ratings_that_were_not_also_chosen(monkeypatch):
    monkeypatch.setenv("PU_WORKERS", "1")
    users, _ = exposure.repeat_both_tests({"popularity": Popularity()}, coat, n_splits=1)
    both = coat.random_ratings.merge(coat.ratings[["user", "item"]], how="left", indicator=True)
    for method, scores in baseline_scores(likes).items():
        expected = {
            user: roc_auc_score(rows["rating"] >= 4, scores[user, rows["item"]])
            for user, rows in both[both["_merge"] == "left_only"].groupby("user")
            if (rows["rating"] >= 4).nunique() == 2
        }
        found = users[users["method"] == method].set_index("user")["auc_true"].dropna()
        assert found.to_dict() == pytest.approx(expected)


def test_every_coat_of_ones_own_gender_comes_before_every_other():
    scores = baseline_scores(likes)["popularity_own_gender"]
    is_own = coat_scores.own_gender(coat)
    assert scores[is_own].min() > scores[~is_own].max()


def test_tuning_needs_no_random_rating(monkeypatch):
    monkeypatch.setattr(coat_scores, "MODELS", {"ease_features": coat_scores.MODELS["ease_features"]})
    monkeypatch.setattr("pu_study.beyond.contest.BUDGET", 3)
    trials = coat_scores.tune(replace(coat, random_ratings=None))
    best = trials.loc[trials["auc"].idxmax(), "setting"]
    assert f'"regularization": {coat_scores.tuned_models(trials)["ease_features"].regularization}' in best


def test_the_stand_ins_front_page_is_found_to_break_scar():
    parts = coat_summaries.labelling(simulated_coat(), 200).set_index("part")
    assert parts.loc["Front page", "label_frequency_low"] > parts.loc["Other pages", "label_frequency_high"]


def test_weights_reach_the_held_out_likes_of_their_own_coats():
    split = hold_out(likes)
    scores = baseline_scores(split.train)
    hidden = {method: coat_scores.held_out(own, split) for method, own in scores.items()}
    front = coat.item_features.loc[hidden["random"]["item"], "onfrontpage:yes"].to_numpy() == 1
    gain = hidden["random"]["auc"] - hidden["popularity"]["auc"]
    table = coat_summaries.weighted_hold_out(hidden, 1.0 + coat_scores.front_page(coat), 50).set_index(
        "method"
    )
    assert table.loc["random", "gain_plain"] == pytest.approx(gain.mean())
    assert table.loc["random", "gain_weighted"] == pytest.approx(np.average(gain, weights=1 + front))


def test_several_splits_give_the_mean_of_each_splits_own_figures(monkeypatch):
    monkeypatch.setenv("PU_WORKERS", "1")
    users, hidden = exposure.repeat_both_tests({"popularity": Popularity()}, coat, n_splits=3)
    splits, weights = [hold_out(likes, seed) for seed in range(3)], 1.0 + 9 * coat_scores.front_page(coat)
    alone = [
        {
            method: coat_scores.held_out(scores, split)
            for method, scores in baseline_scores(split.train).items()
        }
        for split in splits
    ]

    def weighted_gain(found):
        return coat_summaries.weighted_hold_out(found, weights, 10)["gain_weighted"].to_numpy()

    assert weighted_gain(hidden) == pytest.approx(np.mean([weighted_gain(one) for one in alone], axis=0))
    expected = pd.concat([one["popularity"].groupby("user")["auc"].mean() for one in alone], axis=1).mean(
        axis=1
    )
    found = users[users["method"] == "popularity"].set_index("user")["auc_hold_out"].dropna()
    assert found.to_dict() == pytest.approx(expected.to_dict())


def test_bpr_never_draws_a_blank_that_nobody_likes():
    pytest.importorskip("implicit")
    data = Interactions([[1, 0, 0], [0, 1, 0]], ["ann", "bo"], ["a", "b", "unliked"])
    liked, blank, unliked = BPR(factors=2).fit(data).scores("ann")[0]
    assert liked > unliked == 0 > blank
