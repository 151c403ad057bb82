"""The files in a folder or a zip. A zip is read where it lies, and is never unpacked to the disk."""

import io
import re
import unicodedata
import warnings
import zlib
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

MAX_FILE_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ZIPPED_FILES = 20_000
ABSOLUTE_PATH = re.compile(r"/|[A-Za-z]:/")
UNFIT_FOR_A_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, RuntimeError)
UTF8_FLAG = 0x800
FIRST_YEAR_OF_A_ZIP = 1980  # what a zip says for a file with no date


@dataclass(frozen=True)
class Upload:
    """A file or a folder among the submissions, which can be read without unpacking it."""

    path: tuple[str, ...]  # from the top of the submissions. That of a folder ends in an empty name.
    size: int
    opener: Callable[[], IO[bytes]]
    date: datetime | None = None  # to the minute, and with no time zone

    @property
    def is_folder(self) -> bool:
        return not self.path[-1]

    def read(self) -> bytes:
        """Return the content, or raise a ValueError that says why it cannot be read."""
        if self.size > MAX_FILE_BYTES:
            raise ValueError(f"it is over {MAX_FILE_BYTES // 10**6} MB")
        try:
            with self.opener() as file:
                return file.read(self.size)
        except (OSError, *ZIP_ERRORS) as error:
            raise ValueError(f"it is damaged, locked or gone: {error}") from None


def safe_name(name: str) -> str:
    """Return a name with an underscore for each character that some system refuses in a file's name."""
    return UNFIT_FOR_A_NAME.sub("_", name)


def date_in_zip(member: ZipInfo) -> datetime | None:
    """Return the date of a file in a zip, which names no time zone, or None if the zip gives it none."""
    year, month, day, hour, minute, _ = member.date_time
    if year <= FIRST_YEAR_OF_A_ZIP:
        return None
    try:
        return datetime(year, month, day, hour, minute)
    except ValueError:
        return None


def is_litter(path: tuple[str, ...]) -> bool:
    """Say whether a path is in a hidden file or folder, or in one that macOS or Python leaves behind."""
    return any(name.startswith((".", "__MACOSX", "__pycache__")) for name in path)


def name_in_zip(member: ZipInfo) -> str:
    """Return the path of a file in a zip, with its accents and slashes in one form for all systems."""
    name = member.filename
    if not member.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):  # many tools write UTF-8 and do not say so
            name = name.encode("cp437").decode("utf-8")
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def open_member(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    """Open a file in a zip, if it is packed by one of the two usual methods."""
    # zipfile puts no limit on what the other methods expand to in one step.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BadZipFile("it is packed by an unusual method, so unpack the zip yourself")
    return archive.open(member)


class TooLarge(Exception):
    """The zips together are past a limit."""


class Zips:
    """Opens zips, within limits that hold for all of them together."""

    def __init__(self, stack: ExitStack) -> None:
        self.stack = stack
        self.n_files = 0
        self.n_bytes = 0

    def count_towards_limits(self, members: list[ZipInfo]) -> None:
        self.n_files += len(members)
        # A file over the limit for one file is never read, so it should not stop the whole class.
        self.n_bytes += sum(member.file_size for member in members if member.file_size <= MAX_FILE_BYTES)
        if self.n_files > MAX_ZIPPED_FILES or self.n_bytes > MAX_UNPACKED_BYTES:
            raise TooLarge

    def list_files(self, file: Path | IO[bytes], prefix: tuple[str, ...]) -> list[Upload]:
        """Open a zip and return its files, with ``prefix`` before the path of each."""
        archive = self.stack.enter_context(ZipFile(file))
        self.count_towards_limits(archive.infolist())
        uploads = []
        for member in archive.infolist():
            name = name_in_zip(member)
            if ABSOLUTE_PATH.match(name) or ".." in name.split("/"):
                warnings.warn(f"{name!r} points outside its zip, and is left out.", stacklevel=1)
                continue
            names = [safe_name(part) for part in re.split("/+", name) if part != "."]
            opener = partial(open_member, archive, member)
            uploads.append(Upload((*prefix, *names), member.file_size, opener, date_in_zip(member)))
        return uploads

    def expand(self, upload: Upload) -> list[Upload]:
        """Return the files in an upload that is a zip, such as a student's own, or else just the upload."""
        if not upload.path[-1].lower().endswith(".zip") or is_litter(upload.path):
            return [upload]
        try:
            inside = self.list_files(io.BytesIO(upload.read()), upload.path)
        except (ValueError, *ZIP_ERRORS) as error:
            warnings.warn(f"{'/'.join(upload.path)} cannot be opened: {error}", stacklevel=1)
            return [upload]
        # Each of them was uploaded when the zip was, whatever its own date.
        return [replace(file, date=upload.date) for file in inside] or [upload]


def upload_at(path: Path, top: Path) -> Upload:
    """Return a file or folder on the disk as an upload, with its path from the folder ``top``."""
    names = path.relative_to(top).parts
    if path.is_dir():
        names += ("",)
    status = path.stat()
    date = datetime.fromtimestamp(status.st_mtime).replace(second=0, microsecond=0)
    return Upload(names, status.st_size, partial(io.FileIO, path), date)


def files_in(folder: Path, leave_out: Path | None) -> list[Upload]:
    """Return all files and folders under a folder, except those under ``leave_out``."""
    at_the_top = [path for path in sorted(folder.iterdir()) if not is_litter((path.name,))]
    paths = list(at_the_top)
    for path in at_the_top:
        if path.is_dir():
            paths += sorted(path.rglob("*"))

    if leave_out and folder.resolve() in leave_out.resolve().parents:
        paths = [path for path in paths if not path.resolve().is_relative_to(leave_out.resolve())]
    return [upload_at(path, folder) for path in paths if path.is_dir() or path.is_file()]


def list_uploads(place: Path, stack: ExitStack, leave_out: Path | None) -> list[Upload]:
    """Return the files in the zip or folder ``place``, and in the zips among them.

    They can be read for as long as ``stack`` is open. ``leave_out`` is a folder that may lie among them.
    """
    if not place.exists():
        raise ValueError(f"There is no folder or zip {place}.")
    zips = Zips(stack)
    uploads = []
    try:
        outer = files_in(place, leave_out) if place.is_dir() else zips.list_files(place, prefix=())
        for upload in outer:
            uploads += zips.expand(upload)
    except ZIP_ERRORS:
        raise ValueError(f"{place} is neither a folder nor a whole zip. Download it again.") from None
    except TooLarge:
        raise ValueError(
            f"{place} unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB, or to over {MAX_ZIPPED_FILES:,} files."
        ) from None
    return [upload for upload in uploads if not is_litter(upload.path)]
