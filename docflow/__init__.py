"""The document service: commands, queue, APIs and dashboard."""

__version__ = "0.1.0"
