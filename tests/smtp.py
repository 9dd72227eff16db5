"""A mail server on the loopback address that keeps what it is sent."""

import email.policy
import threading
from socketserver import StreamRequestHandler, ThreadingTCPServer


class MailServer(ThreadingTCPServer):
    """Set `is_full` to have it refuse mail."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Session)
        self.port = self.server_address[1]
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.mails, self.is_full = [], False

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Session(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            replies = {b"DATA": self._receive, b"QUIT": lambda: b"221 bye"}
            self.wfile.write(replies.get(line[:4].upper(), lambda: b"250 ok")() + b"\r\n")

    def _receive(self):
        if self.server.is_full:
            return b"452 full"
        self.wfile.write(b"354 go on\r\n")
        data = b"".join(iter(self.rfile.readline, b".\r\n"))
        self.server.mails.append(email.message_from_bytes(data, policy=email.policy.default))
        return b"250 kept"
