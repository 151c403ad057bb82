"""Questions on lesson 03."""

from numpy.random import Generator
from scipy.stats import entropy

from pu_study.course.quizzes import ChoiceQuestion, Question, hundredths, listed, one_of


def naive_bayes(rng: Generator) -> Question:
    P = rng.integers(4, 10)
    U = rng.integers(20, 41)
    in_P = rng.integers(2, P + 1)
    in_U = rng.integers(1, 10)
    for_P = P * (in_P + 1) / (P + 2)
    for_U = U * (in_U + 1) / (U + 2)
    return Question(
        f"There are **{P}** positives and **{U}** unlabeled items, and a single column. It is 1 for **{in_P}** of "
        f"the positives and **{in_U}** of the unlabeled items. With Laplace smoothing of these two rates, what "
        "chance does naive Bayes give that an item with a 1 is of the positive class P?",
        float(for_P / (for_P + for_U)),
        f"Multiply each class's size by its smoothed rate: {P} × {in_P + 1}/{P + 2} for P, and "
        f"{U} × {in_U + 1}/{U + 2} for U. Divide the first by their sum.",
    )


def what_two_steps_find(rng: Generator) -> ChoiceQuestion:
    f = [hundredths(rng, 0.85, 0.95), hundredths(rng, 0.85, 0.95)]
    is_found = (one_of(rng, [True, False]), one_of(rng, [True, False]))
    e = [
        hundredths(rng, 0.65, 0.8) if found else hundredths(rng, 0.2, 0.45)
        for found in is_found
    ]
    g = [round(like * recorded, 3) for like, recorded in zip(f, e, strict=True)]

    choices = {
        (True, True): "It says yes to both jazz and soul.",
        (True, False): "It says yes to jazz, and no to soul.",
        (False, True): "It says no to jazz, and yes to soul.",
        (False, False): "It says no to both jazz and soul.",
    }
    reasons = [
        "Step 1 cannot see hidden likes. Where few likes are recorded, it calls them reliable negatives.",
        "That needs recorded likes for over half of jazz, and for under half of soul. Her taste alone does not decide.",
        "That needs recorded likes for over half of soul, and for under half of jazz. Her taste alone does not decide.",
        "Unlabeled songs that step 1 sets aside do not train step 2, so they cannot outvote the likes.",
    ]
    return ChoiceQuestion(
        f"A listener likes shares of **{listed(f)}** of all jazz and soul songs. The chances that such a like "
        f"is recorded are **{listed(e)}**. There are other genres too, which she dislikes. "
        "The genre is the only feature, and there are many songs. "
        "Step 1 of a "
        "two-step method calls an unlabeled song a reliable negative if under half of its genre's songs have a "
        "recorded like. Step 2 trains on the positives and the reliable negatives, and follows the majority in "
        "each genre. "
        "What does it say of new jazz and soul songs?",
        dict(zip(choices.values(), reasons, strict=True)),
        choices[is_found],
        f"The shares with a recorded like are {listed(g)}. Above one half, the genre's unlabeled songs are set "
        "aside, and step 2 sees only its likes. Under one half they are all called negatives, and outvote the likes.",
    )


def information_gain(rng: Generator) -> Question:
    P, N = rng.integers(5, 11, 2)
    found = rng.integers(2, P)
    before = entropy([P, N], base=2)
    after = entropy([P - found, N], base=2)
    rest = P - found + N
    return Question(
        f"There are **{P}** positives and **{N}** reliable negatives. A column is 1 for **{found}** of the "
        "positives, and 0 for every other item. Paper 1 keeps the columns with the most information gain: the "
        "entropy of the labels, minus their mean entropy once the column's value is known. A label that is positive "
        "with chance p has the entropy −p log₂ p − (1 − p) log₂ (1 − p). What is this column's gain, in bits?",
        before - rest / (P + N) * after,
        f"The entropy before is {before:.3f}. After a 1 it is 0. After a 0, which {rest} of the {P + N} items "
        f"have, it is {after:.3f}. The gain is {before:.3f} − {rest}/{P + N} × {after:.3f}.",
    )


def score_of_a_leaf(rng: Generator) -> Question:
    P = rng.integers(2, 13)
    U = rng.integers(6, 16)
    reliable = rng.integers(1, U - 1)
    return Question(
        f"A two-step method uses a tree. Each leaf scores the mean target of the items that train it, "
        f"which is +1 for a positive and −1 for a negative. **{P}** positives and **{U}** "
        f"unlabeled items fall into the same leaf. Step one called **{reliable}** of those unlabeled items reliable "
        "negatives. What score does the leaf give?",
        float((P - reliable) / (P + reliable)),
        f"The doubtful items do not train. The mean target of the rest is ({P} − {reliable}) / ({P} + {reliable}).",
    )
