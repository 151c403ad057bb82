"""Answers that the sources do not hold: for each task, right ones in other styles, and likely wrong ones."""

RIGHT = {
    "jaccard": [
        """sets = [set(np.flatnonzero(row)) for row in A]
return [len(sets[user] & one) / len(sets[user] | one) if sets[user] | one else 0 for one in sets]""",
        "return np.nan_to_num((A & A[user]).sum(1) / (A | A[user]).sum(1))",
        "return (np.minimum(A, A[user]).sum(1) / (np.maximum(A, A[user]).sum(1) + 1e-9)).astype('float32')",
    ],
    "neighbour_scores": [
        """near = jaccard(A, user)
best = sorted((one for one in range(len(A)) if one != user), key=lambda one: (-near[one], one))[:k]
total = sum(near[one] for one in best)
return sum(near[one] * A[one] for one in best) / total if total else [0] * A.shape[1]""",
        """near = jaccard(A, user)
near[user] = -1
best = np.lexsort((np.arange(len(A)), -near))[:k]
return near[best] @ A[best] / (near[best].sum() + 1e-12)""",
    ],
    "average_precision": [
        """hits, total = 0, 0
for rank, (_, hit) in enumerate(sorted(zip(scores, relevant), reverse=True)[:n], 1):
    hits += int(hit)
    total += hit * hits / rank
return total / min(n, sum(relevant)) if any(relevant) else 0""",
        """ranks = np.flatnonzero(relevant[scores.argsort()[::-1][:n]]) + 1
return np.nan_to_num(np.sum(np.arange(1, len(ranks) + 1) / ranks) / np.minimum(n, relevant.sum()))""",
    ],
    "reciprocal_rank": [
        """from scipy.stats import nhypergeom
for level in np.unique(scores)[::-1]:
    group = relevant[scores == level]
    if group.any():
        misses = np.arange((~group).sum() + 1)
        return nhypergeom.pmf(misses, len(group), (~group).sum(), 1) @ (1 / ((scores > level).sum() + misses + 1))
return 0""",
        """from fractions import Fraction
if not relevant.any():
    return 0
tied = scores == max(scores[relevant])
t, r, ahead = int(tied.sum()), int(relevant[tied].sum()), int((scores > max(scores[relevant])).sum())
return sum(Fraction(math.comb(t - j, r - 1), ahead + j) for j in range(1, t - r + 2)) / math.comb(t, r)""",
    ],
    "log_odds": [
        """def joint(rows):
    rate = (X[rows].sum(0) + alpha) / (rows.sum() + 2 * alpha)
    return np.log(np.where(X == 1, rate, 1 - rate)).sum(1) + np.log(rows.mean())
return joint(s) - joint(~s)""",
        """from scipy.special import logit
p, q = ((m @ X + alpha) / (m.sum() + 2 * alpha) for m in (s, ~s))
return list(X @ (logit(p) - logit(q)) + np.log1p(-p).sum() - np.log1p(-q).sum() + logit(s.mean()))""",
    ],
    "spy_negatives": [
        """labels = s.copy()
labels[spies] = False
odds = log_odds(X, labels, alpha=1)
cut = np.percentile(odds[spies], 100 * tolerance)
return [bool(one < cut and not labelled) for one, labelled in zip(odds, s)]""",
        """odds = log_odds(X, s ^ spies)
return np.where(s, False, odds < np.quantile(odds[spies], tolerance))""",
    ],
    "gain_ratio": [
        """from scipy.stats import entropy
h = lambda flags: entropy(np.bincount(flags.astype(int))) if len(flags) else 0
gains = [h(labels) - sum((x == v).mean() * h(labels[x == v]) for v in (0, 1)) for x in X.T]
return [gain / h(x) if h(x) else 0 for gain, x in zip(gains, X.T)]""",
        """h = lambda p: np.nan_to_num(-p * np.log2(p)) + np.nan_to_num((p - 1) * np.log2(1 - p))
on = X.mean(0)
left = on * h(labels @ X / X.sum(0)) + (1 - on) * h(labels @ (1 - X) / (1 - X).sum(0))
return np.divide(h(labels.mean()) - left, h(on), out=np.zeros(len(on)), where=h(on) > 0)""",
    ],
    "choose_columns": [
        """rows = np.vstack([X[s], X[reliable]])
return np.argsort(gain_ratio(rows, np.arange(len(rows)) < s.sum()))[::-1][:k]""",
        """ratios = gain_ratio(X[s | reliable], reliable[s | reliable])
return tuple(sorted(range(X.shape[1]), key=ratios.__getitem__, reverse=True)[:k])""",
    ],
    "row_costs": [
        "import math\nreturn [c_pos * math.log(1 + n, 2) if n else c_neg for n in plays]",
        "return (plays == 0) * c_neg + c_pos * np.log1p(plays) / np.log(2)",
    ],
    "objective": [
        "return 0.5 * np.linalg.norm(w - w0) ** 2 + sum(0.5 * k * (y - x @ w - b) ** 2 for x, y, k in zip(X, t, c))",
        "miss = 1 - t * (X.dot(w) + b)\nreturn float((w - w0) @ (w - w0) + miss @ np.diag(c) @ miss) / 2",
    ],
    "solve_primal": [
        """x_mean, t_mean = c @ X / c.sum(), c @ t / c.sum()
Z = X - x_mean
w = np.linalg.inv(Z.T @ np.diag(c) @ Z + np.eye(len(w0))) @ (Z.T @ (c * (t - t_mean)) + w0)
return [w, t_mean - x_mean @ w]""",
        """from scipy.linalg import lstsq
rows = np.r_[np.c_[X, np.ones(len(X))] * np.sqrt(c)[:, None], np.eye(len(w0), len(w0) + 1)]
theta = lstsq(rows, np.r_[t * np.sqrt(c), w0])[0]
return theta[:-1], theta[-1:]""",
    ],
    "solve_dual": [
        """H = np.linalg.inv(X @ X.T + np.diag(1 / c))
b = (H @ (t - X @ w0)).sum() / H.sum()
return t * (H @ (t - X @ w0 - b)), b""",
        """system = np.ones((len(t) + 1, len(t) + 1))
system[:-1, :-1], system[-1, -1] = X @ X.T + np.eye(len(t)) / c, 0
*beta, b = np.linalg.solve(system, np.append(t - X @ w0, 0))
return list(beta * t), float(b)""",
    ],
    "posterior": [
        "return np.clip(prior * (n_u / n_p) * g / (1 - g), 0, 1)",
        "return [1 if one == 1 else min(1, prior * n_u * one / (n_p * (1 - one))) for one in g]",
        "g = np.clip(g, 1e-9, 1 - 1e-9)\nreturn np.minimum(1, np.exp(np.log(g) - np.log1p(-g)) * prior * n_u / n_p)",
    ],
    "top_bin_prior": [
        """cut = np.percentile(scores_p, 100 - 100 * keep)
return np.clip(sum(scores_u >= cut) * len(scores_p) / (sum(scores_p >= cut) * len(scores_u)), 0, 1)""",
        """u, p = (1 - (one < np.quantile(scores_p, 1 - keep)).mean() for one in (scores_u, scores_p))
return 1 if u > p else u / p""",
    ],
    "pu_error": [
        "misses = prior * (~says_yes_p).mean()\nreturn max(says_yes_u.mean() - prior + 2 * misses, misses)",
        """found = prior * sum(says_yes_p) / len(says_yes_p)
return prior - found + np.clip(np.count_nonzero(says_yes_u) / len(says_yes_u) - found, 0, None)""",
    ],
    "reliable_labels": [
        """from scipy.special import xlogy
far = xlogy(p, p / prior) + xlogy(1 - p, (1 - p) / (1 - prior)) >= min_divergence
return (far & (p > prior)).astype(int) - (far & (p < prior))""",
        """q = np.clip(p, 1e-12, 1 - 1e-12)
far = q * np.log(q / prior) + (1 - q) * np.log((1 - q) / (1 - prior)) >= min_divergence
return np.select([far & (p > prior), far & (p < prior)], [1, -1]).tolist()""",
    ],
    "fair_features": [
        "return np.delete(A, np.flatnonzero(owner == owner[account]), axis=0).T",
        "return np.column_stack([row for row, who in zip(A, owner) if who != owner[account]]).astype(bool)",
    ],
    "fair_candidates": ["return X.sum(axis=1) >= 1", "return [1 in row for row in X]"],
    "fair_scores": [
        "return scores(X, s * ~is_test, is_test, k)",
        """share = np.nan_to_num(s[~is_test] @ X[~is_test] / X[~is_test].sum(0))
return X[is_test][:, np.argsort(share)[-k:]].sum(1)""",
        """share = [s[~is_test & (x == 1)].mean() if x[~is_test].any() else 0 for x in X.T]
return X[is_test] @ np.isin(np.arange(len(share)), np.argsort(share)[::-1][:k])""",
    ],
    "fair_precision": [
        "return np.mean([relevant[item_scores == one].mean() for one in sorted(item_scores)[-n:]])",
        """from scipy.stats import rankdata
first, last = (rankdata(-item_scores, method) for method in ("min", "max"))
return relevant @ np.clip((n - first + 1) / (last - first + 1), 0, 1) / n""",
    ],
    "pu_risk": [
        """loss = lambda z: np.mean([max(0, 1 - one) for one in z])
risk = prior * (loss(scores[s]) - loss(-scores[s])) + loss(-scores)
return max(risk, prior * loss(scores[s])) if non_negative else risk""",
        """weights = prior * s / s.sum()
negatives = (1 / len(s) - weights) @ (1 + scores).clip(0)
return weights @ (1 - scores).clip(0) + np.clip(negatives, 0 if non_negative else -np.inf, None)""",
    ],
    "precision_and_recall": [
        "recall = (s & predicted).sum() / s.sum()\n"
        "return np.nan_to_num([np.minimum(1, prior * recall / predicted.mean()), recall])",
        "recall = np.average(predicted, weights=s)\n"
        "return min(1, prior * len(s) * recall / max(sum(predicted), 1)), recall",
    ],
    "e_step": [
        "return np.where(s, 1, f * (1 - e) / (1 - f * e))",
        "return [1 if y else 1 - (1 - p) / (1 - p + p * (1 - c)) for y, p, c in zip(s, f, e)]",
        "return s + (1 - s) * f * (1 - e) / (1 - f * e + 1e-12)",
    ],
    "weighted_recall": [
        "return np.average(predicted, weights=s / e.clip(floor))",
        "weights = np.minimum(1 / e, 1 / floor)\nreturn sum(weights[s & predicted]) / sum(weights[s])",
    ],
    "als_step": [
        """shared = Y.T @ Y + penalty * np.eye(Y.shape[1])
return [np.linalg.inv(shared + (alpha - 1) * Y[a == 1].T @ Y[a == 1]) @ (alpha * a @ Y) for a in A]""",
        """systems = np.einsum("ui,if,ig->ufg", 1 + (alpha - 1) * A, Y, Y) + penalty * np.eye(Y.shape[1])
return np.linalg.solve(systems, (alpha * A @ Y)[:, :, None])[:, :, 0]""",
        """from scipy.linalg import lstsq
ridge = np.sqrt(penalty) * np.eye(Y.shape[1])
roots = np.sqrt(alpha) ** A
return np.vstack([lstsq(np.r_[Y * r[:, None], ridge], np.r_[r * a, 0 * Y[0]])[0] for a, r in zip(A, roots)])""",
    ],
    "cut_by_date": [
        "return days >= max(day for day in set(days) if sum(days >= day) >= n)",
        "return [bool(day >= sorted(days, reverse=True)[n - 1]) for day in days]",
        "return days >= np.quantile(days, 1 - n / len(days))",
        "from scipy.stats import rankdata\nreturn rankdata(-days, 'min') <= n",
    ],
    "can_be_judged": [
        """old = [(u, i) for u, i, test in zip(users, items, is_test) if not test]
return [bool(test and any(u == v for v, _ in old) and any(i == j for _, j in old) and (u, i) not in old)
        for u, i, test in zip(users, items, is_test)]""",
        """seen = np.zeros((users.max() + 1, items.max() + 1), int)
np.add.at(seen, (users, items), ~is_test)
return is_test & (seen.sum(1)[users] > 0) & (seen.sum(0)[items] > 0) & (seen[users, items] == 0)""",
    ],
    "sign_test": [
        """from scipy.special import bdtr
signs = np.sign(first - second)
return min(1, 2 * bdtr(min(sum(signs > 0), sum(signs < 0)), np.count_nonzero(signs), 0.5))""",
        """chances = np.ones(1)
for _ in range(np.sum(first != second)):
    chances = np.convolve(chances, [0.5, 0.5])
return chances[abs(2 * np.arange(len(chances)) - len(chances) + 1) >= abs(np.sign(first - second).sum())].sum()""",
    ],
}

