"""gunicorn, on a socket that the supervisor has bound."""

import resource
import socket
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from docflow.server.application import application
from docflow.web.long_polling import MAX_WAITERS

PROCESSES = 2
THREADS = MAX_WAITERS + 100  # each is started only when it is needed
OPEN_FILES = 10 * THREADS  # a request may hold a socket, an upload and SQLite's three files


def listen() -> socket.socket:
    host, port = settings.BIND
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot listen on {host}:{port}: {error.strerror}. "
            "Choose another address with DOCFLOW_BIND."
        ) from error


class WebServer(BaseApplication):
    def __init__(self, listener: socket.socket) -> None:
        self.listener = listener
        super().__init__()

    def load_config(self) -> None:
        options = {
            "bind": f"fd://{self.listener.fileno()}",
            "workers": PROCESSES,
            "worker_class": "docflow.server.slow_clients.PacedWorker",
            "threads": THREADS,
            "preload_app": True,
            "graceful_timeout": 3,
            "control_socket_disable": True,
            "forwarded_allow_ips": "",  # or gunicorn would trust the headers of any local caller
            "loglevel": "warning",
        }
        for name, value in options.items():
            self.cfg.set(name, value)

    def load(self) -> WSGIApplication:
        _allow_open_files()
        get_resolver().check()  # imports the views now, not during the first request
        return application


def _allow_open_files() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft < OPEN_FILES:
        resource.setrlimit(resource.RLIMIT_NOFILE, (min(OPEN_FILES, hard), hard))
