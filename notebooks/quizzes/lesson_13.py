"""Questions on lesson 13."""

import numpy as np
from numpy.random import Generator

from pu_study.course.quizzes import ChoiceQuestion, Question, hundredths, listed, one_of


def meaning_of_silence(rng: Generator) -> Question:
    f = hundredths(rng, 0.3, 0.85)
    e = hundredths(rng, 0.2, 0.8)
    return Question(
        f"From its features, you like a film with chance **{f}**. If you like it, the like is recorded with chance "
        f"**{e}**. No like was recorded. What is now the chance that you like it?",
        f * (1 - e) / (1 - f * e),
        f"It is a missed like with chance {f} × (1 − {e}), and unlabeled with chance 1 − {f} × {e}. Divide the "
        "first by the second.",
    )


def label_frequency_from_a_poll(rng: Generator) -> Question:
    recorded = 10 * rng.integers(20, 120)
    polled = 50 * rng.integers(4, 7)
    liked = rng.integers(40, 81)
    return Question(
        f"A log has **{recorded}** likes, among 10000 pairs of a person and a coat. A poll asks about **{polled}** "
        f"pairs, drawn at random from all of them, and finds **{liked}** likes. Estimate the label frequency.",
        recorded / 10000 / (liked / polled),
        f"The prior is about {liked}/{polled}. Divide the labelled share, {recorded}/10000, by it.",
    )


def auc_with_a_tie(rng: Generator) -> Question:
    liked = rng.choice(np.arange(2, 10), 3, replace=False)
    others = rng.permutation(np.r_[rng.choice(liked), rng.integers(1, 9, 3)])
    wins = (liked[:, None] > others).sum()
    ties = (liked[:, None] == others).sum()
    return Question(
        f"Three liked coats score **{listed(liked)}**, and four other coats score **{listed(others)}**. What is "
        "the AUC?",
        (wins + ties / 2) / 12,
        f"Of the 12 pairs, count those in the right order, and half of the ties: ({wins} + {ties}/2) / 12.",
    )


def does_exposure_change_the_order(rng: Generator) -> ChoiceQuestion:
    same_for_all = "It is right, since her likes of all items are recorded alike."
    rises = "It is right, although her e differs between the two coats."
    wrong = "It is wrong, and multiplying each learned chance by its 1/e repairs it."
    f = [hundredths(rng, 0.6, 0.8), hundredths(rng, 0.3, 0.45)]
    low = hundredths(rng, 0.05, 0.15)
    high = hundredths(rng, 0.5, 0.8)
    e, answer = one_of(
        rng, [([low, low], same_for_all), ([high, low], rises), ([low, high], wrong)]
    )
    g = [round(like * recorded, 3) for like, recorded in zip(f, e, strict=True)]
    return ChoiceQuestion(
        f"A shopper's chances of liking a wool coat and a rain coat are **{listed(f)}**. Her chances e of having such "
        f"a like recorded are **{listed(e)}**. For most other shoppers, e is about 0.3 for both. A flexible model "
        "learns her chance of a recorded like from endless data. What is true of its order of the two coats for her?",
        {
            same_for_all: "Her two chances of being recorded are not the same.",
            rises: "That needs her own two values of e to differ, with f × e still larger for wool. "
            "A difference from other shoppers does not matter to her own list.",
            wrong: "An uneven e does not always change the order. It must favour the less liked item strongly enough.",
            "It is wrong, and one larger weight on all likes repairs it.": "One weight for all likes only moves the "
            "threshold. It never changes this model's order.",
        },
        answer,
        f"The model learns f × e, which is {listed(g)}. "
        "The right order has the wool coat first. Multiplying f × e by 1/e gives back f. To learn f directly, enter "
        "each recorded like twice: as a positive of weight 1/e, and as a negative of weight 1 − 1/e.",
    )
