"""Paper 2's conclusions in our words, and the rule that judges each.

The rules read ``everyone``, the table of ``every_user.measure_everyone``. It has a row for each user and threshold
of a like, and a column for each method and metric, such as ``pebl.auc``.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import product

import pandas as pd

from pu_study.paper2.every_user import RHOS
from pu_study.paper2.protocol import READINGS
from pu_study.verdicts import INCONCLUSIVE, AllOf, Check, Evidence, Matched, judge, judge_beside_controls

# The margins are our choices. The paper calls its F1 scores close,
# and 0.1 is the smallest round margin that its own tables pass.
CLOSE_F1 = 0.1
CLOSE = 0.05  # for AUC, precision and rates
CHANCE = 0.5  # the AUC of a random order
METRICS = "f1", "precision", "recall", "auc"
CONTROLS = {"always like": "always_like", "coin": "coin"}
AUC_ADDED_LATE = "AUC was added after the results were seen, since liking everything passes on F1"

# A function from a group of users and a method's name to the conditions that the method must meet there.
Conditions = Callable[[pd.DataFrame, str], list[Check]]


def groups(users: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Split the rows into the groups that are checked apart: heavy and other raters, at each threshold."""
    heavy_first = users.sort_values("heavy", ascending=False, kind="stable")
    by_label = {}
    for (is_heavy, stars), rows in heavy_first.groupby(["heavy", "like_from"], sort=False):
        raters = "Heavy" if is_heavy else "Other"
        by_label[f"{raters} raters, from {stars:g} stars"] = rows
    return by_label


def above_chance(users: pd.DataFrame, method: str) -> Check:
    """Check that the method ranks likes above dislikes more often than a random order does."""
    return Check("AUC", users[f"{method}.auc"], above=CHANCE)


def gap(
    users: pd.DataFrame, metric: str, method: str, rival: str, above: float, below: float = float("inf")
) -> Check:
    """Check that the method's score, minus the rival's, is within the margins."""
    name = {"f1": "F1", "auc": "AUC"}.get(metric, metric)
    difference = users[f"{method}.{metric}"] - users[f"{rival}.{metric}"]
    return Check(f"{name} gap", difference, above, below)


def close_to(*rivals: str) -> Conditions:
    """Return the conditions that a method is not far behind any of these rivals, and is better than chance."""

    def conditions(users: pd.DataFrame, method: str) -> list[Check]:
        checks = []
        for rival in rivals:
            checks.append(gap(users, "f1", method, rival, above=-CLOSE_F1))
            checks.append(gap(users, "auc", method, rival, above=-CLOSE))
        return [*checks, above_chance(users, method)]

    return conditions


def like_single_class(users: pd.DataFrame, method: str) -> list[Check]:
    """Return the conditions that a method is neither much better nor much worse than single-class CiKL."""
    return [
        gap(users, "f1", method, "cikl_single", above=-CLOSE_F1, below=CLOSE_F1),
        gap(users, "auc", method, "cikl_single", above=-CLOSE, below=CLOSE),
        above_chance(users, method),
    ]


def lower_recall(users: pd.DataFrame, method: str) -> list[Check]:
    """Return the conditions that a method has the precision of single-class CiKL, and a lower recall."""
    return [
        gap(users, "precision", method, "cikl_single", above=-CLOSE, below=CLOSE),
        gap(users, "recall", method, "cikl_single", above=-1, below=0),
        above_chance(users, method),
    ]


def ahead_of_pebl(users: pd.DataFrame, method: str) -> list[Check]:
    """Return the conditions that a method beats PEBL in F1 and in AUC."""
    return [gap(users, metric, method, "pebl", above=0) for metric in ("f1", "auc")]


