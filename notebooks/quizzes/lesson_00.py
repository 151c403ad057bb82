"""Questions on lesson 00."""

from numpy.random import Generator

from pu_study.course.quizzes import Question, hundredths


def error_with_no_negatives(rng: Generator) -> Question:
    prior, missed = hundredths(rng, 0.2, 0.6), hundredths(rng, 0.15, 0.5)
    yes = round(prior * (1 - missed) + hundredths(rng, 0.02, 0.25), 2)
    return Question(
        f"The class prior is **{prior}**. A classifier says yes to a share **{yes}** of all rows, and misses a "
        f"share **{missed}** of the positives. On what share of all rows is it wrong?",
        yes - prior + 2 * prior * missed,
        f"Misses are {prior} × {missed} of all rows. False alarms are the yeses less the positives that were "
        f"found: {yes} − {prior} × (1 − {missed}). Add the two.",
    )


def from_label_to_positive(rng: Generator) -> Question:
    c = hundredths(rng, 0.2, 0.6)
    g = hundredths(rng, 0.04, c - 0.02)
    return Question(
        f"Every positive has a chance of **{c}** of being labelled. Of all rows with certain features, a share "
        f"**{g}** is labelled. What share of all rows with those features is positive?",
        g / c,
        f"Under SCAR g = c × f, so f = {g} / {c}.",
    )


def perfect_classifier(rng: Generator) -> Question:
    prior, c = hundredths(rng, 0.2, 0.7), hundredths(rng, 0.1, 0.6)
    return Question(
        f"The class prior is **{prior}**, and a share **{c}** of the positives is labelled. A perfect classifier "
        "says yes to exactly the positives. You score it against the labels, and take every unlabeled row for a "
        "negative. What accuracy do you measure, as a share of all rows?",
        1 - prior * (1 - c),
        f"Only the hidden positives look like errors, so it is 1 − {prior} × (1 − {c}).",
    )
