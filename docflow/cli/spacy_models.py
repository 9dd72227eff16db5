"""Install spaCy's models from conda-forge's packages of them, which needs no conda."""

import io
import os
import tarfile
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

from analysis.nlp import spacy_models
from docflow.cli.downloads import NotInstalled, download, staging

SOURCE = "https://conda.anaconda.org/conda-forge/noarch"
BUILD = "pyhd8ed1ab_0"
CATALOGUE = Path(__file__).with_name("spacy_models.tsv")


class Model(NamedTuple):
    language: str
    release: str  # such as "en_core_web_sm-3.8.0"
    sha256: str

    @property
    def name(self) -> str:
        return self.release.partition("-")[0]


def catalogue() -> dict[str, Model]:
    rows = (line.split("\t") for line in CATALOGUE.read_text(encoding="utf-8").splitlines())
    return {module: Model(*fields) for module, *fields in rows}


def module_for(word: str) -> str | None:
    """The module meant by its own name or its model's. None for a word that is neither."""
    aliases = {model.name: module for module, model in catalogue().items()}
    aliases["spacy_en"] = spacy_models.ENGLISH
    return aliases.get(word) or (word if spacy_models.MODULE_NAME.fullmatch(word) else None)


def listing() -> list[tuple[str, str, Path | None]]:
    """Each module, its language, and its model's folder if there is one."""
    known, installed = catalogue(), spacy_models.installed()
    return [
        (module, known[module].language if module in known else "", installed.get(module))
        for module in dict.fromkeys([*installed, *known])
    ]


def install(module: str) -> str:
    if path := spacy_models.installed().get(module):
        return f"already installed in {path.parent}"
    if (model := catalogue().get(module)) is None:
        raise NotInstalled("docflow has no hash for this model; see `docflow models list`.")
    if not (find_spec("spacy") and find_spec("zstandard")):
        raise NotInstalled("First install spaCy, with `pip install 'docflow[nlp]'`.")
    package, folder = f"spacy-model-{model.release}-{BUILD}", spacy_models.install_folder()
    data = download(os.environ.get("DOCFLOW_SPACY_URL") or SOURCE, f"{package}.conda", model.sha256)
    with staging(folder) as place:
        _unpack(data, f"pkg-{package}.tar.zst", place)
        (place / "site-packages" / model.name / model.release).rename(folder / model.release)
    return f"installed {model.release} in {folder}"


def other_ways() -> str:
    return (
        "You can also install any model with `python -m spacy download NAME`, or put its folder "
        f"in {spacy_models.install_folder()}."
    )


def _unpack(package: bytes, member: str, folder: Path) -> None:
    import zstandard

    with (
        ZipFile(io.BytesIO(package)).open(member) as packed,
        tarfile.open(
            fileobj=zstandard.ZstdDecompressor().stream_reader(packed), mode="r|"
        ) as archive,
    ):
        # Debian 12's Python has no filters, and the hash has vouched for the content.
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
