"""The files in a folder or a zip. A zip is read where it lies, and is never unpacked to the disk."""

import io
import re
import unicodedata
import warnings
import zlib
from collections.abc import Callable, Iterator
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
UNFIT_FOR_A_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
ZIP_ERRORS = (BadZipFile, zlib.error, EOFError, RuntimeError)
UTF8_FLAG = 0x800
FIRST_YEAR_OF_A_ZIP = 1980  # what a zip says for a file with no date


@dataclass(frozen=True)
class Upload:
    """``path`` leads from the top of the submissions. That of a folder ends in an empty name."""

    path: tuple[str, ...]
    size: int
    opener: Callable[[], IO[bytes]]
    date: datetime | None = None

    def read(self) -> bytes:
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
    return any(name.startswith((".", "__MACOSX", "__pycache__")) for name in path)


def name_in_zip(member: ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & UTF8_FLAG:
        with suppress(UnicodeError):  # many tools write UTF-8 and do not say so
            name = name.encode("cp437").decode("utf-8")
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def open_member(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    # zipfile puts no limit on what the other methods expand to in one step.
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BadZipFile("it is packed by an unusual method, so unpack the zip yourself")
    return archive.open(member)


class Zips:
    """Opens zips, within limits that hold for all of them together."""

    def __init__(self, stack: ExitStack) -> None:
        self.stack, self.files, self.bytes = stack, 0, 0

    def members(self, file: Path | IO[bytes], prefix: tuple[str, ...]) -> list[Upload]:
        archive = self.stack.enter_context(ZipFile(file))
        self.files += len(archive.infolist())
        self.bytes += sum(one.file_size for one in archive.infolist() if one.file_size <= MAX_FILE_BYTES)
        if self.files > MAX_ZIPPED_FILES or self.bytes > MAX_UNPACKED_BYTES:
            raise OverflowError
        found = []
        for member in archive.infolist():
            name = name_in_zip(member)
            if re.match(r"/|[A-Za-z]:/", name) or ".." in name.split("/"):
                warnings.warn(f"{name!r} points outside its zip, and is left out.", stacklevel=1)
                continue
            names = [UNFIT_FOR_A_NAME.sub("_", part) for part in re.split("/+", name) if part != "."]
            opener = partial(open_member, archive, member)
            found.append(Upload((*prefix, *names), member.file_size, opener, date_in_zip(member)))
        return found

    def opened(self, uploads: list[Upload]) -> Iterator[Upload]:
        """With each zip among them, such as a student's own, replaced by its files."""
        for upload in uploads:
            inside = []
            if upload.path[-1].lower().endswith(".zip") and not is_litter(upload.path):
                try:
                    inside = self.members(io.BytesIO(upload.read()), upload.path)
                except (ValueError, *ZIP_ERRORS) as error:
                    warnings.warn(f"{'/'.join(upload.path)} cannot be opened: {error}", stacklevel=1)
            # A file in a student's own zip was uploaded when that zip was.
            yield from [replace(file, date=upload.date) for file in inside] or [upload]


def files_in(folder: Path, leave_out: Path | None) -> list[Upload]:
    tops = [path for path in sorted(folder.iterdir()) if not is_litter((path.name,))]
    paths = tops + [path for top in tops if top.is_dir() for path in sorted(top.rglob("*"))]
    if leave_out and folder.resolve() in leave_out.resolve().parents:
        paths = [path for path in paths if not path.resolve().is_relative_to(leave_out.resolve())]
    return [
        Upload(
            path.relative_to(folder).parts + ("",) * path.is_dir(),
            path.stat().st_size,
            partial(io.FileIO, path),
            datetime.fromtimestamp(path.stat().st_mtime).replace(second=0, microsecond=0),
        )
        for path in paths
        if path.is_dir() or path.is_file()
    ]


def list_uploads(place: Path, stack: ExitStack, leave_out: Path | None) -> list[Upload]:
    """They can be read for as long as ``stack`` is open. ``leave_out`` is a folder that may lie among them."""
    if not place.exists():
        raise ValueError(f"There is no folder or zip {place}.")
    zips = Zips(stack)
    try:
        uploads = list(zips.opened(files_in(place, leave_out) if place.is_dir() else zips.members(place, ())))
    except ZIP_ERRORS:
        raise ValueError(f"{place} is neither a folder nor a whole zip. Download it again.") from None
    except OverflowError:
        raise ValueError(
            f"{place} unpacks to over {MAX_UNPACKED_BYTES // 10**6} MB, or to over {MAX_ZIPPED_FILES:,} files."
        ) from None
    return [upload for upload in uploads if not is_litter(upload.path)]
