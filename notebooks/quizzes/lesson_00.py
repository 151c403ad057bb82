"""Questions on lesson 00."""

from numpy.random import Generator

from pu_study.course.quizzes import ChoiceQuestion, Question, hundredths, listed, one_of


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
    prior = hundredths(rng, 0.2, 0.7)
    c = hundredths(rng, 0.1, 0.6)
    return Question(
        f"The class prior is **{prior}**, and a share **{c}** of the positives is labelled. A perfect classifier "
        "says yes to exactly the positives. You score it against the labels, and take every unlabeled row for a "
        "negative. What accuracy do you measure, as a share of all rows?",
        1 - prior * (1 - c),
        f"Only the hidden positives look like errors, so it is 1 − {prior} × (1 − {c}).",
    )


def order_and_answers(rng: Generator) -> ChoiceQuestion:
    order_is_right = one_of(rng, [True, False])
    answers_are_right = one_of(rng, [True, False])
    # Jazz and soul deserve a yes, in that order. Punk deserves a no, and always gets one.
    f = [
        hundredths(rng, 0.88, 0.95),
        hundredths(rng, 0.75, 0.8),
        hundredths(rng, 0.1, 0.2),
    ]
    if order_is_right:
        c = (
            hundredths(rng, 0.75, 0.95)
            if answers_are_right
            else hundredths(rng, 0.2, 0.45)
        )
        e = [c, c, c]
    elif answers_are_right:
        e = [
            hundredths(rng, 0.62, 0.68),
            hundredths(rng, 0.92, 0.98),
            hundredths(rng, 0.6, 0.9),
        ]
    else:
        e = [
            hundredths(rng, 0.15, 0.25),
            hundredths(rng, 0.4, 0.55),
            hundredths(rng, 0.3, 0.5),
        ]
    g = [round(like * recorded, 3) for like, recorded in zip(f, e, strict=True)]

    choices = {
        (True, True): "The order is right, and so are the answers.",
        (True, False): "The order is right, but some answers are wrong.",
        (False, True): "The order is wrong, but the answers are right.",
        (False, False): "The order is wrong, and so are some answers.",
    }
    reasons = [
        "That needs g in the same order as f, and above one half for jazz and soul. "
        "More data does not turn g into f.",
        "That needs g in the same order as f, with a liked genre under one half.",
        "That needs soul to overtake jazz, with both still above one half.",
        "Missing labels do not always spoil both. Each depends on the values of g.",
    ]
    return ChoiceQuestion(
        f"A listener's chances of liking a jazz, a soul and a punk song are **{listed(f)}**. The chances that "
        f"such a like is recorded are **{listed(e)}**. A classifier learns from endless data, takes every "
        "unlabeled song for a negative, and answers yes above one half. "
        "Does it put the genres in the order of her taste? And are its yes-or-no answers those of her taste?",
        dict(zip(choices.values(), reasons, strict=True)),
        choices[order_is_right, answers_are_right],
        f"It learns g = f × e, which is {listed(g)}. The right order is jazz, soul, punk, and the right answers "
        "are yes, yes, no.",
    )


def error_with_no_negatives(rng: Generator) -> Question:
    prior = hundredths(rng, 0.2, 0.6)
    missed = hundredths(rng, 0.15, 0.5)
    yes = round(prior * (1 - missed) + hundredths(rng, 0.02, 0.25), 2)
    return Question(
        f"The class prior is **{prior}**. A classifier says yes to a share **{yes}** of all rows, and misses a "
        f"share **{missed}** of the positives. On what share of all rows is it wrong?",
        yes - prior + 2 * prior * missed,
        f"Misses are {prior} × {missed} of all rows. False alarms are the yeses less the positives that were "
        f"found: {yes} − {prior} × (1 − {missed}). Add the two.",
    )
