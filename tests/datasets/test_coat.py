import shutil

import pytest

from pu_lib.datasets.coat import load_coat
from pu_lib.datasets.download import DataUnavailable
from pu_lib.datasets.sources import DamagedData, data_home
from pu_study.lesson import Study


@pytest.fixture
def coat_copy(real_data, monkeypatch, tmp_path):
    """A copy of the real files that a test may change."""
    if (data_home() / "coat.zip").is_file():
        shutil.unpack_archive(data_home() / "coat.zip", tmp_path)
    elif (data_home() / "coat").is_dir():
        shutil.copytree(data_home() / "coat", tmp_path / "coat", copy_function=shutil.copyfile)
    else:
        pytest.skip("Coat is not in PU_DATA")
    monkeypatch.setenv("PU_DATA", str(tmp_path))
    return tmp_path / "coat"


def test_each_user_chose_24_coats_and_was_given_16(coat_copy):
    coat = load_coat()
    assert coat.ratings.groupby("user").size().tolist() == [24] * 290
    assert coat.random_ratings.groupby("user").size().tolist() == [16] * 290
    assert (coat.ratings["rating"] >= 4).sum() == 1905
    assert (coat.item_features.shape, coat.user_features.shape) == ((300, 33), (290, 14))
    assert coat.item_features["onfrontpage:yes"].sum() == 16


def test_line_endings_do_not_matter_but_the_order_of_users_does(coat_copy):
    lines = (coat_copy / "train.ascii").read_bytes().splitlines()
    (coat_copy / "train.ascii").write_bytes(b"\n".join(lines))
    assert len(load_coat().ratings) == 6960
    (coat_copy / "train.ascii").write_bytes(b"\n".join(lines[::-1]))
    with pytest.raises(DamagedData, match=r"train\.ascii"):
        load_coat()


def test_a_mirror_serves_coat_too_and_the_advice_names_its_own_site(closed_port):
    with pytest.raises(
        DataUnavailable, match=f"(?s)coat from \\S+:{closed_port}/.*by hand.*cornell.*coat.zip"
    ):
        load_coat()


def test_without_coat_a_study_gets_a_marked_stand_in_of_the_same_form():
    study = Study("coat")
    coat = study.coat()
    assert study.simulated and coat.ratings.equals(study.coat().ratings)
    assert set(coat.ratings.groupby("user").size()) == {24}
    assert set(coat.random_ratings.groupby("user").size()) == {16}
    assert set(coat.ratings["rating"]) == {1, 2, 3, 4, 5} and coat.item_features["onfrontpage:yes"].any()
