"""Shut a freshly forked, single-threaded worker in. docs/confinement.md lists the promises."""

import ctypes
import errno
import fcntl
import os
import resource
import signal
import site
import stat
import subprocess
import sys
import sysconfig
import termios
from contextlib import suppress
from pathlib import Path

import psutil

from ..model.course import PACKAGE

LANDLOCK, OTHER_USER, UNCONFINED = "landlock", "other-user", "unconfined"
MB = 2**20
FIRST_SPARE_UID = 40_000

SYSTEM_FILES = [
    "/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share/fonts", "/usr/share/zoneinfo",
    "/etc/ld.so.cache", "/etc/localtime", "/dev/urandom", "/dev/zero", "/proc/self",
    "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu", "/sys/fs/cgroup",
]  # fmt: skip

# What computing needs. Any other system call fails: processes, sockets, chmod, ptrace, mounts...
COMPUTING_CALLS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir poll ppoll select pselect6
    brk mmap munmap mremap mprotect madvise membarrier futex set_robust_list rseq exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend sigaltstack restart_syscall pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid getrlimit getrandom getcpu sysinfo uname
    sched_yield sched_getaffinity
"""
WRITING_CALLS = "rmdir unlink unlinkat rename renameat ftruncate"
CLONE_THREAD, PR_SET_PDEATHSIG = 0x10000, 1


def strongest_mode() -> str | None:
    """How this machine can confine a worker, if it can."""
    if sys.platform != "linux":
        return None
    import py_landlock

    try:
        import pyseccomp  # noqa: F401
    except (RuntimeError, OSError):  # no libseccomp
        return None
    with suppress(py_landlock.LandlockError):
        py_landlock.get_abi_version()
        return LANDLOCK
    return OTHER_USER if os.geteuid() == 0 else None


def die_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def remove_folder(folder: Path) -> None:
    try:
        folder.rmdir()
    except OSError:  # shutil.rmtree gives up on a tree as deep as a submission can make it
        subprocess.run(["/bin/rm", "-rf", "--", folder], stderr=subprocess.DEVNULL)


def confine(
    mode: str, writable: list[Path], memory_mb: int, scratch_mb: int, readable: str
) -> None:
    """`readable` is one more folder that the worker may read."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
    resource.setrlimit(resource.RLIMIT_FSIZE, (scratch_mb * MB,) * 2)
    if sys.platform == "linux":
        address_space = psutil.Process().memory_info().vms + memory_mb * MB
        resource.setrlimit(resource.RLIMIT_AS, (address_space,) * 2)
        with suppress(OSError):  # if memory runs out first, lose the worker and not the run
            Path("/proc/self/oom_score_adj").write_text("1000")
    if mode == LANDLOCK:
        _restrict_files(writable, Path(readable))
    elif mode == OTHER_USER:
        spare = FIRST_SPARE_UID + os.getpid() % 20_000
        for folder in writable:
            os.chown(folder, spare, spare)
        os.setgroups([])
        os.setgid(spare)
        os.setuid(spare)
    die_with_parent()  # after setuid, which clears it
    if mode != UNCONFINED:
        _restrict_calls(may_write=mode == LANDLOCK)


def _libraries() -> list[Path]:
    """Python and its packages, but for this one, which may carry the course."""
    folders = {sysconfig.get_path(kind) for kind in ("stdlib", "purelib", "platlib")}
    folders |= {site.getusersitepackages(), *site.getsitepackages()} & set(sys.path)
    shared_objects = Path(sys.base_prefix, "lib").glob("*.so*")
    return [*map(Path, folders), *shared_objects]


def _apart_from_package(path: Path) -> list[Path]:
    path = path.resolve()
    if path == PACKAGE or not path.exists():
        return []
    if PACKAGE.is_relative_to(path):
        return [kept for entry in path.iterdir() for kept in _apart_from_package(entry)]
    return [path]


def _restrict_files(writable: list[Path], readable: Path) -> None:
    from py_landlock import AccessFs, Landlock

    rules = Landlock(strict=False)  # seccomp covers what an older Landlock lacks
    for path in [*_libraries(), *map(Path, SYSTEM_FILES), readable]:
        if path.is_dir():  # imports list site-packages; names alone give nothing away
            rules.add_path_rule(path, access=AccessFs.READ_DIR)
        for kept in _apart_from_package(path):
            rules.add_path_rule(kept, access=AccessFs.READ_FILE)
    read_write = AccessFs.READ_FILE | AccessFs.WRITE_FILE | AccessFs.TRUNCATE
    manage = AccessFs.READ_DIR | AccessFs.MAKE_REG | AccessFs.MAKE_DIR
    manage |= AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR
    rules.add_path_rule(os.devnull, access=read_write)
    for folder in writable:
        rules.add_path_rule(folder, access=read_write | manage)
    rules.apply()


def _restrict_calls(may_write: bool) -> None:
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg, SyscallFilter

    calls = SyscallFilter(ERRNO(errno.EPERM))
    for name in (COMPUTING_CALLS + WRITING_CALLS if may_write else COMPUTING_CALLS).split():
        calls.add_rule(ALLOW, name)
    for name, flags in [("open", 1), ("openat", 2)]:
        writing = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
        calls.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, writing, 0))
        # Only an open for writing may truncate: an older Landlock checks nothing else.
        for access in (os.O_WRONLY, os.O_RDWR) if may_write else ():
            calls.add_rule(ALLOW, name, Arg(flags, MASKED_EQ, os.O_ACCMODE, access))
    for name, mode in [("mkdir", 1), ("mkdirat", 2)] if may_write else ():
        # A folder that its owner cannot list would hide its size from the judge.
        calls.add_rule(ALLOW, name, Arg(mode, MASKED_EQ, stat.S_IRWXU, stat.S_IRWXU))
    calls.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    calls.add_rule(ERRNO(errno.ENOSYS), "clone3")  # its flags can't be read; libc then uses clone
    for name in ("kill", "tgkill"):
        calls.add_rule(ALLOW, name, Arg(0, EQ, os.getpid()))
    calls.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))  # read its own limits
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        calls.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    for command in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX):
        calls.add_rule(ALLOW, "ioctl", Arg(1, EQ, command))
    calls.load()
