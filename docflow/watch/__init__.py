"""Watched folders: find new files, make their jobs, and write the results beside them."""
