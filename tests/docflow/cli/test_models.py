import functools
import hashlib
import io
import tarfile
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from zipfile import ZipFile

import pytest
import zstandard

from analysis import nlp
from docflow.cli import main, models, spacy_models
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
    monkeypatch.setenv("DOCFLOW_SPACY_URL", f"http://127.0.0.1:{server.server_port}")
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
def dutch_package(mirror, tmp_path, monkeypatch):
    """A conda package on the mirror, laid out as conda-forge's are."""
    release = "nl_core_news_md-3.8.0"
    name, files = f"spacy-model-{release}-{spacy_models.BUILD}", io.BytesIO()
    with tarfile.open(fileobj=files, mode="w") as archive:
        archive.addfile(tarfile.TarInfo(f"site-packages/nl_core_news_md/{release}/config.cfg"))
    package = written(mirror / f"{name}.conda", b"")
    with ZipFile(package, "w") as archive:
        archive.writestr(f"pkg-{name}.tar.zst", zstandard.compress(files.getvalue()))
    entry = f"spacy_nl\tDutch\t{release}\t{hashlib.sha256(package.read_bytes()).hexdigest()}\n"
    monkeypatch.setattr(spacy_models, "CATALOGUE", written(tmp_path / "models", entry.encode()))
    return package


@pytest.mark.parametrize("word", ["spacy_nl", "nl_core_news_md"])
def test_an_installed_spacy_model_is_a_module_of_its_own(dutch_package, capsys, tmp_path, word):
    assert main(["models", "install", word]) == 0
    assert "spacy_nl" in nlp.known_names()
    main(["models", "list"])
    folder = tmp_path / "spacy" / "nl_core_news_md-3.8.0"
    assert capsys.readouterr().out.splitlines()[-1].split() == ["spacy_nl", "Dutch", str(folder)]


def test_an_altered_spacy_model_is_not_installed(dutch_package, capsys):
    dutch_package.write_bytes(dutch_package.read_bytes() + b" ")
    assert main(["models", "install", "spacy_nl"]) == 1
    assert "SHA-256" in capsys.readouterr().err
    assert "spacy_nl" not in nlp.known_names()
