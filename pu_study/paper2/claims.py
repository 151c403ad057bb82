"""Paper 2's conclusions in our words, and the rule for each. The table is that of ``measure_everyone``."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product

import pandas as pd

from pu_study.paper2.every_user import RHOS
from pu_study.paper2.protocol import READINGS
from pu_study.verdicts import OPEN, AllOf, Check, Evidence, Matched, judge, judge_beside_controls

# Ours. The paper calls its F1 scores close, and 0.1 is the smallest round margin that its own tables pass.
CLOSE_F1 = 0.1
CLOSE = 0.05  # for AUC, precision and rates
CHANCE = 0.5
METRICS = "f1", "precision", "recall", "auc"
CONTROLS = {"always like": "always_like", "coin": "coin"}
LATE = "AUC was added after the results were seen, since liking everything passes on F1"
Conditions = Callable[[pd.DataFrame, str], list[Check]]


def groups(users: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {
        f"{'Heavy' if heavy else 'Other'} raters, from {stars:g} stars": part
        for (heavy, stars), part in users.sort_values("heavy", ascending=False, kind="stable").groupby(
            ["heavy", "like_from"], sort=False
        )
    }


def above_chance(users: pd.DataFrame, method: str) -> Check:
    return Check("AUC", users[f"{method}.auc"], CHANCE)


def gap(
    users: pd.DataFrame, metric: str, method: str, rival: str, above: float, below: float = float("inf")
) -> Check:
    name = {"f1": "F1", "auc": "AUC"}.get(metric, metric)
    return Check(f"{name} gap", users[f"{method}.{metric}"] - users[f"{rival}.{metric}"], above, below)


def close_to(*rivals: str) -> Conditions:
    return lambda users, method: [
        *(
            gap(users, metric, method, rival, -margin)
            for rival in rivals
            for metric, margin in [("f1", CLOSE_F1), ("auc", CLOSE)]
        ),
        above_chance(users, method),
    ]


def comparisons(everyone: pd.DataFrame) -> list[dict[str, str]]:
    def claim(
        text: str, test: str, conditions: Conditions, methods: Sequence[str], is_merit: bool = True
    ) -> dict[str, str]:
        def rule(subjects: Sequence[str]) -> list[Evidence]:
            return [
                AllOf(label if len(subjects) == 1 else f"{label}, {method}", conditions(users, method))
                for method in subjects
                for label, users in groups(everyone).items()
            ]

        controls = {name: [control] for name, control in CONTROLS.items()}
        return judge_beside_controls(
            text, test, rule, methods, controls, ["golden_standard"] if is_merit else None
        )

    def like_single_class(users: pd.DataFrame, method: str) -> list[Check]:
        return [
            gap(users, "f1", method, "cikl_single", -CLOSE_F1, CLOSE_F1),
            gap(users, "auc", method, "cikl_single", -CLOSE, CLOSE),
            above_chance(users, method),
        ]

    def lower_recall(users: pd.DataFrame, method: str) -> list[Check]:
        return [
            gap(users, "precision", method, "cikl_single", -CLOSE, CLOSE),
            gap(users, "recall", method, "cikl_single", -1, 0),
            above_chance(users, method),
        ]

    close = f"F1 is under {CLOSE_F1} behind, its AUC under {CLOSE} behind, and its AUC above {CHANCE}. {LATE}"
    return [
        claim(
            "Single-class and multiclass CiKL do about equally well",
            f"Multiclass is within {CLOSE_F1} in F1 and {CLOSE} in AUC, and its AUC is above {CHANCE}. {LATE}",
            like_single_class,
            ["cikl_multi"],
            is_merit=False,
        ),
        claim(
            "Multiclass CiKL has the same precision, and a lower recall",
            f"Multiclass minus single-class is within {CLOSE} for precision and under 0 for recall, "
            f"and its AUC is above {CHANCE}",
            lower_recall,
            ["cikl_multi"],
            is_merit=False,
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
            f"Told the true prior, CiKL and Elkan-Noto are each ahead of PEBL in F1 and in AUC. {LATE}",
            lambda users, method: [gap(users, metric, method, "pebl", 0) for metric in ("f1", "auc")],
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


def observations(everyone: pd.DataFrame) -> list[dict[str, str]]:
    def in_each_group(values: Callable[[pd.DataFrame], pd.Series], **margins: float) -> list[Check]:
        return [Check(label, values(users), **margins) for label, users in groups(everyone).items()]

    def ends_of_lambda(rho: float) -> list[Evidence]:
        checks = in_each_group(
            lambda users: users[f"rho_{rho:g}_lambda_0.f1"] - users[f"rho_{rho:g}_lambda_1.f1"],
            above=-CLOSE_F1,
            below=CLOSE_F1,
        )
        return [AllOf(f"ρ = {rho:g}", [Matched(check) if rho == RHOS[0] else check]) for check in checks]

    def high_recall(users: pd.DataFrame, method: str) -> list[Check]:
        recall = users[f"{method}.recall"]
        return [
            Check("recall", recall, 0.85),
            Check("minus precision", recall - users[f"{method}.precision"], 0.1),
        ]

    return [
        judge(
            "Genres do not separate likes from dislikes",
            "The golden standard's AUC is under 0.7",
            in_each_group(lambda users: users["golden_standard.auc"], below=0.7),
        ),
        judge(
            "Likes are labelled completely at random (SCAR)",
            f"After our merging, liked rows of several movies and of one are labelled at rates within {CLOSE}",
            in_each_group(
                lambda users: users["rate_of_several"] - users["rate_of_one"], above=-CLOSE, below=CLOSE
            ),
        ),
        judge(
            "The label frequency cannot be estimated well on this data",
            "Elkan and Noto's estimate is off by over a fifth",
            in_each_group(lambda users: users["relative_error"], above=0.2),
        ),
        judge(
            "The value of λ hardly matters",
            f"F1 at λ = 0 and at λ = 1 is within {CLOSE_F1}. The paper does not give ρ",
            [check for rho in RHOS for check in ends_of_lambda(rho)],
        ),
        judge(
            "Recall is near 1, and precision is much lower",
            "Recall is above 0.85, and above precision by 0.1. Liking everything has this pattern too",
            [
                *(
                    AllOf(f"{label}, Elkan-Noto", high_recall(users, "elkan_noto"))
                    for label, users in groups(everyone).items()
                ),
                *(
                    Matched(AllOf(f"{label}, CiKL", high_recall(users, "cikl_single")))
                    for label, users in groups(everyone).items()
                ),
            ],
        ),
        judge(
            "The median class prior of the seven users is 0.38",
            "Those users are in MovieLens 25M, and this notebook uses the small set. The paper's own tables imply more",
        ),
    ]


def under_reading(everyone: pd.DataFrame, reading: Mapping[str, str]) -> list[dict[str, str]]:
    """The claims, with each method's scores replaced by those of a reading of it."""
    columns = {
        f"{method}.{metric}": everyone[f"{variant}.{metric}"]
        for method, variant in reading.items()
        for metric in METRICS
    }
    users = everyone.assign(**columns)
    return [*comparisons(users), *observations(users)]


def table(everyone: pd.DataFrame) -> pd.DataFrame:
    """The evidence is that of our first reading. A verdict that another reading changes is inconclusive."""
    choices = {
        method: [method, *(name for name in READINGS if name.startswith(method))]
        for method in ("elkan_noto", "pebl")
    }
    readings = [dict(zip(choices, chosen, strict=True)) for chosen in product(*choices.values())]
    rows = []
    for claim, *others in zip(*(under_reading(everyone, reading) for reading in readings), strict=True):
        if len(verdicts := sorted({each["verdict"] for each in [claim, *others]})) > 1:
            note = f"Our readings of Elkan-Noto and PEBL give different verdicts ({', '.join(verdicts)})"
            claim |= {
                "verdict": OPEN,
                "evidence": f"{claim['evidence']} {note}.",
                "rule": f"{claim['rule']}. {note}",
            }
        rows.append(claim)
    return pd.DataFrame(rows).assign(paper=2)
