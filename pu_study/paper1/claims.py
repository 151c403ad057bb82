"""Paper 1's conclusions in our words, and the rule that judges each. All compare precision@10, user by user.

The rules read two tables. Each has a row for each user, with ``dataset`` and ``echo``, which says whether the user
shares every one of their items with somebody.

    cured    a column for each method, tested only on the items that another user has (the cured catalogue)
    roles    a column for each role in a claim, such as ``cf_best``, as ``every_user.confirm`` measures them
"""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from pu_study.paper1.every_user import WRONG_SHARE
from pu_study.verdicts import AllOf, Check, Evidence, Fact, judge, judge_beside_controls, verdict_of

NOTICEABLE = 0.01  # ours: one more hit in ten lists. The smallest lead over CF that the paper prints is 0.04.
# The paper's four methods, and their names in the evidence.
FOUR = {"cf": "CF", "two_step_cart": "CART", "two_step_lssvm": "two-step LS-SVM", "direct_lssvm": "direct"}
ADDED_LATE = "added after the results were seen"
POPULARITY = {"popularity": "popularity"}


def groups(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Split the users into the groups that are checked apart. A group with no user is left out."""
    delicious = table[table["dataset"] == "delicious"]
    by_label = {
        "Delicious, echo users": delicious[delicious["echo"]],
        "Delicious, other users": delicious[~delicious["echo"]],
        "Last.fm": table[table["dataset"] == "lastfm"],
    }
    return {label: users for label, users in by_label.items() if len(users)}


def leads(table: pd.DataFrame, method: str, *, rivals: Sequence[str], margin: float) -> list[Check]:
    """Return a check for each group: does the method lead that group's best rival by more than the margin?"""
    checks = []
    for label, users in groups(table).items():
        best_rival = users[list(rivals)].mean().idxmax()
        lead = users[method] - users[best_rival]
        checks.append(Check(label, lead, above=margin))
    return checks


def comparisons(cured: pd.DataFrame) -> list[dict[str, str]]:
    """Judge the claims that each PU method beats CF, and that the direct method is the best."""
    controls = POPULARITY | {"least popular first": "least_popular"}
    over_cf = (
        f"At the paper's settings, precision@10 minus CF's is above {NOTICEABLE}, "
        "since the paper calls the lead considerable. "
        f"The catalogue is cured, or a control would pass. The margin and the groups were {ADDED_LATE}"
    )
    names = {
        "two_step_cart": "two-step method with CART",
        "two_step_lssvm": "two-step method with an LS-SVM",
        "direct_lssvm": "direct method",
    }
    beats_cf = partial(leads, cured, rivals=["cf"], margin=NOTICEABLE)
    rows = []
    for method, name in names.items():
        claim = f"The {name} beats CF"
        rows.append(judge_beside_controls(claim, over_cf, rule=beats_cf, subject=method, controls=controls))

    best_of_four = judge_beside_controls(
        "The direct method is the best of the four",
        "With the catalogue cured, precision@10 minus that of the best other method is above 0",
        rule=partial(leads, cured, rivals=["cf", "two_step_cart", "two_step_lssvm"], margin=0),
        subject="direct_lssvm",
        controls=controls,
    )
    return [*rows, best_of_four]


def setting_matters(roles: pd.DataFrame, method: str, *, counted: str, whose: str) -> dict[str, str]:
    """Judge the claim that a method's number of neighbours, or of features, matters."""

    def differ(best_and_worst: tuple[str, str]) -> list[Check]:
        best, worst = best_and_worst
        checks = []
        for label, users in groups(roles).items():
            gap = users[best] - users[worst]
            in_its_own_direction = gap * np.sign(gap.mean())  # a difference counts, whichever setting wins
            checks.append(Check(label, in_its_own_direction, above=NOTICEABLE))
        return checks

    return judge_beside_controls(
        f"The number of {counted} matters",
        f"{whose} precision@10 at the pilot's best and worst settings differs by over {NOTICEABLE}",
        rule=differ,
        subject=(f"{method}_best", f"{method}_worst"),
        controls={"popularity": ("popularity", "popularity")},
    )


def printed_settings_are_best(roles: pd.DataFrame) -> dict[str, str]:
    """Judge the claim that no other setting beats those of the paper's tables."""

    def near_best(column_of: Mapping[str, str]) -> list[Evidence]:
        """Check each method in each group. ``column_of`` says whose scores stand for the method."""
        checks: list[Evidence] = []
        for label, users in groups(roles).items():
            for method, name in FOUR.items():
                own = users[column_of[method]]
                close_to_rival = Check("gap", own - users[f"{method}_rival"], above=-NOTICEABLE)
                over_popularity = Check("over popularity", own - users["popularity"], above=0)
                checks.append(AllOf(f"{label}, {name}", [close_to_rival, over_popularity]))
        return checks

    return judge_beside_controls(
        "The settings of Tables I and II are the best ones",
        f"Precision@10 there is under {NOTICEABLE} behind that at the pilot's best other setting, "
        f"and above popularity's. The second condition was {ADDED_LATE}, since a control passed",
        rule=near_best,
        subject={method: method for method in FOUR},
        controls={"popularity": dict.fromkeys(FOUR, "popularity")},
    )


def selection_helps(roles: pd.DataFrame) -> dict[str, str]:
    """Judge the claim that the direct method gains from feature selection."""
    return judge_beside_controls(
        "Feature selection helps",
        "In the paper's protocol, the direct method's precision@10 with it, minus without, is above 0",
        rule=partial(leads, roles, rivals=["all_columns"], margin=0),
        subject="direct_lssvm",
        controls=POPULARITY,
    )


def two_costs_help(roles: pd.DataFrame) -> dict[str, str]:
    """Judge the claim that the direct method wins because it has two costs."""
    without_margin = verdict_of(leads(roles, "biased_costs", rivals=["equal_costs"], margin=0))
    return judge_beside_controls(
        "Two separate costs are why the direct method wins",
        "In the paper's protocol, "
        "precision@10 at the pilot's best costs that favour positives, minus that at its best equal costs, "
        f"is above {NOTICEABLE}. We changed this margin from 0 to {NOTICEABLE} after we had seen the result, "
        "because so small a gain cannot explain a win. "
        f"With a margin of 0 the verdict is '{without_margin}'. The grid's mildest ratio is 5",
        rule=partial(leads, roles, rivals=["equal_costs"], margin=NOTICEABLE),
        subject="biased_costs",
        controls=POPULARITY,
    )


def bears_wrong_positives(roles: pd.DataFrame) -> dict[str, str]:
    """Judge the claim that wrong labels harm the direct method less than a two-step method."""

    def loses_less(method: str) -> list[Evidence]:
        checks: list[Evidence] = []
        for label, users in groups(roles).items():
            clean_lead = users[method] - users["two_step_lssvm"]
            noisy_lead = users[f"{method}_wrong"] - users["two_step_lssvm_wrong"]
            lead_grows = Check("loss saved", noisy_lead - clean_lead, above=0)
            is_not_behind = Check("lead", noisy_lead, above=-NOTICEABLE)
            checks.append(AllOf(label, [lead_grows, is_not_behind]))
        return checks

    return judge_beside_controls(
        "The direct method bears wrong positives better than a two-step method",
        f"With {WRONG_SHARE:.0%} of them wrong, it loses less precision@10 than the two-step LS-SVM, "
        f"and its lead is then above {-NOTICEABLE}. The second condition was {ADDED_LATE}, "
        "since a method that ignores the labels loses nothing",
        rule=loses_less,
        subject="direct_lssvm",
        controls=POPULARITY,
    )


def table(cured: pd.DataFrame, roles: pd.DataFrame, printed_weight: float) -> pd.DataFrame:
    """Return a row for each claim, with its verdict. ``printed_weight`` is the largest |w| by equations 15 and 16."""
    rows = [
        *comparisons(cured),
        setting_matters(roles, "cf", counted="neighbours", whose="CF's"),
        setting_matters(roles, "direct_lssvm", counted="features", whose="The direct method's"),
        printed_settings_are_best(roles),
        selection_helps(roles),
        two_costs_help(roles),
        bears_wrong_positives(roles),
        judge(
            "Solving equations 15 and 16 gives the classifier",
            "They give a weight other than 0",
            [Fact(f"The largest weight is {printed_weight:.6f}", printed_weight > 1e-9)],
        ),
        judge(
            "Nobody had treated such recommending as PU learning",
            "This is a matter of the literature, not of data. Pan and others (2008) weighted the gaps of "
            "bookmark data, and Hsieh and others (2015) completed such matrices by PU learning",
        ),
    ]
    return pd.DataFrame(rows).assign(paper=1)
