"""Questions on lesson 14."""

import numpy as np
from numpy.random import Generator

from pu_study.course.quizzes import Question, listed


def strength_of_a_like(rng: Generator) -> Question:
    plays = rng.permutation(
        [rng.integers(2, 10), rng.integers(10, 60), rng.integers(200, 900)]
    )
    typical = plays.prod() ** (1 / 3)
    return Question(
        f"A user has three likes, with **{listed(plays)}** plays. With a strength power of 0.5, what number "
        "replaces the 1 of the first like in the user's column?",
        (plays[0] / typical) ** 0.5,
        f"The user's typical strength is the geometric mean, ∛({' × '.join(map(str, plays))}) = {typical:.2f}. "
        f"So it is √({plays[0]} / {typical:.2f}).",
    )


def recent_popularity(rng: Generator) -> Question:
    half_life, ages = (
        10 * rng.integers(2, 10),
        10 * np.sort(rng.choice(np.arange(1, 13), 3, replace=False)),
    )
    weights = 0.5 ** (ages / half_life)
    return Question(
        f"A movie has three likes, which are **{listed(ages)}** days old. A like of today counts 1, and the "
        f"half-life is **{half_life}** days. What is the movie's recent popularity?",
        weights.sum(),
        f"A like counts 0.5 to the power of its age over {half_life}. Add {listed(weights.round(3))}.",
    )


def movie_that_nobody_rated(rng: Generator) -> Question:
    weight, P, U = (
        rng.choice([0.2, 0.3, 0.4, 0.5, 2, 3]),
        rng.integers(2, 7),
        rng.integers(2, 9),
    )
    w = weight * (0.9 * P - 0.1 * U) / (1 + weight**2 * (0.9 * P + 0.1 * U))
    return Question(
        "An LS-SVM with no intercept minimises ½ w² + ½ Σ C (t − w x)². Its one column x is the feature "
        f"weight, **{weight:g}**, for movies of one genre, and else 0. "
        f"The genre has **{P}** likes, with t = +1 and C = 0.9, and **{U}** "
        "unlabeled movies, with t = −1 and C = 0.1. What score does a new movie of that genre get?",
        weight * w,
        f"The slope is 0 at w = {weight:g} × ({P} × 0.9 − {U} × 0.1) / (1 + {weight:g}² × ({P} × 0.9 + {U} × 0.1)). "
        f"The score is w × {weight:g}.",
    )
