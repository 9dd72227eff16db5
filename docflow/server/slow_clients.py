"""A gunicorn worker that protects its threads from slow clients.

gunicorn's threaded worker waits for a client indefinitely. Here each request has a time budget,
which waiting uses up and transferred bytes replenish. When all threads are busy, the slowest
clients are disconnected first.
"""

import errno
import heapq
import os
import select
import socket
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any

from django.db import connection
from gunicorn.workers.gthread import TConn, ThreadWorker

TIMEOUT_SECONDS = 30.0
MIN_BYTES_PER_SECOND = 1024
SLOW_AFTER_SECONDS = 1.0  # so that a burst of fast clients is queued, not disconnected
BUSY_CHECK_SECONDS = 0.1
DATABASE_HOLD_SECONDS = 0.2
LINGER_SECONDS = 2.0
CHUNK_BYTES = 2**18


class PacedSocket(socket.socket):
    def start_request(self) -> None:
        self.budget, self.waited = TIMEOUT_SECONDS, 0.0
        self.waiting_since: float | None = None
        self.is_disconnected = False

    def recv(self, size: int, flags: int = 0) -> bytes:
        with self._waiting():
            self._release_database_if_slow()
            data = super().recv(size, flags)
        self._credit(len(data))
        return data

    def sendall(self, data: Any, flags: int = 0) -> None:
        rest = memoryview(data)
        while rest:
            with self._waiting():
                sent = self.send(rest, flags)
            self._credit(sent)
            rest = rest[sent:]

    def sendfile(self, file: Any, offset: int = 0, count: int | None = None) -> int:
        end = os.fstat(file.fileno()).st_size if count is None else offset + count
        for start in range(offset, end, CHUNK_BYTES):
            with self._waiting():
                sent = super().sendfile(file, start, min(CHUNK_BYTES, end - start))
            self._credit(sent)
        return end - offset

    def seconds_behind(self) -> float:
        """How far the client is behind the minimum rate, if a thread is waiting for it."""
        since = self.waiting_since
        return 0 if since is None else TIMEOUT_SECONDS - self.budget + time.monotonic() - since

    def linger(self) -> None:
        """Closing with a body unread would reset the connection and lose our answer."""
        end = time.monotonic() + LINGER_SECONDS
        with suppress(OSError):
            self.shutdown(socket.SHUT_WR)
            while (left := end - time.monotonic()) > 0:
                self.budget = left
                if not self.recv(CHUNK_BYTES):
                    break
        self.disconnect()

    def disconnect(self) -> None:
        """Any thread may call this. It wakes the one that is waiting."""
        self.is_disconnected = True
        with suppress(OSError):
            self.shutdown(socket.SHUT_RDWR)

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        self.settimeout(max(self.budget, 0.001))
        self.waiting_since = since = time.monotonic()
        try:
            yield
        except TimeoutError:
            self.disconnect()
        finally:
            self.waiting_since = None
            self.budget -= (seconds := time.monotonic() - since)
            self.waited += seconds
        if self.is_disconnected:  # or a truncated body would look complete
            raise ConnectionResetError(errno.ECONNRESET, "The caller was too slow")

    def _credit(self, size: int) -> None:
        self.budget = min(self.budget + size / MIN_BYTES_PER_SECOND, TIMEOUT_SECONDS)

    def _release_database_if_slow(self) -> None:
        """Close the database connection during a slow upload, since connections are scarce."""
        if connection.connection is None or connection.in_atomic_block:
            return
        arrivals = select.poll()
        arrivals.register(self, select.POLLIN)
        if not arrivals.poll(1000 * max(DATABASE_HOLD_SECONDS - self.waited, 0)):
            connection.close()


class PacedWorker(ThreadWorker):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.callers: set[PacedSocket] = set()  # those that have a thread or queue for one

    def enqueue_req(self, conn: TConn) -> None:
        if not isinstance(conn.sock, PacedSocket):
            conn.sock = PacedSocket(fileno=conn.sock.detach())
            conn.data_ready = True  # so that the wait for the first byte is paced too
        conn.sock.start_request()
        self.callers.add(conn.sock)
        super().enqueue_req(conn)

    def handle(self, conn: TConn) -> bool:
        if not (is_kept := super().handle(conn)):
            conn.sock.linger()  # gunicorn would do so in the one thread that accepts everyone
        return is_kept

    def finish_request(self, conn: TConn, fs: Future[bool]) -> None:
        self.callers.discard(conn.sock)
        super().finish_request(conn, fs)

    def wait_for_and_dispatch_events(self, timeout: float) -> None:
        queued = len(self.callers) - self.cfg.threads
        if queued > 0:
            self._disconnect_slowest(queued)
            timeout = BUSY_CHECK_SECONDS
        super().wait_for_and_dispatch_events(timeout)

    def _disconnect_slowest(self, count: int) -> None:
        for caller in heapq.nlargest(count, self.callers, PacedSocket.seconds_behind):
            if caller.seconds_behind() > SLOW_AFTER_SECONDS:
                caller.disconnect()
                self.callers.remove(caller)
