"""Questions on lesson 05."""

from numpy.random import Generator

from pu_study.course.quizzes import Question, hundredths


def elkan_notos_weight(rng: Generator) -> Question:
    c = hundredths(rng, 0.3, 0.7)
    g = hundredths(rng, 0.08, c - 0.05)
    return Question(
        f"The label frequency is **{c}**. A classifier of labelled against unlabeled rows gives an unlabeled row "
        f"a probability of **{g}**. With what weight do Elkan and Noto enter that row as a positive?",
        (1 - c) / c * g / (1 - g),
        f"The row is a hidden positive with chance ({g} / {c}) × (1 − {c}), and unlabeled with chance 1 − {g}. "
        "Divide the first by the second.",
    )


def cikls_ratio(rng: Generator) -> Question:
    P, U = rng.integers(6, 13), rng.integers(15, 31)
    in_P, in_U = rng.integers(4, P + 1), rng.integers(2, 8)
    return Question(
        f"There are **{P}** ticked rows and **{U}** unlabeled ones, and one genre. The genre is in **{in_P}** of the "
        f"ticked rows and **{in_U}** of the unlabeled ones. CiKL ranks by Pr(x given a like) / Pr(x), and smooths "
        "each rate by adding one row with the genre and one without. "
        "Pr(x) is the rate among all rows. What is the ratio for a row with the genre?",
        float((in_P + 1) / (P + 2) / ((in_P + in_U + 1) / (P + U + 2))),
        f"The rate among the ticked rows is {in_P + 1}/{P + 2}. Divide it by that among all rows, "
        f"({in_P} + {in_U} + 1) / ({P} + {U} + 2).",
    )


def always_like(rng: Generator) -> Question:
    likes, dislikes = rng.integers(10, 70, 2)
    return Question(
        f"A test has **{likes}** likes and **{dislikes}** dislikes. What is the F1 of a classifier that calls "
        "everything a like?",
        2 * likes / (2 * likes + dislikes),
        f"Its recall is 1, and its precision is {likes}/{likes + dislikes}. F1 is twice their product over their sum.",
    )
