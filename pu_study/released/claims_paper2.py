"""Paper 2's conclusions in our words, and the checks of each."""

import pandas as pd

from pu_study.show.style import look
from pu_study.verdicts import Check, judge

CLOSE = 0.05  # the paper calls F1 scores close that differ by about this much


def by_user(runs: pd.DataFrame, metric: str, columns: str = "method") -> pd.DataFrame:
    return runs.pivot_table(index="user", columns=columns, values=metric)


def close(label: str, values: pd.Series) -> Check:
    return Check(label, values, -CLOSE, CLOSE)


def assumptions(runs: pd.DataFrame, labelling: pd.DataFrame, lambdas: pd.DataFrame) -> list[dict[str, str]]:
    users = labelling[labelling["like_from"] == 3].groupby("user").mean()
    errors = by_user(labelling, "relative_error", "like_from")
    f1_by_lambda = {rho: by_user(rows, "f1", "setting") for rho, rows in lambdas.groupby("rho")}
    return [
        judge(
            "Genres do not separate likes from dislikes",
            "The golden standard's AUC is under 0.7",
            [Check("AUC", by_user(runs, "auc")["golden_standard"], below=0.7)],
        ),
        judge(
            "Likes are labelled completely at random (SCAR)",
            f"Liked rows of several movies and of one are labelled at rates within {CLOSE}",
            [close("difference", (users["rate_of_several"] - users["rate_of_one"]).dropna())],
        ),
        judge(
            "The label frequency cannot be estimated well on this data",
            "Elkan and Noto's estimate is off by over a fifth",
            [Check(f"from {stars:g} stars", errors[stars].dropna(), above=0.2) for stars in errors],
        ),
        judge(
            "The value of λ hardly matters",
            f"F1 at the best and at the worst λ is within {CLOSE}",
            [
                close(f"ρ = {rho:g}:", f1[f1.mean().idxmax()] - f1[f1.mean().idxmin()])
                for rho, f1 in f1_by_lambda.items()
            ],
        ),
    ]


def comparisons(runs: pd.DataFrame) -> list[dict[str, str]]:
    f1, precision, recall, auc = (by_user(runs, metric) for metric in ("f1", "precision", "recall", "auc"))
    variants = ["cikl_single", "cikl_multi"]
    return [
        judge(
            "Single-class and multiclass CiKL do about equally well",
            f"Their F1 is within {CLOSE}",
            [close("difference", f1["cikl_multi"] - f1["cikl_single"])],
        ),
        judge(
            "Multiclass CiKL has the same precision, and a lower recall",
            f"Multiclass minus single-class is within {CLOSE} for precision, and under 0 for recall",
            [
                close("precision", precision["cikl_multi"] - precision["cikl_single"]),
                Check("recall", recall["cikl_multi"] - recall["cikl_single"], below=0),
            ],
        ),
        judge(
            "CiKL comes close to the golden standard",
            f"Its F1 minus the golden standard's is above {-CLOSE}",
            [Check(look(name)[0], f1[name] - f1["golden_standard"], -CLOSE) for name in variants],
        ),
        judge(
            "CiKL can compete with the other PU methods",
            f"Single-class CiKL's F1 minus theirs is above {-CLOSE}",
            [Check(look(name)[0], f1["cikl_single"] - f1[name], -CLOSE) for name in ("elkan_noto", "pebl")],
        ),
        judge(
            "Methods that use the class prior suit this data better than two-step methods",
            "Single-class CiKL minus PEBL is above 0",
            [
                Check(name, score["cikl_single"] - score["pebl"], 0)
                for name, score in [("F1", f1), ("AUC", auc)]
            ],
        ),
        judge(
            "PEBL still comes close to the others",
            f"Its F1 minus the golden standard's is above {-CLOSE}",
            [Check("difference", f1["pebl"] - f1["golden_standard"], -CLOSE)],
        ),
        judge(
            "Recall is near 1, and precision is much lower",
            "Recall is above 0.85, and above precision by 0.1",
            [
                check
                for name in ("elkan_noto", "cikl_single")
                for check in (
                    Check(f"{look(name)[0]}: recall", recall[name], 0.85),
                    Check("minus precision", recall[name] - precision[name], 0.1),
                )
            ],
        ),
    ]


def table(runs: pd.DataFrame, labelling: pd.DataFrame, lambdas: pd.DataFrame) -> pd.DataFrame:
    """``runs`` has a ``like_from`` column. The paper's own 3 stars serve unless a check names others."""
    f1_by_stars = {stars: by_user(rows, "f1") for stars, rows in runs.groupby("like_from")}
    as_in_paper = runs[runs["like_from"] == 3]
    rows = [
        *assumptions(as_in_paper, labelling, lambdas),
        *comparisons(as_in_paper),
        judge(
            "CiKL on genres eases the cold start",
            "Single-class CiKL's F1 minus that of liking everything is above 0",
            [
                Check(f"from {stars:g} stars", f1["cikl_single"] - f1["always_like"], 0)
                for stars, f1 in f1_by_stars.items()
            ],
        ),
        judge(
            "The median class prior of the seven users is 0.38",
            "Those users are in MovieLens 25M, and this notebook uses the small set",
        ),
    ]
    return pd.DataFrame(rows).assign(paper=2)[["paper", "claim", "evidence", "verdict"]]
