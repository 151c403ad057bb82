"""Questions on lesson 15."""

import numpy as np
from numpy.random import Generator

from pu_study.course.quizzes import Question, hundredths, listed


def one_step_of_bpr(rng: Generator) -> Question:
    u, liked, drawn = rng.integers(5, 21) / 10, rng.integers(1, 10) / 10, rng.integers(10, 21) / 10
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
    p, Q = hundredths(rng, 0.55, 0.9), hundredths(rng, 0.6, 0.95)
    hit, other = p / Q, (1 - p) / (1 - Q)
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
