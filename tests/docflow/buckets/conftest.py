import pytest


@pytest.fixture
def s3_settings(s3, monkeypatch):
    """The S3 server, as the one that docflow uses in this process."""
    for name, value in s3.environment.items():
        monkeypatch.setenv(name, value)
    return s3
