"""The list of jobs, what staff do to them, and the page of one job."""
