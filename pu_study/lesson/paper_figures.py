"""The papers' result figures, from saved results."""

import pandas as pd
from matplotlib.figure import Figure

from pu_study.lesson import plots
from pu_study.lesson.style import DATASETS


def neighbours(sweeps: pd.DataFrame, dataset: str) -> Figure:
    """Paper 1, Figures 2 and 3."""
    rows = sweeps[sweeps["dataset"] == dataset]
    figure, axes = plots.panels(["Top 5", "Top 10", "Top 15"], height=3.3, sharey=True)
    for ax, (_, at_n) in zip(
        axes, rows[rows["method"].isin(["cf", "popularity"])].groupby("n"), strict=False
    ):
        plots.sweep(ax, at_n, "f", xlabel="Neighbours")
    axes[0].set_ylabel("F-measure")
    figure.suptitle(f"Collaborative filtering on {DATASETS[dataset]}")
    plots.legend(figure)
    return figure


def features(sweeps: pd.DataFrame, dataset: str, n: int) -> Figure:
    """Paper 1, Figures 4 to 9."""
    rows = sweeps[(sweeps["dataset"] == dataset) & (sweeps["n"] == n) & (sweeps["method"] != "cf")]
    figure, (ax,) = plots.panels([f"{DATASETS[dataset]}, top {n}"])
    plots.sweep(ax, rows, "f", xlabel="Features kept", ylabel=f"F-measure@{n}")
    plots.legend(figure, columns=2)
    return figure


def lambda_sweep(sweep: pd.DataFrame, runs: pd.DataFrame) -> Figure:
    """Paper 2, Figure 1."""
    users = sweep["user"].unique()
    always_like = runs[runs["method"] == "always_like"].groupby("user")["f1"].mean()
    figure, axes = plots.panels([f"User {user}" for user in users], sharey=True)
    for ax, user in zip(axes, users, strict=True):
        rows = sweep[sweep["user"] == user]
        rows = rows.assign(variant=[f"Single-class CiKL, ρ = {rho:g}" for rho in rows["rho"]])
        plots.curves(ax, rows, "lambda", "f1", hue="variant", xlabel="λ₁ = λ₂", ylabel="F1", ylim=(0, 1))
        plots.level(ax, "always_like", always_like[user])
    plots.legend(figure)
    return figure
