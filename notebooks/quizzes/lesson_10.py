"""Questions on lesson 10."""

import numpy as np
from numpy.random import Generator

from pu_study.course.quizzes import ChoiceQuestion, Question, hundredths, listed, one_of


def blended_score(rng: Generator) -> Question:
    k = rng.integers(2, 9)
    score = hundredths(rng, -0.95, -0.7)
    spread = hundredths(rng, 0.04, 0.1)
    likes = rng.integers(30, 90)
    mean = rng.integers(5, 12)
    deviation = rng.integers(12, 25)
    return Question(
        f"A newcomer has **{k}** picks. The LS-SVM gives a movie **{score}**. Over all movies its scores have a "
        f"mean of −1 and a standard deviation of **{spread}**. The movie has **{likes}** likes. Like counts have a "
        f"mean of **{mean}** and a standard deviation of **{deviation}**. What is its blended score, with β = 2?",
        (score + 1) / spread + 2 / k * (likes - mean) / deviation,
        f"Standardise both: ({score} + 1) / {spread} + (2/{k}) × ({likes} − {mean}) / {deviation}.",
    )


def part_of_popularity(rng: Generator) -> Question:
    k = rng.integers(2, 6)
    counts = np.r_[rng.integers(8, 13), rng.choice(np.arange(1, 7), 3, replace=False)]
    return Question(
        f"A tiny catalogue has four movies, with **{listed(counts)}** likes. A newcomer has **{k}** picks. How much "
        "does popularity add to the first movie's blended score, with β = 2? Divide by 4 in the variance.",
        2 / k * (counts[0] - counts.mean()) / counts.std(),
        f"The counts have a mean of {counts.mean():g} and a standard deviation of {counts.std():.3f}. So it adds "
        f"(2/{k}) × ({counts[0]} − {counts.mean():g}) / {counts.std():.3f}.",
    )


def gain_of_a_newcomer(rng: Generator) -> Question:
    ranks = rng.choice(np.arange(2, 11), 2, replace=False)
    worth = 1 / np.log2(ranks + 1)
    likes = rng.integers(4, 9)
    return Question(
        f"A newcomer has **{likes}** likes, and gives all but two as picks. The blend lists those two at ranks "
        f"**1 and {ranks[0]}**. Popularity lists one at rank **{ranks[1]}**, and misses the other. What is the "
        "blend's gain over popularity in nDCG@10?",
        (1 + worth[0] - worth[1]) / (1 + 1 / np.log2(3)),
        f"The blend earns 1 + {worth[0]:.3f}, and popularity {worth[1]:.3f}. Only two likes are left to find, so "
        "divide the difference by 1 + 1/log₂ 3.",
    )


def taste_or_popularity(rng: Generator) -> ChoiceQuestion:
    hit_always = "The famous film comes first for both newcomers."
    niche_always = "The niche film comes first for both newcomers."
    changes = "The famous film with few picks, and the niche film with many."
    few = rng.integers(1, 3)
    many = one_of(rng, [8, 10])
    # In tenths: how far the famous film leads in popularity, and how far the niche film leads in taste.
    fame = 10 * rng.integers(2, 5)
    lead, answer = one_of(
        rng,
        [
            (int(rng.integers(1, 2 * fame // many - 1)), hit_always),
            (int(2 * fame // few + rng.integers(3, 10)), niche_always),
            (int(rng.integers(2 * fame // many + 3, 2 * fame // few - 2)), changes),
        ],
    )
    taste = rng.integers(3, 12)
    return ChoiceQuestion(
        f"One newcomer has few picks and another has many: **{few} and {many}**. For both, the standardised "
        f"scores of the LS-SVM for a famous film and for a niche film are "
        f"**{listed([taste / 10, (taste + lead) / 10])}**. "
        f"The two films' standardised like counts are **{fame / 10:g} and 0**. "
        "For k picks, the blend adds 2/k times a film's standardised count to its score. "
        "Which film comes first?",
        {
            hit_always: "Popularity's weight falls as the picks grow. Here it is too weak to win with many picks.",
            niche_always: "With few picks, popularity has a large weight. Here it outweighs the lead in taste.",
            changes: "The weight does fall, but the order changes only if "
            "the lead in taste lies between the two boosts.",
            "The niche film with few picks, and the famous film with many.": "More picks say more about taste, so they "
            "give popularity less weight, and not more.",
        },
        answer,
        f"The niche film leads by {lead / 10:g} in taste. Popularity gives the famous film a boost of "
        f"{2 * fame / 10 / few:g} with few picks, and of {2 * fame / 10 / many:g} with many.",
    )
