"""Documents, jobs, tasks and results, and every change to their state."""
