"""Confine this process, and whatever it starts, with the kernel's Landlock and seccomp."""

import errno
import resource
from collections.abc import Iterable
from pathlib import Path

import pyseccomp
from landlock import FSAccess, Ruleset

# Libraries, fonts and their settings. None of these holds a user's files or secrets.
SYSTEM_PATHS = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/share", "/usr/local/share/fonts"),
    *("/etc/fonts", "/etc/ld.so.cache", "/etc/libreoffice", "/etc/localtime"),
    *("/var/cache/fontconfig", "/var/lib/libreoffice", "/var/spool/libreoffice"),
    *("/dev/null", "/dev/urandom", "/sys/devices/system/cpu"),
)
# No socket of any kind and no other program. Leaving the process group would outlive a kill.
DENIED_CALLS = (
    *("socket", "connect", "io_uring_setup", "execve", "execveat", "setsid", "setpgid"),
    *("kill", "ptrace", "process_vm_readv", "process_vm_writev"),
)
MAX_FILE_BYTES = 2 * 1024**3


def confine(readable: Iterable[Path], writable: Path) -> None:
    """Call this before any thread starts, since it applies only to later ones."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (MAX_FILE_BYTES, MAX_FILE_BYTES))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    files = Ruleset()
    for path in filter(Path.exists, [*map(Path, SYSTEM_PATHS), *readable]):
        listing = FSAccess.READ_DIR if path.is_dir() else 0
        files.allow(path, rules=FSAccess.READ_FILE | listing)
    # A link there could lead the engine, which is not confined, to any file.
    files.allow(writable, rules=FSAccess.all() & ~(FSAccess.MAKE_SYM | FSAccess.MAKE_FIFO))
    files.apply()
    calls = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for name in DENIED_CALLS:
        calls.add_rule(pyseccomp.ERRNO(errno.EACCES), name)
    calls.load()
