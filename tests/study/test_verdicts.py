"""The verdict code, on made-up results whose answer is known."""

import numpy as np
import pandas as pd
import pytest

from pu_study.paper1 import claims as claims1
from pu_study.paper2 import claims as claims2
from pu_study.runner.locations import SOURCE
from pu_study.verdicts import AllOf, Check, Matched, judge, judge_beside_controls

NOISE = np.tile([-1, 1], 50)
PASSES, OPEN, FAILS = (Check("mean", NOISE + shift, above=0) for shift in (1, 0.1, -1))


@pytest.mark.parametrize(
    ("checks", "verdict"),
    [
        ([PASSES, Check("close", NOISE, -0.5, 0.5)], "holds"),
        ([PASSES, FAILS], "partly"),
        ([PASSES, FAILS, OPEN], "partly"),
        ([FAILS, Check("close", NOISE + 1, -0.5, 0.5)], "does not hold"),
        ([PASSES, OPEN], "inconclusive"),
        ([FAILS, OPEN], "inconclusive"),
        ([Check("close", NOISE, -0.1, 0.1)], "inconclusive"),
        ([Check("one user", [5], above=0)], "inconclusive"),
        ([Check("no difference at all", np.zeros(9), above=0)], "does not hold"),
        ([AllOf("both", [PASSES, FAILS])], "does not hold"),
        ([AllOf("both", [PASSES, OPEN])], "inconclusive"),
        ([Matched(PASSES)], "inconclusive"),
        ([Matched(FAILS)], "does not hold"),
        ([], "cannot be tested here"),
    ],
)
def test_a_verdict_needs_whole_intervals(checks, verdict):
    assert judge("claim", "test", checks)["verdict"] == verdict


@pytest.mark.parametrize(
    ("subject", "control", "golden", "verdict", "note"),
    [
        (PASSES, FAILS, PASSES, "holds", "no check passed"),
        (PASSES, PASSES, PASSES, "inconclusive", "shows nothing"),
        (FAILS, FAILS, PASSES, "does not hold", "golden standard: holds"),
        (FAILS, FAILS, FAILS, "inconclusive", "cannot be met"),
    ],
)
def test_a_rule_is_void_if_a_control_passes_or_the_golden_standard_fails(
    subject, control, golden, verdict, note
):
    row = judge_beside_controls("claim", "test", lambda check: [check], subject, {"coin": control}, golden)
    assert row["verdict"] == verdict and note in row["control"]


def made_up(levels, n=400, **columns):
    rng = np.random.default_rng(0)
    return pd.DataFrame({name: level + rng.normal(0, 0.01, n) for name, level in levels.items()} | columns)


@pytest.mark.parametrize(
    ("echo_lead", "other_lead", "verdict"), [(0.1, 0.1, "holds"), (0.2, 0, "partly"), (0, 0, "does not hold")]
)
def test_a_lead_among_some_users_holds_partly(echo_lead, other_lead, verdict):
    echo = np.arange(400) % 2 == 0
    levels = dict.fromkeys(claims1.FOUR, 0.3) | {"popularity": 0.1, "least_popular": 0}
    levels["direct_lssvm"] = 0.3 + np.where(echo, echo_lead, other_lead)
    rows = claims1.comparisons(made_up(levels, dataset="delicious", echo=echo))
    assert {row["claim"]: row["verdict"] for row in rows}["The direct method beats CF"] == verdict


@pytest.mark.parametrize(("auc", "verdict"), [(0.7, "holds"), (0.49, "does not hold")])
def test_a_close_f1_alone_earns_nothing(auc, verdict):
    aucs = dict.fromkeys(["cikl_single", "cikl_multi", "cikl_true_prior", "elkan_noto", "pebl"], auc)
    aucs |= {"golden_standard": 0.7, "always_like": 0.5, "coin": 0.5}
    levels = {f"{method}.{metric}": 0.8 for method in aucs for metric in ("f1", "precision", "recall")}
    users = made_up(
        levels | {f"{method}.auc": level for method, level in aucs.items()}, heavy=True, like_from=3
    )
    verdicts = {row["claim"]: row["verdict"] for row in claims2.comparisons(users)}
    for claim in "CiKL comes close to the golden standard", "CiKL on genres eases the cold start":
        assert verdicts[claim] == verdict


@pytest.mark.parametrize("method", ["cikl_single", "cikl_multi", "pebl"])
def test_paper_2s_own_table_passes_our_margin_for_close(method):
    f1 = pd.read_csv(SOURCE / "data/published/herrebout.csv").pivot(
        index="user", columns="method", values="f1"
    )
    assert Check("gap", f1[method] - f1["golden_standard"], -claims2.CLOSE_F1).outcome()[0] == "pass"


def test_no_committed_rule_is_void():
    controls = pd.read_csv(SOURCE / "figures/tables/claims.csv")["control"]
    assert controls.notna().all() and not controls.str.contains("shows nothing|cannot be met").any()
