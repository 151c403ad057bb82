import io
import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from pu_lib import (
    LSSVMRecommender,
    Popularity,
    WithPopularity,
    compare,
    hold_out,
    read_interactions,
    repeated_hold_out,
)
from pu_study.cli import main
from pu_study.simulated import simulated_movielens

LIKES = "user,item,rating\n007,Björk,5\n007,=1+1,4\n7,Björk,4\n7,=1+1,5\n7,NA,5\n8,Björk,5\n8,x,1\n"


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "mes données" / "likes é.csv"
    path.parent.mkdir()
    path.write_text(LIKES, encoding="utf-8")
    return str(path)


def table(text):
    return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)


def test_lists_go_to_standard_output_and_the_account_to_standard_error(file, capsys):
    assert main(["recommend", file, "--min-rating", "4", "--user", "007"]) == 0
    out, err = capsys.readouterr()
    assert out.splitlines()[0] == "user,rank,item,score"
    assert table(out)[["user", "item"]].to_numpy().tolist() == [["007", "NA"]]
    assert "Read 7 rows" in err and "Kept 6 likes" in err and "too small to choose" in err


def test_a_new_user(file, capsys):
    assert main(["recommend", file, "--min-rating", "1", "--like", "Björk", "--like", "NA", "-n", "1"]) == 0
    out, err = capsys.readouterr()
    assert table(out)["item"].tolist() == ["=1+1"]
    assert "Kept 7 likes" in err


def test_a_formula_stays_text_in_a_saved_file(file, tmp_path):
    for name in "out.csv", "out.xlsx":
        assert (
            main(
                [
                    "recommend",
                    file,
                    "--min-rating",
                    "1",
                    "--user",
                    "8",
                    "-n",
                    "1",
                    "--output",
                    str(tmp_path / name),
                ]
            )
            == 0
        )
    assert table((tmp_path / "out.csv").read_text("utf-8-sig"))["item"].tolist() == ["'=1+1"]
    cell = load_workbook(tmp_path / "out.xlsx").active["C2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--user", "07"], "Unknown user: '07'"),
        (["--like", "Bjork"], "Unknown item: 'Bjork'"),
        (["--item-column", "song"], "'song'"),
        (["--output", "{file}"], "overwrite the input"),
    ],
)
def test_a_mistake_gets_a_message_and_loses_nothing(file, capsys, options, cause):
    assert (
        main(["recommend", file, "--min-rating", "1", *(option.format(file=file) for option in options)]) == 1
    )
    out, err = capsys.readouterr()
    assert out == "" and cause in err.splitlines()[-1]
    with open(file, encoding="utf-8") as source:
        assert source.read() == LIKES


def test_an_ascii_locale_changes_nothing(file, capsysbinary):
    arguments = ["recommend", file, "--min-rating", "1", "--like", "NA", "--like", "x"]
    command = [sys.executable, "-m", "pu_lib", *arguments]
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    odd = subprocess.run(command, env=os.environ | ascii_only, capture_output=True, check=True)
    assert main(arguments) == 0
    assert capsysbinary.readouterr().out == odd.stdout and "Björk".encode() in odd.stdout
    unknown = subprocess.run(
        [*command, "--like", "Sigur Rós"], env=os.environ | ascii_only, capture_output=True
    )
    assert "Sigur Rós".encode() in unknown.stderr


@pytest.fixture
def movies(tmp_path):
    """The stand-in for MovieLens, saved as GroupLens saves it."""
    data = simulated_movielens(70, 160)
    data.ratings.rename(columns={"user": "userId", "item": "movieId"}).to_csv(
        tmp_path / "ratings.csv", index=False
    )
    titles = data.titles.copy()
    titles[[1, 2, 3]] = ["Matrix, The (1999)", "Hamlet (1948)", "Hamlet (1996)"]
    genres = data.genres.apply(lambda flags: "|".join(flags.index[flags == 1]), axis=1)
    pd.DataFrame({"title": titles, "genres": genres}).rename_axis("movieId").to_csv(tmp_path / "movies.csv")
    return data, [str(tmp_path / "ratings.csv"), "--min-rating", "3", "--items", str(tmp_path / "movies.csv")]


COSTS = ["--c-pos", "0.1", "--c-neg", "0.03"]


