"""Questions on lesson 02."""

import numpy as np
from numpy.random import Generator

from pu_study.course.quizzes import ChoiceQuestion, Question, hundredths, listed, one_of


def neighbours_score(rng: Generator) -> Question:
    mine = rng.integers(7, 13)
    shared = rng.choice(np.arange(1, 8), 3, replace=False)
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
    ahead = rng.integers(3, 8)
    tied = rng.integers(8, 16)
    hits = rng.integers(2, ahead)
    good = rng.integers(2, 7)
    return Question(
        f"A model gives **{ahead}** items a score above 0, and **{hits}** of them are good. The other **{tied}** "
        f"items all score 0, and **{good}** of those are good. What is precision@10, averaged over all orders "
        "of the tied items?",
        float((hits + (10 - ahead) * good / tied) / 10),
        f"Each of the {10 - ahead} places left is a hit with chance {good}/{tied}. So it is "
        f"({hits} + {10 - ahead} × {good}/{tied}) / 10.",
    )


def f_of_a_list(rng: Generator) -> Question:
    n = rng.integers(5, 11)
    hidden = rng.integers(20, 31)
    hits = rng.integers(2, n + 1)
    return Question(
        f"A user has **{hidden}** hidden items. A list of **{n}** finds **{hits}** of them. What is the list's F, "
        "which combines its precision and its recall?",
        float(2 * hits / (n + hidden)),
        f"Precision is {hits}/{n}, and recall {hits}/{hidden}. F is twice their product over their sum.",
    )


def which_way_is_precision_wrong(rng: Generator) -> ChoiceQuestion:
    too_low = "It is too low, since hidden likes count as mistakes."
    too_high = "It is too high, since the ties give the labels away."
    right = "It is right on average."
    n_likes = rng.integers(12, 30)
    c = hundredths(rng, 0.2, 0.6)
    all_recorded = "Every item that she likes has a recorded like."
    averaged = "The test averages over all orders of the tied items."
    by_position = "Tied items are listed in the table's order, in which her recorded likes stand first."
    recording, ties, answer, working = one_of(
        rng,
        [
            (
                f"Each item that she likes has a chance of **{c}** of a recorded like.",
                averaged,
                too_low,
                "The list holds some items that she likes but that have no label, and the test calls them misses.",
            ),
            (
                all_recorded,
                by_position,
                too_high,
                "The tied places go to her likes only because of where they stand in the table. The model did not "
                "find them.",
            ),
            (
                all_recorded,
                averaged,
                right,
                "No like is missing, and an item's position plays no part.",
            ),
        ],
    )
    return ChoiceQuestion(
        f"A user truly likes **{n_likes}** of the 100 items in a test fold. {recording} A model gives five items "
        f"a score above 0, and all others tie at 0. {ties} The test counts recorded likes as hits. "
        "The true precision@10 is the share of the list that she "
        "truly likes, with ties in a random order. What can you say of the precision@10 that the test measures?",
        {
            too_low: "That happens only if some likes have no label. Here all are recorded.",
            too_high: "That happens only if an item's position decides a tie. Here all orders count alike.",
            right: "That needs every like to be recorded, and ties that do not depend on position.",
            "It is too low, since a list of ten cannot hold all her likes.": "That limits recall. Precision "
            "divides by the length of the list, so it can still be 1.",
        },
        answer,
        working,
    )