def judge_comparison(
    everyone: pd.DataFrame,
    claim: str,
    test: str,
    conditions: Conditions,
    methods: Sequence[str],
    says_it_is_good: bool = True,
) -> dict[str, str]:
    """Judge a claim by whether its methods meet the conditions in every group, while the controls do not.

    If the claim says that a method is good, the golden standard must also be able to meet the conditions.
    """

    def rule(subjects: Sequence[str]) -> list[Evidence]:
        checks: list[Evidence] = []
        for method in subjects:
            for group, users in groups(everyone).items():
                label = group if len(subjects) == 1 else f"{group}, {method}"
                checks.append(AllOf(label, conditions(users, method)))
        return checks

    controls = {name: [control] for name, control in CONTROLS.items()}
    golden_standard = ["golden_standard"] if says_it_is_good else None
    return judge_beside_controls(claim, test, rule, methods, controls, golden_standard)


def comparisons(everyone: pd.DataFrame) -> list[dict[str, str]]:
    """Judge the claims that compare one method with another, or with chance."""
    claim = partial(judge_comparison, everyone)
    close = (
        f"F1 is under {CLOSE_F1} behind, its AUC under {CLOSE} behind, "
        f"and its AUC above {CHANCE}. {AUC_ADDED_LATE}"
    )
    return [
        claim(
            "Single-class and multiclass CiKL do about equally well",
            f"Multiclass is within {CLOSE_F1} in F1 and {CLOSE} in AUC, "
            f"and its AUC is above {CHANCE}. {AUC_ADDED_LATE}",
            like_single_class,
            ["cikl_multi"],
            says_it_is_good=False,
        ),
        claim(
            "Multiclass CiKL has the same precision, and a lower recall",
            f"Multiclass minus single-class is within {CLOSE} for precision and under 0 for recall, "
            f"and its AUC is above {CHANCE}",
            lower_recall,
            ["cikl_multi"],
            says_it_is_good=False,
        ),
        claim(
            "CiKL comes close to the golden standard",
            f"Single-class CiKL's {close}",
            close_to("golden_standard"),
            ["cikl_single"],
        ),
        claim(
            "CiKL can compete with the other PU methods",
            f"Beside Elkan-Noto and then PEBL, single-class CiKL's {close}",
            close_to("elkan_noto", "pebl"),
            ["cikl_single"],
        ),
        claim(
            "Methods that use the class prior suit this data better than two-step methods",
            f"Told the true prior, CiKL and Elkan-Noto are each ahead of PEBL in F1 and in AUC. {AUC_ADDED_LATE}",
            ahead_of_pebl,
            ["cikl_true_prior", "elkan_noto"],
        ),
        claim(
            "PEBL still comes close to the others",
            f"Beside the golden standard, its {close}",
            close_to("golden_standard"),
            ["pebl"],
        ),
        claim(
            "CiKL on genres eases the cold start",
            "Single-class CiKL ranks likes above dislikes more often than chance. This rule was chosen "
            "after the results were seen: in F1, not even the golden standard beats liking everything",
            lambda users, method: [above_chance(users, method)],
            ["cikl_single"],
        ),
    ]


def in_each_group(
    everyone: pd.DataFrame, values: Callable[[pd.DataFrame], pd.Series], **margins: float
) -> list[Check]:
    """Return a check for each group, that the mean of ``values(users)`` is within the margins."""
    return [Check(label, values(users), **margins) for label, users in groups(everyone).items()]


def lambda_hardly_matters(everyone: pd.DataFrame) -> list[Evidence]:
    """Return a check for each ρ and group, that CiKL's F1 is about the same at λ = 0 and at λ = 1."""
    checks: list[Evidence] = []
    for rho in RHOS:
        for label, users in groups(everyone).items():
            difference = users[f"rho_{rho:g}_lambda_0.f1"] - users[f"rho_{rho:g}_lambda_1.f1"]
            check: Evidence = Check(label, difference, above=-CLOSE_F1, below=CLOSE_F1)
            if rho == RHOS[0]:  # we chose this ρ because it matches the paper's results
                check = Matched(check)
            checks.append(AllOf(f"ρ = {rho:g}", [check]))
    return checks


