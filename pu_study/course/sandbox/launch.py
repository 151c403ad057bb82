"""The command that starts a kernel, with what it may read and the environment that it gets."""

import json
import mimetypes
import os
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
    """Those on Python's path into which something was installed. A checkout is on that path too, and is none."""
    return [
        Path(entry).resolve() for entry in dict.fromkeys(sys.path) if any(Path(entry).glob("*.dist-info"))
    ]


@cache
def readable() -> list[Path]:
    prefixes = Path(sys.prefix), Path(sys.base_prefix)
    paths = [
        *(prefix / "lib" for prefix in prefixes),
        prefixes[0] / "pyvenv.cfg",
        *package_folders(),
        *OUR_PACKAGES,
    ]
    paths += map(Path, [sys.executable, sysconfig.get_path("stdlib"), *SYSTEM_FILES.split()])
    paths += map(Path, mimetypes.knownfiles)
    if sysconfig.get_config_var("PYTHONFRAMEWORK"):
        paths.append(prefixes[1])
    return [path.resolve() for path in paths if os.path.exists(path)]


def macos_profile(scratch: Path) -> str:
    def beneath(path: Path) -> str:
        return f"(subpath {json.dumps(str(path), ensure_ascii=False)})"

    return MACOS_PROFILE.format(readable=" ".join(map(beneath, readable())), scratch=beneath(scratch))


def launch(scratch: Path, *, is_confined: bool) -> tuple[list[str], dict[str, str]]:
    """The command and its environment."""
    variables = VARIABLES | {"IPYTHONDIR": str(scratch / "ipython")}
    if not is_confined:
        return [sys.executable, "-m", worker.__name__], os.environ | variables
    # Python lists the folder that holds a package, and ours may be in a checkout, beside the solutions.
    (links := scratch / "packages").mkdir()
    for package in OUR_PACKAGES:
        (links / package.name).symlink_to(package)
    variables |= {
        "HOME": str(scratch),
        "TMPDIR": str(scratch),
        "USER": "student",
        "PYTHONPATH": os.pathsep.join(map(str, [links, *package_folders()])),
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    command = [sys.executable, "-m", "pu_study.course.sandbox.confine", str(MOST_BYTES_OF_MEMORY)]
    if sys.platform == "darwin":
        command = ["/usr/bin/sandbox-exec", "-p", macos_profile(scratch), *command]
    return [*command, str(scratch), *map(str, readable())], variables
