"""Questions on lesson 15."""

import numpy as np
from numpy.random import Generator

from pu_study.course.quizzes import ChoiceQuestion, Question, hundredths, listed, one_of


def one_step_of_bpr(rng: Generator) -> Question:
    u = rng.integers(5, 21) / 10
    liked = rng.integers(1, 10) / 10
    drawn = rng.integers(10, 21) / 10
    rate = rng.integers(2, 7) / 10
    lead = u * (liked - drawn)
    error = 1 / (1 + np.exp(lead))
    return Question(
        f"BPR has one factor and no penalty. A user's factor is **{u}**, a liked movie's is **{liked}**, and a "
        f"drawn movie's is **{drawn}**. The learning rate is **{rate}**. What is the liked movie's factor after "
        "one step?",
        liked + rate * error * u,
        f"The lead is {u} × ({liked} − {drawn}) = {lead:.2f}, so the error is 1 / (1 + exp(lead)) = {error:.3f}. "
        f"The liked movie moves by {rate} × error × {u}. Add that to {liked}.",
    )


def what_the_plain_softmax_learns(rng: Generator) -> Question:
    p = hundredths(rng, 0.55, 0.9)
    Q = hundredths(rng, 0.6, 0.95)
    hit = p / Q
    other = (1 - p) / (1 - Q)
    return Question(
        f"There are two movies. A user's like is the first one with chance **{p}**. A negative is the first one "
        f"with chance **{Q}**. We train a softmax on large batches, with no correction and no penalty. Then we take "
        "the softmax of her two scores. What share does the first movie get?",
        hit / (hit + other),
        f"The model learns shares in proportion to p / Q. These are {p}/{Q} and {1 - p:.2f}/{1 - Q:.2f}. Divide "
        "the first by their sum.",
    )


def chance_with_log_q(rng: Generator) -> Question:
    counts = 10 * rng.choice(np.arange(1, 13), 3, replace=False)
    inverses = " + ".join(f"1/{count}" for count in counts)
    return Question(
        f"A batch holds three movies, which have **{listed(counts)}** likes in the training data. A user's three "
        "scores are equal. With the log-Q correction, what chance does the softmax give to the first movie "
        "during training?",
        (1 / counts[0]) / (1 / counts).sum(),
        "Subtracting log Q from a score divides its exponential by Q, and Q is proportional to the likes. So "
        f"divide 1/{counts[0]} by {inverses}.",
    )


def what_the_sampler_does(rng: Generator) -> ChoiceQuestion:
    hit_rightly = "The famous film, which is right for her."
    hit_wrongly = "The famous film, which is wrong for her."
    niche_rightly = "The niche film, which is right for her."
    niche_wrongly = "The niche film, which is wrong for her."
    uniform = "Negatives are drawn uniformly."
    in_batch = "Negatives are drawn by popularity, with no correction."
    corrected = "Negatives are drawn by popularity, with the log-Q correction."
    boosted = "Negatives are drawn uniformly, and afterwards we add the log of each film's popularity to its score."
    prefers_hit, training, answer = one_of(
        rng,
        [
            (True, one_of(rng, [uniform, corrected]), hit_rightly),
            (False, boosted, hit_wrongly),
            (False, one_of(rng, [uniform, in_batch, corrected]), niche_rightly),
            (True, in_batch, niche_wrongly),
        ],
    )
    larger = hundredths(rng, 0.6, 0.75)
    p = [larger, 1 - larger] if prefers_hit else [1 - larger, larger]
    times = rng.integers(5, 21)

    learned = {
        uniform: ("log p", p),
        corrected: ("log p, since the correction cancels the sampler", p),
        in_batch: ("log p − log Q, where Q is the popularity", [p[0] / times, p[1]]),
        boosted: ("log p + log Q, where Q is the popularity", [p[0] * times, p[1]]),
    }
    formula, compared = learned[training]
    return ChoiceQuestion(
        f"There is a famous film and a niche film. Among all users, the first is **{times}** times as popular. "
        f"One user's like falls on them with chances p of **{listed(p)}**. A flexible model is trained with a sampled "
        f"softmax on endless data. {training} Which film does it put first for her?",
        {
            hit_rightly: "Either she does not prefer the famous film, or the sampler punishes it "
            "by more than her preference is worth.",
            hit_wrongly: "Drawing negatives by popularity never favours the famous film. "
            "This needs a user who prefers the niche film, and popularity added to scores that never lost it.",
            niche_rightly: "Either she does not prefer the niche film, or the added popularity "
            "outweighs her preference.",
            niche_wrongly: "That happens only to a user who prefers the famous film, when negatives are drawn "
            "by popularity with no correction.",
        },
        answer,
        f"The final score is {formula}. "
        f"Take Q as {times} for the famous film and 1 for the niche film. Then the exponential of the score "
        f"is in proportion to {compared[0]:.3g} for the famous film, and to {compared[1]:.3g} for the niche film.",
    )