def test_nothing_rated_is_listed_and_the_printed_flags_give_the_same_lists(movies, capsys):
    data, arguments = movies
    arguments += ["--strength-column", "rating"]
    assert main(["recommend", *arguments]) == 0
    first, account = capsys.readouterr()
    assert table(first)[["user", "item"]].astype(int).merge(data.ratings).empty and "genres" in account
    flags = account.split("next time, add: ")[1].splitlines()[0].split()
    assert flags[::2] == [
        "--c-pos",
        "--c-neg",
        "--feature-weight",
        "--dislike-weight",
        "--strength-power",
        "--popularity-weight",
    ]
    assert main(["recommend", *arguments, *flags]) == 0
    second, account = capsys.readouterr()
    assert second == first and "next time" not in account and "no effect" not in account


def test_why_names_the_largest_contributions(file, capsys):
    assert (
        main(["recommend", file, "--min-rating", "4", "--user", "007", "--user", "007", "--why", *COSTS]) == 0
    )
    lists = table(capsys.readouterr().out)
    parts = LSSVMRecommender(0.1, 0.03).fit(read_interactions(file, min_rating=4)).explain("007", "NA")
    assert list(lists) == ["user", "rank", "item", "score", "because"]
    assert lists["because"].tolist() == ["; ".join(parts.query("contribution > 0")["item"])] * 2


def test_a_like_may_be_a_title(movies, capsys):
    def like(typed, *more):
        return main(["recommend", *movies[1], *COSTS, "--like", typed, "--why", *more]), *capsys.readouterr()

    by_id = like("1")[1]
    assert like("the matrix")[1] == by_id != like("1", "--popularity-weight", "0")[1]
    assert list(table(by_id))[4:] == ["title", "because"]
    assert "popularity; Matrix, The (1999)" in set(table(by_id)["because"])
    assert set(table(like("1", "--popularity-weight", "0")[1])["because"]) == {"Matrix, The (1999)"}
    assert like("Hamlet (1996)")[0] == 0
    for typed, hint in ("Hamlet", "(id 2)"), ("The Matrics", "Did you mean 'Matrix, The (1999)'"):
        status, out, err = like(typed)
        assert (status, out) == (1, "") and hint in err


@pytest.mark.parametrize("way_out", [r"--max-items \d+", r"--memory-limit-gb [\d.]+"])
def test_a_refusal_for_size_names_flags_that_work(movies, capsys, way_out):
    arguments = ["recommend", *movies[1], *COSTS, "--memory-limit-gb", "0.0001"]
    assert main(arguments) == 1
    assert main([*arguments, *re.search(way_out, capsys.readouterr().err)[0].split()]) == 0
    assert ("% of the likes" in capsys.readouterr().err) == ("items" in way_out)


@pytest.mark.parametrize(("by", "n_splits"), [("random", 2), ("time", 1), ("date", 1)])
def test_compare_prints_a_row_for_each_method(movies, capsys, by, n_splits, monkeypatch):
    monkeypatch.setattr("pu_study.commands.compare.BUDGET", 2)
    monkeypatch.setattr("pu_study.commands.compare.FOR_SIDE_INFORMATION", 0)
    shuffle_times(movies[1][0])
    assert main(["compare", *movies[1], "--by", by, "--splits", str(n_splits)]) == 0
    out, err = capsys.readouterr()
    rows = pd.read_csv(io.StringIO(out), index_col="method")
    assert rows.index.drop("popularity_recent", errors="ignore")[:4].tolist() == [
        "popularity",
        "cf",
        "ease",
        "lssvm",
    ]
    assert ("popularity_recent" in rows.index) == (by == "date") and err.count("cf: chose") == n_splits
    data = read_interactions(movies[1][0], min_rating=3, time_column="timestamp")
    expected = compare({"popularity": Popularity()}, repeated_hold_out(data, n_splits, by=by)).iloc[0]
    assert rows["ndcg10"].tolist() == pytest.approx((expected["ndcg10"] + rows["gap"]).tolist(), abs=1e-5)
    assert (rows["gap_low"] < rows["gap_high"])[1:].all() and f"Testing {expected['users']} users" in err


def test_times_that_are_plain_steps_are_compared_with_no_half_life(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("pu_study.commands.compare.BUDGET", 2)
    rows = np.random.default_rng(0).integers(1, [80, 40, 52], size=(1500, 3))
    pd.DataFrame(rows, columns=["user", "item", "time"]).to_csv(tmp_path / "weeks.csv", index=False)
    assert main(["compare", str(tmp_path / "weeks.csv"), "--by", "date"]) == 0
    out, err = capsys.readouterr()
    assert table(out)["method"].tolist()[:2] == ["popularity", "cf"] and "half_life" not in err


def shuffle_times(path):
    rows = pd.read_csv(path)
    rows.assign(timestamp=10**9 + np.random.default_rng(0).permutation(len(rows)) * 10**4).to_csv(
        path, index=False
    )


@pytest.fixture
def fashions(tmp_path):
    """Nobody has a taste: a like is of an item that was new at the time."""
    rng, path = np.random.default_rng(0), tmp_path / "fashions.csv"
    days = rng.integers(300, size=1500)
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, unit="D")
    items = days // 100 * 100 + np.minimum(rng.zipf(1.3, 1500), 99)
    pd.DataFrame({"user": rng.integers(120, size=1500), "item": items, "date": dates}).to_csv(
        path, index=False
    )
    return str(path)


