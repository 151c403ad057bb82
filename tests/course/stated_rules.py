"""For each hidden case, the words of the handout that tell a student its rule: a sentence, or a visible case."""

RULE_OF_HIDDEN_CASE = {
    "jaccard": {
        "A large matrix": "over the number that at least one has",
        "A user with no items": "It is 0 if neither has any",
        "Other users with no items": "over the number that at least one has",
    },
    "neighbour_scores": {
        "Everybody else is a neighbour": "*other* users",
        "An identical user, and a tie": "may have the very same items",
        "No overlap with anybody": "If that sum is 0, every score is 0",
        "A user with no items": "If that sum is 0, every score is 0",
        "The nearest user is not the one who shares most": "of the highest Jaccard similarity",
        "Many users tie": "the earlier row wins",
        "A large matrix": "over the summed similarity of all `k`",
    },
    "average_precision": {
        "More relevant items than places": "the smaller of `n` and the number of relevant items",
        "A list shorter than n": "There may be fewer than `n` items",
        "Nothing is relevant": "Return 0 if nothing is relevant",
        "No hit in the top n": "Go down the `n` with the highest scores",
        "A long list": "scores may be negative",
    },
    "reciprocal_rank": {
        "A tie with several relevant items": "40 of 300 tied items are relevant",
        "A tie ahead of a tie of hits": "Scores may be negative",
        "Close scores that do not tie": "only if they are exactly equal",
        "A hit at the top": "1 over the rank of the first hit",
        "Nothing is relevant": "or 0 if nothing is relevant",
        "500 tied items hold 1 relevant, behind 0": "hundreds of tied items",
        "300 tied items hold 40 relevant, behind 7": "too large for a NumPy integer",
        "9 tied items hold 3 relevant, behind 2": "over all orders of tied items",
    },
    "log_odds": {
        "Another alpha": "(count + `alpha`) / (rows + 2 `alpha`)",
        "Thousands of columns": "With thousands of columns that product rounds to 0",
    },
    "spy_negatives": {"Twelve spies among 60 labelled rows": "A spy is never one of them"},
    "gain_ratio": {
        "Constant columns": "0 for a constant column",
        "Only one class": "If `labels` holds only one class",
        "Rare and common columns": "divides the gain by that entropy",
    },
    "choose_columns": {
        "Doubtful rows would change the choice": "leave out the doubtful rows",
        "A rare column has the lower gain, but the higher ratio": "with the highest gain ratio",
        "Sixteen columns": "best first",
    },
    "row_costs": {
        "An unplayed row costs most": "Either kind of row may cost more",
        "Other counts of plays": r"\log_2(1 + \text{plays})",
    },
    "objective": {
        "Two columns, and unequal costs": "Each row has a cost of its own",
        "More rows than columns": "`X` may have any shape",
    },
    "solve_primal": {
        "Unequal costs": "Each row has a cost of its own",
        "More columns than rows": "even more columns than rows",
    },
    "solve_dual": {
        "Unequal costs": "Each row has a cost of its own",
        "More columns than rows": "even more columns than rows",
    },
    "posterior": {
        "P is larger than U": "Either sample may be the larger",
    },
    "top_bin_prior": {
        "Ties at the threshold": "Count both shares, since ties",
        "The cap": "capped at 1",
        "No row of U is in the bin": "the share of $U$ at or above it",
        "Bins of several sizes": "The scores come in any order",
    },
    "pu_error": {
        "Yes to every row": "its error rate on the population",
        "No to every row": "its error rate on the population",
        "False alarms come out below 0": "Count that part as 0",
        "A poor classifier": "Misses of 0.1 and false alarms of 0.2",
    },
    "reliable_labels": {
        "Posteriors of 0 and 1": r"0 \ln 0 = 0",
        "A certain row may be too near the prior": "whose divergence is at least `min_divergence`",
        "A row at the prior has no sign": r"may be exactly 0, 1 or $\pi$",
        "Posteriors from 0 to 1 in steps of 0.01": r"if $p > \pi$, $-1$ if $p < \pi$",
    },
    "fair_features": {
        "Three accounts of one person, not side by side": "they need not stand side by side",
        "A person with one account": "a person may have one account or many",
        "Other people with the same items, or with none": "even if it is empty or is a copy of another",
    },
    "fair_candidates": {
        "Items that one other account has": "Three items and two other accounts",
        "Every item is known": "all of them, or none",
        "No item is known": "all of them, or none",
    },
    "fair_scores": {
        "Six columns, of which one has no training item": "is 0 if it has none",
        "A column with a single training item": "however few",
        "Training labels that favour column 0": "among the training items that it has",
    },
    "fair_precision": {
        "Some of the items tie": "over all orders of tied items",
        "No ties": "only if they are exactly equal",
        "Several groups of tied items": "Scores may be negative",
    },
    "pu_risk": {
        "Only the negatives' part is below 0": "Return the unbiased estimate",
        "Only the negatives' part is clipped": "count the negatives' part as 0",
        "Every positive is labelled": "what *all* rows would cost as negatives",
        "Half of the positives are labelled": "the labelled rows can stand in for them",
    },
    "precision_and_recall": {
        "Other shares": "what share of all rows are true positives",
        "Yes to every row": "what share of all rows are true positives",
        "No to every row": "If no row is called positive, both are 0",
        "Yes to unlabeled rows only": "its recall on the labelled rows",
        "The cap": "so cap it there",
    },
    "e_step": {
        "Unlabeled rows at the limits": "They may hold 0 and 1",
        "Labelled rows, certain or surprising": "A labelled row may have both at 1",
    },
    "weighted_recall": {
        "Equal propensities": "share of the labelled rows that are predicted positive",
        "Propensities of 0 and 1": "A propensity may be 0",
        "A low floor": "every propensity that is below `floor`",
        "No labelled row is found": "share of the labelled rows that are predicted positive",
        "Every labelled row is found": "share of the labelled rows that are predicted positive",
    },
    "als_step": {
        "Many users, one with no like and one with all": "A user may like no item, or every item",
        "A like costs less than a blank": "`alpha` may be any number above 0",
        "More factors than items": "there may be more factors than items",
    },
    "cut_by_date": {
        "A day ends just at n rows": "the *latest* day that gives at least `n`",
        "Every row is asked for": "at most the number of rows",
        "All rows are of one day": "more than `n` of them, and even all",
        "A long log": "in any order and with gaps",
    },
    "can_be_judged": {
        "No row trains": "There may be none",
        "No row tests": "There may be none",
        "A test row is repeated": "even if another repeats it",
        "A long log": "numbered separately, with whole numbers under 1,000",
    },
    "sign_test": {
        "The second wins for everybody": "Either recommender could have been the winner",
        "Every user ties": "If no user is left, it is 1",
        "As many wins as losses": "cap it at 1",
        "Close scores that do not tie": "whose two scores are exactly equal",
        "Many users": "There may be thousands of users",
    },
}
