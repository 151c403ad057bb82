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
    of_dataset = printed[printed["dataset"] == dataset].set_index(["method", "n"])
    theirs = of_dataset[["precision", "recall", "f"]].add_prefix("paper_")
    ours = summary.drop(columns="dataset", errors="ignore")
    table = ours.join(theirs, on=["method", "n"])
    return table.sort_values("n", kind="stable", ignore_index=True)


def thakkar(sweeps: pd.DataFrame, printed: pd.DataFrame, dataset: str) -> pd.DataFrame:
    """Return paper 1's Table I or II: each method at the paper's setting, where that was run."""
    setting_of_method = PAPER_SETTINGS[dataset] | {"popularity": 0}
    wanted = pd.DataFrame(setting_of_method.items(), columns=["method", "setting"])
    rows = wanted.merge(sweeps[sweeps["dataset"] == dataset])
    return beside_printed(rows.drop(columns=["setting", "users"]), printed, dataset)


def side_by_side(table: pd.DataFrame) -> pd.DataFrame:
    """Lay out Table I or II as the paper does, with a printed column and one of ours for each method."""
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
    """Return paper 2's Table 1, 2 or 3. If the users are the paper's own, their printed values are added too."""
    # Both have a row for each method, and a column for each user.
    ours = runs.pivot_table(index="method", columns="user", values=metric)
    ours = ours.reindex(PAPER2_ROWS).dropna(how="all")
    theirs = printed.pivot_table(index="method", columns="user", values=metric)

    means = intervals.means(runs, ["method"], [metric]).set_index("method")
    means.columns = means.columns.str.replace(metric, "mean")
    table = ours.rename(columns=str).join(means)
    table["paper_mean"] = theirs.mean(axis=1)

    shared_users = theirs.columns.intersection(ours.columns)
    table = table.join(theirs[shared_users].add_prefix("paper_"))
    return table.reset_index().rename_axis(columns=None)


def all_users(per_user: pd.DataFrame, printed: pd.DataFrame, dataset: str) -> pd.DataFrame:
    """Return Table I or II over many users, with each method's paired difference from CF."""
    rows = per_user[per_user["dataset"] == dataset]
    gains = intervals.paired(rows, ["n"], "precision", against="cf")
    gains.columns = gains.columns.str.replace("gain", "precision_minus_cf")
    return beside_printed(paper1.summarise(rows).merge(gains), printed, dataset)
