"""Folders and S3 stores that documents come from and results go to."""
