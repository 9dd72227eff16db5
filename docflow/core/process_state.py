"""Memory that the supervisor shares with every process that it forks.

It has no lock, because a process that is killed would keep one for ever.
"""

import ctypes
import time
from multiprocessing.sharedctypes import RawValue

stopping = RawValue(ctypes.c_bool, False)
_last_pulse = RawValue(ctypes.c_double, 0.0)


def pulse() -> None:
    """Say that a worker is getting on."""
    _last_pulse.value = time.monotonic()


def seconds_since_pulse() -> float:
    return time.monotonic() - _last_pulse.value
