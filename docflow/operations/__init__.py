"""Operating a running service: metrics, alerts, logs, retention, the mail digest and backups."""
