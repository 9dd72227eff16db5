"""Shared by the layers that use Django: settings, the database, storage, errors and wake-ups."""
