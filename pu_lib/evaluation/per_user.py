"""Paper 1's protocol: for each user, 3-fold cross-validation over items, ranking each test fold."""

import warnings
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.sparse import csr_array
from sklearn.base import BaseEstimator, clone

from pu_lib._common import Array, Ids, Matrix, check_count, generator, one_thread, progress, whole_seed
from pu_lib.datasets.interactions import Interactions, check_interactions, positions
from pu_lib.evaluation.metrics import expected_hits, f_measure, places

# All three are from paper 1, section VII.
MIN_POSITIVES = 45
N_FOLDS = 3
LIST_LENGTHS = (5, 10, 15)


def draw_users(data: Interactions, n_users: int, seed: int, min_positives: int = MIN_POSITIVES) -> pd.Index:
    """Draw users from those with enough positives. With the same seed, a larger draw contains a smaller one."""
    check_count("n_users", n_users)
    eligible = data.users[data.matrix.sum(axis=1) >= min_positives]
    drawn = generator(seed).permutation(len(eligible))[:n_users]
    return eligible[np.sort(drawn)]


def stratified_folds(s: Array, n_folds: int, rng: np.random.Generator) -> Array:
    """Give each row a fold number. Positives, then the rest, are shuffled and dealt out like cards."""
    positives = rng.permutation(np.flatnonzero(s))
    unlabeled = rng.permutation(np.flatnonzero(~s))
    deck = np.concatenate([positives, unlabeled])
    folds = np.empty(len(s), dtype=np.int8)
    for fold in range(n_folds):
        folds[deck[fold::n_folds]] = fold
    return folds


def item_folds(s: Array, items: Array, rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """Give the training items and the test items of each fold. There are none if a fold would lack a positive."""
    if s[items].sum() >= N_FOLDS:
        folds = stratified_folds(s[items], N_FOLDS, rng)
        for number in range(N_FOLDS):
            yield items.compress(folds != number), items.compress(folds == number)


def fit_and_score(estimator: BaseEstimator, X_train: Matrix, s_train: Array, X_test: Matrix) -> Array:
    """Fit a copy of a classifier, and score the test rows in the finest way that it offers."""
    with warnings.catch_warnings():
        # Asking for more features than there are simply keeps them all.
        warnings.filterwarnings("ignore", "k=.* is greater than n_features")
        # That warning is about yes-or-no answers, and only the order counts here.
        warnings.filterwarnings("ignore", ".*fit is degenerate")
        model = clone(estimator).fit(X_train, s_train)
    if hasattr(model, "decision_function"):
        return model.decision_function(X_test)
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X_test)[:, 1]
    return model.predict(X_test)


def measure(relevant: Array, scores: Array) -> Array:
    """Measure one ranking. The result has a row for each list length, with precision, recall and F."""
    ahead, tied = places(relevant, scores)
    hits = np.array([expected_hits(ahead, tied, n) for n in LIST_LENGTHS])
    n_relevant = len(ahead)
    precision = hits / LIST_LENGTHS
    recall = hits / n_relevant
    return np.array([precision, recall, f_measure(precision, recall)]).T


def mean_over_folds(user: Hashable, measured: list[Array]) -> list[dict[str, Any]]:
    """Average what ``measure`` gave for each of a user's folds, and give a record for each list length."""
    means = np.mean(measured, axis=0)
    return [
        {"user": user, "n": n, "precision": precision, "recall": recall, "f": f}
        for n, (precision, recall, f) in zip(LIST_LENGTHS, means, strict=True)
    ]


