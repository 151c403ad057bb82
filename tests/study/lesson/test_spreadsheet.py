import os

import pandas as pd
import pytest

from pu_study.spreadsheet import check_output, save

FRAME = pd.DataFrame({"item": ["a"]})


@pytest.mark.skipif(os.name != "posix", reason="links and modes")
@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_saving_keeps_a_link_and_a_private_file_s_mode(tmp_path, link):
    (private := tmp_path / "private.csv").touch(0o600)
    link(private, tmp_path / "link.csv")
    save(FRAME, tmp_path / "link.csv")
    assert (tmp_path / "link.csv").samefile(private) and private.read_text("utf-8-sig") == "item\na\n"
    assert private.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("likes.csv", {}, "overwrite the input"),
        ("no folder/lists.csv", {}, "folder that exists"),
        ("lists.xlsx", {"n_rows": 1_048_576}, "do not fit a sheet"),
        ("lists.xlsx", {"texts": ["a", "b\vc"]}, r"'b\\x0bc'"),
        ("lists.xlsx", {"texts": ["a" * 40_000]}, "32,767"),
    ],
)
def test_what_cannot_be_saved_is_refused_beforehand(tmp_path, name, options, cause):
    (source := tmp_path / "likes.csv").touch()
    with pytest.raises(ValueError, match=cause):
        check_output(tmp_path / name, [None, source], **options)
    check_output(tmp_path / "lists.csv", [source], **options)


def test_a_failure_leaves_the_old_file(tmp_path):
    (path := tmp_path / "lists.xlsx").write_text("old")
    with pytest.raises(ValueError, match="control character"):
        save(pd.DataFrame({"item": ["b\vc"]}), path)
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]
