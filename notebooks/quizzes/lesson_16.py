"""Questions on lesson 16."""

from numpy.random import Generator

from pu_study.course.quizzes import ChoiceQuestion, Question, hundredths, one_of


def precision_behind_a_later_test(rng: Generator) -> Question:
    confirmed = rng.integers(6, 18)
    chance = hundredths(rng, 0.35, 0.6)
    return Question(
        f"Of 50 listed artists, **{confirmed}** get the tag later. Suppose that an artist whom the tag fits gets "
        f"it later with chance **{chance}**, and that no other artist does. Estimate the share of the list that "
        "the tag fits.",
        confirmed / 50 / chance,
        f"The measured precision is the true one times {chance}. So divide {confirmed}/50 by {chance}.",
    )


def capture_and_recapture(rng: Generator) -> Question:
    by_a = rng.integers(60, 100)
    by_b = rng.integers(60, 100)
    by_both = rng.integers(20, 45)
    return Question(
        f"Among 1000 artists, one half of the taggers tags **{by_a}** as metal, and the other half tags "
        f"**{by_b}**. Both halves tag **{by_both}** of these. Assume SCAR, and that the halves are independent. "
        "Estimate the share of all the artists that are metal.",
        by_b / (by_both / by_a) / 1000,
        f"The second half records {by_both}/{by_a} of the metal artists. Divide its share of all the artists, "
        f"{by_b}/1000, by that.",
    )


def prior_from_a_checked_sample(rng: Generator) -> Question:
    tagged = 10 * rng.integers(10, 31)
    found = rng.integers(8, 41)
    return Question(
        f"Of 1000 artists, **{tagged}** are rightly tagged metal. You check 100 of the others, drawn at random, "
        f"and **{found}** are metal. Estimate the share of all the artists that are metal.",
        (tagged + (1000 - tagged) * found / 100) / 1000,
        f"About {found}/100 of the {1000 - tagged} unlabeled artists are metal. Add the {tagged} tagged ones, and "
        "divide by 1000.",
    )


def can_the_count_be_trusted(rng: Generator) -> ChoiceQuestion:
    too_high = "It is too high, since the checked rows are no fair sample."
    too_low = "It is too low, since the check itself misses positives."
    right = "It is right on average, and a binomial interval fits it."
    n_unlabeled = 100 * rng.integers(20, 61)
    n_checked = 10 * rng.integers(8, 21)
    at_random = "at random"
    by_listening = "You listen to each, and always tell rightly whether it is metal."
    by_later_tags = (
        "You call one metal if it gets the tag within a year, "
        "which only some metal artists do, and no others."
    )
    drawing, checking, answer, working = one_of(
        rng,
        [
            (
                "from the top of a good model's ranking",
                by_listening,
                too_high,
                "The model has put the metal artists first, so they are far more common there than among the rest.",
            ),
            (
                at_random,
                by_later_tags,
                too_low,
                "The later tags are PU data too: a metal artist may get none.",
            ),
            (
                at_random,
                by_listening,
                right,
                "A random sample with true answers needs no assumption about the tags.",
            ),
        ],
    )
    return ChoiceQuestion(
        f"**{n_unlabeled}** artists lack the tag metal, and famous artists are tagged far more reliably than others. "
        f"You take **{n_checked}** of the unlabeled artists {drawing}. {checking} You take the share of metal among "
        "them for the share among all the unlabeled artists. What is true of this estimate?",
        {
            too_high: "Here the rows are drawn at random, so they are a fair sample.",
            too_low: "Here every checked row gets its true class.",
            right: "An interval covers only the luck of the draw. It does not cover a biased sample or a faulty check.",
            "It is too low, since the tags are far from SCAR.": "SCAR matters to estimates from the labels alone. A "
            "check of unlabeled rows does not assume it.",
        },
        answer,
        working,
    )
