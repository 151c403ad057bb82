"""Last.fm's tags, from small generated files and from the real ones."""

import zipfile
from dataclasses import replace

import pandas as pd
import pytest

from pu_lib import load_lastfm, load_lastfm_tags
from pu_lib.datasets.sources import LASTFM, SOURCES, DamagedData, data_home, verify
from pu_study.simulated import simulated_lastfm, simulated_lastfm_tags

GIVEN, WORDS = "user_taggedartists.dat", "tags.dat"
FILES = {
    "user_artists.dat": "userID\tartistID\tweight\n2\t7\t30\n",
    "artists.dat": "id\tname\n7\tSeven\n",
    GIVEN: "userID\tartistID\ttagID\tday\tmonth\tyear\n2\t7\t1\t1\t4\t2009\n3\t8\t5\t9\t12\t2010\n",
    WORDS: "tagID\ttagValue\n1\tespañol\n5\tnull\n",
}


@pytest.fixture
def small_source(monkeypatch):
    source = SOURCES[LASTFM]
    tables = {name: replace(table, digest=None) for name, table in source.tables.items()}
    optional = {name: replace(table, rows=2) for name, table in source.optional_tables.items()}
    monkeypatch.setitem(SOURCES, LASTFM, replace(source, tables=tables, optional_tables=optional))


def place_archive(files, newline="\n"):
    """Leave the whole zip in place, as the download of every release does."""
    data_home().mkdir()
    with zipfile.ZipFile(path := data_home() / f"{LASTFM}.zip", "w") as archive:
        for name, text in files.items():
            if text is not None:
                archive.writestr(name, text.replace("\n", newline).encode("latin-1"))
    return path


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_archive_that_is_in_place_gives_the_tags_with_no_download(small_source, newline):
    place_archive(FILES, newline)
    assert load_lastfm_tags().to_dict("list") == {
        "user": [2, 3],
        "item": [7, 8],
        "tag": ["español", "null"],
        "time": [pd.Timestamp("2009-04-01"), pd.Timestamp("2010-12-09")],
    }


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (GIVEN, None),
        (WORDS, None),
        (WORDS, ""),
        (WORDS, "tagID\ttagValue\n1\trock\n"),
        (WORDS, "tagID\ttagValue\n1\trock\n1\tpop\n"),
        (WORDS, "tagID\ttagValue\n1\trock\n6\tpop\n"),
        (GIVEN, FILES[GIVEN].replace("year", "when")),
        (GIVEN, FILES[GIVEN].replace("\t12\t", "\t13\t")),
        (GIVEN, FILES[GIVEN][:-3]),
    ],
)
def test_a_bad_file_of_tags_is_named_and_stops_nothing_else(small_source, name, text):
    place = place_archive(FILES | {name: text})
    with pytest.raises(DamagedData, match=name):
        load_lastfm_tags()
    verify(LASTFM, place)
    assert load_lastfm().matrix.nnz == 1


def test_the_real_tags(real_data):
    tags = load_lastfm_tags()
    assert (len(tags), tags["user"].nunique(), tags["tag"].value_counts().index[0]) == (186_479, 1892, "rock")
    assert (tags["time"] < "2002").sum() == 5


def test_the_stand_in_tags_the_stand_in_s_artists():
    tags = simulated_lastfm_tags()
    assert list(tags) == ["user", "item", "tag", "time"] and tags.equals(simulated_lastfm_tags())
    assert tags["item"].isin(simulated_lastfm().items).all() and "metal" in set(tags["tag"])
