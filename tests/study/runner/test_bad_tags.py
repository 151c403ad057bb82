"""A fault in Last.fm's tags costs only the lesson that reads them."""

from pathlib import Path

import pytest
from nbformat.v4 import new_notebook

from pu_lib.datasets.sources import LASTFM, DamagedData, data_home
from pu_study.runner import run as runner

PLAYS, TAGS = (runner.Job(Path(name), new_notebook(), {}, [name]) for name in ("lastfm", "lastfm_tags"))


@pytest.fixture
def without_tags(monkeypatch):
    monkeypatch.setattr("pu_study.runner.availability.verify", lambda name, place: None)
    (data_home() / LASTFM).mkdir(parents=True)
    (data_home() / LASTFM / "user_artists.dat").touch()


@pytest.mark.parametrize("data", ["auto", "real"])
def test_the_other_lessons_still_run_on_real_data(without_tags, capsys, data):
    assert runner.choose_data([PLAYS, TAGS], data) == ([PLAYS], False)
    printed = capsys.readouterr().out
    assert "Skipping lastfm_tags" in printed and "user_taggedartists.dat" in printed


def test_asked_for_alone_the_lesson_fails_and_names_the_file(without_tags):
    with pytest.raises(DamagedData, match="user_taggedartists"):
        runner.choose_data([TAGS], "auto")


def test_with_no_data_at_all_it_is_simulated_like_the_others():
    assert runner.choose_data([PLAYS, TAGS], "auto") == ([PLAYS, TAGS], True)
