import argparse

import pytest

from pu_study.commands.catalogue import add_catalogue_options, read_catalogue
from pu_study.commands.reading import add_reading_options, read_likes


@pytest.fixture
def read(tmp_path):
    def likes(content, *flags, need_time=False):
        (tmp_path / "likes.csv").write_bytes(content.encode("cp1251"))
        add_reading_options(parser := argparse.ArgumentParser())
        return read_likes(parser.parse_args([str(tmp_path / "likes.csv"), *flags]), need_time=need_time)

    return likes


def test_the_summary_is_printed_once_for_each_reading(read, capsys):
    for _ in range(2):
        read("user,item\na,Машина времени\n", "--encoding", "cp1251")
        (summary,) = capsys.readouterr().err.splitlines()
        assert summary.startswith("Read 1 row ") and "cp1251" in summary


def test_the_decimal_mark_is_passed_on(read):
    assert (
        read("user,item,hours\na,x,1.200\n", "--strength-column", "hours", "--decimal", ",").strengths.sum()
        == 1200
    )


def test_the_separator_and_the_encoding_are_passed_on(read):
    assert read("a~Кино\n", "--no-header", "--separator", "~", "--encoding", "cp1251").items.tolist() == [
        "Кино"
    ]


def test_dates_are_read_only_when_needed(read):
    assert read("user,item,date\na,x,soon\n").log is None
    assert read("user,item,Timestamp\na,x,7\n", need_time=True).log["time"].tolist() == [7]
    for content, flags in ("user,item\na,x\n", []), ("a,x,7\n", ["--no-header"]):
        with pytest.raises(ValueError, match="--time-column"):
            read(content, *flags, need_time=True)


def test_the_time_format_is_passed_on(read):
    likes = read("user,item,when\na,x,01/02/2024\n", "--time-column", "when", "--time-format", "%m/%d/%Y")
    assert str(likes.log["time"][0].date()) == "2024-01-02"


@pytest.fixture
def catalogue(tmp_path):
    def read(items, *flags):
        (tmp_path / "likes.csv").write_text("user,course_id\na,1\na,2\n")
        (tmp_path / "items.csv").write_bytes(items)
        add_reading_options(parser := argparse.ArgumentParser())
        add_catalogue_options(parser)
        files = [str(tmp_path / "likes.csv"), "--items", str(tmp_path / "items.csv")]
        options = parser.parse_args([*files, "--item-column", "course_id", *flags])
        return read_catalogue(options, read_likes(options))

    return read


@pytest.fixture
def titles(catalogue):
    return lambda *arguments: catalogue(*arguments).titles.to_dict()


def test_the_items_have_an_encoding_of_their_own(titles):
    table = "id,title\n1,Léon\n"
    assert titles(table.encode(), "--encoding", "cp1252") == {"1": "Léon"}
    with pytest.raises(ValueError, match="items.csv, line 2: .* --items-encoding cp1252"):
        titles(table.encode("cp1252"), "--encoding", "cp1252")
    assert titles(table.encode("cp1252"), "--items-encoding", "cp1252") == {"1": "Léon"}


def test_items_join_on_the_likes_own_column_unless_told_otherwise(titles):
    items = b"id,course_id,title,code\n1,2,B,b\n2,1,A,a\n"
    assert titles(items)["1"] == "A"
    assert titles(items, "--items-id-column", "id", "--items-title-column", "code")["1"] == "b"
    with pytest.raises(ValueError, match="--items-id-column"):
        titles(items, "--items-id-column", "code")


def test_every_option_of_the_items_has_a_flag(catalogue, titles):
    items = "id~title~votes~score\n1~Léon~5~1.5\n2~Up~7~2.5\n".encode("cp850")
    with pytest.raises(ValueError, match="--items-separator"):
        catalogue(items, "--items-encoding", "cp850")
    flags = "--items-separator", "~", "--items-encoding", "cp850"
    assert titles(items, *flags)["1"] == "Léon" and catalogue(items, *flags).features is None
    assert catalogue(items, *flags, "--items-keep", "votes", "--items-keep", "score").features.shape == (2, 4)


def test_an_option_of_the_items_needs_their_table():
    add_catalogue_options(parser := argparse.ArgumentParser())
    with pytest.raises(ValueError, match="--items-id-column needs --items"):
        read_catalogue(parser.parse_args(["--items-id-column", "id"]), None)
