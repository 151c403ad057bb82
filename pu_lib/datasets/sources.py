"""The data sets: where they live, and reading their files only if they are whole."""

import csv
import hashlib
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pandas as pd
import pooch

from pu_lib._common import CHECKOUT


class DamagedData(ValueError):
    """A data set is in place, but is not what it should be."""


@dataclass(frozen=True)
class Table:
    """One file of a data set. ``digest`` is the ``content_digest`` of its columns.

    If ``numbered``, a row's id is its place in the file, so the digest covers that too.
    """

    columns: dict[str, str]
    digest: str | None = None
    rows: int | None = None
    options: dict[str, Any] = field(default_factory=dict)
    numbered: bool = False


@dataclass(frozen=True)
class Source:
    """One archive. A fault in its ``optional_tables`` is found only when they are read, and stops nothing else."""

    archive: str
    archive_hash: str | None
    tables: dict[str, Table]
    site: str = "https://files.grouplens.org/datasets/"
    optional_tables: dict[str, Table] = field(default_factory=dict)


def grid(n_columns: int, digest: str) -> Table:
    """Describe a file of small numbers with spaces between them, and no header."""
    names = [str(column) for column in range(n_columns)]
    return Table(
        dict.fromkeys(names, "int32"), digest, options={"sep": r"\s+", "names": names}, numbered=True
    )


def name_list(digest: str) -> Table:
    """Describe a file with one name on each line, and no header."""
    return Table({"name": "str"}, digest, options={"sep": "\t", "names": ["name"]}, numbered=True)


IF_CHANGED = (
    "The committed results need the earlier edition: get it from somebody who has it, and put it in PU_DATA "
    "or name a mirror in PU_DATA_URL. Meanwhile `pu-lib figures --data simulated` runs the study, and "
    "read_interactions reads the new files as data of your own."
)

TABS = {"sep": "\t", "quoting": csv.QUOTE_NONE}  # artists.dat holds bare double quotes
RATINGS = {"userId": "int32", "movieId": "int32", "rating": "float32", "timestamp": "int64"}
MOVIES = {"movieId": "int32", "title": "str", "genres": "str"}

LASTFM = "hetrec2011-lastfm-2k"
DELICIOUS = "hetrec2011-delicious-2k"
MOVIELENS = "ml-latest-small"
COAT = "coat"
SOURCES = {
    LASTFM: Source(
        "hetrec2011/hetrec2011-lastfm-2k.zip",
        "sha256:6738f48195667ff03caaab4d32ca9a3133d8cc026b7c3cdaf6ce1010e913c59c",
        {
            "user_artists.dat": Table(
                {"userID": "int32", "artistID": "int32", "weight": "int32"},
                "4a6e11a8ed543b132e2901f0e7f20cd41ae2b7b898661aefb7557abd2af6658a",
                options=TABS,
            ),
            "artists.dat": Table(
                {"id": "int32", "name": "str"},
                "5c72fbf85df49e5937c17e2e24807f25a3dd55119d1c02e68dd80b19d24c8b9d",
                options=TABS,
            ),
        },
        # No official hash of the tags is known, so only their columns and their numbers of rows are checked.
        optional_tables={
            "user_taggedartists.dat": Table(
                dict.fromkeys(["userID", "artistID", "tagID", "day", "month", "year"], "int32"),
                rows=186_479,
                options=TABS,
            ),
            "tags.dat": Table(
                {"tagID": "int32", "tagValue": "str"}, rows=11_946, options=TABS | {"encoding": "latin-1"}
            ),
        },
    ),
    DELICIOUS: Source(
        "hetrec2011/hetrec2011-delicious-2k.zip",
        None,  # no hash of this archive is confirmed by two sources, so its content is the check
        {
            "user_taggedbookmarks.dat": Table(
                {"userID": "int32", "bookmarkID": "int32"},
                "f6e6c93fa1f8c3b58e299f3f334ec3c1faa12abdbdd520f0a0bc5a8a3714faf1",
                options=TABS,
            )
        },
    ),
    MOVIELENS: Source(
        "movielens/ml-latest-small.zip",
        "sha256:696d65a3dfceac7c45750ad32df2c259311949efec81f0f144fdfb91ebc9e436",
        {
            "ratings.csv": Table(RATINGS, "a233881ebc8e2b4ef0f448294857681029ba89f4498256d6a7840bfe97628236"),
            "movies.csv": Table(MOVIES, "9c19fad38a0db4b1ea9f279195c9a7a04774cda50e34e47882d792b459675171"),
        },
    ),
    "ml-25m": Source(
        "movielens/ml-25m.zip",
        "md5:6b51fb2759a8657d3bfcbfc42b592ada",
        {"ratings.csv": Table(RATINGS, rows=25_000_095), "movies.csv": Table(MOVIES, rows=62_423)},
    ),
    COAT: Source(
        "coat.zip",
        "sha256:6073d0b515ed1f6e830e4fead66dc76ad7991a7553eaa58e228b234a9d19daed",
        {
            "train.ascii": grid(300, "cf857f4b77fb497e8c6b61404df294c91d7b1e8ff2ab1cb0b85d9c9531fa308f"),
            "test.ascii": grid(300, "20688c7aa73311295328df64d404f848ea7f21b47ce4506d90301bbbba331421"),
            "item_features.ascii": grid(
                33, "9d8c06cc654d08c8bd24a3b26e4e49ee063b15dcd3d455a1089e9e6567622ccf"
            ),
            "user_features.ascii": grid(
                14, "ec0bd70d05b208e46f954ea228d41ba669b9e84a4728cf76f14ee911e3715010"
            ),
            "item_features_map.txt": name_list(
                "d4135b79716cdc8288967ee086d2aca104e084ebd8f86a6a1b429a064014fc01"
            ),
            "user_features_map.txt": name_list(
                "1cec509d93b41ca7d641199700716a3713bd5c7ae9e9edb198d53ac35b2b044e"
            ),
        },
        site="https://www.cs.cornell.edu/~schnabts/mnar/",
    ),
}


