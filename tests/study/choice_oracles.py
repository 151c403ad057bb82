"""For each question with choices: a computation or a simulation of what its text says.

An oracle gets the text and its bold numbers, and returns words that only the right choice has.
"""

from functools import cache

import numpy as np
from scipy.optimize import minimize_scalar
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

import pu_lib


def order_and_answers(text, f, e):
    g = f * e
    order = "right" if (np.argsort(g) == np.argsort(f)).all() else "wrong"
    if ((g > 0.5) == (f > 0.5)).all():
        return f"order is {order}", "are the answers" if order == "right" else "answers are right"
    return f"order is {order}", "some answers"


def which_way_is_precision_wrong(text, n_likes, c=1):
    rng, scores, gaps = np.random.default_rng(0), 1.0 * (np.arange(100) < 5), []
    for _ in range(20):
        liked = rng.permutation(100) < n_likes
        recorded = liked & (rng.random(100) < c)
        breaks_ties = recorded / 2 if "stand first" in text else 0
        measured = pu_lib.precision_recall_at(recorded, scores + breaks_ties, 10)[0] if recorded.any() else 0
        gaps.append(measured - pu_lib.precision_recall_at(liked, scores, 10)[0])
    return [{-1: "hidden likes", 0: "is right", 1: "too high"}[np.sign(np.mean(gaps))]]


def what_two_steps_find(text, f, e):
    answers = []
    for share in f * e:
        s = np.arange(1000) < 1000 * share
        is_reliable_negative = ~s & (s.mean() < 0.5)
        answers.append("yes" if s[s | is_reliable_negative].mean() > 0.5 else "no")
    jazz, soul = answers
    return [f"{jazz} to both"] if jazz == soul else [f"{jazz} to jazz", f"{soul} to soul"]


def what_the_ratio_does(text, c, ratio):
    f = np.linspace(0.01, 0.99, 50)
    groups = np.eye(50)
    costs = np.r_[ratio * c * f, 1 - c * f]
    scores = Ridge(1e-9, fit_intercept=False).fit(np.r_[groups, groups], np.repeat([1, -1], 50), costs).coef_
    assert (np.diff(scores) > 0).all()
    return [{-1: "too few", 0: "just the right", 1: "too many"}[np.sign((scores > 0).sum() - 25)]]


def wrong_label_frequency(text, n_likes, n_recorded, given):
    g = n_recorded / n_likes * np.linspace(0.1, 0.5, 5)
    n_rows = n_likes / 1.5  # in each of five groups, whose chances of a like add up to 1.5
    weights = (1 - given) / given * g / (1 - g)
    assert (np.diff(weights) > 0).all() and weights.max() < 1
    counted = (n_rows * (1 - g) * weights).sum()
    return [{-1: "too few", 0: "right number", 1: "too many"}[np.sign(round(counted - n_likes + n_recorded))]]


@cache
def auc_on_noise(with_own_items, with_own_column, chooses_first):
    """Nobody has a taste, so an honest test gives one half."""
    aucs = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        others = rng.random((900, 200)) < np.where(np.arange(900) < 300, 0.2, 0)[:, None]
        s = rng.random(900) < 0.3
        rows = others.any(axis=1) | (s & with_own_items)
        X = np.c_[others, s][rows] if with_own_column else others[rows]
        X, s = X.astype(float), s[rows]
        train = rng.random(len(s)) < 0.5
        seen = np.ones(len(s), dtype=bool) if chooses_first else train
        with np.errstate(all="ignore"):
            X = SelectKBest(k=15).fit(X[seen], s[seen]).transform(X)
        aucs.append(roc_auc_score(s[~train], Ridge().fit(X[train], s[train]).predict(X[~train])))
    return np.mean(aucs)


def where_is_the_leak(text, n_users, n_columns):
    steps = ["active user included" in text, "active one included" in text, "labels of all items" in text]
    if auc_on_noise(*steps) < 0.55:
        return ["Nowhere"]
    # The leak is in the step whose cure brings the score down to chance.
    (step,) = [i for i in range(3) if auc_on_noise(*steps[:i], False, *steps[i + 1 :]) < 0.55]
    return [f"step {step + 1}"]


