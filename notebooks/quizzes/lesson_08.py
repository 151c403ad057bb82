"""Questions on lesson 08."""

import numpy as np
from numpy.random import Generator

from pu_study.course.quizzes import ChoiceQuestion, Question, listed, one_of


def ndcg_of_a_list(rng: Generator) -> Question:
    ranks = np.sort(rng.choice(np.arange(1, 11), 2, replace=False))
    hidden = rng.integers(3, 6)
    earned = (1 / np.log2(ranks + 1)).sum()
    best = (1 / np.log2(np.arange(hidden) + 2)).sum()
    return Question(
        f"A user has **{hidden}** hidden likes. A list of ten finds two of them, at ranks **{listed(ranks)}**. "
        "What is its nDCG@10?",
        earned / best,
        f"It earns 1/log₂ {ranks[0] + 1} + 1/log₂ {ranks[1] + 1} = {earned:.3f}. Divide that by the "
        f"{best:.3f} of a list with hits at ranks 1 to {hidden}.",
    )


def ease_of_two_items(rng: Generator) -> Question:
    both = rng.integers(3, 12)
    mu = rng.integers(1, 9)
    jazz, soul = both + rng.choice(np.arange(1, 25, 3), 2, replace=False)
    return Question(
        f"There are only two items. Jazz has **{jazz}** fans and soul has **{soul}**, and **{both}** users are fans "
        f"of both. EASE has a penalty μ of **{mu}**. What score does it give soul, for a new user who likes jazz?",
        both / (jazz + mu),
        "Soul's column is a ridge regression on jazz's, with no intercept. Its one weight is "
        f"{both} / ({jazz} + {mu}).",
    )


def one_factor_of_als(rng: Generator) -> Question:
    v = rng.integers(5, 21, 3) / 10
    c_pos = rng.integers(2, 9)
    mu = rng.integers(1, 4)
    return Question(
        f"ALS has one factor. Three items have the factors v = **{listed(v)}**, and a user likes only the first. The "
        f"user's factor u minimises Σ C (A − u v)² + μ u². The cost C is **{c_pos}** for a like and 1 for an "
        f"unlabeled pair, and μ is **{mu}**. A is 1 for a like, and else 0. What is u?",
        c_pos * v[0] / (c_pos * v[0] ** 2 + v[1] ** 2 + v[2] ** 2 + mu),
        f"The slope is 0 at u = {c_pos} × {v[0]} / "
        f"({c_pos} × {v[0]}² + {v[1]}² + {v[2]}² + {mu}).",
    )


def is_the_gap_real(rng: Generator) -> ChoiceQuestion:
    users_luck = "It is not shown: it may be the luck of the users."
    search_luck = "It is not shown: it may be the luck of the search."
    small = "It is real, but small."
    large = "It is real, and not small."
    answer = one_of(rng, [users_luck, search_luck, small, large])

    # All in thousandths. The three searches' gaps have the mean ``gap``.
    score = 10 * rng.integers(22, 34)
    gap = rng.integers(20, 31) if answer == large else rng.integers(5, 10)
    half_width = (
        gap + rng.integers(2, 6) if answer == users_luck else rng.integers(2, 5)
    )
    spread = gap + rng.integers(2, 6) if answer == search_luck else rng.integers(1, 4)
    by_search = rng.permutation([gap - spread, gap, gap + spread]) / 1000
    interval = [(gap - half_width) / 1000, (gap + half_width) / 1000]
    return ChoiceQuestion(
        f"Model B has an nDCG@10 of **{score / 1000}**, and model A leads it by **{gap / 1000}**. The paired 95% "
        f"interval of that gap has the ends **{listed(interval)}**. Both models were tuned afresh on each of three "
        f"splits, where the gaps were **{listed(by_search)}**. By the course's rule, what can you say of the gap?",
        {
            users_luck: "The interval covers the luck of the users, and here it excludes 0.",
            search_luck: "Separate searches show that luck, and here all three agree in sign.",
            small: "That needs an interval that excludes 0, searches that agree, and a gap under 5% of the score.",
            large: "That needs an interval that excludes 0, searches that agree, and a gap of 5% of the score or more.",
        },
        answer,
        f"The interval {'includes' if answer == users_luck else 'excludes'} 0, and the searches "
        f"{'disagree' if answer == search_luck else 'agree'} in sign. The gap is {gap / score:.0%} of the score, "
        "where under 5% is small.",
    )
