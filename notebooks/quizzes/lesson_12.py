"""Questions on lesson 12."""

import numpy as np
from numpy.random import Generator

from pu_study.course.quizzes import Question, hundredths, listed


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
    prior, labelled = hundredths(rng, 0.2, 0.35), rng.integers(15, 26)
    found, yes = rng.integers(6, labelled - 1), rng.integers(70, 121)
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
        f"The true prior is **{prior}**, but rank and relabel is told **{given}**. Its ranking is perfect: every "
        "positive is above every negative. What is the F1 of its new labels, against the true classes?",
        2 * prior / (prior + given),
        f"It calls a share {given} of the rows positive, and all true positives are among them. So recall is 1, "
        f"and precision is {prior} / {given}. F1 is twice their product over their sum.",
    )
