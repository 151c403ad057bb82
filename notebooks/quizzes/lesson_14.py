"""Questions on lesson 14."""

import numpy as np
from numpy.random import Generator

from pu_study.course.quizzes import ChoiceQuestion, Question, listed, one_of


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


def movie_that_nobody_rated(rng: Generator) -> Question:
    weight = rng.choice([0.2, 0.3, 0.4, 0.5, 2, 3])
    P = rng.integers(2, 7)
    U = rng.integers(2, 9)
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


def which_model_can_tell(rng: Generator) -> ChoiceQuestion:
    has_fans = one_of(rng, [True, False])
    genres_differ = one_of(rng, [True, False])
    n_fans = rng.integers(3, 9)
    if has_fans:
        fans = (
            f"The first has **{n_fans}** likes from users with her taste. "
            "The second has as many from users who share none of her likes."
        )
    else:
        fans = f"Both came out **{n_fans}** days ago, and nobody has rated either."
    genres = (
        "The first is a western, and the second a musical."
        if genres_differ
        else "Both are westerns."
    )

    choices = {
        (True, True): "Each of the two models.",
        (True, False): "Only the model with users' columns.",
        (False, True): "Only the model with genres' columns.",
        (False, False): "Neither of the two models.",
    }
    reasons = [
        "A model can part two movies only if they differ in its own columns.",
        "That needs two movies with different fans and the same genre.",
        "That needs two movies with different genres, and with the same fans or none.",
        "One kind of column in which the two differ is enough, even for a movie that nobody has rated.",
    ]
    return ChoiceQuestion(
        "A user has liked many westerns, and no musical. Two LS-SVMs are fitted to her likes. One has a column for "
        "each other user, and the other has a column for each genre. There are two movies that she has not seen. "
        f"{genres} {fans} Which model scores the first movie higher than the second?",
        dict(zip(choices.values(), reasons, strict=True)),
        choices[has_fans, genres_differ],
        f"The two movies have {'different' if has_fans else 'the same'} values in the users' columns, and "
        f"{'different' if genres_differ else 'the same'} values in the genres' columns. "
        "Equal values give equal scores. Where they differ, the first movie wins: "
        "users with her taste, and westerns, get the higher weights.",
    )


def recent_popularity(rng: Generator) -> Question:
    half_life = 10 * rng.integers(2, 10)
    ages = 10 * np.sort(rng.choice(np.arange(1, 13), 3, replace=False))
    weights = 0.5 ** (ages / half_life)
    return Question(
        "This question goes with the appendix. "
        f"A movie has three likes, which are **{listed(ages)}** days old. A like of today counts 1, and a "
        f"like counts half as much for every **{half_life}** days of its age. What do the three likes count together?",
        weights.sum(),
        f"A like counts 0.5 to the power of its age over {half_life}. Add {listed(weights.round(3))}.",
    )
