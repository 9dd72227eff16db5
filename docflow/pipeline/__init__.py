"""File to pages to result files. No database, so the command line and workers share it."""
