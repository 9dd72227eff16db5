"""Memory that the supervisor shares with every process that it forks.

It has no lock, because a process that is killed while holding one would never release it.
"""

import ctypes
import time
from multiprocessing.sharedctypes import RawValue

stopping = RawValue(ctypes.c_bool, False)
_last_heartbeat = RawValue(ctypes.c_double, 0.0)


def note_heartbeat() -> None:
    """Tell the supervisor that at least one worker is running its loop."""
    _last_heartbeat.value = time.monotonic()


def seconds_since_heartbeat() -> float:
    return time.monotonic() - _last_heartbeat.value