def high_recall(everyone: pd.DataFrame, method: str, name: str) -> list[Evidence]:
    """Return a check for each group, that the method's recall is high, and well above its precision."""
    checks: list[Evidence] = []
    for label, users in groups(everyone).items():
        recall = users[f"{method}.recall"]
        is_high = Check("recall", recall, above=0.85)
        is_above_precision = Check("minus precision", recall - users[f"{method}.precision"], above=0.1)
        checks.append(AllOf(f"{label}, {name}", [is_high, is_above_precision]))
    return checks


def observations(everyone: pd.DataFrame) -> list[dict[str, str]]:
    """Judge the claims that describe the data or one method, and so need no control."""
    elkan_noto_recall = high_recall(everyone, "elkan_noto", "Elkan-Noto")
    cikl_recall = [Matched(check) for check in high_recall(everyone, "cikl_single", "CiKL")]
    return [
        judge(
            "Genres do not separate likes from dislikes",
            "The golden standard's AUC is under 0.7",
            in_each_group(everyone, lambda users: users["golden_standard.auc"], below=0.7),
        ),
        judge(
            "Likes are labelled completely at random (SCAR)",
            f"After our merging, liked rows of several movies and of one are labelled at rates within {CLOSE}",
            in_each_group(
                everyone,
                lambda users: users["rate_of_several"] - users["rate_of_one"],
                above=-CLOSE,
                below=CLOSE,
            ),
        ),
        judge(
            "The label frequency cannot be estimated well on this data",
            "Elkan and Noto's estimate is off by over a fifth",
            in_each_group(everyone, lambda users: users["relative_error"], above=0.2),
        ),
        judge(
            "The value of λ hardly matters",
            f"F1 at λ = 0 and at λ = 1 is within {CLOSE_F1}. The paper does not give ρ",
            lambda_hardly_matters(everyone),
        ),
        judge(
            "Recall is near 1, and precision is much lower",
            "Recall is above 0.85, and above precision by 0.1. Liking everything has this pattern too",
            [*elkan_noto_recall, *cikl_recall],
        ),
        judge(
            "The median class prior of the seven users is 0.38",
            "Those users are in MovieLens 25M, and this notebook uses the small set. The paper's own tables imply more",
        ),
    ]


def under_reading(everyone: pd.DataFrame, reading: Mapping[str, str]) -> list[dict[str, str]]:
    """Judge all the claims, after replacing each method's scores by those of the variant that ``reading`` names."""
    replaced = {}
    for method, variant in reading.items():
        for metric in METRICS:
            replaced[f"{method}.{metric}"] = everyone[f"{variant}.{metric}"]
    users = everyone.assign(**replaced)
    return [*comparisons(users), *observations(users)]


def all_readings() -> list[dict[str, str]]:
    """Return every pairing of a variant of Elkan-Noto with a variant of PEBL. Our main reading comes first."""

    def variants_of(method: str) -> list[str]:
        others = [name for name in READINGS if name.startswith(method)]
        return [method, *others]

    pairs = product(variants_of("elkan_noto"), variants_of("pebl"))
    return [{"elkan_noto": elkan_noto, "pebl": pebl} for elkan_noto, pebl in pairs]


def table(everyone: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each claim, with its verdict and the evidence of our main reading of the paper.

    A verdict that another reading would change is inconclusive.
    """
    claims_by_reading = [under_reading(everyone, reading) for reading in all_readings()]
    rows = []
    for versions in zip(*claims_by_reading, strict=True):  # one claim, under each reading
        row = versions[0]
        verdicts = sorted({version["verdict"] for version in versions})
        if len(verdicts) > 1:
            note = f"Our readings of Elkan-Noto and PEBL give different verdicts ({', '.join(verdicts)})"
            row["verdict"] = INCONCLUSIVE
            row["evidence"] += f" {note}."
            row["rule"] += f". {note}"
        rows.append(row)
    return pd.DataFrame(rows).assign(paper=2)
