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
    assert (
        max(each["share"] for rival in ("als", "ease") for each in rows("contest_gaps", rival=rival)) < 0.05
    )
    assert (contest.loc["cf", "ndcg10"] > contest.loc["lssvm_paper", "ndcg10"] + 0.01).all()


def test_one_group_comes_close_to_table_1_and_none_explains_table_2():
    distances = {each["group"]: each["distance"] for each in rows("thakkar_groups")}
    assert distances["Echo users with 20 to 35 pages"] < distances["20 users drawn at random"] / 4
    assert RENDER["row"]("thakkar_random_groups")["share_as_near"] > 0.05


def test_the_weight_of_a_like_adds_little_to_the_lssvm_and_what_the_readme_says_to_als():
    assert [each["share"] < 0.05 for each in rows("second_cost_gaps")] == [True] * 3
    cases = [("delicious", False), ("delicious", True), ("lastfm", False)]
    plain, scaled, lastfm = found = [RENDER["als_weight"](*case) for case in cases]
    assert {each["verdict"] for each in found} == {"real (one search)"}
    assert (
        f"from {plain['tuned']:.2f} to {plain['plain']:.2f} on Delicious, or to {scaled['plain']:.2f}"
        in README
    )
    assert f"On Last.fm it falls from {lastfm['tuned']:.2f} to {lastfm['plain']:.2f}" in README


def test_a_high_prior_harms_nnpu_with_the_logistic_loss_and_the_sigmoid_loss_can_miss_a_class():
    f1 = {(each["loss"], each["factor"]): each["f1"] for each in rows("nnpu_wrong_prior")}
    assert f1["logistic", 1.25] < f1["logistic", 1] - 0.1
    assert f1["sigmoid", 1.25] > f1["sigmoid", 1] - 0.02
    assert RENDER["row"]("nnpu_losses", task="rare_generated", loss="sigmoid", factor=1)["f1"] == 0


def test_the_correction_doubles_the_score_of_negative_sampling_and_ease_is_still_better():
    ndcg = {each["method"]: each["ndcg10"] for each in rows("negative_sampling")}
    assert round(ndcg["in_batch_log_q"] / ndcg["in_batch"]) == 2
    assert ndcg["ease"] > ndcg["in_batch_log_q"]


def test_the_readme_counts_the_lessons_and_its_links_lead_somewhere():
    numbers = {path.name[:2] for path in (CHECKOUT / "notebooks").glob("[0-9][0-9]_*.ipynb")}
    assert len(numbers) == 17 and "seventeen lessons" in README
    links = re.findall(r"\]\(([^)#]+)", README)
    assert [link for link in links if not (CHECKOUT / link).exists()] == []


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
