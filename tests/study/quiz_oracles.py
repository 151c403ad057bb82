"""For each question: from the numbers that it prints in bold, a library's answer and the commonest wrong one."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime, brentq, minimize_scalar
from scipy.special import log_expit, softmax
from scipy.stats import entropy
from sklearn.linear_model import Ridge
from sklearn.metrics import accuracy_score, f1_score, recall_score, roc_auc_score
from sklearn.naive_bayes import BernoulliNB
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import pu_lib
from pu_lib.evaluation.intervals import interval
from pu_lib.learners import cikl, elkan_noto, nnpu, sar_em
from pu_lib.learners.prior import best_bin_share
from pu_lib.learners.rank_and_relabel import relabel
from pu_lib.recommenders.side_information import weighted_likes


def runs(*counts):
    """So many 1s, then so many 0s, and so on."""
    return np.repeat(np.arange(len(counts)) % 2 == 0, np.round(counts).astype(int))


def ridge_weight(x, targets, costs, penalty=1):
    return Ridge(penalty, fit_intercept=False).fit(np.c_[x], targets, costs).coef_[0]


def ndcg(ranks):
    return pu_lib.ndcg_at(np.isin(np.arange(1, 31), ranks), -np.arange(30), 10)


def standardised(value, sample):
    return StandardScaler().fit(np.c_[sample]).transform([[value]]).item()


def precision_at_ten(ahead, hits, tied, good):
    return pu_lib.precision_recall_at(
        runs(hits, ahead - hits, good, tied - good), 1.0 * runs(ahead, tied), 10
    )[0]


def error_with_no_negatives(prior, yes, missed):
    found = prior * (1 - missed)
    shares = [found, prior - found, yes - found, 1 - prior - yes + found]
    return 1 - accuracy_score([1, 1, 0, 0], [1, 0, 1, 0], sample_weight=shares), yes - found


def from_label_to_positive(c, g):
    model = pu_lib.ElkanNoto(DecisionTreeClassifier(), c).fit(
        np.zeros((100, 1)), runs(100 * g, 100 - 100 * g)
    )
    return model.predict_proba([[0]])[0, 1], g * c


def perfect_classifier(prior, c):
    return accuracy_score(
        [1, 0, 0], [1, 1, 0], sample_weight=[prior * c, prior * (1 - c), 1 - prior]
    ), 1 - prior


def neighbours_score(mine, sizes, shared, owners):
    X = np.c_[
        *(runs(both, mine - both, n - both, 20 - n + both) for n, both in zip(sizes, shared, strict=True))
    ]
    jazz = np.isin([1, 2, 3], owners)
    return [pu_lib.NeighbourCF(k).fit(X, runs(mine, 20)).decision_function([jazz])[0] for k in (2, 3)]


def precision_with_ties(ahead, hits, tied, good):
    return precision_at_ten(ahead, hits, tied, good), hits / 10


def f_of_a_list(hidden, n, hits):
    return f1_score(runs(hits, n - hits, hidden - hits), runs(n, hidden - hits)), (
        hits / n + hits / hidden
    ) / 2


def naive_bayes(P, U, in_P, in_U):
    X, s = np.c_[runs(in_P, P - in_P, in_U, U - in_U)], runs(P, U)
    return [BernoulliNB(fit_prior=sizes).fit(X, s).predict_proba([[1]])[0, 1] for sizes in (True, False)]


def information_gain(P, N, found):
    gain = pu_lib.information_gain(np.c_[runs(found, P - found + N)], runs(P, N))[0]
    return gain, entropy([P, N], base=2) - entropy([P - found, N], base=2)


def score_of_a_leaf(P, U, reliable):
    targets = [2 * runs(P, n) - 1 for n in (reliable, U)]
    return [DecisionTreeRegressor().fit(np.c_[0 * t], t).predict([[0]])[0] for t in targets]


def intercept_alone(P, c_pos, U, c_neg):
    model = pu_lib.BiasedLSSVM(c_pos, c_neg).fit(np.zeros((round(P + U), 1)), runs(P, U))
    return model.decision_function([[0]])[0], (P - U) / (P + U)


def one_weight(P, c_pos, U, c_neg):
    s = runs(P, U)
    return [
        ridge_weight(np.ones(len(s)), 2 * s - 1, np.where(s, c_pos, c_neg), penalty) for penalty in (1, 0)
    ]


def threshold_of_two_costs(c_pos, c_neg):
    def best_score(g):
        return Ridge().fit(np.zeros((2, 1)), [1, -1], [c_pos * g, c_neg * (1 - g)]).intercept_

    return brentq(best_score, 0.01, 0.99), c_neg / c_pos


def elkan_notos_weight(c, g):
    return elkan_noto.positive_weight(g, c), g / c


def cikls_ratio(P, U, in_P, in_U):
    X, s = np.c_[runs(in_P, P - in_P, in_U, U - in_U)], runs(P, U)
    rates = [cikl.feature_rates(rows) for rows in (X[s], X, X[~s])]
    return [np.exp(cikl.log_ratio(X[:1], rates[0], under))[0] for under in rates[1:]]


def always_like(likes, dislikes):
    return f1_score(runs(likes, dislikes), runs(likes + dislikes)), likes / (likes + dislikes)


def precision_from_a_leak(alone, rare, mine):
    return precision_at_ten(alone, alone, rare, mine), precision_at_ten(alone, 0, rare, mine)


def paired_interval(ours, theirs):
    gaps = ours - theirs
    return interval("gap", gaps)["gap_low"], gaps.mean() - 3.182 * gaps.std(ddof=1)


def whose_lead(large, echo, small, others):
    with_rest, without = (
        interval("x", np.where(runs(echo, others), large, rest))["x"] for rest in (small, 0)
    )
    return without / with_rest, large / (large + small)


def ndcg_of_a_list(hidden, ranks):
    return ndcg([*ranks, *range(11, 9 + round(hidden))]), ndcg(ranks)


def ease_of_two_items(jazz, soul, both, mu):
    A = np.c_[runs(jazz, soul - both), runs(0, jazz - both, soul)]
    model = pu_lib.EASE(mu).fit(pu_lib.Interactions(A, range(len(A)), ["jazz", "soul"]))
    return model.scores(0)[0, 1], model.scores(len(A) - 1)[0, 0]


def one_factor_of_als(v, c_pos, mu):
    return [ridge_weight(v, [1, 0, 0], [c_pos, unlabeled, unlabeled], mu) for unlabeled in (1, 0)]


def prior_that_a_bound_allows(labelled, region, inside):
    sides = (inside, labelled - inside), (region - inside, 1000 - labelled - region + inside)
    alpha = best_bin_share(*(1.0 * runs(100 * within, 100 * rest) for within, rest in sides))
    return labelled / 1000 + alpha * (1 - labelled / 1000), inside / region


def elkan_notos_estimate(share, g):
    # Four groups with as many labels each, in which g is the labelled share.
    X, weights = np.c_[[0, 1, 2, 3] * 2], np.r_[np.ones(4), 1 / g - 1]
    tree = DecisionTreeClassifier().fit(X, runs(4, 4), weights)
    return share / tree.predict_proba(X[:4])[:, 1].mean(), share / g.max()


def best_bin(*shares):
    P, U = np.reshape(shares, (2, 2)).T
    # With 3,000 labelled rows and 300 unlabeled ones, the library's margin is 0.104.
    scores = [
        sum(1.0 * runs(n * share, n - n * share) for share in side) for side, n in ((P, 3000), (U, 300))
    ]
    return best_bin_share(*scores), (U / P).min() if U[1] / P[1] < U[0] / P[0] else (U[0] + 0.1) / P[0]


def blended_score(k, score, spread, likes, mean, deviation):
    own = standardised(score, [-1 - spread, -1 + spread])
    popular = standardised(likes, [mean - deviation, mean + deviation])
    return own + 2 / k * popular, own + 2 * popular


def part_of_popularity(counts, k):
    return 2 / k * standardised(counts[0], counts), 2 * standardised(counts[0], counts)


def gain_of_a_newcomer(likes, ranks, rank):
    picks = [*range(11, 9 + round(likes))]
    return [ndcg([*ranks, *rest]) - ndcg([rank, 30, *rest]) for rest in ([], picks)]


def negative_risk(scores, prior):
    losses = np.logaddexp(0, scores)
    return nnpu.risks(scores, runs(1, 2), prior)[1], losses[1:].mean() - prior * losses[0]


def precision_with_no_negatives(labelled, prior, yes, found):
    says = runs(found, labelled - found, yes - found, 200 - labelled - yes + found)
    return pu_lib.pu_precision_recall(runs(labelled, 200 - labelled), says, prior)[0], found / yes


def too_high_a_prior(prior, given):
    labels = relabel(-np.arange(100), runs(5, 95), round(100 * given) - 5)
    return f1_score(runs(100 * prior, 100 - 100 * prior), labels), prior / given


def meaning_of_silence(f, e):
    return sar_em.chance_of_positive(f, e, False), f * (1 - e)


def label_frequency_from_a_poll(recorded, polled, liked):
    hidden = 10000 * liked / polled - recorded
    return recall_score([1, 1], [1, 0], sample_weight=[recorded, hidden]), recorded / 10000


def auc_with_a_tie(liked, others):
    return roc_auc_score(runs(3, 4), np.r_[liked, others]), (liked[:, None] > others).mean()


def strength_of_a_like(plays):
    data = pu_lib.Interactions.from_frame(
        pd.DataFrame({"user": 0, "item": range(3), "n": plays}), strength="n"
    )
    return weighted_likes(data, 0.5)[0, 0], (plays[0] / plays.mean()) ** 0.5


def recent_popularity(ages, half_life):
    times = pd.Timestamp("2020-01-01") - pd.to_timedelta([*ages, 0], "D")
    rows = pd.DataFrame({"user": range(4), "item": [0, 0, 0, 1], "time": times})
    model = pu_lib.Popularity(half_life=half_life).fit(pu_lib.Interactions.from_frame(rows, time="time"))
    movie, of_today = model.scores(0)[0]
    assert of_today == pytest.approx(1)
    return movie, np.exp(-ages / half_life).sum()


def movie_that_nobody_rated(weight, P, U):
    s = runs(P, U)
    w = ridge_weight(np.full(len(s), weight), 2 * s - 1, np.where(s, 0.9, 0.1))
    return weight * w, w


def one_step_of_bpr(u, liked, drawn, rate):
    (gradient,) = approx_fprime([liked], lambda v: -log_expit(u * (v[0] - drawn)))
    return liked - rate * gradient, liked + rate * gradient


def what_the_plain_softmax_learns(p, Q):
    def loss_in_a_large_batch(lead):
        return -p * lead + np.log(Q * np.exp(lead) + 1 - Q)

    return softmax([minimize_scalar(loss_in_a_large_batch).x, 0])[0], p


def chance_with_log_q(counts):
    log_q = np.log(counts / 5000)
    return softmax(-log_q)[0], softmax(log_q)[0]


def precision_behind_a_later_test(confirmed, chance):
    return accuracy_score([1, 0], [1, 1], sample_weight=[confirmed, 50 * chance - confirmed]), confirmed / 50


def capture_and_recapture(by_a, by_b, by_both):
    recall_of_a = recall_score(runs(by_b), runs(by_both, by_b - by_both))
    return by_a / recall_of_a / 1000, (by_a + by_b - by_both) / 1000


def prior_from_a_checked_sample(tagged, found):
    return np.average([1, runs(found, 100 - found).mean()], weights=[tagged, 1000 - tagged]), found / 100
