"""Fetching a data set, so that nothing but a whole and checked archive is ever kept."""

import os
import tempfile
import time
import zipfile
import zlib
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
    web.SSLError: ("the server's certificate could not be verified", False),
    web.Timeout: ("the server did not answer in time", True),
    web.HTTPError: ("the server answered with an error ({error})", True),
    web.ChunkedEncodingError: ("the connection was cut", True),
    web.ConnectionError: ("the server could not be reached, or fell silent", True),
    web.RequestException: ("the server's answer could not be followed ({error})", False),
    DamagedData: ("what arrived is not the data set: it is damaged, or an error or login page", True),
    ValueError: ("that address cannot be used ({error})", False),
    OSError: ("it could not be saved ({error})", False),
}


def diagnose(error: Exception) -> tuple[str, bool]:
    cause, may_pass = next(answer for kind, answer in CAUSES.items() if isinstance(error, kind))
    if isinstance(error, web.HTTPError) and error.response is not None:
        # Below 500 the request is at fault, but for "too slow" and "too many".
        may_pass = error.response.status_code >= 500 or error.response.status_code in (408, 429)
    return cause.format(error=error), may_pass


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


def download_once(name: str, url: str, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".download-", dir=target.parent) as scratch:
        # Unlike a temporary file, an ordinary one has the permissions that let a class share it.
        arrived = Path(scratch, target.name)
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)(url, str(arrived), None)
        check_archive(name, arrived)
        return arrived.replace(target)


def download(name: str, retries: int = 0) -> Path:
    source, target, mirror = SOURCES[name], data_home() / f"{name}.zip", os.environ.get("PU_DATA_URL")
    url = f"{(mirror or source.site).rstrip('/')}/{source.archive}"
    failure = f"Could not download {name} from {url}" + (", where PU_DATA_URL points" if mirror else "")
    try:
        return download_once(name, url, target)
    except ChangedArchive as error:
        raise DataUnavailable(
            f"{failure}: the archive there has changed since the study was made, and was not kept. {error}"
        ) from error
    except (OSError, ValueError) as error:
        cause, may_pass = diagnose(error)
        if retries <= 0 or not may_pass:
            raise DataUnavailable(
                f"{failure}: {cause}. To place it by hand, save {source.site}{source.archive} "
                f"as {target}, or set PU_DATA to a folder that holds it."
            ) from error
    time.sleep(PAUSE_SECONDS)
    return download(name, retries - 1)


def fetch(name: str, retries: int = 0) -> Path:
    """The data set's folder or zip, downloaded only if neither is in place."""
    return locate(name) or download(name, retries)
