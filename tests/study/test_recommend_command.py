import io
import os
import subprocess
import sys

import pandas as pd
import pytest
from openpyxl import load_workbook

from pu_study.cli import main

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
    assert "Read 7 rows" in err and "Kept 6 likes" in err and "too small to compare" in err


def test_a_new_user(file, capsys):
    assert main(["recommend", file, "--like", "Björk", "--like", "NA", "-n", "1"]) == 0
    out, err = capsys.readouterr()
    assert table(out)["item"].tolist() == ["=1+1"]
    assert "every row counts as a like" in err


def test_a_formula_stays_text_in_a_saved_file(file, tmp_path):
    for name in "out.csv", "out.xlsx":
        assert main(["recommend", file, "--user", "8", "-n", "1", "--output", str(tmp_path / name)]) == 0
    assert table((tmp_path / "out.csv").read_text("utf-8-sig"))["item"].tolist() == ["'=1+1"]
    cell = load_workbook(tmp_path / "out.xlsx").active["C2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--user", "07"], "Unknown user: '07'"),
        (["--like", "Bjork"], "Unknown item: 'Bjork'"),
        (["-n", "0"], "-n must"),
        (["--item-column", "song"], "'song'"),
        (["--output", "{file}"], "overwrite the input"),
    ],
)
def test_a_mistake_gets_a_message_and_loses_nothing(file, capsys, options, cause):
    assert main(["recommend", file, *(option.format(file=file) for option in options)]) == 1
    out, err = capsys.readouterr()
    assert out == "" and cause in err.splitlines()[-1]
    with open(file, encoding="utf-8") as source:
        assert source.read() == LIKES


def test_an_ascii_locale_changes_nothing(file):
    command = [sys.executable, "-m", "pu_lib", "recommend", file, "--like", "NA", "--like", "x"]
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    usual, odd = (
        subprocess.run(command, env=os.environ | env, capture_output=True, check=True)
        for env in ({}, ascii_only)
    )
    assert usual.stdout == odd.stdout and "Björk".encode() in odd.stdout
    unknown = subprocess.run(
        [*command, "--like", "Sigur Rós"], env=os.environ | ascii_only, capture_output=True
    )
    assert "Sigur Rós".encode() in unknown.stderr