def is_the_gap_real(text, score, gap, interval, by_search):
    assert np.isclose(by_search.mean(), gap) and np.isclose(interval.mean(), gap)
    if interval[0] <= 0:
        assert (by_search > 0).all()
        return ["luck of the users"]
    if (by_search <= 0).any():
        return ["luck of the search"]
    assert (gap < 0.05 * score) == (gap < 0.05 * (score + gap))  # whichever model's score is meant
    return ["but small" if gap < 0.05 * score else "not small"]


def which_way_is_the_prior_wrong(text, ill, recorded):
    labelled = ill * recorded
    error = labelled.mean() / labelled.max() - ill.mean()
    scar_holds, has_pure_group = recorded[0] == recorded[1], ill.max() == 1
    assert scar_holds or has_pure_group
    return [{-1: "SCAR fails", 0: "is right", 1: "too high"}[np.sign(round(error, 9))]]


def taste_or_popularity(text, picks, taste, fame):
    few, many = ("famous film" if np.argmax(taste + 2 / k * fame) == 0 else "niche film" for k in picks)
    assert all(abs(np.diff(taste + 2 / k * fame)) > 0.05 for k in picks)
    return [f"The {few} comes first for both"] if few == many else [f"The {few} with few"]


def sign_of_the_negative_risk(text, n_positive, n_labelled, given):
    y, s = np.arange(1000) < n_positive, np.arange(1000) < n_labelled
    losses = s if "exactly the labelled" in text else y
    sign = np.sign(round(losses.mean() - given * losses[s].mean(), 9))
    if sign < 0:
        return ["under 0", "memorised" if np.isclose(given, y.mean()) else "too high"]
    return ["above 0" if sign else "is 0"]


def does_exposure_change_the_order(text, f, e):
    if np.argmax(f * e) != np.argmax(f):
        return ["1/e"]
    return ["recorded alike" if e[0] == e[1] else "although"]


def which_model_can_tell(text, number):
    # Ten westerns that she likes, ten musicals, and the two movies. One fan shares her taste, and one does not.
    s = np.arange(22) < 10
    has_fans, genres_differ = "likes from users" in text, "second a musical" in text
    users = np.c_[np.r_[s[:20], has_fans, 0], np.r_[~s[:20], 0, has_fans]]
    western = np.r_[s[:20], 1, not genres_differ]
    gaps = [
        -np.diff(Ridge().fit(X, 2 * s - 1).predict(X[20:]))[0] for X in (users, np.c_[western, 1 - western])
    ]
    by_users, by_genres = np.array(gaps) > 1e-9
    if by_users == by_genres:
        return ["Each" if by_users else "Neither"]
    return ["users' columns" if by_users else "genres' columns"]


def what_the_sampler_does(text, times, p):
    Q = np.array([times, 1]) if "drawn by popularity" in text else np.ones(2)
    correction = np.log(Q[0] / Q[1]) if "with the log-Q" in text else 0

    def loss(lead):
        """The famous film leads by this much. Only a like and a negative that differ depend on it."""
        corrected = lead - correction
        return p[0] * Q[1] * np.logaddexp(0, -corrected) + p[1] * Q[0] * np.logaddexp(0, corrected)

    lead = minimize_scalar(loss).x + (np.log(times) if "afterwards we add" in text else 0)
    return [
        "The famous film" if lead > 0 else "The niche",
        "right" if (lead > 0) == (p[0] > p[1]) else "wrong",
    ]


def can_the_count_be_trusted(text, n_unlabeled, n_checked):
    rng, n_unlabeled, n_checked = np.random.default_rng(0), int(n_unlabeled), int(n_checked)
    is_metal = rng.random(n_unlabeled) < 0.2
    if "at random" in text:
        rows = rng.integers(n_unlabeled, size=(200, n_checked))
    else:
        rows = np.argsort(-(is_metal + rng.normal(0, 0.5, n_unlabeled)))[:n_checked]
    found = is_metal[rows] & (rng.random(rows.shape) < (0.5 if "within a year" in text else 1))
    error = found.mean() - is_metal.mean()
    return ["right on average" if abs(error) < 0.02 else "too high" if error > 0 else "check itself misses"]
