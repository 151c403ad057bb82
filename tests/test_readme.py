import os
import re
import runpy
import shlex

import pandas as pd

from pu_lib._common import CHECKOUT
from pu_study.cli import main

README = (CHECKOUT / "README.md").read_text("utf-8")
RENDER = runpy.run_path(CHECKOUT / "docs" / "templates" / "render.py")
rows = RENDER["rows"]


def test_the_generated_pages_hold_the_committed_results():
    for path, text in RENDER["pages"]().items():
        assert "±" in text and path.read_text("utf-8") == text, "run docs/templates/render.py"


def test_the_results_support_the_findings_on_paper_1():
    assert (
        max(rows("all_users_delicious", n=10), key=lambda each: each["precision"])["method"]
        == "least_popular"
    )
    contest = pd.DataFrame(rows("modern_recommenders")).set_index(["method", "dataset"])
    assert (contest.loc["lssvm_paper", "ndcg10_low"] > 1.2 * contest.loc["popularity", "ndcg10_high"]).all()
    assert contest.loc[["als", "ease"], "minus_lssvm"].drop("delicious", level=1).abs().max() < 0.01
    assert (contest.loc["cf", "ndcg10"] > contest.loc["lssvm_paper", "ndcg10"] + 0.01).all()
    assert max(gain["gain_high"] for gain in rows("two_costs_hold_out")) < 0.01
    for _, cells in pd.DataFrame(rows("thakkar_closest")).groupby("dataset"):
        assert sum((cells[x] - cells[f"paper_{x}"]).abs().mean() for x in ("precision", "recall")) / 2 < 0.08


def test_the_results_support_the_other_findings():
    raters = pd.DataFrame(rows("paper2_every_user"))
    assert raters.loc[raters["method"] != "golden_standard", "auc"].max() < 0.6
    for tasks in "easy", "hard":
        f1 = {each["method"]: each["f1"] for each in rows("classifiers_against_threshold", tasks=tasks)}
        assert f1["naive_threshold"] - f1["naive"] > 0.8 * (f1["rank_and_relabel"] - f1["naive"])
    coat = pd.DataFrame(rows("coat"))
    coat = coat[~coat["method"].str.match("popularity|random")]
    assert (coat["gain_hold_out_low"] > 0).all() and (coat["gain_true"] < coat["gain_hold_out"] / 3).all()


def test_the_command_in_the_readme_prints_what_it_shows(real_data, monkeypatch, capsys):
    command, shown = re.search(r"```console\n\$ pu-lib (.*?[^\\])\n(.*?)```", README, re.DOTALL).groups()
    monkeypatch.chdir(os.environ["PU_DATA"] + "/ml-latest-small")
    assert main(shlex.split(command.replace("\\\n", ""))) == 0
    assert capsys.readouterr().out == shown
