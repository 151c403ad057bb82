"""Questions on lesson 16."""

from numpy.random import Generator

from pu_study.course.quizzes import Question, hundredths


def precision_behind_a_later_test(rng: Generator) -> Question:
    confirmed, chance = rng.integers(6, 18), hundredths(rng, 0.35, 0.6)
    return Question(
        f"Of 50 listed artists, **{confirmed}** get the tag later. Suppose that an artist whom the tag fits gets "
        f"it later with chance **{chance}**, and that no other artist does. Estimate the share of the list that "
        "the tag fits.",
        confirmed / 50 / chance,
        f"The measured precision is the true one times {chance}. So divide {confirmed}/50 by {chance}.",
    )


def capture_and_recapture(rng: Generator) -> Question:
    by_a, by_b, by_both = rng.integers(60, 100), rng.integers(60, 100), rng.integers(20, 45)
    return Question(
        f"Among 1000 artists, one half of the taggers tags **{by_a}** as metal, and the other half tags "
        f"**{by_b}**. Both halves tag **{by_both}** of these. Assume SCAR, and that the halves are independent. "
        "Estimate the share of all the artists that are metal.",
        by_b / (by_both / by_a) / 1000,
        f"The second half records {by_both}/{by_a} of the metal artists. Divide its share of all the artists, "
        f"{by_b}/1000, by that.",
    )


def prior_from_a_checked_sample(rng: Generator) -> Question:
    tagged, found = 10 * rng.integers(10, 31), rng.integers(8, 41)
    return Question(
        f"Of 1000 artists, **{tagged}** are rightly tagged metal. You check 100 of the others, drawn at random, "
        f"and **{found}** are metal. Estimate the share of all the artists that are metal.",
        (tagged + (1000 - tagged) * found / 100) / 1000,
        f"About {found}/100 of the {1000 - tagged} unlabeled artists are metal. Add the {tagged} tagged ones, and "
        "divide by 1000.",
    )
