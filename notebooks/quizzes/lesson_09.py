"""Questions on lesson 09."""

import numpy as np
from numpy.random import Generator

from pu_study.course.quizzes import ChoiceQuestion, Question, hundredths, listed, one_of


def prior_that_a_bound_allows(rng: Generator) -> Question:
    labelled = 10 * rng.integers(6, 20)
    region = 10 * rng.integers(6, 11)
    inside = rng.integers(25, 46)
    return Question(
        f"Of 1000 rows, **{labelled}** are labelled. One region holds **{region}** rows, of which **{inside}** are "
        "labelled. Assume SCAR, and ignore chance. What is the highest class prior that this region allows?",
        labelled / 1000 / (inside / region),
        f"The label frequency is at least {inside}/{region}, which it equals if the region is pure. The prior is "
        f"at most {labelled}/1000 divided by that.",
    )


def elkan_notos_estimate(rng: Generator) -> Question:
    share = hundredths(rng, 0.04, 0.18)
    g = rng.choice(np.arange(20, 61, 5), 4, replace=False) / 100
    return Question(
        f"A share **{share}** of all rows is labelled. A classifier of labelled against unlabeled rows gives four "
        f"held-out labelled rows the probabilities **{listed(g)}**. What is Elkan and Noto's estimate of the "
        "class prior?",
        share / g.mean(),
        f"They take the mean, {g.mean():g}, for the label frequency. The prior is {share} / {g.mean():g}.",
    )


def best_bin(rng: Generator) -> Question:
    P = [hundredths(rng, 0.4, 0.6), hundredths(rng, 0.04, 0.08)]
    U = [hundredths(rng, 0.08, 0.3), 0.01]
    return Question(
        f"Threshold A is reached by a share **{P[0]}** of the labelled rows, and **{U[0]}** of the unlabeled rows. "
        f"For threshold B, these shares are **{P[1]}** and **{U[1]}**. "
        "BBE chooses between A and B, with a slack of 0.1. What share α "
        "of positives does it report for the unlabeled rows?",
        U[0] / P[0],
        f"With the slack, the ratios are ({U[0]} + 0.1) / {P[0]} and ({U[1]} + 0.1) / {P[1]}. BBE takes "
        f"the threshold with the lower one, and reports its plain ratio, {U[0]} / {P[0]}.",
    )


def which_way_is_the_prior_wrong(rng: Generator) -> ChoiceQuestion:
    too_high = "It is too high, since no group is purely ill."
    too_low = "It is too low, since SCAR fails."
    right = "It is right."
    answer = one_of(rng, [too_high, too_low, right])
    ill = [
        hundredths(rng, 0.5, 0.7) if answer == too_high else 1,
        hundredths(rng, 0.1, 0.3),
    ]
    c = hundredths(rng, 0.5, 0.8)
    recorded = [c, hundredths(rng, 0.1, 0.25) if answer == too_low else c]
    workings = {
        too_high: f"The best group has a labelled share of {ill[0]} × {c}, which is under the true label frequency. "
        "Dividing by too small a number gives too high a prior.",
        too_low: f"The estimate assumes that every ill patient is recorded with a chance of {c}. Those with mild "
        "symptoms are recorded less often, so more of them are hidden than it believes.",
        right: f"The first group is pure, so its labelled share is the label frequency, {c}. SCAR holds, so that "
        "is the chance in the other group too.",
    }
    return ChoiceQuestion(
        "A hospital has very many patients, half with severe symptoms and half with mild ones. The shares that "
        f"are truly ill are **{listed(ill)}**. An ill patient's diagnosis is recorded with chances of "
        f"**{listed(recorded)}**. You see only the symptoms and the records. You take the higher of the two groups' "
        "labelled shares for the label frequency, and divide the labelled share of all patients by it. What is "
        "true of this estimate of the class prior?",
        {
            too_high: "Here everybody with severe symptoms is ill, so that group is pure.",
            too_low: "Here the ill are recorded with the same chance in both groups, so SCAR holds.",
            right: "Many rows are not enough. It needs both SCAR and a pure group.",
            "It is too low, since it counts only the recorded cases.": "That is true of the labelled share. "
            "The estimate does add hidden cases, when it divides by the label frequency.",
        },
        answer,
        workings[answer],
    )