def data_home() -> Path:
    """Return the folder of the data sets: ``PU_DATA``, or else ``data/raw`` in a checkout, or the user's cache."""
    default = CHECKOUT / "data" / "raw" if CHECKOUT else pooch.os_cache("pu-lib")
    return Path(os.environ.get("PU_DATA") or default).expanduser().resolve()


def locate(name: str) -> Path | None:
    """Return the data set's folder or zip, or None if neither is in place."""
    folder = data_home() / name
    if folder.is_dir() and any(folder.iterdir()):
        return folder
    archive = data_home() / f"{name}.zip"
    return archive if archive.is_file() else None


def content_digest(frame: pd.DataFrame) -> str:
    """Return the sha256 of the distinct rows, sorted, as tab-separated lines. Line endings do not affect it."""
    distinct = frame.drop_duplicates().sort_values(list(frame.columns))
    text = distinct.to_csv(sep="\t", header=False, index=False, lineterminator="\n")
    return hashlib.sha256(text.encode()).hexdigest()


@contextmanager
def open_member(place: Path, filename: str) -> Iterator[IO[bytes]]:
    """Open a file at any depth of a folder or a zip. A zip is never unpacked, so it may be read-only."""
    if place.is_dir():
        first_match = min(place.rglob(filename), default=place / filename)
        with first_match.open("rb") as file:
            yield file
    else:
        with zipfile.ZipFile(place) as archive:
            members = [member for member in archive.namelist() if PurePosixPath(member).name == filename]
            first_member = min(members, default=filename)
            with archive.open(first_member) as file:
                yield file


def advice_on(place: Path) -> str:
    """Return a sentence that says what to do about a bad file in this folder or zip."""
    return f"Replace it, or move {place} away so that it is downloaded again."


def read_table(name: str, place: Path, filename: str) -> pd.DataFrame:
    """Read the columns that the study uses from one file of data set ``name``, and check that the file is whole."""
    source = SOURCES[name]
    table = (source.tables | source.optional_tables)[filename]
    advice = advice_on(place)
    try:
        with open_member(place, filename) as file:
            frame = pd.read_csv(
                file, usecols=list(table.columns), dtype=table.columns, na_filter=False, **table.options
            )
    except (OSError, KeyError, ValueError, OverflowError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise DamagedData(
            f"{place / filename} is missing, damaged or incomplete ({error}). {advice}"
        ) from error
    # Without the copy, pandas warns that a table of 300 columns is fragmented.
    content = frame.copy().reset_index() if table.numbered else frame
    has_changed = table.digest and content_digest(content) != table.digest
    if frame.empty or has_changed:
        raise DamagedData(
            f"{place / filename} is damaged or incomplete, or its publisher has changed it: it is not the data "
            f"that the study was made with. {advice} If a fresh copy fails too, it has changed. {IF_CHANGED}"
        )
    if table.rows and len(frame) != table.rows:
        raise DamagedData(
            f"{place / filename} has {len(frame):,} rows, and the published file has {table.rows:,}. "
            f"It is incomplete, or it is other data. {advice}"
        )
    return frame


def verify(name: str, place: Path) -> None:
    """Raise ``DamagedData`` unless every required file of the data set is whole."""
    for filename in SOURCES[name].tables:
        read_table(name, place, filename)
