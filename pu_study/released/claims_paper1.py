"""Paper 1's conclusions in our words, and the checks of each. All compare precision@10, user by user."""

from collections.abc import Callable

import pandas as pd

from pu_study.paper1.methods import PAPER_SETTINGS
from pu_study.show.style import DATASETS
from pu_study.verdicts import Check, Fact, judge

NOTICEABLE = 0.01
Difference = Callable[[pd.DataFrame, str], pd.Series]


def checks(
    results: pd.DataFrame, columns: str, difference: Difference, above: float = 0, note: str = ""
) -> list[Check]:
    """A check for each data set. ``difference`` gets a table of users x ``columns``, and the data set's name."""
    tables = {
        name: rows.pivot(index="user", columns=columns, values="precision")
        for name, rows in results.groupby("dataset")
    }
    return [Check(DATASETS[name] + note, difference(table, name), above) for name, table in tables.items()]


def minus_best_of(table: pd.DataFrame, ours: object, rivals: list) -> pd.Series:
    return table[ours] - table[table[rivals].mean().idxmax()]


def comparisons(everyone: pd.DataFrame, cured: pd.DataFrame) -> list[dict[str, str]]:
    def beats(method: str, rivals: list[str]) -> list[Check]:
        def difference(table: pd.DataFrame, _: str) -> pd.Series:
            return minus_best_of(table, method, rivals)

        return checks(everyone, "method", difference) + checks(cured, "method", difference, note=" cured")

    over_cf = "Precision@10 minus CF's is above 0"
    return [
        judge("The two-step method with CART beats CF", over_cf, beats("two_step_cart", ["cf"])),
        judge("The two-step method with an LS-SVM beats CF", over_cf, beats("two_step_lssvm", ["cf"])),
        judge("The direct method beats CF", over_cf, beats("direct_lssvm", ["cf"])),
        judge(
            "The direct method is the best of the four",
            "Precision@10 minus that of the best other method is above 0",
            beats("direct_lssvm", ["cf", "two_step_cart", "two_step_lssvm"]),
        ),
    ]


def settings(sweeps: pd.DataFrame, selection: pd.DataFrame) -> list[dict[str, str]]:
    def spread(table: pd.DataFrame, _: str) -> pd.Series:
        return table[table.mean().idxmax()] - table[table.mean().idxmin()]

    def near_best(method: str, note: str) -> list[Check]:
        def shortfall(table: pd.DataFrame, name: str) -> pd.Series:
            return minus_best_of(table, PAPER_SETTINGS[name][method], list(table))

        return checks(of[method], "setting", shortfall, -2 * NOTICEABLE, note)

    of = dict(list(sweeps.groupby("method")))
    matters = f"precision@10 at the best setting minus the worst is above {NOTICEABLE}"
    return [
        judge(
            "The number of neighbours matters",
            f"CF's {matters}",
            checks(of["cf"], "setting", spread, NOTICEABLE),
        ),
        judge(
            "The number of features matters",
            f"The direct method's {matters}",
            checks(of["direct_lssvm"], "setting", spread, NOTICEABLE),
        ),
        judge(
            "The settings of Tables I and II are the best ones",
            f"Precision@10 there, minus that at the best setting, is above {-2 * NOTICEABLE}",
            near_best("cf", " CF")
            + near_best("two_step_cart", " CART")
            + near_best("two_step_lssvm", " two-step LS-SVM")
            + near_best("direct_lssvm", " direct"),
        ),
        judge(
            "Feature selection helps",
            "The direct method's precision@10 with it, minus without, is above 0",
            checks(selection, "setting", lambda table, _: table["on"] - table["off"]),
        ),
    ]


def reasons(costs: pd.DataFrame, noisy: pd.DataFrame) -> list[dict[str, str]]:
    def over_equal_costs(table: pd.DataFrame, _: str) -> pd.Series:
        biased = table[[pair for pair in table if pair[0] > pair[1]]].mean().idxmax()
        return minus_best_of(table, biased, [pair for pair in table if pair[0] == pair[1]])

    def smaller_loss(table: pd.DataFrame, _: str) -> pd.Series:
        return table["direct_lssvm"] - table["two_step_lssvm"]

    keys, worst = ["dataset", "method", "user"], noisy["share"].max()
    by_share = noisy.pivot(index=keys, columns="share", values="precision")
    change = (by_share[worst] - by_share[0]).rename("precision").reset_index()
    return [
        judge(
            "Two separate costs are why the direct method wins",
            "Precision@10 at the best costs that favour positives, minus that at the best equal ones, is above 0",
            checks(costs, "setting", over_equal_costs),
        ),
        judge(
            "The direct method bears wrong positives better than a two-step method",
            f"With {worst:.0%} of them wrong, the two-step LS-SVM's loss minus the direct method's is above 0",
            checks(change, "method", smaller_loss),
        ),
    ]


def table(
    everyone: pd.DataFrame,
    cured: pd.DataFrame,
    sweeps: pd.DataFrame,
    selection: pd.DataFrame,
    costs: pd.DataFrame,
    noisy: pd.DataFrame,
    printed_weight: float,
) -> pd.DataFrame:
    """Each argument holds precision@10 for each user. ``printed_weight`` is the largest |w| by equations 15 and 16."""
    rows = [
        *comparisons(everyone, cured),
        *settings(sweeps, selection),
        *reasons(costs, noisy),
        judge(
            "Solving equations 15 and 16 gives the classifier",
            "They give a weight other than 0",
            [Fact(f"largest weight {printed_weight:.3f}", printed_weight > 1e-9)],
        ),
        judge(
            "Nobody had treated such recommending as PU learning",
            "This is a matter of the literature, not of data",
        ),
    ]
    return pd.DataFrame(rows).assign(paper=1)[["paper", "claim", "evidence", "verdict"]]
