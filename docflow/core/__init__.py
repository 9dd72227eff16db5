"""What the layers that use Django share: settings, the database, storage, errors, wake-ups."""
