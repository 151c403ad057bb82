"""Fetching a data set, so that nothing but a whole and checked archive is ever kept."""

import os
import tempfile
from pathlib import Path

import pooch
import requests

from pu_lib.datasets.sources import SOURCES, DamagedData, data_home, locate, verify

BASE_URL = "https://files.grouplens.org/datasets/"
TIMEOUT_SECONDS = 10.0


class DataUnavailable(OSError):
    """A data set is not in place, and could not be downloaded."""


CAUSES: dict[type[Exception], str] = {
    requests.exceptions.SSLError: "the server's certificate could not be verified",
    requests.exceptions.Timeout: "the server did not answer in time",
    requests.exceptions.HTTPError: "the server answered with an error ({error})",
    requests.exceptions.ChunkedEncodingError: "the connection was cut",
    requests.exceptions.ConnectionError: "the server could not be reached, or fell silent",
    DamagedData: "what arrived is not the data set, and may be an error or login page",
    ValueError: "what arrived has the wrong hash, and may be an error or login page",
    OSError: "it could not be saved ({error})",
}


def download(name: str, retries: int = 0) -> Path:
    source, home = SOURCES[name], data_home()
    base_url, archive = os.environ.get("PU_DATA_URL", BASE_URL).rstrip("/") + "/", f"{name}.zip"
    try:
        home.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".download-", dir=home) as scratch:
            fetcher = pooch.create(
                scratch,
                base_url,
                registry={archive: source.archive_hash},
                urls={archive: base_url + source.archive},
                retry_if_failed=retries,
            )
            arrived = Path(fetcher.fetch(archive, downloader=pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS)))
            if source.archive_hash is None:
                verify(name, arrived)
            return arrived.replace(home / archive)
    except (OSError, ValueError) as error:
        cause = next(text for kind, text in CAUSES.items() if isinstance(error, kind)).format(error=error)
        raise DataUnavailable(
            f"Could not download {name}: {cause}. To place it by hand, save {base_url + source.archive} "
            f"as {home / archive}, or set PU_DATA to a folder that holds it."
        ) from error


def fetch(name: str, retries: int = 0) -> Path:
    """The data set's folder or zip, downloaded only if neither is in place."""
    return locate(name) or download(name, retries)
