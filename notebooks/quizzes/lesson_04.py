"""Questions on lesson 04."""

from numpy.random import Generator

from pu_study.course.quizzes import Question, hundredths


def intercept_alone(rng: Generator) -> Question:
    P, U = rng.integers(3, 12), rng.integers(20, 61)
    c_pos, c_neg = hundredths(rng, 0.6, 0.9), hundredths(rng, 0.05, 0.3)
    return Question(
        f"A biased LS-SVM has no columns, so every item scores the intercept b. There are **{P}** positives with "
        f"a target of +1 and a cost of **{c_pos}**, and **{U}** unlabeled items with a target of −1 and a cost of "
        f"**{c_neg}**. What is b?",
        (c_pos * P - c_neg * U) / (c_pos * P + c_neg * U),
        "The intercept has no penalty, so it is the mean of the targets, weighted by their costs: "
        f"({P} × {c_pos} − {U} × {c_neg}) / ({P} × {c_pos} + {U} × {c_neg}).",
    )


def one_weight(rng: Generator) -> Question:
    P, U = rng.integers(2, 6), rng.integers(2, 9)
    c_pos, c_neg = hundredths(rng, 0.5, 0.9), hundredths(rng, 0.05, 0.15)
    return Question(
        "An LS-SVM with one column and no intercept minimises ½ w² + ½ Σ C (t − w x)². The column x is 1 for "
        f"**{P}** positives, whose cost C is **{c_pos}**, and for **{U}** unlabeled items, whose cost is "
        f"**{c_neg}**. Elsewhere it is 0. The targets t are +1 and −1. What is w?",
        (c_pos * P - c_neg * U) / (1 + c_pos * P + c_neg * U),
        f"The slope is w − Σ C x (t − w x). It is 0 at w = ({P} × {c_pos} − {U} × {c_neg}) / "
        f"(1 + {P} × {c_pos} + {U} × {c_neg}).",
    )


def dual_of_two_items(rng: Generator) -> Question:
    n_pos, n_neg = rng.integers(2, 5, 2)
    c_pos, c_neg = rng.integers(2, 6), rng.choice([0.1, 0.2, 0.25, 0.4, 0.5, 2, 5])
    return Question(
        f"An LS-SVM trains on two items. The positive has **{n_pos}** users and a cost of **{c_pos}**. The "
        f"unlabeled item has **{n_neg}** users and a cost of **{c_neg:g}**. They share no user. A row x has "
        "a 1 for each user of the item, and its target t is +1 or −1. The dual says that Σ aᵢ tᵢ = 0, "
        "and for each item that tᵢ b + Σⱼ tᵢ tⱼ (xᵢ · xⱼ) aⱼ + aᵢ / Cᵢ = 1. What is the positive item's a?",
        2 / (n_pos + n_neg + 1 / c_pos + 1 / c_neg),
        f"As Σ aᵢ tᵢ = 0, both have the same a. The equations are b + ({n_pos} + 1/{c_pos}) a = 1 and "
        f"−b + ({n_neg} + 1/{c_neg:g}) a = 1. Add them, and solve for a.",
    )
