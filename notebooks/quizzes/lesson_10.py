"""Questions on lesson 10."""

import numpy as np
from numpy.random import Generator

from pu_study.course.quizzes import Question, hundredths, listed


def blended_score(rng: Generator) -> Question:
    k, score, spread = (
        rng.integers(2, 9),
        hundredths(rng, -0.95, -0.7),
        hundredths(rng, 0.04, 0.1),
    )
    likes, mean, deviation = (
        rng.integers(30, 90),
        rng.integers(5, 12),
        rng.integers(12, 25),
    )
    return Question(
        f"A newcomer has **{k}** picks. The LS-SVM gives a movie **{score}**. Over all movies its scores have a "
        f"mean of −1 and a standard deviation of **{spread}**. The movie has **{likes}** likes. Like counts have a "
        f"mean of **{mean}** and a standard deviation of **{deviation}**. What is its blended score, with β = 2?",
        (score + 1) / spread + 2 / k * (likes - mean) / deviation,
        f"Standardise both: ({score} + 1) / {spread} + (2/{k}) × ({likes} − {mean}) / {deviation}.",
    )


def part_of_popularity(rng: Generator) -> Question:
    k, counts = (
        rng.integers(2, 6),
        np.r_[rng.integers(8, 13), rng.choice(np.arange(1, 7), 3, replace=False)],
    )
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
