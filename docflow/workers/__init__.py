"""The processes that do the work. The engine child imports this, so it stays empty."""
