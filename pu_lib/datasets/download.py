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


# The first kind that fits names the cause. Each is marked with whether another try could help.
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
    cause, may_pass = next(answer for kind, answer in CAUSES.items() if isinstance(error, kind))
    if isinstance(error, web.HTTPError) and error.response is not None:
        # Below 500 the request is at fault, but for "too slow" and "too many".
        may_pass = error.response.status_code >= 500 or error.response.status_code in (408, 429)
    return cause.format(error=error).rstrip("."), may_pass


def is_whole_zip(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        return False


def check_archive(name: str, path: Path) -> None:
    algorithm, _, expected = (SOURCES[name].archive_hash or "").rpartition(":")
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
    return (os.environ.get("PU_DATA_URL") or SOURCES[name].site).rstrip("/") + "/"


def download(name: str, retries: int) -> Path:
    """pooch's own retries would repeat a 404 too, and only their owner can read its files."""
    home = data_home()
    try:
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".download-", dir=home) as scratch:
            # Unlike a temporary file, an ordinary one has the permissions that let a class share it.
            arrived = Path(scratch, f"{name}.zip")
            url = site_of(name) + SOURCES[name].archive
            pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, str(arrived), None)
            check_archive(name, arrived)
            return arrived.replace(home / arrived.name)
    except (OSError, ValueError) as error:
        _, may_pass = diagnose(error)
        if retries <= 0 or not may_pass:
            raise
    time.sleep(PAUSE_SECONDS)
    return download(name, retries - 1)


def explain(failures: dict[str, Exception]) -> str:
    """Each cause once, and then every file that can be saved by hand."""
    mirror = ", where PU_DATA_URL points" if os.environ.get("PU_DATA_URL") else ""
    alike = defaultdict(list)
    for name, error in failures.items():
        cause, _ = diagnose(error)
        alike[f"from {site_of(name)}{mirror}: {cause}."].append(name)
    lines = [f"Could not download {', '.join(names)} {reason}" for reason, names in alike.items()]
    by_hand = [SOURCES[name] for name, error in failures.items() if not isinstance(error, ChangedArchive)]
    if by_hand:
        lines.append(f"Save these by hand in {data_home()}, or set PU_DATA to a folder that holds them:")
        lines += [f"  {source.site}{source.archive}" for source in by_hand]
    return "\n".join(lines)


def fetch_all(names: Iterable[str], retries: int = 0) -> list[Path]:
    """Each data set's folder or zip, downloaded only if neither is in place. One error names all that fail."""
    places = []
    failures: dict[str, Exception] = {}
    for name in names:
        place = locate(name)
        try:
            places.append(place or download(name, retries))
        except (ChangedArchive, OSError, ValueError) as error:
            failures[name] = error
    if failures:
        raise DataUnavailable(explain(failures)) from next(iter(failures.values()))
    return places


def fetch(name: str, retries: int = 0) -> Path:
    return fetch_all([name], retries)[0]
