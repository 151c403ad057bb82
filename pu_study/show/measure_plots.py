"""Figures with a panel for each measure in a table. ``titles`` maps those columns to their headings."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from pu_study.show import plots
from pu_study.show.style import GREY


def curves(
    frame: pd.DataFrame, x: str, titles: Mapping[str, str], xlabel: str, sharey: bool = False
) -> Figure:
    figure, axes = plots.panels(list(titles.values()), height=3.3, sharey=sharey)
    for ax, column in zip(axes, titles, strict=True):
        plots.curves(ax, frame, x, column, log_x=True, xlabel=xlabel)
        colours = [line.get_color() for line in ax.lines]
        for position, line in enumerate(ax.lines):
            if line.get_color() in colours[position + 1 :]:  # kindred methods share a colour
                line.set(linestyle="--", markerfacecolor="white")
    plots.legend(figure)
    return figure


def dots(
    frame: pd.DataFrame, titles: Mapping[str, str], rows: str = "method", line_at: str = "", **labels: Any
) -> Figure:
    """``line_at`` names a row to compare the others with."""
    figure, axes = plots.panels(list(titles.values()), 1 + 0.28 * len(frame), sharex=True, sharey=True)
    for ax, column in zip(axes, titles, strict=True):
        plots.dots(ax, frame, column, rows, **labels)
        for value in frame.loc[frame[rows] == line_at, column]:
            ax.axvline(value, color=GREY, linestyle="--", linewidth=1)
    return figure


def against_truth(frame: pd.DataFrame, titles: Mapping[str, str]) -> Figure:
    """Each measure against its ``_estimate``, coloured by the number of ``labels`` that this rests on."""
    figure, axes = plots.panels(list(titles.values()), sharey=True)
    for ax, column in zip(axes, titles, strict=True):
        ax.axline((0, 0), slope=1, color=GREY, linewidth=1)
        points = ax.scatter(frame[column], frame[f"{column}_estimate"], 14, frame["labels"], cmap="cividis_r")
        ax.set(xlabel="True value")
    axes[0].set(ylabel="Estimate with no negatives")
    figure.colorbar(points, label="Labelled test rows")
    return figure
