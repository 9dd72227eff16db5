import functools
import hashlib
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from analysis import nlp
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
    monkeypatch.setenv("DOCFLOW_SPACY_MODELS", str(tmp_path / "spacy"))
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
    listed = capsys.readouterr().out.splitlines()[0]
    assert listed.split() == ["spa", "Spanish", str(languages.installed()["spa"])]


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


@pytest.fixture
def micromamba(mirror, tmp_path, monkeypatch):
    """Puts a shell script in its place."""
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:/usr/bin:/bin")
    return lambda script: written(tmp_path / "bin/micromamba", b"#!/bin/sh\n" + script).chmod(0o755)


@pytest.mark.parametrize("word", ["spacy_nl", "nl_core_news_md"])
def test_an_installed_spacy_model_is_a_module_of_its_own(micromamba, capsys, tmp_path, word):
    micromamba(b"""
        [ "$9" = spacy-model-nl_core_news_md=3.8.0 ] || exit 1
        install -D /dev/null "$8/nl_core_news_md/nl_core_news_md-3.8.0/config.cfg"
    """)
    assert main(["models", "install", word]) == 0
    assert "spacy_nl" in nlp.known_names()
    main(["models", "list"])
    folder = tmp_path / "spacy" / "nl_core_news_md-3.8.0"
    assert ["spacy_nl", "Dutch", str(folder)] in map(
        str.split, capsys.readouterr().out.splitlines()
    )


def test_a_failed_download_of_a_spacy_model_leaves_nothing(micromamba, capsys, tmp_path):
    micromamba(b"echo 'No route to host' >&2; exit 1")
    assert main(["models", "install", "spacy_nl"]) == 1
    assert "No route to host" in capsys.readouterr().err
    assert list((tmp_path / "spacy").iterdir()) == []
