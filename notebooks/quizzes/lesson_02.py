"""Questions on lesson 02."""

import numpy as np
from numpy.random import Generator

from pu_study.course.quizzes import Question, listed


def neighbours_score(rng: Generator) -> Question:
    mine, shared = rng.integers(7, 13), rng.choice(np.arange(1, 8), 3, replace=False)
    sizes = shared + rng.integers(1, 12, 3)
    cosines = shared / np.sqrt(mine * sizes)
    last, *near = np.argsort(cosines)
    if cosines[near[0]] - cosines[last] < 0.02:  # too close to tell with a calculator
        return neighbours_score(rng)
    voter = rng.choice(near)
    return Question(
        f"You have **{mine}** items. Users 1, 2 and 3 have **{listed(sizes)}** items, of which they share "
        f"**{listed(shared)}** with you. Only users **{listed(sorted([last + 1, voter + 1]))}** have the item jazz. "
        "What is its score for you, with cosine similarity and k = 2 neighbours?",
        cosines[voter],
        f"The similarities are {listed(cosines.round(3))}, so user {last + 1} is no neighbour. That leaves "
        f"user {voter + 1}, with {shared[voter]} / √({mine} × {sizes[voter]}).",
    )


def precision_with_ties(rng: Generator) -> Question:
    ahead, tied = rng.integers(3, 8), rng.integers(8, 16)
    hits, good = rng.integers(2, ahead), rng.integers(2, 7)
    return Question(
        f"A model gives **{ahead}** items a score above 0, and **{hits}** of them are good. The other **{tied}** "
        f"items all score 0, and **{good}** of those are good. What is precision@10, averaged over all orders "
        "of the tied items?",
        float((hits + (10 - ahead) * good / tied) / 10),
        f"Each of the {10 - ahead} places left is a hit with chance {good}/{tied}. So it is "
        f"({hits} + {10 - ahead} × {good}/{tied}) / 10.",
    )


def f_of_a_list(rng: Generator) -> Question:
    n, hidden = rng.integers(5, 11), rng.integers(20, 31)
    hits = rng.integers(2, n + 1)
    return Question(
        f"A user has **{hidden}** hidden items. A list of **{n}** finds **{hits}** of them. What is the list's F, "
        "which combines its precision and its recall?",
        float(2 * hits / (n + hidden)),
        f"Precision is {hits}/{n}, and recall {hits}/{hidden}. F is twice their product over their sum.",
    )
