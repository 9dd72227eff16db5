import pytest


@pytest.fixture(scope="session")
def other(service):
    return service.add_client("other")