def cross_validate_user(
    estimators: Mapping[Any, BaseEstimator],
    matrix: csr_array,
    user: Hashable,
    row: int,
    seed: int,
    cure_catalogue: bool,
) -> list[dict[str, Any]]:
    """Test every classifier on the folds of the user in this row, and give their records."""
    # X has a row for each item and a column for each other user. The labels s are this user's likes.
    is_other_user = np.arange(matrix.shape[0]) != row
    X = matrix[is_other_user].T.tocsr()
    s = matrix[[row]].toarray()[0] > 0

    # An item that no other user has must be this user's, which leaks the answer. The cure leaves it out.
    items = np.flatnonzero(X.sum(axis=1)) if cure_catalogue else np.arange(len(s))

    rng = np.random.default_rng([seed, row])
    measured: dict[Any, list[Array]] = {}
    with one_thread():  # sums then come out the same however many processes there are
        for train, test in item_folds(s, items, rng):
            X_train, X_test = X[train], X[test]
            for name, estimator in estimators.items():
                scores = fit_and_score(estimator, X_train, s[train], X_test)
                measured.setdefault(name, []).append(measure(s[test], scores))

    records = []
    for name, of_each_fold in measured.items():
        for record in mean_over_folds(user, of_each_fold):
            records.append({"method": name} | record)
    return records


def cross_validate_users(
    estimators: Mapping[Any, BaseEstimator],
    data: Interactions,
    *,
    users: Ids = None,
    n_users: int = 20,
    min_positives: int = MIN_POSITIVES,
    cure_catalogue: bool = True,
    random_state: int = 0,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """Test classifiers as paper 1 does: a model for each user, with items as rows and other users as columns.

    Parameters
    ----------
    estimators : dict of name to classifier
        Any that take sparse rows. Items are ranked by ``decision_function``, or else by ``predict_proba``.
    data : Interactions
        The likes of all users.
    users : id or list of ids, optional
        The users to test. By default they are drawn.
    n_users : int
        How many to draw. The paper has 20.
    min_positives : int
        The likes that a user needs to be drawn. The paper asks for 45.
    cure_catalogue : bool
        Keep only the items that another user has. False keeps all, as the paper does, which leaks: an
        item that no other user has must be this user's.
    random_state : int
        Seeds the draw and the folds.
    n_jobs : int, optional
        The number of processes, as in scikit-learn. It changes no result.

    Returns
    -------
    DataFrame
        ``method``, ``user``, list length ``n`` (5, 10 and 15), and the means over three folds of
        ``precision``, ``recall`` and ``f``. A user with under three positives is left out.

    References
    ----------
    P. Thakkar and K. Kotecha, "Personalized resource recommendations using learning from positive
    and unlabeled examples", section VII.

    Examples
    --------
    >>> import numpy as np
    >>> from pu_lib import Interactions, NeighbourCF, cross_validate_users
    >>> two_tastes = Interactions(np.kron(np.eye(2), np.ones((3, 45))), range(6), range(90))
    >>> cross_validate_users({"cf": NeighbourCF(2)}, two_tastes, users=0)["precision"].round(3).tolist()
    [1.0, 1.0, 1.0]
    """
    if not isinstance(estimators, Mapping) or not estimators:
        raise ValueError(f'estimators must be a dict such as {{"cf": NeighbourCF()}}, not {estimators!r}.')
    for name, estimator in estimators.items():
        if isinstance(estimator, type) or not hasattr(estimator, "predict"):
            raise TypeError(f"estimators[{name!r}] must be an instance of a classifier, not {estimator!r}.")
    check_interactions(data, "cross_validate_users")
    check_count("min_positives", min_positives)
    seed = whole_seed(random_state)
    if users is None:
        drawn = draw_users(data, n_users, seed, min_positives)
        if drawn.empty:
            raise ValueError(f"No user has {min_positives} likes. Lower min_positives, or name the users.")
        users = drawn

    rows = positions(data.users, users, "user")
    job = delayed(cross_validate_user)
    jobs = (job(estimators, data.matrix, data.users[row], row, seed, cure_catalogue) for row in rows)
    results = Parallel(n_jobs, return_as="generator", max_nbytes=None)(jobs)
    records = []
    for records_of_user in progress(results, "users", len(rows)):
        records.extend(records_of_user)
    if not records:
        raise ValueError(f"None of these users has the {N_FOLDS} positives that the folds need.")
    return pd.DataFrame(records)
