import pytest

from tests import texts
from tests.service import Service

MODULES = [f"outside{number}" for number in range(60)]
_unused = iter(MODULES)


@pytest.fixture(scope="session")
def nlpipe(tmp_path_factory):
    """Shared, with one built-in worker."""
    folder = tmp_path_factory.mktemp("nlpipe")
    settings = texts.settings(folder)
    settings["DOCFLOW_MODULES"] += "," + ",".join(MODULES)
    with Service(folder, DOCFLOW_WORKERS=1, **settings) as running:
        yield running


@pytest.fixture
def queue(nlpipe):
    """Empty, and served by no built-in worker."""
    return texts.Queue(nlpipe.api, next(_unused))


@pytest.fixture
def obedient(nlpipe):
    return texts.Queue(nlpipe.api, "obedient")
