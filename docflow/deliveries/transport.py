"""What requests lacks for callbacks: a limit on a whole call, and TLS to a chosen address."""

import socket
import time
from contextlib import suppress
from threading import Timer
from typing import Any, Self

from requests.adapters import HTTPAdapter
from requests.exceptions import ProxyError
from urllib3.util import parse_url

CONNECT_SECONDS = 10


class ConnectionDeadline:
    """Limits a whole request by closing its sockets. A socket timeout restarts at each byte."""

    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds
        self._timer = Timer(seconds, self._shut_down_sockets)
        self._sockets: list[socket.socket] = []

    def __enter__(self) -> Self:
        self._timer.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._timer.cancel()
        self._timer.join()
        for handle in self._sockets:
            handle.close()

    @property
    def has_passed(self) -> bool:
        return time.monotonic() >= self._end

    def seconds_left(self) -> float:
        """Raises TimeoutError if there are none."""
        if (seconds := self._end - time.monotonic()) <= 0:
            raise TimeoutError
        return seconds

    def add_socket(self, connected: socket.socket) -> None:
        self._sockets.append(connected.dup())  # wrapping a socket in TLS detaches the original
        if self.has_passed:
            self._shut_down_sockets()

    def _shut_down_sockets(self) -> None:
        for handle in self._sockets:
            with suppress(OSError):
                handle.shutdown(socket.SHUT_RDWR)


class Adapter(HTTPAdapter):
    """Sends one request, whose URL may hold an address in place of `hostname`."""

    def __init__(self, hostname: str, deadline: ConnectionDeadline) -> None:
        super().__init__()
        self._hostname, self._deadline = hostname, deadline

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, pool_options = super().build_connection_pool_key_attributes(*arguments, **options)
        if host["scheme"] == "https":
            return host, {**pool_options, "server_hostname": self._hostname}
        return host, pool_options

    def cert_verify(self, *arguments: Any, **options: Any) -> None:
        """Leave urllib3 to verify against the system's authorities, and not certifi's."""

    def get_connection_with_tls_context(self, *arguments: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*arguments, **options)
        deadline = self._deadline

        class Connection(pool.ConnectionCls):
            # The only point between connecting and a proxy's tunnel or the TLS handshake.
            def _new_conn(self) -> socket.socket:
                self.timeout: float | None = min(CONNECT_SECONDS, deadline.seconds_left())
                connected: socket.socket = super()._new_conn()
                self.timeout = None
                connected.settimeout(None)
                deadline.add_socket(connected)
                return connected

        pool.ConnectionCls = Connection
        return pool


class TunnelAdapter(Adapter):
    """Sends plain HTTP through a proxy's CONNECT, where requests would let the proxy forward it.

    A proxy that forwards replaces the Host header with the address in the URL. A server with
    several sites would then give the message to the wrong one.
    """

    def __init__(self, hostname: str, deadline: ConnectionDeadline, proxy: str) -> None:
        super().__init__(hostname, deadline)
        self._proxy = proxy

    def get_connection_with_tls_context(self, *arguments: Any, **options: Any) -> Any:
        pool: Any = super().get_connection_with_tls_context(*arguments, **options)
        proxy, credentials = parse_url(self._proxy), self.proxy_headers(self._proxy)
        if proxy.scheme != "http":
            raise ProxyError("plain HTTP has no tunnel through an https:// proxy")

        class Connection(pool.ConnectionCls):
            def __init__(self, host: str, port: int, **options: Any) -> None:
                super().__init__(proxy.host, proxy.port, **options)
                self.set_tunnel(host, port, credentials)

        pool.ConnectionCls = Connection
        return pool
