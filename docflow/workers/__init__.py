"""The background processes: workers, the sweeper and the sender."""
