"""Questions on lesson 04."""

from numpy.random import Generator

from pu_study.course.quizzes import ChoiceQuestion, Question, hundredths, one_of


def intercept_alone(rng: Generator) -> Question:
    P = rng.integers(3, 12)
    U = rng.integers(20, 61)
    c_pos = hundredths(rng, 0.6, 0.9)
    c_neg = hundredths(rng, 0.05, 0.3)
    return Question(
        f"A biased LS-SVM has no columns, so every item scores the intercept b. There are **{P}** positives with "
        f"a target of +1 and a cost of **{c_pos}**, and **{U}** unlabeled items with a target of −1 and a cost of "
        f"**{c_neg}**. What is b?",
        (c_pos * P - c_neg * U) / (c_pos * P + c_neg * U),
        "The intercept has no penalty, so it is the mean of the targets, weighted by their costs: "
        f"({P} × {c_pos} − {U} × {c_neg}) / ({P} × {c_pos} + {U} × {c_neg}).",
    )


def one_weight(rng: Generator) -> Question:
    P = rng.integers(2, 6)
    U = rng.integers(2, 9)
    c_pos = hundredths(rng, 0.5, 0.9)
    c_neg = hundredths(rng, 0.05, 0.15)
    return Question(
        "An LS-SVM with one column and no intercept minimises ½ w² + ½ Σ C (t − w x)². The column x is 1 for "
        f"**{P}** positives, whose cost C is **{c_pos}**, and for **{U}** unlabeled items, whose cost is "
        f"**{c_neg}**. Elsewhere it is 0. The targets t are +1 and −1. What is w?",
        (c_pos * P - c_neg * U) / (1 + c_pos * P + c_neg * U),
        f"The slope is w − Σ C x (t − w x). It is 0 at w = ({P} × {c_pos} − {U} × {c_neg}) / "
        f"(1 + {P} × {c_pos} + {U} × {c_neg}).",
    )


def threshold_of_two_costs(rng: Generator) -> Question:
    c_pos = hundredths(rng, 0.3, 0.9)
    c_neg = hundredths(rng, 0.05, 0.28)
    return Question(
        f"A squared error has the cost **{c_pos}** on a recorded like, whose target is +1, "
        f"and **{c_neg}** on an unlabeled item, whose target is −1. "
        "A flexible model gives a group of equal items its best score. "
        "Above what share of recorded likes in the group is that score above 0?",
        c_neg / (c_pos + c_neg),
        f"The score is above 0 where the likes outweigh the rest: {c_pos} × g > {c_neg} × (1 − g). So the "
        f"threshold is {c_neg} / ({c_pos} + {c_neg}).",
    )


def what_the_ratio_does(rng: Generator) -> ChoiceQuestion:
    too_few = "It says yes to too few items, but its order is right."
    too_many = "It says yes to too many items, but its order is right."
    right = "It says yes to just the right items, and its order is right."
    c, best = one_of(rng, [(0.1, 19), (0.2, 9), (0.25, 7), (0.4, 4), (0.5, 3)])
    ratio, answer = one_of(
        rng,
        [
            (int(rng.integers(1, best // 2 + 1)), too_few),
            (best + int(rng.integers(best, 4 * best)), too_many),
            (best, right),
        ],
    )
    return ChoiceQuestion(
        f"Every like is recorded with the chance c = **{c}**. "
        "The items fall into many groups, whose chances of a "
        "like cover the range from 0 to 1. A model with squared errors is free to give each group its best score, "
        f"and has endless data. An error on a recorded like "
        f"costs **{ratio}** times as much as one on an unlabeled item. "
        "It should say yes where the chance of a like is over one half. What does it do?",
        {
            too_few: "That happens if the ratio is under (2 − c)/c, so that the threshold is too high.",
            too_many: "That happens if the ratio is over (2 − c)/c, so that the threshold is too low.",
            right: "That needs a ratio of exactly (2 − c)/c.",
            "Its order is wrong, unless the ratio is tuned for it.": "The best score rises with the share of "
            "recorded likes at every ratio. Only a model that cannot give each group its best score "
            "lets the ratio change the order.",
        },
        answer,
        f"The ratio puts a threshold on g at 1/(1 + {ratio}) = {1 / (1 + ratio):.3f}. "
        f"Since g = c × f, and we want f over one half, the right threshold is c/2 = {c / 2:g}. "
        f"That needs a ratio of {best}. Under SCAR no ratio changes this model's order.",
    )