@pytest.mark.parametrize("by", ["random", "date"])
def test_with_no_taste_to_find_the_lists_lean_on_popularity_and_say_so(fashions, capsys, by):
    arguments = ["recommend", fashions, "--by", by, "--why"]
    assert main(arguments) == 0
    first, account = capsys.readouterr()
    flags = account.split("next time, add: ")[1].splitlines()[0].split()
    chosen = dict(zip(flags[::2], map(float, flags[1::2]), strict=True))
    assert chosen["--popularity-weight"] >= 1 and ("--half-life" in chosen) == (by == "date")
    assert table(first)["because"].str.contains("popularity").mean() > 0.5
    assert main([*arguments, *flags]) == 0
    second, account = capsys.readouterr()
    assert second == first and "Warning" not in account

    assert main([*arguments, "--popularity-weight", "0"]) == 0
    out, account = capsys.readouterr()
    assert "--popularity-weight" not in account and "popularity" not in out


def test_given_settings_give_the_librarys_lists(fashions, capsys):
    data, lssvm = read_interactions(fashions, time_column="date"), LSSVMRecommender(0.1, 0.03)
    lean = ["--popularity-weight", "2", "--half-life", "30"]
    for flags, expected in (
        ([], lssvm.fit(data).recommend()),
        (["--like", "1", "--like", "2"], lssvm.recommend_new(["1", "2"])),
        (lean, WithPopularity(lssvm, weight=2, half_life=30).fit(data).recommend()),
    ):
        assert main(["recommend", fashions, *COSTS, *flags]) == 0
        scores = table(capsys.readouterr().out)["score"].astype(float)
        assert scores.tolist() == pytest.approx(expected["score"].tolist(), abs=1e-7)


@pytest.mark.parametrize(
    "idle",
    [
        "--feature-weight 2",
        "--dislike-weight 1",
        "--strength-power 1",
        "--time-column date",
        "--time-format %Y-%m-%d",
        "--half-life 9",
        "--by date",
    ],
)
def test_a_flag_with_no_effect_warns(fashions, capsys, idle):
    assert main(["recommend", fashions, *COSTS, *idle.split()]) == 0
    assert re.search(f"{idle.split()[0]}.? has no effect", capsys.readouterr().err)


def test_compare_refuses_too_little_data(file, capsys):
    assert main(["compare", file, "--min-rating", "4"]) == 1
    assert "too small to compare" in capsys.readouterr().err


@pytest.mark.parametrize("flags", [["-n", "0"], ["--max-items", "1.5"], ["--min-rat", "4"]])
def test_a_bad_count_or_an_abbreviated_flag_is_refused(file, flags):
    with pytest.raises(SystemExit, match="2"):
        main(["recommend", file, "--min-rating", "4", *flags])


def test_users_with_no_like_are_counted_or_named(file, capsys):
    with open(file, "a", encoding="utf-8") as rows:
        rows.write("grump,x,1\n")
    assert main(["recommend", file, "--min-rating", "4"]) == 0
    assert "1 of the users have no like" in capsys.readouterr().err
    assert main(["recommend", file, "--min-rating", "4", "--user", "grump"]) == 1
    assert "'grump' has rows but no like" in capsys.readouterr().err


def test_compare_chooses_a_smaller_catalogue_without_the_hidden_likes(movies, capsys, monkeypatch):
    monkeypatch.setattr("pu_study.commands.compare.contenders", lambda *_: {"popularity": Popularity()})
    assert main(["compare", *movies[1], "--max-items", "30"]) == 0
    data = read_interactions(movies[1][0], min_rating=3)
    right, leaky = (
        compare({"p": Popularity()}, split)["ndcg10"][0]
        for split in (hold_out(data).most_liked(30), hold_out(data.most_liked(30)))
    )
    assert float(table(capsys.readouterr().out)["ndcg10"][0]) == pytest.approx(right, abs=1e-6) != leaky
