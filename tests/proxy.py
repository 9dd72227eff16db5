"""A forward proxy on loopback. It connects only to the test's own receiver, whatever is asked."""

import socket
import threading
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer
from urllib.parse import urlsplit


class Proxy(ThreadingTCPServer):
    """`heads` has each request's lines. Set `refusal` to a status, or `drips` never to finish."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.heads, self.receiver, self.refusal, self.drips = [], None, None, False
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    @property
    def targets(self):
        """The method and the target of each request."""
        return [head[0].rpartition(" ")[0] for head in self.heads]


class _Handler(StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        proxy, head = self.server, []
        while line := self.rfile.readline().strip():
            head.append(line.decode())
        proxy.heads.append(head)
        with suppress(OSError):
            if proxy.drips:
                self._drip()
            elif proxy.refusal:
                self.wfile.write(b"HTTP/1.1 %d Refused\r\n\r\n" % proxy.refusal)
            else:
                self._forward(head)

    def _drip(self):
        self.wfile.write(b"HTTP/1.1 2")
        while not self.server.closing.wait(0.02):
            self.wfile.write(b"0")

    def _forward(self, head):
        method, target, version = head[0].split()
        with socket.socket() as upstream:
            upstream.connect(("127.0.0.1", urlsplit(self.server.receiver.url).port))
            if method == "CONNECT":
                self.wfile.write(b"HTTP/1.1 200 OK\r\n\r\n")
            else:
                path = urlsplit(target)._replace(scheme="", netloc="").geturl()
                lines = [f"{method} {path} {version}", *head[1:], "", ""]
                upstream.sendall("\r\n".join(lines).encode())
            threading.Thread(target=_copy, args=[self.connection, upstream], daemon=True).start()
            _copy(upstream, self.connection)


def _copy(source, sink):
    with suppress(OSError):
        while data := source.recv(2**16):
            sink.sendall(data)
