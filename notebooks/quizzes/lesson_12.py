"""Questions on lesson 12."""

import numpy as np
from numpy.random import Generator

from pu_study.course.quizzes import ChoiceQuestion, Question, hundredths, listed, one_of


def negative_risk(rng: Generator) -> Question:
    prior = hundredths(rng, 0.4, 0.8)
    scores = np.r_[rng.integers(10, 41), rng.integers(-20, 6, 2)] / 10
    losses = np.logaddexp(0, scores)
    return Question(
        f"Three rows have the scores **{listed(scores)}**, and only the first is labelled. The prior is "
        f"**{prior}**. A row with the score h has the loss ln(1 + exp(h)) if it is a negative. What is uPU's "
        "estimate of the negative risk, before any clip?",
        losses.mean() - prior * losses[0],
        f"As negatives, the rows lose {listed(losses.round(3))}. From the mean of all three, subtract "
        f"{prior} × {losses[0]:.3f}.",
    )


def precision_with_no_negatives(rng: Generator) -> Question:
    prior = hundredths(rng, 0.2, 0.35)
    labelled = rng.integers(15, 26)
    found = rng.integers(6, labelled - 1)
    yes = rng.integers(70, 121)
    return Question(
        f"Of 200 test rows, **{labelled}** are labelled, and the prior is **{prior}**. A classifier says yes to "
        f"**{yes}** rows, of which **{found}** are labelled. Under SCAR, estimate its precision on the true classes.",
        float(prior * found / labelled / (yes / 200)),
        f"Its recall is about {found}/{labelled}, so it has found that share of the 200 × {prior} positives. "
        f"Divide their number by its {yes} yeses.",
    )


def too_high_a_prior(rng: Generator) -> Question:
    prior = hundredths(rng, 0.1, 0.3)
    given = hundredths(rng, prior + 0.08, 0.7)
    return Question(
        f"The true prior is **{prior}**, but a method is told **{given}**, and so says yes to that share of "
        "the rows. Its ranking is perfect: every positive is above every negative. What is the F1 of its answers, "
        "against the true classes?",
        2 * prior / (prior + given),
        f"It calls a share {given} of the rows positive, and all true positives are among them. So recall is 1, "
        f"and precision is {prior} / {given}. F1 is twice their product over their sum.",
    )


def sign_of_the_negative_risk(rng: Generator) -> ChoiceQuestion:
    memorised = "It is under 0, since the classifier has memorised the labels."
    prior_high = "It is under 0, since the prior that we gave is too high."
    prior_low = "It is above 0, since the prior that we gave is too low."
    zero = "It is 0, as the true risk on the negatives is."
    answer = one_of(rng, [memorised, prior_high, prior_low, zero])
    n_positive = 10 * rng.integers(30, 51)
    n_labelled = 10 * rng.integers(8, 15)
    error = {
        prior_high: 10 * rng.integers(8, 20),
        prior_low: -10 * rng.integers(8, 15),
    }.get(answer, 0)
    given = (n_positive + error) / 1000
    yes_to, n_yes = (
        ("labelled", n_labelled) if answer == memorised else ("positive", n_positive)
    )
    return ChoiceQuestion(
        f"Of 1000 rows, **{n_positive}** are positive, and **{n_labelled}** of those are labelled. We give uPU a "
        f"prior of **{given:g}**. A classifier says yes to exactly the {yes_to} rows. "
        "We count errors: a row that is taken for a negative has a loss of 1 if it gets a yes, "
        "and 0 if not. As in the lesson, uPU starts from the mean of this loss over all 1000 rows. "
        "What is true of uPU's estimate of the risk on the negatives?",
        {
            memorised: "That happens if it says yes to the labelled rows and no to the hidden positives. Here it "
            "treats both alike.",
            prior_high: "The prior that we gave is not above the true share of positives.",
            prior_low: "The prior that we gave is not under the true share of positives.",
            zero: "The true risk is 0. But the estimate equals it only with the right prior, and a classifier that "
            "treats labelled and hidden positives alike.",
        },
        answer,
        "The estimate is the mean loss of all rows, less the prior times the mean loss of the labelled rows. That "
        f"is {n_yes / 1000:g} − {given:g} × 1 = {n_yes / 1000 - given:z.2f}.",
    )
