"""Showing, before anything is marked, that the sandbox holds on this machine."""

import socket
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from pu_study.course.sandbox.kernel import KernelLost, Kernels
from pu_study.course.sandbox.launch import readable

ADVICE = """\
The sandbox needs the `teach` extra, and either macOS, or Linux with libseccomp and with Landlock turned on.
Ubuntu has Landlock from 22.04, Debian from 12, Fedora from 35, and RHEL from 9.6.
On Windows, install WSL 2 with `wsl --install`, or renew it with `wsl --update`, and mark there.
--no-sandbox runs the students' code with your own rights: it can then read the solutions and change any mark."""


def breaches(kernels: Kernels) -> list[str]:
    """Try four forbidden things in a kernel, on a file and a socket made for it. Returns those that worked."""
    with tempfile.TemporaryDirectory() as outside, socket.create_server(("127.0.0.1", 0)) as listener:
        probe = Path(outside, "probe")
        probe.write_text("probe")
        attempts = {
            "read a file outside it": f"open({str(probe)!r}).read()",
            "write a file outside it": f"open({str(probe)!r}, 'a').close()",
            "reach the network": f"socket.socket().connect({listener.getsockname()!r})",
            "start a process": "os.fork() or os._exit(0)",
        }
        with kernels.start() as kernel:
            # A refusal proves nothing unless allowed code does run.
            allowed = kernel.run("import os, socket; open('probe', 'w').close()")
            if allowed.error:
                return [f"not run ({allowed.error})"]

            not_refused = []
            for action, code in attempts.items():
                if not kernel.run(code).error.startswith("PermissionError"):
                    not_refused.append(action)
            return not_refused


def prove(kernels: Kernels, private: Iterable[Path]) -> None:
    """Raise unless the sandbox keeps students' code in, and away from the ``private`` files and folders."""
    try:
        if sys.platform not in ("linux", "darwin"):
            raise OSError("this system has none")
        if found := breaches(kernels):
            raise OSError(f"code in it could {', '.join(found)}")
    except (KernelLost, OSError) as error:
        cause = str(error).removeprefix("broken: ")
        raise RuntimeError(f"Nothing was marked, since there is no sandbox: {cause}.\n{ADVICE}") from None

    for path in private:
        resolved = path.resolve()
        for folder in readable():
            if resolved.is_relative_to(folder):
                raise ValueError(f"Students' code may read all of {folder}, so keep {path} somewhere else.")
