"""API clients, with their tokens and keys."""
