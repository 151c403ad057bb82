"""Paper 1's conclusions in our words, and the rule for each. All compare precision@10, user by user.

Each table has a row for each user, with ``dataset``, ``echo`` and a column for each method or role.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pu_study.paper1.every_user import WRONG_SHARE
from pu_study.verdicts import AllOf, Check, Evidence, Fact, judge, judge_beside_controls, verdict_of

NOTICEABLE = 0.01  # ours: one more hit in ten lists. The smallest lead over CF that the paper prints is 0.04.
FOUR = {"cf": "CF", "two_step_cart": "CART", "two_step_lssvm": "two-step LS-SVM", "direct_lssvm": "direct"}
LATE = "added after the results were seen"
POPULARITY = {"popularity": "popularity"}


def groups(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    delicious = table[table["dataset"] == "delicious"]
    parts = {
        "Delicious, echo users": delicious[delicious["echo"]],
        "Delicious, other users": delicious[~delicious["echo"]],
        "Last.fm": table[table["dataset"] == "lastfm"],
    }
    return {label: part for label, part in parts.items() if len(part)}


def comparisons(cured: pd.DataFrame) -> list[dict[str, str]]:
    def beats(rivals: list[str], margin: float) -> Callable[[str], list[Check]]:
        return lambda method: [
            Check(label, users[method] - users[users[rivals].mean().idxmax()], margin)
            for label, users in groups(cured).items()
        ]

    controls = POPULARITY | {"least popular first": "least_popular"}
    over_cf = (
        f"At the paper's settings, precision@10 minus CF's is above {NOTICEABLE}, "
        "since the paper calls the lead considerable. "
        f"The catalogue is cured, or a control would pass. The margin and the groups were {LATE}"
    )
    names = {
        "two_step_cart": "two-step method with CART",
        "two_step_lssvm": "two-step method with an LS-SVM",
        "direct_lssvm": "direct method",
    }
    return [
        *(
            judge_beside_controls(
                f"The {name} beats CF", over_cf, beats(["cf"], NOTICEABLE), method, controls
            )
            for method, name in names.items()
        ),
        judge_beside_controls(
            "The direct method is the best of the four",
            "With the catalogue cured, precision@10 minus that of the best other method is above 0",
            beats(["cf", "two_step_cart", "two_step_lssvm"], 0),
            "direct_lssvm",
            controls,
        ),
    ]


def settings(roles: pd.DataFrame) -> list[dict[str, str]]:
    def spread(pair: tuple[str, str]) -> list[Check]:
        gaps = {label: users[pair[0]] - users[pair[1]] for label, users in groups(roles).items()}
        return [Check(label, gap * np.sign(gap.mean()), NOTICEABLE) for label, gap in gaps.items()]

    def matters(what: str, whose: str, method: str) -> dict[str, str]:
        test = f"{whose} precision@10 at the pilot's best and worst settings differs by over {NOTICEABLE}"
        control = {"popularity": ("popularity", "popularity")}
        return judge_beside_controls(
            f"The number of {what} matters", test, spread, (f"{method}_best", f"{method}_worst"), control
        )

    def near_best(at_setting: dict[str, str]) -> list[Evidence]:
        def conditions(users: pd.DataFrame, method: str) -> list[Check]:
            own = users[at_setting[method]]
            return [
                Check("gap", own - users[f"{method}_rival"], -NOTICEABLE),
                Check("over popularity", own - users["popularity"], 0),
            ]

        return [
            AllOf(f"{label}, {name}", conditions(users, method))
            for label, users in groups(roles).items()
            for method, name in FOUR.items()
        ]

    return [
        matters("neighbours", "CF's", "cf"),
        matters("features", "The direct method's", "direct_lssvm"),
        judge_beside_controls(
            "The settings of Tables I and II are the best ones",
            f"Precision@10 there is under {NOTICEABLE} behind that at the pilot's best other setting, "
            f"and above popularity's. The second condition was {LATE}, since a control passed",
            near_best,
            {method: method for method in FOUR},
            {"popularity": dict.fromkeys(FOUR, "popularity")},
        ),
    ]


def parts(roles: pd.DataFrame) -> list[dict[str, str]]:
    def helps(claim: str, test: str, with_it: str, without: str, margin: float = 0) -> dict[str, str]:
        def rule(method: str) -> list[Check]:
            return [
                Check(label, users[method] - users[without], margin) for label, users in groups(roles).items()
            ]

        return judge_beside_controls(claim, f"In the paper's protocol, {test}", rule, with_it, POPULARITY)

    at_first = verdict_of(
        [
            Check(label, users["biased_costs"] - users["equal_costs"], 0)
            for label, users in groups(roles).items()
        ]
    )
    return [
        helps(
            "Feature selection helps",
            "the direct method's precision@10 with it, minus without, is above 0",
            "direct_lssvm",
            "all_columns",
        ),
        helps(
            "Two separate costs are why the direct method wins",
            "precision@10 at the pilot's best costs that favour positives, minus that at its best equal costs, "
            f"is above {NOTICEABLE}. We changed this margin from 0 to {NOTICEABLE} after we had seen the result, "
            "because so small a gain cannot explain a win. "
            f"With a margin of 0 the verdict is '{at_first}'. The grid's mildest ratio is 5",
            "biased_costs",
            "equal_costs",
            NOTICEABLE,
        ),
    ]


def wrong_positives(roles: pd.DataFrame) -> dict[str, str]:
    def rule(method: str) -> list[Evidence]:
        def conditions(users: pd.DataFrame) -> list[Check]:
            lead = users[f"{method}_wrong"] - users["two_step_lssvm_wrong"]
            return [
                Check("loss saved", lead - (users[method] - users["two_step_lssvm"]), 0),
                Check("lead", lead, -NOTICEABLE),
            ]

        return [AllOf(label, conditions(users)) for label, users in groups(roles).items()]

    return judge_beside_controls(
        "The direct method bears wrong positives better than a two-step method",
        f"With {WRONG_SHARE:.0%} of them wrong, it loses less precision@10 than the two-step LS-SVM, "
        f"and its lead is then above {-NOTICEABLE}. The second condition was {LATE}, "
        "since a method that ignores the labels loses nothing",
        rule,
        "direct_lssvm",
        POPULARITY,
    )


def table(cured: pd.DataFrame, roles: pd.DataFrame, printed_weight: float) -> pd.DataFrame:
    """``printed_weight`` is the largest |w| by equations 15 and 16."""
    rows = [
        *comparisons(cured),
        *settings(roles),
        *parts(roles),
        wrong_positives(roles),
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
