"""The command that starts a kernel, with what it may read and the environment that it gets."""

import json
import mimetypes
import os
import re
import sys
import sysconfig
from functools import cache
from pathlib import Path

import pu_lib
import pu_study

# A sandbox cannot store bytecode. Without this import, each kernel might have to compile IPython afresh.
from pu_study.course.sandbox import worker

MOST_BYTES_OF_MEMORY = 4_000_000_000
OUR_PACKAGES = [Path(package.__path__[0]).resolve() for package in (pu_lib, pu_study)]
# Shared libraries, and what packages look up about the machine as they are imported.
SYSTEM_FILES = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /etc/ld.so.cache /nix/store /dev/urandom
    /etc/localtime /usr/share/zoneinfo /usr/share/fonts /usr/share/matplotlib
    /proc/cpuinfo /proc/meminfo /proc/stat /sys/devices/system/cpu /sys/fs/cgroup
    /System/Library /System/Volumes/Preboot/Cryptexes /private/var/db/dyld
    /opt/homebrew/Cellar /opt/homebrew/opt /usr/local/Cellar /usr/local/opt
"""
SHARED_LIBRARY = re.compile(r"\.so(\.\d\w*)*$")  # such as libz.so and libz.so.1.3
MACOS_PROFILE = """
(version 1)
(deny default)
(allow process-exec sysctl-read file-read-metadata)
(allow signal process-info* (target self))
(allow file-read* (literal "/"))
(allow file-read* file-map-executable {readable})
(allow file-read* file-write* (literal "/dev/null") {scratch})
"""
VARIABLES = {
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
}


@cache
def package_folders() -> list[Path]:
    """Return the folders on Python's path into which packages were installed.

    A checkout is on that path too, but it holds the solutions, and has no ``*.dist-info``.
    """
    folders = [Path(entry) for entry in dict.fromkeys(sys.path)]
    return [folder.resolve() for folder in folders if any(folder.glob("*.dist-info"))]


def library_folders() -> list[Path]:
    """Return the folders in LD_LIBRARY_PATH. Some Pythons, such as a cluster's, cannot start without them."""
    entries = os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)
    return [Path(entry).resolve() for entry in entries if entry]


def shared_libraries() -> list[Path]:
    """Return the libraries in those folders. The folders may also hold private files, so they stay closed."""
    return [
        path
        for folder in library_folders()
        for path in folder.glob("*.so*")
        if SHARED_LIBRARY.search(path.name) and os.path.isfile(path)
    ]


def python_files() -> list[Path]:
    """Return the files and folders of this Python and of its packages."""
    paths = [
        Path(sys.executable),
        Path(sys.prefix, "pyvenv.cfg"),
        Path(sys.prefix, "lib"),
        Path(sys.base_prefix, "lib"),
        Path(sysconfig.get_path("stdlib")),
        *package_folders(),
        *OUR_PACKAGES,
    ]
    # Conda's Python has its own time zones, and does not use the system's.
    time_zones = sysconfig.get_config_var("TZPATH") or ""
    paths += [Path(folder) for folder in time_zones.split(os.pathsep) if folder]
    if sysconfig.get_config_var("PYTHONFRAMEWORK"):  # on macOS
        paths.append(Path(sys.base_prefix))
    return paths


@cache
def readable() -> list[Path]:
    """Return every file and folder that code in the sandbox may read."""
    system_files = [Path(name) for name in SYSTEM_FILES.split() + mimetypes.knownfiles]
    paths = python_files() + system_files + shared_libraries()
    existing = [path.resolve() for path in paths if os.path.exists(path)]
    return list(dict.fromkeys(existing))


def macos_profile(scratch: Path) -> str:
    """Write the rules for macOS's ``sandbox-exec``."""

    def beneath(path: Path) -> str:
        quoted = json.dumps(str(path), ensure_ascii=False)
        return f"(subpath {quoted})"

    return MACOS_PROFILE.format(readable=" ".join(map(beneath, readable())), scratch=beneath(scratch))


def link_our_packages(scratch: Path) -> Path:
    """Make a folder with a link to each of our packages, for the kernel to import them from.

    Python lists the folder that holds a package. Ours may be a checkout, which must stay closed.
    """
    links = scratch / "packages"
    links.mkdir()
    for package in OUR_PACKAGES:
        (links / package.name).symlink_to(package)
    return links


def sandbox_variables(scratch: Path, links: Path) -> dict[str, str]:
    """Return the environment variables that a kernel in the sandbox gets in the place of the instructor's."""
    variables = {
        "HOME": str(scratch),
        "TMPDIR": str(scratch),
        "USER": "student",
        "PYTHONPATH": os.pathsep.join(map(str, [links, *package_folders()])),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    if folders := library_folders():
        variables["LD_LIBRARY_PATH"] = os.pathsep.join(map(str, folders))
    return variables


def launch(scratch: Path, *, is_confined: bool) -> tuple[list[str], dict[str, str]]:
    """Return the command that starts a kernel, and its environment."""
    variables = VARIABLES | {"IPYTHONDIR": str(scratch / "ipython")}
    if not is_confined:
        return [sys.executable, "-m", worker.__name__], os.environ | variables

    links = link_our_packages(scratch)
    variables |= sandbox_variables(scratch, links)
    limits = [str(MOST_BYTES_OF_MEMORY), str(scratch), *map(str, readable())]
    command = [sys.executable, "-m", "pu_study.course.sandbox.confine", *limits]
    if sys.platform == "darwin":
        command = ["/usr/bin/sandbox-exec", "-p", macos_profile(scratch), *command]
    return command, variables
