"""The figures of notebook 07's appendix, and its list of evidence."""

from collections.abc import Mapping
from html import escape

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from pu_lib._common import Array
from pu_study.lesson import plots
from pu_study.lesson.style import BLACK, BLUE, GREY, ORANGE, RED


def spread(by_user: pd.DataFrame) -> Figure:
    figure, axes = plots.panels(names := by_user["dataset"].unique(), height=3.3, sharey=True)
    for ax, name in zip(axes, names, strict=True):
        users = by_user[by_user["dataset"] == name]
        parts = [users.loc[users["echo"] == echo, "direct_lssvm"] for echo in (False, True)]
        labels = ["Has an item that nobody else has", "Shares every item"]
        ax.hist(
            parts,
            bins=np.linspace(-1 / 60, 61 / 60, 32).tolist(),
            stacked=True,
            color=[BLUE, ORANGE],
            label=labels,
        )
        ax.set(xlabel="Precision@10 of the direct method", ylabel="Users")
    plots.legend(figure)
    return figure


def draws(papers: Mapping[str, pd.DataFrame], size: int) -> Figure:
    figure, axes = plots.panels(list(papers), height=3, sharey=True)
    for ax, means in zip(axes, papers.values(), strict=True):
        ax.hist(means["direct_lssvm"] - means["cf"], bins=40)
        ax.axvline(0, color=BLACK)
        ax.set(xlabel=f"Direct minus CF, in a draw of {size} users", ylabel="Draws")
    return figure


def own_column(cells: pd.DataFrame) -> Figure:
    figure, (ax,) = plots.panels(["The last feature equals the label"], height=2.8)
    ax.pcolormesh(cells.to_numpy(float), cmap="Blues", vmin=-0.1, edgecolors="white")
    ax.set_xticks(np.arange(cells.shape[1]) + 0.5, cells.columns)
    ax.set(xlabel="Other users, the active user's own column, and the label", ylabel="Items", yticks=[])
    return figure


def split_order(top: pd.DataFrame) -> Figure:
    figure, (ax,) = plots.panels(["One test fold, ranked by the two-step LS-SVM"], height=3.2)
    for kind, marker, colour in (
        ("Positive", "o", BLUE),
        ("Unlabeled, removed", "x", RED),
        ("Unlabeled, kept", ".", GREY),
    ):
        rows = top[top["kind"] == kind]
        ax.plot(rows["rank"], rows["score"], marker, color=colour, label=kind)
    ax.set(xlabel="Rank", ylabel="Score")
    plots.legend(figure)
    return figure


def catalogue(chances: Mapping[str, Array]) -> Figure:
    figure, axes = plots.panels(list(chances), height=3, sharey=True)
    for ax, chance in zip(axes, chances.values(), strict=True):
        ax.bar(range(len(chance)), chance, log=True)
        ax.set(xlabel="Other users who have the item", ylabel="Chance that it is a positive")
    return figure


def costs(grid: pd.DataFrame) -> Figure:
    figure, axes = plots.panels(names := grid["dataset"].unique())
    for ax, name in zip(axes, names, strict=True):
        plots.heat_map(
            ax, grid[grid["dataset"] == name], "c_neg", "c_pos", "precision", xlabel="C₋", ylabel="C₊"
        )
    figure.suptitle("Precision@10 of the direct method, for the pilot users")
    return figure


def thresholds(summary: pd.DataFrame) -> Figure:
    figure, axes = plots.panels(["F1", "AUC"])
    for ax, metric in zip(axes, ["f1", "auc"], strict=True):
        labels = {"xlabel": "Stars that make a like", "ylabel": metric.upper(), "xticks": [3, 3.5, 4]}
        plots.curves(ax, summary, "like_from", metric, **labels)  # type: ignore[arg-type]
        ax.lines[-1].set(linestyle="--", linewidth=2.5)  # always like
    plots.legend(figure, columns=3)
    return figure


def folded_claims(claims: pd.DataFrame) -> str:
    """HTML with a line for each claim and its verdict, which opens to show the rule, the checks and the control."""

    def folded(claim: dict[str, str]) -> str:
        checks = "".join(f"<li>{escape(check)}</li>" for check in claim["outcomes"])
        tally = f" <small>({claim['checks']})</small>" if claim["checks"] else ""
        return (
            f"<details><summary><b>{claim['verdict'].capitalize()}:</b> {escape(claim['claim'])}"
            f"{tally}</summary>"
            f"<p>{escape(claim['rule'])}.</p><ul>{checks}</ul><p>Control: {escape(claim['control'])}.</p></details>"
        )

    return "\n".join(map(folded, claims.to_dict("records")))
