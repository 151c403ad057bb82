"""The figures of released notebook 10."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from pu_study.show import plots

BY_PICKS: dict[str, Any] = {"log_x": True, "xlabel": "Picks"}
GAIN = "Difference in nDCG@10"


def only(table: pd.DataFrame, *methods: str) -> pd.DataFrame:
    return pd.concat(table[table["method"] == method] for method in methods)


def random_picks(summary: pd.DataFrame) -> Figure:
    figure, (left, right) = plots.panels(["Quality", "Gain over popularity"], height=4.2)
    main = only(summary, "popularity", "genres_blend", "cf", "ease", "lssvm_alone", "lssvm")
    plots.curves(left, main, "k", "ndcg10", ylabel="nDCG@10", **BY_PICKS)
    plots.curves(right, main, "k", "gain", ylabel=GAIN, **BY_PICKS)
    plots.legend(figure, columns=3)
    return figure


def both_protocols(at_random: pd.DataFrame, by_time: pd.DataFrame) -> Figure:
    titles = ["Random picks; the model knows the future", "Earliest picks; it knows only the past"]
    figure, (left, right) = plots.panels(titles, height=4.2, sharey=True)
    plots.curves(
        left,
        only(at_random, "popularity", "lssvm"),
        "k",
        "gain",
        ylabel="nDCG@10, minus all-time popularity's",
        **BY_PICKS,
    )
    plots.curves(
        right,
        only(by_time, "popularity", "lssvm", "popularity_recent", "lssvm_recent"),
        "k",
        "gain",
        **BY_PICKS,
    )
    plots.legend(figure, columns=2)
    return figure


def variants(harder: pd.DataFrame) -> Figure:
    figure, (left, right) = plots.panels(["The blended LS-SVM", "Its gain over popularity"])
    plots.curves(left, harder, "k", "ndcg10", hue="variant", ylabel="nDCG@10", ylim=(0, None), **BY_PICKS)
    plots.curves(right, harder, "k", "gain", hue="variant", ylabel=GAIN, **BY_PICKS)
    plots.legend(figure)
    return figure


def choice_lists(by_length: pd.DataFrame, popularity: float) -> Figure:
    figure, axes = plots.panels(["Quality", "Movies ticked"])
    for ax, y, label in zip(axes, ["ndcg10", "picks"], ["nDCG@10", "Picks per user"], strict=True):
        plots.curves(
            ax, by_length, "length", y, hue="list", log_x=True, xlabel="Length of the list", ylabel=label
        )
    plots.level(axes[0], "popularity", popularity)
    plots.legend(figure)
    return figure


def trade(table: pd.DataFrame) -> Figure:
    figure, axes = plots.panels(["Likes found", "Share that popularity lists too"])
    rows = table[table["k"].isin([1, 3, 10])].assign(picks=lambda rows: "k = " + rows["k"].astype(str))
    for ax, y, label in zip(axes, ["ndcg10", "popular"], ["nDCG@10", "Share of the top 10"], strict=True):
        plots.curves(
            ax, rows, "a", y, hue="picks", xlabel="a, the weight of popularity at one pick", ylabel=label
        )
    plots.legend(figure)
    return figure
