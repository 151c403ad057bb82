"""Questions on lesson 07."""

import numpy as np
from numpy.random import Generator

from pu_study.course.quizzes import ChoiceQuestion, Question, hundredths, listed, one_of


def precision_from_a_leak(rng: Generator) -> Question:
    alone = rng.integers(2, 8)
    rare = rng.integers(10, 25)
    mine = rng.integers(2, 7)
    return Question(
        "A catalogue holds only items that somebody has. In one user's test fold, "
        f"**{alone}** items belong to no other user. Another **{rare}** have exactly one other user, and our user has "
        f"**{mine}** of those. A control lists first the items with the fewest other users. "
        "Our user's items are hits. What is its precision@10, averaged over all orders of tied items?",
        (alone + (10 - alone) * mine / rare) / 10,
        f"The first {alone} must be our user's, or they would not be in the catalogue. So it is "
        f"({alone} + {10 - alone} × {mine}/{rare}) / 10.",
    )


def paired_interval(rng: Generator) -> Question:
    theirs = rng.integers(2, 7, 4)
    gaps = rng.choice(np.arange(-2, 5), 4, replace=False)
    return Question(
        f"Four users get **{listed(theirs + gaps)}** hits from method A, and in the same order **{listed(theirs)}** "
        "from method B. What is the lower end of the paired 95% interval for A's lead, in hits? Divide by n − 1 "
        "in the variance. Student's factor is 3.182.",
        gaps.mean() - 3.182 * gaps.std(ddof=1) / 2,
        f"The differences are {listed(gaps)}. Their mean is {gaps.mean():g}, and their standard deviation "
        f"{gaps.std(ddof=1):.3f}. From the mean, subtract 3.182 × {gaps.std(ddof=1):.3f} / √4.",
    )


def whose_lead(rng: Generator) -> Question:
    echo = 10 * rng.integers(5, 30)
    others = 10 * rng.integers(60, 150)
    large = hundredths(rng, 0.08, 0.3)
    small = hundredths(rng, 0.01, 0.04)
    return Question(
        f"A method's mean lead is **{large}** among **{echo}** echo users, and **{small}** among the **{others}** "
        "other users. What share of its mean lead over all users comes from the echo users?",
        echo * large / (echo * large + others * small),
        f"Each group adds its size times its lead: {echo} × {large} / ({echo} × {large} + {others} × {small}).",
    )


def where_is_the_leak(rng: Generator) -> ChoiceQuestion:
    in_catalogue = "In step 1: the choice of items gives labels away."
    in_features = "In step 2: the features give the labels away."
    in_selection = "In step 3: the columns were chosen with the test's labels."
    nowhere = "Nowhere: no step lets the test's labels reach the model."
    answer = one_of(rng, [in_catalogue, in_features, in_selection, nowhere])
    n_users = 10 * rng.integers(15, 31)
    n_columns = 5 * rng.integers(2, 5)

    items = (
        "that anybody likes, the active user included"
        if answer == in_catalogue
        else "that some other user likes"
    )
    columns = (
        "every user, the active one included"
        if answer == in_features
        else "every other user"
    )
    split = "split the items into training and test"
    select = f"keep the **{n_columns}** columns that best predict the labels"
    if answer == in_selection:
        third = f"We {select} of all items, and then {split}."
    else:
        third = f"We {split}, and then {select} of the training items."
    workings = {
        in_catalogue: "An item that no other user likes is there only because the active user likes it. So a row "
        "of zeros is sure to be a like.",
        in_features: "The active user's own column is the label itself.",
        in_selection: "Among many columns, some match the test's labels by luck, and this step picks them out.",
        nowhere: "Every choice is made without the test items' labels.",
    }
    return ChoiceQuestion(
        f"We test a classifier for one active user, among **{n_users}** users. The labels are that user's likes. "
        "Many items have only one like.\n\n"
        f"1. The rows are the items {items}.\n"
        f"2. The features have a column for {columns}.\n"
        f"3. {third}\n"
        "4. We fit the classifier to the training items, and rank the test items.\n\n"
        "Where is the leak?",
        {
            in_catalogue: "Here the active user's likes play no part in which items are rows.",
            in_features: "Other users' likes of a test item are fair: a real service knows them too.",
            in_selection: "Choosing columns by their labels is fair, if only the training items are looked at.",
            nowhere: "Fitting to the training items alone is not enough. An earlier step has used the test's labels.",
        },
        answer,
        workings[answer],
    )
