"""Questions on lesson 05."""

from numpy.random import Generator

from pu_study.course.quizzes import ChoiceQuestion, Question, hundredths, one_of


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


def always_like(rng: Generator) -> Question:
    likes, dislikes = rng.integers(10, 70, 2)
    return Question(
        f"A test has **{likes}** likes and **{dislikes}** dislikes. What is the F1 of a classifier that calls "
        "everything a like?",
        2 * likes / (2 * likes + dislikes),
        f"Its recall is 1, and its precision is {likes}/{likes + dislikes}. F1 is twice their product over their sum.",
    )


def wrong_label_frequency(rng: Generator) -> ChoiceQuestion:
    too_few = "They count too few hidden likes, in the right order."
    too_many = "They count too many hidden likes, in the right order."
    right = "They count the right number of hidden likes."
    n_likes = 100 * rng.integers(3, 9)
    c = one_of(rng, [0.3, 0.4, 0.5])
    given, answer = one_of(
        rng,
        [
            (c + hundredths(rng, 0.15, 0.3), too_few),
            (c - hundredths(rng, 0.06, 0.1), too_many),
            (c, right),
        ],
    )
    n_recorded = round(n_likes * c)
    return ChoiceQuestion(
        f"A table has **{n_likes}** true likes, of which a random **{n_recorded}** are labelled. Elkan and Noto's "
        "method is given each row's exact chance of a label, and is told that the label frequency is "
        f"**{given:.2f}**. It gives each unlabeled row a weight as a like, and no weight reaches 1. What is true of "
        "these weights?",
        {
            too_few: "That happens if it is told too high a label frequency: it believes that few likes are missing.",
            too_many: "That happens if it is told too low a label frequency: it believes that many likes are missing.",
            right: "An exact chance of a label is not enough. The weights need the true label frequency too.",
            "They put the unlabeled rows in the wrong order.": "The label frequency multiplies every weight by the "
            "same number, so it cannot change their order.",
        },
        answer,
        f"The true label frequency is {n_recorded}/{n_likes} = {c}. Each weight is (1 − c)/c × g/(1 − g), "
        "which falls as the c that we put in rises. With the true c it is the chance that the row is a like, "
        "so the weights add up to the number of hidden likes.",
    )


def cikls_ratio(rng: Generator) -> Question:
    P = rng.integers(6, 13)
    U = rng.integers(15, 31)
    in_P = rng.integers(4, P + 1)
    in_U = rng.integers(2, 8)
    return Question(
        f"There are **{P}** ticked rows and **{U}** unlabeled ones, and one genre. The genre is in **{in_P}** of the "
        f"ticked rows and **{in_U}** of the unlabeled ones. CiKL divides the genre's rate among the ticked rows by its "
        "rate among all rows. It smooths each rate by adding one row with the genre and one without. "
        "What is the ratio for a row with the genre?",
        float((in_P + 1) / (P + 2) / ((in_P + in_U + 1) / (P + U + 2))),
        f"The rate among the ticked rows is {in_P + 1}/{P + 2}. Divide it by that among all rows, "
        f"({in_P} + {in_U} + 1) / ({P} + {U} + 2).",
    )
