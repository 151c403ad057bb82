"""Questions on lesson 03."""

from numpy.random import Generator
from scipy.stats import entropy

from pu_study.course.quizzes import Question


def naive_bayes(rng: Generator) -> Question:
    P, U = rng.integers(4, 10), rng.integers(20, 41)
    in_P, in_U = rng.integers(2, P + 1), rng.integers(1, 10)
    for_P, for_U = P * (in_P + 1) / (P + 2), U * (in_U + 1) / (U + 2)
    return Question(
        f"There are **{P}** positives and **{U}** unlabeled items, and a single column. It is 1 for **{in_P}** of "
        f"the positives and **{in_U}** of the unlabeled items. With Laplace smoothing of these two rates, what "
        "chance does naive Bayes give that an item with a 1 is of the positive class P?",
        float(for_P / (for_P + for_U)),
        f"Multiply each class's size by its smoothed rate: {P} × {in_P + 1}/{P + 2} for P, and "
        f"{U} × {in_U + 1}/{U + 2} for U. Divide the first by their sum.",
    )


def information_gain(rng: Generator) -> Question:
    P, N = rng.integers(5, 11, 2)
    found = rng.integers(2, P)
    before, after = entropy([P, N], base=2), entropy([P - found, N], base=2)
    rest = P - found + N
    return Question(
        f"There are **{P}** positives and **{N}** reliable negatives. A column is 1 for **{found}** of the "
        "positives, and 0 for every other item. What is its information gain, in bits? A label that is positive "
        "with chance p has the entropy −p log₂ p − (1 − p) log₂ (1 − p).",
        before - rest / (P + N) * after,
        f"The entropy before is {before:.3f}. After a 1 it is 0. After a 0, which {rest} of the {P + N} items "
        f"have, it is {after:.3f}. The gain is {before:.3f} − {rest}/{P + N} × {after:.3f}.",
    )


def score_of_a_leaf(rng: Generator) -> Question:
    P, U = rng.integers(2, 13), rng.integers(6, 16)
    reliable = rng.integers(1, U - 1)
    return Question(
        f"A two-step method uses a tree, with targets of +1 and −1. **{P}** positives and **{U}** "
        f"unlabeled items fall into the same leaf. Step one called **{reliable}** of those unlabeled items reliable "
        "negatives. What score does the leaf give?",
        float((P - reliable) / (P + reliable)),
        f"The doubtful items do not train. The mean target of the rest is ({P} − {reliable}) / ({P} + {reliable}).",
    )
