"""The WSGI application, for a server other than the one that `docflow serve` runs."""

from docflow.server.application import application

__all__ = ["application"]
