"""Fetching data sets, so that nothing but a whole and checked archive is ever kept."""

import os
import tempfile
import time
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import pooch
from requests import exceptions as web

from pu_lib.datasets.sources import IF_CHANGED, SOURCES, DamagedData, data_home, locate, verify

TIMEOUT_SECONDS = 10.0
PAUSE_SECONDS = 1.0


class DataUnavailable(OSError):
    """A data set is not in place, and could not be downloaded."""


class ChangedArchive(Exception):
    """A whole archive arrived, but not the one that the study was made with. The message says what to do."""


# For each kind of error: its cause in plain words, and whether another try could help. The first that fits is used.
CAUSES: dict[type[Exception] | tuple[type[Exception], ...], tuple[str, bool]] = {
    (web.MissingSchema, web.InvalidSchema, web.InvalidURL): ("that is no http:// or https:// address", False),
    web.SSLError: (
        "the server's certificate could not be verified, and a browser will warn of that too",
        False,
    ),
    web.Timeout: ("the server did not answer in time", True),
    web.HTTPError: ("the server answered with an error ({error})", True),
    web.ChunkedEncodingError: ("the connection was cut", True),
    web.ConnectionError: ("the server could not be reached, or fell silent", True),
    web.RequestException: ("the server's answer could not be followed ({error})", False),
    ChangedArchive: (
        "the archive there has changed since the study was made, and was not kept. {error}",
        False,
    ),
    DamagedData: ("what arrived is not the data set: it is damaged, or an error or login page", True),
    ValueError: ("that address cannot be used ({error})", False),
    OSError: ("it could not be saved ({error})", False),
}


def diagnose(error: Exception) -> tuple[str, bool]:
    """Return the cause of a failed download in plain words, and whether another try could help."""
    cause, is_worth_retrying = next(answer for kind, answer in CAUSES.items() if isinstance(error, kind))
    if isinstance(error, web.HTTPError) and error.response is not None:
        # A status below 500 blames the request itself, except for 408 (too slow) and 429 (too many requests).
        status = error.response.status_code
        is_worth_retrying = status >= 500 or status in (408, 429)
    return cause.format(error=error).rstrip("."), is_worth_retrying


def is_whole_zip(path: Path) -> bool:
    """Return whether the file is a zip whose members can all be read."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        return False


def check_archive(name: str, path: Path) -> None:
    """Raise an error unless the file is the archive that the study was made with.

    It is ``DamagedData`` for a file that is no whole zip, and ``ChangedArchive`` for a whole zip that differs.
    """
    known_hash = SOURCES[name].archive_hash or ""  # such as "sha256:6738..."
    algorithm, _, expected = known_hash.rpartition(":")
    if expected and pooch.file_hash(str(path), algorithm or "sha256") == expected:
        return
    if not is_whole_zip(path):
        raise DamagedData(path)
    try:
        verify(name, path)
    except DamagedData as error:
        raise ChangedArchive(IF_CHANGED) from error
    if expected:
        raise ChangedArchive(
            "Its tables pass our checks, so if you trust the site, place it by hand: "
            f"save it as {data_home() / path.name}."
        )


def site_of(name: str) -> str:
    """Return the address to download a data set from: the mirror in ``PU_DATA_URL``, or else the publisher's."""
    site = os.environ.get("PU_DATA_URL") or SOURCES[name].site
    return site.rstrip("/") + "/"


def download(name: str, retries: int) -> Path:
    """Download and check a data set's archive, put it in the data folder, and return its path.

    It does not use ``pooch.retrieve``, whose retries would repeat a 404 too, and whose files only their owner can read.
    """
    home = data_home()
    try:
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".download-", dir=home) as scratch:
            # Unlike a temporary file, an ordinary one has the permissions that let a class share it.
            arrived = Path(scratch, f"{name}.zip")
            url = site_of(name) + SOURCES[name].archive
            downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)
            downloader(url, str(arrived), None)
            check_archive(name, arrived)
            return arrived.replace(home / arrived.name)
    except (OSError, ValueError) as error:
        _, is_worth_retrying = diagnose(error)
        if retries <= 0 or not is_worth_retrying:
            raise
    time.sleep(PAUSE_SECONDS)
    return download(name, retries - 1)


def explain(failures: dict[str, Exception]) -> str:
    """Return a message that gives each cause of failure once, and then every file that can be saved by hand."""
    mirror = ", where PU_DATA_URL points" if os.environ.get("PU_DATA_URL") else ""
    names_by_reason = defaultdict(list)
    for name, error in failures.items():
        cause, _ = diagnose(error)
        names_by_reason[f"from {site_of(name)}{mirror}: {cause}."].append(name)
    lines = [f"Could not download {', '.join(names)} {reason}" for reason, names in names_by_reason.items()]
    by_hand = [SOURCES[name] for name, error in failures.items() if not isinstance(error, ChangedArchive)]
    if by_hand:
        lines.append(f"Save these by hand in {data_home()}, or set PU_DATA to a folder that holds them:")
        lines += [f"  {source.site}{source.archive}" for source in by_hand]
    return "\n".join(lines)


def fetch_all(names: Iterable[str], retries: int = 0) -> list[Path]:
    """Return each data set's folder or zip, and download those that are not in place. One error names all that fail."""
    places = []
    failures: dict[str, Exception] = {}
    for name in names:
        place = locate(name)
        try:
            places.append(place or download(name, retries))
        except (ChangedArchive, OSError, ValueError) as error:
            failures[name] = error
    if failures:
        first_error = next(iter(failures.values()))
        raise DataUnavailable(explain(failures)) from first_error
    return places


def fetch(name: str, retries: int = 0) -> Path:
    """Return one data set's folder or zip, and download it if it is not in place."""
    return fetch_all([name], retries)[0]
