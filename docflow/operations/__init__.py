"""Looking after a running service: metrics, logs, retention, the mail digest and backups."""
