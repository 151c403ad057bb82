"""What earlier runs saw in the platform's gradebook, and what they exported to it.

A gradebook does not say who gave a mark. This record is how a run tells our own marks from a teacher's.
It is kept as history.json, beside the marks.
"""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from pu_study.spreadsheet import write_safely

FILE_NAME = "history.json"


def digest(content: object) -> str:
    """Return a short text that stands for some plain data, and changes when the data does."""
    return hashlib.sha256(ascii(content).encode()).hexdigest()[:16]


def time_saved(path: Path) -> datetime:
    """Return when a file was last saved, in this machine's time zone. It is never in the future."""
    saved = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    return min(saved, datetime.now(UTC)).astimezone()


@dataclass
class Download:
    """One download of a gradebook.

    ``content`` is a digest of its cells, and ``imports`` has a digest of each import that was made from it.
    """

    content: str
    timestamp: float
    imports: dict[str, list[str]] = field(default_factory=dict)

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.timestamp, UTC).astimezone()


@dataclass
class CellHistory:
    """What we know about one student's mark for one assignment in the gradebook."""

    # The marks of ours that the platform may hold now, with the latest at the end.
    exported: list[float] = field(default_factory=list)
    # The download from which the latest of them was exported.
    download_content: str = ""
    download_timestamp: float = 0
    # A digest of each comment that we exported.
    comments: list[str] = field(default_factory=list)
    # A teacher's different mark that a run has named, and the overrides that were already entered by then.
    teachers_mark: str = ""
    earlier_overrides: dict[str, float] = field(default_factory=dict)

    def add_export(self, mark: float, download: Download) -> None:
        """Record that a mark was exported from this download."""
        if self.exported[-1:] != [mark]:
            self.exported.append(mark)
        self.download_content = download.content
        self.download_timestamp = download.timestamp

    def forget_override(self, part: str) -> None:
        """Forget an override that was emptied, so that entering the same mark again counts as a new one."""
        self.earlier_overrides.pop(part, None)

    def can_be_checked_in(self, download: Download) -> bool:
        """Say whether the download is newer than the one that our latest mark was exported from."""
        if not self.exported:
            return False
        if download.content == self.download_content:
            return download.timestamp > self.download_timestamp
        return download.timestamp >= self.download_timestamp


class History:
    """The record of one folder of marks. Changes reach the disk with ``save``."""

    def __init__(self, out: Path) -> None:
        self.path = out / FILE_NAME
        self.downloads: dict[str, Download] = {}
        self.cells: dict[str, CellHistory] = {}
        # Hand-ins on Moodle that looked newer than the zip, until a new zip showed the same files.
        self.confirmed_hand_ins: list[str] = []
        if self.path.exists():
            self.read()

    def read(self) -> None:
        try:
            stored = json.loads(self.path.read_bytes())
            self.downloads = {entry["content"]: Download(**entry) for entry in stored["downloads"]}
            self.cells = {key: CellHistory(**entry) for key, entry in stored["cells"].items()}
            self.confirmed_hand_ins = list(stored["confirmed_hand_ins"])
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise ValueError(
                f"{self.path} cannot be read ({error}). Restore it, or move it away. "
                "Without it, every mark in the gradebook counts as a teacher's, and stays."
            ) from None

    def save(self) -> None:
        stored = {
            "downloads": [asdict(download) for download in self.downloads.values()],
            "cells": {key: asdict(cell) for key, cell in self.cells.items()},
            "confirmed_hand_ins": self.confirmed_hand_ins,
        }
        write_safely(self.path, json.dumps(stored, indent=1).encode())

    def cell(self, column: str, student_id: str) -> CellHistory:
        """Return the history of a student's mark in a column. It is added if it is new."""
        return self.cells.setdefault(f"{column}, student {student_id}", CellHistory())

    def add_download(self, content: str, saved: datetime, *, is_new: bool) -> Download:
        """Return the download that has this content, and record it if it was not seen before.

        Copying a file gives it a new date, so content that was seen before keeps its earlier time.
        A true new download can have the same content, and then the instructor says that it ``is_new``.
        """
        timestamp = saved.timestamp()
        known = self.downloads.get(content)
        if known is None or (is_new and timestamp > known.timestamp):
            self.downloads[content] = Download(content, timestamp)
        else:
            known.timestamp = min(known.timestamp, timestamp)
        return self.downloads[content]
