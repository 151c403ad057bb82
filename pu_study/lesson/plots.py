"""A few kinds of plot, from tidy tables. A column ``y`` with ``y_low`` and ``y_high`` gets its interval."""

from collections.abc import Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator
from numpy.typing import ArrayLike

from pu_lib._common import Array
from pu_study.lesson.style import BLACK, BLUE, GREY, RED, as_text, look


def panels(titles: Sequence[object], height: float = 3.6, **options: Any) -> tuple[Figure, list[Axes]]:
    """Make a figure with plots side by side, one for each title."""
    width = 6.4 if len(titles) == 1 else 9.2
    figure, axes = plt.subplots(1, len(titles), figsize=(width, height), squeeze=False, **options)
    for ax, title in zip(axes[0], titles, strict=True):
        ax.set_title(look(title).label)
    return figure, list(axes[0])


def curves(
    ax: Axes,
    frame: pd.DataFrame,
    x: str,
    y: str,
    hue: str = "method",
    log_x: bool = False,
    *,
    bars: bool = False,
    **labels: Any,
) -> None:
    """Draw a line of ``y`` against ``x`` for each value of the column ``hue``.

    A line's interval is a band. Where bands would blend, ``bars`` draws the intervals side by side.
    """
    for position, (key, rows) in enumerate(frame.groupby(hue, sort=False)):
        label, colour, marker = look(key, position)
        line = rows.sort_values(x)
        ax.plot(
            line[x],
            line[y],
            color=colour,
            marker=marker if len(line) < 20 else None,
            markersize=5,
            label=label,
        )
        if bars:
            # Each line's bars are shifted a little along the logarithmic axis.
            beside = line[x] * 1.07 ** (position - 1)
            ax.vlines(beside, line[f"{y}_low"], line[f"{y}_high"], color=colour, linewidth=1)
        elif f"{y}_low" in line:
            ax.fill_between(
                line[x], line[f"{y}_low"], line[f"{y}_high"], color=colour, alpha=0.13, linewidth=0
            )
    if log_x:
        ticks = sorted(frame[x].unique())
        ax.set_xscale("log")
        ax.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        ax.xaxis.set_minor_locator(NullLocator())
    ax.set(**labels)


def level(ax: Axes, method: str, value: float) -> None:
    """Draw a baseline that has no setting, as a dashed horizontal line."""
    label, colour, _ = look(method)
    ax.axhline(value, color=colour, linestyle="--", label=label)


def sweep(ax: Axes, summary: pd.DataFrame, y: str, **labels: Any) -> None:
    """Draw each method's ``y`` against its setting, with popularity as a dashed line."""
    is_baseline = summary["method"] == "popularity"
    curves(ax, summary[~is_baseline], "setting", y, log_x=True, **labels)
    for value in summary.loc[is_baseline, y]:
        level(ax, "popularity", value)


def legend(figure: Figure, columns: int = 4) -> None:
    """Put one legend under all panels, in which each label appears once."""
    entries: dict[str, Artist] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    figure.legend(entries.values(), entries.keys(), loc="outside lower center", ncols=columns, frameon=False)


def dots(
    ax: Axes, frame: pd.DataFrame, x: str, rows: str = "method", printed: str | None = None, **labels: Any
) -> None:
    """Draw a dot and its interval for each row. ``printed`` names a column of a paper's values."""
    for position, row in enumerate(frame.to_dict("records")):
        _, colour, marker = look(row[rows])
        ax.plot(row[x], position, color=colour, marker=marker)
        if f"{x}_low" in row:
            ax.hlines(position, row[f"{x}_low"], row[f"{x}_high"], color=colour)
    if printed:
        ax.plot(
            frame[printed],
            range(len(frame)),
            "o",
            color=BLACK,
            fillstyle="none",
            markersize=9,
            label="Printed in the paper",
        )
    ax.set_yticks(range(len(frame)), [look(key).label for key in frame[rows]])
    ax.set(ylim=(len(frame) - 0.5, -0.5), **labels)


