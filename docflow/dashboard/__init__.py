"""The admin, where staff watch and steer the work."""
