"""The papers' tables, with the printed numbers beside ours."""

import pandas as pd

from pu_study import intervals
from pu_study.lesson import Study
from pu_study.paper1 import protocol as paper1
from pu_study.paper1.methods import PAPER_SETTINGS

PAPER2_ROWS = [
    "golden_standard", "elkan_noto", "pebl", "cikl_single", "cikl_multi",
    "elkan_noto_estimated", "cikl_prior", "cikl_auto", "always_like",
]  # fmt: skip


def beside_printed(summary: pd.DataFrame, printed: pd.DataFrame, dataset: str) -> pd.DataFrame:
    """Add ``paper_precision``, ``paper_recall`` and ``paper_f`` to a summary by method and n."""
    theirs = printed[printed["dataset"] == dataset].set_index(["method", "n"])[["precision", "recall", "f"]]
    table = summary.drop(columns="dataset", errors="ignore").join(
        theirs.add_prefix("paper_"), on=["method", "n"]
    )
    return table.sort_values("n", kind="stable", ignore_index=True)


def thakkar(sweeps: pd.DataFrame, printed: pd.DataFrame, dataset: str) -> pd.DataFrame:
    """Table I or II: each method at the paper's setting, where that was run."""
    settings = pd.DataFrame(
        (PAPER_SETTINGS[dataset] | {"popularity": 0}).items(), columns=["method", "setting"]
    )
    rows = settings.merge(sweeps[sweeps["dataset"] == dataset])
    return beside_printed(rows.drop(columns=["setting", "users"]), printed, dataset)


def side_by_side(table: pd.DataFrame) -> pd.DataFrame:
    """Table I or II in the paper's own layout, with a printed column and one of ours for each method."""
    measures = {"precision": "Precision", "recall": "Recall", "f": "F"}
    columns: dict[tuple[str, str], dict[tuple[str, str], float]] = {}
    for row in table.dropna(subset="paper_precision").to_dict("records"):
        method = Study.label(row["method"])
        for measure, name in measures.items():
            place = f"Top {row['n']}", name
            columns.setdefault((method, "Printed"), {})[place] = row[f"paper_{measure}"]
            columns.setdefault((method, "Ours"), {})[place] = row[measure]
    return pd.DataFrame(columns)


def herrebout(runs: pd.DataFrame, printed: pd.DataFrame, metric: str) -> pd.DataFrame:
    """Table 1, 2 or 3. If the users are the paper's own, their printed values are added too."""
    ours = (
        runs.pivot_table(index="method", columns="user", values=metric).reindex(PAPER2_ROWS).dropna(how="all")
    )
    theirs = printed.pivot_table(index="method", columns="user", values=metric)
    means = intervals.means(runs, ["method"], [metric]).set_index("method")
    means.columns = means.columns.str.replace(metric, "mean")
    table = ours.rename(columns=str).join(means).assign(paper_mean=theirs.mean(axis=1))
    return (
        table.join(theirs[theirs.columns.intersection(ours.columns)].add_prefix("paper_"))
        .reset_index()
        .rename_axis(columns=None)
    )


def all_users(per_user: pd.DataFrame, printed: pd.DataFrame, dataset: str) -> pd.DataFrame:
    """Table I or II over many users, with each method's paired difference from CF."""
    rows = per_user[per_user["dataset"] == dataset]
    gains = intervals.paired(rows, ["n"], "precision", against="cf")
    gains.columns = gains.columns.str.replace("gain", "precision_minus_cf")
    return beside_printed(paper1.summarise(rows).merge(gains), printed, dataset)
