"""The ordinary classifiers that ``RankAndRelabel`` and ``BaggingPU`` use when they are given none."""

from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.svm import SVC

from pu_lib._common import Matrix
from pu_lib.learners.rescale import WIDE, Rescale, n_nonzero

# Ours. A kernel SVM's time grows as rows x rows x the entries of a row. These keep one fit to seconds.
MAX_SVM_ROWS = 5_000
MAX_SVM_WORK = MAX_SVM_ROWS**2 * 100
# Ours. 100,000 rows of this many kernel columns take 400 MB.
N_LANDMARKS = 500
# Ours. Bagging fits 30 classifiers and scores with them all, so it must leave the SVM sooner.
MAX_BAGGED_SVM_ROWS = 2_000


def default_classifiers(X: Matrix, n_rows: int, bagged: bool = False) -> list[Pipeline]:
    """Return candidates for learning from ``n_rows`` rows like those of X. The first is the best single guess."""
    max_svm_rows = MAX_BAGGED_SVM_ROWS if bagged else MAX_SVM_ROWS
    svm_work = n_rows**2 * n_nonzero(X) / X.shape[0]
    if n_rows <= max_svm_rows and svm_work <= MAX_SVM_WORK:
        return candidates_for_small_table()
    return candidates_for_large_table(n_rows, n_columns=X.shape[1])


def candidates_for_small_table() -> list[Pipeline]:
    """Return two kernel SVMs and a logistic regression."""
    # Rescale makes the variances add up to 1, so gamma=1 is scikit-learn's usual width of the kernel.
    svm_on_ranks = make_pipeline(Rescale("rank"), SVC(gamma=1))
    svm_on_ranges = make_pipeline(Rescale("range"), SVC(gamma=1))
    # With few labels an SVM's order is noisy at the very top, where the prior is read off.
    linear = make_pipeline(Rescale("spread"), LogisticRegression(max_iter=1000))
    return [svm_on_ranks, svm_on_ranges, linear]


def candidates_for_large_table(n_rows: int, n_columns: int) -> list[Pipeline]:
    """Return boosted trees, unless the table is wide, and a straight and a curved logistic regression."""
    # Rows of length 1 need a weaker penalty than usual to reach confident scores; a tenth is ours. Class weights
    # give that in every version of scikit-learn, which renames the penalty's own parameter.
    logistic = LogisticRegression(class_weight={0: 10, 1: 10}, max_iter=1000)
    kernel = Nystroem(gamma=1, n_components=min(N_LANDMARKS, n_rows // 2), random_state=0)
    linear = make_pipeline(Rescale("rank"), logistic)
    curved = make_pipeline(Rescale("range"), kernel, logistic)
    if n_columns > WIDE:
        return [linear, curved]
    boosting = HistGradientBoostingClassifier(early_stopping=False, random_state=0)
    trees = make_pipeline(Rescale("spread"), boosting)
    return [trees, linear, curved]


def default_for_bagging(X: Matrix, n_rows: int) -> Pipeline:
    """Return the best single guess for a sample of ``n_rows`` rows."""
    pipeline = default_classifiers(X, n_rows, bagged=True)[0]
    classifier = pipeline[-1]
    if isinstance(classifier, HistGradientBoostingClassifier):
        # Many of these are averaged, so each can have fewer and smaller trees.
        classifier.set_params(max_iter=50, learning_rate=0.2, max_leaf_nodes=20, max_bins=63)
    return pipeline