# Each is a piece of the model answer, and what stands in its place. An empty piece is the whole answer.
WRONG = {
    "jaccard": [
        ("both / np.maximum(either, 1)", "2 * both / np.maximum(either + both, 1)"),
        ("both / np.maximum(either, 1)", "both / either"),
        ("both / np.maximum(either, 1)", "np.where(either, both / either, 1)"),
        ("both / np.maximum(either, 1)", "(both / np.maximum(either, 1)).round(3)"),
        ("",
         "from scipy.spatial.distance import cdist\n"
         "return (1 - cdist(A[[user]], A, 'jaccard')[0]) * A[user].any()"),
        ("", "from sklearn.metrics import jaccard_score as f\nreturn [f(A[user], row, zero_division=0) for row in A]"),
    ],
    "neighbour_scores": [
        ("ranked[ranked != user][:k]", "ranked[:k]"),
        ('np.argsort(-similarity, kind="stable")', 'np.argsort(similarity, kind="stable")[::-1]'),
        ('kind="stable"', 'kind="heapsort"'),
        ("ranked[ranked != user]", "ranked[similarity[ranked] < 1]"),
        ("(total or 1)", "k"),
        ("(total or 1)", "total"),
        ("(total or 1)", "max(total, 1)"),
        ("np.argsort(-similarity", "np.argsort(-A @ A[user]"),
    ],
    "average_precision": [
        ("min(n, np.sum(relevant))", "hits.sum()"),
        ("min(n, np.sum(relevant))", "np.sum(relevant)"),
        ("[np.argsort(-np.asarray(scores))]", ""),
        ("np.argsort(-np.asarray(scores))", "np.argsort(-abs(scores))"),
        ("[:n]", ""),
        ("", "return 5 / 6"),
    ],
    "reciprocal_rank": [
        ("sum(math.comb(t - j, r - 1) / math.comb(t, r) / (ahead + j) for j in range(1, t + 1))",
         "1 / (ahead + (t + 1) / (r + 1))"),
        ("math.comb(t - j, r - 1) / math.comb(t, r)", "1 / t"),
        ("(scores[relevant] == best).sum()", "relevant.sum()"),
        ("(scores > best).sum()", "len(set(scores[scores > best]))"),
        ("np.asarray(scores)", "np.round(scores, 2)"),
    ],
    "log_odds": [
        ("",
         "from sklearn.naive_bayes import BernoulliNB as B\n"
         "return B(alpha=alpha).fit(X, s).predict_joint_log_proba(X) @ [-1, 1]"),
        ("X @ np.log(p / q) + (1 - X) @ np.log((1 - p) / (1 - q))",
         "np.log(np.where(X, p / q, (1 - p) / (1 - q)).prod(1))"),
        (" + (1 - X) @ np.log((1 - p) / (1 - q))", ""),
        (" + np.log(s.sum() / (~s).sum())", ""),
        ("2 * alpha", "2"),
        ("X[~s]", "X"),
    ],
    "spy_negatives": [
        ("log_odds(X, s & ~spies)", "log_odds(X, s)"),
        ("scores = log_odds(X, s & ~spies)", "s &= ~spies; scores = log_odds(X, s); s = s | spies"),
        ("return ~s &", "return ~(s & ~spies) &"),
        ("return ~s &", "return ~spies &"),
        ("scores[spies]", "scores[s]"),
        ("], tolerance)", "], 1 - tolerance)"),
        ("], tolerance)", "], tolerance, method='lower')"),
        ("np.quantile", "np.percentile"),
    ],
    "gain_ratio": [
        (" / np.maximum(own, 1e-12)", ""),
        ("np.maximum(own, 1e-12)", "entropy(labels)"),
        ("np.where(own > 0, (own + entropy(labels) - joint) / np.maximum(own, 1e-12), 0)",
         "(own + entropy(labels) - joint) / own"),
        ("", "from sklearn.metrics import mutual_info_score as m\nreturn [m(x, labels) / (m(x, x) or 1) for x in X.T]"),
    ],
    "choose_columns": [
        ("gain_ratio(X[kept], s[kept])",
         "gain_ratio(X[kept], s[kept]) * sum(-p * np.log2(p) for p in (X[kept].mean(0), 1 - X[kept].mean(0)))"),
        ("gain_ratio(X[kept], s[kept])", "gain_ratio(X, s)"),
        ("gain_ratio(X[kept], s[kept])", "gain_ratio(X, reliable)"),
        ("gain_ratio(X[kept], s[kept])", "abs(X[s].mean(0) - X[reliable].mean(0))"),
        ('np.argsort(-gain_ratio(X[kept], s[kept]), kind="stable")[:k]',
         "np.argsort(gain_ratio(X[kept], s[kept]))[-k:]"),
        ("[:k]", ""),
    ],
    "row_costs": [
        ("np.log2", "np.log"),
        ("np.log2(1 + plays)", "np.floor(np.log2(1 + plays))"),
        ("", "return np.maximum(c_pos * np.log2(1 + plays), c_neg)"),
    ],
    "objective": [
        ("np.sum((w - w0) ** 2)", "np.sum(w - w0) ** 2"),
        ("np.sum((w - w0) ** 2)", "np.sum((w - w0) ** 2) + b**2"),
        ("c @ (t - X @ w - b) ** 2", "c.mean() * np.sum((t - X @ w - b) ** 2)"),
        ("(t - X @ w - b) ** 2", "np.maximum(1 - t * (X @ w + b), 0) ** 2"),
    ],
    "solve_primal": [
        (" + np.r_[w0, 0]", ""),
        ("+ [0]", "+ [1]"),
        ("Z.T * c @ Z + D, Z.T @ (c * t)", "Z.T * c.mean() @ Z + D, Z.T @ (c.mean() * t)"),
        ("theta[:-1], theta[-1]", "theta"),
        ("",
         "from sklearn.linear_model import Ridge\n"
         "fit = Ridge().fit(X, t - X @ w0, c)\nreturn w0 + fit.coef_, fit.intercept_"),
    ],
    "solve_dual": [
        ("1 - t * (X @ w0)", "np.ones(len(t))"),
        ("1 - t * (X @ w0)", "1 - X @ w0"),
        ("np.outer(t, t) * ", ""),
        ("return solution[1:]", "return solution[1:] * t"),
        ("", "w, b = solve_primal(X, t, c, w0)\nreturn c * (1 - t * (X @ w + b)), b"),
    ],
    "posterior": [
        ("n_u / n_p", "n_p / n_u"),
        ("", "return np.minimum(g * prior * (n_p + n_u) / n_p, 1)"),
        ("", "return prior * n_u / n_p * g / (1 - g)"),
        ("", "return np.minimum(prior * n_u / n_p * np.minimum(g / (1 - g), 1), 1)"),
    ],
    "top_bin_prior": [
        ("1 - keep", "keep"),
        ("1 - keep", "0.5"),
        ("1 - keep", "1 - keep, method='higher'"),
        ("np.quantile(scores_p", "np.quantile(scores_u"),
        ("np.mean(scores_p >= threshold)", "keep"),
        ("np.mean(scores_u >= threshold) / np.mean(", "np.sum(scores_u >= threshold) / np.sum("),
    ],
    "pu_error": [
        ("", "return says_yes_u.mean() - prior + 2 * prior * (1 - says_yes_p.mean())"),
        ("", "return max(says_yes_u.mean() - prior + 2 * prior * (1 - says_yes_p.mean()), 0)"),
        ("np.mean(says_yes_u)", "np.mean(np.r_[says_yes_p, says_yes_u])"),
    ],
    "reliable_labels": [
        ("np.sign(p - prior)", "np.sign(p - 0.5)"),
        ("np.sign(p - prior)", "np.where(p > prior, 1, -1)"),
        ("np.maximum(a, 1e-300)", "a"),
        ("np.log(", "np.log2("),
        ("a * np.log(np.maximum(a, 1e-300) / b)", "b * np.log(b / np.maximum(a, 1e-300))"),
        ("divergence >= min", "(p == 0) | (p == 1) | (divergence >= min_divergence) > 0 * min"),
    ],
    "fair_features": [
        ("", "return features(A, owner, account)"),
        ("", "return np.delete(A, [account, account ^ 1], axis=0).T"),
        ("owner != owner[account]", "owner != account"),
        ("owner != owner[account]", "(owner != owner[account]) & A.any(axis=1)"),
    ],
    "fair_candidates": [
        ("", "return candidates(X)"),
        ("", "return X.sum(axis=1) > 1"),
        ("", "return X.max(axis=1)"),
        ("", "return np.flatnonzero(X.any(axis=1))"),
    ],
    "fair_scores": [
        ("", "return scores(X, s, is_test, k)"),
        ("s[~is_test] @ X[~is_test] /", "s @ X /"),
        (" / np.maximum(X[~is_test].sum(axis=0), 1)", ""),
        ("np.maximum(X[~is_test].sum(axis=0), 1)",
         "np.maximum(s[~is_test] @ X[~is_test] + (1 - s) @ X, 1) * (1 + s[is_test] @ X[is_test])"),
        ('np.argsort(-share, kind="stable")[:k]', "np.arange(k)"),
    ],
    "fair_precision": [
        ("", "return precision(relevant, item_scores, n)"),
        ("", "return relevant[item_scores >= np.sort(item_scores)[-n]].mean()"),
        ("", "return (precision(relevant, item_scores, n) + precision(relevant[::-1], item_scores[::-1], n)) / 2"),
        ("relevant[tied].mean()", "relevant.mean()"),
    ],
    "pu_risk": [
        ("negatives = as_negative.mean()", "negatives = as_negative[~s].mean()"),
        ("max(negatives, 0)", "abs(negatives)"),
        ("max(negatives, 0)", "max(negatives, -prior * as_positive[s].mean())"),
        ("np.maximum(1 - scores, 0), np.maximum(1 + scores, 0)", "np.logaddexp(0, -scores), np.logaddexp(0, scores)"),
    ],
    "precision_and_recall": [
        ("predicted.mean()", "predicted[~s].mean()"),
        ("min(precision, 1), recall", "recall, min(precision, 1)"),
        ("min(precision, 1)", "precision"),
        ("prior * recall / predicted.mean()", "s[predicted].mean()"),
        (" if predicted.any() else 0", ""),
    ],
    "e_step": [
        ("", "return s + (1 - s) * f * (1 - e) / (1 - f * e)"),
        ("", "return np.nan_to_num(f * (1 - e) / (1 - f * e), nan=1)"),
        (" / (1 - f * e)[~s]", ""),
        ("q = np.ones(len(s))", "q = f; q[s] = 1"),
    ],
    "weighted_recall": [
        ("1 / np.maximum(e[s], floor)", "np.maximum(e[s], floor)"),
        ("1 / np.maximum(e[s], floor)", "(e[s] >= floor) / e[s]"),
        ("np.maximum(e[s], floor)", "(e[s] + floor)"),
        ("/ weights.sum()", "/ s.sum()"),
        ("", "return predicted[s].mean()"),
    ],
    "als_step": [
        ("np.where(liked, alpha, 1)", "(1 + alpha * liked)"),
        ("np.where(liked, alpha, 1)", "np.where(liked, alpha, 0)"),
        ("np.where(liked, alpha, 1)", "np.where(liked, int(alpha), 1)"),
        ("np.where(liked, alpha, 1)", "np.maximum(alpha * liked, 1)"),
        ("weighted @ liked", "Y.T @ liked"),
        ("penalty * np.eye(Y.shape[1])", "penalty"),
        ("penalty * np.eye", "penalty * max(liked.sum(), 1) * np.eye"),
        ("np.array(vectors)", "np.array(vectors).T"),
        ("",
         "from sklearn.linear_model import Ridge\n"
         "return [Ridge(penalty, fit_intercept=False).fit(Y, a, alpha**a).coef_ for a in A]"),
    ],
    "cut_by_date": [
        ("", "return np.argsort(np.argsort(-days)) < n"),
        ("", "return days >= np.unique(days)[::-1][:n].min()"),
        ("", "return days > days.max() - n"),
        ("", "return days >= np.quantile(days, n / len(days))"),
        ("np.sort(days)", "days"),
        ("first_test_day = np.sort(days)", "days.sort(); first_test_day = days"),
        ("days >= first_test_day", "(days >= first_test_day).astype(int)"),
    ],
    "can_be_judged": [
        ("", "return is_test & np.isin(users, users[~is_test]) & np.isin(items, items[~is_test])"),
        ("", "return is_test"),
        ("np.isin(users, users[~is_test])", "(users <= users[~is_test].max(initial=-1))"),
        ("np.isin(items, items[~is_test])", "np.isin(items, np.r_[users[~is_test], items[~is_test]])"),
        ("pair not in owned", "pair not in owned and not owned.add(pair)"),
        ("pair not in owned", "pair not in owned and pair[::-1] not in owned"),
    ],
    "sign_test": [
        ("first < second", "first <= second"),
        ("min(wins, losses)", "losses"),
        ("min(2 * as_uneven", "min(as_uneven"),
        ("min(2 * as_uneven / 2 ** (wins + losses), 1)", "2 * as_uneven / 2 ** (wins + losses)"),
        ("np.sum(first > second)", "np.sum((first > second) & ~np.isclose(first, second))"),
        ("",
         "from scipy.special import ndtr\n"
         "signs = np.sign(first - second)\nreturn 2 * ndtr(-abs(signs.sum()) / max(abs(signs).sum(), 1) ** 0.5)"),
        ("",
         "from scipy.stats import binom\n"
         "return min(1, 2 * binom.cdf(min(sum(first > second), sum(first < second)), sum(first != second), 0.5))"),
    ],
}  # fmt: skip
