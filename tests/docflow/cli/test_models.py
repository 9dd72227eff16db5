import functools
import hashlib
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from docflow.cli import main, models
from ocr import DocumentError, languages
from tests import needs
from tests.commands import written

SPANISH = b"the Spanish model"


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """The folder behind a loopback server, from which an empty tessdata folder is filled."""
    folder = tmp_path / "mirror"
    server = HTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=folder)
    )
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    entry = f"spa\tSpanish\t{hashlib.sha256(SPANISH).hexdigest()}\n"
    monkeypatch.setattr(models, "CATALOGUE", written(tmp_path / "catalogue", entry.encode()))
    monkeypatch.setenv("DOCFLOW_TESSDATA", str(tmp_path / "tessdata"))
    monkeypatch.setenv("DOCFLOW_TESSDATA_URL", f"http://127.0.0.1:{server.server_port}")
    yield folder
    server.shutdown()
    server.server_close()


def test_a_missing_language_says_how_to_get_it_and_that_works(mirror, capsys):
    written(mirror / "spa.traineddata", SPANISH)
    with pytest.raises(DocumentError, match="docflow models install spa"):
        languages.parse("spa")
    assert main(["models", "install", "spa"]) == 0
    assert languages.parse(" SPA+spa") == ("spa",)
    assert languages.installed()["spa"].read_bytes() == SPANISH
    capsys.readouterr()
    main(["models", "list"])
    assert capsys.readouterr().out.split() == ["spa", "Spanish", str(languages.installed()["spa"])]


@pytest.mark.parametrize(
    ("code", "served", "reason"),
    [("spa", SPANISH[:-1], "SHA-256"), ("spa", None, "404"), ("../spa", SPANISH, "no hash")],
)
def test_a_download_that_cannot_be_trusted_installs_nothing(mirror, capsys, code, served, reason):
    if served:
        written(mirror / "spa.traineddata", served)
    assert main(["models", "install", code]) == 1
    assert reason in capsys.readouterr().err
    assert languages.installed() == {}


@pytest.mark.parametrize("code", ["eng", "fra", "deu", "heb", "jpn"])
def test_the_catalogue_has_the_hashes_of_the_real_files(code):
    assert (
        hashlib.sha256(needs.language(code).read_bytes()).hexdigest()
        == models.catalogue()[code].sha256
    )
