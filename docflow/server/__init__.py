"""The service's processes: the supervisor and the web server."""
