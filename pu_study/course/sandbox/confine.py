"""The start of a sandboxed kernel: it gives up its rights for good, and then serves.

On Linux, Landlock guards the files, and seccomp all else. On macOS, sandbox-exec has done both already.
"""

import errno
import fcntl
import os
import resource
import socket
import sys
import termios
from contextlib import suppress
from functools import partial

MOST_BYTES_IN_A_FILE = 200_000_000
# Each of these touches only the process itself, or a file that Landlock has a say in.
# Among those left out are socket, fork, execve, kill, ptrace, mount, setxattr and io_uring_setup.
ALLOWED_CALLS = """
    read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek sendfile copy_file_range
    close dup dup2 dup3 pipe pipe2 fsync fdatasync ftruncate fadvise64 flock umask
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 link linkat symlink symlinkat
    brk mmap munmap mremap mprotect msync madvise mbind get_mempolicy membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack restart_syscall
    alarm pause setitimer getitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 recvfrom getsockname
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getgroups
    getrlimit getrusage getrandom uname sysinfo
"""
# Landlock has no say in a file's mode or dates. These calls succeed and do nothing, so that copying a file works.
IGNORED_CALLS = "chmod fchmod fchmodat utimensat listxattr llistxattr"
# These ask whether a file is a terminal, and set how the process's own open files behave.
IOCTL_COMMANDS = [termios.TCGETS, termios.FIONBIO, termios.FIOCLEX, termios.FIONCLEX]
FCNTL_COMMANDS = [
    fcntl.F_DUPFD_CLOEXEC,
    fcntl.F_GETFD,
    fcntl.F_SETFD,
    fcntl.F_GETFL,
    fcntl.F_SETFL,
    fcntl.F_SETLK,
]
ABOUT_ITSELF = ["/proc/self/maps", "/proc/self/stat", "/proc/self/statm", "/proc/self/status"]
CLONE_THREAD = 0x10000
SOCKET_TYPE_MASK = 0xF


def hold_open(paths: list[str]) -> None:
    """Open each path for as long as the process lives. ``O_PATH`` gives no right to read or to write.

    Landlock ties a rule to Linux's record of a file. Under /proc, and on WSL 2's Windows drives, Linux drops that
    record when nothing holds the file open, and the rule goes with it.
    """
    # LD_LIBRARY_PATH can add many paths, and they should not use up the allowance of open files.
    allowance, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(allowance + len(paths), ceiling), ceiling))
    for path in paths:
        os.open(path, os.O_PATH)


def limit_files(scratch: str, readable: list[str]) -> None:
    """Let this process read only the given paths, and write only in its scratch folder."""
    from landlock import FSAccess, Ruleset

    hold_open([*readable, *ABOUT_ITSELF, os.devnull, scratch])
    rules = Ruleset()
    for path in readable + ABOUT_ITSELF:
        rights = FSAccess.READ_FILE
        if os.path.isdir(path):
            rights |= FSAccess.READ_DIR
        rules.allow(path, rules=rights)
    rules.allow(os.devnull, rules=FSAccess.all_file())
    rules.allow(scratch)
    rules.apply()


def limit_calls() -> None:
    """Make every system call fail with EPERM, apart from those that are allowed here."""
    import pyseccomp as seccomp
    from pyseccomp import EQ, MASKED_EQ, Arg

    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    allow = partial(calls.add_rule, seccomp.ALLOW)
    for call in ALLOWED_CALLS.split():
        allow(call)

    # The rest are allowed only with certain arguments. Arg(0, EQ, x) says that the first argument equals x, and
    # Arg(0, MASKED_EQ, mask, x) says so of its bits under the mask.
    allow("clone", Arg(0, MASKED_EQ, CLONE_THREAD, CLONE_THREAD))  # to start a thread, and not a process
    allow("tgkill", Arg(0, EQ, os.getpid()))  # to signal its own threads
    allow("prlimit64", Arg(2, EQ, 0))  # to read a limit, and not to set one

    # asyncio needs a pair of sockets. A pair for streams can reach only each other.
    is_local = Arg(0, EQ, socket.AF_UNIX)
    is_stream = Arg(1, MASKED_EQ, SOCKET_TYPE_MASK, socket.SOCK_STREAM)
    allow("socketpair", is_local, is_stream)
    allow("sendto", Arg(4, EQ, 0))  # with no address

    for command in IOCTL_COMMANDS:
        allow("ioctl", Arg(1, EQ, command))
    for command in FCNTL_COMMANDS:
        allow("fcntl", Arg(1, EQ, command))

    # Before Linux 6.2, Landlock lets a file be emptied by opening it with O_TRUNC, unless that is for writing.
    # So a file is opened either without O_TRUNC, or for writing.
    safe_ways_to_open = [(os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)]
    for mask, flags in safe_ways_to_open:
        allow("open", Arg(1, MASKED_EQ, mask, flags))
        allow("openat", Arg(2, MASKED_EQ, mask, flags))

    for call in IGNORED_CALLS.split():
        calls.add_rule(seccomp.ERRNO(0), call)
    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # so that the C library falls back on clone
    calls.load()


def limit_sizes(memory: int) -> None:
    """Limit this process's memory, in bytes, and the size of its files."""
    limits = {
        resource.RLIMIT_AS: memory,
        resource.RLIMIT_FSIZE: MOST_BYTES_IN_A_FILE,
        resource.RLIMIT_CORE: 0,
    }
    for kind, most in limits.items():
        # This fails if the limit is lower already, and on macOS, where only the marker watches the memory.
        with suppress(ValueError):
            resource.setrlimit(kind, (most, most))


if __name__ == "__main__":
    memory, scratch, *readable = sys.argv[1:]
    limit_sizes(int(memory))
    if sys.platform == "linux":
        import pyseccomp  # noqa: F401  It looks for its library among files that are about to be closed to it.

        limit_files(scratch, readable)
        limit_calls()

    # Only now, since the limits do not reach a thread that an import has started before.
    from pu_study.course.sandbox.worker import serve

    serve(is_confined=True)
