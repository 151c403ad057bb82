"""Questions on lesson 07."""

import numpy as np
from numpy.random import Generator

from pu_study.course.quizzes import Question, hundredths, listed


def precision_from_a_leak(rng: Generator) -> Question:
    alone, rare = rng.integers(2, 8), rng.integers(10, 25)
    mine = rng.integers(2, 7)
    return Question(
        "A catalogue holds only items that somebody has. In one user's test fold, "
        f"**{alone}** items belong to no other user. Another **{rare}** have exactly one other user, and our user has "
        f"**{mine}** of those. A control lists first the items with the fewest other users. "
        "Our user's items are hits. What is its precision@10, averaged over all orders of tied items?",
        (alone + (10 - alone) * mine / rare) / 10,
        f"The first {alone} must be our user's, or they would not be in the catalogue. So it is "
        f"({alone} + {10 - alone} × {mine}/{rare}) / 10.",
    )


def paired_interval(rng: Generator) -> Question:
    theirs, gaps = rng.integers(2, 7, 4), rng.choice(np.arange(-2, 5), 4, replace=False)
    return Question(
        f"Four users get **{listed(theirs + gaps)}** hits from method A, and in the same order **{listed(theirs)}** "
        "from method B. What is the lower end of the paired 95% interval for A's lead, in hits? Divide by n − 1 "
        "in the variance. Student's factor is 3.182.",
        gaps.mean() - 3.182 * gaps.std(ddof=1) / 2,
        f"The differences are {listed(gaps)}. Their mean is {gaps.mean():g}, and their standard deviation "
        f"{gaps.std(ddof=1):.3f}. From the mean, subtract 3.182 × {gaps.std(ddof=1):.3f} / √4.",
    )


def whose_lead(rng: Generator) -> Question:
    echo, others = 10 * rng.integers(5, 30), 10 * rng.integers(60, 150)
    large, small = hundredths(rng, 0.08, 0.3), hundredths(rng, 0.01, 0.04)
    return Question(
        f"A method's mean lead is **{large}** among **{echo}** echo users, and **{small}** among the **{others}** "
        "other users. What share of its mean lead over all users comes from the echo users?",
        echo * large / (echo * large + others * small),
        f"Each group adds its size times its lead: {echo} × {large} / ({echo} × {large} + {others} × {small}).",
    )
