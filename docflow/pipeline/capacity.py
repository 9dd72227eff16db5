"""How many engine processes this machine can run, and how much memory each may take."""

import ctypes
import gc
import math
import os
import resource
import sys
from collections.abc import Iterator
from pathlib import Path

from docflow.pipeline import limits
from ocr.memory import release_freed

MEGABYTE = 2**20
# What to budget for one engine process on ordinary pages.
ENGINE_MEMORY_BYTES = 600 * MEGABYTE
# The cap that stops a decompression bomb. It counts reserved memory, not only resident memory.
DEFAULT_MEMORY_CAP_MB = 3072
# An engine has many objects and few reference cycles, so it collects garbage rarely.
OBJECTS_PER_COLLECTION = 50_000
# A page's large arrays are allocated from the heap, and this much of it is kept when they are
# freed. Otherwise the kernel has to map and clear the same memory again for every page.
MALLOC_OPTIONS = {-3: 32 * MEGABYTE, -1: 128 * MEGABYTE}  # M_MMAP_THRESHOLD, M_TRIM_THRESHOLD
MAX_KEPT_SHARE = 0.7  # of an engine's budget; above it, freed memory goes back to the system

CGROUP_ROOT = Path("/sys/fs/cgroup")
OWN_CGROUPS = Path("/proc/self/cgroup")


def default_workers() -> int:
    """One for each core that this process may use, or fewer where memory is short."""
    return max(1, min(_usable_cores(), _usable_memory() // ENGINE_MEMORY_BYTES))


def memory_cap() -> int:
    return limits.setting("DOCFLOW_MEMORY_CAP_MB", DEFAULT_MEMORY_CAP_MB) * MEGABYTE


def manage_memory() -> None:
    """Set an engine's memory cap, so that it cannot exhaust the machine's memory."""
    gc.set_threshold(OBJECTS_PER_COLLECTION)
    for option in MALLOC_OPTIONS.items() if sys.platform == "linux" else ():
        ctypes.CDLL(None).mallopt(*option)
    cap = memory_cap()
    _, hard = resource.getrlimit(resource.RLIMIT_DATA)
    if hard == resource.RLIM_INFINITY or cap < hard:
        resource.setrlimit(resource.RLIMIT_DATA, (cap, hard))


def collect_garbage() -> None:
    """Free the reference cycles that the last call left, since one may hold a page's pixels."""
    gc.collect(generation=1)  # older objects were there before the call
    if sys.platform == "linux" and _resident_bytes() > ENGINE_MEMORY_BYTES * MAX_KEPT_SHARE:
        release_freed()


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def _usable_cores() -> int:
    has_affinity = hasattr(os, "sched_getaffinity")
    cores = len(os.sched_getaffinity(0)) if has_affinity else os.cpu_count() or 1
    quotas = [*_quotas("cpu.max"), *_quotas("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")]
    return min([cores, *(math.ceil(quota / period) for quota, period in quotas)])


def _usable_memory() -> int:
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    quotas = [*_quotas("memory.max"), *_quotas("memory/memory.limit_in_bytes")]
    return min([physical, *(quota for (quota,) in quotas)])


def _quotas(*names: str) -> Iterator[list[int]]:
    """The numbers in these files, for each control group above this process that sets them."""
    for group in _control_groups():
        try:
            fields = [field for name in names for field in (group / name).read_text().split()]
        except OSError:
            continue
        if all(field.isdigit() for field in fields):  # no limit reads "max" or "-1"
            yield [int(field) for field in fields]


def _control_groups() -> list[Path]:
    lines = OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else []
    own = Path(next((line.removeprefix("0::/") for line in lines if line.startswith("0::/")), ""))
    return [CGROUP_ROOT / group for group in (own, *own.parents)]
