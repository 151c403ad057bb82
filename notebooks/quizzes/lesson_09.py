"""Questions on lesson 09."""

import numpy as np
from numpy.random import Generator

from pu_study.course.quizzes import Question, hundredths, listed


def prior_that_a_bound_allows(rng: Generator) -> Question:
    labelled, region = 10 * rng.integers(6, 20), 10 * rng.integers(6, 11)
    inside = rng.integers(25, 46)
    return Question(
        f"Of 1000 rows, **{labelled}** are labelled. One region holds **{region}** rows, of which **{inside}** are "
        "labelled. Assume SCAR, and ignore chance. What is the highest class prior that this region allows?",
        labelled / 1000 / (inside / region),
        f"The label frequency is at least {inside}/{region}, which it equals if the region is pure. The prior is "
        f"at most {labelled}/1000 divided by that.",
    )


def elkan_notos_estimate(rng: Generator) -> Question:
    share, g = (
        hundredths(rng, 0.04, 0.18),
        rng.choice(np.arange(20, 61, 5), 4, replace=False) / 100,
    )
    return Question(
        f"A share **{share}** of all rows is labelled. A classifier of labelled against unlabeled rows gives four "
        f"held-out labelled rows the probabilities **{listed(g)}**. What is Elkan and Noto's estimate of the "
        "class prior?",
        share / g.mean(),
        f"They take the mean, {g.mean():g}, for the label frequency. The prior is {share} / {g.mean():g}.",
    )


def best_bin(rng: Generator) -> Question:
    P = [hundredths(rng, 0.4, 0.6), hundredths(rng, 0.04, 0.08)]
    U = [hundredths(rng, 0.08, 0.3), 0.01]
    return Question(
        f"Threshold A is reached by a share **{P[0]}** of the labelled rows, and **{U[0]}** of the unlabeled rows. "
        f"For threshold B, these shares are **{P[1]}** and **{U[1]}**. "
        "BBE chooses between A and B, with a margin of 0.1. What share α "
        "of positives does it report for the unlabeled rows?",
        U[0] / P[0],
        f"With the margin, the ratios are ({U[0]} + 0.1) / {P[0]} and ({U[1]} + 0.1) / {P[1]}. BBE takes "
        f"the threshold with the lower one, and reports its plain ratio, {U[0]} / {P[0]}.",
    )


def lee_and_lius_score(rng: Generator) -> Question:
    labelled, yes = rng.integers(25, 41), rng.integers(40, 101)
    found = rng.integers(10, labelled - 3)
    return Question(
        f"Of 200 rows, **{labelled}** are labelled. A classifier says yes to **{yes}** rows, of which **{found}** "
        "are labelled. What is its Lee and Liu score?",
        float((found / labelled) ** 2 / (yes / 200)),
        f"It is recall squared, over the share of yeses: ({found}/{labelled})² / ({yes}/200).",
    )
