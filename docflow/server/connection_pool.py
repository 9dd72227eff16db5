"""Pass database connections from one request to the next.

Opening one takes longer than most requests. Django would keep one for each of the web server's
threads, and those are hundreds.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from queue import Empty, Full, LifoQueue

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper

MAX_IDLE = 4
# Older ones are replaced: on a frozen server, connecting times out much sooner than a query does.
MAX_IDLE_SECONDS = 2

_idle: LifoQueue[tuple[BaseDatabaseWrapper, float]] = LifoQueue(MAX_IDLE)


@contextmanager
def borrowed_connection() -> Iterator[None]:
    """Inside the block, Django's `connection` is one from the pool."""
    own, borrowed = connections[DEFAULT_DB_ALIAS], _take()
    connections[DEFAULT_DB_ALIAS] = borrowed
    try:
        yield
    finally:
        connections[DEFAULT_DB_ALIAS] = own
        try:
            _idle.put_nowait((borrowed, time.monotonic()))
        except Full:
            borrowed.close()


def _take() -> BaseDatabaseWrapper:
    try:
        wrapper, since = _idle.get_nowait()
    except Empty:
        wrapper = connections.create_connection(DEFAULT_DB_ALIAS)
        wrapper.inc_thread_sharing()
        return wrapper
    is_stale = time.monotonic() - since > MAX_IDLE_SECONDS
    if wrapper.connection and (is_stale or not wrapper.is_usable()):
        wrapper.close()
    return wrapper