def heat_map(ax: Axes, frame: pd.DataFrame, x: str, y: str, value: str, **labels: Any) -> None:
    """Draw ``value`` as a grid of coloured numbers, with ``x`` across and ``y`` upwards."""
    grid = frame.pivot(index=y, columns=x, values=value).sort_index(ascending=False)
    sns.heatmap(grid, ax=ax, annot=True, fmt=".3f", cmap="cividis", cbar=False, annot_kws={"size": 10})
    ax.tick_params(axis="y", labelrotation=0)
    ax.set(**labels)


def bars(ax: Axes, values: pd.Series, **labels: Any) -> None:
    """Draw a bar for each name in the index, from top to bottom."""
    ax.barh(range(len(values)), values, color=BLUE)
    ax.set_yticks(range(len(values)), [as_text(name) for name in values.index])
    ax.set(ylim=(len(values) - 0.5, -0.5), **labels)


def cells(
    ax: Axes, table: pd.DataFrame, shades: ArrayLike | None = None, fmt: str = "g", **labels: Any
) -> None:
    """Draw a small table with its numbers. ``shades`` colours the cells: blue above 0, and orange under it."""
    values = table.to_numpy(float) if shades is None else np.asarray(shades, dtype=float)
    limit = 1.6 * np.abs(values).max()  # keeps the darkest cell light enough for black text
    colours = LinearSegmentedColormap.from_list("", [RED, "#F2F2F2", BLUE])
    shaded = pd.DataFrame(values, table.index, table.columns)
    options = {
        "annot_kws": {"size": 10, "color": BLACK},
        "linewidths": 2,
        "cbar": False,
        "vmin": -limit,
        "vmax": limit,
    }
    sns.heatmap(shaded, ax=ax, annot=table.to_numpy(), fmt=fmt, cmap=colours, **options)
    ax.tick_params(axis="y", labelrotation=0)
    ax.set(**{"xlabel": "", "ylabel": ""} | labels)


def pu_points(ax: Axes, X: Array, s: Array) -> None:
    """Draw generated points in the plane: labelled positives, and unlabeled points."""
    if not s.all():
        ax.scatter(
            X[~s, 0], X[~s, 1], s=14, facecolors="none", edgecolors=GREY, label="Unlabeled (generated)"
        )
    ax.scatter(X[s, 0], X[s, 1], marker="+", s=50, color=BLUE, label="Labelled positive (generated)")
    ax.set(xlabel="Feature 1", ylabel="Feature 2")


def boundary(ax: Axes, model: Any) -> None:
    """Shade where a fitted classifier says "positive", within the plot's present limits."""
    across = np.linspace(*ax.get_xlim(), 120)
    upwards = np.linspace(*ax.get_ylim(), 120)
    x, y = np.meshgrid(across, upwards)
    grid_points = np.column_stack([x.ravel(), y.ravel()])
    scores = model.decision_function(grid_points).reshape(x.shape)
    if scores.max() > 0:
        ax.contourf(x, y, scores, levels=[0, scores.max() + 1], colors=[BLUE], alpha=0.1)
    if scores.min() < 0 < scores.max():
        ax.contour(x, y, scores, levels=[0], colors=[BLACK], linewidths=1.2)


def curves_by(
    frame: pd.DataFrame, panel: str, x: str, y: str, columns: int = 4, sharey: bool = True, **options: Any
) -> Figure:
    """Draw a panel of ``curves`` for each value of the column ``panel``, over one legend."""
    names = frame[panel].unique()
    figure, axes = panels(names, height=4, sharey=sharey)
    for ax, name in zip(axes, names, strict=True):
        curves(ax, frame[frame[panel] == name], x, y, **options)
    legend(figure, columns)
    return figure


def dots_by(frame: pd.DataFrame, panel: str, x: str, sharex: bool = True, **labels: Any) -> Figure:
    """Draw a panel of ``dots`` for each value of the column ``panel``, with methods in the frame's order."""
    methods = frame["method"].unique()
    names = frame[panel].unique()
    figure, axes = panels(names, height=1.1 + 0.3 * len(methods), sharex=sharex, sharey=True)
    for ax, name in zip(axes, names, strict=True):
        rows = frame[frame[panel] == name]
        # The panels share their labels, so a method that this one lacks gets an empty row.
        every_method = rows.set_index("method").reindex(methods).reset_index()
        dots(ax, every_method, x, **labels)
    return figure
