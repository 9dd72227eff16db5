"""The document service: commands, queue, APIs and dashboard."""
